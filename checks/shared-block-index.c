#include "checks/check.h"

// Each subscript is replaced only where the block-local index is beyond doubt.
static void propose_local_index(Pass *pass, const Event *event)
{
    Terms *terms = pass_terms(pass);
    const Launch *launch = event->launch;
    const Region *region = &event->region;
    const IrNode *inner = region_subscript(region);
    if (!inner)
        return;
    const IrNode *outer = inner->operands[0]->op == IR_INDEX ? inner->operands[0] : NULL;
    Term *start = region->marks->window ? region->marks->window_start : terms->zero;
    Term *local = term_sub(terms, region->offset, start), *first = local, *stride = terms->zero;
    for (size_t axis = 0; axis < 3; axis++)
        local = term_replace(terms, local, launch->block_index[axis], terms->zero);
    if (outer && local == term_add(terms, term_times(terms, launch->thread[1], outer->number),
                                   term_times(terms, launch->thread[0], inner->number))) {
        edit_replace(pass, outer->operands[1]->at, "threadIdx.y");
        edit_replace(pass, inner->operands[1]->at, "threadIdx.x");
        return;
    }
    Term *size = region->marks->window ? term_constant(terms, region->marks->window->number) : region->object->size;
    const char *index = edit_source(pass, inner->operands[1]->at);
    if (outer || !index || inner->number < 1 || !term_is_constant(size) ||
        !term_split(terms, first, launch->block_index[0], &first, &stride) || stride != size)
        return;
    local = term_mod(terms, local, size);
    for (size_t axis = 0; axis < 3; axis++)
        if (local == term_times(terms, launch->thread[axis], inner->number)) {
            edit_replace(pass, inner->operands[1]->at, "threadIdx.%c", "xyz"[axis]);
            return;
        }
    if (interval_within(first->range, (Interval){0, size->constant - 1}))
        edit_replace(pass, inner->operands[1]->at, "%s %% %" PRId64, edit_operand(pass, index),
                     (int64_t)size->constant / inner->number);
}

static void on_access(Pass *pass, const Event *event)
{
    const Region *region = &event->region;
    if (!region->object || region->object->space != SPACE_SHARED || !(region->offset->depends & SYMBOL_BLOCK))
        return;
    const Witness *witness = pass_witness(pass, event, region_escapes(pass, region), ASK_DATA_PATH);
    if (!witness)
        return;
    report_escape(pass, event, witness);
    pass_advise(pass, "each block has its own '%s', so index it by the thread's place in the block, without blockIdx",
                region_name(pass, region));
    propose_local_index(pass, event);
}

const Check check_shared_block_index = {
    .rule = {.id = "shared-block-index",
             .summary = "A shared array's index depends on blockIdx and can leave the array.",
             .help = "Every block has its own copy of a shared array, which starts at index 0. An index that counts "
                     "threads across the "
                     "grid fits the first block and overruns the array in the others. Index shared memory with "
                     "threadIdx, and keep "
                     "the grid-wide index for global memory.",
             .cwe = 787},
    .on_access = on_access,
};
