#include "core/runtime/loader.h"

#include "core/error.h"
#include "core/runtime/process.h"
#include "core/text.h"

#include <dirent.h>
#include <dlfcn.h>
#include <libgen.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* tandem/ beside this library. It is found at load, before the program can change directory. */
static char own_directory[PATH_MAX];

__attribute__((constructor)) static void find_own_directory(void)
{
    Dl_info library;
    char path[PATH_MAX];
    if (dladdr(own_directory, &library) && realpath(library.dli_fname, path))
        tdm_format(own_directory, sizeof own_directory, "%s/tandem", dirname(path));
}

/* A walk over TANDEM_PATH, then the library's own directory. */
typedef struct search {
    const char *rest; /* NULL at the end */
    char directory[PATH_MAX];
} search;

static void begin_search(search *s)
{
    s->rest = environment_or("TANDEM_PATH", "");
}

static bool next_directory(search *s)
{
    if (!s->rest)
        return false;

    s->rest += strspn(s->rest, ":"); /* an empty entry is not the current directory */
    size_t length = strcspn(s->rest, ":");
    if (length == 0) {
        s->rest = NULL;
        memcpy(s->directory, own_directory, sizeof own_directory);
        return own_directory[0] != '\0';
    }
    tdm_format(s->directory, sizeof s->directory, "%.*s", (int)length, s->rest);
    s->rest += length;
    return true;
}

static bool find_module(const char *name, char path[PATH_MAX])
{
    /* A name is never a path. */
    if (!*name || name[strspn(name, "abcdefghijklmnopqrstuvwxyz0123456789_-")] != '\0')
        return false;

    search s;
    for (begin_search(&s); next_directory(&s);) {
        int length = tdm_format(path, PATH_MAX, "%s/%s.so", s.directory, name);
        if (length < PATH_MAX && access(path, F_OK) == 0)
            return true;
    }
    return false;
}

static const char *flaw_of(const tdm_vtable *vtable)
{
    if (!vtable->name || (vtable->slot_count > 0 && !vtable->slots) ||
        (vtable->kind != TDM_MODULE_BACKEND && vtable->kind != TDM_MODULE_PLUGIN))
        return "has an incomplete tdm_module: it needs a name, a kind, and any slots that it "
               "counts";
    if (vtable->kind == TDM_MODULE_BACKEND && !(vtable->allocate && vtable->release &&
                                                vtable->upload && vtable->download && vtable->sync))
        return "lacks one of allocate, release, upload, download and sync, which every back end "
               "needs";
    if (vtable->kind == TDM_MODULE_BACKEND && !vtable->allocate_host != !vtable->release_host)
        return "has only one of allocate_host and release_host";
    if (!vtable->set_mark != !vtable->time_marks || !vtable->set_mark != !vtable->release_mark)
        return "has only some of set_mark, time_marks and release_mark";
    if (!vtable->capture_graph != !vtable->launch_graph ||
        !vtable->capture_graph != !vtable->release_graph)
        return "has only some of capture_graph, launch_graph and release_graph";
    return NULL;
}

static tdm_status copy_vtable(tdm_vtable *copy, const tdm_vtable *exported, const char *path)
{
    if (!exported)
        return tdm_fail(TDM_ERR_BACKEND, "%s is no module: it does not export tdm_module", path);
    if (exported->interface_version != TDM_MODULE_INTERFACE)
        return tdm_fail(TDM_ERR_BACKEND,
                        "%s was built for another version of the module interface: %u, and not %d",
                        path, (unsigned)exported->interface_version, TDM_MODULE_INTERFACE);
    if (exported->size < offsetof(tdm_vtable, memory_space))
        return tdm_fail(TDM_ERR_BACKEND, "%s gives %zu as the size of its tdm_module", path,
                        exported->size);

    *copy = (tdm_vtable){0};
    memcpy(copy, exported, exported->size < sizeof *copy ? exported->size : sizeof *copy);
    const char *flaw = flaw_of(copy);
    return flaw ? tdm_fail(TDM_ERR_BACKEND, "%s %s", path, flaw) : TDM_OK;
}

static tdm_status load_file(const char *path, tdm_vtable *vtable)
{
    void *library = dlopen(path, RTLD_NOW | RTLD_LOCAL);
    if (!library)
        return tdm_fail(TDM_ERR_BACKEND, "cannot load %s: %s", path, dlerror());

    tdm_status status = copy_vtable(vtable, dlsym(library, "tdm_module"), path);
    if (status != TDM_OK)
        dlclose(library);
    return status;
}

/* Leaves out the modules that an earlier directory hides. */
static void list_directory(const char *directory, tdm_module_visitor *visit, void *user)
{
    struct dirent **entries = NULL;
    int count = scandir(directory, &entries, NULL, alphasort);

    for (int i = 0; i < count; i++) {
        char *name = entries[i]->d_name;
        char *suffix = strchr(name, '.');
        if (suffix && strcmp(suffix, ".so") == 0) {
            char here[PATH_MAX];
            char found[PATH_MAX];
            tdm_vtable vtable = {0};
            tdm_format(here, sizeof here, "%s/%s", directory, name);
            *suffix = '\0';
            if (find_module(name, found) && strcmp(found, here) == 0)
                visit(name, found, load_file(found, &vtable) == TDM_OK ? &vtable : NULL, user);
        }
        free(entries[i]);
    }
    free(entries);
}

static bool came_earlier(const search *now)
{
    search s;
    for (begin_search(&s); next_directory(&s) && s.rest != now->rest;)
        if (strcmp(s.directory, now->directory) == 0)
            return true;
    return false;
}

void tdm_list_modules(tdm_module_visitor *visit, void *user)
{
    search s;
    for (begin_search(&s); next_directory(&s);)
        if (!came_earlier(&s))
            list_directory(s.directory, visit, user);
}

typedef struct choices {
    tdm_module_kind kind;
    name_list names;
} choices;

static void add_choice(const char *name, const char *path, const tdm_vtable *vtable, void *user)
{
    (void)path;
    choices *valid = user;
    if (vtable && vtable->kind == valid->kind)
        add_name(&valid->names, name);
}

static tdm_status refuse_name(const char *name, tdm_module_kind kind)
{
    choices valid = {.kind = kind};
    if (kind == TDM_MODULE_BACKEND)
        add_name(&valid.names, "auto");
    tdm_list_modules(add_choice, &valid);

    name_list directories = {0};
    search s;
    for (begin_search(&s); next_directory(&s);)
        add_name(&directories, s.directory);
    return tdm_fail(TDM_ERR_BACKEND, "no %s named \"%.64s\"; the choices are: %s (looked in %s)",
                    kind == TDM_MODULE_BACKEND ? "back end" : "plug-in", name,
                    valid.names.text[0] ? valid.names.text : "none", directories.text);
}

tdm_status load_module(const char *name, tdm_module_kind kind, tdm_vtable *vtable)
{
    char path[PATH_MAX];
    if (!find_module(name, path))
        return refuse_name(name, kind);
    TRY(load_file(path, vtable));
    return vtable->kind == kind ? TDM_OK : refuse_name(name, kind);
}
