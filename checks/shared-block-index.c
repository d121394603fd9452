#include "checks/check.h"
#include "checks/fixes/fixes.h"

static void on_access(Pass *pass, const Event *event)
{
    const Region *region = &event->region;
    if (!region->object || region->object->space != SPACE_SHARED || !(region->offset->depends & SYMBOL_BLOCK))
        return;
    const Witness *witness = pass_witness(pass, event, region_escapes(pass, region), FAULT_ARRAY_BOUNDS);
    if (!witness)
        return;
    report_escape(pass, event, witness);
    pass_advise(pass, "each block has its own '%s', so index it by the thread's place in the block, without blockIdx",
                region_name(pass, region));
    fix_with_local_index(pass, event);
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
