/* What the files of the softmaxes share. */
#ifndef BACKENDS_CPU_SOFTMAX_H
#define BACKENDS_CPU_SOFTMAX_H

#include "backends/cpu/support/tile.h"

tdm_status softmax_by_programs(tdm_layer *self, const tdm_operand *out, const tdm_operand *in,
                               bool logarithm);

#endif
