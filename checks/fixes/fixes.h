// The repairs that rules can offer, each added to the latest finding. An edit is made only when every thread that was
// right still does what it did, in every launch of the trace; when that is in doubt, the finding keeps its advice
// alone.
#ifndef CUVET_CHECKS_FIXES_FIXES_H
#define CUVET_CHECKS_FIXES_FIXES_H

#include "checks/check.h"

// Keeps the threads whose index is `count` or more from an access with one element for each thread of the grid.
void fix_with_guard(Pass *pass, const Event *access, const Argument *count);
// Gives a shared array room for its accesses.
void fix_array_size(Pass *pass, const Event *access);
// Takes the block's index out of a subscript of a shared array.
void fix_with_local_index(Pass *pass, const Event *access);

// Puts a barrier between two accesses. Where there is a place for one, the advice names it.
void fix_with_barrier(Pass *pass, const Event *first, const Event *second);
// Moves a barrier that ends the body of an `if` to just after it.
void fix_by_moving_barrier(Pass *pass, const Event *barrier);
void fix_with_atomic(Pass *pass, const Event *update);

// Frees a device allocation at the end of the block that declares its pointer.
void fix_with_release(Pass *pass, const Event *allocation);
void fix_heap_limit(Pass *pass, const Launch *launch, int64_t mebibytes);
void fix_with_opt_in(Pass *pass, const Event *launch);

void fix_by_widening(Pass *pass, const Wrap *wrap);
// Multiplies the size of an allocation that counts elements.
void fix_count_of_bytes(Pass *pass, const Object *object);

typedef enum {
    SIZEOF_DROP,      // its operand is the size
    SIZEOF_COUNT,     // its operand is the number of elements
    SIZEOF_ELEMENT,   // it should measure one element
    SIZEOF_CONTAINER, // its operand knows the number of elements
    SIZEOF_WHOLE,     // it should be the size of the object `whole`
} SizeofRepair;

// `element` is the ERASE that says what the memory holds; it and `whole` may be NULL.
void fix_sizeof(Pass *pass, Site size_of, const IrNode *element, SizeofRepair repair, const Object *whole);

#endif
