#include "tests/porting/sample_file.h"

#include <inttypes.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>

#include "tests/common/tensors.h"
#include "tests/porting/recipes.h"

void make_sample_file(const char *content)
{
    static char specifier[PATH_MAX];
    const char *folder = getenv("TMPDIR");
    snprintf(specifier, sizeof specifier, "ark:%s/tandem-XXXXXX", folder ? folder : P_tmpdir);
    char *path = specifier + strlen("ark:");
    given.specifier = specifier;
    given.path = path;

    FILE *file = checked(fdopen(mkstemp(path), "w"));
    array bytes = parse_array(content, TDM_U8);
    fwrite(bytes.data, 1, bytes.count, file);
    free(bytes.data);
    ck_assert_int_eq(fclose(file), 0);
}

bool sample_file_holds(const char *content, FILE *why)
{
    array bytes = parse_array(content, TDM_U8);
    const uint8_t *expected = bytes.data;
    FILE *file = checked(fopen(given.path, "r"));
    int64_t at = 0;
    while (at <= bytes.count && getc(file) == (at < bytes.count ? expected[at] : EOF))
        at++;
    fclose(file);
    free(bytes.data);
    if (at <= bytes.count)
        fprintf(why, "the file differs at byte %" PRId64, at);
    return at > bytes.count;
}
