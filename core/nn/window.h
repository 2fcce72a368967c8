/* A user's window, checked against the images that it joins. */
#ifndef CORE_NN_WINDOW_H
#define CORE_NN_WINDOW_H

#include "core/request.h"

/* Inside the core every image has three spatial axes. Those that the user's lacks come first. */
enum {
    BATCH,
    CHANNEL,
    SPACE,
    SPATIAL_RANK = TDM_MAX_WINDOW_RANK,
    IMAGE_RANK = SPACE + SPATIAL_RANK,
    PATCHES_RANK = IMAGE_RANK + SPATIAL_RANK,
};

typedef struct sweep {
    tdm_window_axis axes[SPATIAL_RANK];
    int64_t positions[SPATIAL_RANK];
    int64_t groups;
    bool counts_padding;
    int lacking; /* how many of the axes the user's image lacks */
} sweep;

/* `taps` has a value for each spatial axis of the image. If it is NULL, the window says. */
tdm_status plan_sweep(sweep *s, const tdm_window *window, const char *name,
                      const tdm_operand *image, const int64_t *taps);

tdm_status check_image(const char *name, const tdm_operand *image);
tdm_status check_one_group(const sweep *s);

/* That x is an image of these channels at the sweep's positions. */
tdm_status check_swept(const sweep *s, const char *name, const tdm_operand *x, int64_t channels,
                       const char *image_name, const tdm_operand *image);

/* Puts the lacking axes into x, before `axis`. */
tdm_operand widened(const sweep *s, tdm_operand x, int axis);

int64_t taps_of(const sweep *s);

/* Whether a window reaches outside the image, which has been widened. */
bool leaves_image(const sweep *s, const tdm_operand *image);

/* A record with one output and the sweep's window. */
tdm_call windowed_call(const sweep *s, tdm_primitive primitive, int count,
                       const tdm_operand *operands);

/* patches.c: for widened operands that fit. The first needs no memory if the two are apart. */
tdm_status unfold(request *r, const sweep *s, tdm_operand patches, tdm_operand in);
tdm_status fold(request *r, const sweep *s, tdm_operand out, double alpha, tdm_operand patches,
                double beta);

#endif
