// Observes what a call on the host is given, when a variable that it may depend on starts out poisoned.
#include "runtime.cuh"

#include <sys/mman.h>
#include <unistd.h>

namespace cuvet
{

enum { MAX_ELEMENT_BYTES = 16, MAX_REPORTED_CALLS = 4096 };

static Address pattern()
{
    return 0x0101010101010101ull * host_state()->poison;
}

// As a count of elements too, and after a conversion between 32 and 64 bits.
static bool is_poison(Address size)
{
    for (Address scale = 1; pattern() && scale <= MAX_ELEMENT_BYTES; scale *= 2)
        if (size == pattern() * scale || size == (unsigned)pattern() * scale || size == (unsigned)(pattern() * scale) ||
            size == (Address)(long long)(int)pattern() * scale)
            return true;
    return false;
}

// Addresses differ from run to run. Offsets do not, nor whether an address is mapped at all.
static Address position_of(Address address)
{
    Region region;
    unsigned char is_resident;
    if (host_region_at(address, &region))
        return address - region.base + 2;
    return mincore((void *)(address - address % getpagesize()), 1, &is_resident) == 0;
}

// The program may not live through the call, so each is reported at once.
void observe_given(const char *call, std::initializer_list<Address> sizes, Address pointer)
{
    static Address checksum, calls;
    if (!rule_is("uninit-index"))
        return;
    report_reached();
    if (pattern() && pointer == pattern())
        report_fault("%s was given the poison %#llx as a pointer", call, pointer);
    checksum = checksum * 0x9E3779B97F4A7C15ull + position_of(pointer);
    for (Address size : sizes) {
        if (is_poison(size))
            report_fault("%s was given the size %#llx, which is made of the poison %#x", call, size, host_state()->poison);
        checksum = checksum * 0x9E3779B97F4A7C15ull + size;
    }
    if (calls++ < MAX_REPORTED_CALLS)
        report_number("given", (long long)checksum);
}

} // namespace cuvet
