/* Copying raw elements between any two layouts, and the table of one instruction set. */
#include "backends/cpu/kernels/isa.h"

INLINE void copy_bytes(char *to, const char *from, int64_t bytes)
{
    int64_t at = 0;
    for (; at + CHUNK <= bytes; at += CHUNK)
        store_chunk(to + at, load_chunk(from + at));

    if (bytes % 4 != 0)
        memmove(to + at, from + at, bytes - at);
    else if (at < bytes)
        store_part(to + at, bytes - at, load_part(from + at, bytes - at, (chunk){0}));
}

INLINE void repeat_element(char *to, const char *from, int64_t bytes, int64_t size)
{
    uint64_t pattern = 0;
    for (int64_t at = 0; at < 8; at += size)
        memcpy((char *)&pattern + at, from, size);
    chunk repeated = (chunk){0} + pattern;

    int64_t at = 0;
    for (; at + CHUNK <= bytes; at += CHUNK)
        store_chunk(to + at, repeated);

    if (bytes % 4 != 0)
        memcpy(to + at, &repeated, bytes - at);
    else if (at < bytes)
        store_part(to + at, bytes - at, repeated);
}

/* Transposes a square of one chunk a side in registers. Pitches are in bytes. */
INLINE void transpose_square(char *to, int64_t to_pitch, const char *from, int64_t from_pitch,
                             int64_t size)
{
    const int64_t side = CHUNK / size;
    chunk lines[CHUNK / 4];
    chunk mixed[CHUNK / 4];

#pragma GCC unroll 16
    for (int64_t i = 0; i < side; i++)
        lines[i] = load_chunk(from + i * from_pitch);

#pragma GCC unroll 4
    for (int round = 0; round < __builtin_ctzll(side); round++) {
#pragma GCC unroll 16
        for (int64_t i = 0; i < side; i++)
            mixed[i] = interleave(lines[i / 2], lines[(i + side) / 2], (int)(i % 2), size);
#pragma GCC unroll 16
        for (int64_t i = 0; i < side; i++)
            lines[i] = mixed[i];
    }

#pragma GCC unroll 16
    for (int64_t i = 0; i < side; i++)
        store_chunk(to + i * to_pitch, lines[i]);
}

/* The processor does not foresee a walk across rows, so it is told of those this far on. */
enum { LINES_AHEAD = 16 };

/* The last square of each side steps back to overlap its neighbour, so that none is ragged. */
INLINE void transpose(const cpu_grid *to, const cpu_grid *from, int64_t rows, int64_t cols,
                      int64_t size)
{
    const int64_t side = CHUNK / size;
    int64_t to_pitch = to->row_stride * size;
    int64_t from_pitch = from->col_stride * size;

    for (int64_t next_col = 0; next_col < cols; next_col += side) {
        int64_t col = next_col + side <= cols ? next_col : cols - side;
        for (int64_t next_row = 0; next_row < rows; next_row += side) {
            int64_t row = next_row + side <= rows ? next_row : rows - side;
            const char *source = (const char *)from->data + col * from_pitch + row * size;
            if (next_row * size % CPU_LINE == 0)
                for (int64_t i = 0; i < side; i++)
                    __builtin_prefetch(source + (LINES_AHEAD + i) * from_pitch, 0, 2);
            transpose_square((char *)to->data + row * to_pitch + col * size, to_pitch, source,
                             from_pitch, size);
        }
    }
}

INLINE void move_rows(cpu_grid to, cpu_grid from, int64_t rows, int64_t cols, int64_t size)
{
    for (int64_t row = 0; row < rows; row++) {
        char *target = (char *)to.data + row * to.row_stride * size;
        const char *source = (const char *)from.data + row * from.row_stride * size;

        if (to.col_stride == 1 && from.col_stride == 1) {
            copy_bytes(target, source, cols * size);
        } else if (to.col_stride == 1 && from.col_stride == 0) {
            repeat_element(target, source, cols * size, size);
        } else {
            for (int64_t col = 0; col < cols; col++)
                memmove(target + col * to.col_stride * size, source + col * from.col_stride * size,
                        size);
        }
    }
}

INLINE void move_sized(const cpu_grid *to, const cpu_grid *from, int64_t rows, int64_t cols,
                       int64_t size)
{
    bool by_rows = to->col_stride == 1 && (from->col_stride == 1 || from->col_stride == 0);
    bool has_squares = size >= 4 && rows >= CHUNK / size && cols >= CHUNK / size;

    if (has_squares && !by_rows && to->col_stride == 1 && from->row_stride == 1)
        transpose(to, from, rows, cols, size);
    else if ((by_rows && cols > 2) || cols >= rows)
        move_rows(*to, *from, rows, cols, size);
    else
        move_rows(cpu_flipped(*to), cpu_flipped(*from), cols, rows, size);
}

static void move(const cpu_grid *to, const cpu_grid *from, int64_t rows, int64_t cols, int64_t size)
{
    if (to->row_stride == 1 && to->col_stride != 1) {
        cpu_grid to_flipped = cpu_flipped(*to);
        cpu_grid from_flipped = cpu_flipped(*from);
        move(&to_flipped, &from_flipped, cols, rows, size);
        return;
    }

    switch (size) {
    case 1: move_sized(to, from, rows, cols, 1); break;
    case 2: move_sized(to, from, rows, cols, 2); break;
    case 4: move_sized(to, from, rows, cols, 4); break;
    default: move_sized(to, from, rows, cols, 8); break;
    }
}

/* Only whole lines bypass the caches: memory would have to merge a part with what it holds. */
static void stream(void *to, const void *from, int64_t bytes)
{
    char *target = to;
    const char *source = from;
    int64_t head = (int64_t)(-(uintptr_t)to % CPU_LINE);
    if (head > bytes)
        head = bytes;
    int64_t tail = bytes - (bytes - head) % CPU_LINE;

    /* A masked store would reach into a line that is streamed, which is slow. */
    memmove(target, source, head);
    for (int64_t at = head; at < tail; at += CHUNK)
        stream_chunk(target + at, load_chunk(source + at));
    memmove(target + tail, source + tail, bytes - tail);
}

static void fence(void)
{
    fence_streams();
}

const cpu_isa ISA = {
    .name = ISA_NAME,
    .vector_bytes = CHUNK,
    .f32 = &F32_KERNELS,
    .f64 = &F64_KERNELS,
    .i64 = &I64_KERNELS,
    .move = move,
    .stream = stream,
    .fence = fence,
};
