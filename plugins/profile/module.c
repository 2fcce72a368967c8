/* The profile plug-in: times each call on the device, and writes a table at close.
 *
 *     TANDEM_PLUGINS=profile ./app
 *     TANDEM_PLUGINS=profile:trace=timeline.json ./app
 *
 * A mark goes into the queue before and after each call. They are read once the device has passed
 * them, so nothing waits until the end.
 */
#include <inttypes.h>
#include <pthread.h>
#include <stdlib.h>
#include <time.h>

#include "plugins/common/account.h"
#include "plugins/common/record.h"
#include "plugins/profile/table.h"
#include "plugins/profile/timeline.h"

enum { READING_PERIOD = 32 }; /* calls between two looks at the marks */

static const tdm_option options[] = {
    {"trace", "", "a file for a timeline that Perfetto opens"},
    {NULL, NULL, NULL},
};

typedef struct span {
    slice slice;
    figures *row;
    void *start, *end; /* marks */
    struct span *next;
} span;

typedef struct profiler {
    account account;
    tdm_layer *self;
    tally_table table;
    timeline *timeline;
    uint64_t queued, untimed;

    span *running;         /* or ready for the next call */
    span *oldest, *newest; /* of those that are yet to be read */
    span *spare;

    void *latest_mark; /* that has been read */
    int64_t latest_time;
} profiler;

/* ---- Reading the marks, under the lock ---- */

/* A device's clock may be exact only over short times, so each mark is timed from the one before.
 * Returns false if the device has yet to reach the span's end. */
static bool read_span(profiler *p, span *s, bool waits)
{
    tdm_layer *device = p->self->next;
    double seconds = 0, gap = 0;
    tdm_status status = tdm_layer_time_marks(device, s->start, s->end, waits, &seconds);
    if (status == TDM_OK && seconds < 0)
        return false;
    if (status == TDM_OK && p->timeline)
        status = tdm_layer_time_marks(device, p->latest_mark, s->start, true, &gap);
    if (status != TDM_OK) {
        p->untimed++;
        return true;
    }

    int64_t nanoseconds = (int64_t)(seconds * 1e9 + 0.5);
    s->row->nanoseconds += nanoseconds;
    if (nanoseconds > s->row->longest)
        s->row->longest = nanoseconds;
    s->row->work.bytes += s->slice.work.bytes;
    s->row->work.flops += s->slice.work.flops;

    s->slice.start = p->latest_time + (int64_t)(gap * 1e9 + 0.5);
    s->slice.end = p->latest_time = s->slice.start + nanoseconds;
    if (p->timeline)
        timeline_add(p->timeline, &s->slice);
    void *used = p->latest_mark;
    p->latest_mark = s->end;
    s->end = used;
    return true;
}

static void read_spans(profiler *p, bool waits)
{
    while (p->oldest && read_span(p, p->oldest, waits)) {
        span *done = p->oldest;
        p->oldest = done->next;
        done->next = p->spare;
        p->spare = done;
    }
}

static void read_all_spans(void *state)
{
    read_spans(state, true);
}

static void write_report(void *state)
{
    profiler *p = state;
    read_all_spans(p);
    write_table(stderr, &p->table, backend_below(p->self)->name);
    if (p->untimed > 0)
        fprintf(stderr, "  the device gave no time for %" PRIu64 " records\n", p->untimed);
    int error = p->timeline ? timeline_finish(p->timeline) : 0;
    if (error)
        fprintf(stderr, "  cannot write the timeline %s: %s\n", tdm_option_text(p->self, "trace"),
                strerror(error));
}

/* ---- Setting the marks ---- */

/* Takes all that can fail, so that a call which has run never does. */
static tdm_status begin_span(tdm_layer *self, const char *kind, uint64_t number, cost work)
{
    profiler *p = self->state;
    const tdm_origin *origin = self->origin;
    account_use(&p->account);
    lock_accounts();
    figures *row = tally_row(&p->table, sizeof *row, origin->function, origin->label);
    if (!p->running && p->spare) {
        p->running = p->spare;
        p->spare = p->spare->next;
    }
    unlock_accounts();
    if (!row || (!p->running && !(p->running = calloc(1, sizeof(span)))))
        return tdm_fail(TDM_ERR_MEMORY, "out of host memory");

    span *s = p->running;
    s->slice = (slice){row->tally.name, row->tally.label, kind, number, .work = work};
    s->row = row;
    s->next = NULL;
    tdm_status status = s->end ? TDM_OK : tdm_layer_set_mark(self->next, &s->end);
    return status == TDM_OK ? tdm_layer_set_mark(self->next, &s->start) : status;
}

/* Passes on the status of the work, which counts only if it was done. */
static tdm_status end_span(tdm_layer *self, tdm_status status)
{
    profiler *p = self->state;
    span *s = p->running;
    if (status != TDM_OK)
        return status;
    bool is_marked = tdm_layer_set_mark(self->next, &s->end) == TDM_OK;
    s->slice.bytes_in_use = tdm_memory_in_use(self);

    lock_accounts();
    s->row->tally.calls += s->row->latest_serial != self->origin->serial;
    s->row->latest_serial = self->origin->serial;
    if (s->slice.bytes_in_use > s->row->peak_bytes)
        s->row->peak_bytes = s->slice.bytes_in_use;
    if (is_marked) {
        *(p->oldest ? &p->newest->next : &p->oldest) = s;
        p->newest = s;
        p->running = NULL;
    }
    p->untimed += !is_marked;
    if (++p->queued % READING_PERIOD == 0)
        read_spans(p, false);
    unlock_accounts();
    return TDM_OK;
}

static tdm_status run(tdm_layer *self, const tdm_call *call)
{
    const char *primitive = tdm_describe_primitive(call->primitive)->name;
    tdm_status status = begin_span(self, primitive, call->number, cost_of(call));
    return status == TDM_OK ? end_span(self, tdm_layer_run(self->next, call)) : status;
}

typedef tdm_status transfer(tdm_layer *layer, void *to, const void *from, size_t bytes);

static tdm_status time_transfer(tdm_layer *self, transfer *move, void *to, const void *from,
                                size_t bytes)
{
    tdm_status status = begin_span(self, "transfer", 0, (cost){.bytes = (double)bytes});
    return status == TDM_OK ? end_span(self, move(self->next, to, from, bytes)) : status;
}

static tdm_status upload(tdm_layer *self, void *memory, const void *host, size_t bytes)
{
    return time_transfer(self, tdm_layer_upload, memory, host, bytes);
}

static tdm_status download(tdm_layer *self, void *host, const void *memory, size_t bytes)
{
    return time_transfer(self, tdm_layer_download, host, memory, bytes);
}

static tdm_status upload_async(tdm_layer *self, void *memory, const void *host, size_t bytes)
{
    return time_transfer(self, tdm_layer_upload_async, memory, host, bytes);
}

static tdm_status download_async(tdm_layer *self, void *host, const void *memory, size_t bytes)
{
    return time_transfer(self, tdm_layer_download_async, host, memory, bytes);
}

static tdm_status upload_peer(tdm_layer *self, void *memory, const void *peer, size_t bytes)
{
    return time_transfer(self, tdm_layer_upload_peer, memory, peer, bytes);
}

/* ---- Opening and closing ---- */

static void release_mark(const profiler *p, void *mark)
{
    if (mark)
        tdm_layer_release_mark(p->self->next, mark);
}

static void free_spans(const profiler *p, span *s)
{
    for (span *next; s; s = next) {
        next = s->next;
        release_mark(p, s->start);
        release_mark(p, s->end);
        free(s);
    }
}

static void free_profiler(profiler *p)
{
    free_spans(p, p->running);
    free_spans(p, p->oldest);
    free_spans(p, p->spare);
    release_mark(p, p->latest_mark);
    timeline_close(p->timeline);
    tally_free(&p->table);
    free(p);
}

static void read_before_device_ends(void)
{
    visit_accounts(read_all_spans);
}

/* A device's own exit handlers shut it down, and one that is added later runs before them. */
static void watch_for_exit(void)
{
    atexit(read_before_device_ends);
}

static tdm_status open_profile(tdm_layer *self)
{
    profiler *p = calloc(1, sizeof *p);
    if (!p)
        return tdm_fail(TDM_ERR_MEMORY, "out of host memory");
    p->self = self;

    const char *path = tdm_option_text(self, "trace");
    tdm_status status =
        *path ? timeline_open(&p->timeline, path, backend_below(self)->name) : TDM_OK;
    if (status == TDM_OK)
        status = tdm_layer_set_mark(self->next, &p->latest_mark);
    if (status != TDM_OK) {
        free_profiler(p);
        return status;
    }

    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    p->latest_time = now.tv_sec * INT64_C(1000000000) + now.tv_nsec;

    static pthread_once_t once = PTHREAD_ONCE_INIT;
    if (backend_below(self)->set_mark)
        pthread_once(&once, watch_for_exit);
    account_open(&p->account, write_report, p);
    self->state = p;
    return TDM_OK;
}

static void close_profile(tdm_layer *self)
{
    profiler *p = self->state;
    account_close(&p->account);
    free_profiler(p);
}

const tdm_vtable tdm_module = {
    .size = sizeof(tdm_vtable),
    .interface_version = TDM_MODULE_INTERFACE,
    .kind = TDM_MODULE_PLUGIN,
    .name = "profile",
    .summary = "times each function on the device, and measures memory",
    .options = options,
    .open = open_profile,
    .close = close_profile,
    .upload = upload,
    .download = download,
    .any = run,
    .upload_async = upload_async,
    .download_async = download_async,
    .upload_peer = upload_peer,
};
