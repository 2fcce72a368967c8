/* Scattering single elements, by a tally of each line of `out`. */
#include "backends/common/element.h"
#include "backends/cpu/scatter.h"

enum { TALLY_BYTES = 256 << 10, WIDEST_STRIP = 64, COST = 16 };

/* A sum and what rounding took from it, which together are about twice as precise as a double. */
typedef struct tally {
    double sum, error;
} tally;

typedef struct tally_job {
    const scatter *problem;
    cpu_tiling strips; /* of neighbouring lines; a line runs along the first axis */
    cpu_rooms rooms;
} tally_job;

/* By Knuth's two-sum. For floats, the double sum alone is wide enough. */
INLINE void add_term(tally *to, double term, tdm_dtype type)
{
    double sum = to->sum + term;
    double share = sum - to->sum;
    if (type == TDM_F64)
        to->error += (to->sum - (sum - share)) + (term - share);
    to->sum = sum;
}

static double total_of(tally from)
{
    return from.error != 0 && isfinite(from.error) ? from.sum + from.error : from.sum;
}

/* An empty tally is -0, which leaves every value as it is when added to it. */
INLINE void tally_strip(scatter problem, const cpu_tile *strip, tally *tallies, tdm_dtype type)
{
    cpu_grid in = cpu_locate(problem.in, strip);
    cpu_grid indices = cpu_locate(problem.indices, strip);
    int64_t extent = problem.out->shape[0];
    int64_t width = strip->cols.length;

    for (int64_t i = 0; i < extent * width; i++)
        tallies[i] = (tally){-0.0, 0};

    for (int64_t row = 0; row < strip->rows.length; row++) {
        for (int64_t col = 0; col < width; col++) {
            int64_t index =
                cpu_read_index(problem.self, indices.data, problem.indices->type,
                               row * indices.row_stride + col * indices.col_stride, extent);
            double term = load_real(in.data, type, row * in.row_stride + col * in.col_stride);
            if (index >= 0)
                add_term(&tallies[index * width + col], problem.alpha * term, type);
        }
    }

    cpu_grid out = cpu_locate(problem.out, strip);
    for (int64_t row = 0; row < extent; row++) {
        for (int64_t col = 0; col < width; col++) {
            int64_t at = row * problem.out->strides[0] + col * out.col_stride;
            double total = total_of(tallies[row * width + col]);
            store_real(out.data, type, at, load_real(out.data, type, at) + total);
        }
    }
}

static void tally_strips(const void *context, cpu_part part)
{
    const tally_job *job = context;
    tally *tallies = (tally *)cpu_room(job->rooms, part.index);

    cpu_tile strip = cpu_tile_at(&job->strips, part.first);
    for (int64_t i = part.first; i < part.end; i++, cpu_advance(&job->strips, &strip)) {
        if (job->problem->kernels->type == TDM_F32)
            tally_strip(*job->problem, &strip, tallies, TDM_F32);
        else
            tally_strip(*job->problem, &strip, tallies, TDM_F64);
    }
}

tdm_status scatter_by_tallies(const scatter *problem)
{
    const tdm_operand *in = problem->in;
    int64_t line_bytes = problem->out->shape[0] * (int64_t)sizeof(tally);
    cpu_side cols = {cpu_fastest_axis(in, 1, in->rank, CPU_NO_AXIS), 1};
    if (cpu_fastest_axis(in, 0, in->rank, CPU_NO_AXIS) != 0)
        cols.length = larger(
            1, smaller(smaller(in->shape[cols.axis], WIDEST_STRIP), TALLY_BYTES / line_bytes));

    tally_job job = {.problem = problem};
    cpu_cover(&job.strips, in->shape, 1, in->rank, (cpu_side){0, in->shape[0]}, cols);
    double work = COST * cpu_volume(in->shape, 0, in->rank);
    int parts = cpu_count_parts(problem->self, job.strips.count, work);

    tdm_status status =
        cpu_reserve_rooms(problem->self, parts, cols.length * line_bytes, &job.rooms);
    if (status == TDM_OK)
        cpu_run_parts(problem->self, parts, job.strips.count, tally_strips, &job);
    return status;
}

/* Tallies visit all of `out`, and take four times the memory of its floats. */
bool scatter_suits_tallies(const scatter *problem)
{
    int64_t extent = problem->out->shape[0];
    bool small = extent <= TALLY_BYTES / (int64_t)sizeof(tally);
    return extent > 0 && extent / (small ? 8 : 1) <= problem->in->shape[0];
}
