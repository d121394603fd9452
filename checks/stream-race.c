#include "checks/check.h"
#include "engine/trace/order.h"

static const char *describe_lane(Pass *pass, const Party *party)
{
    if (!party->moment.lane)
        return "the host";
    const Order *order = party->step->event->order;
    const Term *stream = step_term(pass_terms(pass), party->step, order->stream);
    if (term_is_constant(stream) && stream->constant < STREAM_FIRST_CREATED)
        return stream->constant == STREAM_LEGACY ? "the default stream" : "the per-thread stream";
    const char *name = pass_spelling(pass, order->stream_node, NULL);
    return name ? pass_format(pass, "stream '%s'", name) : "a stream of its own";
}

static const char *describe_actor(Pass *pass, const Party *party)
{
    const Event *event = party->step->event;
    const Call *library = NULL;
    for (const Call *call = event->site.call; call && call->function->is_system; call = call->caller)
        library = call;
    if (library && !event->operand && party->moment.lane)
        return library->function->name;
    return event->kind == EVENT_LAUNCH ? pass_format(pass, "'%s'", event->launch->kernel->name)
           : event->api                ? event->api
                                       : "the host";
}

static const char *describe_party(Pass *pass, const Party *party)
{
    const char *actor = describe_actor(pass, party);
    return party->moment.lane ? pass_format(pass, "%s on %s", actor, describe_lane(pass, party)) : actor;
}

static const char *verb_of(const Party *party)
{
    return party->use->kind == EVENT_ALLOCATION ? "allocates" : describe_verb(party->use);
}

static const char *describe_round(Pass *pass, const Witness *witness, const Party *party)
{
    const Bindings rounds = party->step->rounds;
    return rounds.count ? pass_format(pass, "in round %" PRId64 " of the loop, ",
                                      witness_int(pass, witness, rounds.items[rounds.count - 1].to) + 1)
                        : "";
}

// One missing wait shows at every buffer of the work that it should have waited for, and at all the work behind it.
static Subject subject_number(const Hazard *hazard, size_t number)
{
    const Party *earlier = &hazard->earlier, *later = &hazard->later;
    const Subject subjects[] = {
        subject_of(ABOUT_ORDER, later->use->region.object),
        subject_at(ABOUT_ORDER, earlier->step->event->site.at, (int64_t)earlier->step->event->site.call->key),
        subject_at(ABOUT_ORDER, later->step->event->site.at, (int64_t)later->step->event->site.call->key),
    };
    return subjects[number];
}

enum { SUBJECTS = 3 };

static void advise(Pass *pass, const Hazard *hazard)
{
    const char *first = describe_lane(pass, &hazard->earlier);
    if (!hazard->later.moment.lane)
        pass_advise(pass, "wait for %s before this, with cudaStreamSynchronize or cudaEventSynchronize", first);
    else
        pass_advise(
            pass, "record an event on %s after %s, and make %s wait for it with cudaStreamWaitEvent; or use one stream",
            first, describe_actor(pass, &hazard->earlier), describe_lane(pass, &hazard->later));
}

static void report(Pass *pass, const Hazard *hazard, const HazardQuestion *question, const Witness *witness)
{
    const Party *earlier = &hazard->earlier, *later = &hazard->later;
    const Event *first = earlier->step->event, *second = later->step->event;
    const Object *object = later->use->region.object;
    const char *name = object->name ? object->name : region_name(pass, &later->use->region);
    const char *one = describe_party(pass, earlier), *two = describe_party(pass, later);
    size_t known = SUBJECTS - 1;
    while (known && !pass_has_reported(pass, subject_number(hazard, known)))
        known--;
    pass_report(pass, second, witness, second->site.at, subject_number(hazard, known),
                "%s %s '%s' without waiting for %s, which %s it", two, verb_of(later), name, one, verb_of(earlier));
    for (size_t i = 0; i < SUBJECTS; i++)
        pass_also_about(pass, subject_number(hazard, i));
    explain_object(pass, object);
    pass_note(pass, first->site.at, "%s%s is started here", describe_round(pass, witness, earlier), one);
    if (earlier->use != first)
        pass_note(pass, earlier->use->site.at, "it %s '%s' here", verb_of(earlier), name);
    explain_way(pass, second);
    pass_note(pass, later->use->site.at, "%s%s %s '%s' here, and nothing has made %s wait for %s",
              describe_round(pass, witness, later), describe_actor(pass, later), verb_of(later), name,
              describe_lane(pass, later), describe_lane(pass, earlier));
    explain_hazard_anchors(pass, hazard);
    pass_fact_text(pass, "object", name);
    pass_fact_text(pass, "earlierLane", describe_lane(pass, earlier));
    pass_fact_text(pass, "laterLane", describe_lane(pass, later));
    if (!(question->first_byte->depends & (SYMBOL_DATA | SYMBOL_UNKNOWN)))
        pass_fact(pass, "offsetBytes", witness_int(pass, witness, question->first_byte));
    pass_picture(pass, PICTURE_LANES, name, 0);
    pass_span(
        pass,
        pass_format(pass, "%s: %s %s", describe_lane(pass, earlier), describe_actor(pass, earlier), verb_of(earlier)),
        0, 2);
    pass_span(pass,
              pass_format(pass, "%s: %s %s", describe_lane(pass, later), describe_actor(pass, later), verb_of(later)),
              1, 3);
    advise(pass, hazard);
}

// A use after the free has a rule of its own, and so has a free that the host makes itself.
static bool is_about_lifetime(const Hazard *hazard)
{
    return hazard->earlier.use->kind == EVENT_RELEASE ||
           (hazard->later.use->kind == EVENT_RELEASE && !hazard->later.moment.lane);
}

static void after_trace(Pass *pass)
{
    const Hazards *hazards = pass_hazards(pass);
    for (const Hazard *hazard = hazards->all.items; hazard < hazards->all.items + hazards->all.count; hazard++) {
        const bool is_known =
            pass_has_reported(pass, subject_number(hazard, 1)) && pass_has_reported(pass, subject_number(hazard, 2));
        if (is_known || is_about_lifetime(hazard) || pass_has_escape(pass, hazard->earlier.use) ||
            pass_has_escape(pass, hazard->later.use))
            continue;
        HazardQuestion question;
        const Witness *witness = pass_hazard_witness(pass, hazard, &question);
        if (witness)
            report(pass, hazard, &question, witness);
    }
}

const Check check_stream_race = {
    .rule = {.id = "stream-race",
             .summary =
                 "Two streams, or a stream and the host, use one buffer, one writing, with no order between them.",
             .help =
                 "Launches and asynchronous copies return before their work is done, and streams run side by side. "
                 "The program then works with CUDA_LAUNCH_BLOCKING=1 or on a small input, and fails under load. "
                 "Make the later stream wait for an event of the earlier one, or make the host wait for the stream.",
             .cwe = 820},
    .after_trace = after_trace,
};
