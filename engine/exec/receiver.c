#include "engine/exec/receiver.h"

#include "engine/exec/call.h"
#include "engine/exec/havoc.h"
#include "engine/memory/memory.h"
#include "engine/memory/state.h"

#include <string.h>

enum { MAX_CONSTRUCTORS = 4 };

static const IrSlot *this_of(const Routine *routine)
{
    const IrFunction *function = routine->function;
    const size_t index = routine_returns_aggregate(routine);
    const IrSlot *slot = index < function->parameter_count ? &function->slots[index] : NULL;
    return slot && slot->name && !strcmp(slot->name, "this") && slot->type_text && !function->is_system ? slot : NULL;
}

static const char *class_of(const IrSlot *self)
{
    return self->type_text + (strncmp(self->type_text, "const ", strlen("const ")) ? 0 : strlen("const "));
}

// Its name is "Layer::Layer", or with `prefix` "~", "Layer::~Layer".
static bool is_named_as_class(const Routine *routine, const char *prefix)
{
    const char *name = routine->function->name, *own = strrchr(name, ':');
    if (!own || strncmp(own + 1, prefix, strlen(prefix)) != 0)
        return false;
    const size_t length = strlen(own + 1) - strlen(prefix), before = (size_t)(own - 1 - name);
    return length <= before && !strncmp(own - 1 - length, own + 1 + strlen(prefix), length) &&
           (length == before || own[-2 - (long)length] == ':');
}

// A copy is like its original.
static bool copies(const Routine *constructor, const char *class)
{
    const IrFunction *function = constructor->function;
    const char *given =
        function->parameter_count == 2 && function->slots[1].type_text ? class_of(&function->slots[1]) : "";
    return !strncmp(given, class, strlen(class) - 1) && given[strlen(class) - 1] == '&';
}

typedef LIST(const IrNode *) Members;

static void find_members(Machine *machine, const IrNode *node, Members *found)
{
    const IrNode *base = node->op == IR_FIELD && node->text ? node->operands[0] : NULL;
    if (base && base->op == IR_LOAD && base->operands[0]->op == IR_LOCAL && base->operands[0]->number == 0)
        LIST_PUSH(machine->arena, *found, node);
    for (size_t i = 0; i < node->count; i++)
        find_members(machine, node->operands[i], found);
}

// Code outside the class may set a member too. Members are told apart by name and offset.
static void forget_stored(Machine *machine, Value object, const Members *members, const IrNode *node, bool is_read)
{
    for (size_t i = 0; node->op == IR_FIELD && node->text && !is_read && i < members->count; i++)
        if (members->items[i]->number == node->number && !strcmp(members->items[i]->text, node->text))
            memory_forget_at(machine->world, value_offset(machine->terms, object, node->number), NULL);
    for (size_t i = 0; i < node->count; i++)
        forget_stored(machine, object, members, node->operands[i],
                      node->op == IR_LOAD || node->op == IR_VECTOR_DATA || node->op == IR_VECTOR_SIZE ||
                          (node->op == IR_FIELD && is_read));
}

static void construct(Machine *machine, Routines constructors, Value object)
{
    Terms *terms = machine->terms;
    Term *which = term_variable(terms, SYMBOL_OPEN, (Interval){0, (Wide)constructors.count - 1},
                                "which constructor made the object");
    const State before = state_fork(machine->world);
    State joined = {0};
    for (size_t i = 0; i < constructors.count; i++) {
        machine->world->state = before;
        state_assume(machine->world, term_eq(terms, which, term_constant(terms, i)));
        call_routine(machine, NULL, constructors.items[i], &object, 1);
        state_join(machine->world, joined);
        joined = state_fork(machine->world);
    }
}

void receiver_run_entry(Machine *machine, Routine *entry)
{
    const IrSlot *self = is_named_as_class(entry, "") ? NULL : this_of(entry);
    const Routines all = machine->program->routines;
    Routines constructors = {0}, methods = {0}, outsiders = {0};
    bool all_allocate = self;
    for (size_t i = 0; i < all.count && all_allocate; i++) {
        Routine *routine = all.items[i];
        const IrSlot *own = this_of(routine);
        if (!own || strcmp(class_of(own), class_of(self)) != 0) {
            if (routine->function->body && !routine->function->is_system && !routine->in_kernel)
                LIST_PUSH(machine->arena, outsiders, routine);
        } else if (!is_named_as_class(routine, "")) {
            all_allocate = routine->function->body;
            if (!is_named_as_class(routine, "~"))
                LIST_PUSH(machine->arena, methods, routine);
        } else if (!copies(routine, class_of(self))) {
            all_allocate = routine->function->body && routine->gives_work;
            LIST_PUSH(machine->arena, constructors, routine);
        }
    }
    if (!all_allocate || !constructors.count || constructors.count > MAX_CONSTRUCTORS) {
        call_routine(machine, NULL, entry, NULL, 0);
        return;
    }
    const Value object = value_unknown(machine->world, TYPE_POINTER, SYMBOL_OPEN, "this");
    const Value arguments[] = {value_unknown(machine->world, TYPE_POINTER, SYMBOL_OPEN, "the result"), object};
    construct(machine, constructors, object);
    Members members = {0};
    for (size_t i = 0; i < constructors.count; i++)
        find_members(machine, constructors.items[i]->function->body, &members);
    for (size_t i = 0; i < outsiders.count && machine_is_live(machine); i++)
        forget_stored(machine, object, &members, outsiders.items[i]->function->body, false);
    for (size_t i = 0; i < methods.count && machine_is_live(machine); i++) {
        const size_t skipped = !routine_returns_aggregate(methods.items[i]);
        havoc_effects(machine, methods.items[i], arguments + skipped, COUNT(arguments) - skipped);
    }
    const size_t skipped = !routine_returns_aggregate(entry);
    call_routine(machine, NULL, entry, arguments + skipped, COUNT(arguments) - skipped);
}
