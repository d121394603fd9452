#include "checks/check.h"

static void on_access(Pass *pass, const Event *event)
{
    if (!event->region.object || event->region.object->space != SPACE_LOCAL)
        return;
    const Witness *witness = pass_witness(pass, event, region_escapes(pass, &event->region), FAULT_ARRAY_BOUNDS);
    if (!witness)
        return;
    report_escape(pass, event, witness);
    pass_advise(pass, "keep the index within '%s', or make the array larger", region_name(pass, &event->region));
}

const Check check_local_bounds = {
    .rule = {.id = "local-bounds",
             .summary = "A thread reads or writes outside one of its own arrays.",
             .help = "An overrun of a local array changes the thread's other variables, and neither the GPU nor "
                     "Compute Sanitizer "
                     "notices. Check the loop's bound, and the count that the host passes, against the array's size.",
             .cwe = 787},
    .on_access = on_access,
};
