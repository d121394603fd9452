#include "checks/check.h"
#include "engine/judge/alignment.h"

static void on_access(Pass *pass, const Event *event)
{
    const Region *region = &event->region;
    const Witness *witness =
        event->on_device ? pass_witness(pass, event, alignment_fault(pass_solver(pass), event), FAULT_IN_CODE) : NULL;
    if (!witness)
        return;
    const Object *object = region->object;
    const int64_t offset = witness_int(pass, witness, region->offset), needed = event->alignment_bytes,
                  excess = witness_int(pass, witness, alignment_excess(pass_terms(pass), event));
    const bool is_placed_badly = object->space == SPACE_SHARED && (offset - excess) % needed;
    const char *name = region_name(pass, region);
    const char *who = describe_thread(pass, witness, event);
    pass_report(pass, event, witness, event->site.at,
                object->made.at.file ? subject_of(ABOUT_ALIGNMENT, object)
                                     : subject_at(ABOUT_ALIGNMENT, event->site.at, 0),
                "%s %s '%s' at byte %" PRId64 "%s, but the access needs an address that is a multiple of %" PRId64, who,
                describe_verb(event), name, offset,
                is_placed_badly       ? ", after other shared variables"
                : object->is_variable ? ""
                                      : " of its buffer",
                needed);
    explain_object(pass, object);
    explain_way(pass, event);
    explain_anchors(pass, event);
    pass_note(pass, event->site.at, "%s uses an address that is %" PRId64 " past a multiple of %" PRId64, who, excess,
              needed);
    pass_fact_text(pass, "object", name);
    pass_fact_text(pass, "space", space_name(object->space));
    pass_fact_text(pass, "direction", event->writes ? "write" : "read");
    pass_fact(pass, "offsetBytes", offset);
    pass_fact(pass, "alignmentBytes", needed);
    if (is_placed_badly)
        pass_advise(pass, "declare '%s' with alignas(%" PRId64 ")", name, needed);
    else
        pass_advise(pass,
                    "start each row or piece at a multiple of %" PRId64
                    " bytes, or access it in smaller parts or with memcpy",
                    needed);
}

const Check check_misaligned_access = {
    .rule = {.id = "misaligned-access",
             .summary = "A thread uses an address that is not a multiple of its type's alignment.",
             .help = "A GPU loads and stores 2, 4, 8 or 16 bytes only at a multiple of that size, and otherwise ends "
                     "the kernel with 'misaligned address'. Common causes are a cast to float4 or half2 of a row whose "
                     "length is not a multiple, and pieces cut from one buffer without rounding their offsets up.",
             .cwe = 758},
    .on_access = on_access,
};
