/* Noise-contrastive estimation. The words are the entries of a sparse matrix with a row for each
 * sample and a column for each word, and the work is products with that. */
#include "core/nn/labels.h"
#include "core/sparse/entries.h"
#include "core/sparse/gemm.h"

#include <math.h>

typedef struct contrast {
    tdm_operand slopes, hidden, table, words;
} contrast;

static tdm_status check_contrast(const contrast *c)
{
    TRY(check_real("hidden", &c->hidden));
    TRY(check_rank("hidden", &c->hidden, 2));
    TRY(check_same_type("table", &c->table, "hidden", &c->hidden));
    TRY(check_same_off_axis("table", &c->table, "hidden", &c->hidden, 0));
    TRY(check_integer("words", &c->words));
    TRY(check_same_off_axis("words", &c->words, "hidden", &c->hidden, 1));
    if (c->words.shape[1] < 2)
        return tdm_fail(TDM_ERR_SHAPE, "words has shape %s; a row needs a true word and some noise",
                        shape_of(&c->words).text);
    TRY(check_entries(count_of(&c->words)));
    TRY(check_same_type("slopes", &c->slopes, "hidden", &c->hidden));
    return check_same_shape("slopes", &c->slopes, "words", &c->words);
}

/* Replaces the words by a packed copy, with -1 for a bad one and for all of a sample that has no
 * true word. `samples` gets the row of each. Both are narrow if they can be, since a GPU's products
 * are then faster. */
static tdm_status vet_words(request *r, contrast *c, tdm_operand *samples)
{
    tdm_operand rows;
    TRY(vet_labels(r, &c->words, c->table.shape[0]));
    c->words.rank = 2;
    TRY(DERIVE(r, &c->words, position_type(c->table.shape[0]), "b < 0 ? -1 : a", c->words,
               part_of(c->words, 1, 0, 1)));
    TRY(make_positions(r, &rows, &c->words, 0));
    return DERIVE(r, samples, rows.type, "b", c->words, rows);
}

/* ---- The loss ---- */

/* hidden[i] . table[w] and bias[w], shaped like the words. */
static tdm_status score_words(request *r, tdm_operand *products, tdm_operand *biases, contrast *c,
                              const tdm_operand *bias)
{
    tdm_operand at[2];
    TRY(vet_words(r, c, &at[0]));
    const tdm_operand words = as_vector(c->words);
    at[0] = as_vector(at[0]);
    TRY(DERIVE(r, &at[1], words.type, "maximum(a, 0)", words));
    TRY(pick(r, biases, bias, &words));
    *biases = split_axis(*biases, 0, c->words.shape[0], c->words.shape[1]);

    TRY(make_temporary(r, products, &c->words, bias->type));
    const tdm_operand all = as_vector(*products);
    if (count_of(&c->table) == 0)
        return fill_operand(r, &all, 0);
    return multiply_at(r, &all, 1, at, c->hidden, c->table, 0);
}

static tdm_status check_loss(const contrast *c, const tdm_operand *loss, const tdm_operand *bias,
                             const tdm_operand *log_noise)
{
    TRY(check_contrast(c));
    TRY(check_same_type("loss", loss, "hidden", &c->hidden));
    TRY(check_one_per_line("loss", loss, "words", &c->words));
    TRY(check_disjoint("loss", loss, "slopes", &c->slopes));
    TRY(check_same_type("bias", bias, "hidden", &c->hidden));
    TRY(check_one_per_line("bias", bias, "the rows of a table", &c->table));
    if (!log_noise->immediate)
        TRY(check_same_type("log_noise", log_noise, "hidden", &c->hidden));
    if (!broadcasts_to(log_noise, 2, c->words.shape))
        return tdm_fail(TDM_ERR_SHAPE,
                        "log_noise has shape %s, which does not broadcast to words' %s",
                        shape_of(log_noise).text, shape_of(&c->words).text);
    return TDM_OK;
}

/* `against` is the logit of the wrong answer, and its softplus is the loss. */
static const char loss_formula[] = "u = a + b - (c + d);"
                                   "sign = e == 0 ? -1 : 1;"
                                   "against = sign * u;"
                                   "f < 0 ? 0 : maximum(against, 0) + log1p(exp(-abs(u))),"
                                   "f < 0 ? 0 : g * sign * sigmoid(against)";

static tdm_status nce(request *r, const tdm_operand *loss, contrast c, const tdm_operand *bias,
                      const tdm_operand *log_noise, double scale)
{
    TRY(check_loss(&c, loss, bias, log_noise));
    if (count_of(loss) == 0)
        return TDM_OK;

    tdm_operand terms, slopes, places;
    TRY(score_words(r, &terms, &slopes, &c, bias));
    TRY(make_positions(r, &places, &c.words, 1));
    const tdm_operand log_count = immediate(log((double)c.words.shape[1] - 1));
    const tdm_operand x[] = {terms,     slopes, terms,   slopes,          *log_noise,
                             log_count, places, c.words, immediate(scale)};
    TRY(run_map(r, &(map_job){loss_formula, 2, 7, .operands = x}));
    TRY(COMPUTE(r, "sum(a)", with_last_axis(*loss), terms));
    return copy_operand(r, &c.slopes, &slopes);
}

tdm_status tdm_nce(tdm_tensor loss, tdm_tensor slopes, tdm_tensor hidden, tdm_tensor table,
                   tdm_tensor bias, tdm_tensor words, tdm_tensor log_noise, double scale)
{
    request r = {.function = __func__};
    contrast c;
    const tdm_operand losses = take_output(&r, "loss", &loss);
    c.slopes = take_output(&r, "slopes", &slopes);
    c.hidden = take_input(&r, "hidden", &hidden);
    c.table = take_input(&r, "table", &table);
    const tdm_operand biases = take_input(&r, "bias", &bias);
    c.words = take_input(&r, "words", &words);
    const tdm_operand noise = take_value(&r, "log_noise", &log_noise);
    if (r.status == TDM_OK)
        r.status = nce(&r, &losses, c, &biases, &noise, scale);
    return finish(&r);
}

/* ---- The gradients ---- */

/* The slopes as a matrix of samples by words, without the words that are none. */
static tdm_status list_slopes(request *r, compressed *by_sample, tdm_operand *samples, contrast *c)
{
    tdm_operand kept, slopes = c->slopes;
    TRY(vet_words(r, c, samples));
    TRY(DERIVE(r, &kept, TDM_U8, "a >= 0", c->words));
    TRY(find_flags(r, &kept, &kept));
    if (!is_packed(&slopes))
        TRY(replace_by_copy(r, &slopes, slopes.type));

    const tdm_operand lists[] = {as_vector(*samples), as_vector(c->words), as_vector(slopes)};
    *by_sample = (compressed){0};
    TRY(pick(r, samples, &lists[0], &kept));
    TRY(pick(r, &by_sample->indices, &lists[1], &kept));
    TRY(pick(r, &by_sample->values, &lists[2], &kept));
    return count_offsets(r, &by_sample->offsets, samples, c->words.shape[0], 1);
}

/* Publishes the product of `by_word`, whose rows are those of `words`, and `factor`. */
static tdm_status store_product(request *r, tdm_sparse *made, int64_t rows, tdm_operand words,
                                const compressed *by_word, const tdm_operand *factor)
{
    tdm_operand values = {.rank = 2, .shape = {words.shape[0], factor->shape[1]}};
    TRY(check_entries(count_of(&values)));
    TRY(make_temporary(r, &values, &values, factor->type));
    TRY(multiply_compressed(r, &values, 1, *by_word, *factor, 0));
    TRY(replace_by_copy(r, &words, words.type)); /* for this matrix to keep */
    return store_rows(r, made, false, rows, words, &values);
}

enum { OF_TABLE, OF_BIAS, SPARSE_GRADIENTS };

static tdm_status differentiate(request *r, const tdm_operand *hidden_gradient, tdm_sparse *made,
                                tdm_sparse *const *wanted, contrast c)
{
    TRY(check_contrast(&c));
    TRY(check_alike("hidden_gradient", hidden_gradient, "hidden", &c.hidden));

    compressed by_sample;
    tdm_operand samples, ones;
    grouping words;
    TRY(list_slopes(r, &by_sample, &samples, &c));
    TRY(group_keys(r, &words, &by_sample.indices, c.table.shape[0]));

    compressed by_word = {.offsets = words.offsets};
    TRY(pick(r, &by_word.indices, &samples, &words.order));
    TRY(pick(r, &by_word.values, &by_sample.values, &words.order));
    TRY(make_ones(r, &ones, c.hidden.type, c.hidden.shape[0]));
    const tdm_operand factors[] = {[OF_TABLE] = c.hidden, [OF_BIAS] = with_last_axis(ones)};
    for (int i = 0; i < SPARSE_GRADIENTS; i++)
        if (wanted[i])
            TRY(store_product(r, &made[i], c.table.shape[0], words.keys, &by_word, &factors[i]));
    return multiply_compressed(r, hidden_gradient, 1, by_sample, c.table, 0);
}

tdm_status tdm_nce_gradient(tdm_tensor hidden_gradient, tdm_sparse *table_gradient,
                            tdm_sparse *bias_gradient, tdm_tensor hidden, tdm_tensor table,
                            tdm_tensor words, tdm_tensor slopes)
{
    request r = {.function = __func__};
    tdm_sparse *const wanted[] = {[OF_TABLE] = table_gradient, [OF_BIAS] = bias_gradient};
    tdm_sparse made[SPARSE_GRADIENTS] = {0};
    contrast c;
    const tdm_operand out = take_output(&r, "hidden_gradient", &hidden_gradient);
    c.slopes = take_input(&r, "slopes", &slopes);
    c.hidden = take_input(&r, "hidden", &hidden);
    c.table = take_input(&r, "table", &table);
    c.words = take_input(&r, "words", &words);
    if (r.status == TDM_OK && table_gradient && table_gradient == bias_gradient)
        r.status = tdm_fail(TDM_ERR_ARGUMENT, "table_gradient and bias_gradient are one pointer");
    if (r.status == TDM_OK)
        r.status = differentiate(&r, &out, made, wanted, c);

    for (int i = 0; i < SPARSE_GRADIENTS; i++) {
        if (r.status == TDM_OK && wanted[i])
            *wanted[i] = made[i];
        else if (tdm_sparse_valid(made[i]))
            destroy_storage(find_storage(made[i].slot, made[i].generation));
    }
    return finish(&r);
}
