// Models of the CUDA runtime, the device library and the C library. Each function is a row of a table.
#ifndef CUVET_ENGINE_API_H
#define CUVET_ENGINE_API_H

#include "engine/exec/machine.h"

// What an argument of a call that allocates, copies, fills or frees is for.
typedef enum {
    ARG_NONE,
    ARG_ALLOCATED, // receives the new pointer; without one, the call returns it
    ARG_BYTES,
    ARG_ROWS, // multiplies the bytes
    ARG_PITCH_RESULT,
    ARG_RELEASED,
    ARG_TARGET,
    ARG_SOURCE,
    ARG_TARGET_SYMBOL,
    ARG_SOURCE_SYMBOL,
    ARG_SYMBOL_OFFSET,
    ARG_TARGET_PITCH,
    ARG_SOURCE_PITCH,
    ARG_FILL,
    ARG_DIRECTION,
    ARG_ROLES,
} ArgumentRole;

// What a summary of a caller must know.
typedef enum {
    ONLY_INFORMS = 1 << 0,     // it gives the rules nothing but its results
    WRITES_NOTHING = 1 << 1,   // through its arguments
    FOLLOWS_POINTERS = 1 << 2, // that it finds in memory
    RELEASES = 1 << 3,         // what its first argument points to
    RELEASES_BEYOND = 1 << 4,
    SETS_DEVICE = 1 << 5,
    RESETS_DEVICE = 1 << 6,
    GIVES_WORK = 1 << 7, // to the device, although it is no call of the runtime
} ApiTrait;

typedef struct ApiModel ApiModel;

typedef struct {
    const IrNode *node;
    Routine *routine;
    const ApiModel *model;
    const Value *arguments;
    size_t count;
} ApiCall;

struct ApiModel {
    const char *name; // a final '*' matches any ending
    Value (*run)(Machine *machine, const ApiCall *call);
    uint8_t roles[8];
    Space space;
    int64_t code;    // the model's own
    unsigned traits; // ApiTrait
};

// A row with no roles.
#define API_ROW(name, run, code) {name, run, {0}, SPACE_UNKNOWN, code, 0}
#define API_ROW_WITH(name, run, code, traits) {name, run, {0}, SPACE_UNKNOWN, code, traits}

// Each ends with a row that has no name. The first row that matches counts.
extern const ApiModel api_memory[], api_mapping[], api_graph[], api_intrinsics[], api_runtime[], api_device[],
    api_library[], api_string[], api_tensor[], api_tensor_views[], api_work[], api_placing[];

// NULL when there is no model.
const ApiModel *api_find(const char *name);
Modelled api_describe(const char *name);
extern const Hooks api_hooks;
Value eval_vector(Machine *machine, const IrNode *node);
// A missing argument is unknown, and has no node.
Value api_argument(Machine *machine, const ApiCall *call, size_t index);
const IrNode *api_argument_node(const ApiCall *call, size_t index);
// Then the first argument is the address for the result.
bool api_returns_aggregate(const ApiCall *call);
// The call hands back a result through one of its pointer arguments, which is a write like any other.
void api_put(Machine *machine, const ApiCall *call, Value pointer, IrType type, Value value);
// The event alone, for a result that is no scalar.
void api_note_put(Machine *machine, const ApiCall *call, Value pointer, int64_t bytes);
// The result of a CUDA call that succeeds.
Value api_success(Machine *machine, const ApiCall *call);

// What a load from argv gives, at this offset.
Value input_argument(Machine *machine, Term *offset);
// The size or stride of a tensor that a load has read at `pointer`, if it has; else `value`.
Value tensor_listed(Machine *machine, Value pointer, Value value);
// The member of cudaDeviceProp that `load` has read, if it has; else `value`.
Value device_property(Machine *machine, const IrNode *load, Value value);

#endif
