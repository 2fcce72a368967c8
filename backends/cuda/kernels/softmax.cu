/* Softmax and its logarithm, alone or fused with cross-entropy. */
#include "backends/cuda/kernels/elementwise.cuh"
#include "backends/cuda/kernels/own.cuh"
#include "backends/cuda/kernels/reduce.cuh"
#include "backends/cuda/kernels/reductions.cuh"

namespace
{

enum { OUT, IN, LOSS, LABELS, ROW_PEAKS, ROW_FACTORS };
enum { PEAKS = IN + 1, FACTORS };

/* ---- Lines that fit in the registers of a block, or of a cluster of blocks along y ---- */

/* The same for all threads, from the result that each block's threads share. */
template <class Reduction, class Partial> INLINE Partial merge_cluster(Partial mine)
{
#if __CUDA_ARCH__ >= 900
    __shared__ Partial offered;
    if (threadIdx.x == 0)
        offered = mine;
    __cluster_barrier_arrive();
    __cluster_barrier_wait();
    unsigned block = threadIdx.x % MAX_LINE_BLOCKS;
    mine = *static_cast<Partial *>(__cluster_map_shared_rank(&offered, block));

    /* No block may end while another reads it. */
    __cluster_barrier_arrive();
    mine = merge_lanes<Reduction>(mine, MAX_LINE_BLOCKS);
    __cluster_barrier_wait();
#endif
    return mine;
}

/* A thread's share of a line. An infinite peak makes the sum NaN, as the rules ask. */
template <class Real, int PACKS, int VIEWS> struct Line {
    static constexpr int WIDTH = full_width<Real>;
    Cursor<VIEWS, WIDTH> first;
    Pack<Real, WIDTH> packs[PACKS];
    Real peak, sum;

    /* Only the longest lines have several blocks. */
    static INLINE unsigned blocks()
    {
        return PACKS == MAX_LINE_PACKS ? gridDim.y : 1;
    }

    static INLINE unsigned member()
    {
        return (PACKS == MAX_LINE_PACKS ? blockIdx.y * blockDim.x : 0) + threadIdx.x;
    }

    template <class Reduction> static INLINE Real merge(Real mine)
    {
        mine = merge_along_x<Reduction>(mine);
        return blocks() > 1 ? merge_cluster<Reduction>(mine) : mine;
    }

    /* Teams past the last line repeat it, to keep the block together. */
    INLINE explicit Line(const Arguments<VIEWS> &arguments)
        : first(Cursor<VIEWS, WIDTH>(arguments)
                    .at_position(min(RowTeam::number(), arguments.shape.positions - 1))
                    .at_slot(member()))
    {
#pragma unroll
        for (int pack = 0; pack < PACKS; pack++)
            first.at_pack(pack).load(packs[pack], IN, least<Real>());
    }

    INLINE bool exists() const
    {
        return RowTeam::number() < first.shape.positions;
    }

    /* Finds the peak and the sum, and leaves x - peak or its exponential in the packs. */
    template <bool KEEPS_GAPS = false> INLINE void exponentiate()
    {
        peak = least<Real>();
#pragma unroll
        for (auto &pack : packs)
#pragma unroll
            for (Real x : pack.elements)
                peak = fmax(peak, x);
        peak = merge<Peak<Real>>(peak);

        sum = 0;
#pragma unroll
        for (auto &pack : packs) {
            Real of_pack = 0;
#pragma unroll
            for (Real &x : pack.elements) {
                Real exponential = exp(x - peak);
                of_pack += exponential;
                x = KEEPS_GAPS ? x - peak : exponential;
            }
            sum += of_pack;
        }
        sum = merge<Sum<Real>>(sum);
    }

    /* Stores result(exponential, its distance from the thread's first element). */
    template <class Function> INLINE void store(Function result)
    {
#pragma unroll
        for (int pack = 0; pack < PACKS; pack++) {
            int distance = int(pack * WIDTH * blockDim.x * blocks());
#pragma unroll
            for (int i = 0; i < WIDTH; i++)
                packs[pack][i] = result(packs[pack][i], distance + i);

            /* With at_pack(), the compiler would keep the loads' places and spill registers. */
            auto at = first;
            at.start += distance;
            at.store(packs[pack], OUT);
        }
    }
};

/* The element of a view at a position along axis 0. */
template <class Real, class At> INLINE Real &labelled(const At &at, int k, int64_t label)
{
    return static_cast<Real *>(at.views[k].data)[at.offsets[k] + label * at.views[k].strides[0]];
}

template <class Real, int PACKS>
__global__ void __launch_bounds__(MAX_LINE_THREADS) softmax(PARAMETER Arguments<2> arguments)
{
    begin_kernel();
    Line<Real, PACKS, 2> line(arguments);
    line.exponentiate();
    Real factor = 1 / line.sum;
    if (line.exists())
        line.store([=](Real exponential, int) { return exponential * factor; });
}

template <class Real, int PACKS>
__global__ void __launch_bounds__(MAX_LINE_THREADS) log_softmax(PARAMETER Arguments<2> arguments)
{
    begin_kernel();
    Line<Real, PACKS, 2> line(arguments);
    line.template exponentiate<true>();
    Real logarithm = log(line.sum);
    if (line.exists())
        line.store([=](Real gap, int) { return gap - logarithm; });
}

template <class Real, int PACKS>
__global__ void __launch_bounds__(MAX_LINE_THREADS)
    cross_entropy(PARAMETER Arguments<4> arguments, PARAMETER labelling by)
{
    begin_kernel();
    Line<Real, PACKS, 4> line(arguments);
    int64_t label = vetted(by.labels, load_index(by.labels, line.first, LABELS, 0));
    Real logit = label < 0 ? 0 : labelled<Real>(line.first, IN, label);
    line.exponentiate();
    __syncwarp(); /* The logit is read before anyone overwrites it. */
    if (!line.exists())
        return;

    if (line.member() == 0)
        line.first.template element<Real>(LOSS) =
            label < 0 ? 0 : log(line.sum) + (line.peak - logit);
    Real factor = 1 / line.sum;
    Real scale = Real(by.scale);
    int label_distance = int(label - line.first.start);
    line.store([=](Real exponential, int distance) {
        return label < 0 ? 0 : scale * (exponential * factor - (distance == label_distance));
    });
}

template <int PACKS> const void *line_kernel(tdm_dtype type, softmax_form form)
{
    switch (form) {
    case SHARES: return by_type(type, softmax<float, PACKS>, softmax<double, PACKS>);
    case LOGARITHMS: return by_type(type, log_softmax<float, PACKS>, log_softmax<double, PACKS>);
    default: return by_type(type, cross_entropy<float, PACKS>, cross_entropy<double, PACKS>);
    }
}

/* ---- Short lines that lie end to end, and whose ends would break up packs ---- */

/* The teams of a warp take lines that are a team apart. At any odd length, those use different
 * banks. */
INLINE int spread_line()
{
    unsigned teams_in_warp = WARP_THREADS / blockDim.x, within = threadIdx.y % WARP_THREADS;
    if (blockDim.y < WARP_THREADS)
        return int(threadIdx.y);
    return int(threadIdx.y - within + within % teams_in_warp * blockDim.x + within / teams_in_warp);
}

template <class Real, softmax_form FORM>
__global__ void __launch_bounds__(BLOCK_THREADS) short_lines(PARAMETER Arguments<2> arguments)
{
    begin_kernel();
    using Terms = PlainTerms<Real, 2, IN>;
    __shared__ typename Stage<Terms>::Room room;
    Stage<Terms> stage(room, arguments);
    stage.fill(Terms());
    __syncthreads();

    int member = int(threadIdx.x), team = int(blockDim.x), first_line = spread_line();
#pragma unroll 1
    for (int done = 0; done < stage.lines; done += int(blockDim.y)) {
        int line = done + first_line;
        Real peak = least<Real>(), sum = 0;
        stage.edit(line, member, team, [&](Real x, int) { peak = fmax(peak, x); });
        peak = merge_lanes<Peak<Real>>(peak, team);
        stage.edit(line, member, team, [&](Real &x, int) {
            Real exponential = std::exp(x - peak);
            sum += exponential;
            x = FORM == SHARES ? exponential : x - peak;
        });
        sum = merge_lanes<Sum<Real>>(sum, team);
        Real factor = FORM == SHARES ? 1 / sum : log(sum);
        stage.edit(line, member, team,
                   [&](Real &x, int) { x = FORM == SHARES ? x * factor : x - factor; });
    }
    __syncthreads();
    stage.drain(OUT);
}

/* ---- Any lines, in two passes ---- */

template <class Real> struct Totals : PlainTerms<Real, 4, IN> {
    using Reduction = LogSumExp<Real>;
    softmax_form form;

    template <class At>
    INLINE void finish(typename Reduction::Partial total, const At &at, int i) const
    {
        Real sum = isinf(total.peak) ? not_a_number<Real>() : total.sum;
        at.template element<Real>(PEAKS, i) = total.peak;
        at.template element<Real>(FACTORS, i) = form == LOGARITHMS ? log(sum) : 1 / sum;
    }
};

template <class Real, softmax_form FORM> struct Normalize {
    static constexpr int VIEWS = 4, WIDTH = full_width<Real>, UNROLL = NORMALIZE_UNROLL;
    struct Inputs {
        Pack<Real, WIDTH> values, peaks, factors;
    };

    INLINE explicit Normalize(const view *)
    {
    }

    static INLINE void load(Inputs &in, const Cursor<VIEWS, WIDTH> &from)
    {
        from.load(in.values, IN);
        from.load(in.peaks, PEAKS);
        from.load(in.factors, FACTORS);
    }

    /* A factor of 0 clears a row without a label, whatever it holds. */
    static INLINE void apply(const Inputs &in, const Cursor<VIEWS, WIDTH> &at)
    {
        Pack<Real, WIDTH> out;
#pragma unroll
        for (int i = 0; i < WIDTH; i++) {
            Real gap = in.values[i] - in.peaks[i];
            if (FORM == LOGARITHMS)
                out[i] = gap - in.factors[i];
            else
                out[i] = in.factors[i] == 0 ? 0 : exp(gap) * in.factors[i];
        }
        at.store(out, OUT);
    }
};

template <class Real>
__global__ void __launch_bounds__(BLOCK_THREADS, REDUCTION_BLOCKS)
    total_rows(PARAMETER Arguments<4> arguments, softmax_form form)
{
    begin_kernel();
    reduce_rows(Totals<Real>{{}, form}, arguments);
}

template <class Real>
__global__ void __launch_bounds__(BLOCK_THREADS, REDUCTION_BLOCKS)
    total_columns(PARAMETER Arguments<4> arguments, softmax_form form)
{
    begin_kernel();
    reduce_columns(Totals<Real>{{}, form}, arguments);
}

template <class Real, softmax_form FORM> __global__ void normalize(PARAMETER Arguments<4> arguments)
{
    begin_kernel();
    map_packs<Normalize<Real, FORM>>(arguments);
}

template <class Real>
__global__ void take_loss(PARAMETER Arguments<6> arguments, PARAMETER labelling by)
{
    begin_kernel();
    if (thread_number() >= arguments.shape.positions)
        return;
    auto row = Cursor<6, 1>(arguments).at_position(thread_number());
    int64_t label = vetted(by.labels, load_index(by.labels, row, LABELS, 0));
    Real peak = row.element<Real>(ROW_PEAKS);
    Real &factor = row.element<Real>(ROW_FACTORS);

    row.element<Real>(LOSS) = label < 0 ? 0 : (peak - labelled<Real>(row, IN, label)) - log(factor);
    factor = label < 0 ? 0 : factor * Real(by.scale);
}

template <class Real>
__global__ void subtract_onehot(PARAMETER Arguments<6> arguments, PARAMETER labelling by)
{
    begin_kernel();
    if (thread_number() >= arguments.shape.positions)
        return;
    auto row = Cursor<6, 1>(arguments).at_position(thread_number());
    int64_t label = vetted(by.labels, load_index(by.labels, row, LABELS, 0));
    if (label >= 0)
        labelled<Real>(row, OUT, label) -= Real(by.scale);
}

} // namespace

const void *cuda_softmax_kernel(tdm_dtype type, int packs, softmax_form form)
{
    switch (packs) {
    case 2: return line_kernel<2>(type, form);
    case 3: return line_kernel<3>(type, form);
    case 4: return line_kernel<4>(type, form);
    default: return line_kernel<8>(type, form);
    }
}

const void *cuda_short_softmax_kernel(tdm_dtype type, softmax_form form)
{
    if (form == LOGARITHMS)
        return by_type(type, short_lines<float, LOGARITHMS>, short_lines<double, LOGARITHMS>);
    return by_type(type, short_lines<float, SHARES>, short_lines<double, SHARES>);
}

const void *cuda_softmax_totals_kernel(tdm_dtype type, bool by_columns)
{
    return by_columns ? by_type(type, total_columns<float>, total_columns<double>)
                      : by_type(type, total_rows<float>, total_rows<double>);
}

const void *cuda_softmax_normalize_kernel(tdm_dtype type, softmax_form form)
{
    if (form == LOGARITHMS)
        return by_type(type, normalize<float, LOGARITHMS>, normalize<double, LOGARITHMS>);
    return by_type(type, normalize<float, SHARES>, normalize<double, SHARES>);
}

const void *cuda_loss_kernel(tdm_dtype type)
{
    return by_type(type, take_loss<float>, take_loss<double>);
}

const void *cuda_onehot_kernel(tdm_dtype type)
{
    return by_type(type, subtract_onehot<float>, subtract_onehot<double>);
}
