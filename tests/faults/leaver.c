/* Takes the tour on three contexts, and exits with work queued on each. One is ended by a handler
 * that was registered before it opened, one by a handler registered after, and one never.
 *
 *     leaver BACKEND PLUGINS
 */
#include "tests/faults/tour.h"

#include <stdlib.h>
#include <unistd.h>

enum { EARLY, LATE, NEVER, CONTEXTS };

static tdm_context *contexts[CONTEXTS];
static tdm_tensor matrices[CONTEXTS];
static tdm_sparse diagonals[CONTEXTS];

static void require(tdm_status status)
{
    if (status == TDM_OK)
        return;
    dprintf(STDOUT_FILENO, "# %s\n", tdm_last_error());
    _exit(EXIT_FAILURE);
}

static void end(int which)
{
    require(tdm_sparse_free(diagonals[which]));
    require(tdm_free(matrices[which]));
    tdm_close(contexts[which]);
}

static void end_early_one(void)
{
    end(EARLY);
}

static void end_late_one(void)
{
    end(LATE);
}

int main(int argc, char **argv)
{
    stderr = fopen("/dev/null", "we"); /* for the plug-ins' reports, and not a sanitizer's */
    if (argc != 3 || !stderr || atexit(end_early_one) != 0)
        return EXIT_FAILURE;
    for (int i = 0; i < CONTEXTS; i++)
        require(tdm_open(&contexts[i], argv[1], argv[2]));
    if (atexit(end_late_one) != 0)
        return EXIT_FAILURE;

    for (int i = 0; i < CONTEXTS; i++) {
        uint64_t digest = 0;
        require(take_tour(contexts[i], &digest));
    }
    for (int i = 0; i < CONTEXTS; i++) {
        tdm_tensor x = matrices[i] = tdm_matrix(contexts[i], TDM_F32, 64, 64);
        diagonals[i] = tdm_sparse_from_diagonal(tdm_diagonal(x));
        require(tdm_sparse_gemm(x, 1, diagonals[i], x, 1));
    }
    return EXIT_SUCCESS;
}
