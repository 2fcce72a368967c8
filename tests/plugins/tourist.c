/* Takes the tour on the stack that the environment names, once in a new context for each argument,
 * which is the label. It exits without closing the last context. */
#include <stdlib.h>

#include "tests/faults/tour.h"

int main(int argc, char **argv)
{
    static tdm_context *ctx;
    for (int i = 1; i < argc; i++) {
        uint64_t digest = 0;
        tdm_close(ctx);
        if (tdm_open(&ctx, NULL, NULL) != TDM_OK || tdm_push_label(ctx, argv[i]) != TDM_OK ||
            take_tour(ctx, &digest) != TDM_OK) {
            fprintf(stderr, "%s\n", tdm_last_error());
            return EXIT_FAILURE;
        }
    }
    return tdm_valid(tdm_vector(ctx, TDM_F32, 1)) ? EXIT_SUCCESS : EXIT_FAILURE;
}
