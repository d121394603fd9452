#include "cli/cuda_errors.h"

#include "ir/arena.h"

#include <stdlib.h>
#include <string.h>

enum { FEWEST_LETTERS = 5 };

static const char is_sticky[] =
    "A kernel's error is reported by a later call, and by every call after that, so the call "
    "that returned it is seldom at fault.";

// clang-format off
static const CudaError errors[] = {
    {700, "cudaErrorIllegalAddress", "an illegal memory access was encountered", "CUDA_ERROR_ILLEGAL_ADDRESS",
     {"global-bounds", "null-pointer", "memory-space", "use-after-free", "index-overflow", "uninit-index",
      "shared-bounds", "sizeof-misuse", "wrong-device"}, is_sticky},
    {716, "cudaErrorMisalignedAddress", "misaligned address", "CUDA_ERROR_MISALIGNED_ADDRESS",
     {"misaligned-access", "uninit-index"}, is_sticky},
    {715, "cudaErrorIllegalInstruction", "an illegal instruction was encountered", "CUDA_ERROR_ILLEGAL_INSTRUCTION",
     {"warp-mask", "barrier-divergence"}, is_sticky},
    {717, "cudaErrorInvalidAddressSpace", "operation not supported on global/shared address space",
     "CUDA_ERROR_INVALID_ADDRESS_SPACE", {"shared-bounds", "local-bounds", "null-pointer"}, is_sticky},
    {719, "cudaErrorLaunchFailure", "unspecified launch failure", "CUDA_ERROR_LAUNCH_FAILED",
     {"global-bounds", "shared-bounds", "local-bounds", "null-pointer", "device-heap-limit"}, is_sticky},
    {702, "cudaErrorLaunchTimeout", "the launch timed out and was terminated", "CUDA_ERROR_LAUNCH_TIMEOUT",
     {"barrier-divergence", "warp-mask", "index-overflow"}, is_sticky},
    {1, "cudaErrorInvalidValue", "invalid argument", "CUDA_ERROR_INVALID_VALUE",
     {"api-argument", "copy-bounds", "null-pointer", "memory-space", "use-after-free", "launch-config",
      "dynamic-shared-limit", "local-memory-limit", "sizeof-misuse"}, NULL},
    {2, "cudaErrorMemoryAllocation", "out of memory", "CUDA_ERROR_OUT_OF_MEMORY",
     {"index-overflow", "uninit-index", "local-memory-limit"},
     "No rule adds up what a program allocates, so it may simply need more than the device has."},
    {9, "cudaErrorInvalidConfiguration", "invalid configuration argument", NULL,
     {"launch-config", "dynamic-shared-limit", "index-overflow"}, NULL},
    {701, "cudaErrorLaunchOutOfResources", "too many resources requested for launch",
     "CUDA_ERROR_LAUNCH_OUT_OF_RESOURCES", {"launch-config"},
     "The usual cause is a block whose threads need more registers than a multiprocessor has, which no rule knows."},
    {720, "cudaErrorCooperativeLaunchTooLarge", "too many blocks in cooperative launch",
     "CUDA_ERROR_COOPERATIVE_LAUNCH_TOO_LARGE", {"launch-config"}, NULL},
    {912, "cudaErrorInvalidClusterSize", "a kernel launch error has occurred due to cluster misconfiguration",
     "CUDA_ERROR_INVALID_CLUSTER_SIZE", {"launch-config"}, NULL},
    {12, "cudaErrorInvalidPitchValue", "invalid pitch argument", NULL, {"api-argument"}, NULL},
    {13, "cudaErrorInvalidSymbol", "invalid device symbol", NULL, {"api-argument"}, NULL},
    {17, "cudaErrorInvalidDevicePointer", "invalid device pointer", NULL,
     {"memory-space", "api-argument", "use-after-free"}, NULL},
    {21, "cudaErrorInvalidMemcpyDirection", "invalid copy direction for memcpy", NULL, {"api-argument"}, NULL},
    {400, "cudaErrorInvalidResourceHandle", "invalid resource handle", "CUDA_ERROR_INVALID_HANDLE",
     {"api-argument"}, "A stream or event of another device, or one that was destroyed, gives it too."},
    {713, "cudaErrorHostMemoryNotRegistered", "pointer does not correspond to a registered memory region",
     "CUDA_ERROR_HOST_MEMORY_NOT_REGISTERED", {"api-argument"}, NULL},
    {7, "CUBLAS_STATUS_INVALID_VALUE", "had an illegal value", NULL, {"api-argument"}, NULL},
    {13, "CUBLAS_STATUS_EXECUTION_FAILED", "the function failed to launch on the GPU", NULL,
     {"global-bounds", "memory-space", "null-pointer", "use-after-free"}, is_sticky},
    {105, "CURAND_STATUS_LENGTH_NOT_MULTIPLE", "length requested is not a multiple of dimension", NULL,
     {"api-argument"}, NULL},
};
// clang-format on

const CudaError *cuda_error_find(const char *words)
{
    char *end;
    const long code = strtol(words, &end, 10);
    // A number is the runtime's, whose errors come first.
    for (const CudaError *error = errors; error < errors + COUNT(errors); error++)
        if (*words && !*end ? error->code == code && !strncmp(error->name, "cuda", strlen("cuda"))
                            : strcasestr(words, error->name) || strcasestr(words, error->text) ||
                                  (error->other_name && strcasestr(words, error->other_name)))
            return error;
    const CudaError *found = NULL;
    size_t count = 0;
    for (const CudaError *error = errors; error < errors + COUNT(errors); error++)
        if (strcasestr(error->text, words))
            found = error, count++;
    return count == 1 && strlen(words) >= FEWEST_LETTERS ? found : NULL;
}
