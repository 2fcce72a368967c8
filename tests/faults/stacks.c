#include "tests/faults/stacks.h"

#include <dlfcn.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

stack current;

/* ThreadSanitizer cannot see the locks of libgomp or of CUDA. */
#ifdef __SANITIZE_THREAD__
static const char *const backends[] = {"reference", "cpu:threads=1"};
#else
static const char *const backends[] = {"reference", "cpu", "cuda"};
#endif

/* A file's name follows one that ends in "=". The last has them all. */
static const char *const plugins[] = {
    "",
    "crosscheck",
    "crosscheck:precision=f64,on_mismatch=warn",
    "fallback",
    "finite",
    "profile",
    "profile:trace=",
    "trace",
    "trace+finite+crosscheck+fallback+profile:trace=",
};

static void run_on(const char *name, int b, int p, void (*run)(void))
{
    char file[64] = "", list[128], title[128];
    if (p > 0 && strchr(plugins[p], '\0')[-1] == '=')
        snprintf(file, sizeof file, "/tmp/tandem-timeline-%d.json", (int)getpid());
    snprintf(list, sizeof list, "%s%s", plugins[p], file);
    current = (stack){backends[b], list, .on_gpu = strcmp(backends[b], "cuda") == 0,
                      .has_all = p == LENGTH_OF(plugins) - 1};
    current.is_extra = b > 0 && p > 0 && !current.has_all && !is_asked("TANDEM_SLOW");

    snprintf(title, sizeof title, "%s on %s%s%s", name, current.backend, p > 0 ? " under " : "",
             current.has_all ? "all plug-ins" : plugins[p]);
    if (begin_backend_group(title, current.backend) && p > 0)
        begin_backend_group(title, "cpu"); /* which plug-ins open for themselves */
    run();
    current = (stack){0};
    if (*file)
        unlink(file);
}

void for_each_stack(const char *name, void (*run)(void))
{
    /* The descriptor stays, for a sanitizer's reports. The stream is never closed: a C++ library
     * that loads meanwhile keeps it until exit. */
    static FILE *quiet;
    FILE *loud = stderr;
    quiet = quiet ? quiet : fopen("/dev/null", "we");
    stderr = quiet ? quiet : loud;
    for (int b = 0; b < LENGTH_OF(backends); b++)
        for (int p = 0; p < LENGTH_OF(plugins); p++)
            run_on(name, b, p, run);
    stderr = loud;
}

tdm_status open_current(tdm_context **ctx)
{
    return tdm_open(ctx, current.backend, current.plugins);
}

pid_t start_child(const char *(*job)(void *), void *argument)
{
    pid_t child = fork();
    if (child != 0)
        return child;

    /* The alarm ends a deadlock. Check's handler for it would kill the whole process group. */
    signal(SIGALRM, SIG_DFL);
    alarm(30);
    const char *flaw = job(argument);
    if (flaw)
        dprintf(STDOUT_FILENO, "# %s (%s)\n", flaw, tdm_last_error());
    _exit(flaw ? EXIT_FAILURE : EXIT_SUCCESS);
}

void assert_ends_well(pid_t child)
{
    int status = 0;
    ck_assert(child > 0 && waitpid(child, &status, 0) == child);
    ck_assert_msg(!WIFSIGNALED(status), "the child died of signal %d", WTERMSIG(status));
    ck_assert_msg(status == 0, "the child exited with %d", WEXITSTATUS(status));
}

const char *library_path(void)
{
    Dl_info library = {0};
    return dladdr(tdm_version(), &library) ? library.dli_fname : "";
}
