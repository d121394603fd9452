// Which iterations of a loop happen, and how many.
#include "engine/exec/loop.h"
#include "engine/memory/object.h"
#include "engine/memory/state.h"
#include "engine/trace/value.h"

// What some of the conditions for going round again say.
typedef struct {
    Term *count;   // the first iteration in which one of them fails; NULL for never
    Term *reached; // they held in all earlier iterations
    Term *holds;   // those that the two above cover, in this iteration
    Term *fits;    // nothing in those wraps around
    Term *inexact; // the others
} Guards;

static void limit_count(Terms *terms, Guards *guards, Term *count)
{
    guards->count = guards->count ? term_min(terms, guards->count, count) : count;
}

// Handles start + step * iteration <= 0, which changes at most once.
static bool add_inequality(Machine *machine, const Loop *loop, Guards *guards, Term *condition, bool is_retested)
{
    Terms *terms = machine->terms;
    Term *start, *step, *at_first = term_replace(terms, condition, loop->iteration, terms->zero);
    Term *is_first = term_not(terms, loop->iteration);
    if (at_first != condition && (condition->kind != TERM_AT_MOST_ZERO ||
                                  !term_split(terms, condition->operands[0], loop->iteration, &start, &step)))
        return false;
    if (at_first == condition || machine_proves(machine, term_le(terms, step, terms->zero))) {
        if (!term_is_true(at_first))
            limit_count(terms, guards,
                        term_choice(terms, at_first, term_constant(terms, LOOP_MAX_ITERATIONS), terms->zero));
        if (!is_retested || at_first != condition)
            guards->reached = term_and(terms, guards->reached, term_or(terms, is_first, at_first));
        return true;
    }
    if (!machine_proves(machine, term_lt(terms, terms->zero, step)))
        return false;
    Term *count = term_plus(terms, term_div(terms, term_times(terms, start, -1), step), 1);
    limit_count(terms, guards, term_max(terms, count, terms->zero));
    Term *before = term_le(terms, term_sub(terms, condition->operands[0], step), terms->zero);
    if (!is_retested)
        guards->reached =
            term_and(terms, guards->reached,
                     term_le(terms, start, step) == terms->one ? before : term_or(terms, is_first, before));
    return true;
}

// Handles start + step * iteration != 0.
static bool add_disequality(Machine *machine, const Loop *loop, Guards *guards, Term *condition)
{
    Terms *terms = machine->terms;
    Term *start, *step;
    if (condition->kind != TERM_NOT || condition->operands[0]->kind != TERM_IS_ZERO ||
        !term_split(terms, condition->operands[0]->operands[0], loop->iteration, &start, &step) ||
        !term_is_constant(step) || !step->constant)
        return false;
    Term *distance = term_times(terms, start, step->constant < 0 ? 1 : -1),
         *size = term_constant(terms, wide_abs(step->constant));
    Term *hits =
        term_and(terms, term_le(terms, terms->zero, distance), term_not(terms, term_mod(terms, distance, size)));
    Term *count = term_div(terms, distance, size);
    if (!machine_proves(machine, hits))
        count = term_choice(terms, hits, count, term_constant(terms, LOOP_MAX_ITERATIONS));
    limit_count(terms, guards, count);
    guards->reached = term_and(terms, guards->reached, term_le(terms, loop->iteration, count));
    return true;
}

static void add_guard(Machine *machine, const Loop *loop, Guards *guards, Term *condition, bool is_retested)
{
    Terms *terms = machine->terms;
    Term *fits = terms->one;
    Term *plain = condition->depends & SYMBOL_DATA && condition->kind != TERM_AT_MOST_ZERO
                      ? condition
                      : loop_unwrap(machine, loop, condition, &fits);
    if (add_inequality(machine, loop, guards, plain, is_retested && plain == condition) ||
        add_disequality(machine, loop, guards, plain)) {
        guards->holds = term_and(terms, guards->holds, plain);
        guards->fits = term_and(terms, guards->fits, fits);
    } else {
        guards->inexact = term_and(terms, guards->inexact, condition);
    }
}

static bool has_access(const IrNode *node)
{
    for (size_t i = 0; i < node->count; i++)
        if (has_access(node->operands[i]))
            return true;
    return node->flags & IR_ACCESS;
}

static void doubt_counters(Machine *machine, Loop *loop)
{
    for (size_t i = 0; i < loop->cells.count; i++)
        if (loop->cells.items[i].form == FORM_AFFINE && !loop->cells.items[i].place.object->storage->is_ghost)
            value_mark(machine->terms, &loop->cells.items[i].closed)->doubt = "a loop's counter may wrap around";
}

// Keeps the iterations to those in which the counter fits. The round after that is followed too where it shows a common
// fault: an unsigned counter that passes zero, or a 32-bit one on its way to a 64-bit bound that is fixed
// or a tensor's.
static void follow_to_limit(Machine *machine, Loop *loop, Cell *cell, Guards *head, bool is_endless, Term *stays,
                            Term *goes_on)
{
    Terms *terms = machine->terms;
    const Interval type = type_range(cell->place.type);
    const Wrap *step = cell->next.marks->wrap;
    Term *exact = cell->closed.bits;
    const bool passes_zero = cell->place.type.kind == IR_UNSIGNED && cell->step->range.high < 0;
    const unsigned others = goes_on->depends & ~(SYMBOL_THREAD | SYMBOL_BLOCK | SYMBOL_ITERATION | SYMBOL_DEVICE);
    const bool passes_top =
        step && cell->step->range.low > 0 && machine->thread &&
        (!others || (others == SYMBOL_INPUT && machine->tensors.all.count &&
                     !machine_proves(machine, term_or(terms, term_not(terms, goes_on),
                                                      term_le(terms, exact, term_constant(terms, type.high))))));
    Term *fits = passes_zero  ? term_le(terms, terms->zero, exact)
                 : passes_top ? term_le(terms, exact, term_constant(terms, type.high))
                              : stays;
    Guards range = {.reached = terms->one};
    if (!add_inequality(machine, loop, &range, fits, false) || !range.count)
        return;
    head->reached = term_and(terms, head->reached, range.reached);
    if (passes_zero || passes_top || is_endless)
        limit_count(terms, head, range.count);
    if (!passes_zero && !passes_top)
        return;
    // The loop's own test may hold again after the wrap, so it no longer implies that it held before.
    Term *held = term_replace(terms, head->holds, loop->iteration, term_plus(terms, loop->iteration, -1));
    head->reached = term_and(terms, head->reached, term_or(terms, term_not(terms, loop->iteration), held));
    loop->wraps = true;
    cell->closed.bits = term_wrap(terms, exact, type);
    if (!passes_top)
        return;
    const Wrap *wrap = arena_copy(
        machine->arena, &(Wrap){step->site, term_not(terms, fits), exact, cell->closed.bits, NULL}, sizeof(Wrap));
    // A signed counter that has wrapped may fail the loop's test, so the step that wraps counts in the round before.
    Term *next = term_add(terms, exact, cell->step);
    const Wrap last_step = {step->site, term_and(terms, fits, term_lt(terms, term_constant(terms, type.high), next)),
                            next, term_wrap(terms, next, type), wrap};
    value_mark(terms, &cell->closed)->wrap = cell->place.type.kind == IR_SIGNED && !loop->has_jumps
                                                 ? arena_copy(machine->arena, &last_step, sizeof last_step)
                                                 : wrap;
}

// The forms above count without limit. Where a counter can leave its type, the loop is followed only that far.
static void check_overflow(Machine *machine, Loop *loop, Guards *head, const Guards *body)
{
    Terms *terms = machine->terms;
    Term *reached = term_and(terms, head->reached, body->reached);
    Term *goes_on = term_and(terms, reached, term_and(terms, head->holds, body->holds));
    Term *fits = term_and(terms, head->fits, body->fits);
    if (!machine->world->probing && !machine_proves(machine, term_or(terms, term_not(terms, reached), fits))) {
        doubt_counters(machine, loop);
        head->reached = term_and(terms, head->reached, term_or(terms, term_not(terms, loop->iteration), fits));
    }
    for (size_t i = 0; i < loop->cells.count; i++) {
        Cell *cell = &loop->cells.items[i];
        if (cell->form != FORM_AFFINE || !type_is_integer(cell->place.type) || cell->place.object->storage->is_ghost)
            continue;
        const Interval type = type_range(cell->place.type);
        Term *stays = term_within(terms, term_add(terms, cell->closed.bits, cell->step), type);
        if (cell->step->range.low >= 0 || cell->step->range.high <= 0)
            stays = term_within(terms, term_add(terms, cell->closed.bits, cell->step),
                                cell->step->range.low >= 0 ? (Interval){-WIDE_INFINITY, type.high}
                                                           : (Interval){type.low, WIDE_INFINITY});
        if (machine->world->probing || machine_proves(machine, term_or(terms, term_not(terms, goes_on), stays)))
            continue;
        if (!term_mentions(terms, loop->goes_on, cell->head.bits) && (head->count || body->count)) {
            cell->closed.bits = term_wrap(terms, cell->closed.bits, type);
            continue;
        }
        doubt_counters(machine, loop);
        follow_to_limit(machine, loop, cell, head, !head->count && !body->count, stays, goes_on);
    }
}

static bool mentions_placeholder(Machine *machine, const Loop *loop, Term *term)
{
    for (size_t i = 0; i < loop->cells.count; i++) {
        const Cell *cell = &loop->cells.items[i];
        if (cell_is_scalar(cell) && cell->place.type.kind != IR_FLOAT &&
            term_mentions(machine->terms, term, cell->head.bits))
            return true;
    }
    return false;
}

// The SymbolKinds that decide `condition`, through the cells that it mentions too.
static unsigned deciders(Machine *machine, const Loop *loop, Term *condition)
{
    unsigned depends = condition->depends;
    for (size_t i = 0; i < loop->cells.count; i++) {
        const Cell *cell = &loop->cells.items[i];
        if (!cell_is_scalar(cell) || !term_mentions(machine->terms, condition, cell->head.bits))
            continue;
        depends |= cell->entry.bits->depends | cell->next.bits->depends;
        if (mentions_placeholder(machine, loop,
                                 term_replace(machine->terms, cell->next.bits, cell->head.bits, cell->entry.bits)))
            depends |= SYMBOL_THREAD;
    }
    return depends;
}

static void add_unknown_count(Machine *machine, Loop *loop, Term *inexact)
{
    Terms *terms = machine->terms;
    const bool on_data = inexact->depends & SYMBOL_DATA || (loop->loads_data && !(inexact->depends & SYMBOL_UNKNOWN));
    const bool is_free = on_data && !loop->spins && !mentions_placeholder(machine, loop, inexact);
    loop->is_irregular = !(inexact->depends & SYMBOL_DATA);
    loop->unknown_count = symbol_new(terms, is_free ? SYMBOL_DATA : SYMBOL_UNKNOWN,
                                     (Interval){0, loop->count->range.high}, "how often a loop runs");
    loop->unknown_count->is_trip_count = true;
    Term *unknown = loop_unknown(machine, loop->unknown_count, NULL, deciders(machine, loop, inexact));
    loop->reached = term_and(terms, loop->reached, term_le(terms, loop->iteration, unknown));
    loop->count = term_min(terms, loop->count, unknown);
}

void loop_find_count(Machine *machine, Loop *loop)
{
    Terms *terms = machine->terms;
    const Bindings forms = loop_closed_forms(machine, loop);
    Guards head = {NULL, terms->one, terms->one, terms->one, terms->one}, body = head;
    const bool is_simple = !has_access(loop->node->operands[0]);
    for (size_t i = 0; i < term_conjunct_count(loop->goes_on); i++) {
        Term *conjunct = term_conjunct(loop->goes_on, i);
        const bool at_head = term_has_conjunct(loop->tested, conjunct);
        Term *closed = term_substitute(terms, conjunct, forms.items, forms.count);
        for (size_t j = 0; j < term_conjunct_count(closed); j++)
            add_guard(machine, loop, at_head ? &head : &body, term_conjunct(closed, j), at_head && is_simple);
    }
    Guards retested = head;
    check_overflow(machine, loop, &head, &body);
    Term *unlimited = term_constant(terms, LOOP_MAX_ITERATIONS);
    Term *head_count = head.count ? head.count : unlimited, *body_count = body.count ? body.count : unlimited;
    // When the body leaves only by ending the program, code after the loop can take it that it never did.
    const bool body_exits = loop->has_jumps || loop->node->flags & IR_BODY_FIRST;
    loop->count = !body_exits || !body.count ? head_count
                  : head.count               ? term_min(terms, head_count, body_count)
                                             : body_count;
    loop->reached = term_and(terms, head.reached, body.reached);
    const bool skips_last = is_simple && !loop->wraps && retested.count;
    loop->last_iteration = wide_max(
        wide_min(wide_min(head_count->range.high - skips_last, body_count->range.high), LOOP_MAX_ITERATIONS), 0);
    Term *inexact = body_exits ? term_and(terms, head.inexact, body.inexact) : head.inexact;
    if (!term_is_true(inexact)) {
        add_unknown_count(machine, loop, inexact);
    } else if (!term_is_true(body.inexact) && (machine->thread || !head.count)) {
        Term *survived =
            loop_unknown(machine, symbol_new(terms, SYMBOL_UNKNOWN, (Interval){0, 1}, "an assertion in a loop"),
                         loop->iteration, SYMBOL_THREAD);
        loop->reached = term_and(terms, loop->reached, term_or(terms, term_not(terms, loop->iteration), survived));
    }
}
