#include "tests/fuzz/folder.h"

#include <fcntl.h>
#include <ftw.h>
#include <stdlib.h>
#include <unistd.h>

/* In memory, because every save waits for its disk. */
static char folder[] = "/dev/shm/tandem-fuzz-XXXXXX";
static int outside = -1;

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *walk)
{
    (void)status, (void)kind, (void)walk;
    return remove(path);
}

static void remove_folder(void)
{
    nftw(folder, remove_entry, 1, FTW_DEPTH | FTW_PHYS);
}

void enter_folder(void)
{
    if (outside < 0) {
        outside = open(".", O_PATH);
        require(outside >= 0 && mkdtemp(folder) && atexit(remove_folder) == 0, "a folder is made");
    }
    require(chdir(folder) == 0, "the folder is entered");
}

void leave_folder(void)
{
    require(fchdir(outside) == 0, "the folder is left");
}

void write_file(const char *name, const void *data, size_t size)
{
    FILE *file = fopen(name, "wb");
    require(file && fwrite(data, 1, size, file) == size && fclose(file) == 0, "a file is written");
}
