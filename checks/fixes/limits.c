// Asks the device for more heap or more shared memory.
#include "checks/fixes/edit.h"

// The heap is taken from the device's memory whether it is used or not.
enum { MOST_HEAP_MEBIBYTES = 2048 };

void fix_heap_limit(Pass *pass, const Launch *launch, int64_t mebibytes)
{
    const IrNode *call = launch->heap_limit.node;
    const Statements program = statements_in(pass, pass_trace(pass)->entry->body);
    if (mebibytes > MOST_HEAP_MEBIBYTES || ((Wide)mebibytes << 20) <= launch->heap_limit_bytes->range.high)
        return;
    // A size that is worked out may be larger for other inputs; and only `main` is sure to run before any kernel.
    if (call && call->count == 3 && is_pure(call->operands[2]) && !count_operations(call->operands[2], IR_LOAD))
        edit_replace(pass, call->operands[2]->at, "(size_t)%" PRId64 " << 20", mebibytes);
    else if (!call && !launch->late_heap_limit.node && program.count && pass_trace(pass)->from_main)
        edit_insert_before(pass, program.items[0],
                           "cudaDeviceSetLimit(cudaLimitMallocHeapSize, (size_t)%" PRId64 " << 20);", mebibytes);
}

// The attribute stays, and lowers the limit too, so a launch elsewhere that asks for more would be refused.
static bool spares_other_launches(Pass *pass, const Launch *launch)
{
    const Trace *trace = pass_trace(pass);
    Wide least = INT64_MAX, most_elsewhere = 0;
    for (const Event *event = trace->events; event < trace->events + trace->count; event++) {
        if (event->kind != EVENT_LAUNCH || event->launch->kernel != launch->kernel)
            continue;
        const Interval bytes = event->launch->shared_bytes.bits->range;
        if (range_equal(event->site.at, launch->site.at))
            least = wide_min(least, bytes.low);
        else
            most_elsewhere = wide_max(most_elsewhere, bytes.high);
    }
    return most_elsewhere <= wide_max(least, 0);
}

void fix_with_opt_in(Pass *pass, const Event *launch)
{
    const IrFunction *function = launch->site.call->function;
    const IrNode *statement = statement_at(function->body, launch->site.at), *kernel = launch->launch->kernel_node,
                 *size = launch->launch->shared_node;
    const char *kernel_text = pass_source(pass, node_range(kernel)), *size_text = pass_source(pass, node_range(size));
    if (statement && kernel_text && size_text && always_runs(statement, launch->site.node) &&
        is_same_before(function, statement, kernel) && is_same_before(function, statement, size) &&
        spares_other_launches(pass, launch->launch))
        edit_insert_before(pass, statement,
                           "cudaFuncSetAttribute(%s, cudaFuncAttributeMaxDynamicSharedMemorySize, %s);", kernel_text,
                           size_text);
}
