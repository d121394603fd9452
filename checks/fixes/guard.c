// Keeps the threads past the end of the data from an access.
#include "checks/fixes/edit.h"

#include <string.h>

typedef struct {
    const IrNode *statement;
    Range access;
    size_t pointer, count; // the kernel's parameters
    int64_t element_bytes;
} Guard;

// Library code leaves no events, so a call that may be there for its effect counts as work.
static bool has_unseen_work(const IrNode *node, bool is_dropped)
{
    if (node->op == IR_OPAQUE || (node->op == IR_CALL && is_dropped))
        return true;
    for (size_t i = 0; i < node->count; i++) {
        const IrNode *operand = node->operands[i];
        if ((node->op == IR_CALL && i && operand->type.kind == IR_POINTER) ||
            has_unseen_work(operand, node->type.kind == IR_VOID && (i || node->op != IR_IF)))
            return true;
    }
    return false;
}

static bool is_work(const Event *event)
{
    const Object *object = event->region.object;
    return event->kind != EVENT_ACCESS || (event->writes && (!object || object->space != SPACE_LOCAL));
}

// Whether the threads that the guard stops do nothing right in the code that they would skip.
static bool spares_launch(Pass *pass, const Launch *launch, const Guard *guard, Range skipped)
{
    Terms *terms = pass_terms(pass);
    const Value start = launch->arguments.items[guard->pointer].value;
    Term *position = term_add(terms, term_mul(terms, launch->block_index[0], launch->block[0].bits), launch->thread[0]);
    Term *is_stopped = term_le(terms, launch->arguments.items[guard->count].value.bits, position);
    for (const Event *event = launch->events; event < launch->events + launch->event_count; event++) {
        const Call *call = event->site.call;
        while (call && !call->function->is_kernel)
            call = call->caller;
        if (range_equal(event->site.at, guard->access) &&
            term_sub(terms, event->region.offset, start.bits) != term_times(terms, position, guard->element_bytes))
            return false;
        if (!is_work(event) || !range_holds(skipped, place_in(call, event)))
            continue;
        Term *is_right =
            event->kind == EVENT_ACCESS ? term_not(terms, region_escapes(pass, &event->region)) : terms->one;
        if (!pass_excludes(pass, event, term_and(terms, is_stopped, is_right)))
            return false;
    }
    return launch->is_complete;
}

static bool spares_right_threads(Pass *pass, const IrFunction *kernel, const Guard *guard, Range skipped)
{
    const Statements statements = statements_in(pass, kernel->body);
    for (size_t i = 0; i < statements.count; i++)
        if (range_holds(skipped, statements.items[i]->at) && has_unseen_work(statements.items[i], true))
            return false;
    const Trace *trace = pass_trace(pass);
    for (const Event *event = trace->events; event < trace->events + trace->count; event++)
        if (event->kind == EVENT_LAUNCH && range_equal(event->launch->kernel->at, kernel->at) &&
            (event->launch->arguments.count != kernel->parameter_count ||
             !spares_launch(pass, event->launch, guard, skipped)))
            return false;
    return true;
}

static bool is_only_name(const IrFunction *function, const IrSlot *slot)
{
    for (const IrSlot *other = function->slots; other < function->slots + function->slot_count; other++)
        if (other != slot && other->name && !strcmp(other->name, slot->name))
            return false;
    return true;
}

void fix_with_guard(Pass *pass, const Event *access, const Argument *count)
{
    const IrFunction *kernel = access->launch->kernel;
    const IrNode *subscript = region_subscript(&access->region), *index = subscript->operands[1];
    Guard guard = {statement_at(kernel->body, access->site.at), access->site.at,
                   .count = (size_t)(count - access->launch->arguments.items), .element_bytes = subscript->number};
    while (guard.pointer < kernel->parameter_count && !is_value_of(subscript->operands[0], (int64_t)guard.pointer))
        guard.pointer++;
    const char *text = pass_spelling(pass, index, NULL), *limit = count->parameter->name;
    if (!pass_is_new(pass) || !text || !guard.statement || statement_parent(kernel->body, guard.statement) ||
        guard.pointer == kernel->parameter_count || count_changes(kernel->body, (int64_t)guard.pointer) ||
        count_changes(kernel->body, (int64_t)guard.count) || !is_only_name(kernel, count->parameter) ||
        !is_same_before(kernel, guard.statement, index))
        return;
    const Range at = guard.statement->at;
    const Range rest = {at.file, at.line, at.column, kernel->body->at.end_line, kernel->body->at.end_column, false};
    const IrNode *core = statement_core(guard.statement);
    const bool is_one_store = (core->op == IR_STORE || core->op == IR_UPDATE) && core->flags & IR_ACCESS &&
                              is_pure(core->operands[0]) && is_pure(core->operands[1]) && !at.in_macro;
    text = strpbrk(text, "&|^?=<>,") ? edit_operand(pass, text) : text;
    if (spares_right_threads(pass, kernel, &guard, rest))
        edit_insert_before(pass, guard.statement, "if (%s >= %s) return;", text, limit);
    else if (is_one_store && spares_right_threads(pass, kernel, &guard, at))
        edit_replace(pass, (Range){at.file, at.line, at.column, at.line, at.column, false}, "if (%s < %s) ", text,
                     limit);
}
