/* Makes three calls on the stack that the environment names, and ends in the way that its argument
 * does: close, exit, handler or fork. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <tandem/tandem.h>
#include <unistd.h>

static tdm_context *ctx;
static tdm_tensor vector;

static void finish(void)
{
    tdm_fill(vector, 2);
    tdm_close(ctx);
}

static void run_child(bool closes)
{
    pid_t child = fork();
    if (child == 0) {
        if (closes)
            tdm_close(ctx);
        exit(EXIT_SUCCESS);
    }
    int status = 0;
    if (child < 0 || waitpid(child, &status, 0) != child || status != 0)
        exit(EXIT_FAILURE);
}

int main(int argc, char **argv)
{
    const char *ending = argc > 1 ? argv[1] : "close";

    /* Registered before the plug-in is loaded, so it runs after any handler of the plug-in's. */
    if (strcmp(ending, "handler") == 0)
        atexit(finish);
    if (tdm_open(&ctx, NULL, NULL) != TDM_OK) {
        fprintf(stderr, "%s\n", tdm_last_error());
        return EXIT_FAILURE;
    }
    vector = tdm_vector(ctx, TDM_F32, 4);
    tdm_fill(vector, 1);

    if (strcmp(ending, "fork") == 0) {
        run_child(true);
        run_child(false);
    }
    if (strcmp(ending, "close") == 0)
        finish();
    else if (strcmp(ending, "handler") != 0)
        tdm_fill(vector, 2);
    return EXIT_SUCCESS;
}
