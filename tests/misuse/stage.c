#include "tests/misuse/stage.h"

#include <string.h>

enum { MOST_KEPT = 32 };

typedef struct watched {
    struct watched *next;
    tdm_tensor tensor;
    const void *memory; /* NULL for a tensor */
    void *then, *now;
    size_t size;
} watched;

static struct stage {
    bool is_set;
    void *kept[MOST_KEPT];
    int kept_count; /* in this trial */
    watched *watched;
    size_t used;
    int files;
} stage;

bool is_on_host(void)
{
    return strcmp(tdm_memory_space(tested), "host") == 0;
}

void set_stage(const char *name)
{
    if (!stage.is_set) {
        begin_files("%s", name);
        watch_resources();
    }
    stage.is_set = true;
    stage.kept_count = 0;
}

void strike_stage(void)
{
    tdm_sync(tested); /* a legal change of shape may make a fault in data */
    if (stage.is_set)
        end_case();
    forget_stage();
}

void forget_stage(void)
{
    stage = (struct stage){0};
}

void *kept(size_t size)
{
    require(stage.kept_count < MOST_KEPT, "the row keeps too much");
    void **place = &stage.kept[stage.kept_count++];
    if (!*place)
        *place = borrow(1, size);
    return *place;
}

static void look_at(const watched *w, void *copy)
{
    if (w->memory)
        memcpy(copy, w->memory, w->size);
    else
        require_ok(tdm_read(copy, w->size, w->tensor));
}

static void watch(watched w)
{
    w.next = stage.watched;
    w.then = borrow(1, w.size);
    w.now = borrow(1, w.size);
    look_at(&w, w.then);
    stage.watched = memcpy(borrow(1, sizeof w), &w, sizeof w);
}

void watch_memory(const void *memory, size_t size)
{
    watch((watched){.memory = memory, .size = size});
}

void watch_tensor(tdm_tensor t)
{
    watch((watched){.tensor = t, .size = tdm_count(t) * tdm_dtype_size(t.type)});
}

void watch_resources(void)
{
    stage.used = is_on_host() ? memory_stats().used : 0;
    stage.files = count_files();
}

const char *find_change(void)
{
    if (!stage.is_set)
        return NULL;
    if (tdm_sync(tested) != TDM_OK)
        return "left a fault behind";
    for (const watched *w = stage.watched; w; w = w->next) {
        look_at(w, w->now);
        if (memcmp(w->then, w->now, w->size) != 0)
            return "changed an argument";
    }
    if (is_on_host() && memory_stats().used != stage.used)
        return "changed the memory in use";
    return count_files() != stage.files ? "changed the number of files" : NULL;
}
