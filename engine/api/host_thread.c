#include "engine/api/host_thread.h"

#include "engine/exec/call.h"
#include "engine/memory/memory.h"
#include "engine/memory/object.h"
#include "engine/memory/reach.h"
#include "engine/memory/state.h"
#include "engine/trace/value.h"

#include <string.h>

// Threads that share variables without a race meet in one of these.
static bool lets_threads_meet(const Routine *routine)
{
    static const char *const words[] = {"mutex",   "lock",    "condition_variable", "atomic", "future",  "promise",
                                        "pthread", "sem_",    "semaphore",          "latch",  "barrier", "sleep",
                                        "yield",   "__sync_", "call_once"};
    const IrFunction *function = routine->function;
    if (routine->in_kernel || (function->body && !function->is_system))
        return false;
    for (size_t i = 0; i < COUNT(words); i++)
        if (strstr(function->name, words[i]))
            return true;
    return !function->is_system && !routine->library.model;
}

static bool may_meet_others(Machine *machine, Routine *start, Value argument)
{
    Arena scratch = {0};
    Routines reached = {0};
    bool *seen = ARENA_ARRAY(&scratch, bool, machine->program->routines.count), meets = false;
    routine_reach(&scratch, start, seen, &reached);
    const Objects held = memory_beyond(machine->world, argument, NULL, SIZE_MAX);
    for (size_t i = 0; i < held.count; i++)
        if (held.items[i]->storage->routine)
            routine_reach(&scratch, held.items[i]->storage->routine, seen, &reached);
    for (size_t i = 0; i < reached.count && !meets; i++)
        meets = lets_threads_meet(reached.items[i]);
    arena_release(&scratch);
    return meets;
}

Value thread_run_alone(Machine *machine, const ApiCall *call)
{
    World *world = machine->world;
    const Object *function = pointer_object(world, api_argument(machine, call, 0));
    Routine *start = function ? function->storage->routine : NULL;
    const Value argument = api_argument(machine, call, 1);
    if (!start || machine->thread || may_meet_others(machine, start, argument))
        return value_nothing(machine->terms);
    const State before = state_fork(world);
    const size_t volatile_loads = machine->loops.volatile_loads, first_event = machine->events.count;
    // Each thread has a current device of its own.
    Term *device = ghost_get(world, machine->device.current);
    ghost_set(world, machine->device.current, machine->terms->zero);
    call_routine(machine, NULL, start, &argument, 1);
    // One that polls, or never ends, is waiting for another after all.
    if (!machine_is_live(machine) || machine->loops.volatile_loads != volatile_loads) {
        world->state = before;
        machine->events.count = first_event;
        return value_nothing(machine->terms);
    }
    ghost_set(world, machine->device.current, device);
    return value_of(machine->terms, machine->terms->one);
}
