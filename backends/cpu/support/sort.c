/* A radix sort on the bits in which keys differ. */
#include "backends/cpu/support/sort.h"

#include <string.h>

enum { DIGIT_BITS = 8, DIGITS = 1 << DIGIT_BITS, COST = 8, FEW = 48, MANY = 1 << 17 };

typedef struct sort_pass {
    const sort_room *room;
    int shift;
} sort_pass;

tdm_status cpu_prepare_sort(tdm_layer *self, sort_room *room, int64_t capacity)
{
    cpu_rooms lists;
    int64_t most = smaller(capacity, INT64_MAX / (int64_t)sizeof(sort_entry));
    tdm_status status = cpu_reserve_rooms(self, 2, most * (int64_t)sizeof(sort_entry), &lists);
    if (status != TDM_OK)
        return status;

    room->entries = (sort_entry *)cpu_room(lists, 0);
    room->spare = (sort_entry *)cpu_room(lists, 1);
    room->parts = cpu_count_parts(self, capacity, COST * (double)capacity);
    return cpu_reserve_rooms(self, room->parts, DIGITS * sizeof(int64_t), &room->counts);
}

static int64_t *counts_of(const sort_room *room, int part)
{
    return (int64_t *)cpu_room(room->counts, part);
}

static int digit_of(sort_entry entry, int shift)
{
    return (int)((uint64_t)entry.key >> shift & (DIGITS - 1));
}

static void count_digits(const void *context, cpu_part part)
{
    const sort_pass pass = *(const sort_pass *)context;
    const sort_entry *from = pass.room->entries;
    int64_t *counts = memset(counts_of(pass.room, part.index), 0, DIGITS * sizeof *counts);
    for (int64_t i = part.first; i < part.end; i++)
        counts[digit_of(from[i], pass.shift)]++;
}

/* Replaces each count by the place of the first entry that it counts. */
static void assign_places(const sort_room *room)
{
    int64_t place = 0;
    for (int digit = 0; digit < DIGITS; digit++) {
        for (int part = 0; part < room->parts; part++) {
            int64_t count = counts_of(room, part)[digit];
            counts_of(room, part)[digit] = place;
            place += count;
        }
    }
}

static void place_digits(const void *context, cpu_part part)
{
    const sort_pass pass = *(const sort_pass *)context;
    const sort_entry *from = pass.room->entries;
    sort_entry *to = pass.room->spare;
    int64_t *places = counts_of(pass.room, part.index);
    for (int64_t i = part.first; i < part.end; i++)
        to[places[digit_of(from[i], pass.shift)]++] = from[i];
}

static void sort_by_insertion(sort_entry *entries, int64_t count)
{
    for (int64_t i = 1; i < count; i++) {
        sort_entry next = entries[i];
        int64_t at = i;
        for (; at > 0 && entries[at - 1].key > next.key; at--)
            entries[at] = entries[at - 1];
        entries[at] = next;
    }
}

static void swap_lists(sort_room *room)
{
    *room = (sort_room){room->spare, room->entries, room->parts, room->counts};
}

static void count_by_digit(const tdm_layer *self, const sort_room *room, int64_t count, int shift)
{
    cpu_run_parts(self, room->parts, count, count_digits, &(sort_pass){room, shift});
    assign_places(room);
}

static void place_by_digit(const tdm_layer *self, sort_room *room, int64_t count, int shift)
{
    cpu_run_parts(self, room->parts, count, place_digits, &(sort_pass){room, shift});
    swap_lists(room);
}

static uint64_t without_lowest_digit(uint64_t bits)
{
    return bits & ~((uint64_t)(DIGITS - 1) << __builtin_ctzll(bits));
}

static void sort_by_bits(const tdm_layer *self, sort_room *room, int64_t count, uint64_t bits)
{
    for (; bits != 0; bits = without_lowest_digit(bits)) {
        count_by_digit(self, room, count, __builtin_ctzll(bits));
        place_by_digit(self, room, count, __builtin_ctzll(bits));
    }
}

/* ---- Long lists: the highest digit first, which leaves buckets that fit a cache ---- */

typedef struct bucket_job {
    const sort_room *room;
    uint64_t bits;
    int64_t starts[DIGITS + 1];
} bucket_job;

static void sort_buckets(const void *context, cpu_part part)
{
    const bucket_job *job = context;
    const cpu_rooms counts = {.memory = cpu_room(job->room->counts, part.index)};
    for (int digit = 0; digit < DIGITS; digit++) {
        int64_t start = job->starts[digit];
        sort_room bucket = {job->room->entries + start, job->room->spare + start, 1, counts};
        if (start >= part.first && start < part.end)
            sort_by_bits(NULL, &bucket, job->starts[digit + 1] - start, job->bits);
    }
}

/* Declines if one bucket would be more than a thread's share. */
static bool sort_by_buckets(const tdm_layer *self, sort_room *room, int64_t count, uint64_t bits)
{
    int shift = 64 - DIGIT_BITS - __builtin_clzll(bits | (DIGITS - 1));
    bucket_job job = {room, bits & (((uint64_t)1 << shift) - 1), .starts[DIGITS] = count};
    if (job.bits == 0)
        return false;

    count_by_digit(self, room, count, shift);
    memcpy(job.starts, counts_of(room, 0), DIGITS * sizeof *job.starts);
    for (int digit = 0; digit < DIGITS; digit++)
        if (job.starts[digit + 1] - job.starts[digit] > count / room->parts)
            return false;

    place_by_digit(self, room, count, shift);
    cpu_run_parts(self, room->parts, count, sort_buckets, &job);
    for (; job.bits != 0; job.bits = without_lowest_digit(job.bits))
        swap_lists(room); /* as each bucket has */
    return true;
}

void cpu_sort_entries(const tdm_layer *self, sort_room *room, int64_t count)
{
    if (count <= FEW) {
        sort_by_insertion(room->entries, count);
        return;
    }
    uint64_t differing = 0;
    for (int64_t i = 1; i < count; i++)
        differing |= (uint64_t)(room->entries[i].key ^ room->entries[0].key);
    if (count < MANY || !sort_by_buckets(self, room, count, differing))
        sort_by_bits(self, room, count, differing);
}
