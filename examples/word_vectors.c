/* Learns a vector for each word of a text, on the back end that TANDEM_BACKEND names.
 *
 * The model is a continuous bag of words: the mean vector of a word's context must tell that word
 * from others that are drawn at random. A step touches only the rows of the words in its batch, so
 * its cost does not follow the size of the vocabulary. tdm_close() frees what is left.
 */
#include <getopt.h>
#include <limits.h>
#include <math.h>

#include <tandem/tandem.h>

#include "command.h"
#include "corpus.h"

#define RATE 0.2

enum { WIDTH = 64, NOISE = 8, NEIGHBOURS = 8 };
enum { REACH = 4, SPAN = 2 * REACH + 1 }; /* a word, and its context on both sides */

/* A step waits for the device several times, so batches are large unless the text is short. */
enum { MOST_BATCH = 8192, LEAST_STEPS = 32 };

/* ---- The text ---- */

/* Common words say little about their neighbours. Beyond a limit, a word keeps only the geometric
 * mean of its count and that limit. */
static void thin_out_common_words(struct corpus *corpus)
{
    double limit = fmax(1e-4 * (double)corpus->token_count, 100);
    unsigned short seed[3] = {1, 2, 3};
    int64_t kept = 0;
    for (int64_t i = 0; i < corpus->token_count; i++)
        if (erand48(seed) < sqrt(limit / (double)corpus->words[corpus->tokens[i]].count))
            corpus->tokens[kept++] = corpus->tokens[i];
    corpus->token_count = kept;
}

struct text {
    tdm_tensor tokens;
    tdm_tensor spans;      /* a row for each token, which is in its middle */
    tdm_tensor log_shares; /* of the tokens, for each word */
};

/* The two ends of the text are joined, so that every token has a whole context. */
static struct text upload_text(tdm_context *ctx, const struct corpus *corpus)
{
    int64_t length = corpus->token_count;
    tdm_tensor tokens = tdm_vector(ctx, TDM_I32, length);
    tdm_tensor ring = tdm_vector(ctx, TDM_I32, length + SPAN - 1);
    tdm_write(tokens, corpus->tokens, length * sizeof *corpus->tokens);
    tdm_shift(ring, tokens, 0, -REACH, TDM_EDGE_WRAP);

    tdm_tensor one = tdm_vector(ctx, TDM_F32, 1);
    tdm_tensor log_shares = tdm_vector(ctx, TDM_F32, corpus->word_count);
    tdm_fill(one, 1);
    tdm_scatter_add(log_shares, 1 / (double)length, tdm_broadcast(one, 1, &length), 0, tokens);
    tdm_log(log_shares, log_shares);
    return (struct text){tokens, tdm_windows(ring, 0, SPAN, 1), log_shares};
}

/* ---- The model ---- */

struct table {
    tdm_tensor values, squares;
};

struct model {
    struct table contexts;      /* the vectors that are wanted */
    struct table targets, bias; /* which score a word against a context */
};

static struct table make_table(tdm_tensor values)
{
    return (struct table){values, tdm_zeros_like(values)};
}

/* It starts out knowing how common each word is, and no more. */
static struct model make_model(const struct text *text, tdm_tensor rng)
{
    tdm_tensor vectors = tdm_matrix(tdm_context_of(rng), TDM_F32, text->log_shares.shape[0], WIDTH);
    tdm_normal(vectors, rng, 0, 1.0 / WIDTH);
    return (struct model){make_table(vectors), make_table(tdm_zeros_like(vectors)),
                          make_table(tdm_clone(text->log_shares))};
}

/* Frees the gradient. */
static void update(const struct table *table, tdm_sparse gradient)
{
    tdm_adagrad(table->values, table->squares, tdm_lazy_gradient(gradient), tdm_scalar(RATE), NULL);
    tdm_sparse_free(gradient);
}

/* ---- Training ---- */

/* Each has a row for each sample. */
struct batch {
    tdm_tensor spans, samples, weights;  /* the entries of a matrix that averages contexts */
    tdm_tensor draws, places;            /* in the text, of the true word and then of the noise */
    tdm_tensor words, log_noise, slopes; /* of those */
    tdm_tensor hidden, hidden_gradient, losses;
};

static struct batch make_batch(tdm_context *ctx, int64_t size)
{
    struct batch b = {
        .spans = tdm_matrix(ctx, TDM_I32, size, SPAN),
        .samples = tdm_matrix(ctx, TDM_I32, size, SPAN),
        .weights = tdm_matrix(ctx, TDM_F32, size, SPAN),
        .draws = tdm_matrix(ctx, TDM_F64, size, NOISE),
        .places = tdm_matrix(ctx, TDM_I64, size, 1 + NOISE),
        .words = tdm_matrix(ctx, TDM_I32, size, 1 + NOISE),
        .log_noise = tdm_matrix(ctx, TDM_F32, size, 1 + NOISE),
        .slopes = tdm_matrix(ctx, TDM_F32, size, 1 + NOISE),
        .hidden = tdm_matrix(ctx, TDM_F32, size, WIDTH),
        .hidden_gradient = tdm_matrix(ctx, TDM_F32, size, WIDTH),
        .losses = tdm_vector(ctx, TDM_F32, size),
    };

    /* Nearer words weigh more, the middle one weighs nothing, and the weights add up to 1. */
    tdm_iota(b.samples, 0);
    tdm_iota(b.weights, 1);
    tdm_eval(b.weights,
             "reach = b; distance = abs(a - reach);"
             "distance == 0 ? 0 : (reach + 1 - distance) / (reach * (reach + 1))",
             TDM_LIST(b.weights, tdm_scalar(REACH)));
    return b;
}

static tdm_tensor as_list(tdm_tensor matrix)
{
    return tdm_reshape(matrix, 1, (int64_t[]){-1});
}

/* The noise is drawn from the text itself, so a word's share of that is its probability. */
static void choose_words(const struct batch *b, const struct text *text, tdm_tensor picks,
                         tdm_tensor rng)
{
    tdm_uniform(b->draws, rng, 0, (double)text->tokens.shape[0]);
    tdm_copy(tdm_select(b->places, 1, 0), picks);
    tdm_copy(tdm_slice(b->places, 1, 1, 1 + NOISE), b->draws);
    tdm_gather(as_list(b->words), text->tokens, 0, as_list(b->places));
    tdm_gather(as_list(b->log_noise), text->log_shares, 0, as_list(b->words));
    tdm_gather(b->spans, text->spans, 0, picks);
}

static void take_step(const struct model *m, const struct batch *b)
{
    tdm_sparse averaging = tdm_sparse_from_coo(tdm_context_of(b->spans), TDM_CSR, b->spans.shape[0],
                                               m->contexts.values.shape[0], as_list(b->samples),
                                               as_list(b->spans), as_list(b->weights));
    tdm_sparse_gemm(b->hidden, 1, averaging, m->contexts.values, 0);
    tdm_nce(b->losses, b->slopes, b->hidden, m->targets.values, m->bias.values, b->words,
            b->log_noise, 1);

    tdm_sparse of_targets, of_bias;
    tdm_nce_gradient(b->hidden_gradient, &of_targets, &of_bias, b->hidden, m->targets.values,
                     b->words, b->slopes);
    update(&m->contexts,
           tdm_sparse_gemm_rows(1, tdm_sparse_transpose(averaging), b->hidden_gradient));
    update(&m->targets, of_targets);
    update(&m->bias, of_bias);
    tdm_sparse_free(averaging);
}

/* Returns the vectors. An epoch leaves out the few tokens that do not fill a batch. */
static tdm_tensor train(tdm_context *ctx, const struct corpus *corpus, int epochs)
{
    int64_t length = corpus->token_count;
    int64_t size = length / LEAST_STEPS < MOST_BATCH ? length / LEAST_STEPS + 1 : MOST_BATCH;
    int64_t used = length - length % size;
    tdm_tensor rng = tdm_rng(ctx, 1);
    tdm_tensor order = tdm_vector(ctx, TDM_I64, length), total = tdm_vector(ctx, TDM_F64, 1);
    struct text text = upload_text(ctx, corpus);
    struct model model = make_model(&text, rng);
    struct batch batch = make_batch(ctx, size);

    for (int done = 0; done < epochs; done++) {
        double start = now(), loss = 0;
        tdm_permutation(order, rng);
        tdm_fill(total, 0);
        for (int64_t first = 0; first < used; first += size) {
            choose_words(&batch, &text, tdm_slice(order, 0, first, first + size), rng);
            take_step(&model, &batch);
            tdm_eval(total, "a + sum(b)", TDM_LIST(total, batch.losses));
        }
        tdm_read_scalar(&loss, total);
        printf("epoch %d loss %.4f seconds %.3f\n", done + 1, loss / (double)used, now() - start);
        flush_output();
    }
    return model.contexts.values;
}

/* ---- Neighbours ---- */

/* What all the vectors have in common would make any two look alike. */
static void centre_and_normalize(tdm_tensor vectors)
{
    tdm_context *ctx = tdm_context_of(vectors);
    tdm_tensor mean = tdm_matrix(ctx, TDM_F32, 1, WIDTH);
    tdm_tensor lengths = tdm_matrix(ctx, TDM_F32, vectors.shape[0], 1);
    tdm_mean(mean, vectors);
    tdm_eval(lengths, "norm(a - b)", TDM_LIST(vectors, mean));
    tdm_eval(vectors, "(a - b) / c", TDM_LIST(vectors, mean, lengths));
}

static void print_neighbours(const struct corpus *corpus, tdm_tensor unit_vectors, int32_t word)
{
    tdm_context *ctx = tdm_context_of(unit_vectors);
    int64_t count = corpus->word_count > NEIGHBOURS ? NEIGHBOURS : corpus->word_count - 1;
    tdm_tensor all = tdm_vector(ctx, TDM_F32, corpus->word_count);
    tdm_tensor best = tdm_vector(ctx, TDM_F32, count), positions = tdm_vector(ctx, TDM_I32, count);
    tdm_gemv(all, 1, unit_vectors, tdm_select(unit_vectors, 0, word), 0);
    tdm_fill(tdm_select(all, 0, word), -INFINITY);
    tdm_top_k(best, positions, all, 0);

    float cosines[NEIGHBOURS];
    int32_t neighbours[NEIGHBOURS];
    tdm_read(cosines, count * sizeof *cosines, best);
    tdm_read(neighbours, count * sizeof *neighbours, positions);
    printf("%ls:", corpus->words[word].spelling);
    for (int i = 0; i < count; i++)
        printf("%s %ls %.2f", i ? "," : "", corpus->words[neighbours[i]].spelling, cosines[i]);
    printf("\n");
    tdm_free(positions);
    tdm_free(best);
    tdm_free(all);
}

/* ---- The command ---- */

static const char usage[] =
    "usage: word_vectors [--epochs N] [--min-count N] FILE WORD...\n"
    "Learns word vectors from a UTF-8 text, and prints each WORD's nearest neighbours with their\n"
    "cosines. FILE may be - for standard input.\n"
    "  --epochs N     passes over the text (5)\n"
    "  --min-count N  words that occur less often are left out (5)\n"
    "TANDEM_BACKEND=cuda, cpu or reference chooses where it runs.\n";

/* A query that could not be answered ends the program before the training. */
static void choose_vocabulary(struct corpus *corpus, int least_count, char **queries)
{
    for (char **query = queries; *query; query++) {
        int32_t word = find_word(corpus, *query);
        if (word < 0)
            errx(1, "'%s' is not a word of the text", *query);
        if (corpus->words[word].count < least_count)
            errx(1, "'%s' has a count of only %jd in the text, and --min-count is %d", *query,
                 (intmax_t)corpus->words[word].count, least_count);
    }
    drop_rare_words(corpus, least_count);
    if (corpus->word_count == 1)
        errx(1, "'%s' has no neighbours: no other word reaches --min-count %d", *queries,
             least_count);
}

static void run(const char *path, char **queries, int epochs, int least_count)
{
    tdm_context *ctx = open_context();
    struct corpus corpus = read_corpus(path);
    int64_t length = corpus.token_count;
    choose_vocabulary(&corpus, least_count, queries);
    printf("backend %s\nwords %jd vocabulary %jd\n", tdm_backend_name(ctx), (intmax_t)length,
           (intmax_t)corpus.word_count);

    thin_out_common_words(&corpus);
    tdm_tensor vectors = train(ctx, &corpus, epochs);
    centre_and_normalize(vectors);
    for (char **query = queries; *query; query++)
        print_neighbours(&corpus, vectors, find_word(&corpus, *query));
    flush_output();
    free_corpus(&corpus);
    tdm_close(ctx);
}

int main(int argc, char **argv)
{
    static const struct option options[] = {{"epochs", required_argument, NULL, 'e'},
                                            {"min-count", required_argument, NULL, 'm'},
                                            {"help", no_argument, NULL, 'h'},
                                            {0}};
    int epochs = 5, least_count = 5;
    for (int option; (option = getopt_long(argc, argv, "h", options, NULL)) != -1;) {
        switch (option) {
        case 'e': epochs = parse_count("--epochs", optarg, INT_MAX); break;
        case 'm': least_count = parse_count("--min-count", optarg, INT_MAX); break;
        case 'h': fputs(usage, stdout); return 0;
        default: fputs(usage, stderr); return 2;
        }
    }
    if (argc - optind < 2)
        errx(2, "give a file and at least one word; see --help");
    run(argv[optind], argv + optind + 1, epochs, least_count);
    return 0;
}
