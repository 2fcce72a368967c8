/* Decimal text must give the C library's bits, whichever way it is converted. */
#include <math.h>
#include <stdlib.h>

#include "tests/files/objects.h"
#include "tests/files/suite.h"

enum { NUMBERS = 30000 }; /* enough to cross the ends of several buffers */

/* Every other one lies next to the midpoint of two results, where rounding twice goes wrong. */
static void spell_number(char text[64], tdm_dtype type)
{
    double x =
        ldexp((double)pick(1 << 26) * (1 << 27) + (double)pick(1 << 27), (int)pick(140) - 120);
    long double low = type == TDM_F32 ? (float)x : x;
    long double high = type == TDM_F32 ? nextafterf((float)x, INFINITY) : nextafter(x, INFINITY);
    bool is_close = pick(2);
    long double value = (pick(2) ? 1 : -1) * (is_close ? (low + high) / 2 : low);
    int digits = is_close ? 16 + (int)pick(4) : (int)pick(20);
    if (pick(2))
        snprintf(text, 64, "%.*Lg", digits, value);
    else
        snprintf(text, 64, "%+.*Lf", digits, value);
}

START_TEST(numbers_are_rounded_once)
{
    tdm_dtype type = _i ? TDM_F64 : TDM_F32;
    begin_files("numbers in %s", tdm_dtype_name(type));
    double *wanted = borrow(NUMBERS, sizeof *wanted);
    bytes content;
    FILE *stream = begin_bytes(&content);
    fputs("[", stream);
    for (int i = 0; i < NUMBERS; i++) {
        char text[64];
        spell_number(text, type);
        wanted[i] = type == TDM_F32 ? strtof(text, NULL) : strtod(text, NULL);
        fprintf(stream, " %s", text);
    }
    fputs(" ]", stream);

    const char *path = put_bytes("numbers.vec", end_bytes(stream, &content));
    tdm_tensor wide = own(tdm_vector(tested, TDM_F64, NUMBERS));
    double *seen = borrow(NUMBERS, sizeof *seen);
    require_ok(tdm_copy(wide, loaded(path, TDM_LOADING(.type = type))->tensor));
    require_ok(tdm_read(seen, NUMBERS * sizeof *seen, wide));
    for (int i = 0; i < NUMBERS; i++)
        require(seen[i] == wanted[i] && !signbit(seen[i]) == !signbit(wanted[i]),
                "number %d is %a, not %a", i, seen[i], wanted[i]);
    end_case();
}
END_TEST

void run_number_tests(void)
{
    run_rows(numbers_are_rounded_once, 2);
}
