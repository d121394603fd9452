// What a call may change, worked out from the function's text alone. It stands in for a call that is not run.
#ifndef CUVET_ENGINE_EFFECTS_H
#define CUVET_ENGINE_EFFECTS_H

#include "engine/program/program.h"
#include "engine/term/interval.h"

enum { PLACE_MAX_LOADS = 3 };

// Memory as a caller can find it: from a parameter's value or a variable's address, through pointers at fixed offsets.
typedef struct {
    Variable *variable; // NULL when it starts at a slot
    uint32_t slot;
    bool is_local; // it starts at the slot's address, not at its value; no caller sees such a place
    uint8_t load_count;
    int64_t loads[PLACE_MAX_LOADS];
    Interval bytes; // from the last pointer; for an address, where it may point
    bool is_beyond; // it is anything that the pointers in those bytes reach, and not the bytes themselves
} Place;

typedef LIST(Place) Places;

typedef struct Effects {
    Places written;
    Places released;
    Places kept;        // addresses that it stores
    Places returned;    // addresses that its result may hold
    bool calls_unseen;  // code of the user's that is not in view
    bool is_everything; // it was too tangled to follow
    bool is_vast;       // it may also write, keep and release all that any variable reaches
    bool sets_device, resets_device;
    bool is_unfinished, is_provisional; // while it is worked out: it is being scanned; it rests on one that is
} Effects;

const Effects *routine_effects(Program *program, Routine *routine);

// How many bytes at an argument code that is not followed may use; WIDE_INFINITY for all. `parameter` may be NULL.
Wide argument_reach_bytes(const IrNode *argument, const IrSlot *parameter);
// Whether the function, but for the callbacks that it finds, writes through no pointer that the argument holds. The
// standard library's containers only keep such pointers.
bool library_stays_inside(const IrFunction *function, const IrSlot *parameter);

#endif
