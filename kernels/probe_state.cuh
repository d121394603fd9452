// What the probes in a program share with their runtime on the host.
#ifndef CUVET_KERNELS_PROBE_STATE_CUH
#define CUVET_KERNELS_PROBE_STATE_CUH

#include <cuda_runtime.h>

#define CUVET_ANYWHERE __host__ __device__ inline

namespace cuvet
{

typedef unsigned long long Address;

enum Space { HOST, PINNED, MANAGED, GLOBAL, DECLARED, DYNAMIC_SHARED, HEAP };

// An object as it was really allocated or declared. Nothing else lies in the guard zone on either side of it.
struct Region {
    Address base, size_bytes, guard_bytes;
    Space space;
    bool freed;   // and held back, so that no other object takes its address
    bool watched; // allocated at the finding's place
};

enum Event {
    NOTHING,
    OVERRUN,
    UNPLACED,
    FREED,
    HOST_MEMORY,
    DEVICE_MEMORY,
    POISONED_INDEX,
    MOVED_ACCESS,
    POISONED_READ,
    NULL_ALLOCATION,
    WRAPPED,
    MISALIGNED,
    NULL_POINTER,
    REFUSED,
    FAILED_EARLIER,
    FREED_BY_HOST,
    OUTSIDE_MASK,
    ODD_WIDTH,
    SKIPPED_EXCHANGE,
    ABSENT_SOURCE,
    UNORDERED,
    SHARED_ELEMENT,
    SKIPPED_BARRIER,
    LEFT_BEFORE_BARRIER
};

struct Sighting {
    volatile int event; // written last
    bool on_device;
    unsigned block[3], thread[3];
    long long values[4];
};

// In host memory that the device can write, so that it survives a kernel's crash.
struct Mailbox {
    volatile int reached;
    bool has_graphs; // whose launches the runtime cannot tell apart
    Sighting fault, doubt;
};

struct Totals {
    long long lowest, highest; // of the positions that an access touched
    Address checksum;
    long long allocations, live, most_live, allocation_bytes;
};

enum { MAX_BLOCK_THREADS = 1024, SPARE_BYTES = 4096 };
enum { MAX_REGIONS = 4096, THREAD_SLOTS = 1 << 18, HEAP_SLOTS = 1 << 22, BARRIER_THREADS = 1 << 22 };

struct Launch {
    Region *regions, *host_ranges; // each sorted by address
    int region_count, host_range_count;
    unsigned static_shared_bytes;
};

// One for the device and one for the host.
struct State {
    Mailbox *mailbox;
    int reached, fault_claimed, doubt_claimed;
    bool watched_only, pageable_access, have_range;
    bool watches_shared, has_warp_waits;
    unsigned watched_block[3];
    unsigned char poison;
    long long lowest_allowed, highest_allowed;
    Totals totals;
    Launch launch;
    Region *declared;   // by thread: the array or heap block that it made last
    Address *live;      // by address: the heap blocks from the finding's place that are not freed
    unsigned *arrivals; // by thread: at the barrier
    char *spare;        // where diverted accesses go
};

State *host_state();
// Tells the runtime where a translation unit keeps its pointer to the device's State.
bool add_unit(const void *symbol);
// Reports what the mailbox holds; a fault ends the process.
void deliver();
// While armed, the calling thread's CUDA calls and allocations are those of the finding's place.
void arm(int change);
// The region whose bytes or guard zones hold the address.
bool host_region_at(Address address, Region *region);
void add_host_array(const volatile void *base, size_t size_bytes);
void forget_host_array(const volatile void *base);
void observe_host_use(const char *call, const volatile void *pointer, size_t size_bytes);
bool is_device_memory(Address address);

} // namespace cuvet

#endif
