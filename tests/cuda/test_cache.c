/* The disk cache gives back what was written, or nothing. */
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "backends/cuda/support/compiler.h"
#include "tests/cuda/suite.h"

static const char key[] = "a key";
static const char source[] = "extern \"C\" __global__ void nothing() {}";
static char sample_bytes[] = "some code,\0 which need not be text";
static const kernel_code sample = {sample_bytes, sizeof sample_bytes};

static bool holds(const char *wanted, const kernel_code *expected)
{
    kernel_code code;
    bool same = disk_cache_read(&code, wanted) && code.size == expected->size &&
                memcmp(code.bytes, expected->bytes, code.size) == 0;
    free(code.bytes);
    return same;
}

static bool misses(const char *wanted)
{
    kernel_code code;
    bool found = disk_cache_read(&code, wanted);
    free(code.bytes);
    return !found;
}

static struct stat about(const char *path)
{
    struct stat facts;
    ck_assert_int_eq(stat(path, &facts), 0);
    return facts;
}

static bool obtains_a_cubin(void)
{
    kernel_code code = {0};
    bool obtained = obtain_kernel(&code, source, 90) == TDM_OK && !memcmp(code.bytes, "\177ELF", 4);
    free(code.bytes);
    return obtained;
}

START_TEST(it_gives_back_what_was_written_under_that_key_alone)
{
    const char *cache = use_empty_cache();
    ck_assert(misses(key));
    disk_cache_write(&sample, "b key");
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s", only_file(cache));

    const char *other_cache = use_empty_cache();
    disk_cache_write(&sample, key);
    ck_assert(holds(key, &sample));

    /* As if the two names had clashed. */
    ck_assert_int_eq(rename(path, only_file(other_cache)), 0);
    ck_assert(misses(key));
}
END_TEST

START_TEST(any_changed_byte_or_length_is_a_miss)
{
    const char *cache = use_empty_cache();
    disk_cache_write(&sample, key);
    off_t size = about(only_file(cache)).st_size;
    int file = open(only_file(cache), O_RDWR);

    int caught = 0;
    for (off_t at = 0; at < size; at++) {
        char byte = 0;
        bool done =
            pread(file, &byte, 1, at) == 1 && pwrite(file, &(char){(char)(byte ^ 1)}, 1, at) == 1;
        caught += done && misses(key) && pwrite(file, &byte, 1, at) == 1 && holds(key, &sample);
    }
    caught += ftruncate(file, size + 1) == 0 && misses(key);
    for (off_t length = size - 1; length >= 0; length--)
        caught += ftruncate(file, length) == 0 && misses(key);
    close(file);
    ck_assert_int_eq(caught, 2 * size + 1);
}
END_TEST

START_TEST(a_whole_kernel_is_reused_and_a_damaged_one_is_replaced)
{
    const char *cache = use_empty_cache();
    ck_assert(obtains_a_cubin());
    struct stat first = about(only_file(cache));
    ck_assert(obtains_a_cubin());
    ck_assert_uint_eq(about(only_file(cache)).st_ino, first.st_ino);

    ck_assert_int_eq(truncate(only_file(cache), first.st_size / 2), 0);
    ck_assert(obtains_a_cubin());
    ck_assert_int_eq(about(only_file(cache)).st_size, first.st_size);
}
END_TEST

static bool write_and_read_often(void)
{
    static char bytes[100000];
    const kernel_code code = {memset(bytes, 'x', sizeof bytes), sizeof bytes};
    bool always = true;
    for (int i = 0; i < 50; i++) {
        disk_cache_write(&code, key);
        always &= holds(key, &code);
    }
    return always;
}

START_TEST(writers_at_once_never_show_half_a_file)
{
    const char *cache = use_empty_cache();
    pid_t writers[6];
    for (int i = 0; i < LENGTH_OF(writers); i++)
        writers[i] = start_child(write_and_read_often);
    int content = 0;
    for (int i = 0; i < LENGTH_OF(writers); i++)
        content += wait_for(writers[i]);
    ck_assert_int_eq(content, LENGTH_OF(writers));
    ck_assert_int_eq(count_files(cache), 1);
}
END_TEST

/* Nothing stops root from writing, so root cannot make a directory where a file is. */
START_TEST(a_cache_that_cannot_be_written_costs_only_time)
{
    const char *cache = use_empty_cache();
    disk_cache_write(&sample, key);
    if (geteuid() == 0)
        setenv("TANDEM_CACHE", only_file(cache), 1);
    chmod(cache, 0500);
    bool obtained = obtains_a_cubin();
    chmod(cache, 0700);

    ck_assert(obtained);
    ck_assert_int_eq(count_files(cache), 1);
}
END_TEST

static int count_below(const char *directory, const char *below)
{
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/%s", directory, below);
    return count_files(path);
}

/* In a child, which may spoil its environment. */
static bool write_to_each_place(void)
{
    char base[PATH_MAX];
    snprintf(base, sizeof base, "%s", secure_getenv("TANDEM_CACHE"));
    setenv("TANDEM_CACHE", "", 1);
    setenv("HOME", base, 1);
    setenv("XDG_CACHE_HOME", base, 1);
    disk_cache_write(&sample, "for XDG_CACHE_HOME");
    setenv("XDG_CACHE_HOME", "relative", 1);
    disk_cache_write(&sample, "for HOME");
    unsetenv("HOME");
    disk_cache_write(&sample, "for nowhere");
    return misses("for nowhere");
}

START_TEST(its_place_follows_the_environment)
{
    const char *base = use_empty_cache();
    ck_assert(wait_for(start_child(write_to_each_place)));
    ck_assert_int_eq(count_below(base, "tandem"), 1);
    ck_assert_int_eq(count_below(base, ".cache/tandem"), 1);
}
END_TEST

void run_cache_tests(void)
{
    begin_group("disk cache");
    run_test(it_gives_back_what_was_written_under_that_key_alone);
    run_test(any_changed_byte_or_length_is_a_miss);
    run_test(a_whole_kernel_is_reused_and_a_damaged_one_is_replaced);
    run_test(writers_at_once_never_show_half_a_file);
    run_test(a_cache_that_cannot_be_written_costs_only_time);
    run_test(its_place_follows_the_environment);
}
