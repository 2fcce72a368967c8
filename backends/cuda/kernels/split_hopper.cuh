/* On Hopper, a team of four warps multiplies straight from shared memory, which the copy engine
 * fills. The two teams never wait for each other, so one can add while the other multiplies. */
#pragma once

#include "backends/cuda/kernels/split_tile.cuh"

/* The steps that are in shared memory, or on their way. */
struct Ring {
    Step stages[HOPPER_STAGES];
    uint64_t arrivals[HOPPER_STAGES]; /* barriers, which count bytes */
    unsigned departures[HOPPER_STAGES];

    INLINE void copy(Slab (&to)[TILE_SLABS], const Slab *from, uint32_t barrier)
    {
        asm volatile("cp.async.bulk.shared::cluster.global.mbarrier::complete_tx::bytes "
                     "[%0], [%1], %2, [%3];"
                     :
                     : "r"(shared_address(to)), "l"(from), "n"(sizeof to), "r"(barrier)
                     : "memory");
    }

    /* By one thread. */
    INLINE void send_for(const Tile &tile, unsigned step)
    {
        if (step >= unsigned(tile.job.steps))
            return;
        uint32_t barrier = shared_address(&arrivals[step % HOPPER_STAGES]);
        asm volatile("mbarrier.arrive.expect_tx.shared::cta.b64 _, [%0], %1;"
                     :
                     : "r"(barrier), "n"(sizeof(Step))
                     : "memory");
        copy(stages[step % HOPPER_STAGES].a, tile.a(int(step)), barrier);
        copy(stages[step % HOPPER_STAGES].b, tile.b(int(step)), barrier);
    }

    INLINE void start(const Tile &tile)
    {
        if (threadIdx.x == 0) {
            for (unsigned step = 0; step < HOPPER_STAGES; step++) {
                departures[step] = 0;
                asm volatile("mbarrier.init.shared::cta.b64 [%0], 1;\n"
                             "fence.proxy.async.shared::cta;"
                             :
                             : "r"(shared_address(&arrivals[step]))
                             : "memory");
                send_for(tile, step);
            }
        }
        __syncthreads();
    }

    INLINE const Step &await(unsigned step)
    {
        asm volatile("{ .reg .pred done;\n"
                     "again: mbarrier.try_wait.parity.shared::cta.b64 done, [%0], %1;\n"
                     "@!done bra again; }"
                     :
                     : "r"(shared_address(&arrivals[step % HOPPER_STAGES])),
                       "r"(step / HOPPER_STAGES % 2)
                     : "memory");
        return stages[step % HOPPER_STAGES];
    }

    /* The last warp to leave a step sends for the one that takes its place. */
    INLINE void leave(const Tile &tile, unsigned step)
    {
        constexpr unsigned LAST = BLOCK_THREADS / WARP_THREADS - 1;
        if (lane_number() == 0 && atomicInc(&departures[step % HOPPER_STAGES], LAST) == LAST)
            send_for(tile, step + HOPPER_STAGES);
        __syncwarp();
    }
};
static_assert(sizeof(Ring) <= HOPPER_ROOM);

struct Cores {
    static constexpr int DOWN = 1, ACROSS = TILE_SLABS;
    static constexpr unsigned TEAM_WARPS = 4;
    Sums<DOWN, ACROSS> sums;
    Corner latest[ACROSS];

    static INLINE int first_row()
    {
        return int(warp_number());
    }

    static INLINE int first_col()
    {
        return 0;
    }

    /* The first block's address, and the strides to the next terms and the next lines. */
    static INLINE uint64_t describe(const Slab &first, int piece, int depth)
    {
        constexpr uint64_t UNIT = 16;
        return shared_address(first.blocks[0][piece][2 * depth]) / UNIT |
               sizeof(first.blocks[0][0][0]) / UNIT << 16 | sizeof(first.blocks[0]) / UNIT << 32;
    }

    template <bool ADDS> static INLINE void multiply(Corner (&c)[ACROSS], uint64_t a, uint64_t b)
    {
        /* clang-format off */
        asm volatile(
            "wgmma.mma_async.sync.aligned.m64n128k16.f32.f16.f16 {"
            " %0,  %1,  %2,  %3,  %4,  %5,  %6,  %7,  %8,  %9, %10, %11, %12, %13, %14, %15,"
            "%16, %17, %18, %19, %20, %21, %22, %23, %24, %25, %26, %27, %28, %29, %30, %31,"
            "%32, %33, %34, %35, %36, %37, %38, %39, %40, %41, %42, %43, %44, %45, %46, %47,"
            "%48, %49, %50, %51, %52, %53, %54, %55, %56, %57, %58, %59, %60, %61, %62, %63"
            "}, %64, %65, %66, 1, 1, 0, 0;"
            : EIGHT_COLUMNS(c[0], 0), EIGHT_COLUMNS(c[0], 2), EIGHT_COLUMNS(c[1], 0),
              EIGHT_COLUMNS(c[1], 2), EIGHT_COLUMNS(c[2], 0), EIGHT_COLUMNS(c[2], 2),
              EIGHT_COLUMNS(c[3], 0), EIGHT_COLUMNS(c[3], 2), EIGHT_COLUMNS(c[4], 0),
              EIGHT_COLUMNS(c[4], 2), EIGHT_COLUMNS(c[5], 0), EIGHT_COLUMNS(c[5], 2),
              EIGHT_COLUMNS(c[6], 0), EIGHT_COLUMNS(c[6], 2), EIGHT_COLUMNS(c[7], 0),
              EIGHT_COLUMNS(c[7], 2)
            : "l"(a), "l"(b), "n"(int(ADDS))
            : "memory");
        /* clang-format on */
    }

    /* Keeps the compiler from moving other uses of the corners past this point. */
    static INLINE void pin(Corner (&corners)[ACROSS])
    {
#pragma unroll
        for (Corner &corner : corners)
            asm volatile("" : EIGHT_COLUMNS(corner, 0), EIGHT_COLUMNS(corner, 2));
    }

    /* Until all but the last PENDING groups of products are done. */
    template <int PENDING> static INLINE void wait(Corner (&corners)[ACROSS])
    {
        asm volatile("wgmma.wait_group.sync.aligned %0;" : : "n"(PENDING) : "memory");
        pin(corners);
    }

    /* The small products go last, to keep the tensor cores busy while the others are added. */
    INLINE void begin(const Step &step)
    {
        const Slab &a = step.a[warp_number() / TEAM_WARPS * TEAM_WARPS], &b = step.b[0];
        pin(latest);
        pin(sums.small[0]);
        asm volatile("wgmma.fence.sync.aligned;" : : : "memory");
        multiply<false>(latest, describe(a, HIGH, 0), describe(b, HIGH, 0));
        multiply<true>(latest, describe(a, HIGH, 1), describe(b, HIGH, 1));
        asm volatile("wgmma.commit_group.sync.aligned;" : : : "memory");
#pragma unroll
        for (int depth = 0; depth < DEPTHS; depth++) {
            multiply<true>(sums.small[0], describe(a, HIGH, depth), describe(b, LOW, depth));
            multiply<true>(sums.small[0], describe(a, LOW, depth), describe(b, HIGH, depth));
        }
        asm volatile("wgmma.commit_group.sync.aligned;" : : : "memory");
    }

    INLINE void add_steps(const Tile &tile)
    {
        extern __shared__ Ring rings[];
        rings->start(tile);
        __builtin_assume(tile.job.steps > 0);
#pragma unroll 1
        for (int step = 0; step < tile.job.steps; step++) {
            begin(rings->await(step));
            wait<1>(latest);
            if (step > 0)
                rings->leave(tile, step - 1);
#pragma unroll
            for (int j = 0; j < ACROSS; j++)
                sums.great[0][j] += latest[j];
        }
        wait<0>(sums.small[0]);
    }
};
