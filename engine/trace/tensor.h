// What is known of one PyTorch tensor. A record's terms never change: an operation makes a new record.
//
// A tensor whose making is not in view is *free*: its rank, its count of elements, and each size and stride, counted
// from the front or from the back, are separate symbols. That is true of every rank at once and keeps terms linear, but
// leaves out how the symbols are related. engine/judge/shapes.h puts that back for one launch at a time.
#ifndef CUVET_ENGINE_TRACE_TENSOR_H
#define CUVET_ENGINE_TRACE_TENSOR_H

#include "engine/trace/event.h"

enum { TENSOR_MAX_RANK = 8 };
#define TENSOR_MAX_SIZE ((Wide)INT32_MAX) // of one dimension of a free tensor
#define TENSOR_MAX_COUNT ((Wide)1 << 40)

// As in c10::DeviceType.
enum { TENSOR_ON_CPU, TENSOR_ON_GPU };

typedef struct {
    Term *front[TENSOR_MAX_RANK], *back[TENSOR_MAX_RANK]; // back[0] is the last dimension's
} Axes;

// What the program has asked about a tensor or its likes, anywhere in the job.
typedef struct {
    unsigned front, back; // one bit for each size that it read
    int front_count, back_count;
    bool count, rank, strides;
    bool handles_any_layout; // it called contiguous()
    bool names_layout;       // it asked whether it is channels-last
} TensorUse;

struct Tensor {
    const char *name; // of an argument of the entry; else NULL
    Site made;
    bool is_free;
    bool is_permuted; // when it is not contiguous, its strides are those of a contiguous tensor in another order
    Term *rank, *count;
    Axes sizes, strides;
    Term *is_contiguous, *is_channels_last;
    Term *type, *element_bytes; // the first is a c10::ScalarType
    Term *device, *is_pinned;
    Tensor *shape_origin, *layout_origin; // whose sizes, and whose order of elements, it has; may be itself
    const Tensor *buffer_origin;          // whose memory it is a view of; may be itself
    TensorUse use;
};

// Of every symbol of a free tensor.
extern const Ordinary tensor_sizes;

// The size or stride of dimension `axis`, which counts from the back when it is negative.
Term *axes_at(Terms *terms, const Axes *axes, Term *rank, Term *axis);
// Fills in `back` from `front`.
void axes_complete(Terms *terms, Axes *axes, Term *rank);
// The product of the sizes from dimension `first` on.
Term *axes_product(Terms *terms, const Axes *sizes, Term *rank, int first);
Axes axes_contiguous_strides(Terms *terms, const Axes *sizes, Term *rank);
// The bytes of one element of a c10::ScalarType.
Term *tensor_type_bytes(Terms *terms, Term *type);

#endif
