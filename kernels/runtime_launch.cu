// Observes launches: whether the device refused one, and which of its own limits was passed.
#include "runtime.cuh"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

namespace cuvet
{

struct Shape {
    const void *kernel;
    dim3 grid, block;
    size_t dynamic_bytes;
    cudaStream_t stream;
};

// The error of a launch that was made to fail, until the program asks for it.
static cudaError_t unasked = cudaSuccess;

static long long device_attribute(cudaDeviceAttr attribute)
{
    int device = 0, value = 0;
    cudaGetDevice(&device);
    cudaDeviceGetAttribute(&value, attribute, device);
    return value;
}

static void judge_shape(const Shape &shape, const cudaFuncAttributes &kernel, const char *error)
{
    const struct {
        const char *name;
        long long value, limit;
    } sizes[] = {
        {"threads per block", (long long)shape.block.x * shape.block.y * shape.block.z, kernel.maxThreadsPerBlock},
        {"blockDim.x", shape.block.x, device_attribute(cudaDevAttrMaxBlockDimX)},
        {"blockDim.y", shape.block.y, device_attribute(cudaDevAttrMaxBlockDimY)},
        {"blockDim.z", shape.block.z, device_attribute(cudaDevAttrMaxBlockDimZ)},
        {"gridDim.x", shape.grid.x, device_attribute(cudaDevAttrMaxGridDimX)},
        {"gridDim.y", shape.grid.y, device_attribute(cudaDevAttrMaxGridDimY)},
        {"gridDim.z", shape.grid.z, device_attribute(cudaDevAttrMaxGridDimZ)},
    };
    for (const auto &size : sizes)
        if (size.value < 1 || size.value > size.limit)
            report_fault("the launch returned %s: %s was %lld, and this kernel may have 1 to %lld", error, size.name,
                         size.value, size.limit);
}

static void judge_refusal(const Shape &shape, cudaError_t status)
{
    const char *error = cudaGetErrorName(status);
    if (rule_is("launch-config") && (status == cudaErrorInvalidClusterSize || status == cudaErrorCooperativeLaunchTooLarge))
        report_fault("the launch of %u x %u x %u blocks returned %s", shape.grid.x, shape.grid.y, shape.grid.z, error);
    cudaFuncAttributes kernel = {};
    if (cudaFuncGetAttributes(&kernel, shape.kernel) == cudaSuccess) {
        if (rule_is("launch-config"))
            judge_shape(shape, kernel, error);
        if (rule_is("dynamic-shared-limit") && shape.dynamic_bytes > (size_t)kernel.maxDynamicSharedSizeBytes)
            report_fault("the launch returned %s: it asked for %zu dynamic bytes, and beside %zu static ones this "
                         "kernel may have %d",
                         error, shape.dynamic_bytes, kernel.sharedSizeBytes, kernel.maxDynamicSharedSizeBytes);
        // No attribute gives the limit on a frame; limits.cu measures it.
        if (rule_is("local-memory-limit") && (long long)kernel.localSizeBytes > setting("CUVET_PROBE_LIMIT", 512 << 10))
            report_fault("the launch returned %s: the kernel's frame has %zu bytes", error, kernel.localSizeBytes);
    }
    report_doubt("the launch returned %s for another reason", error);
}

void judge_unchecked_launch()
{
    if (unasked != cudaSuccess)
        report_fault("the launch was made to fail with %s, and the program ended without asking for the error",
                     cudaGetErrorName(unasked));
}

static void note_witness_shape(const Shape &shape)
{
    static bool seen;
    char text[128];
    snprintf(text, sizeof text, "%u %u %u %u %u %u %zu", shape.grid.x, shape.grid.y, shape.grid.z, shape.block.x,
             shape.block.y, shape.block.z, shape.dynamic_bytes);
    const char *wanted = getenv("CUVET_PROBE_SHAPE");
    if (!seen && wanted && !strcmp(text, wanted)) {
        seen = true;
        report_number("witness-shape", 1);
    }
}

// `real` launches with the block that it is given.
template <class Start> static cudaError_t launch(const Shape &shape, Start real)
{
    static bool spoiled;
    note_witness_shape(shape);
    if (watches_order())
        return on_stream(shape.stream, [&] { return real(shape.block); });
    if (armed() && rule_is("unchecked-launch") && !spoiled) {
        spoiled = true;
        report_reached();
        return unasked = real(dim3(0));
    }
    if (armed())
        observe_given("the launch", {shape.grid.x, shape.grid.y, shape.grid.z, shape.block.x, shape.block.y,
                                     shape.block.z, shape.dynamic_bytes});
    prepare_launch(shape.kernel, shape.stream);
    cudaError_t status = real(shape.block);
    if (armed()) {
        report_reached();
        if (status != cudaSuccess && !rule_is("uninit-index"))
            judge_refusal(shape, status);
    }
    return status;
}

} // namespace cuvet

using namespace cuvet;

#define WRAP_LAUNCH(name, Kernel, function)                                                                          \
    WRAP(name, Kernel kernel, dim3 grid, dim3 block, void **arguments, size_t bytes, cudaStream_t stream)            \
    {                                                                                                                \
        return launch({function, grid, block, bytes, stream},                                                        \
                      [=](dim3 threads) { return __real_##name(kernel, grid, threads, arguments, bytes, stream); }); \
    }

WRAP_LAUNCH(cudaLaunchKernel, const void *, kernel)
WRAP_LAUNCH(cudaLaunchCooperativeKernel, const void *, kernel)

// From CUDA 13 on, <<<>>> launches by a handle, while attributes are set by the function's address.
#if CUDART_VERSION >= 13000
enum { MAX_KERNELS = 65536 };
static struct {
    cudaKernel_t handle;
    const void *function;
} kernels[MAX_KERNELS];
static int kernel_count;

WRAP(__cudaGetKernel, cudaKernel_t *handle, const void *function)
{
    cudaError_t status = __real___cudaGetKernel(handle, function);
    int slot = __atomic_fetch_add(&kernel_count, 1, __ATOMIC_SEQ_CST);
    if (slot < MAX_KERNELS)
        kernels[slot] = {*handle, function};
    return status;
}

static const void *function_of(cudaKernel_t handle)
{
    for (int i = 0; i < kernel_count && i < MAX_KERNELS; i++)
        if (kernels[i].handle == handle)
            return kernels[i].function;
    return handle;
}

WRAP_LAUNCH(__cudaLaunchKernel, cudaKernel_t, function_of(kernel))
#endif

WRAP(cudaLaunchKernelExC, const cudaLaunchConfig_t *config, const void *kernel, void **arguments)
{
    return launch({kernel, config->gridDim, config->blockDim, config->dynamicSmemBytes, config->stream},
                  [=](dim3 threads) {
                      cudaLaunchConfig_t changed = *config;
                      changed.blockDim = threads;
                      return __real_cudaLaunchKernelExC(&changed, kernel, arguments);
                  });
}

WRAP(cudaFuncSetAttribute, const void *function, cudaFuncAttribute attribute, int value)
{
    cudaError_t status = __real_cudaFuncSetAttribute(function, attribute, value);
    cudaFuncAttributes kernel = {};
    if (status == cudaSuccess || !armed() || attribute != cudaFuncAttributeMaxDynamicSharedMemorySize ||
        cudaFuncGetAttributes(&kernel, function) != cudaSuccess)
        return status;
    long long limit_bytes = device_attribute(cudaDevAttrMaxSharedMemoryPerBlockOptin);
    if (value + (long long)kernel.sharedSizeBytes > limit_bytes)
        report_fault("the opt-in returned %s: it asked for %d dynamic bytes beside %zu static ones, and the device "
                     "allows %lld in all",
                     cudaGetErrorName(status), value, kernel.sharedSizeBytes, limit_bytes);
    return status;
}

WRAP(cudaGetLastError, void)
{
    unasked = cudaSuccess;
    return __real_cudaGetLastError();
}

WRAP(cudaPeekAtLastError, void)
{
    unasked = cudaSuccess;
    return __real_cudaPeekAtLastError();
}
