// One copy of the IR that repeats. The instances of a template differ in few nodes, and files repeat their headers'
// functions, so a large program's IR is mostly repeats.
//
// The engine tells places in the code apart by their nodes. So a node stands at most once in one function, a loop
// belongs to one function, and a node that names a symbol to one unit, which says what the symbol means.
#ifndef CUVET_IR_POOL_H
#define CUVET_IR_POOL_H

#include "ir/hash.h"
#include "ir/ir.h"

// Set the first group and zero the rest.
typedef struct {
    Arena *arena;                                          // owns all that the pool returns
    const char *(*move_file)(void *context, const char *); // gives the path to use for one in the text; may be NULL
    void *context;

    Arena scratch; // for the tables
    HashTable texts, slots, nodes;
    uint32_t unit, function; // counts of those that were begun
} IrPool;

const char *ir_pool_text(IrPool *pool, const char *text, size_t size_bytes);
// The texts in these must be the pool's, as must a node's operands.
const IrSlot *ir_pool_slots(IrPool *pool, const IrSlot *slots, size_t count);
const IrNode *ir_pool_node(IrPool *pool, const IrNode *node);
// Frees the means of finding repeats. What the pool returned stays.
void ir_pool_close(IrPool *pool);

#endif
