// Turns the program's uses of memory into events.
#ifndef CUVET_ENGINE_ACCESS_H
#define CUVET_ENGINE_ACCESS_H

#include "engine/exec/machine.h"
#include "engine/memory/object.h"

typedef struct {
    const IrNode *node;    // the load, store or call
    const IrNode *address; // the node that gave the pointer
    Value pointer;
    int64_t bytes;
    bool reads, writes, is_atomic;
    Term *stored;
    Term *stray; // see Marks
    uint32_t alignment_bytes;
    Term *extent; // in place of `bytes`, when that is no constant
} Access;

// Emits nothing for what no rule can find fault with, such as a plain variable.
void access_emit(Machine *machine, const Access *access);
// Gives the events of `node` from `first_event` on the value that it has loaded.
void access_note_loaded(Machine *machine, const IrNode *node, size_t first_event, Term *value);
// An access by code that is not followed, of bytes that are not known.
void access_emit_unknown(Machine *machine, const IrNode *node);
// A new event about `bytes` at one target of `pointer`, which happens when the pointer points there.
Event *access_event(Machine *machine, EventKind kind, const IrNode *node, const Target *target, Value pointer,
                    Term *bytes);
Region access_region(Machine *machine, const Target *target, Value pointer, Term *bytes);

// The thread waits for its block, for the lanes of `mask`, or in a way that is not modelled. Threads that pass the same
// uniform wait are taken to be in step after it. A shuffle or vote orders no memory, so its mask is 0.
void sync_block(Machine *machine, const IrNode *node);
void sync_grid(Machine *machine, const IrNode *node);
void sync_warp(Machine *machine, const IrNode *node, Term *mask);
void sync_opaque(Machine *machine, const IrNode *node, bool is_uniform);
// A uniform wait that is not modelled, but that no other block takes part in.
void sync_within_block(Machine *machine, const IrNode *node);

#endif
