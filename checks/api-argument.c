#include "checks/check.h"
#include "engine/trace/refusal.h"

#include <string.h>

static const char *with_values(Pass *pass, const Witness *witness, const Refusal *refusal)
{
    const char *text = refusal->why, *gap;
    for (size_t i = 0; i < COUNT(refusal->values) && refusal->values[i] && (gap = strchr(text, '#')); i++)
        text = pass_format(pass, "%.*s%" PRId64 "%s", (int)(gap - text), text,
                           witness_int(pass, witness, refusal->values[i]), gap + 1);
    return text;
}

static void on_call(Pass *pass, const Event *event)
{
    const Refusal *refusal = event->refusal;
    const Witness *witness = refusal ? pass_witness(pass, event, refusal->happens, FAULT_IN_CODE) : NULL;
    if (!witness || refusal_has_fallback(pass_terms(pass), pass_trace(pass), event, refusal))
        return;
    pass_report(pass, event, witness, event->site.at,
                subject_at(ABOUT_VALUE, refusal->cause.at.file ? refusal->cause.at : event->site.at, 0), "%s %s",
                event->api, with_values(pass, witness, refusal));
    if (refusal->object)
        explain_object(pass, refusal->object);
    if (refusal->cause_text)
        pass_note(pass, refusal->cause.at, "%s", refusal->cause_text);
    explain_way(pass, event);
    pass_note(pass, event->site.at, "%s is called here", event->api);
    pass_anchor(pass, "call", event->site.at);
    pass_anchor(pass, "pointer", node_range(event->region.node));
    pass_fact_text(pass, "function", event->api);
    pass_advise(pass, "%s", refusal->advice);
}

const Check check_api_argument = {
    .rule = {.id = "api-argument",
             .summary = "A runtime or library call is given an argument that it refuses.",
             .help = "The call returns an error such as 'invalid argument' and does nothing, so the program stops or "
                     "carries on with stale data. Examples are a pitch below the width, the address of a symbol in "
                     "place of the symbol, the wrong kind of free, and a leading dimension below the number of rows.",
             .cwe = 628},
    .on_call = on_call,
};
