// The linked program: what each symbol means, and who may call whom. Nothing here changes once it is linked, but for
// what is worked out on first use. The call graph errs towards more calls: a virtual call may go to any overrider of a
// class that is constructed, and a call through a pointer to any function of its type whose address is taken.
#ifndef CUVET_ENGINE_PROGRAM_H
#define CUVET_ENGINE_PROGRAM_H

#include "engine/term/map.h"
#include "ir/ir.h"

typedef struct Unit Unit;
typedef struct Routine Routine;
typedef struct Variable Variable;
typedef LIST(Routine *) Routines;
typedef LIST(Variable *) Variables;

// See engine/exec/slot.h.
typedef enum { SLOT_UNUSED, SLOT_FIXED, SLOT_IN_MEMORY } SlotUse;

// What the call graph must know of a library function's model.
typedef struct {
    const struct ApiModel *model; // NULL when there is none
    bool is_cuda, gives_work, allocates, waits;
    bool releases;         // what its first argument points to
    bool releases_all;     // or anything that this reaches
    bool writes_nothing;   // through its arguments
    bool follows_pointers; // that it finds in memory
    bool sets_device, resets_device;
} Modelled;

struct Routine {
    const IrFunction *function;
    Unit *unit;
    size_t index; // in the program
    Modelled library;
    Routines callees; // every function that its body names, or may call through a pointer
    Routines callers;
    Variables variables;     // that its body names
    SlotUse *slot_uses;      // NULL until it first runs
    struct Effects *effects; // NULL until first asked for
    Routine *first_alike;    // the first one from the same source text, such as a template
    size_t instances;        // in that one: how many there are
    size_t size;             // the nodes of its body, and of each call as if inlined
    bool waits;              // it or a callee may wait for other threads
    bool allocates;          // it or a callee does, as malloc does
    bool takes_slots;        // it or a callee uses the integer that an atomic addition returns
    bool is_address_taken;
    bool is_virtual, is_initialiser;
    bool uses_cuda;    // it or a callee launches, or calls the CUDA runtime
    bool gives_work;   // it or a callee launches, or makes a CUDA call that matters beyond its results
    bool launches;     // it is a kernel, or it or a callee launches
    bool names_launch; // so without any call through a pointer on the way
    bool in_kernel;    // a kernel, or reached from one
};

struct Variable {
    const IrGlobal *global;
    Unit *unit;
    Routine *initialiser;
};

typedef struct {
    Arena arena;
    LIST(Unit *) units;
    Routines routines; // one for each meaning, in the modules' order
    Variables variables;
    Routine *main;
    bool sets_attributes; // some code sets a kernel's attributes
    bool resets_device;
    bool has_per_thread_calls, has_legacy_calls; // by the default stream that they were compiled for
    Map meanings;                                // of FUNCTION and GLOBAL nodes
    Map candidates;                              // of calls and launches through a pointer
    size_t summarising;                          // see engine/program/effects.c
    Routines provisional;
} Program;

void program_link(Program *program, const IrProgram *source, Modelled (*describe)(const char *name));
void program_release(Program *program);
// NULL when the module does not list the symbol.
Routine *program_routine(const Program *program, const IrNode *function);
Variable *program_variable(const Program *program, const IrNode *global);
// What a CALL or LAUNCH whose first operand is no FUNCTION may run, of all that is in view.
Routines program_candidates(const Program *program, const IrNode *call);
// A call that states a fact. The program does not run its arguments.
bool ir_is_assumption(const IrNode *node);
// One of those that comes from cuvet.h.
bool ir_is_annotation(const IrNode *node);
// Whether its first parameter is the address of its result.
bool routine_returns_aggregate(const Routine *routine);
// With per-thread default streams, the toolkit's headers rename the calls that use a stream.
bool function_is_per_thread(const IrFunction *function);
const char *routine_file(const Routine *routine);
// Appends the routine and all that it reaches, as far as `seen`, which has a place for each routine, lacks them.
void routine_reach(Arena *arena, Routine *routine, bool *seen, Routines *out);

#endif
