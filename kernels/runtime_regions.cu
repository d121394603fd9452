// The program's real allocations, on the device and on the host.
#include "probe_object.cuh"
#include "runtime.cuh"

#include <pthread.h>
#include <search.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

extern "C" void *__libc_malloc(size_t);
extern "C" void *__libc_calloc(size_t, size_t);
extern "C" void *__libc_realloc(void *, size_t);
extern "C" void __libc_free(void *);

namespace cuvet
{

enum { GUARDED_REGIONS = 1024, GUARD_ALIGNMENT = 512, POISONED_BLOCK_BYTES = 1 << 16 };
static const size_t HELD_BACK_LIMIT_BYTES = 4ull << 30;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static void *host_tree, *device_tree;
static thread_local bool inside; // the trees' own nodes are allocated with malloc
static bool tracks_host, holds_back, poisons_host;
static int host_poison;
static size_t held_back_bytes, guarded_count;

__attribute__((constructor(101))) static void choose_tracking()
{
    holds_back = rule_is("use-after-free");
    poisons_host = setting("CUVET_PROBE_POISONS_HEAP", 0);
    host_poison = (int)setting("CUVET_PROBE_POISON", 0);
    tracks_host = holds_back || rule_is("uninit-index") || rule_is("copy-bounds") || rule_is("sizeof-misuse");
}

struct Locked {
    Locked()
    {
        pthread_mutex_lock(&lock);
        inside = true;
    }
    ~Locked()
    {
        inside = false;
        pthread_mutex_unlock(&lock);
    }
};

// Regions that overlap are equal, so a one-byte region finds the one around it.
static int compare(const void *first, const void *second)
{
    const Region *left = (const Region *)first, *right = (const Region *)second;
    if (left->base + left->size_bytes + left->guard_bytes <= right->base - right->guard_bytes)
        return -1;
    return right->base + right->size_bytes + right->guard_bytes <= left->base - left->guard_bytes;
}

static Region *find(void *const *tree, const Region &key)
{
    void *node = tfind(&key, tree, compare);
    return node ? *(Region **)node : nullptr;
}

// Pinned memory may be a host buffer too; the device's view of it comes first.
static Region *find_address(Address address)
{
    Region key = {address, 1, 0, HOST, false, false};
    Region *region = find(&device_tree, key);
    return region ? region : find(&host_tree, key);
}

static void erase(Region *region)
{
    tdelete(region, region->space == HOST ? &host_tree : &device_tree, compare);
    guarded_count -= region->guard_bytes != 0;
    __libc_free(region);
}

void region_add(const Region &region)
{
    Locked locked;
    void **tree = region.space == HOST ? &host_tree : &device_tree;
    while (Region *stale = find(tree, region))
        erase(stale);
    Region *copy = region.size_bytes + region.guard_bytes ? (Region *)__libc_malloc(sizeof region) : nullptr;
    if (!copy)
        return;
    *copy = region;
    guarded_count += region.guard_bytes != 0;
    tsearch(copy, tree, compare);
}

void region_remove(Address base)
{
    Locked locked;
    Region *region = find_address(base);
    if (region && region->base == base)
        erase(region);
}

bool host_region_at(Address address, Region *region)
{
    Locked locked;
    const Region *found = find_address(address);
    if (found)
        *region = *found;
    return found;
}

void add_host_array(const volatile void *base, size_t size_bytes)
{
    region_add(Region{(Address)base, size_bytes, 0, HOST, false, false});
}

void forget_host_array(const volatile void *base)
{
    region_remove((Address)base);
}

struct Listing {
    Region *regions;
    int count, capacity;
};

static void list_node(const void *node, VISIT visit, void *context)
{
    Listing *listing = (Listing *)context;
    if ((visit == postorder || visit == leaf) && listing->count < listing->capacity)
        listing->regions[listing->count++] = **(Region *const *)node;
}

int device_regions(Region *regions, int capacity)
{
    Locked locked;
    Listing listing = {regions, 0, capacity};
    twalk_r(device_tree, list_node, &listing);
    return listing.count;
}

// The driver reserves device addresses without read permission, and maps what both sides see from /dev.
int host_ranges(Region *regions, int capacity)
{
    FILE *maps = fopen("/proc/self/maps", "r");
    char *line = nullptr, readable = 0;
    size_t line_bytes = 0;
    int count = 0;
    Address from = 0, to = 0;
    while (maps && count < capacity && getline(&line, &line_bytes, maps) > 0)
        if (sscanf(line, "%llx-%llx %c", &from, &to, &readable) == 3 && readable == 'r' && !strstr(line, " /dev/"))
            regions[count++] = Region{from, to - from, 0, HOST, false, false};
    free(line);
    if (maps)
        fclose(maps);
    return count;
}

// Marks the block as freed and keeps it, if that is what this run does.
static bool hold_back(Address base)
{
    Locked locked;
    Region *region = find_address(base);
    if (!holds_back || !region || region->base != base || held_back_bytes > HELD_BACK_LIMIT_BYTES)
        return false;
    held_back_bytes += region->size_bytes;
    region->freed = true;
    return true;
}

static void *note_host(void *block, size_t size_bytes)
{
    if (!tracks_host || inside || !block)
        return block;
    region_add(Region{(Address)block, size_bytes, 0, HOST, false, armed()});
    return block;
}

// Guard zones give a stray address one owner, and let the program live through a fault other than the one looked for.
template <class Allocate> static cudaError_t allocate(void **pointer, size_t size_bytes, Space space, Allocate real)
{
    if (armed())
        observe_given("the allocation", {size_bytes});
    size_t guard_bytes = setting("CUVET_PROBE_GUARD", 0) / GUARD_ALIGNMENT * GUARD_ALIGNMENT;
    bool guarded = size_bytes && size_bytes < 1ull << 62 && guarded_count < GUARDED_REGIONS;
    if (guarded && real(size_bytes + 2 * guard_bytes) != cudaSuccess) {
        __real_cudaGetLastError();
        guarded = false;
    }
    cudaError_t status = guarded ? cudaSuccess : real(size_bytes);
    if (status != cudaSuccess || !*pointer)
        return status;
    guard_bytes *= guarded;
    *pointer = (char *)*pointer + guard_bytes;
    if (rule_is("global-uninit")) {
        cudaDeviceSynchronize();
        __real_cudaMemset(*pointer, host_state()->poison, size_bytes);
        cudaDeviceSynchronize();
    }
    region_add(Region{(Address)*pointer, size_bytes, guard_bytes, space, false, armed()});
    if (armed())
        report_reached();
    return status;
}

template <class Release> static cudaError_t release(const char *call, void *pointer, bool pinned, Release real)
{
    Region region = {};
    bool known = host_region_at((Address)pointer, &region) && region.base == (Address)pointer && region.space != HOST;
    bool watched = armed() && pointer;
    if (armed()) {
        report_reached();
        observe_given(call, {}, (Address)pointer);
    }
    if (known && region.freed && watched)
        report_fault("%s was given %s of %llu bytes that had been freed", call, space_name(region.space),
                     region.size_bytes);
    if (known && region.freed)
        return cudaErrorInvalidValue;
    known = known && pinned == (region.space == PINNED);
    if (known && hold_back(region.base))
        return cudaSuccess;
    if (known)
        region_remove(region.base);
    cudaError_t status = real(known ? (char *)pointer - region.guard_bytes : pointer);
    if (watched && !known && status != cudaSuccess && rule_is("memory-space"))
        report_fault("%s returned %s for %p, which is not memory of its kind", call, cudaGetErrorName(status), pointer);
    return status;
}

} // namespace cuvet

using namespace cuvet;

// These replace the C library's, so they also see `new` and the standard containers.
extern "C" void *malloc(size_t size_bytes) noexcept
{
    void *block = __libc_malloc(size_bytes);
    if (block && poisons_host && size_bytes <= POISONED_BLOCK_BYTES)
        memset(block, host_poison, size_bytes);
    return note_host(block, size_bytes);
}

extern "C" void *calloc(size_t count, size_t item_bytes) noexcept
{
    return note_host(__libc_calloc(count, item_bytes), count * item_bytes);
}

extern "C" void *realloc(void *block, size_t size_bytes) noexcept
{
    if (tracks_host && !inside)
        region_remove((Address)block);
    return note_host(__libc_realloc(block, size_bytes), size_bytes);
}

extern "C" void free(void *block) noexcept
{
    if (tracks_host && !inside && block) {
        if (hold_back((Address)block))
            return;
        region_remove((Address)block);
    }
    __libc_free(block);
}

WRAP(cudaMalloc, void **pointer, size_t size_bytes)
{
    return allocate(pointer, size_bytes, GLOBAL, [=](size_t bytes) { return __real_cudaMalloc(pointer, bytes); });
}

WRAP(cudaMallocAsync, void **pointer, size_t size_bytes, cudaStream_t stream)
{
    return allocate(pointer, size_bytes, GLOBAL,
                    [=](size_t bytes) { return on_stream(stream, [=] { return __real_cudaMallocAsync(pointer, bytes, stream); }); });
}

WRAP(cudaMallocManaged, void **pointer, size_t size_bytes, unsigned flags)
{
    return allocate(pointer, size_bytes, MANAGED,
                    [=](size_t bytes) { return __real_cudaMallocManaged(pointer, bytes, flags); });
}

WRAP(cudaHostAlloc, void **pointer, size_t size_bytes, unsigned flags)
{
    return allocate(pointer, size_bytes, PINNED,
                    [=](size_t bytes) { return __real_cudaHostAlloc(pointer, bytes, flags); });
}

WRAP(cudaMallocHost, void **pointer, size_t size_bytes)
{
    return __wrap_cudaHostAlloc(pointer, size_bytes, cudaHostAllocDefault);
}

WRAP(cudaMallocPitch, void **pointer, size_t *pitch, size_t width_bytes, size_t rows)
{
    // The driver chooses the pitch; the memory comes from cudaMalloc, to have guard zones.
    cudaError_t status = __real_cudaMallocPitch(pointer, pitch, width_bytes, rows);
    if (status != cudaSuccess)
        return status;
    __real_cudaFree(*pointer);
    return __wrap_cudaMalloc(pointer, *pitch * rows);
}

WRAP(cudaHostRegister, void *pointer, size_t size_bytes, unsigned flags)
{
    cudaError_t status = __real_cudaHostRegister(pointer, size_bytes, flags);
    Region region;
    if (status == cudaSuccess && !(host_region_at((Address)pointer, &region) && region.space != HOST))
        region_add(Region{(Address)pointer, size_bytes, 0, PINNED, false, false});
    return status;
}

WRAP(cudaHostUnregister, void *pointer)
{
    region_remove((Address)pointer);
    return __real_cudaHostUnregister(pointer);
}

WRAP(cudaFree, void *pointer)
{
    return release("cudaFree", pointer, false, __real_cudaFree);
}

WRAP(cudaFreeAsync, void *pointer, cudaStream_t stream)
{
    return release("cudaFreeAsync", pointer, false, [=](void *block) { return on_stream(stream, [=] { return __real_cudaFreeAsync(block, stream); }); });
}

WRAP(cudaFreeHost, void *pointer)
{
    return release("cudaFreeHost", pointer, true, __real_cudaFreeHost);
}
