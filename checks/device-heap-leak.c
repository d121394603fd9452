#include "checks/check.h"
#include "checks/fixes/fixes.h"

static void check_allocation(Pass *pass, const Event *event)
{
    Terms *terms = pass_terms(pass);
    const Launch *launch = event->launch;
    const Object *object = event->region.object;
    Term *freed = terms->zero;
    for (const Event *later = event; later < launch->events + launch->event_count; later++)
        if (later->kind == EVENT_RELEASE && later->region.object == object)
            freed = term_or(terms, freed, later->thread_path);
    Term *lost = term_all(terms, (Term *[]){object->exists, launch->ends, term_not(terms, freed)}, 3);
    const Witness *witness = pass_witness(pass, event, lost, FAULT_HEAP);
    if (!witness)
        return;
    const int64_t bytes = witness_int(pass, witness, object->size);
    pass_report(pass, event, witness, event->site.at, subject_at(ABOUT_LIFETIME, event->site.at, 0),
                "%s ends without freeing the %s that it allocates here", describe_thread(pass, witness, event),
                object->size->depends & (SYMBOL_DATA | SYMBOL_UNKNOWN) ? "memory"
                                                                       : pass_format(pass, "%" PRId64 " bytes", bytes));
    explain_way(pass, event);
    explain_anchors(pass, event);
    pass_note(pass, event->site.at, "the pointer is stored nowhere that outlives the thread");
    if (!term_is_false(freed))
        pass_note(pass, object->released.at, "the thread does not reach this free");
    pass_fact(pass, "allocationBytes", bytes);
    pass_advise(pass, "free it on every way out of the kernel: the device heap is not reset between launches");
    if (term_is_false(freed) && pass_is_new(pass))
        fix_with_release(pass, event);
}

static void after_launch(Pass *pass, const Event *event)
{
    const Launch *launch = event->launch;
    for (size_t i = 0; i < launch->event_count && launch->is_complete; i++)
        if (launch->events[i].kind == EVENT_ALLOCATION && !launch->events[i].region.object->has_escaped &&
            !allocation_is_handed_over(&launch->events[i]))
            check_allocation(pass, &launch->events[i]);
}

const Check check_device_heap_leak = {
    .rule = {.id = "device-heap-leak",
             .summary = "A device allocation is lost when its thread ends.",
             .help = "Memory from malloc or new in a kernel stays allocated until the context ends. A thread that "
                     "neither frees it nor "
                     "stores the pointer in global memory leaks it, and later launches get null.",
             .cwe = 401},
    .after_launch = after_launch,
};
