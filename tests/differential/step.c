/* Draws a step from a signature. Extents are drawn freely, and again if the step is too large. */
#include "tests/differential/step.h"

#include <ctype.h>
#include <math.h>
#include <string.h>

enum { MOST_WORK = 1 << 21, LARGEST_SPARSE = 1 << 18, MOST_WORDS = MOST_VIEWS + MOST_MATRICES };

/* ---- Letters ---- */

/* Mostly small, and else often next to the width of a vector, a warp, a tile or a block. */
static int64_t random_extent(dice *d)
{
    int64_t percentile = below(d, 100);
    if (percentile < 10)
        return percentile >= 2;
    if (percentile < 68)
        return 2 + below(d, 8);
    if (percentile < 80)
        return 10 + below(d, 60);
    if (percentile >= 96)
        return (int64_t)exp2(between(d, 6, 17));
    int64_t width = 16 << below(d, percentile < 90 ? 3 : 8);
    return width - 1 + below(d, 3);
}

void bind_shape(step *s, char letter, shape value)
{
    s->letters[(int)letter] = value;
    s->is_bound[(int)letter] = true;
}

void bind_extent(step *s, char letter, int64_t extent)
{
    bind_shape(s, letter, (shape){1, {extent}});
}

static shape meaning_of(step *s, char letter);

int64_t extent_of(step *s, char letter)
{
    return meaning_of(s, letter).extents[0];
}

static shape draw_shape(step *s, int64_t rank)
{
    shape drawn = {.rank = (int)rank};
    for (int axis = 0; axis < rank; axis++) {
        drawn.extents[axis] = random_extent(s->dice);
        s->work *= fmax(1, (double)drawn.extents[axis]);
    }
    return drawn;
}

static shape with_some_ones(dice *d, shape s)
{
    for (int axis = 0; axis < s.rank; axis++)
        if (one_in(d, 2))
            s.extents[axis] = 1;
    return s;
}

static shape derive(step *s, char letter)
{
    if (isdigit(letter))
        return (shape){1, {letter - '0'}};
    if (letter == 'X') /* any shape */
        return draw_shape(s, one_in(s->dice, 30) ? 0 : 1 + below(s->dice, 4));
    if (letter == 'K') /* what a reduction keeps of X */
        return with_some_ones(s->dice, meaning_of(s, 'X'));
    if (letter == 'p') /* a packed triangle of order n */
        return (shape){1, {extent_of(s, 'n') * (extent_of(s, 'n') + 1) / 2}};
    if (letter == 't') /* up to n */
        return (shape){1, {below(s->dice, extent_of(s, 'n') + 1)}};
    return draw_shape(s, isupper(letter) ? below(s->dice, 5) / 2 : 1);
}

static shape meaning_of(step *s, char letter)
{
    if (!s->is_bound[(int)letter])
        bind_shape(s, letter, derive(s, letter));
    return s->letters[(int)letter];
}

/* ---- Words, each of which describes an operand ---- */

typedef struct word {
    char text[16];
    bool is_output;
    shape shape;
} word;

static int split(const char *signature, word *words)
{
    int count = 0;
    bool is_output = true;
    for (const char *at = signature; *at && *at != ';'; at += strspn(at, " ")) {
        int length = (int)strcspn(at, " ");
        if (*at == '=') {
            is_output = false;
        } else {
            words[count] = (word){.is_output = is_output};
            snprintf(words[count++].text, sizeof words->text, "%.*s", length, at);
        }
        at += length;
    }
    return count;
}

static shape read_shape(step *s, const char *text)
{
    shape whole = {0};
    int axis = -1;
    for (const char *at = text + 2; isalnum(*at) || *at == '@'; at++) {
        if (*at == '@') {
            axis = whole.rank;
            continue;
        }
        shape part = meaning_of(s, *at);
        for (int i = 0; i < part.rank; i++)
            whole.extents[whole.rank++] = part.extents[i];
    }
    if (axis >= 0)
        s->axis = one_in(s->dice, 2) ? axis : axis - whole.rank;
    return strchr(text, '~') && one_in(s->dice, 4) ? with_some_ones(s->dice, whole) : whole;
}

/* ---- Sparse operands ---- */

void adopt_matrix(pool *p, const step *s, tdm_sparse matrix)
{
    for (;;) {
        tdm_sparse *place = &ONE_OF(s->dice, p->matrices);
        bool is_used = false;
        for (int i = 0; i < s->matrix_count; i++)
            is_used |= tdm_sparse_valid(*place) && place->slot == s->matrices[i].slot;
        if (!is_used) {
            if (tdm_sparse_valid(*place))
                tdm_sparse_free(*place);
            *place = matrix;
            return;
        }
    }
}

static bool accept_matrix(step *s, const char *letters, tdm_sparse matrix)
{
    for (int axis = 0; axis < 2; axis++)
        if (s->is_bound[(int)letters[axis]] && extent_of(s, letters[axis]) != matrix.shape[axis])
            return false;
    for (int axis = 0; axis < 2; axis++) {
        s->work *= s->is_bound[(int)letters[axis]] ? 1 : fmax(1, (double)matrix.shape[axis]);
        bind_extent(s, letters[axis], matrix.shape[axis]);
    }
    s->matrices[s->matrix_count++] = matrix;
    return true;
}

/* Takes a matrix of the pool if one fits. One that would be too large makes the step so. */
static tdm_status draw_matrix(step *s, pool *p, dice *values, const word *w, tdm_dtype type)
{
    s->writes_matrix |= w->is_output;
    for (int attempt = 0; attempt < 4; attempt++) {
        tdm_sparse matrix = ONE_OF(s->dice, p->matrices);
        if (matrix.type == type &&
            accept_matrix(s, w->text + 2, attempt % 2 ? tdm_sparse_transpose(matrix) : matrix))
            return TDM_OK;
    }

    shape size = read_shape(s, w->text);
    if (count_of(size) > LARGEST_SPARSE || s->work > MOST_WORK) {
        s->work = INFINITY;
        return TDM_OK;
    }
    tdm_sparse matrix =
        random_sparse(p->contexts[TESTED], values, type, size.extents[0], size.extents[1]);
    if (!tdm_sparse_valid(matrix))
        return tdm_sparse_free(matrix);
    adopt_matrix(p, s, matrix);
    accept_matrix(s, w->text + 2, matrix);
    return TDM_OK;
}

/* V is the shape of a matrix's values, and o and x count its offsets and its indices. */
static void bind_arrays(step *s, tdm_sparse matrix)
{
    tdm_tensor values = tdm_sparse_values(matrix);
    bind_shape(s, 'V', (shape){values.rank, {values.shape[0], values.shape[1]}});
    bind_extent(s, 'o', matrix.shape[matrix.format == TDM_CSC] + 1);
    bind_extent(s, 'x', values.shape[matrix.format == TDM_STORED_COLUMNS]);
}

tdm_status keep_matrix(operands *o, tdm_sparse made)
{
    o->made[0] = made;
    return tdm_sparse_valid(made) ? TDM_OK : tdm_sparse_free(made);
}

/* ---- Dense operands and numbers ---- */

static double random_number(dice *d, char kind)
{
    static const double scales[] = {0, 1, 1, 1, -1, 2};
    static const double orders[] = {0, 1, 2, 2, 0.5, 3, INFINITY};
    if (kind == 'p')
        return ONE_OF(d, orders);
    if (kind == 'u')
        return one_in(d, 6) ? (double)below(d, 2) : between(d, 0, 1);
    return one_in(d, 2) ? ONE_OF(d, scales) : between(d, -2, 2);
}

static view draw_view(step *s, pool *p, const word *w, tdm_dtype type)
{
    if (strchr(w->text, '?') && one_in(s->dice, 4))
        return (view){NULL, tdm_scalar(fabs(random_number(s->dice, 's')))};

    const tdm_tensor *out = &s->views[0].tensor;
    if (!w->is_output && s->output_count > 0 && out->type == type && out->rank == w->shape.rank &&
        memcmp(out->shape, w->shape.extents, out->rank * sizeof *out->shape) == 0 &&
        one_in(s->dice, 6))
        return s->views[0];
    return random_view(p, s->dice, type, w->shape, !w->is_output);
}

static void give_values(step *s, view v, const char *text, dice *d)
{
    const char *mark = text + strcspn(text, "+!<[^");
    if (*mark == '<' || *mark == '[')
        make_indices(v, d, extent_of(s, mark[1]), *mark == '<');
    else if (*mark == '^')
        make_offsets(v, d, extent_of(s, mark[1]));
    else
        tend_values(v, d);

    if (*mark == '+')
        make_positive(v, d);
    if (*mark == '!')
        make_definite(v, d);
}

static void draw_types(dice *d, tdm_dtype *types)
{
    types['R'] = types['S'] = TDM_F32 + (int)below(d, 2);
    types['F'] = TDM_F32 + (int)below(d, 4);
    types['T'] = TDM_F32 + (int)below(d, TDM_U8);
    types['U'] = TDM_F32 + (int)below(d, TDM_U8);
    types['I'] = TDM_I32 + (int)below(d, 2);
    types['J'] = one_in(d, 6) ? TDM_U8 : types['I'];
    types['G'] = TDM_I64;
}

/* Now and then an extent is wrong, so that most such calls are refused. */
static bool draw_shapes(step *s, word *words, int count)
{
    bool fits = true;
    for (word *w = words; w < words + count; w++) {
        if (w->text[0] == 'S')
            continue;
        w->shape = read_shape(s, w->text);
        if (one_in(s->dice, 200))
            w->shape.extents[0]++;
        fits &= count_of(w->shape) <= LONGEST_STORE;
    }
    return fits && s->work <= MOST_WORK;
}

tdm_status draw_step(step *s, const operation *op, pool *p, dice *choices, dice *values)
{
    word words[MOST_WORDS];
    int count = split(op->signature, words);
    tdm_dtype types[LETTERS];
    draw_types(choices, types);

    do {
        *s = (step){.operation = op, .dice = choices, .work = 1};
        s->choice = (int)below(choices, CHOICES);
        if (op->prepare)
            op->prepare(s);
        for (const word *w = words; w < words + count; w++) {
            tdm_status status =
                w->text[0] == 'S' ? draw_matrix(s, p, values, w, types['S']) : TDM_OK;
            if (status != TDM_OK)
                return status;
        }
        if (s->matrix_count > 0)
            bind_arrays(s, s->matrices[0]);
    } while (!draw_shapes(s, words, count));

    for (const word *w = words; w < words + count; w++) {
        if (w->text[0] == 'S')
            continue;
        view v = draw_view(s, p, w, types[(int)w->text[0]]);
        s->views[s->view_count++] = v;
        s->output_count += w->is_output;
        if (v.store)
            give_values(s, v, w->text, values);
    }

    const char *numbers = strchr(op->signature, ';');
    for (int i = 0; numbers && numbers[2 + i]; i++)
        s->numbers[i] = random_number(choices, numbers[2 + i]);
    return TDM_OK;
}
