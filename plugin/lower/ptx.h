// Reads the text of inline PTX for the memory that it uses.
#ifndef CUVET_PLUGIN_PTX_H
#define CUVET_PLUGIN_PTX_H

#include "plugin/clang.h"

namespace cuvet
{

// `%operand`, plus `number` in an address; or `number` alone.
struct PtxValue {
    std::optional<unsigned> operand;
    int64_t number = 0;
};

// What one instruction does with an operand in brackets.
struct PtxUse {
    PtxValue address, bytes;
    PtxValue runs; // it does when this operand is not zero; always, without one
    uint32_t alignment_bytes = 0;
    bool is_aligned_to_size = false; // in place of that
    unsigned lanes = 32;             // only so many of a warp's first lanes give an address
    bool is_known = false;           // else only the address is
    bool is_plain = false;           // a load, store or atomic of the thread's own, of a constant size
    bool writes = false;
};

llvm::SmallVector<PtxUse> ptx_uses(llvm::StringRef text);
// Whether it does no more than turn an address into one of another state space.
bool ptx_only_converts_address(llvm::StringRef text);

} // namespace cuvet

#endif
