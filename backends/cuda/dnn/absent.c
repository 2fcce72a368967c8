/* In place of cuDNN, for a build without it. The core then convolves by products. */
#include "backends/cuda/cuda.h"

tdm_status cuda_load_dnn(void)
{
    return tdm_fail(TDM_ERR_UNSUPPORTED, "the cuda back end was built without cuDNN");
}

tdm_status cuda_dnn_version(size_t *version)
{
    *version = 0;
    return cuda_load_dnn();
}

void cuda_close_dnn(cuda_device *device)
{
    (void)device;
}

tdm_status cuda_declines_convolution(cuda_device *device, const tdm_call *call, bool *declined)
{
    (void)device, (void)call;
    *declined = true;
    return TDM_OK;
}

tdm_status cuda_convolve(cuda_device *device, const tdm_call *call)
{
    (void)device, (void)call;
    return cuda_load_dnn();
}
