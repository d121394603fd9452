// Replaces a grid-wide subscript of a shared array where the block-local one is beyond doubt.
#include "checks/fixes/edit.h"

static Term *array_start(Terms *terms, const Region *region)
{
    return region->marks->window ? region->marks->window_start : terms->zero;
}

// The offset in the array when each axis of the thread's index takes steps of so many bytes.
static Term *offset_by_thread(Terms *terms, const Launch *launch, const int64_t *steps)
{
    Term *offset = terms->zero;
    for (size_t axis = 0; axis < 3; axis++)
        offset = term_add(terms, offset, term_times(terms, launch->thread[axis], steps[axis]));
    return offset;
}

// Whether each thread that stays within the array at this place keeps its element.
static bool keeps_elements(Pass *pass, const Event *access, const int64_t *steps)
{
    Terms *terms = pass_terms(pass);
    const Trace *trace = pass_trace(pass);
    for (const Event *event = trace->events; event < trace->events + trace->count; event++) {
        if (event->kind != EVENT_ACCESS || !event->on_device || !range_equal(event->site.at, access->site.at))
            continue;
        Term *moves = term_ne(terms, term_sub(terms, event->region.offset, array_start(terms, &event->region)),
                              offset_by_thread(terms, event->launch, steps));
        if (!solver_refutes_hard(pass_solver(pass), event->path,
                                 term_and(terms, moves, term_not(terms, region_escapes(pass, &event->region)))))
            return false;
    }
    return true;
}

void fix_with_local_index(Pass *pass, const Event *access)
{
    Terms *terms = pass_terms(pass);
    const Launch *launch = access->launch;
    const Region *region = &access->region;
    const IrNode *inner = region_subscript(region);
    if (!inner || !is_pure(inner) || !pass_takes_edits(pass))
        return;
    const IrNode *outer = inner->operands[0]->op == IR_INDEX ? inner->operands[0] : NULL;
    const IrOp base = (outer ? outer : inner)->operands[0]->op;
    if (base != IR_GLOBAL && base != IR_WINDOW && base != IR_FIELD)
        return;
    Term *local = term_sub(terms, region->offset, array_start(terms, region)), *first = local, *stride = terms->zero;
    for (size_t axis = 0; axis < 3; axis++)
        local = term_replace(terms, local, launch->block_index[axis], terms->zero);
    if (outer) {
        const int64_t steps[3] = {inner->number, outer->number};
        if (local == offset_by_thread(terms, launch, steps) && keeps_elements(pass, access, steps) &&
            !outer->operands[1]->at.in_macro && !inner->operands[1]->at.in_macro) {
            edit_replace(pass, outer->operands[1]->at, "threadIdx.y");
            edit_replace(pass, inner->operands[1]->at, "threadIdx.x");
        }
        return;
    }
    Term *size = region->marks->window ? region->marks->window_size : region->object->size;
    const char *index = pass_source(pass, inner->operands[1]->at);
    if (!index || inner->number < 1 || !term_is_constant(size) ||
        !term_split(terms, first, launch->block_index[0], &first, &stride) || stride != size)
        return;
    local = term_mod(terms, local, size);
    for (size_t axis = 0; axis < 3; axis++) {
        int64_t steps[3] = {0};
        steps[axis] = inner->number;
        if (local == offset_by_thread(terms, launch, steps) && keeps_elements(pass, access, steps)) {
            edit_replace(pass, inner->operands[1]->at, "threadIdx.%c", "xyz"[axis]);
            return;
        }
    }
    // A number in the source must be the array's length in every launch.
    if (interval_within(first->range, (Interval){0, size->constant - 1}) && !region->object->is_dynamic_shared &&
        !is_template(access->site.call->function))
        edit_replace(pass, inner->operands[1]->at, "%s %% %" PRId64, edit_operand(pass, index),
                     (int64_t)size->constant / inner->number);
}
