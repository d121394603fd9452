// Where a launch runs: on which device, in which clusters, and whether all of its blocks are resident at once.
#include "engine/api/placing.h"

#include "engine/exec/havoc.h"
#include "engine/memory/memory.h"
#include "engine/trace/peers.h"

// Of cudaLaunchConfig_t and cudaLaunchAttribute.
enum { ATTRIBUTES_OFFSET = 40, COUNT_OFFSET = 48, ATTRIBUTE_BYTES = 72, VALUE_OFFSET = 8, MOST_ATTRIBUTES = 16 };
enum { COOPERATIVE = 2, CLUSTER_DIMENSION = 4 };

static Term *load_unsigned(Machine *machine, Value record, Wide offset)
{
    return memory_load(machine->world, value_offset(machine->terms, record, offset), TYPE_UNSIGNED).bits;
}

void placing_read_attributes(Machine *machine, Value config)
{
    Terms *terms = machine->terms;
    const Term *count = load_unsigned(machine, config, COUNT_OFFSET);
    if (!term_is_constant(count) || count->constant > MOST_ATTRIBUTES)
        return;
    Value attribute = memory_load(machine->world, value_offset(terms, config, ATTRIBUTES_OFFSET), TYPE_POINTER);
    for (Wide i = 0; i < count->constant; i++, attribute = value_offset(terms, attribute, ATTRIBUTE_BYTES)) {
        const Term *id = load_unsigned(machine, attribute, 0);
        if (id == term_constant(terms, COOPERATIVE))
            machine->device.next_launch.is_cooperative = term_is_true(load_unsigned(machine, attribute, VALUE_OFFSET));
        for (size_t axis = 0; axis < 3 && id == term_constant(terms, CLUSTER_DIMENSION); axis++)
            machine->device.next_launch.cluster[axis] =
                load_unsigned(machine, attribute, VALUE_OFFSET + (Wide)axis * TYPE_UNSIGNED.size_bytes);
    }
}

static Value read_attributes(Machine *machine, const ApiCall *call)
{
    placing_read_attributes(machine, api_argument(machine, call, 0));
    return value_nothing(machine->terms);
}

static Value enable_peer(Machine *machine, const ApiCall *call)
{
    World *world = machine->world;
    ghost_set(world, machine->device.peers,
              peers_with(machine->terms, ghost_get(world, machine->device.peers),
                         ghost_get(world, machine->device.current), api_argument(machine, call, 0).bits));
    return api_success(machine, call);
}

// The driver's contexts are not followed, so any device may be current after one of its calls.
static Value change_context(Machine *machine, const ApiCall *call)
{
    ghost_set(machine->world, machine->device.peers, peers_all(machine->terms));
    return havoc_unseen(machine, call->node, call->routine, call->arguments, call->count);
}

// The same variable in another block of the cluster. Either block may write it at any time.
static Value in_other_block(Machine *machine, const ApiCall *call)
{
    Value pointer = api_argument(machine, call, 0);
    const Object *own = pointer_object(machine->world, pointer);
    pointer_escape(machine->world, pointer);
    if (!own || own->space != SPACE_SHARED)
        return value_unknown(machine->world, TYPE_POINTER, SYMBOL_UNKNOWN, "another block's shared memory");
    Object *other = object_new(machine->world, SPACE_SHARED, own->size, own->made);
    const Object fresh = *other;
    *other = *own;
    other->id = fresh.id;
    other->storage = fresh.storage;
    other->storage->is_remote = true;
    pointer.object = value_address(machine->terms, other).object;
    return pointer;
}

const ApiModel api_placing[] = {
    API_ROW_WITH("__cuvet_launch_attributes", read_attributes, 0, WRITES_NOTHING),
    API_ROW_WITH("cudaDeviceEnablePeerAccess", enable_peer, 0, ONLY_INFORMS | SETS_DEVICE),
    API_ROW_WITH("cuCtxSetCurrent", change_context, 0, SETS_DEVICE),
    API_ROW_WITH("cuCtxPushCurrent*", change_context, 0, SETS_DEVICE),
    API_ROW_WITH("cuCtxEnablePeerAccess", change_context, 0, SETS_DEVICE),
    API_ROW("cooperative_groups::cluster_group::map_shared_rank", in_other_block, 0),
    API_ROW("__cluster_map_shared_rank", in_other_block, 0),
    {0},
};
