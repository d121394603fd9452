// Keeps the device's copy of the probes' State, from the first launch to the program's end.
#include "runtime.cuh"

#include <limits.h>
#include <pthread.h>
#include <stddef.h>
#include <stdlib.h>
#include <unistd.h>

namespace cuvet
{

enum { MAX_UNITS = 4096, POLL_MICROSECONDS = 2000 };

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static const void *units[MAX_UNITS];
static int unit_count;
static State *on_device; // null until the first launch, and after a reset
static State mirror;
static bool device_failed, heap_limit_set;

bool add_unit(const void *symbol)
{
    if (unit_count == MAX_UNITS)
        return false;
    units[unit_count++] = symbol;
    return true;
}

// A faulty kernel may never end, and the program may never look at it.
static void *watch_mailbox(void *)
{
    for (;;) {
        deliver();
        usleep(POLL_MICROSECONDS);
    }
}

static void collect_totals()
{
    Totals seen, *all = &host_state()->totals;
    if (!on_device)
        return;
    if (cudaDeviceSynchronize() != cudaSuccess ||
        __real_cudaMemcpy(&seen, &on_device->totals, sizeof seen, cudaMemcpyDeviceToHost) != cudaSuccess) {
        device_failed = true;
    } else {
        all->lowest = seen.lowest < all->lowest ? seen.lowest : all->lowest;
        all->highest = seen.highest > all->highest ? seen.highest : all->highest;
        all->checksum += seen.checksum;
        all->allocations += seen.allocations;
        all->live += seen.live;
        if (seen.most_live > all->most_live)
            all->most_live = seen.most_live, all->allocation_bytes = seen.allocation_bytes;
    }
    on_device = nullptr;
    deliver();
}

// After the program's own destructors, which may still free and launch.
__attribute__((destructor)) static void report_totals()
{
    const Totals &totals = host_state()->totals;
    deliver();
    judge_unchecked_launch();
    report_number("lowest", totals.lowest);
    report_number("highest", totals.highest);
    report_number("checksum", (long long)totals.checksum);
    report_number("allocations", totals.allocations);
    report_number("live", totals.live);
    report_number("most-live", totals.most_live);
    report_number("allocation-bytes", totals.allocation_bytes);
    report_number("heap-bytes", (long long)heap_limit_bytes);
    report_number("heap-limit-set", heap_limit_set);
    report_number("complete", !device_failed);
}

template <class T> static bool allocate_zeroed(T **table, size_t count)
{
    return __real_cudaMalloc((void **)table, count * sizeof(T)) == cudaSuccess &&
           __real_cudaMemset(*table, 0, count * sizeof(T)) == cudaSuccess;
}

static bool attach()
{
    static pthread_t watcher;
    int device = 0, pageable = 0;
    State *state = nullptr;
    mirror = *host_state();
    mirror.reached = mirror.fault_claimed = mirror.doubt_claimed = 0;
    mirror.totals = Totals{LLONG_MAX, LLONG_MIN, 0, 0, 0, 0, 0};
    bool ready = cudaGetDevice(&device) == cudaSuccess &&
                 cudaDeviceGetAttribute(&pageable, cudaDevAttrPageableMemoryAccess, device) == cudaSuccess &&
                 __real_cudaHostRegister(mailbox, sizeof *mailbox, cudaHostRegisterMapped) == cudaSuccess &&
                 cudaHostGetDevicePointer((void **)&mirror.mailbox, mailbox, 0) == cudaSuccess &&
                 allocate_zeroed(&mirror.launch.regions, MAX_REGIONS) &&
                 allocate_zeroed(&mirror.launch.host_ranges, MAX_REGIONS) &&
                 allocate_zeroed(&mirror.declared, THREAD_SLOTS) && allocate_zeroed(&mirror.live, HEAP_SLOTS) &&
                 allocate_zeroed(&mirror.arrivals, BARRIER_THREADS) && allocate_zeroed(&mirror.spare, SPARE_BYTES) &&
                 allocate_zeroed(&state, 1);
    mirror.pageable_access = pageable;
    if (!ready || __real_cudaMemcpy(state, &mirror, sizeof mirror, cudaMemcpyHostToDevice) != cudaSuccess) {
        report_doubt("the probe could not be set up: %s", cudaGetErrorString(__real_cudaPeekAtLastError()));
        return false;
    }
    for (int i = 0; i < unit_count; i++)
        __real_cudaMemcpyToSymbol(units[i], &state, sizeof state, 0, cudaMemcpyHostToDevice);
    on_device = state;
    if (!watcher) {
        pthread_create(&watcher, nullptr, watch_mailbox, nullptr);
        // Registered after the CUDA runtime's own handler, so it runs while the device can still be read.
        atexit(collect_totals);
    }
    return true;
}

static int upload(Region *table, int (*list)(Region *, int))
{
    static Region regions[MAX_REGIONS];
    int count = list(regions, MAX_REGIONS);
    __real_cudaMemcpy(table, regions, count * sizeof(Region), cudaMemcpyHostToDevice);
    return count;
}

static void update_device(const void *kernel)
{
    Launch *launch = &mirror.launch;
    cudaFuncAttributes attributes = {};
    cudaFuncGetAttributes(&attributes, kernel);
    launch->static_shared_bytes = (unsigned)attributes.sharedSizeBytes;
    launch->region_count = upload(launch->regions, device_regions);
    if (rule_is("memory-space"))
        launch->host_range_count = upload(launch->host_ranges, host_ranges);
    const bool watches_race = rule_is("global-race") || rule_is("shared-race");
    if (watches_race)
        __real_cudaMemset(mirror.live, 0, HEAP_SLOTS * sizeof *mirror.live);
    if (watches_race || rule_is("barrier-divergence") || rule_is("warp-mask"))
        __real_cudaMemset(mirror.arrivals, 0, BARRIER_THREADS * sizeof *mirror.arrivals);
    __real_cudaMemset(mirror.declared, 0, THREAD_SLOTS * sizeof *mirror.declared);
    __real_cudaMemcpy(&on_device->launch, launch, sizeof *launch, cudaMemcpyHostToDevice);
    cudaDeviceGetLimit(&heap_limit_bytes, cudaLimitMallocHeapSize);
    cudaDeviceSynchronize();
}

void prepare_launch(const void *kernel, cudaStream_t stream)
{
    cudaStreamCaptureStatus capture = cudaStreamCaptureStatusNone;
    if (cudaStreamIsCapturing(stream, &capture) != cudaSuccess || capture != cudaStreamCaptureStatusNone) {
        mailbox->has_graphs = true;
        return;
    }
    pthread_mutex_lock(&lock);
    if (cudaDeviceSynchronize() == cudaSuccess && (on_device || attach()))
        update_device(kernel);
    pthread_mutex_unlock(&lock);
    deliver();
}

} // namespace cuvet

WRAP(cudaDeviceReset, void)
{
    cuvet::collect_totals();
    return __real_cudaDeviceReset();
}

WRAP(cudaDeviceSetLimit, cudaLimit limit, size_t value)
{
    cudaError_t status = __real_cudaDeviceSetLimit(limit, value);
    if (limit == cudaLimitMallocHeapSize && status == cudaSuccess)
        cuvet::heap_limit_set = true;
    if (limit == cudaLimitMallocHeapSize && status != cudaSuccess && cuvet::rule_is("device-heap-limit") &&
        cuvet::armed())
        cuvet::report_fault("setting the heap limit to %zu bytes returned %s", value, cudaGetErrorName(status));
    return status;
}
