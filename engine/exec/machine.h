// The evaluator: runs IR on symbolic memory, both sides of each branch, and leaves a trace of events. The trace covers
// every real run from the entry; what the evaluator does not follow it havocs, and reports. Models of library
// functions reach it through `Hooks`.
#ifndef CUVET_ENGINE_MACHINE_H
#define CUVET_ENGINE_MACHINE_H

#include "engine/memory/world.h"
#include "engine/solve/solver.h"
#include "ir/gpu.h"

typedef struct Frame {
    Call *call;
    Routine *routine;
    Value *slots; // addresses, or the values of fixed slots; empty until first used
    Value old;
    const Path *path; // at the call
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

typedef LIST(struct Cell) Cells;

typedef struct {
    Range at;
    const char *what;
} Cut;

// A function that may be entered in a way that the job has not followed.
typedef struct {
    Routine *routine;
    const char *why;
    bool on_device; // by a kernel's thread
} Opening;

// An address that code which is not followed may have kept.
typedef struct {
    const char *library; // the start of the names of the functions that may use it again
    Value pointer;
    Term *bytes;
    bool read_only;
} Loan;

// What the running kernel has done so far.
typedef struct {
    Launch *launch;
    Term *registers[IR_REGISTERS];
    Object *dynamic_shared, *phase, *warp_phase, *grid_phase;
    LIST(Object *) shared;
    Sharing sharing;
    Map alike_in_warp; // whether all lanes agree on a condition
    bool allocates;
    bool is_hurried; // the kernel is long: probes summarise its calls, and no loop is unrolled
} Thread;

typedef struct Machine Machine;

// What the models of libraries add to the evaluator.
typedef struct {
    Value (*call)(Machine *machine, const IrNode *node, Routine *routine, const Value *arguments, size_t count);
    Value (*vector)(Machine *machine, const IrNode *node);
    // What `load` gives, where memory has `value` at `pointer`.
    Value (*loaded)(Machine *machine, const IrNode *load, Value pointer, Value value);
} Hooks;

typedef struct {
    Term *block_threads, *shared_bytes, *blocks;
} Occupancy;

// Ghost variables: settings of the device that the program can change but not address.
typedef struct {
    Object *heap_limit, *heap_used, *attributes_unknown, *current;
    LIST(const struct Graph *) graphs;
    Object *handles; // of streams and events; see engine/exec/order.c
    size_t handle_count;
    bool is_capturing;
    size_t capture_start; // the first event of the graph being captured
    Site heap_limit_site, late_heap_limit_site;
    Object *peers; // see engine/trace/peers.h
    Site current_site;
    Placing next_launch;
    Term *processors; // NULL until the program asks
    Map occupancies;  // the latest Occupancy of each kernel's object
    Map timers;       // see engine/api/refusals.c
    bool records_any_event, has_refused;
    TermList refusals; // for each refused request for shared memory, whether it is taken to succeed
} Device;

// The command line and the environment.
typedef struct {
    Object *arguments; // argv
    Map argument_texts;
    Term *argument_count;
    bool has_defaults; // the program runs with no arguments and an empty environment
    bool read_environment;
} Inputs;

typedef struct {
    size_t unrolled; // the product of the trip counts being unrolled
    Map memories;
    LIST(Cells) spare_cells; // the lists of finished loops, for the next ones
    size_t volatile_loads;
    size_t exact_steps;   // that the job has spent on running loops round by round
    size_t exact_limit;   // the step at which the loop that is being run so is given up; 0 when none is
    size_t part_shuffles; // how many have been met from which a lane may be missing
} Loops;

typedef struct {
    size_t step_limit;
    size_t hurry_limit;     // past it, calls are summarised by their effects and loops are not unrolled
    size_t kernel_deadline; // SIZE_MAX outside a launch
    size_t kernel_effort_limit;
    size_t launched_steps;
    Map kernel_steps; // of the launches of each kernel and of its template's other instances
    Map hopeless;     // the kernels that are too long even when hurried
    Map heavy;        // the helpers and kernels that ran out of steps
    bool in_helper, helper_gave_up;
    LIST(Cut) cuts;
} Budget;

struct Machine {
    Arena *arena;
    Terms *terms;
    World *world;
    Solver *solver;
    Program *program;
    const Gpu *gpu;
    const Hooks *hooks;
    bool from_main;

    Frame *frame;
    size_t call_depth;
    Thread *thread; // NULL on the host
    LIST(Jump) jumps;
    const IrNode *dropped; // the statement being run, whose result nothing uses

    LIST(Event) events;
    LIST(const Launch *) launches; // those of probes too
    Variables used_variables;
    Map names;         // see Trace
    Map functions;     // the symbols of pure functions
    Map indices[2][3]; // threadIdx and blockIdx by their range, so that equal launches ask equal questions

    Routine *entry;
    bool *has_run; // for each routine
    LIST(Opening) openings;
    LIST(Loan) loans;
    size_t throws; // how often an exception may have been thrown
    size_t tries;  // the try blocks that are being run

    Device device;
    Inputs inputs;
    struct {
        Tensors all;
        Map records, lists; // by the object of a handle, and by that of a list of sizes or strides
    } tensors;
    Loops loops;
    Budget budget;
};

static inline bool machine_is_live(const Machine *machine)
{
    return machine->world->state.path;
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
bool machine_is_hurried(const Machine *machine);
extern const char machine_kernel_spent[];
// Records what the user calls the value, when it is one that terms cannot spell. `text` may be NULL.
void machine_name(Machine *machine, Value value, const char *text);
// What is lost from here on is lost at this node.
void machine_blame(Machine *machine, const IrNode *node);
void machine_open(Machine *machine, Routine *routine, const char *why);
// Records that a budget ran out at `node`.
void machine_cut(Machine *machine, const IrNode *node, const char *what);

#endif
