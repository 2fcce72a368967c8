/* Describing a convolution to cuDNN. */
#include "backends/cuda/dnn/dnn.h"

enum { LEAST_SPATIAL_RANK = 2 };

/* ---- The problem ---- */

static int64_t count_of(const tdm_operand *x)
{
    int64_t count = 1;
    for (int axis = 0; axis < x->rank; axis++)
        count *= x->shape[axis];
    return count;
}

/* cuDNN tells the layout by the strides, so those of extents of 1 must be in order too. */
static dnn_tensor pose_tensor(const tdm_operand *x, int spatial_rank, bool channels_last)
{
    dnn_tensor t = {.shape = {x->shape[BATCH], x->shape[CHANNEL]}};
    int64_t stride = channels_last ? x->shape[CHANNEL] : 1;
    for (int i = spatial_rank - 1; i >= 0; i--) {
        t.shape[SPACE + i] = x->shape[IMAGE_RANK - spatial_rank + i];
        t.strides[SPACE + i] = stride;
        stride *= t.shape[SPACE + i];
    }
    t.strides[CHANNEL] = channels_last ? 1 : stride;
    t.strides[BATCH] = channels_last ? stride : stride * x->shape[CHANNEL];
    return t;
}

/* Its usual engines pad both ends alike, and count in 32 bits. */
static bool suits_engines(const tdm_window_axis *w, int64_t extent, int64_t positions)
{
    int64_t padded = extent + 2 * w->padding, span = (w->taps - 1) * w->dilation + 1;
    return w->padding < span && span <= padded && padded + w->stride < INT32_MAX &&
           (padded - span) / w->stride + 1 == positions;
}

bool pose_problem(dnn_problem *problem, const tdm_call *call)
{
    const convolution_parts x = parts_of_convolution(call);
    bool is_flat = x.image->shape[SPACE] == 1 && x.kernels->shape[SPACE] == 1;
    int rank = is_flat ? LEAST_SPATIAL_RANK : SPATIAL_RANK;
    *problem = (dnn_problem){call->primitive, x.image->type, .spatial_rank = rank};

    bool suits = true;
    for (int i = 0; i < SPATIAL_RANK; i++)
        suits &=
            suits_engines(&call->window[i], x.image->shape[SPACE + i], x.result->shape[SPACE + i]);
    for (int i = 0; i < rank; i++) {
        const tdm_window_axis *w = &call->window[SPATIAL_RANK - rank + i];
        problem->stride[i] = w->stride;
        problem->dilation[i] = w->dilation;
        problem->padding[i] = w->padding;
    }
    for (int i = 0; i < call->operand_count; i++) {
        problem->operands[i] = pose_tensor(&call->operands[i], rank, call->channels_last);
        suits &= count_of(&call->operands[i]) < INT32_MAX;
    }
    return suits;
}

/* ---- The graph ---- */

typedef struct operation_names {
    cudnnBackendDescriptorType_t type;
    cudnnBackendAttributeName_t operands[3], window, alpha, beta;
} operation_names;

static const operation_names forward = {
    CUDNN_BACKEND_OPERATION_CONVOLUTION_FORWARD_DESCRIPTOR,
    {CUDNN_ATTR_OPERATION_CONVOLUTION_FORWARD_Y, CUDNN_ATTR_OPERATION_CONVOLUTION_FORWARD_X,
     CUDNN_ATTR_OPERATION_CONVOLUTION_FORWARD_W},
    CUDNN_ATTR_OPERATION_CONVOLUTION_FORWARD_CONV_DESC,
    CUDNN_ATTR_OPERATION_CONVOLUTION_FORWARD_ALPHA,
    CUDNN_ATTR_OPERATION_CONVOLUTION_FORWARD_BETA,
};

static const operation_names input_gradient = {
    CUDNN_BACKEND_OPERATION_CONVOLUTION_BACKWARD_DATA_DESCRIPTOR,
    {CUDNN_ATTR_OPERATION_CONVOLUTION_BWD_DATA_DX, CUDNN_ATTR_OPERATION_CONVOLUTION_BWD_DATA_DY,
     CUDNN_ATTR_OPERATION_CONVOLUTION_BWD_DATA_W},
    CUDNN_ATTR_OPERATION_CONVOLUTION_BWD_DATA_CONV_DESC,
    CUDNN_ATTR_OPERATION_CONVOLUTION_BWD_DATA_ALPHA,
    CUDNN_ATTR_OPERATION_CONVOLUTION_BWD_DATA_BETA,
};

static const operation_names kernel_gradient = {
    CUDNN_BACKEND_OPERATION_CONVOLUTION_BACKWARD_FILTER_DESCRIPTOR,
    {CUDNN_ATTR_OPERATION_CONVOLUTION_BWD_FILTER_DW, CUDNN_ATTR_OPERATION_CONVOLUTION_BWD_FILTER_X,
     CUDNN_ATTR_OPERATION_CONVOLUTION_BWD_FILTER_DY},
    CUDNN_ATTR_OPERATION_CONVOLUTION_BWD_FILTER_CONV_DESC,
    CUDNN_ATTR_OPERATION_CONVOLUTION_BWD_FILTER_ALPHA,
    CUDNN_ATTR_OPERATION_CONVOLUTION_BWD_FILTER_BETA,
};

static cudnnDataType_t data_type(const dnn_problem *p)
{
    return p->type == TDM_F32 ? CUDNN_DATA_FLOAT : CUDNN_DATA_DOUBLE;
}

static descriptor push_tensor(descriptor_stack *stack, const dnn_problem *p, int64_t id)
{
    const cudnnDataType_t type = data_type(p);
    const int64_t rank = SPACE + p->spatial_rank, alignment = TDM_CONVOLUTION_ALIGNMENT;
    const attribute attributes[] = {
        {CUDNN_ATTR_TENSOR_DATA_TYPE, CUDNN_TYPE_DATA_TYPE, 1, &type},
        {CUDNN_ATTR_TENSOR_DIMENSIONS, CUDNN_TYPE_INT64, rank, p->operands[id].shape},
        {CUDNN_ATTR_TENSOR_STRIDES, CUDNN_TYPE_INT64, rank, p->operands[id].strides},
        {CUDNN_ATTR_TENSOR_UNIQUE_ID, CUDNN_TYPE_INT64, 1, &id},
        {CUDNN_ATTR_TENSOR_BYTE_ALIGNMENT, CUDNN_TYPE_INT64, 1, &alignment},
        {0},
    };
    return push_descriptor(stack, CUDNN_BACKEND_TENSOR_DESCRIPTOR, attributes);
}

/* The number of groups follows from the shapes. */
static descriptor push_window(descriptor_stack *stack, const dnn_problem *p)
{
    const cudnnDataType_t type = data_type(p);
    const cudnnConvolutionMode_t mode = CUDNN_CROSS_CORRELATION;
    const int64_t rank = p->spatial_rank;
    const attribute attributes[] = {
        {CUDNN_ATTR_CONVOLUTION_COMP_TYPE, CUDNN_TYPE_DATA_TYPE, 1, &type},
        {CUDNN_ATTR_CONVOLUTION_CONV_MODE, CUDNN_TYPE_CONVOLUTION_MODE, 1, &mode},
        {CUDNN_ATTR_CONVOLUTION_SPATIAL_DIMS, CUDNN_TYPE_INT64, 1, &rank},
        {CUDNN_ATTR_CONVOLUTION_PRE_PADDINGS, CUDNN_TYPE_INT64, rank, p->padding},
        {CUDNN_ATTR_CONVOLUTION_POST_PADDINGS, CUDNN_TYPE_INT64, rank, p->padding},
        {CUDNN_ATTR_CONVOLUTION_DILATIONS, CUDNN_TYPE_INT64, rank, p->dilation},
        {CUDNN_ATTR_CONVOLUTION_FILTER_STRIDES, CUDNN_TYPE_INT64, rank, p->stride},
        {0},
    };
    return push_descriptor(stack, CUDNN_BACKEND_CONVOLUTION_DESCRIPTOR, attributes);
}

static descriptor push_operation(descriptor_stack *stack, const dnn_problem *p)
{
    const operation_names *names = p->primitive == TDM_CONVOLVE                  ? &forward
                                   : p->primitive == TDM_CONVOLVE_INPUT_GRADIENT ? &input_gradient
                                                                                 : &kernel_gradient;
    descriptor window = push_window(stack, p), tensors[3];
    for (int i = 0; i < 3; i++)
        tensors[i] = push_tensor(stack, p, i);

    bool single = p->type == TDM_F32;
    const cudnnBackendAttributeType_t real = single ? CUDNN_TYPE_FLOAT : CUDNN_TYPE_DOUBLE;
    const attribute attributes[] = {
        {names->operands[0], CUDNN_TYPE_BACKEND_DESCRIPTOR, 1, &tensors[0]},
        {names->operands[1], CUDNN_TYPE_BACKEND_DESCRIPTOR, 1, &tensors[1]},
        {names->operands[2], CUDNN_TYPE_BACKEND_DESCRIPTOR, 1, &tensors[2]},
        {names->window, CUDNN_TYPE_BACKEND_DESCRIPTOR, 1, &window},
        {names->alpha, real, 1, single ? (void *)&(float){1} : &(double){1}},
        {names->beta, real, 1, single ? (void *)&(float){0} : &(double){0}},
        {0},
    };
    return push_descriptor(stack, names->type, attributes);
}

descriptor push_graph(descriptor_stack *stack, cudnnHandle_t handle, const dnn_problem *p)
{
    descriptor operation = push_operation(stack, p);
    const attribute attributes[] = {
        {CUDNN_ATTR_OPERATIONGRAPH_HANDLE, CUDNN_TYPE_HANDLE, 1, &handle},
        {CUDNN_ATTR_OPERATIONGRAPH_OPS, CUDNN_TYPE_BACKEND_DESCRIPTOR, 1, &operation},
        {0},
    };
    return push_descriptor(stack, CUDNN_BACKEND_OPERATIONGRAPH_DESCRIPTOR, attributes);
}
