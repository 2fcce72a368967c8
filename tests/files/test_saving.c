/* A save replaces the old file whole or not at all, and keeps what is around it. */
#include <fcntl.h>
#include <signal.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "tests/files/suite.h"
#include "tests/files/tables.h"

/* Returns the limit before. It holds for the test's own log too, so assert nothing under it. */
static rlim_t limit_file_size(rlim_t size)
{
    struct rlimit limit;
    getrlimit(RLIMIT_FSIZE, &limit);
    setrlimit(RLIMIT_FSIZE, &(struct rlimit){size, limit.rlim_max});
    return limit.rlim_cur;
}

/* Of noise, so that it stays large in any form. */
static tdm_tensor noise(int64_t rows)
{
    tdm_tensor t = own(tdm_matrix(tested, TDM_F64, rows, 10));
    require_ok(tdm_uniform(t, own(tdm_rng(tested, 1)), 0, 1));
    return t;
}

static const char *const paths[] = {"a.npy", "a.mtx", "a.mat", "a.bmat", "a.npy.gz"};

/* The smaller matrix fails only when the buffers are flushed. */
START_TEST(a_full_disk_leaves_the_old_file)
{
    begin_files("%s", paths[_i]);
    const char *path = put_file(paths[_i], "old");
    signal(SIGXFSZ, SIG_IGN);
    for (int64_t rows = 2; rows <= 2000; rows *= 1000) {
        tdm_tensor t = noise(rows);
        rlim_t before = limit_file_size(100);
        tdm_status status = tdm_save_dense(path, t, NULL);
        limit_file_size(before);
        require_failure(status, TDM_ERR_IO, formatted("%s: cannot write: File too large", path));
        require_content(path, spelt("old"));
        require(count_files() == 1, "a temporary file is left");
    }
    end_case();
}
END_TEST

START_TEST(a_table_that_failed_or_was_abandoned_leaves_both_old_files)
{
    begin_files("tables");
    put_file("a.ark", "old");
    put_file("a.scp", "old");
    const tdm_object large = {TDM_OBJECT_DENSE, noise(2000)};
    tdm_writer *writer = writing("ark,scp:a.ark,a.scp", NULL);
    require_ok(tdm_writer_put(writer, "a", &large));
    tdm_writer_abandon(writer);

    writer = writing("ark,scp:a.ark,a.scp", NULL);
    signal(SIGXFSZ, SIG_IGN);
    rlim_t before = limit_file_size(100);
    tdm_status status = tdm_writer_put(writer, "a", &large);
    limit_file_size(before);
    require_failure(status, TDM_ERR_IO, "a.ark: cannot write");
    require_failure(tdm_writer_put(writer, "b", dense("1")), TDM_ERR_IO, "a.ark: cannot write");
    require_failure(tdm_writer_close(writer), TDM_ERR_IO, "a.ark: cannot write");

    require_content("a.ark", spelt("old"));
    require_content("a.scp", spelt("old"));
    require(count_files() == 2, "a temporary file is left");
    end_case();
}
END_TEST

static void die(int signal_number)
{
    (void)signal_number;
    raise(SIGKILL);
}

START_TEST(a_kill_in_the_middle_leaves_the_old_file)
{
    begin_files("killed");
    put_file("a.npy", "old");
    tdm_tensor t = noise(2000);
    pid_t child = fork();
    if (child == 0) {
        signal(SIGXFSZ, die);
        limit_file_size(10000);
        _exit(tdm_save_dense("a.npy", t, NULL));
    }
    int how = 0;
    require(waitpid(child, &how, 0) == child && WIFSIGNALED(how), "the child is not killed");
    require_content("a.npy", spelt("old"));
    require_ok(tdm_save_dense("a.npy", t, NULL));
    end_case();
}
END_TEST

static struct stat status_of(const char *path)
{
    struct stat about;
    require(lstat(path, &about) == 0, "there is no %s", path);
    return about;
}

START_TEST(a_file_keeps_its_permissions_and_its_owner)
{
    begin_files("permissions");
    mode_t mask = umask(027);
    require_ok(tdm_save("a.npy", dense("1"), NULL));
    require((status_of("a.npy").st_mode & ALLPERMS) == 0640, "a new file ignores the umask");

    require(chmod("a.npy", 0662) == 0, "cannot change the mode");
    if (chown("a.npy", 1, 1) != 0)
        puts("# Only root can give a file away, so the owner is this user.");
    const struct stat old = status_of("a.npy");
    require_ok(tdm_save("a.npy", dense("2"), NULL));
    const struct stat new = status_of("a.npy");
    require(new.st_mode == old.st_mode, "the mode is %o", new.st_mode);
    require(new.st_uid == old.st_uid &&new.st_gid == old.st_gid, "the owner changes");
    umask(mask);
    end_case();
}
END_TEST

START_TEST(links_stay_links_even_before_their_file_exists)
{
    begin_files("links");
    require(mkdir("store", 0700) == 0 && symlink("store/latest", "a.npy") == 0 &&
                symlink("7.npy", "store/latest") == 0 && symlink("loop.npy", "loop.npy") == 0,
            "cannot link");
    for (int i = 0; i < 2; i++) {
        require_ok(tdm_save("a.npy", dense(formatted("%d", i)), NULL));
        require_loads("store/7.npy", NULL, formatted("f32 1: %d", i));
        require(S_ISLNK(status_of("a.npy").st_mode) && S_ISLNK(status_of("store/latest").st_mode),
                "a link is replaced");
    }
    require_failure(tdm_save("loop.npy", dense("1"), NULL), TDM_ERR_IO, "symbolic links");
    end_case();
}
END_TEST

START_TEST(a_pipe_is_written_and_not_replaced)
{
    begin_files("a named pipe");
    int receiver = mkfifo("a.vec", 0600) == 0 ? open("a.vec", O_RDONLY | O_NONBLOCK) : -1;
    require(receiver >= 0, "cannot make a pipe");
    require_ok(tdm_save("a.vec", dense("1"), TDM_SAVING(.text = true)));
    char text[16] = "";
    require(read(receiver, text, sizeof text - 1) > 0, "nothing arrives");
    close(receiver);
    require_text(text, " [ 1 ]\n");
    end_case();
}
END_TEST

/* Makes a descriptor a copy of `other`, which it closes. Returns a copy of what it was. */
static int exchange(int descriptor, int other)
{
    int old = dup(descriptor);
    dup2(other, descriptor);
    close(other);
    return old;
}

START_TEST(a_dash_is_standard_input_or_output)
{
    begin_files("a dash");
    const tdm_object *object = dense("1 2");
    int saved = exchange(STDOUT_FILENO, open("caught", O_WRONLY | O_CREAT, 0600));
    tdm_status status = tdm_save("-", object, TDM_SAVING(.format = TDM_NPY));
    close(exchange(STDOUT_FILENO, saved));
    require_ok(status);

    saved = exchange(STDIN_FILENO, open("caught", O_RDONLY));
    require_loads("-", NULL, "f32 2: 1 2");
    require_refusal("-", NULL, TDM_ERR_FORMAT, "standard input, line 1: the file holds no object");
    close(exchange(STDIN_FILENO, saved));
    end_case();
}
END_TEST

START_TEST(the_system_says_why_it_refuses)
{
    begin_files("paths");
    require(mkdir("a.npy", 0700) == 0, "cannot make a folder");
    require_refusal("b.npy", NULL, TDM_ERR_IO, "b.npy: No such file");
    require_refusal("a.npy", NULL, TDM_ERR_IO, "a.npy: Is a directory");
    require_failure(tdm_save("a.npy", dense("1"), NULL), TDM_ERR_IO, "a.npy...Is a directory");
    require_failure(tdm_save("b/a.npy", dense("1"), NULL), TDM_ERR_IO, "b/a.npy...No such file");
    require_refusal(formatted("%s:1", put_in_pipe(spelt(" [ 1 ]"))), NULL, TDM_ERR_IO,
                    "cannot seek");
    end_case();
}
END_TEST

void run_saving_tests(void)
{
    run_rows(a_full_disk_leaves_the_old_file, LENGTH_OF(paths));
    run_test(a_table_that_failed_or_was_abandoned_leaves_both_old_files);
    run_test(a_kill_in_the_middle_leaves_the_old_file);
    run_test(a_file_keeps_its_permissions_and_its_owner);
    run_test(links_stay_links_even_before_their_file_exists);
    run_test(a_pipe_is_written_and_not_replaced);
    run_test(a_dash_is_standard_input_or_output);
    run_test(the_system_says_why_it_refuses);
}
