// Whether all threads of a block reach a place together. Whatever is not plainly the same in all of them differs.
#include "checks/fixes/edit.h"
#include "engine/term/map.h"

#define LABEL_OF_RETURN INT64_MIN

typedef struct {
    const IrFunction *function;
    Arena *arena;
    bool *differs; // for each slot
    bool has_learnt;
    LIST(int64_t) ahead; // the labels that only some threads have jumped to
    const IrNode *node;  // sought, or else the calls at `at`
    Range at;
    bool is_found, is_apart;
} Flow;

// The slot that the address is, or is a member of; else -1.
static int64_t slot_at(const IrNode *address)
{
    while (address->op == IR_FIELD)
        address = address->operands[0];
    return address->op == IR_LOCAL ? address->number : -1;
}

static bool differs(const Flow *flow, const IrNode *node)
{
    if (node->op == IR_REGISTER)
        return node->number < IR_BLOCK_INDEX;
    if (node->op == IR_CALL || node->op == IR_OPAQUE || node->op == IR_UNKNOWN || node->flags & IR_VOLATILE)
        return true;
    if (node->op == IR_LOCAL)
        return flow->differs[node->number];
    for (size_t i = 0; i < node->count; i++)
        if (differs(flow, node->operands[i]))
            return true;
    return false;
}

static void mark(Flow *flow, int64_t slot)
{
    flow->has_learnt |= !flow->differs[slot];
    flow->differs[slot] = true;
}

static void join_at(Flow *flow, int64_t label)
{
    for (size_t i = flow->ahead.count; i--;)
        if (flow->ahead.items[i] == label)
            flow->ahead.items[i] = flow->ahead.items[--flow->ahead.count];
}

static void walk(Flow *flow, const IrNode *node, bool is_apart)
{
    is_apart |= flow->ahead.count > 0;
    if (flow->node ? node == flow->node : node->op == IR_CALL && range_equal(node->at, flow->at)) {
        flow->is_found = true;
        flow->is_apart |= is_apart;
    }
    const bool sets = node->op == IR_STORE || node->op == IR_UPDATE;
    const int64_t slot = sets || node->op == IR_LOAD ? slot_at(node->operands[0]) : -1;
    if (node->op == IR_LOCAL)
        mark(flow, node->number);
    else if (sets && slot >= 0 && (is_apart || differs(flow, node->operands[1])))
        mark(flow, slot);
    const bool branches = node->op == IR_IF || node->op == IR_AND_THEN || node->op == IR_OR_ELSE;
    const bool splits = (branches || node->op == IR_LOOP) && differs(flow, node->operands[0]);
    const size_t ahead = flow->ahead.count;
    for (size_t i = slot >= 0; i < node->count; i++)
        walk(flow, node->operands[i], is_apart || (splits && (i || !branches)));
    // Threads that have left a loop are missing from all of its later rounds.
    for (size_t i = 0; node->op == IR_LOOP && !is_apart && flow->ahead.count > ahead && i < node->count; i++)
        walk(flow, node->operands[i], true);
    if (node->op == IR_BLOCK)
        join_at(flow, node->number);
    // A thread that has exited blocks no barrier.
    if (is_apart && (node->op == IR_LEAVE || (node->op == IR_RETURN && !flow->function->is_kernel)))
        LIST_PUSH(flow->arena, flow->ahead, node->op == IR_LEAVE ? node->number : LABEL_OF_RETURN);
}

static bool is_uniform_in(Pass *pass, const IrFunction *function, const IrNode *node, Range at)
{
    Flow flow = {function, pass_terms(pass)->arena, .has_learnt = true, .node = node, .at = at};
    flow.differs = ARENA_ARRAY(flow.arena, bool, function->slot_count + 1);
    for (size_t i = 0; i < function->parameter_count; i++)
        flow.differs[i] = !function->is_kernel;
    while (flow.has_learnt) {
        flow.has_learnt = false;
        flow.ahead.count = 0;
        walk(&flow, function->body, false);
    }
    return flow.is_found && !flow.is_apart;
}

static bool is_called_by_all(Pass *pass, const Call *call)
{
    for (; !call->function->is_kernel; call = call->caller)
        if (!call->caller || !is_uniform_in(pass, call->caller->function, NULL, call->at))
            return false;
    return true;
}

bool is_reached_by_all(Pass *pass, const IrFunction *function, const IrNode *statement)
{
    const Trace *trace = pass_trace(pass);
    Map met = {0};
    for (const Event *event = trace->events; !function->is_kernel && event < trace->events + trace->count; event++)
        for (const Call *call = event->site.call; call && !map_get(&met, call); call = call->caller) {
            map_put(pass_terms(pass)->arena, &met, call, pass);
            if (range_equal(call->function->at, function->at) && !is_called_by_all(pass, call))
                return false;
        }
    return is_uniform_in(pass, function, statement, (Range){0});
}
