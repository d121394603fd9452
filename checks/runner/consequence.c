// Tells a consequence of an earlier finding from a fault of its own. A finding may be suppressed or in a baseline, so
// it stands only for what its own repair would mend too.
#include "checks/runner/pass.h"

enum { POSITION = SYMBOL_THREAD | SYMBOL_BLOCK, NEIGHBOURS = 16 };

Subject escape_subject(Pass *pass, const Event *event, const Witness *witness)
{
    const Subject too_small = subject_of(ABOUT_SIZE, event->region.object);
    return pass_has_reported(pass, too_small) && witness_int(pass, witness, event->region.offset) >= 0
               ? too_small
               : subject_at(ABOUT_EXTENT, event->site.at, 0);
}

Subject extreme_subject(Pass *pass, Subject otherwise)
{
    const unsigned kinds = pass->fault_kind == FAULT_LIMIT ? SYMBOL_INPUT | SYMBOL_OPEN : SYMBOL_INPUT;
    const TermList values = term_symbols(pass_terms(pass), pass->fault, kinds);
    const Term *oldest = NULL;
    for (size_t i = 0; i < values.count; i++)
        if (values.items[i] != pass->trace->argument_count && (!oldest || values.items[i]->id < oldest->id))
            oldest = values.items[i];
    return oldest ? subject_at(ABOUT_VALUE, pass->trace->entry->at,
                               (int64_t)(oldest->id * checks_rule_count() + pass->check_index))
                  : otherwise;
}

static Term *with_values(Pass *pass, Term *term, unsigned kinds)
{
    Terms *terms = pass_terms(pass);
    const TermList symbols = term_symbols(terms, term, kinds);
    Bindings values = {0};
    for (size_t i = 0; i < symbols.count; i++)
        LIST_PUSH(
            terms->arena, values,
            (Binding){symbols.items[i], term_constant(terms, witness_value(terms, pass->witness, symbols.items[i]))});
    return term_substitute(terms, term, values.items, values.count);
}

static bool is_satisfiable(Pass *pass, Term *condition)
{
    return solver_find(pass->solver, with_values(pass, condition, SYMBOL_INPUT), &(Bindings){0}) == ANSWER_YES;
}

// Whether the access also fails in a thread that the earlier fault spares, for the same inputs.
static bool fails_without(Pass *pass, const Event *event, Term *earlier)
{
    Terms *terms = pass_terms(pass);
    Term *alone = term_all(terms, (Term *[]){event->thread_path, pass->fault, term_not(terms, earlier)}, 3);
    return !(earlier->depends & SYMBOL_ITERATION) &&
           !(alone->depends & ~(POSITION | SYMBOL_ITERATION | SYMBOL_INPUT)) && is_satisfiable(pass, alone);
}

// The index in elements, in the first round of each loop.
static Term *first_index(Terms *terms, const Event *event, Wide scale)
{
    Term *offset = event->region.offset;
    for (size_t i = 0; i < event->iteration_count; i++)
        if (!term_is_constant(event->iterations[i]))
            offset = term_replace(terms, offset, event->iterations[i], terms->zero);
    return term_times(terms, offset, scale);
}

// One guard mends two accesses that go by the thread's position, when it leaves some threads at work. One bound mends
// two with the same index, or with neighbouring ones in the same object.
static bool has_one_repair(Pass *pass, const Event *event, const Fault *earlier)
{
    Terms *terms = pass_terms(pass);
    const Region *own = &event->region, *other = &earlier->event->region;
    const int64_t own_bytes = region_element_bytes(own), other_bytes = region_element_bytes(other);
    Term *apart =
        term_sub(terms, first_index(terms, event, other_bytes), first_index(terms, earlier->event, own_bytes));
    if (term_is_false(apart) || (own->object == other->object && term_is_constant(apart) &&
                                 wide_abs(apart->constant) <= (Wide)NEIGHBOURS * own_bytes * other_bytes))
        return true;
    return own->offset->depends & POSITION && other->offset->depends & POSITION &&
           is_satisfiable(pass, term_and(terms, earlier->event->thread_path, term_not(terms, earlier->happens)));
}

// Whether the access reads back only what the earlier one wrote past the end, so that room for that mends both.
static bool reads_back(Pass *pass, const Event *event, const Fault *earlier)
{
    enum { MAX_BITS = 32 };
    Terms *terms = pass_terms(pass);
    const Region *own = &event->region, *other = &earlier->event->region;
    if (own->object != other->object || event->writes || !earlier->event->writes || !own->object->size)
        return false;
    const int64_t offset = witness_int(pass, pass->witness, own->offset);
    if (offset < 0 || !is_satisfiable(pass, term_and(terms, earlier->happens,
                                                     term_eq(terms, other->offset, term_constant(terms, offset)))))
        return false;
    Wide last = offset;
    for (Wide beyond = wide_min(other->offset->range.high, offset + ((Wide)1 << MAX_BITS)) + 1; last + 1 < beyond;) {
        const Wide middle = last + (beyond - last) / 2;
        Term *reaches = term_and(terms, earlier->happens, term_le(terms, term_constant(terms, middle), other->offset));
        *(is_satisfiable(pass, reaches) ? &last : &beyond) = middle;
    }
    Term *is_outside = term_or(terms, term_lt(terms, own->offset, terms->zero),
                               term_lt(terms, term_constant(terms, last), own->offset));
    return solver_refutes_hard(pass->solver, terms->one,
                               with_values(pass, term_and(terms, event->thread_path, is_outside), SYMBOL_INPUT));
}

Finding *consequence_of(Pass *pass, const Event *event, bool is_escape)
{
    for (size_t i = 0; event->on_device && i < pass->faults.count; i++) {
        const Fault *earlier = &pass->faults.items[i];
        const bool has_gone_wrong = is_satisfiable(pass, with_values(pass, earlier->happens, POSITION)) &&
                                    !fails_without(pass, event, earlier->happens);
        if (is_escape ? (has_gone_wrong && has_one_repair(pass, event, earlier)) || reads_back(pass, event, earlier)
                      : has_gone_wrong)
            return &pass->out->findings.items[earlier->finding];
    }
    return NULL;
}
