#include "checks/check.h"

#include <string.h>

// The fewest bytes that hold every access of the launch to the array; 0 when no size that a block can have does.
static int64_t bytes_needed(Pass *pass, const Launch *launch, const Object *array)
{
    Terms *terms = pass_terms(pass);
    const int64_t most = pass_gpu(pass)->shared_bytes;
    int64_t needed = (int64_t)array->size->constant;
    for (const Event *event = launch->events; event < launch->events + launch->event_count; event++) {
        if (event->region.object != array)
            continue;
        Term *end = term_add(terms, event->region.offset, event->region.bytes);
        for (int64_t enough = most + 1; needed < enough;) {
            const int64_t middle = needed + (enough - needed) / 2;
            if (pass_excludes(pass, event, term_lt(terms, term_constant(terms, middle), end)))
                enough = middle;
            else
                needed = middle + 1;
        }
    }
    return needed > most ? 0 : needed;
}

// When each thread stores to a slot of its own and the slots do not fit, the array is too small for the block.
static void propose_size(Pass *pass, const Event *event)
{
    const Object *array = event->region.object;
    const char *declarator = edit_source(pass, array->made.at), *bracket = declarator ? strchr(declarator, '[') : NULL;
    if (!pass_is_new(pass) || !event->writes || event->region.offset->depends != SYMBOL_THREAD ||
        event->region.marks->window || !bracket || strchr(bracket + 1, '[') || array->element_bytes < 1)
        return;
    const int64_t needed = bytes_needed(pass, event->launch, array);
    if (needed)
        edit_replace(pass, array->made.at, "%s[%" PRId64 "]", array->name,
                     (needed + array->element_bytes - 1) / array->element_bytes);
}

static void on_access(Pass *pass, const Event *event)
{
    const Object *object = event->region.object;
    if (!object || object->space != SPACE_SHARED)
        return;
    const Witness *witness = pass_witness(pass, event, region_escapes(pass, &event->region), ASK_DATA_PATH);
    if (!witness)
        return;
    report_escape(pass, event, witness);
    if (witness_int(pass, witness, event->region.offset) < 0)
        pass_advise(pass, "keep the index from going below 0");
    else if (object->is_dynamic_shared)
        pass_advise(pass, "pass the launch enough dynamic shared memory, in bytes, or keep the index within it");
    else {
        pass_advise(pass, "make '%s' large enough for the block, or guard the access",
                    region_name(pass, &event->region));
        propose_size(pass, event);
    }
}

const Check check_shared_bounds = {
    .rule = {.id = "shared-bounds",
             .summary = "A thread reads or writes outside a shared array.",
             .help =
                 "An overrun of a shared array usually lands in the next one, so it gives wrong results and no error. "
                 "Size the "
                 "array for the block and its halo, or pass the dynamic size in bytes as the launch's third parameter.",
             .cwe = 787},
    .on_access = on_access,
};
