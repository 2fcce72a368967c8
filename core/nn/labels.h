/* Labels: indices into the last axis of a tensor, one for each of its lines. */
#ifndef CORE_NN_LABELS_H
#define CORE_NN_LABELS_H

#include "core/request.h"

/* That x has the shape of `model` without its last axis. */
tdm_status check_one_per_line(const char *name, const tdm_operand *x, const char *model_name,
                              const tdm_operand *model);

/* That, for labels, and that they are integers. */
tdm_status check_labels(const tdm_operand *labels, const char *model_name,
                        const tdm_operand *model);

/* Replaces labels by a packed TDM_I64 copy in which each is below `extent` or is -1. A bad one is a
 * fault. The copy has one more axis, of extent 1. */
tdm_status vet_labels(request *r, tdm_operand *labels, int64_t extent);

/* For vetted labels: a TDM_U8 tensor like `model`, with 1 at each label and 0 elsewhere. */
tdm_status mark_labels(request *r, tdm_operand *marks, const tdm_operand *labels,
                       const tdm_operand *model);

/* Likewise: the element of each line at its label, or 0. */
tdm_status pick_labelled(request *r, tdm_operand *picked, const tdm_operand *lines,
                         const tdm_operand *labels);

#endif
