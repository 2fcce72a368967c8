/* What the core alone asks of a stack of layers. */
#ifndef CORE_RUNTIME_LAYER_H
#define CORE_RUNTIME_LAYER_H

#include <tandem/backend.h>

/* Whether a list for `map_list` would reach the back end, past no layer that watches formulas. */
bool takes_lists(const tdm_layer *layer);

#endif
