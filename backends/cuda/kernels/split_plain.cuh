/* On any GPU from Ampere on, each warp loads its own factors into registers. */
#pragma once

#include "backends/cuda/kernels/split_tile.cuh"

#include <cuda_pipeline_primitives.h>

struct Cores {
    static constexpr int DOWN = 2, ACROSS = TILE_SLABS / 2;
    Sums<DOWN, ACROSS> sums;

    static INLINE int first_row()
    {
        return int(warp_number()) / 2 * DOWN;
    }

    static INLINE int first_col()
    {
        return int(warp_number()) % 2 * ACROSS;
    }

    /* A lane's word of each of a slab's blocks. At one depth, those of a are one operand of the
     * tensor core, and those of b are two. */
    template <bool IS_LEFT> struct Words {
        uint32_t of[PIECES][DEPTHS][4];

        INLINE void load(const Slab &slab)
        {
            int block = lane_number() / 8, line = lane_number() % 8;
            int half = IS_LEFT ? block % 2 : block / 2, terms = IS_LEFT ? block / 2 : block % 2;
#pragma unroll
            for (int at = 0; at < PIECES * DEPTHS; at++) {
                int piece = at / DEPTHS, depth = at % DEPTHS;
                auto &words = of[piece][depth];
                asm volatile(
                    "ldmatrix.sync.aligned.m8n8.x4.shared.b16 {%0, %1, %2, %3}, [%4];"
                    : "=r"(words[0]), "=r"(words[1]), "=r"(words[2]), "=r"(words[3])
                    : "r"(shared_address(&slab.blocks[half][piece][2 * depth + terms][line]))
                    : "memory");
            }
        }
    };

    static INLINE void multiply(Corner &sum, const uint32_t (&a)[DEPTHS][4],
                                const uint32_t (&b)[DEPTHS][4])
    {
#if __CUDA_ARCH__ >= 800
#pragma unroll
        for (int depth = 0; depth < DEPTHS; depth++)
#pragma unroll
            for (int j = 0; j < QUAD; j += 2)
                asm("mma.sync.aligned.m16n8k16.row.col.f32.f16.f16.f32 "
                    "{%0, %1, %2, %3}, {%4, %5, %6, %7}, {%8, %9}, {%0, %1, %2, %3};"
                    : EIGHT_COLUMNS(sum, j)
                    : "r"(a[depth][0]), "r"(a[depth][1]), "r"(a[depth][2]), "r"(a[depth][3]),
                      "r"(b[depth][j]), "r"(b[depth][j + 1]));
#endif
    }

    INLINE void add(const Step &step)
    {
        Words<true> a[DOWN];
        Words<false> b;
#pragma unroll
        for (int i = 0; i < DOWN; i++)
            a[i].load(step.a[first_row() + i]);
#pragma unroll
        for (int j = 0; j < ACROSS; j++) {
            b.load(step.b[first_col() + j]);
#pragma unroll
            for (int i = 0; i < DOWN; i++) {
                Corner latest;
                multiply(latest, a[i].of[HIGH], b.of[HIGH]);
                multiply(sums.small[i][j], a[i].of[HIGH], b.of[LOW]);
                multiply(sums.small[i][j], a[i].of[LOW], b.of[HIGH]);
                sums.great[i][j] += latest;
            }
        }
    }

    static INLINE void copy(Slab (&slabs)[TILE_SLABS], const Slab *first)
    {
        const auto *from = reinterpret_cast<const Octet *>(first) + threadIdx.x;
        auto *to = reinterpret_cast<Octet *>(slabs) + threadIdx.x;
#pragma unroll
        for (int i = 0; i < TILE_SLABS * SLAB_BYTES / PACK_BYTES; i += BLOCK_THREADS)
            __pipeline_memcpy_async(to + i, from + i, sizeof *to);
    }

    INLINE void add_steps(const Tile &tile)
    {
        extern __shared__ Step stages[];
        auto send_for = [&](int step) {
            if (step < tile.job.steps) {
                copy(stages[unsigned(step) % PLAIN_STAGES].a, tile.a(step));
                copy(stages[unsigned(step) % PLAIN_STAGES].b, tile.b(step));
            }
            __pipeline_commit();
        };

        constexpr int AHEAD = PLAIN_STAGES - 1;
#pragma unroll
        for (int step = 0; step < AHEAD; step++)
            send_for(step);
#pragma unroll 1
        for (int step = 0; step < tile.job.steps; step++) {
            __pipeline_wait_prior(AHEAD - 1);
            __syncthreads();
            send_for(step + AHEAD);
            add(stages[unsigned(step) % PLAIN_STAGES]);
        }
    }
};
