#include "checks/check.h"
#include "engine/trace/peers.h"

static void on_access(Pass *pass, const Event *event)
{
    const Object *object = event->region.object;
    // One object stands for what all rounds of a loop allocate, each perhaps on its own device.
    if (!event->on_device || !object || object->space != SPACE_GLOBAL || !object->device ||
        object->device == event->launch->device || object->device->depends & SYMBOL_ITERATION)
        return;
    Terms *terms = pass_terms(pass);
    const Launch *launch = event->launch;
    Term *is_out_of_reach = term_not(terms, peers_reach(terms, launch->peers, launch->device, object->device));
    const Witness *witness =
        pass_witness(pass, event, term_and(terms, is_out_of_reach, event->points_there), FAULT_IN_CODE);
    if (!witness)
        return;
    const int64_t own = witness_int(pass, witness, launch->device), other = witness_int(pass, witness, object->device);
    const char *name = region_name(pass, &event->region);
    pass_report(pass, event, witness, launch->site.at, subject_of(ABOUT_SPACE, object),
                "'%s' runs on device %" PRId64 " and %s '%s', which is on device %" PRId64 ", without peer access",
                launch->kernel->name, own, describe_verb(event), name, other);
    explain_object(pass, object);
    pass_note(pass, launch->device_chosen.at, "device %" PRId64 " is made current here", own);
    explain_way(pass, event);
    explain_anchors(pass, event);
    pass_note(pass, event->site.at, "%s %s it here", describe_thread(pass, witness, event), describe_verb(event));
    pass_fact_text(pass, "object", name);
    pass_fact(pass, "kernelDevice", own);
    pass_fact(pass, "objectDevice", other);
    pass_advise(pass,
                "call cudaSetDevice(%" PRId64 ") before the launch, copy the data over, or call "
                "cudaDeviceEnablePeerAccess(%" PRId64 ", 0) while device %" PRId64 " is current",
                other, other, own);
}

const Check check_wrong_device = {
    .rule = {.id = "wrong-device",
             .summary = "A kernel uses another device's memory without peer access.",
             .help = "cudaMalloc allocates on the current device, and a kernel runs on the device that is current at "
                     "its launch. When they differ, the access is illegal unless the kernel's device has enabled peer "
                     "access to the other. Call cudaSetDevice before each allocation and each launch.",
             .cwe = 668},
    .on_access = on_access,
};
