#include "checks/check.h"

static void on_transfer(Pass *pass, const Event *event)
{
    const Region *region = &event->region;
    // A memcpy between host buffers is for a host analyzer.
    const bool is_hosts = !event->on_device && event->side == SIDE_HOST && region_is_pageable(region);
    const Witness *witness = is_hosts || event->operand
                                 ? NULL
                                 : pass_witness(pass, event, region_escapes(pass, region), FAULT_BUFFER_BOUNDS);
    if (!witness)
        return;
    report_escape(pass, event, witness);
    const int64_t offset = witness_int(pass, witness, region->offset),
                  size = witness_int(pass, witness, region->object->size);
    if (offset >= 0 && offset < size)
        pass_advise(pass, "%s at most the %" PRId64 " bytes that are left, or allocate more",
                    event->other.node ? "copy" : "fill", size - offset);
    else
        pass_advise(pass, "keep the pointer within '%s'; pointer arithmetic counts elements, not bytes",
                    region_name(pass, region));
}

const Check check_copy_bounds = {
    .rule = {.id = "copy-bounds",
             .summary = "A copy or fill is larger than its source or target.",
             .help =
                 "The size of a copy or fill is in bytes, and must fit what is left of both buffers from the pointers "
                 "on. Too "
                 "large a size fails with 'invalid argument' on the device side, and silently overruns the host side.",
             .cwe = 787},
    .on_transfer = on_transfer,
};
