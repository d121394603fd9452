// What the files of the probes' runtime share. The linker sends the program's CUDA calls to it (runtime.options).
#ifndef CUVET_KERNELS_RUNTIME_CUH
#define CUVET_KERNELS_RUNTIME_CUH

#include "probe_state.cuh"

#include <initializer_list>

// Declares the real function, and begins the definition of the one that the program calls in its place.
#define WRAP(name, ...)                                \
    extern "C" cudaError_t __real_##name(__VA_ARGS__); \
    extern "C" cudaError_t __wrap_##name(__VA_ARGS__)

extern "C" {
cudaError_t __real_cudaMalloc(void **, size_t);
cudaError_t __real_cudaMemcpy(void *, const void *, size_t, cudaMemcpyKind);
cudaError_t __real_cudaMemset(void *, int, size_t);
cudaError_t __real_cudaMemcpyToSymbol(const void *, const void *, size_t, size_t, cudaMemcpyKind);
cudaError_t __real_cudaHostRegister(void *, size_t, unsigned);
cudaError_t __real_cudaGetLastError();
cudaError_t __real_cudaPeekAtLastError();
cudaError_t __real_cudaFree(void *);
}

namespace cuvet
{

// runtime_report.cu. Settings are the environment's CUVET_PROBE_* variables.
bool rule_is(const char *id);
long long setting(const char *variable, long long otherwise);
bool armed();
void report_reached();
// Ends the process.
[[noreturn]] void report_fault(const char *format, ...) __attribute__((format(printf, 1, 2)));
void report_doubt(const char *format, ...) __attribute__((format(printf, 1, 2)));
void report_number(const char *name, long long value);
const char *space_name(long long space);
extern Mailbox *const mailbox;
extern size_t heap_limit_bytes;

// runtime_regions.cu
void region_add(const Region &region);
void region_remove(Address base);
// Each fills `regions` in order of address, and gives how many there are.
int device_regions(Region *regions, int capacity);
int host_ranges(Region *regions, int capacity);

// runtime_device.cu: brings the device's State up to date. It waits for earlier kernels.
void prepare_launch(const void *kernel, cudaStream_t stream);

// runtime_order.cu. A run that watches the order of streams adds no wait of its own.
bool watches_order();
void before_work(cudaStream_t stream);
void after_work(cudaStream_t stream);

template <class Enqueue> cudaError_t on_stream(cudaStream_t stream, Enqueue real)
{
    before_work(stream);
    const cudaError_t status = real();
    after_work(stream);
    return status;
}

// runtime_given.cu: for a call at the finding's place.
void observe_given(const char *call, std::initializer_list<Address> sizes, Address pointer = 0);

// runtime_launch.cu
void judge_unchecked_launch();

} // namespace cuvet

#endif
