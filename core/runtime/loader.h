/* Finding and loading modules. */
#ifndef CORE_RUNTIME_LOADER_H
#define CORE_RUNTIME_LOADER_H

#include <tandem/backend.h>

/* `name` is in lower case. A module that loads stays loaded. What an older module's vtable lacks is
 * NULL in the copy. */
tdm_status load_module(const char *name, tdm_module_kind kind, tdm_vtable *vtable);

#endif
