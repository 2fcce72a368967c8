/* Loads libtandem, which it is not linked to, works and unloads it, three times over. The second
 * time it leaves its context open.
 *
 *     borrower LIBRARY BACKEND PLUGINS
 */
#include <dlfcn.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <tandem/tandem.h>
#include <unistd.h>

/* Enough for the cpu back end to start its threads. */
enum { LENGTH = 1 << 19 };

static void *library;

typedef void function(void);

static function *find(const char *name)
{
    function *found = NULL;
    memcpy(&found, &(void *){dlsym(library, name)}, sizeof found);
    return found;
}

#define CALL(name, ...) ((__typeof__(name) *)find(#name))(__VA_ARGS__)

static bool works(const char *backend, const char *plugins, bool closes)
{
    tdm_context *ctx = NULL;
    double total = 0;
    if (CALL(tdm_open, &ctx, backend, plugins) != TDM_OK)
        return false;
    tdm_tensor sum = CALL(tdm_matrix, ctx, TDM_F32, 1, 1);
    bool ok = CALL(tdm_fill, sum, 1) == TDM_OK &&
              CALL(tdm_sum, sum, CALL(tdm_broadcast, sum, 2, (int64_t[]){1, LENGTH})) == TDM_OK &&
              CALL(tdm_gemm, sum, 1, sum, sum, 0) == TDM_OK &&
              CALL(tdm_read_scalar, &total, sum) == TDM_OK;
    if (closes)
        CALL(tdm_close, ctx);
    return ok && total == (double)LENGTH * LENGTH;
}

/* The thread ends after the dlclose(), and so runs whatever the library left for that. */
static void *borrow_thrice(void *arguments)
{
    char **argv = arguments;
    for (int round = 0; round < 3; round++) {
        library = dlopen(argv[1], RTLD_NOW | RTLD_LOCAL);
        if (!library || !works(argv[2], argv[3], round != 1)) {
            printf("# round %d: %s\n", round,
                   library ? ((const char *(*)(void))find("tdm_last_error"))() : dlerror());
            return NULL;
        }
        if (dlclose(library) != 0)
            return NULL;
    }
    return arguments;
}

/* A fork runs the library's handlers too. */
static bool forks(void)
{
    int status = 0;
    pid_t child = fork();
    if (child == 0)
        _exit(EXIT_SUCCESS);
    return child > 0 && waitpid(child, &status, 0) == child && status == 0;
}

int main(int argc, char **argv)
{
    stderr = fopen("/dev/null", "we"); /* for the plug-ins' reports, and not a sanitizer's */
    pthread_t thread;
    void *result = NULL;
    if (argc != 4 || !stderr || dlsym(RTLD_DEFAULT, "tdm_open") ||
        pthread_create(&thread, NULL, borrow_thrice, argv) != 0)
        return EXIT_FAILURE;
    pthread_join(thread, &result);
    return result && forks() ? EXIT_SUCCESS : EXIT_FAILURE;
}
