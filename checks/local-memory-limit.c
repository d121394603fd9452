#include "checks/check.h"

static bool is_active_in(const Call *call, const Call *outer)
{
    while (call && call != outer)
        call = call->caller;
    return call;
}

typedef LIST(const Object *) Objects;

// An array that is only ever indexed by constants may never reach memory.
static Objects arrays_in_memory(Pass *pass, const Launch *launch)
{
    enum { SMALLEST_THAT_MATTERS = 1024 };
    Objects arrays = {0};
    for (size_t i = 0; i < launch->event_count; i++) {
        const Region *region = &launch->events[i].region;
        const Object *object = region->object;
        bool is_new = object && object->space == SPACE_LOCAL && object->size &&
                      object->size->range.low >= SMALLEST_THAT_MATTERS && !term_is_constant(region->offset);
        for (size_t j = 0; is_new && j < arrays.count; j++)
            is_new = subject_of(ABOUT_EXTENT, arrays.items[j]) != subject_of(ABOUT_EXTENT, object);
        if (is_new)
            LIST_PUSH(pass_terms(pass)->arena, arrays, object);
    }
    return arrays;
}

static void after_launch(Pass *pass, const Event *event)
{
    const Gpu *gpu = pass_gpu(pass);
    const Objects arrays = arrays_in_memory(pass, event->launch);
    for (size_t i = 0; i < arrays.count; i++) {
        const Object *largest = arrays.items[i];
        int64_t frame_bytes = 0;
        for (size_t j = 0; j < arrays.count; j++)
            if (is_active_in(arrays.items[i]->made.call, arrays.items[j]->made.call)) {
                frame_bytes += (int64_t)arrays.items[j]->size->range.low;
                largest = arrays.items[j]->size->range.low > largest->size->range.low ? arrays.items[j] : largest;
            }
        const Witness *witness =
            frame_bytes > gpu->local_bytes ? pass_witness(pass, event, pass_terms(pass)->one, FAULT_IN_CODE) : NULL;
        if (!witness)
            continue;
        pass_report(pass, event, witness, largest->made.at, subject_of(ABOUT_SPACE, largest),
                    "'%s' cannot start: each thread needs %" PRId64 " bytes of local memory; %s allows %" PRId64,
                    event->launch->kernel->name, frame_bytes, gpu->name, gpu->local_bytes);
        explain_way(pass, event);
        explain_object(pass, largest);
        pass_fact(pass, "frameBytes", frame_bytes);
        pass_fact(pass, "limitBytes", gpu->local_bytes);
        pass_picture(pass, PICTURE_BUDGET, "local memory", gpu->local_bytes);
        pass_span(pass, "arrays", 0, frame_bytes);
        if (gpu->capability < 20)
            pass_bind_to_architecture(pass);
        pass_advise(pass, "make '%s' smaller, or give each thread a slice of a buffer from cudaMalloc",
                    largest->name ? largest->name : "the array");
        return;
    }
}

const Check check_local_memory_limit = {
    .rule = {.id = "local-memory-limit",
             .summary = "A thread's local arrays are larger than the device allows.",
             .help = "A thread may have 512 KiB of local memory. The compiler accepts more, and then every launch of "
                     "the kernel fails "
                     "with 'invalid argument'. Keep large scratch space in global memory.",
             .cwe = 789},
    .after_launch = after_launch,
};
