#include "checks/check.h"

static bool is_device_only(const Object *object)
{
    return object->space == SPACE_GLOBAL || object->space == SPACE_CONSTANT;
}

static void report(Pass *pass, const Event *event, const char *who, const char *wanted)
{
    const Region *region = &event->region;
    const Object *object = region->object;
    const Witness *witness =
        pass_witness(pass, event,
                     term_and(pass_terms(pass), object->space == SPACE_HOST ? region->unmapped : pass_terms(pass)->one,
                              event->kind == EVENT_RELEASE ? object->exists : region->bytes),
                     FAULT_SPACE);
    if (!witness)
        return;
    const char *what = object->is_shadow             ? "the host's stand-in for a device variable"
                       : object->space == SPACE_HOST ? "in pageable host memory"
                                                     : "in device memory";
    pass_report(pass, event, witness, event->site.at, subject_of(ABOUT_SPACE, object), "%s %s '%s'%s, but it is %s",
                who ? who : describe_thread(pass, witness, event), describe_verb(event), region_name(pass, region),
                wanted, what);
    explain_object(pass, object);
    explain_way(pass, event);
    explain_anchors(pass, event);
    pass_note(pass, event->site.at, "the %s uses it here", event->on_device ? "device" : "host");
    pass_fact_text(pass, "object", region_name(pass, region));
    pass_fact_text(pass, "space", space_name(object->space));
    pass_fact_text(pass, "side", event->on_device ? "device" : "host");
    if (object->is_shadow)
        pass_advise(pass, "get the device's address with cudaGetSymbolAddress, or copy with cudaMemcpyToSymbol and "
                          "cudaMemcpyFromSymbol");
    else if (event->kind == EVENT_RELEASE)
        pass_advise(pass, "free it with the function that goes with its allocation");
    else if (event->kind == EVENT_ACCESS && !event->on_device && event->site.node->op == IR_CALL && !event->reads)
        pass_advise(pass, "let the call write a variable of the host's, and copy that to the device");
    else if (event->kind == EVENT_TRANSFER)
        pass_advise(pass,
                    "check the order of the pointers against the direction, and use cudaMemcpy for device memory");
    else
        pass_advise(pass, "copy the data to the %s with cudaMemcpy first, or allocate it with cudaMallocManaged",
                    event->on_device ? "device" : "host");
}

static void on_access(Pass *pass, const Event *event)
{
    const Object *object = event->region.object;
    if (object && (event->on_device ? object->space == SPACE_HOST : is_device_only(object)))
        report(pass, event, NULL, "");
}

static void on_call(Pass *pass, const Event *event)
{
    const Object *object = event->region.object;
    if (object && event->side == SIDE_DEVICE && region_is_pageable(&event->region))
        report(pass, event, event->api, " as device memory");
    else if (object && event->side == SIDE_HOST && is_device_only(object))
        report(pass, event, event->api, " as host memory");
}

const Check check_memory_space = {
    .rule = {.id = "memory-space",
             .summary = "Host memory is used on the device, or device memory on the host.",
             .help =
                 "A kernel cannot read pageable host memory, except on HMM and ATS systems, and the host can never "
                 "read memory "
                 "from cudaMalloc. Copy the data across, or use managed or pinned memory. In host code, the name of a "
                 "__device__ variable is not its address on the device.",
             .cwe = 822},
    .on_access = on_access,
    .on_transfer = on_call,
    .on_release = on_call,
};
