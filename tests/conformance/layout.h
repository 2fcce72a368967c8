/* The ways to lay an array out in storage, with guard elements before, after and in any gaps. */
#ifndef TESTS_CONFORMANCE_LAYOUT_H
#define TESTS_CONFORMANCE_LAYOUT_H

#include "tests/conformance/array.h"

typedef enum layout {
    PACKED,     /* row-major, and as aligned as its storage */
    SHIFTED,    /* the same, one element later */
    PADDED,     /* rows are aligned, with gaps between them */
    SLICED,     /* a block of a larger tensor: nothing is aligned, and no axes merge */
    STRIDED,    /* every second element */
    REVERSED,   /* every stride is negative */
    TRANSPOSED, /* the last two axes are swapped in memory */
    PERMUTED,   /* all axes are */
    ONE_ROW,    /* broadcast along the first axis; for inputs */
    ONE_COLUMN, /* along the last */
} layout;

const char *layout_name(layout how);

/* The length of the vector that view_in() needs. */
int64_t room_for(const array *a, layout how);
tdm_tensor view_in(tdm_tensor storage, const array *a, layout how);

/* These move elements between an array and a host copy of its view's storage. */
void write_through(void *image, const tdm_tensor *view, const array *a);
void read_through(array *a, const void *image, const tdm_tensor *view);

#endif
