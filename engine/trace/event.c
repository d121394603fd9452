#include "engine/trace/event.h"

const char *trace_name(const Trace *trace, const Term *term)
{
    const Name *name = map_get(&trace->names, term);
    const bool is_lost =
        term->depends & (SYMBOL_UNKNOWN | SYMBOL_DATA) || (term->kind == TERM_SYMBOL && term->symbol->may_alias);
    return name && !(trace->from_main && is_lost) ? name->text : NULL;
}

// An access that is wider than a member array takes that for the start of something larger.
Window region_window(const Region *region)
{
    const Marks *marks = region->marks;
    if (!marks->window || (marks->window->op == IR_WINDOW && region->bytes->range.high > marks->window->number))
        return (Window){0};
    return (Window){marks->window_start, marks->window_size};
}
