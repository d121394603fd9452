// Adds or moves a barrier, to a place that all threads of the block reach.
#include "checks/fixes/edit.h"

static bool is_inside(const IrNode *body, const IrNode *statement, const IrNode *outer)
{
    while (statement && statement != outer)
        statement = statement_parent(body, statement);
    return statement == outer;
}

// The statement that a barrier must go before, so that it comes between the two accesses.
static const IrNode *barrier_place(const Event *first, const Event *second, const IrFunction **function)
{
    const Call *call = second->site.call;
    while (call && (call->function->is_system || !place_in(call, first).file))
        call = call->caller;
    if (!call)
        return NULL;
    *function = call->function;
    const IrNode *body = call->function->body;
    const IrNode *earlier = statement_at(body, place_in(call, first)),
                 *later = statement_at(body, place_in(call, second));
    while (later && !is_inside(body, earlier, statement_parent(body, later)))
        later = statement_parent(body, later);
    return later && earlier && !is_inside(body, earlier, later) ? later : NULL;
}

void fix_with_barrier(Pass *pass, const Event *first, const Event *second)
{
    const IrFunction *function = NULL;
    const IrNode *place = barrier_place(first, second, &function);
    if (!place)
        return;
    if (!is_reached_by_all(pass, function, place)) {
        pass_advise(pass, "put __syncthreads() between the two, outside any condition that differs between threads");
        return;
    }
    pass_advise(pass, "put __syncthreads() before line %u", place->at.line);
    edit_insert_before(pass, place, "__syncthreads();");
}

// Whether the statement is the last thing that `node` does, with nothing but braces around it.
static bool ends_with(const IrNode *node, const IrNode *statement)
{
    while (node != statement && node->op == IR_SEQUENCE && node->count)
        node = node->operands[node->count - 1];
    return node == statement;
}

static bool has_other_barrier(const Event *barrier, Range at)
{
    const Launch *launch = barrier->launch;
    for (const Event *event = launch->events; event < launch->events + launch->event_count; event++)
        if (event->kind == EVENT_BARRIER && event->site.node != barrier->site.node &&
            range_holds(at, place_in(barrier->site.call, event)))
            return true;
    return false;
}

void fix_by_moving_barrier(Pass *pass, const Event *barrier)
{
    const IrFunction *function = barrier->site.call->function;
    const IrNode *statement = statement_at(function->body, barrier->site.at), *call = barrier->site.node,
                 *parent = statement_parent(function->body, statement);
    const char *text = pass_source(pass, node_range(statement));
    // A barrier that votes or counts would take in the threads that the condition keeps out.
    if (!text || !parent || parent->at.in_macro || statement_core(statement) != call || call->type.kind != IR_VOID ||
        call->count != 1)
        return;
    const IrNode *branch = statement_core(parent);
    const Statements block = statements_in(pass, parent);
    if (branch->op != IR_IF || branch->count != 2 || block.count < 2 || !ends_with(branch->operands[1], statement) ||
        count_operations(branch, IR_RETURN) || has_other_barrier(barrier, parent->at) ||
        !is_reached_by_all(pass, function, parent))
        return;
    const Range before = block.items[block.count - 2]->at, at = statement->at;
    const bool has_own_line = before.end_line + 1 == at.line;
    const char *gap = pass_source(pass, (Range){at.file, before.end_line, before.end_column, at.line, 1, false});
    const bool is_plain = has_own_line && gap && (gap[0] == '\n' || gap[0] == '\r');
    edit_replace(
        pass, is_plain ? (Range){at.file, before.end_line, before.end_column, at.end_line, at.end_column, false} : at,
        "%s", "");
    edit_insert_after(pass, parent, "%s", text);
}
