// What the parts of loop analysis share.
//
// A loop is first probed: one round runs with a placeholder in everything that the loop changes. How the round turns
// placeholders into next values gives each a closed form in the iteration count. The body then runs once, for any
// iteration. Short loops that have no good closed forms are unrolled instead.
#ifndef CUVET_ENGINE_LOOP_H
#define CUVET_ENGINE_LOOP_H

#include "engine/exec/machine.h"

#define LOOP_MAX_ITERATIONS ((Wide)1 << 40)

typedef enum { FORM_OPEN, FORM_SAME, FORM_AFFINE, FORM_TOGGLE, FORM_LATEST, FORM_UNKNOWN } Form;

// Memory that the loop changes: a scalar, or a stretch of an object when it has no type.
typedef struct Cell {
    Write place;
    bool is_written; // by the latest probe
    Value entry, head, next;
    Term *was_unset; // the placeholder for "still not set"
    Term *objects;   // what a pointer is taken to point into at the head of a round; NULL for what it did at entry
    bool is_lost;    // no such guess held
    Object *renewed; // stands for the buffer that an earlier round allocated for it
    Form form;
    Term *step;
    Value closed; // at the head of round `iteration`
} Cell;

// One run of condition, body and step. The state that goes round again is left as the current one.
typedef struct {
    State exit;   // where the loop's own condition fails
    Term *tested; // that condition, when it comes before the body
} Round;

// What is kept of one loop from one run to the next. Equal symbols make equal terms, whose answers are remembered.
typedef struct {
    Writes written;
    Term *iteration;
    TermList placeholders;
    size_t used_placeholders;
} LoopMemory;

typedef struct {
    const IrNode *node;
    LoopMemory *memory;
    State entry;
    uint32_t first_object; // objects from this id on are made inside the loop
    size_t first_step;
    Term *iteration; // the probe's
    Cells cells;

    // What the probe saw.
    Term *tested, *goes_on;
    bool shuffles_in_part; // a lane may be missing from a shuffle in it
    bool has_jumps, loads_data, spins, launches, launch_varies;
    bool takes_slots; // a kernel that it launches does, from a counter that may go on from the round before

    Term *renews;      // the round gives some pointers new buffers
    Term *has_renewed; // an earlier round did
    Term *renewal;     // the latest such round

    // The summary, in terms of `iteration`.
    Term *reached; // given that the loop's condition is tested too
    Term *count;   // of whole rounds
    Wide last_iteration;
    Symbol *unknown_count; // NULL when the count is exact
    bool is_irregular;     // the count is unknown for another reason than data
    bool wraps;            // a counter leaves its type in the last iteration
} Loop;

// Goes on where the condition, which it returns, holds.
Term *loop_test(Machine *machine, const IrNode *node, Round *round);
void loop_summarise(Machine *machine, const Loop *loop);
// In engine/exec/loop_exact.c: after the summary, which has left the events and jumps from these on, tries for a better
// state. The second runs a loop inside such a try.
void loop_refine(Machine *machine, const Loop *loop, size_t first_event, size_t first_jump, bool has_lost_array);
void loop_run_exactly(Machine *machine, const IrNode *node);
void loop_run_round(Machine *machine, const IrNode *node, Round *round);
void loop_push_iteration(Machine *machine, Term *iteration);
void loop_pop_iteration(Machine *machine);
// Fills `cells` and what the probe saw, and leaves the machine as it was. False when a budget ran out.
bool loop_probe(Machine *machine, Loop *loop);
// Gives the cells with exact closed forms theirs, in engine/exec/loop_forms.c; then the others theirs.
void loop_find_exact_forms(Machine *machine, Loop *loop);
void loop_find_other_forms(Machine *machine, Loop *loop);
// Buffers that some rounds replace, in engine/exec/loop_renewal.c. At the head of a round, such a pointer and all that
// is set along with it are as at entry, or as one same earlier round left them. So their relations are kept.
// False when the cell, whose round has just been probed, is no such pointer.
bool loop_guess_renewal(Machine *machine, Loop *loop, Cell *cell);
// What a variable that is set along with them holds; NULL for any other.
Term *loop_renewed_form(Machine *machine, const Loop *loop, const Cell *cell);
// Fills the summary from the exact forms.
void loop_find_count(Machine *machine, Loop *loop);
// Each placeholder that has a closed form, with that form.
Bindings loop_closed_forms(Machine *machine, const Loop *loop);
// Each placeholder with its value at entry.
Bindings loop_entry_values(Machine *machine, const Loop *loop);
// `term` without the wrap-arounds that depend on the iteration. `fits` gains the condition that none happens.
Term *loop_unwrap(Machine *machine, const Loop *loop, Term *term, Term **fits);
// A new symbol that varies with the loops around, with `iteration`, and between threads if `source` does.
Term *loop_unknown(Machine *machine, Symbol *symbol, Term *iteration, unsigned source_depends);

static inline bool cell_is_scalar(const Cell *cell)
{
    return cell->place.type.kind != IR_VOID;
}

#endif
