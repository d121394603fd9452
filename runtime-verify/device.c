#include "runtime-verify/device.h"

#include "ir/gpu.h"
#include "runtime-verify/verdict.h"
#include "support/file.h"

#include <inttypes.h>
#include <stdlib.h>

// How a heap packs its blocks depends a little on the order in which threads ask.
enum { HEAP_TOLERANCE_PERCENT = 10, TOOL_LIMIT_SECONDS = 300 };

static const char *identify(Bench *bench, Device *device)
{
    Arena *arena = bench->sources->arena;
    Process run = {.argv = (const char *const[]){device->measurer, "name", NULL}, .limit_seconds = TOOL_LIMIT_SECONDS};
    if (!process_run(arena, &run))
        return tool_failure(arena, "no GPU can be used; the device query", &run);
    device->name = report_field(arena, run.output, "device");
    device->driver = report_field(arena, run.output, "driver");
    device->toolkit = report_field(arena, run.output, "toolkit");
    device->count = report_number(arena, run.output, "devices");
    Process help = {.argv = (const char *const[]){"compute-sanitizer", "--help", NULL},
                    .limit_seconds = TOOL_LIMIT_SECONDS};
    process_run(arena, &help);
    bench->sanitizer_help = help.output;
    bench->architecture = report_field(arena, run.output, "architecture");
    return device->name && bench->architecture ? NULL : "the device query named no device";
}

const char *device_prepare(Bench *bench, const char *folder, int jobs, Device *device)
{
    Arena *arena = bench->sources->arena;
    static const char *const names[] = {"runtime_copy",  "runtime_device",  "runtime_given",  "runtime_launch",
                                        "runtime_order", "runtime_regions", "runtime_report", "runtime_torch",
                                        "runtime_stop",  "limits"};
    enum { STOPPER = COUNT(names) - 2, MEASURER };
    Process builds[COUNT(names)];
    for (size_t i = 0; i < COUNT(names); i++) {
        const char *source = arena_format(arena, "%s/%s.cu", bench->kernels, names[i]);
        const char *output = arena_format(arena, "%s/%s%s", folder, names[i], i == MEASURER ? "" : ".o");
        // The runtime has no device code, and builds much faster as plain C++.
        const char *words[] = {
            "nvcc", source, "-o", output, i == MEASURER ? NULL : "-c", "-x", "c++", "-O1", "-Xcompiler=-fPIC", NULL};
        builds[i] = (Process){.argv = (const char *const *)arena_copy(arena, (const void *)words, sizeof words),
                              .limit_seconds = TOOL_LIMIT_SECONDS};
        if (i == MEASURER)
            device->measurer = output;
        else if (i == STOPPER)
            bench->stopper = output;
        else
            LIST_PUSH(arena, bench->runtime, output);
    }
    size_t count = bench->build_only ? MEASURER : COUNT(names);
    processes_run(arena, builds, count, jobs, NULL, NULL);
    for (size_t i = 0; i < count; i++)
        if (!process_succeeded(&builds[i]))
            return tool_failure(arena, "nvcc", &builds[i]);
    return bench->build_only ? NULL : identify(bench, device);
}

static void compare(Arena *arena, const char *measured, const char *name, int64_t expected, int64_t tolerance,
                    Outcomes *outcomes)
{
    const char *text = report_field(arena, measured, name);
    bool agrees = text && llabs(report_number(arena, measured, name) - expected) <= tolerance;
    const char *evidence =
        arena_format(arena, "the device gives %s, the table %" PRId64, text ? text : "nothing", expected);
    LIST_PUSH(arena, *outcomes,
              (Outcome){"limits", name, agrees ? "agrees" : "differs", evidence,
                        agrees ? STANDING_PASSED : STANDING_FAILED, 0});
}

void device_compare_limits(Arena *arena, const char *measured, Outcomes *outcomes)
{
    const char *architecture = report_field(arena, measured, "architecture");
    const Gpu *gpu = architecture ? gpu_find(architecture) : NULL;
    if (!gpu) {
        LIST_PUSH(arena, *outcomes,
                  (Outcome){"limits", "table", "differs", "the table has no row for this device", STANDING_FAILED, 0});
        return;
    }
    const struct {
        const char *name;
        int64_t value;
    } exact[] = {
        {"shared", gpu->shared_bytes},
        {"opt-in", gpu->opt_in_shared_bytes},
        {"block-threads", gpu->max_block_threads},
        {"block-z", gpu->max_block[2]},
        {"grid-x", gpu->max_grid[0]},
        {"grid-y", gpu->max_grid[1]},
        {"grid-z", gpu->max_grid[2]},
        {"processor-threads", gpu->processor_threads},
        {"frame-over-512k-runs", gpu->local_bytes > 512 << 10},
        {"heap", GPU_DEFAULT_HEAP_BYTES},
    };
    for (size_t i = 0; i < COUNT(exact); i++)
        compare(arena, measured, exact[i].name, exact[i].value, 0, outcomes);
    static const int64_t sizes[] = {64, 256, 1024, 65536};
    for (size_t i = 0; i < COUNT(sizes); i++) {
        int64_t blocks = GPU_DEFAULT_HEAP_BYTES / gpu_heap_footprint_bytes(sizes[i]);
        compare(arena, measured, arena_format(arena, "heap-holds-%" PRId64, sizes[i]), blocks,
                blocks * HEAP_TOLERANCE_PERCENT / 100, outcomes);
    }
}
