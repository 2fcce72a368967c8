/* TDM_SORT, TDM_SEARCH and TDM_NONZERO. */
#include "backends/common/element.h"
#include "backends/cpu/support/sort.h"

#include <string.h>

enum { SEARCH_COST = 16 };

INLINE int64_t integer_at(tdm_operand vector, int64_t i)
{
    return load_integer(vector.data, vector.type, i);
}

INLINE void put_integer(tdm_operand vector, int64_t i, int64_t value)
{
    store_integer(vector.data, vector.type, i, value);
}

/* ---- Sorting ---- */

typedef struct sort_job {
    tdm_operand sorted, order, keys;
    sort_room room;
} sort_job;

static void list_keys(const void *context, cpu_part part)
{
    const sort_job job = *(const sort_job *)context;
    for (int64_t i = part.first; i < part.end; i++)
        job.room.entries[i] = (sort_entry){integer_at(job.keys, i), i};
}

static void take_sorted(const void *context, cpu_part part)
{
    const sort_job job = *(const sort_job *)context;
    for (int64_t i = part.first; i < part.end; i++) {
        put_integer(job.sorted, i, job.room.entries[i].key);
        put_integer(job.order, i, job.room.entries[i].value);
    }
}

tdm_status cpu_sort(tdm_layer *self, const tdm_call *call)
{
    sort_job job = {call->operands[0], call->operands[1], .keys = call->operands[2]};
    int64_t count = job.keys.shape[0];
    tdm_status status = cpu_prepare_sort(self, &job.room, count);
    if (status != TDM_OK)
        return status;

    cpu_run_parts(self, job.room.parts, count, list_keys, &job);
    cpu_sort_entries(self, &job.room, count);
    cpu_run_parts(self, job.room.parts, count, take_sorted, &job);
    return TDM_OK;
}

/* ---- Searching ---- */

/* Strides double from the last answer until they pass the key, so rising keys take linear time. */
static void search_keys(const void *context, cpu_part part)
{
    const tdm_operand *x = context;
    const tdm_operand out = x[0], sorted = x[1], keys = x[2];
    int64_t low = 0;

    for (int64_t i = part.first; i < part.end; i++) {
        int64_t key = integer_at(keys, i);
        if (low > 0 && integer_at(sorted, low - 1) >= key)
            low = 0;
        int64_t high = low;
        for (int64_t stride = 1; high < sorted.shape[0] && integer_at(sorted, high) < key;
             stride *= 2) {
            low = high + 1;
            high = smaller(high + stride, sorted.shape[0]);
        }
        while (low < high) {
            int64_t middle = low + (high - low) / 2;
            if (integer_at(sorted, middle) < key)
                low = middle + 1;
            else
                high = middle;
        }
        put_integer(out, i, low);
    }
}

tdm_status cpu_search(tdm_layer *self, const tdm_call *call)
{
    int64_t count = call->operands[0].shape[0];
    int parts = cpu_count_parts(self, count, SEARCH_COST * (double)count);
    cpu_run_parts(self, parts, count, search_keys, call->operands);
    return TDM_OK;
}

/* ---- Flags ---- */

typedef struct flag_job {
    tdm_operand out;
    const uint8_t *flags;
    int64_t *starts; /* in `out`, for each part and the end */
} flag_job;

static void count_flags(const void *context, cpu_part part)
{
    const flag_job *job = context;
    int64_t count = 0;
#pragma omp simd reduction(+ : count)
    for (int64_t i = part.first; i < part.end; i++)
        count += job->flags[i] != 0;
    job->starts[part.index + 1] = count;
}

/* Skips clear words, and in the others writes every position, to keep only those that are set. */
static void list_flags(const void *context, cpu_part part)
{
    const flag_job job = *(const flag_job *)context;
    int64_t place = job.starts[part.index];
    int64_t end = job.starts[part.index + 1];

    for (int64_t i = part.first; place < end; i += (int64_t)sizeof(uint64_t)) {
        uint64_t word = 1;
        if (part.end - i >= (int64_t)sizeof word)
            memcpy(&word, job.flags + i, sizeof word);
        for (int64_t k = i; word != 0 && k < i + (int64_t)sizeof word && place < end; k++) {
            put_integer(job.out, place, k);
            place += job.flags[k] != 0;
        }
    }
}

tdm_status cpu_nonzero(tdm_layer *self, const tdm_call *call)
{
    int64_t starts[CPU_MAX_THREADS + 1] = {0};
    const flag_job job = {call->operands[0], call->operands[1].data, starts};
    int64_t length = call->operands[1].shape[0];
    int parts = cpu_count_parts(self, length, (double)length);

    cpu_run_parts(self, parts, length, count_flags, &job);
    for (int part = 0; part < parts; part++)
        starts[part + 1] += starts[part];
    cpu_run_parts(self, parts, length, list_flags, &job);
    return TDM_OK;
}
