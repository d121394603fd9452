#include "checks/check.h"
#include "engine/judge/written.h"

static bool is_wild(void *pass, const Event *access)
{
    return pass_has_escape(pass, access);
}

static bool on_unwritten(void *context, const Event *read, Term *where)
{
    Pass *pass = context;
    const Object *object = read->region.object;
    const Witness *witness = pass_witness(pass, read, where, FAULT_UNWRITTEN);
    if (!witness)
        return false;
    const int64_t offset = (int64_t)wide_max(witness_int(pass, witness, read->region.offset), 0),
                  bytes = (int64_t)read->region.bytes->constant, size = (int64_t)object->size->constant;
    const char *element = describe_element(pass, &read->region, offset), *who = describe_thread(pass, witness, read);
    pass_report(pass, read, witness, read->site.at, subject_in(ABOUT_VALUE, object, read->launch->kernel->at),
                "%s %s %s, which no thread has written", who, describe_verb(read), element);
    explain_object(pass, object);
    explain_way(pass, read);
    explain_anchors(pass, read);
    pass_note(pass, read->site.at, "%s holds whatever an earlier block left there", element);
    pass_fact_text(pass, "object", region_name(pass, &read->region));
    pass_fact(pass, "offsetBytes", offset);
    pass_fact(pass, "accessBytes", bytes);
    pass_fact(pass, "sizeBytes", size);
    pass_picture(pass, PICTURE_BUFFER, region_name(pass, &read->region), size);
    pass_span(pass, who, offset, offset + bytes);
    pass_advise(pass,
                "write every element that is read; threads past the end of the data should store a neutral value");
    return true;
}

static void check_object(Pass *pass, const Event *event, const Object *object)
{
    // In a race, a read that comes before its write is that same fault.
    if (pass_has_reported(pass, subject_in(ABOUT_ORDER, object, event->launch->kernel->at)))
        return;
    if (!written_search(&(WrittenSearch){pass_solver(pass), event->launch, object, pass, is_wild, on_unwritten}))
        pass_give_up(pass, event, "the budget for finding unwritten shared memory in one launch was spent");
}

static void after_launch(Pass *pass, const Event *event)
{
    const Launch *launch = event->launch;
    const Object *dynamic = NULL;
    for (size_t i = 0; i < launch->event_count; i++)
        if (launch->events[i].region.object && launch->events[i].region.object->is_dynamic_shared)
            dynamic = launch->events[i].region.object;
    if ((!dynamic && !launch->shared.count) || !written_is_in_view(pass_terms(pass), launch) ||
        pass_has_reported(pass, subject_at(ABOUT_ORDER, launch->kernel->at, 0)) ||
        pass_has_seen(pass, event, SPACE_SHARED))
        return;
    for (size_t i = 0; i < launch->shared.count; i++)
        check_object(pass, event, launch->shared.items[i]);
    if (dynamic)
        check_object(pass, event, dynamic);
}

const Check check_shared_uninit = {
    .rule = {.id = "shared-uninit",
             .summary = "A shared element is read that no thread wrote.",
             .help = "Shared memory starts with whatever the block before left in it, which is often zeros in a test "
                     "and rarely in "
                     "production. Threads past the end of the data must still store a neutral value, and counters must "
                     "be cleared.",
             .cwe = 908},
    .after_launch = after_launch,
};
