/* Cutting work into parts, and running them on OpenMP's threads. */
#include "backends/cpu/cpu.h"

/* A part must outweigh the few microseconds that it takes to start and join a team. */
enum { LEAST_WORK_OF_A_PART = 1 << 17 };

int cpu_count_parts(const tdm_layer *self, int64_t items, double work)
{
    const cpu_state *state = self->state;
    double worthwhile = work / LEAST_WORK_OF_A_PART;
    if (worthwhile < 2 || items < 2 || tdm_forked())
        return 1;
    return (int)smaller(items, worthwhile < state->threads ? (int)worthwhile : state->threads);
}

cpu_part cpu_part_of(int index, int parts, int64_t items)
{
    int64_t share = items / parts;
    int64_t extra = items % parts;
    int64_t first = index * share + smaller(index, extra);
    return (cpu_part){index, first, first + share + (index < extra)};
}

void cpu_run_parts(const tdm_layer *self, int parts, int64_t items, cpu_task *task, const void *job)
{
    if (parts == 1) {
        task(job, (cpu_part){0, 0, items});
        return;
    }

    /* The team is always whole, since libgomp ends the threads that a smaller one leaves out. */
#pragma omp parallel num_threads(((const cpu_state *)self->state)->threads)
#pragma omp for schedule(static, 1) nowait
    for (int index = 0; index < parts; index++)
        task(job, cpu_part_of(index, parts, items));
}

/* Prefetching runs past the end of a room, and would take lines that the next thread is writing. */
enum { GAP_AFTER_ROOM = 4096 };

tdm_status cpu_reserve_rooms(tdm_layer *self, int64_t count, int64_t bytes, cpu_rooms *rooms)
{
    if (bytes > INT64_MAX / count - CPU_LINE - GAP_AFTER_ROOM)
        return tdm_fail(TDM_ERR_MEMORY, "out of memory: the scratch space is too large to address");

    void *memory = NULL;
    rooms->pitch = round_up(bytes, CPU_LINE) + (count > 1 && bytes > 0 ? GAP_AFTER_ROOM : 0);
    tdm_status status = tdm_scratch(self, count * rooms->pitch, &memory);
    rooms->memory = memory;
    return status;
}

tdm_status cpu_borrow_rooms(tdm_layer *self, int parts, int64_t bytes, cpu_rooms *rooms)
{
    const cpu_state *state = self->state;
    if (parts > state->threads || bytes > CPU_KEPT_ROOM_BYTES)
        return cpu_reserve_rooms(self, parts, bytes, rooms);
    *rooms = (cpu_rooms){state->kept_rooms, CPU_KEPT_ROOM_BYTES};
    return TDM_OK;
}
