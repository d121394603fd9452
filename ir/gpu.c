#include "ir/gpu.h"

#include "ir/arena.h"

#include <string.h>

#define TESLA(cc, threads) {"sm_" #cc, cc, 16384, 16384, 16384, 512, {512, 512, 64}, {65535, 65535, 1}, threads, 16}
#define SINCE_FERMI(cc, opt_in, grid_x, threads, processors) \
    {"sm_" #cc, cc, 49152, opt_in, 524288, 1024, {1024, 1024, 64}, {grid_x, 65535, 65535}, threads, processors}
#define FERMI(cc) SINCE_FERMI(cc, 49152, 65535, 1536, 14)
#define MODERN(cc, opt_in, threads, processors) SINCE_FERMI(cc, opt_in, 2147483647, threads, processors)

// clang-format off
static const Gpu rows[] = {
    TESLA(10, 768), TESLA(11, 768), TESLA(12, 1024), TESLA(13, 1024), FERMI(20), FERMI(21),
    MODERN(30, 49152, 2048, 8),     MODERN(32, 49152, 2048, 1),     MODERN(35, 49152, 2048, 15),
    MODERN(37, 49152, 2048, 13),    MODERN(50, 49152, 2048, 5),     MODERN(52, 49152, 2048, 24),
    MODERN(53, 49152, 2048, 2),     MODERN(60, 49152, 2048, 56),    MODERN(61, 49152, 2048, 28),
    MODERN(62, 49152, 2048, 2),     MODERN(70, 98304, 2048, 80),    MODERN(72, 98304, 2048, 8),
    MODERN(75, 65536, 1024, 40),    MODERN(80, 166912, 2048, 108),  MODERN(86, 101376, 1536, 82),
    MODERN(87, 166912, 1536, 16),   MODERN(88, 101376, 1536, 12),   MODERN(89, 101376, 1536, 128),
    MODERN(90, 232448, 2048, 132),  MODERN(100, 232448, 2048, 148), MODERN(101, 232448, 1536, 20),
    MODERN(103, 232448, 2048, 148), MODERN(110, 232448, 1536, 20),  MODERN(120, 101376, 1536, 170),
    MODERN(121, 101376, 1536, 48),
};
// clang-format on

const Gpu *gpu_row(size_t index)
{
    return index < COUNT(rows) ? &rows[index] : NULL;
}

const Gpu *gpu_find(const char *name)
{
    size_t length = strlen(name);
    if (length && (name[length - 1] == 'a' || name[length - 1] == 'f'))
        length--;
    for (size_t i = 0; i < COUNT(rows); i++)
        if (strlen(rows[i].name) == length && !strncmp(rows[i].name, name, length))
            return &rows[i];
    return NULL;
}

int64_t gpu_heap_footprint_bytes(int64_t size_bytes)
{
    // The default heap divided by the allocations that it held on an H200; straight lines in between.
    static const struct {
        int64_t size, footprint;
    } measured[] = {{64, 93}, {256, 370}, {1024, 2220}, {65536, 107546}};
    if (size_bytes <= measured[0].size)
        return measured[0].footprint;
    for (size_t i = 1; i < COUNT(measured); i++)
        if (size_bytes <= measured[i].size)
            return measured[i - 1].footprint + (size_bytes - measured[i - 1].size) *
                                                   (measured[i].footprint - measured[i - 1].footprint) /
                                                   (measured[i].size - measured[i - 1].size);
    return size_bytes > INT64_MAX / 2 ? INT64_MAX : size_bytes + size_bytes / 8 * 5;
}
