// The symbolic machine that runs one entry of a program. Private to the engine.
#ifndef CUVET_ENGINE_MACHINE_H
#define CUVET_ENGINE_MACHINE_H

#include "engine/memory/scratch.h"
#include "engine/program/program.h"
#include "engine/solve/solver.h"
#include "engine/trace/event.h"
#include "ir/gpu.h"

typedef struct Content Content;
typedef struct Path Path;

// Copy one only through state_fork. No path means that control cannot be here.
typedef struct {
    Path *path;
    struct Shelf *memory;
} State;

typedef struct Frame {
    Call *call;
    Routine *routine;
    Value *slots; // addresses, or the values of fixed slots; empty until first used
    Value old;
    struct Frame *caller;
} Frame;

// Control on its way to the end of a block or function.
typedef struct {
    const Frame *frame;
    int64_t label;
    State state;
    Value value;
} Jump;

#define LABEL_RETURN INT64_MIN

// A change to memory: one scalar at a fixed place when it has a type, else anything within the bytes.
typedef struct {
    Object *object;
    Interval bytes;
    IrType type;
} Write;

typedef LIST(Write) Writes;
typedef LIST(struct Cell) Cells;

typedef struct {
    Range at;
    const char *what;
} Cut;

// What the running kernel has done so far.
typedef struct {
    Launch *launch;
    Term *registers[IR_REGISTERS];
    Object *dynamic_shared, *phase, *warp_phase;
    LIST(Object *) shared;
    Writes written; // memory that other threads see, one entry for each object
    Writes trusted; // reads of such memory that found what the host had put there
    bool allocates;
    LIST(Object *) parked;  // allocations whose address is in shared memory
    bool passes_on_unknown; // it frees or publishes a pointer that may be one of those
} Thread;

typedef struct Machine {
    Arena arena;
    Scratch scratch;
    Terms *terms;
    Solver *solver;
    Program *program;
    const Gpu *gpu;
    bool from_main;

    State state;
    uint32_t epoch;
    Frame *frame;
    size_t call_depth;
    Thread *thread; // NULL on the host
    LIST(Jump) jumps;
    LIST(Event) events;
    LIST(const Launch *) launches; // those of probes too
    TermList iterations;

    LIST(Object *) objects;
    LIST(Object *) escaped;
    Variables used_variables;
    Map known_objects; // by variable, routine, literal or unknown pointer
    Map functions;     // the symbols of pure functions
    Writes journal;    // kept while `journalling`
    size_t journalling;
    size_t probing;  // events are going to be dropped
    size_t unrolled; // the product of the trip counts being unrolled
    Map loop_memories;
    LIST(Cells) spare_cells; // the lists of finished loops, for the next ones
    size_t data_loads, volatile_loads;

    // Ghost variables: state of the device that the program can change but not address.
    Object *heap_limit, *heap_used, *attributes_unknown;
    Site heap_limit_site, late_heap_limit_site;
    TermList refusals; // for each refused request for shared memory, whether it is taken to succeed
    Object *arguments; // argv
    Map argument_texts;
    Term *argument_count;
    bool has_defaults; // it runs with no arguments and an empty environment
    bool read_environment;
    const IrNode *dropped; // the statement being run, whose result nothing uses
    Map indices[2][3];     // threadIdx and blockIdx by their range, so that equal launches ask equal questions

    size_t steps, step_limit;
    size_t helper_deadline, kernel_deadline; // SIZE_MAX outside a helper, and outside a launch
    bool constants_hold_pointers;
    LIST(Cut) cuts;
} Machine;

static inline bool machine_is_live(const Machine *machine)
{
    return machine->state.path;
}

// Without main, nothing is known of a variable that has not been used yet.
static inline const Variables *machine_known_variables(const Machine *machine)
{
    return machine->from_main ? &machine->program->variables : &machine->used_variables;
}

Site machine_site(const Machine *machine, const IrNode *node);
// The new event is valid until the next one.
Event *machine_emit(Machine *machine, EventKind kind, const IrNode *node);
// Whether the condition is sure to hold here, by cheap means.
bool machine_proves(Machine *machine, Term *condition);
bool machine_is_spent(const Machine *machine);
extern const char machine_kernel_spent[];
// Records that a budget ran out at `node`.
void machine_cut(Machine *machine, const IrNode *node, const char *what);

#endif
