/* cuDNN's graph interface, which is loaded and started by the first convolution. */
#ifndef BACKENDS_CUDA_DNN_DNN_H
#define BACKENDS_CUDA_DNN_DNN_H

#include "backends/common/window.h"
#include "backends/cuda/cuda.h"

#include <cudnn_graph.h>

/* ---- library.c ---- */

/* Set once cuda_load_dnn() has succeeded. */
extern struct cudnn_functions {
    __typeof__(cudnnGetVersion) *version;
    __typeof__(cudnnCreate) *create;
    __typeof__(cudnnDestroy) *destroy;
    __typeof__(cudnnSetStream) *set_stream;
    __typeof__(cudnnGetErrorString) *describe;
    __typeof__(cudnnBackendCreateDescriptor) *create_descriptor;
    __typeof__(cudnnBackendDestroyDescriptor) *destroy_descriptor;
    __typeof__(cudnnBackendSetAttribute) *set;
    __typeof__(cudnnBackendGetAttribute) *get;
    __typeof__(cudnnBackendFinalize) *finalize;
    __typeof__(cudnnBackendExecute) *execute;
} cudnn;

bool is_out_of_memory(cudnnStatus_t result);
tdm_status check_dnn(cudnnStatus_t result, const char *action);

typedef cudnnBackendDescriptor_t descriptor;

typedef struct attribute {
    cudnnBackendAttributeName_t name;
    cudnnBackendAttributeType_t type;
    int64_t count;
    const void *values;
} attribute;

enum { MAX_DESCRIPTORS = 96 };

/* Descriptors that refer to one another, and end together. After a failure it makes no more. */
typedef struct descriptor_stack {
    descriptor made[MAX_DESCRIPTORS];
    int count;
    cudnnStatus_t status;
} descriptor_stack;

/* The attributes end with a count of 0. With NULL the descriptor is left for cuDNN to fill. */
descriptor push_descriptor(descriptor_stack *stack, cudnnBackendDescriptorType_t type,
                           const attribute *attributes);

/* Destroys all but the first `count`, and forgets any failure. */
void pop_descriptors(descriptor_stack *stack, int count);

/* Returns whether an attribute of one value could be read. */
bool read_one(descriptor from, cudnnBackendAttributeName_t name, cudnnBackendAttributeType_t type,
              void *value);

/* ---- graph.c ---- */

typedef struct dnn_tensor {
    int64_t shape[IMAGE_RANK], strides[IMAGE_RANK];
} dnn_tensor;

/* All that a plan depends on. It has no padding, so that its bytes can be compared. */
typedef struct dnn_problem {
    int64_t primitive, type, spatial_rank;
    dnn_tensor operands[3]; /* in the order of the call, whose numbers are their ids */
    int64_t stride[SPATIAL_RANK], dilation[SPATIAL_RANK], padding[SPATIAL_RANK];
} dnn_problem;

/* Returns whether cuDNN is worth asking. */
bool pose_problem(dnn_problem *problem, const tdm_call *call);

descriptor push_graph(descriptor_stack *stack, cudnnHandle_t handle, const dnn_problem *p);

/* ---- engine.c ---- */

typedef struct dnn_plan {
    descriptor execution; /* NULL if no engine will do */
    int64_t workspace_bytes;
    descriptor_stack descriptors;
} dnn_plan;

tdm_status make_plan(dnn_plan *plan, cudnnHandle_t handle, const dnn_problem *problem,
                     bool allows_tf32);

#endif
