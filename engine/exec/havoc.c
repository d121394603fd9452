// Calls of code that is not in view.
#include "engine/exec/havoc.h"

#include "engine/exec/access.h"
#include "engine/exec/global.h"
#include "engine/exec/order.h"
#include "engine/memory/memory.h"
#include "engine/memory/reach.h"
#include "engine/program/effects.h"
#include "engine/trace/peers.h"

#include <string.h>

static const char called_unseen[] = "it is called from code that is not in view";

// One call.
typedef struct {
    const IrNode *node;
    const IrFunction *function; // NULL when it is not known
    const Value *arguments;
    size_t count;
    bool returns_aggregate;
} Unseen;

static bool starts_with(const char *text, const char *start)
{
    return !strncmp(text, start, strlen(start));
}

static bool is_standard(const IrFunction *function)
{
    return function && (starts_with(function->name, "std::") || starts_with(function->name, "__gnu_cxx::"));
}

static bool runs_kernels(const IrFunction *function)
{
    return function && (starts_with(function->name, "thrust::") || starts_with(function->name, "cub::"));
}

static const IrSlot *parameter_of(const Unseen *call, size_t index)
{
    return call->function && index < call->function->parameter_count ? &call->function->slots[index] : NULL;
}

static const IrNode *node_of(const Unseen *call, size_t index)
{
    return call->node->operands[call->node->count - call->count + index];
}

// NULL for the rest of the object.
static Term *reach_of(Machine *machine, const Unseen *call, size_t index)
{
    const IrSlot *parameter = parameter_of(call, index);
    const bool is_object =
        parameter && (parameter->by_address || (parameter->name && !strcmp(parameter->name, "this")));
    const Wide own_bytes = !is_object                    ? 0
                           : parameter->by_address       ? parameter->size_bytes
                           : is_standard(call->function) ? parameter->element_bytes
                                                         : 0;
    const Wide bytes = own_bytes ? own_bytes : argument_reach_bytes(node_of(call, index), parameter);
    return bytes < WIDE_INFINITY ? term_constant(machine->terms, bytes) : NULL;
}

void havoc_device(Machine *machine)
{
    Terms *terms = machine->terms;
    if (machine->thread)
        return;
    ghost_set(machine->world, machine->device.attributes_unknown, terms->one);
    ghost_set(machine->world, machine->device.peers, peers_all(terms));
    ghost_set(machine->world, machine->device.heap_limit,
              term_fresh(terms, SYMBOL_UNKNOWN, (Interval){0, INT64_MAX}, "a heap limit set elsewhere"));
}

void havoc_globals(Machine *machine)
{
    const Variables *variables = machine_known_variables(machine);
    machine->world->suspecting++;
    for (size_t i = 0; i < variables->count; i++) {
        Variable *variable = variables->items[i];
        const IrGlobal *global = variable->global;
        if (global->is_const || global->storage >= IR_IN_SHARED || global->is_internal ||
            (machine->thread && global->storage != IR_IN_DEVICE && global->storage != IR_IN_MANAGED))
            continue;
        machine->world->steps++;
        memory_forget_reachable(machine->world, value_address(machine->terms, object_of_variable(machine, variable)),
                                NULL, false);
    }
    machine->world->suspecting--;
    havoc_device(machine);
}

// Appends the functions that the code could call through the argument.
static void find_callbacks(Machine *machine, Value pointer, Term *bytes, bool with_virtual, Routines *found)
{
    Objects objects = memory_beyond(machine->world, pointer, bytes, SIZE_MAX);
    Targets targets;
    pointer_targets(machine->world, pointer, &targets);
    for (size_t i = 0; i < targets.count; i++)
        if (targets.items[i].object && targets.items[i].object->storage->routine)
            LIST_PUSH(machine->arena, objects, targets.items[i].object);
    for (size_t i = 0; i < objects.count; i++) {
        Routine *routine = objects.items[i]->storage->routine;
        if (routine && (with_virtual || !routine->is_virtual))
            LIST_PUSH(machine->arena, *found, routine);
    }
}

// Returns whether one of them may free what it is given. The rest of what it does to that is forgotten anyway.
static bool run_callbacks(Machine *machine, Routines callbacks, bool on_device)
{
    bool releases = false;
    for (size_t i = 0; i < callbacks.count; i++) {
        Routine *callback = callbacks.items[i];
        machine_open(machine, callback, called_unseen);
        if (on_device && callback->function->body && !callback->function->is_kernel)
            LIST_PUSH(machine->arena, machine->openings, (Opening){callback, "a library's kernel calls it", true});
        releases |= callback->library.releases;
        if (callback->function->body && !callback->library.model) {
            havoc_effects(machine, callback, NULL, 0);
            if (callback->uses_cuda)
                order_await_all(machine, NULL);
            releases |= routine_effects(machine->program, callback)->released.count > 0;
        }
    }
    return releases;
}

static void release_reachable(World *world, Value pointer, Term *bytes, bool read_only)
{
    const Objects beyond = memory_beyond(world, pointer, bytes, SIZE_MAX);
    for (size_t i = 0; i < beyond.count; i++)
        memory_release(world, beyond.items[i], NULL);
    if (!read_only)
        memory_may_release(world, pointer);
}

void havoc_loans(Machine *machine, const char *library)
{
    // A callback may call code that is not in view in its turn.
    const __typeof__(machine->loans) loans = machine->loans;
    machine->loans.count = 0;
    for (size_t i = 0; i < loans.count && !machine->thread; i++) {
        const Loan *loan = &loans.items[i];
        if (*library && strcmp(library, loan->library) != 0)
            continue;
        Routines callbacks = {0};
        find_callbacks(machine, loan->pointer, loan->bytes, true, &callbacks);
        if (run_callbacks(machine, callbacks, false))
            release_reachable(machine->world, loan->pointer, loan->bytes, loan->read_only);
        memory_forget_reachable(machine->world, loan->pointer, loan->bytes, loan->read_only);
        machine->world->steps++;
    }
    machine->loans = loans;
}

// Who may keep the call's addresses where no argument leads to them: the user's own code, "C" for all C libraries, or
// a C++ library's namespace. NULL for the libraries that keep them only in their objects.
static const char *keeper_of(Machine *machine, const IrFunction *function)
{
    if (!function || machine->thread || is_standard(function) || runs_kernels(function))
        return NULL;
    const char *end = strstr(function->name, "::");
    return !function->is_system ? ""
           : end                ? arena_format(machine->arena, "%.*s", (int)(end - function->name), function->name)
                                : "C";
}

static void lend(Machine *machine, Loan loan)
{
    for (size_t i = 0; i < machine->loans.count; i++) {
        const Loan *known = &machine->loans.items[i];
        if (known->pointer.object == loan.pointer.object && known->pointer.bits == loan.pointer.bits &&
            known->bytes == loan.bytes && known->read_only <= loan.read_only && !strcmp(known->library, loan.library))
            return;
    }
    LIST_PUSH(machine->arena, machine->loans, loan);
}

// The result and a method's object may hold what the other arguments hold, or their addresses.
static void link_holders(Machine *machine, const Unseen *call)
{
    World *world = machine->world;
    const IrSlot *self = parameter_of(call, call->returns_aggregate);
    const bool is_method = self && self->name && !strcmp(self->name, "this") && !self->read_only;
    const bool takes_addresses =
        !is_standard(call->function) || call->returns_aggregate || call->node->type.kind == IR_VOID;
    const size_t holders = call->node->op == IR_OPAQUE ? 1 : (size_t)call->returns_aggregate + is_method;
    for (size_t h = 0; h < holders && h < call->count; h++) {
        Object *holder = pointer_object(world, call->arguments[h]);
        if (!holder || holder->storage->is_const)
            continue;
        const IrSlot *own = parameter_of(call, h);
        if (own && (own->by_address ? own->size_bytes : own->element_bytes) < TYPE_POINTER.size_bytes)
            continue;
        const Interval bytes = memory_span(
            call->arguments[h].marks, call->arguments[h].bits,
            own ? term_constant(machine->terms, own->by_address ? own->size_bytes : own->element_bytes) : NULL);
        for (size_t i = h + 1; i < call->count; i++) {
            const IrSlot *parameter = parameter_of(call, i);
            const Objects held = memory_beyond(world, call->arguments[i], reach_of(machine, call, i), 1);
            for (size_t j = 0; j < held.count; j++)
                object_link(world, holder, bytes, value_address(machine->terms, held.items[j]));
            if (takes_addresses && !(parameter && (parameter->read_only || parameter->by_address)))
                object_link(world, holder, bytes, call->arguments[i]);
        }
    }
}

// A pointer that a thread gives away is an access of bytes that are not known. A reference has been counted as one.
static void count_accesses(Machine *machine, const Unseen *call)
{
    bool is_counted = false;
    for (size_t i = call->returns_aggregate; i < call->count; i++) {
        const IrSlot *parameter = parameter_of(call, i);
        if (term_is_false(call->arguments[i].object))
            continue;
        const Object *object = pointer_object(machine->world, call->arguments[i]);
        const bool is_whole =
            object && object->is_variable && !object->element_bytes && term_is_false(call->arguments[i].bits);
        const bool is_reference = node_of(call, i)->op == IR_TOUCH || (parameter && parameter->by_address);
        is_counted |= !is_whole && !is_reference && !(object && (object->storage->text || object->storage->routine));
        const Objects held = memory_beyond(machine->world, call->arguments[i], reach_of(machine, call, i), 1);
        for (size_t j = 0; j < held.count; j++)
            is_counted |=
                !held.items[j]->storage->is_const && (held.items[j]->element_bytes || !held.items[j]->is_variable);
    }
    if (is_counted || (call->node->op == IR_OPAQUE && call->node->flags & IR_ACCESS))
        access_emit_unknown(machine, call->node);
}

static void forget_arguments(Machine *machine, const Unseen *call)
{
    World *world = machine->world;
    Routines callbacks = {0};
    for (size_t i = call->returns_aggregate; i < call->count; i++)
        find_callbacks(machine, call->arguments[i], reach_of(machine, call, i),
                       call->function && !is_standard(call->function), &callbacks);
    const bool is_users = call->function && !call->function->is_system;
    const bool releases = run_callbacks(machine, callbacks, runs_kernels(call->function)) || is_users;
    const char *keeper = keeper_of(machine, call->function);
    for (size_t i = 0; i < call->count; i++) {
        const IrSlot *parameter = parameter_of(call, i);
        const Value pointer = call->arguments[i];
        const bool read_only = parameter && parameter->read_only;
        Term *bytes = reach_of(machine, call, i);
        if (term_is_false(pointer.object))
            continue;
        if (releases)
            release_reachable(world, pointer, bytes, read_only);
        const size_t depth = callbacks.count || !is_standard(call->function)
                                 ? SIZE_MAX
                                 : !library_stays_inside(call->function, parameter);
        memory_forget_all(world, memory_beyond(world, pointer, bytes, depth));
        if (!read_only)
            memory_forget_at(world, pointer, bytes);
        // A C library keeps an address only along with a function to call.
        if (keeper && (callbacks.count || strcmp(keeper, "C") != 0) && !(parameter && parameter->by_address))
            lend(machine, (Loan){keeper, pointer, bytes, read_only});
        Object *object = pointer_object(world, pointer);
        // Whoever gets a device allocation may keep or free it, and whoever gets shared memory may write it.
        const bool is_kept =
            machine->thread && object && (object->space == SPACE_HEAP || object->space == SPACE_SHARED);
        const bool may_be_result =
            call->node->type.kind == IR_POINTER && !call->returns_aggregate && (i == 0 || !is_standard(call->function));
        if (is_kept || (!read_only && (may_be_result || !call->function)))
            pointer_escape(world, pointer);
    }
    if (keeper)
        havoc_loans(machine, keeper);
}

// The result is a function of the arguments that users choose, so a test of it counts as a test of them.
static Value unseen_result(Machine *machine, const IrNode *node, const Value *arguments, size_t count)
{
    Terms *terms = machine->terms;
    const size_t depth = terms->context.count;
    for (size_t i = 0; i < count; i++)
        if (arguments[i].bits->depends & (SYMBOL_INPUT | SYMBOL_OPEN))
            LIST_PUSH(terms->arena, terms->context, arguments[i].bits);
    const Value value = value_unknown(machine->world, node->type, machine->thread ? SYMBOL_UNKNOWN : SYMBOL_OPEN,
                                      "the result of a call that is not in view");
    terms->context.count = depth;
    const Object *behind = pointer_object(machine->world, value);
    if (behind)
        behind->storage->behind->symbol->may_alias = true;
    return value;
}

// An unknown result that is the same for the same arguments.
static Value pure_result(Machine *machine, const IrNode *node, Routine *routine, const Value *arguments, size_t count)
{
    Term **operands = ARENA_ARRAY(machine->arena, Term *, count);
    const Marks *marks = &no_marks;
    unsigned depends = 0;
    for (size_t i = 0; i < count; i++) {
        operands[i] = arguments[i].bits;
        depends |= operands[i]->depends;
        if (arguments[i].marks->unset || (arguments[i].marks->stray && !marks->unset))
            marks = arguments[i].marks;
    }
    if (node->type.kind == IR_VOID || node->type.kind == IR_POINTER)
        return value_unknown(machine->world, node->type, SYMBOL_UNKNOWN, "a library function's result");
    // A floating-point function of data is as good as data. Other results could be worked out, so they are not free.
    const bool is_data = node->type.kind == IR_FLOAT && depends & SYMBOL_DATA;
    const void *key = (const char *)routine + is_data;
    Symbol *symbol = map_get(&machine->functions, key);
    if (!symbol) {
        symbol = symbol_new(machine->terms, is_data ? SYMBOL_DATA : SYMBOL_UNKNOWN, type_range(node->type),
                            "a library function's result");
        map_put(machine->arena, &machine->functions, key, symbol);
    }
    return (Value){term_apply(machine->terms, symbol, operands, count), machine->terms->zero, marks};
}

static bool has_pointer(const Value *arguments, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (!term_is_false(arguments[i].object))
            return true;
    return false;
}

// Block-wide and warp-wide primitives live in these libraries; the rest of the system's code waits for nobody.
static bool may_synchronise(const IrFunction *function)
{
    static const char *const prefixes[] = {
        "cub::",           "cuda::",          "cooperative_groups::", "nvcuda::",   "__nvvm_bar",
        "__nvvm_mbarrier", "__nvvm_cp_async", "__mbarrier",           "__pipeline", "__cluster"};
    if (!function || !function->is_system)
        return true;
    for (size_t i = 0; i < COUNT(prefixes); i++)
        if (!strncmp(function->name, prefixes[i], strlen(prefixes[i])))
            return strncmp(function->name, "cuda::std::", strlen("cuda::std::")) != 0 ||
                   strstr(function->name, "barrier");
    return false;
}

// The lowering puts a node of its own before a library's wait, and the call itself follows.
static bool stays_in_block(const IrNode *node, const IrFunction *function)
{
    if (!function)
        return node->op == IR_OPAQUE && node->text && !strcmp(node->text, "library synchronisation");
    return starts_with(function->name, "cub::Block") || starts_with(function->name, "cub::Warp") ||
           starts_with(function->name, "nvcuda::") || starts_with(function->name, "__pipeline") ||
           (starts_with(function->name, "cooperative_groups::") && !strstr(function->name, "grid") &&
            !strstr(function->name, "cluster") && !strstr(function->name, "::sync") &&
            !strstr(function->name, "barrier"));
}

Value havoc_unseen(Machine *machine, const IrNode *node, Routine *routine, const Value *arguments, size_t count)
{
    const IrFunction *function = routine ? routine->function : NULL;
    const Unseen call = {node, function, arguments, count, routine && count && routine_returns_aggregate(routine)};
    const bool is_system = function && function->is_system, is_opaque = node->op == IR_OPAQUE;
    const bool synchronises =
        machine->thread && (is_opaque ? node->flags & IR_SYNCHRONISES : may_synchronise(function));
    if (machine->thread && function && strstr(function->name, "fence"))
        machine->thread->launch->may_fence = true;
    if (is_system && !synchronises && count && !has_pointer(arguments, count) &&
        (machine->thread || node->type.kind == IR_FLOAT))
        return pure_result(machine, node, routine, arguments, count);
    machine_blame(machine, node);
    if (machine->thread) {
        count_accesses(machine, &call);
        machine->thread->launch->may_fence |= !stays_in_block(node, function);
    }
    if (!is_opaque)
        order_library_call(machine, node, function, arguments, count);
    link_holders(machine, &call);
    forget_arguments(machine, &call);
    if (!is_system && !is_opaque)
        havoc_globals(machine);
    if (synchronises && stays_in_block(node, function))
        sync_within_block(machine, node);
    else if (synchronises)
        sync_opaque(machine, node, true);
    machine->loops.volatile_loads += machine->thread && function && strstr(function->name, "atomic");
    if (is_opaque)
        return value_unknown(machine->world, node->type, SYMBOL_UNKNOWN,
                             node->text ? node->text : "a construct that is not modelled");
    // A name that is not mangled is a C function's.
    machine->throws += !is_system || starts_with(function->symbol, "_Z");
    return call.returns_aggregate && node->type.kind == IR_POINTER ? arguments[0]
                                                                   : unseen_result(machine, node, arguments, count);
}
