// Ties together the separate symbols of free tensors (see engine/trace/tensor.h) for one place in a trace: it settles
// each one's rank and layout, so that its count, its strides and its last sizes become products of its first sizes.
//
// What the path leaves open is settled as the simplest call would have it. That is sound for a witness, as the user may
// make that call. A proof holds only under what was settled that way, which `Settled` tells.
#ifndef CUVET_ENGINE_JUDGE_SHAPES_H
#define CUVET_ENGINE_JUDGE_SHAPES_H

#include "engine/solve/solver.h"
#include "engine/trace/tensor.h"

typedef enum {
    SHAPES_PLAIN,
    SHAPES_ROOMY,      // a tensor whose rank is not checked has one dimension more than the program asks about
    SHAPES_DEEP,       // and the user chooses its size, where the program reads the strides that hold it
    SHAPES_ANY_LAYOUT, // no tensor is taken to be contiguous, or to have a single dimension
    SHAPES_MODE_COUNT,
} ShapesMode;

typedef struct {
    const Tensor *tensor;
    int rank;
    bool rank_is_assumed, layout_is_assumed;
    bool is_strided;    // the path says that it is not contiguous, so the extent of its memory is not known
    bool type_is_named; // the path accepts some element types only
} Settled;

typedef struct {
    LIST(Settled) tensors; // the entry's arguments
    Bindings bindings;     // no `to` mentions a `from`
    Term *facts;           // what the ranges of the bound symbols said
    TermList loose;        // symbols that only the caller knows the meaning of
} Shapes;

Shapes shapes_settle(Solver *solver, const Tensors *tensors, Term *host_path, ShapesMode mode);
Term *shapes_apply(Terms *terms, const Shapes *shapes, Term *term);
// What solvers miss about a flat index below a product of sizes that is taken apart with / and %: each digit is below
// its size, and a step along a dimension that stays inside it stays below the product. These always hold.
Term *shapes_digit_facts(Terms *terms, Term *path);
// The argument that `symbol` is a size or the count of, or NULL.
const Settled *shapes_owner(const Shapes *shapes, const Term *symbol);
// NULL when it is not an argument.
const Settled *shapes_find(const Shapes *shapes, const Tensor *tensor);

#endif
