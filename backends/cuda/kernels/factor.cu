/* Turning a failed factorisation or solve into a fault and NaN, without asking the host. */
#include "backends/cuda/kernels/arithmetic.cuh"
#include "backends/cuda/kernels/own.cuh"

#include <cfloat>

namespace
{

template <class Real> __global__ void vet(PARAMETER vetting job)
{
    begin_kernel();
    const Real *triangle =
        static_cast<const Real *>(job.triangles) + blockIdx.x * job.triangle_stride;
    const Real least_normal = sizeof(Real) == sizeof(float) ? FLT_MIN : DBL_MIN;
    bool is_bad = job.failures && job.failures[blockIdx.x] != 0;
#pragma unroll 4
    for (int64_t i = threadIdx.x; i < job.order; i += blockDim.x) {
        Real pivot = triangle[i * (job.order + 1)];
        is_bad |=
            job.failures ? !(pivot > 0 && pivot < infinity<Real>()) : fabs(pivot) < least_normal;
    }
    if (!__syncthreads_or(is_bad))
        return;

    if (threadIdx.x == 0)
        report_bad_index(job.fault, blockIdx.x);
    Real *out = static_cast<Real *>(job.out) + blockIdx.x * job.out_area;
    for (int64_t i = threadIdx.x; i < job.out_area; i += blockDim.x)
        out[i] = not_a_number<Real>();
}

} // namespace

const void *cuda_vet_kernel(tdm_dtype type)
{
    return by_type(type, vet<float>, vet<double>);
}
