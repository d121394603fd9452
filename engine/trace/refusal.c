#include "engine/trace/refusal.h"

#include "engine/term/walk.h"

// Reporting an error and cleaning up are no fallback.
static bool is_work(const Event *event, const Refusal *refusal)
{
    const Object *object = event->region.object;
    return event->kind == EVENT_LAUNCH || event->kind == EVENT_CALL ||
           (event->kind == EVENT_TRANSFER && event->side != SIDE_HOST) ||
           (event->kind == EVENT_ALLOCATION && object->space != SPACE_HOST) ||
           (event->kind == EVENT_RELEASE && object == refusal->object);
}

bool refusal_has_fallback(Terms *terms, const Trace *trace, const Event *call, const Refusal *refusal)
{
    const Term *tried = NULL;
    for (const Event *later = call + 1; refusal->is_noticed && later < trace->events + trace->count; later++) {
        if (later->on_device || later->path == tried || !is_work(later, refusal))
            continue;
        tried = later->path;
        if (term_mentions(terms, later->path, refusal->is_noticed) &&
            term_is_false(term_replace(terms, later->path, refusal->is_noticed, terms->zero)))
            return true;
    }
    return false;
}
