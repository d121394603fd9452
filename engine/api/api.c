#include "engine/api/api.h"

#include "engine/api/refusals.h"
#include "engine/api/stream.h"
#include "engine/exec/access.h"
#include "engine/memory/memory.h"
#include "engine/memory/object.h"
#include "engine/trace/value.h"

#include <string.h>

static bool matches(const char *pattern, const char *name)
{
    const size_t length = strcspn(pattern, "*");
    if (*pattern != *name || strncmp(pattern, name, length) != 0)
        return false;
    // A wildcard does not reach into a class or namespace whose name begins alike.
    return pattern[length] ? !strchr(name + length, ':') : !name[length];
}

static const ApiModel *find_row(const char *name)
{
    const ApiModel *const tables[] = {api_memory, api_mapping, api_stream,      api_graph,  api_intrinsics,
                                      api_work,   api_placing, api_runtime,     api_device, api_library,
                                      api_string, api_tensor,  api_tensor_views};
    for (size_t i = 0; i < COUNT(tables); i++)
        for (const ApiModel *row = tables[i]; row->name; row++)
            if (matches(row->name, name))
                return row;
    return NULL;
}

const ApiModel *api_find(const char *name)
{
    // With per-thread default streams, the toolkit's headers rename the calls that use a stream.
    char plain[128];
    const char *suffix = strrchr(name, '_');
    if (suffix && (!strcmp(suffix, "_ptds") || !strcmp(suffix, "_ptsz")) && suffix - name < (ptrdiff_t)sizeof plain) {
        *(char *)mempcpy(plain, name, (size_t)(suffix - name)) = '\0';
        return find_row(plain);
    }
    const ApiModel *row = find_row(name);
    // The C library goes by these names too. std::min and std::max return references, and are inlined instead.
    if (!row && !strncmp(name, "__builtin_", strlen("__builtin_")))
        return find_row(name + strlen("__builtin_"));
    if (!row && !strncmp(name, "std::", strlen("std::")) && strcmp(name, "std::min") != 0 &&
        strcmp(name, "std::max") != 0 && strncmp(name, "std::atomic", strlen("std::atomic")) != 0)
        return find_row(name + strlen("std::"));
    return row;
}

static Value api_call(Machine *machine, const IrNode *node, Routine *routine, const Value *arguments, size_t count)
{
    const ApiCall call = {node, routine, routine->library.model, arguments, count};
    const size_t first_event = machine->events.count;
    const Value result = refusals_run(machine, &call);
    stream_place_call(machine, &call, first_event);
    return result;
}

Value api_argument(Machine *machine, const ApiCall *call, size_t index)
{
    return index < call->count ? call->arguments[index]
                               : value_unknown(machine->world, TYPE_SIZE, SYMBOL_UNKNOWN, "a missing argument");
}

const IrNode *api_argument_node(const ApiCall *call, size_t index)
{
    return index < call->count ? call->node->operands[index + 1] : NULL;
}

bool api_returns_aggregate(const ApiCall *call)
{
    return call->count && call->node->type.kind == IR_POINTER && routine_returns_aggregate(call->routine);
}

void api_note_put(Machine *machine, const ApiCall *call, Value pointer, int64_t bytes)
{
    size_t index = 0;
    while (index < call->count &&
           (call->arguments[index].object != pointer.object || call->arguments[index].bits != pointer.bits))
        index++;
    if (!machine->thread && index < call->count)
        access_emit(machine, &(Access){call->node, api_argument_node(call, index), pointer, bytes, .writes = true});
}

void api_put(Machine *machine, const ApiCall *call, Value pointer, IrType type, Value value)
{
    api_note_put(machine, call, pointer, type.size_bytes);
    memory_store(machine->world, pointer, type, value);
}

Value api_success(Machine *machine, const ApiCall *call)
{
    if (api_returns_aggregate(call))
        return call->arguments[0];
    return type_is_integer(call->node->type)
               ? value_nothing(machine->terms)
               : value_unknown(machine->world, call->node->type, SYMBOL_OPEN, "a CUDA call's result");
}

static Value loaded(Machine *machine, const IrNode *load, Value pointer, Value value)
{
    const Object *object = pointer_object(machine->world, pointer);
    return object && object == machine->inputs.arguments
               ? input_argument(machine, pointer.bits)
               : device_property(machine, load, tensor_listed(machine, pointer, value));
}

const Hooks api_hooks = {api_call, eval_vector, loaded};

Modelled api_describe(const char *name)
{
    const ApiModel *model = api_find(name);
    if (!model)
        return (Modelled){0};
    const bool is_cuda = !strncmp(name, "cuda", strlen("cuda")) || model->traits & GIVES_WORK;
    return (Modelled){.model = model,
                      .is_cuda = is_cuda,
                      .gives_work = is_cuda && !(model->traits & ONLY_INFORMS),
                      .waits = strstr(name, "sync") || strstr(name, "bar"),
                      .allocates = model->roles[0] == ARG_BYTES,
                      .releases = model->traits & RELEASES || model->roles[0] == ARG_RELEASED,
                      .releases_all = model->traits & RELEASES_BEYOND,
                      .writes_nothing = model->traits & WRITES_NOTHING || model->roles[0] == ARG_RELEASED,
                      .follows_pointers = model->traits & FOLLOWS_POINTERS,
                      .resets_device = model->traits & RESETS_DEVICE,
                      .sets_device = model->traits & SETS_DEVICE};
}
