/* Arguments that are plain pointers and numbers. */
#include "tests/misuse/arguments.h"

#include <inttypes.h>
#include <limits.h>
#include <math.h>
#include <string.h>

/* ---- Pointers ---- */

tdm_context *context(void)
{
    begin_handle("the context", 0);
    return spoils(0, "NULL") ? NULL : tested;
}

const void *pointer_or(const void *valid, unsigned legal)
{
    begin_argument("a pointer", legal);
    return spoils(NONE, "NULL") ? NULL : valid;
}

const void *pointer(const void *valid)
{
    return pointer_or(valid, 0);
}

const void *options(const void *valid, unsigned legal)
{
    size_t size = *(const size_t *)valid;
    const size_t wrong[] = {0, sizeof size, size - 1, size + sizeof size, SIZE_MAX};
    const void *given = valid;

    begin_argument("the options", legal);
    for (int i = 0; i < LENGTH_OF(wrong); i++) {
        /* Nothing follows the size, so a sanitizer sees any field that is read before it. */
        if (spoils(0, "of size %zu", wrong[i]))
            given = memcpy(borrow(0, sizeof size), &wrong[i], sizeof size);
    }
    return spoils(NONE, "NULL") ? NULL : given;
}

static void *watched_memory(size_t size, int filling, void (*release)(void *), unsigned legal)
{
    void **memory = kept(sizeof *memory);
    if (!*memory) {
        *memory = own_until_end(memset(borrow(1, size), filling, size), release);
        watch_memory(*memory, size);
    }
    begin_argument("a place for a result", legal);
    return spoils(NONE, "NULL") ? NULL : *memory;
}

void *room(size_t size)
{
    return watched_memory(size, 0xA5, NULL, 0);
}

void *place(size_t size, void (*release)(void *place), unsigned legal)
{
    return watched_memory(size, 0, release, legal);
}

const char *text(const char *valid, const char *const *wrong, unsigned legal)
{
    enum { TOO_LONG = 3 * PATH_MAX };
    const char *given = valid;

    begin_argument(valid, legal);
    if (spoils(NONE, "NULL"))
        given = NULL;
    if (spoils(NONE, "empty"))
        given = "";
    if (spoils(0, "%d letters", TOO_LONG))
        given = memset(borrow(TOO_LONG, 1), 'a', TOO_LONG);
    if (spoils(0, "itself after %d slashes", TOO_LONG))
        given = formatted(".%s%s", (char *)memset(borrow(TOO_LONG, 1), '/', TOO_LONG), valid);
    for (; *wrong; wrong++)
        if (spoils(0, "\"%s\"", *wrong))
            given = *wrong;
    return given;
}

const char *formula(const char *valid)
{
    return text(valid, WRONG("a +", "a + p", "nonesuch(a)", "a, a, a", "%s%n"), 0);
}

/* ---- Numbers ---- */

typedef struct wrong_number {
    int64_t value;
    unsigned excuses;
} wrong_number;

static int64_t integer(const char *name, int64_t valid, unsigned legal, const wrong_number *wrong,
                       int count)
{
    int64_t given = valid;
    begin_argument(name, legal);
    for (const wrong_number *w = wrong; w < wrong + count; w++)
        if (w->value != valid && spoils(w->excuses, "%" PRId64 " for %" PRId64, w->value, valid))
            given = w->value;
    return given;
}

int64_t number(int64_t valid, unsigned legal)
{
    static const wrong_number wrong[] = {
        {0, ZERO}, {-2, NEGATIVE}, {VAST_SIZE, VAST}, {INT64_MAX, GREATEST}, {INT64_MIN, LEAST}};
    return integer("a number", valid, legal, wrong, LENGTH_OF(wrong));
}

size_t length(size_t valid, unsigned legal)
{
    /* The last is right if it is cut to 32 bits. */
    const wrong_number wrong[] = {
        {0, ZERO}, {-1, 0}, {INT64_MAX, 0}, {INT64_MIN, 0}, {VAST_SIZE + (int64_t)valid, 0}};
    return (size_t)integer("a length", (int64_t)valid, legal, wrong, LENGTH_OF(wrong));
}

size_t byte_count(size_t valid)
{
    int64_t n = (int64_t)valid;
    const wrong_number wrong[] = {{0, 0}, {n - 1, 0}, {n + 1, 0}, {VAST_SIZE + n, 0}, {-1, 0}};
    return (size_t)integer("bytes", n, 0, wrong, LENGTH_OF(wrong));
}

static int in_range(const char *name, int valid, int first, int last, unsigned legal)
{
    const wrong_number wrong[] = {
        {first - 1, ZERO}, {first - 2, 0}, {last + 1, 0}, {INT_MAX, 0}, {INT_MIN, 0}};
    return (int)integer(name, valid, legal, wrong, LENGTH_OF(wrong));
}

int rank(int valid)
{
    return in_range("a rank", valid, 0, TDM_MAX_RANK, 0);
}

int axis(int valid, int of_rank)
{
    return in_range("an axis", valid, -of_rank, of_rank - 1, 0);
}

int choice(int valid, int last, unsigned legal)
{
    return in_range("a choice", valid, 1, last, legal);
}

static double real(const char *name, double valid, double too_great, unsigned legal)
{
    double given = valid;
    begin_argument(name, legal);
    if (spoils(0, "NaN for %g", valid))
        given = NAN;
    if (spoils(NEGATIVE, "-1 for %g", valid))
        given = -1;
    if (spoils(GREATEST, "%g for %g", too_great, valid))
        given = too_great;
    return given;
}

double share(double valid)
{
    return real("a share", valid, 1.5, 0);
}

double magnitude(double valid, unsigned legal)
{
    return real("a magnitude", valid, INFINITY, legal);
}
