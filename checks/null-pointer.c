#include "checks/check.h"
#include "engine/term/real.h"

#include <string.h>

// No index reaches further. A larger number is an address that came as an integer.
#define MAX_OFFSET_BYTES ((Wide)1 << 40)

static Term *is_null(Terms *terms, const Event *event)
{
    const Region *region = &event->region;
    if (!region->object)
        return term_and(terms, event->points_there,
                        term_within(terms, region->offset, (Interval){-MAX_OFFSET_BYTES, MAX_OFFSET_BYTES}));
    // The program's own test has shown that a pointer from elsewhere is null.
    const bool is_tested = event->on_device && region->object->space == SPACE_UNKNOWN &&
                           !(region->object->exists->depends & ~SYMBOL_OPEN) &&
                           term_has_conjunct(event->thread_path, term_not(terms, region->object->exists));
    return is_tested ? event->points_there : terms->zero;
}

// A flag or a count in memory may say that the buffer is absent. A measurement does not.
static bool only_reals_decide(Terms *terms, const Event *event)
{
    const TermList data = event->on_device ? term_symbols(terms, event->thread_path, SYMBOL_DATA) : (TermList){0};
    for (size_t i = 0; i < data.count; i++)
        if (data.items[i]->range.high != REAL_RANGE.high)
            return false;
    return data.count;
}

static bool tests_stored_flag(const Term *test)
{
    const Term *zero = test->kind == TERM_NOT ? test->operands[0] : test, *value = zero;
    while (value->kind != TERM_SYMBOL && value->count == 1)
        value = value->operands[0];
    return value->kind == TERM_SYMBOL && value->count && value->depends & SYMBOL_OPEN &&
           (zero->kind == TERM_IS_ZERO || value->range.high <= 1);
}

// A function that is handed null may use it only for objects of some kind, which that caller never has.
static bool may_be_optional(const Event *event)
{
    const Marks *marks = event->region.marks;
    const Call *call = event->on_device ? event->launch->site.call : event->site.call;
    const Range body = call ? call->function->body->at : (Range){0};
    if (!marks->null_path || !body.file ||
        (!strcmp(body.file, marks->null->at.file) && body.line <= marks->null->at.line &&
         marks->null->at.line <= body.end_line))
        return false;
    Term *path = event->on_device ? event->launch->path : event->path;
    for (size_t i = 0; i < term_conjunct_count(path); i++)
        if (tests_stored_flag(term_conjunct(path, i)) && !term_has_conjunct(marks->null_path, term_conjunct(path, i)))
            return true;
    return false;
}

static void on_use(Pass *pass, const Event *event)
{
    Terms *terms = pass_terms(pass);
    const Region *region = &event->region;
    if (event->is_opaque || (!event->on_device && (event->kind == EVENT_ACCESS || event->side == SIDE_HOST)))
        return;
    Term *fault = term_and(terms, is_null(terms, event), region->bytes);
    if (term_is_false(fault) || may_be_optional(event))
        return;
    // A caller that makes the pointer point elsewhere gets to the use too, and passes.
    Event use = *event;
    use.path = term_without(terms, event->path, event->points_there, SYMBOL_ANY);
    const Witness *witness =
        pass_witness(pass, &use, fault, only_reals_decide(terms, event) ? FAULT_IN_CODE : FAULT_NULL);
    if (!witness)
        return;
    const char *name = event->operand ? event->operand : region_name(pass, region);
    const Range origin = node_range(region->marks->null);
    const char *who = event->api ? event->api : describe_thread(pass, witness, event);
    // A pointer that starts as zeros comes from no one place.
    pass_report(pass, event, witness, event->site.at,
                origin.file        ? subject_at(ABOUT_VALUE, origin, 0)
                : event->on_device ? subject_at(ABOUT_VALUE, event->launch->kernel->at, -1)
                                   : subject_at(ABOUT_VALUE, pass_trace(pass)->entry->at, -1),
                "%s %s through '%s', which is null", who, describe_verb(event), name);
    pass_note(pass, origin, "the null pointer comes from here");
    explain_way(pass, event);
    explain_anchors(pass, event);
    pass_note(pass, event->site.at, "%s uses it here", who);
    pass_fact_text(pass, "object", name);
    pass_fact_text(pass, "side", event->on_device ? "device" : "host");
    pass_fact(pass, "offsetBytes", witness_int(pass, witness, region->offset));
    pass_advise(pass,
                "test '%s' before it is used, or allocate it on this path; a function that allocates must take "
                "the pointer by reference",
                name);
}

const Check check_null_pointer = {
    .rule = {.id = "null-pointer",
             .summary = "A kernel or a copy uses a null pointer.",
             .help = "In a kernel this is an illegal memory access, and a copy fails with 'invalid argument'. Common "
                     "causes are an optional argument that the kernel does not test, and a function that allocates "
                     "into its own copy of a pointer.",
             .cwe = 476},
    .on_access = on_use,
    .on_transfer = on_use,
};
