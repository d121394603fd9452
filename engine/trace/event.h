// What running a program symbolically leaves behind: a trace of events over objects and terms. All of it is plain data
// that lives until the trace has been judged.
#ifndef CUVET_ENGINE_EVENT_H
#define CUVET_ENGINE_EVENT_H

#include "engine/term/map.h"
#include "engine/term/term.h"
#include "ir/ir.h"

typedef enum {
    SPACE_HOST,
    SPACE_PINNED,
    SPACE_MANAGED,
    SPACE_GLOBAL,
    SPACE_SHARED,
    SPACE_LOCAL,
    SPACE_CONSTANT,
    SPACE_HEAP,
    SPACE_UNKNOWN,
} Space;

// One activation of a function.
typedef struct Call {
    const IrFunction *function;
    Range at; // where the user's code made this call, or the call that led to it
    const struct Call *caller;
    uint64_t key; // alike for the same chain of calls in every run
} Call;

typedef struct {
    const IrNode *node; // NULL for "nowhere"
    Range at;           // the innermost place in the user's code
    const Call *call;
} Site;

typedef struct Object Object;
typedef struct Tensor Tensor;
typedef struct Exchange Exchange;
typedef struct Refusal Refusal;
typedef LIST(Tensor *) Tensors;

// Arithmetic that may not fit its type.
typedef struct Wrap {
    Site site;
    Term *happens, *exact, *wrapped;
    const struct Wrap *earlier;
} Wrap;

// Where a value comes from, as far as the rules care. Any member may be NULL.
typedef struct {
    Term *unset;            // when the value rests on memory that nothing has set
    const Object *variable; // that memory
    const IrNode *unset_load;
    Site size_of;          // a SIZEOF that it was computed from
    Term *measured;        // the value of that SIZEOF's operand
    bool measures_a_size;  // that operand was itself computed from a SIZEOF
    bool measures_a_value; // that operand is a variable that is set once and never addressed, so no memory is for it
    const Wrap *wrap;
    const char *doubt;     // why the term may not cover every value
    const IrNode *element; // the ERASE that says what a void pointer points to
    const IrNode *window;  // the part that a pointer stays in: a WINDOW, or the CALL that cut it from a pool
    Term *window_start, *window_size;
    const Tensor *tensor; // that a pointer was taken from
    const IrNode *null;   // the constant that a null pointer started as
    Term *null_path;      // the way to it, on the host; else NULL
    Term *stray;          // when the value rests on what a shuffle read from a lane that took no part
} Marks;

// A pointer is the id of an object, or a choice between ids, and an offset in `bits`. Id 0 is no object.
typedef struct {
    Term *bits;
    Term *object;
    const Marks *marks; // never NULL
} Value;

struct Object {
    Space space;
    Term *size; // in bytes; NULL when no size is in view
    const char *name;
    int64_t element_bytes; // 0 when not known
    Site made;             // the allocating call; for a variable, `at` is its declarator
    Site released;         // the latest free
    Value size_argument;   // of the allocating call
    const IrNode *size_node, *element;
    Term *exists; // false when the allocation gave null
    Term *device; // that was current when the runtime allocated it; NULL for other memory
    Term *start;  // the low bits of its address, where they are not known and the program has looked at them
    uint32_t alignment_bytes; // that a variable is declared with; see engine/trace/placement.h
    bool is_variable;
    bool is_dynamic_shared;
    bool is_shadow;         // what host code gets when it takes a device variable's address
    bool has_unseen_writes; // code that leaves no event may write it
    bool has_escaped;       // code that was not followed may hold its address
    const Tensor *tensor;   // whose memory it is; may be NULL
    uint32_t id;
    struct Storage *storage; // the engine's own
};

// Bytes of one object, under the condition that the pointer points there.
typedef struct {
    const Object *object; // NULL for a null or invented pointer
    Term *offset, *bytes;
    Term *freed;
    // For the host's pageable memory: when no page of it is registered, and when some byte is not. Else false.
    Term *unmapped, *unregistered;
    bool has_unseen_writes; // by now, code that leaves no event may have written the object
    bool is_guess;          // the pointer may point elsewhere, as an unknown condition decides
    const Marks *marks;     // the pointer's
    const IrNode *node;     // that gave the pointer
} Region;

typedef struct {
    const IrSlot *parameter;
    Value value;
    const Object *object; // NULL unless it is a pointer into one object
    const Object *copy;   // of an aggregate: the thread's own
} Argument;

// A scalar that a launch finds in memory, for a reproducer to put there.
typedef struct {
    const Object *holder;
    Term *offset;
    IrType type;
    Term *bits;
    const Object *target; // of a pointer; NULL when it is null or not known
} Given;

typedef struct Event Event;

// How a launch's blocks must be laid out on the device.
typedef struct {
    Term *cluster[3]; // blocks; NULL without clusters
    bool is_cooperative;
    Term *is_noticed;           // as in a Refusal
    Term *processors;           // the device's, when the program has asked; else NULL
    Term *blocks_per_processor; // that an occupancy query gave for this kernel and block; else NULL
} Placing;

typedef struct Launch {
    Site site; // no node for a kernel with no launch in view
    const IrFunction *kernel;
    struct Routine *routine;  // the engine's own
    const IrFunction *holder; // the innermost running function that names the kernel, or else the kernel
    const char *file;         // the translation unit that defines the kernel
    Term *path;               // the host's
    Value grid[3], block[3], shared_bytes;
    const IrNode *kernel_node, *grid_node, *block_node, *shared_node;
    Term *thread[3], *block_index[3];
    Term *block_size[3];     // as the kernel sees it: the same in a legal launch
    Term *peer_lane;         // a symbol for any other lane of the warp; NULL unless a warp_phase rests on it
    Term *accepted;          // the host's path, and that the shape is legal
    Term *ends;              // the thread reaches the end of the kernel
    size_t outer_iterations; // how many of its events' iterations are the host's
    Term *in_grid;           // the shape is legal, and the thread is part of it
    LIST(Argument) arguments;
    LIST(Given) given;
    bool lacks_some_given;       // there were more than the list takes
    LIST(const Object *) shared; // the static shared variables that it uses
    Term *granted_bytes;         // by cudaFuncSetAttribute; -1 without
    Site granted;
    Term *heap_limit_bytes; // 0 when none was set
    Site heap_limit, late_heap_limit;
    Placing placing;
    Term *device, *peers; // the current one; see engine/trace/peers.h
    Site device_chosen;
    const Event *events; // the thread's, in order
    size_t event_count;
    const struct Launch *previous;
    bool may_fence;   // it has a fence, or code that is not followed
    bool is_checked;  // an error check follows it
    bool is_complete; // no budget ran out in it
} Launch;

typedef enum {
    EVENT_ACCESS,     // `region`, by a load or store
    EVENT_TRANSFER,   // `region`, by a copy or fill
    EVENT_ALLOCATION, // `region` is the whole new object
    EVENT_RELEASE,    // `region`
    EVENT_BARRIER,    // of the block
    EVENT_EXCHANGE,   // a warp-wide operation, or synchronisation that is not modelled
    EVENT_LAUNCH,
    EVENT_ERROR_CHECK,
    EVENT_CALL,      // of the runtime or a library: one that may be refused, or that clears an error
    EVENT_READ_BACK, // `region`, by a load of the host's from pageable memory that a copy has just filled
    EVENT_ORDER,     // `order`; with a `region`, it is a library's work on that
} EventKind;

typedef enum { SIDE_ANY, SIDE_HOST, SIDE_DEVICE } Side;

struct Event {
    EventKind kind;
    Site site;
    const Launch *launch; // that runs this event, or that this event starts
    bool on_device;
    Term *path;
    Term *thread_path;       // the part of it that the host has not settled
    Term *const *iterations; // of the summarised loops around it, outermost first
    size_t iteration_count;

    Region region;
    Term *points_there;       // the part of the path that picks the region among the pointer's targets
    uint32_t alignment_bytes; // ACCESS: what its address must be a multiple of; 0 for nothing
    Term *stray;              // ACCESS: see Marks, of the value that it stores
    bool reads, writes, is_atomic;
    bool is_opaque;    // EXCHANGE: may do anything to shared memory. ACCESS: which bytes it uses is not known
    bool spans_blocks; // BARRIER, EXCHANGE: it may order the threads of different blocks
    bool is_of_block;  // an atomic that is one only within its block
    Term *loaded;      // NULL when not known, and for an atomic whose result is dropped
    Term *grid_phase;  // how many barriers of the grid the thread has passed
    Term *stored;      // NULL when not known; of an atomic addition, what it adds
    Term *phase;       // how many barriers the thread has passed
    Term *warp_phase;  // and how many __syncwarp calls whose mask names the launch's peer_lane
    Side side;         // TRANSFER, RELEASE: the memory that the call expects
    const char *api;   // TRANSFER, ALLOCATION, RELEASE
    Value size;        // TRANSFER: the size argument
    const IrNode *size_node;
    Region other; // TRANSFER: the other end of a copy; no object for a fill
    const char
        *operand; // TRANSFER: NULL unless it is no copy but an operand of a library's work, on a stream not known
    const Exchange *exchange;  // EXCHANGE: NULL unless its mask is known
    const Refusal *refusal;    // CALL: may be NULL
    const struct Order *order; // see engine/trace/order.h; NULL for what the host does itself
};

typedef struct {
    const Event *events;
    size_t count;
    const IrFunction *entry;
    bool from_main;
    Term *argument_count; // argc, or NULL
    Map names;            // of Names, by term; a pointer's is under its object's `exists`
    bool is_for_needs;    // it starts at a function that other jobs have run too, to state needs where they lost track
    bool is_whole;        // every launch on its way was followed
    Tensors tensors;      // the free ones, and those that were allocated
} Trace;

// What the user calls a value, in the outermost function that has a name for it.
typedef struct {
    const char *text;
    size_t call_depth;
} Name;

// NULL when it has none, or was lost on the way from main: a need on that would only say "unknown".
const char *trace_name(const Trace *trace, const Term *term);

// The part of its object that a region must stay in. `size` is NULL when that is the whole.
typedef struct {
    Term *start, *size;
} Window;

Window region_window(const Region *region);

#endif
