#include "engine/exec/loop.h"
#include "engine/memory/memory.h"

// The one allocation of this round among the choices; `others` gains one for each that is neither it nor an old one.
static void find_fresh(Machine *machine, const Loop *loop, const Cell *cell, Term *id, Object **fresh, size_t *others)
{
    if (id == cell->head.object || *others)
        return;
    if (id->kind == TERM_CHOICE) {
        find_fresh(machine, loop, cell, id->operands[1], fresh, others);
        find_fresh(machine, loop, cell, id->operands[2], fresh, others);
        return;
    }
    Object *object = pointer_object(machine->world, (Value){.object = id});
    if (object && object != cell->renewed && object->id >= loop->first_object && object->size &&
        object->storage->freed && (!*fresh || *fresh == object))
        *fresh = object;
    else
        *others += id != cell->entry.object && (!object || object != cell->renewed);
}

static Term *points_to(Machine *machine, Value pointer, const Object *object)
{
    Targets targets;
    pointer_targets(machine->world, pointer, &targets);
    for (size_t i = 0; i < targets.count; i++)
        if (targets.items[i].object == object)
            return targets.items[i].when;
    return machine->terms->zero;
}

static bool stays_alive(Machine *machine, Value pointer, const Object *object)
{
    Terms *terms = machine->terms;
    return machine_proves(machine, term_not(terms, term_and(terms, points_to(machine, pointer, object),
                                                            ghost_get(machine->world, object->storage->freed))));
}

// The term on the side of each choice that `given` implies.
static Term *under(Machine *machine, Term *given, Term *term)
{
    for (size_t round = 0; round < BUDGET_LOOP_DEPTH; round++) {
        TermList choices = {0};
        term_collect(machine->terms, term, TERM_CHOICE, SYMBOL_ANY, &choices);
        Term *before = term;
        for (size_t i = choices.count; i-- && term == before;)
            for (size_t side = 1; side <= 2 && term == before; side++) {
                Term *test = choices.items[i]->operands[0];
                if (solver_refutes_at_a_glance(machine->solver, given,
                                               side == 1 ? term_not(machine->terms, test) : test))
                    term = term_replace(machine->terms, term, choices.items[i], choices.items[i]->operands[side]);
            }
        if (term == before)
            break;
    }
    return term;
}

bool loop_guess_renewal(Machine *machine, Loop *loop, Cell *cell)
{
    Terms *terms = machine->terms;
    Object *fresh = NULL;
    size_t others = 0;
    find_fresh(machine, loop, cell, cell->next.object, &fresh, &others);
    if (machine->thread || !fresh || others || (cell->objects && !cell->renewed) ||
        !stays_alive(machine, cell->next, fresh) || (cell->renewed && !stays_alive(machine, cell->next, cell->renewed)))
        return false;
    Term *renews = points_to(machine, cell->next, fresh);
    if (loop->renews && loop->renews != renews)
        return false;
    loop->renews = renews;
    if (!loop->renewal) {
        // Neither varies with this loop's rounds: no question relates the heads of two of them.
        Term *ever = loop_unknown(
            machine, symbol_new(terms, SYMBOL_UNKNOWN, (Interval){0, 1}, "whether a loop has allocated a buffer"), NULL,
            0);
        Term *round = loop_unknown(
            machine, symbol_new(terms, SYMBOL_UNKNOWN, loop->iteration->range, "the round that allocated a buffer"),
            NULL, 0);
        loop->has_renewed =
            term_and(terms, loop->iteration,
                     term_is_true(renews) ? renews : term_replace(terms, ever, loop->iteration, terms->zero));
        loop->renewal = term_replace(terms, round, loop->iteration, terms->zero);
    }
    if (!cell->renewed) {
        cell->renewed = object_new(machine->world, fresh->space, NULL, fresh->made);
        cell->renewed->name = fresh->name;
        cell->renewed->element = fresh->element;
        cell->renewed->element_bytes = fresh->element_bytes;
        cell->renewed->size_node = fresh->size_node;
        cell->renewed->storage->freed = object_ghost(machine->world, terms->zero);
        cell->renewed->device = fresh->device;
        cell->objects =
            term_choice(terms, loop->has_renewed, value_address(terms, cell->renewed).object, cell->entry.object);
    }
    cell->renewed->size = term_replace(terms, under(machine, renews, fresh->size), loop->iteration, loop->renewal);
    return true;
}

Term *loop_renewed_form(Machine *machine, const Loop *loop, const Cell *cell)
{
    Terms *terms = machine->terms;
    if (!loop->renews || cell->is_lost ||
        (!term_is_true(loop->renews) &&
         under(machine, term_not(terms, loop->renews), cell->next.bits) != cell->head.bits))
        return NULL;
    Term *set = term_replace(terms, under(machine, loop->renews, cell->next.bits), loop->iteration, loop->renewal);
    return term_choice(terms, loop->has_renewed, set, cell->entry.bits);
}
