// What rules ask about the order between streams.
#include "checks/runner/pass.h"

const Hazards *pass_hazards(Pass *pass)
{
    if (!pass->hazards) {
        const Hazards found = hazards_find(pass_terms(pass), pass->trace);
        pass->hazards = arena_copy(pass_terms(pass)->arena, &found, sizeof found);
        if (found.was_cut)
            pass_notice(pass, pass->trace->entry->at, "the budget for the order between streams was spent");
    }
    return pass->hazards;
}

const Witness *pass_hazard_witness(Pass *pass, const Hazard *hazard, HazardQuestion *question)
{
    Terms *terms = pass_terms(pass);
    if (pass->solver->exhausted)
        return NULL;
    *question = hazard_question(terms, hazard);
    const Witness *found = pass_witness(pass, question->asked, question->fault, FAULT_STREAM_RACE);
    if (!found)
        return NULL;
    // The story is told of the later party, in its rounds.
    Witness *witness = arena_copy(terms->arena, found, sizeof *found);
    const Bindings rounds = hazard->later.step->rounds;
    for (size_t i = 0; i < rounds.count; i++)
        LIST_PUSH(
            terms->arena, witness->values,
            (Binding){rounds.items[i].from, term_constant(terms, witness_value(terms, found, rounds.items[i].to))});
    return witness;
}

void explain_hazard_anchors(Pass *pass, const Hazard *hazard)
{
    const Step *earlier = hazard->earlier.step, *later = hazard->later.step;
    const bool is_access = later->event->kind == EVENT_ACCESS && later->event->site.node->at.file;
    pass_anchor(pass, "earlier", earlier->event->site.at);
    pass_anchor(pass, "later", later->event->site.at);
    pass_fact_text(pass, "later", hazard->later.moment.lane ? "stream" : is_access ? "access" : "call");
    pass_fact(pass, "earlierVisit", (int64_t)earlier->visit);
    pass_fact(pass, "laterVisit", (int64_t)later->visit);
}
