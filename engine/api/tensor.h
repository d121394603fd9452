// The records behind the handles of PyTorch's tensors. A handle is a pointer to a constant object, so code that is not
// followed forgets the elements of a tensor that it is given, and nothing of its shape.
#ifndef CUVET_ENGINE_API_TENSOR_H
#define CUVET_ENGINE_API_TENSOR_H

#include "engine/api/api.h"
#include "engine/trace/tensor.h"

typedef struct Record {
    Tensor tensor;
    struct Buffer *buffer;
    Term *offset; // in elements
    Object *handle;
    Object *lists[2]; // what sizes() and strides() point to; NULL until they are called
    bool is_stale;    // its shape was changed in place
    // A record for a handle that is one of two has no buffer of its own.
    struct Record *then, *otherwise;
    Term *condition;
} Record;

// Of the tensor that argument `index` points to. It is made on first use.
Record *record_of(Machine *machine, const ApiCall *call, size_t index);
// A contiguous tensor with memory of its own, which has the other terms of `like`.
Record *record_allocate(Machine *machine, const IrNode *node, const Tensor *like);
// A copy that shares its memory.
Record *record_view(Machine *machine, const IrNode *node, const Record *base);
Value record_handle(Machine *machine, const Record *record);
Value record_data(Machine *machine, Record *record);
// The address of its sizes or strides.
Value record_list(Machine *machine, Record *record, bool strides);
// The tensor whose sizes `list` points to, or NULL.
Record *record_of_sizes(Machine *machine, Value list);
// Gives `out` the shape that `rank` sizes at `list` describe.
void tensor_read_shape(Machine *machine, Value list, Term *rank, Tensor *out);
// Assumes that it has that dimension, and notes that the program uses its size or stride.
void record_use_axis(Machine *machine, Record *record, Term *axis, bool stride);

#endif
