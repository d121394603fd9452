// The linked program: what each symbol means, and who refers to whom.
#ifndef CUVET_ENGINE_PROGRAM_H
#define CUVET_ENGINE_PROGRAM_H

#include "engine/term/map.h"
#include "ir/ir.h"

typedef struct Unit Unit;

// See engine/exec/slot.h.
typedef enum { SLOT_UNUSED, SLOT_FIXED, SLOT_IN_MEMORY } SlotUse;

// What the call graph must know of a library function's model.
typedef struct {
    const struct ApiModel *model; // NULL when there is none
    bool is_cuda, gives_work, allocates;
} Modelled;

typedef struct Routine {
    const IrFunction *function;
    Unit *unit;
    Modelled library;
    LIST(struct Routine *) callees; // every function that its body names
    LIST(struct Routine *) callers;
    LIST(struct Variable *) variables; // that its body names
    SlotUse *slot_uses;                // NULL until it first runs
    struct Routine *first_alike;       // of a kernel: the first one from the same source text, such as a template
    size_t launched_steps;             // in that one: what all of them have cost since main last began
    size_t visit;
    bool is_heavy;           // a helper or kernel that ran out of steps in one call
    bool has_hidden_effects; // on the device, it can change more than its arguments point to
    bool calls_indirectly;   // it or a callee calls or launches through a pointer
    bool is_address_taken;
    bool uses_cuda;  // it or a callee launches, or calls the CUDA runtime
    bool gives_work; // it or a callee launches, or makes a CUDA call that matters beyond its results
    bool in_kernel;  // a kernel, or reached from one
    bool has_run;
    const char *skipped; // why some way of running it was not followed
} Routine;

typedef struct Variable {
    const IrGlobal *global;
    Unit *unit;
    Routine *initialiser;
} Variable;

typedef LIST(Variable *) Variables;

typedef struct {
    Arena arena;
    LIST(Unit *) units;
    LIST(Routine *) routines; // one for each meaning, in the modules' order
    Variables variables;
    Routine *main;
    bool sets_attributes; // some code calls cudaFuncSetAttribute
    size_t visits;
    Map meanings; // of FUNCTION and GLOBAL nodes
} Program;

void program_link(Program *program, const IrProgram *source, Modelled (*describe)(const char *name));
void program_release(Program *program);
// NULL when the module does not list the symbol.
Routine *program_routine(const Program *program, const IrNode *function);
Variable *program_variable(const Program *program, const IrNode *global);
// Whether its first parameter is the address of its result.
bool routine_returns_aggregate(const Routine *routine);
// The steps that the entries of the routine's file have taken.
size_t *routine_file_steps(const Routine *routine);
const char *routine_file(const Routine *routine);
// Marks the routine, or those that `code` names, and all that they reach. `reason` must outlive the program.
void routine_skip(Routine *routine, const char *reason);
void program_skip(const Program *program, const IrNode *code, const char *reason);

#endif
