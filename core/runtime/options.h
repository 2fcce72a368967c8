/* A module's options, as the user set them. */
#ifndef CORE_RUNTIME_OPTIONS_H
#define CORE_RUNTIME_OPTIONS_H

#include <tandem/backend.h>

/* What a tdm_layer really is. */
typedef struct configured_layer {
    tdm_layer layer;
    tdm_vtable vtable;
    const char **values; /* for each of the module's options; NULL where it is not set */
    char spec[];         /* cut into the name and the values */
} configured_layer;

/* Reads "key=value,...", which it cuts up, into layer->values. NULL sets nothing. */
tdm_status parse_options(configured_layer *layer, char *settings);

#endif
