#include "core/runtime/options.h"

#include "core/error.h"
#include "core/text.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

static size_t count_options(const tdm_vtable *module)
{
    size_t count = 0;
    while (module->options && module->options[count].name)
        count++;
    return count;
}

static int find_option(const tdm_vtable *module, const char *name)
{
    for (int i = 0; module->options && module->options[i].name; i++)
        if (same_name(module->options[i].name, name))
            return i;
    return -1;
}

static tdm_status refuse_option(const tdm_vtable *module, const char *name)
{
    name_list names = {0};
    for (size_t i = 0; i < count_options(module); i++)
        add_name(&names, module->options[i].name);
    return tdm_fail(TDM_ERR_ARGUMENT, "no option named \"%.64s\"; the choices are: %s", name,
                    names.text[0] ? names.text : "none");
}

tdm_status parse_options(configured_layer *layer, char *settings)
{
    const tdm_vtable *module = layer->layer.vtable;
    layer->values = calloc(count_options(module) + 1, sizeof *layer->values);
    if (!layer->values)
        return tdm_fail(TDM_ERR_MEMORY, "out of host memory");

    while (settings && *settings) {
        char *value = strsep(&settings, ",");
        const char *name = strsep(&value, "=");

        int option = find_option(module, name);
        if (option < 0)
            return refuse_option(module, name);
        if (!value || !*value)
            return tdm_fail(TDM_ERR_ARGUMENT, "option %s needs a value: %s=...", name, name);
        if (layer->values[option])
            return tdm_fail(TDM_ERR_ARGUMENT, "option %s is given twice", name);
        layer->values[option] = value;
    }
    return TDM_OK;
}

const char *tdm_option_text(const tdm_layer *self, const char *name)
{
    int option = find_option(self->vtable, name);
    if (option < 0)
        return "";

    const char *value = ((const configured_layer *)self)->values[option];
    const char *preset = self->vtable->options[option].preset;
    return value ? value : preset ? preset : "";
}

tdm_status tdm_option_integer(const tdm_layer *self, const char *name, int64_t least, int64_t most,
                              int64_t *value)
{
    const char *text = tdm_option_text(self, name);
    int64_t number = 0;
    if (!parse_integer(&number, text, strlen(text)) || number < least || number > most)
        return tdm_fail(TDM_ERR_ARGUMENT,
                        "option %s is \"%.64s\"; it must be a whole number from %" PRId64
                        " to %" PRId64,
                        name, text, least, most);
    *value = number;
    return TDM_OK;
}

tdm_status tdm_option_choice(const tdm_layer *self, const char *name, const char *const *choices,
                             int *choice)
{
    const char *text = tdm_option_text(self, name);
    name_list names = {0};

    for (int i = 0; choices[i]; i++) {
        if (same_name(text, choices[i])) {
            *choice = i;
            return TDM_OK;
        }
        add_name(&names, choices[i]);
    }
    return tdm_fail(TDM_ERR_ARGUMENT, "option %s is \"%.64s\"; the choices are: %s", name, text,
                    names.text);
}
