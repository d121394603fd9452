// What nvcc gives every CUDA file and Clang does not. `cuvet check` precompiles this and puts it before each file.
// Nothing is ever linked against it, so declarations are enough.
#ifndef CUVET_PRELUDE_NVCC_DIALECT_H
#define CUVET_PRELUDE_NVCC_DIALECT_H

#include "declarations.h"

#endif
