#include "engine/wave.h"

#include "engine/budget.h"
#include "support/process.h"

#include <stdlib.h>

// A batch must be worth a fork, and repeats what other batches work out about the functions that they share.
enum { LEAST_BATCH_NODES = 20000, MAX_BATCHES = 64 };

typedef struct {
    const WaveWork *work;
    Routines entries;
} Batch;

typedef LIST(Batch) Batches;

static size_t weight_of(const Routine *entry)
{
    return entry->size < BUDGET_KERNEL_STEPS ? entry->size : BUDGET_KERNEL_STEPS;
}

// Neighbours stay together, since they are often instances of one template, whose faults need finding only once.
static Batches cut_into_batches(Arena *arena, Routines entries, const WaveWork *work)
{
    size_t total = 0;
    for (size_t i = 0; i < entries.count; i++)
        total += weight_of(entries.items[i]);
    const size_t share = total / MAX_BATCHES > LEAST_BATCH_NODES ? total / MAX_BATCHES : LEAST_BATCH_NODES;
    Batches batches = {0};
    for (size_t first = 0, end = 0; first < entries.count; first = end) {
        for (size_t weight = 0; end < entries.count && weight < share; end++)
            weight += weight_of(entries.items[end]);
        LIST_PUSH(arena, batches, (Batch){work, {entries.items + first, end - first, 0}});
    }
    return batches;
}

static int run_batch(void *context)
{
    const Batch *batch = context;
    batch->work->run(batch->work->context, batch->entries, stdout);
    return ferror(stdout) ? EXIT_FAILURE : EXIT_SUCCESS;
}

static bool merge_batch(Arena *arena, const Process *process, Error *error)
{
    const Batch *batch = process->context;
    (void)fputs(process->errors, stderr);
    if (process_succeeded(process) && process->output_bytes < PROCESS_MAX_OUTPUT_BYTES / 2)
        return batch->work->merge(batch->work->context, process->output, error);
    return error_set(error, "the part that starts at '%s' %s", batch->entries.items[0]->function->display,
                     process_succeeded(process) ? "has too many results" : process_describe_end(arena, process));
}

bool wave_run(Routines entries, int processes, const WaveWork *work, Error *error)
{
    Arena scratch = {0};
    const Batches batches = cut_into_batches(&scratch, entries, work);
    bool ok = true;
    if (batches.count == 1) {
        work->run(work->context, entries, NULL);
    } else if (batches.count) {
        Process *copies = ARENA_ARRAY(&scratch, Process, batches.count);
        for (size_t i = 0; i < batches.count; i++)
            copies[i] = (Process){.function = run_batch, .context = &batches.items[i]};
        processes_run(&scratch, copies, batches.count, processes, NULL, NULL);
        for (size_t i = 0; ok && i < batches.count; i++)
            ok = merge_batch(&scratch, &copies[i], error);
    }
    arena_release(&scratch);
    return ok;
}
