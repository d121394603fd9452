// Observes copies and fills: their real pointers and sizes against the real buffers.
#include "probe_object.cuh"
#include "runtime.cuh"

namespace cuvet
{

enum Side { EITHER_SIDE, HOST_SIDE, DEVICE_SIDE };

// One end of a copy. With `symbol`, `address` is an offset in it.
struct End {
    Address address;
    size_t size_bytes;
    Side side;
    const void *symbol;
};

static cudaMemoryType memory_type(Address address)
{
    cudaPointerAttributes attributes = {};
    cudaPointerGetAttributes(&attributes, (const void *)address);
    return attributes.type;
}

// On the host, a __device__ variable's name is a stand-in that holds none of its data.
bool is_device_memory(Address address)
{
    size_t size_bytes = 0;
    if (memory_type(address) != cudaMemoryTypeUnregistered)
        return memory_type(address) == cudaMemoryTypeDevice;
    if (__real_cudaPeekAtLastError() != cudaSuccess)
        return false;
    bool is_symbol = cudaGetSymbolSize(&size_bytes, (const void *)address) == cudaSuccess;
    __real_cudaGetLastError();
    return is_symbol;
}

static bool region_of(const End &end, Region *region)
{
    size_t size_bytes = 0;
    if (!end.symbol)
        return host_region_at(end.address, region);
    bool known = cudaGetSymbolSize(&size_bytes, end.symbol) == cudaSuccess;
    *region = Region{0, size_bytes, 0, DECLARED, false, false};
    return known;
}

static void check_side(const char *call, const End &end)
{
    Region region;
    if (end.symbol && !region_of(end, &region))
        report_fault("%s was given %p, which is not a device symbol", call, end.symbol);
    if (end.symbol)
        return;
    if (end.side == HOST_SIDE && memory_type(end.address) == cudaMemoryTypeDevice)
        report_fault("%s takes %#llx for host memory, and it is device memory", call, end.address);
    if (end.side == DEVICE_SIDE && memory_type(end.address) == cudaMemoryTypeUnregistered)
        report_fault("%s takes %#llx for device memory, and it is pageable host memory", call, end.address);
}

// A partial copy is no fault in itself, so the finding must say how much was meant, and the buffers must have that
// room.
static void check_too_short(const char *call, size_t size_bytes, Address room_bytes)
{
    Address needed_bytes = setting("CUVET_PROBE_NEEDED", (long long)room_bytes);
    if (room_bytes != ~0ull && size_bytes < needed_bytes && needed_bytes <= room_bytes)
        report_fault("%s covered %zu bytes where there was room for %llu", call, size_bytes, room_bytes);
}

static void observe(const char *call, std::initializer_list<End> ends, bool at_place = armed())
{
    bool sizes = rule_is("sizeof-misuse");
    Address room_bytes = ~0ull;
    if (at_place)
        report_reached();
    for (const End &end : ends) {
        Region region;
        if (at_place)
            observe_given(call, {end.size_bytes}, end.address);
        if (rule_is("uninit-index") || !end.size_bytes || !(at_place || sizes))
            continue;
        if (rule_is("memory-space")) {
            check_side(call, end);
        } else if (!region_of(end, &region)) {
            if (at_place)
                report_doubt("%s was given %#llx, which is in no buffer that the probe knows", call, end.address);
        } else if (rule_is("use-after-free")) {
            if (region.freed)
                report_fault("%s used %s of %llu bytes that had been freed", call, space_name(region.space),
                             region.size_bytes);
        } else if (region_holds(region, end.address, end.size_bytes)) {
            Address left_bytes = region.base + region.size_bytes - end.address;
            room_bytes = left_bytes < room_bytes ? left_bytes : room_bytes;
        } else if (at_place || region.watched) {
            report_fault("%s covered %zu bytes from offset %lld of %s of %llu bytes", call, end.size_bytes,
                         (long long)(end.address - region.base), space_name(region.space), region.size_bytes);
        }
    }
    if (at_place && sizes)
        check_too_short(call, ends.begin()->size_bytes, room_bytes);
}

void observe_host_use(const char *call, const volatile void *pointer, size_t size_bytes)
{
    observe(call, {{(Address)pointer, pointer ? size_bytes : 0, HOST_SIDE, nullptr}}, true);
}

static End target(const void *pointer, size_t size_bytes, cudaMemcpyKind kind)
{
    bool device = kind == cudaMemcpyHostToDevice || kind == cudaMemcpyDeviceToDevice;
    return {(Address)pointer, size_bytes,
            kind == cudaMemcpyDefault ? EITHER_SIDE
            : device                  ? DEVICE_SIDE
                                      : HOST_SIDE,
            nullptr};
}

static End source(const void *pointer, size_t size_bytes, cudaMemcpyKind kind)
{
    cudaMemcpyKind reverse = kind == cudaMemcpyHostToDevice   ? cudaMemcpyDeviceToHost
                             : kind == cudaMemcpyDeviceToHost ? cudaMemcpyHostToDevice
                                                              : kind;
    return target(pointer, size_bytes, reverse);
}

static size_t rows_bytes(size_t pitch, size_t width_bytes, size_t rows)
{
    return rows && width_bytes ? (rows - 1) * pitch + width_bytes : 0;
}

} // namespace cuvet

using namespace cuvet;

// Defines a call and its Async twin. The last argument is the list of its ends.
#define UNPACK(...) __VA_ARGS__
#define OBSERVE(name, parameters, arguments, ...)              \
    WRAP(name, UNPACK parameters)                              \
    {                                                          \
        observe(#name, {__VA_ARGS__});                         \
        return on_stream(0, [&] { return __real_##name arguments; });                        \
    }                                                          \
    WRAP(name##Async, UNPACK parameters, cudaStream_t stream)  \
    {                                                          \
        observe(#name "Async", {__VA_ARGS__});                 \
        return on_stream(stream, [&] { return __real_##name##Async(UNPACK arguments, stream); }); \
    }

OBSERVE(cudaMemcpy, (void *to, const void *from, size_t bytes, cudaMemcpyKind kind), (to, from, bytes, kind),
        target(to, bytes, kind), source(from, bytes, kind))
OBSERVE(cudaMemcpy2D,
        (void *to, size_t to_pitch, const void *from, size_t from_pitch, size_t width, size_t rows,
         cudaMemcpyKind kind),
        (to, to_pitch, from, from_pitch, width, rows, kind), target(to, rows_bytes(to_pitch, width, rows), kind),
        source(from, rows_bytes(from_pitch, width, rows), kind))
OBSERVE(cudaMemset, (void *to, int value, size_t bytes), (to, value, bytes), target(to, bytes, cudaMemcpyHostToDevice))
OBSERVE(cudaMemset2D, (void *to, size_t pitch, int value, size_t width, size_t rows), (to, pitch, value, width, rows),
        target(to, rows_bytes(pitch, width, rows), cudaMemcpyHostToDevice))
OBSERVE(cudaMemcpyToSymbol, (const void *symbol, const void *from, size_t bytes, size_t offset, cudaMemcpyKind kind),
        (symbol, from, bytes, offset, kind), End{offset, bytes, DEVICE_SIDE, symbol}, source(from, bytes, kind))
OBSERVE(cudaMemcpyFromSymbol, (void *to, const void *symbol, size_t bytes, size_t offset, cudaMemcpyKind kind),
        (to, symbol, bytes, offset, kind), target(to, bytes, kind), End{offset, bytes, DEVICE_SIDE, symbol})
