#include "checks/check.h"
#include "checks/fixes/fixes.h"

static void on_access(Pass *pass, const Event *event)
{
    const Object *object = event->region.object;
    if (!object || object->space != SPACE_SHARED)
        return;
    const Witness *witness = pass_witness(pass, event, region_escapes(pass, &event->region), FAULT_ARRAY_BOUNDS);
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
        fix_array_size(pass, event);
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
