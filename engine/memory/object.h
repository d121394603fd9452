// Objects: making them, finding them, and which ones a pointer may mean.
#ifndef CUVET_ENGINE_OBJECT_H
#define CUVET_ENGINE_OBJECT_H

#include "engine/budget.h"
#include "engine/memory/world.h"

typedef struct {
    Object *target;
    Interval bytes; // where the pointer to it was stored
} Link;

typedef struct Storage {
    Content *initial; // what it holds while the state has nothing for it
    Term *behind;     // the unknown pointer that it lies behind, if it does
    bool is_ancient;  // it existed before the entry began, whenever the engine first met it
    bool is_ghost;
    enum { WAITS_NONE, WAITS_OF_BLOCK, WAITS_OF_WARP, WAITS_OF_GRID } counts_waits; // a ghost of a thread
    bool is_const;
    bool stands_for_many; // the allocations of all rounds of a loop
    bool is_touched;      // a pointer to it has been used since this was last cleared
    bool is_parked;       // an allocation that the whole block can reach
    bool is_wild;         // may be any object that has escaped
    bool holds_integers;  // or pointers: something other than floating-point data has been stored in it
    bool holds_reals;
    bool holds_elements;   // a thread has copied from a buffer into it
    Object *freed;         // a ghost; NULL for what cannot be freed
    Object *registered[2]; // ghosts: the first byte that cudaHostRegister covers, and the one after the last
    size_t registrations;
    const struct Graph *graph; // when it is a captured graph
    bool has_ended;            // a local of a device function that has returned
    bool is_remote;            // another block's shared memory, whose races are not modelled
    bool is_annotated;         // its size is the user's word
    bool has_spare_room;       // a vector's buffer, which may be larger than its size here
    const Content *read_back;  // of pageable memory: what it held after the latest copy from the device
    Object *original;          // of a shadow
    Object *granted;           // of a kernel: a ghost for its shared-memory opt-in
    const Site *granted_site;
    const IrSlot *slot; // when it is a local variable
    Routine *routine;   // when it is a function
    const char *text;   // when it is a string literal
    Term *argument;     // when it is a string of argv: its position
    LIST(Link) links;   // every object that it has ever held a pointer to
    size_t visit;
    size_t last_read, last_index_stored; // steps
} Storage;

typedef struct {
    Object *object; // NULL for a null or invented pointer
    Term *when;
    Term *offset;
} Target;

typedef struct {
    Target items[BUDGET_POINTER_TARGETS];
    size_t count;
} Targets;

// `size` may be NULL. Its contents are data that nothing is known about.
Object *object_new(World *world, Space space, Term *size, Site made);
// The memory behind an unknown pointer, alike for the same symbol.
Object *object_behind(World *world, Term *symbol);
Object *object_of_routine(World *world, Routine *routine);
Object *object_of_literal(World *world, const IrNode *string);

// A new value that varies with the context. `why` is for the user.
Value value_unknown(World *world, IrType type, SymbolKind kind, const char *why);
// What a symbol's term stands for: itself, or for a pointer, memory of its own that exists when the term is not zero.
Value value_of_symbol(World *world, IrType type, Term *symbol);
// The range for a symbol that value_of_symbol will get.
Interval value_symbol_range(IrType type);

// The symbols that a value which a block shares may depend on.
TermList world_block_context(World *world);

// No other thread can touch it.
bool object_is_private(const World *world, const Object *object);
// It is what a parameter of the job's entry points to. `object` may be NULL.
bool object_is_parameter(const Object *object);
// An unknown pointer that may point to an object which has escaped.
bool object_may_alias(const Object *object);
void pointer_escape(World *world, Value pointer);
void object_escape(World *world, Object *object);
// Notes that `holder` has the pointer `value` somewhere in `bytes`.
void object_link(World *world, Object *holder, Interval bytes, Value value);

void pointer_targets(World *world, Value pointer, Targets *out);
// NULL unless there is exactly one.
Object *pointer_object(const World *world, Value pointer);

#endif
