/* Prints a number in the user's locale, a formula's result times 100, and a message with numbers.
 * Then it copies a matrix from standard input to standard output, as text. */
#include <locale.h>
#include <stdio.h>
#include <tandem/tandem.h>

int main(void)
{
    tdm_context *ctx = NULL;
    if (!setlocale(LC_ALL, "") || tdm_open(&ctx, "reference", "") != TDM_OK)
        return 1;

    tdm_tensor x = tdm_vector(ctx, TDM_F64, 1);
    double value = 0;
    tdm_eval(x, "1.25 * 2", 0, NULL);
    tdm_read(&value, sizeof value, x);
    tdm_normal(x, tdm_rng(ctx, 1), 0.5, -1.5);
    printf("%.1f %.0f %s\n", 0.5, 100 * value, tdm_last_error());

    /* It ends without tdm_close(), which must be clean too. */
    return tdm_save_dense("-", tdm_load_dense(ctx, "-", NULL),
                          TDM_SAVING(.format = TDM_KALDI, .text = true));
}
