// Inline PTX: its barriers, and the memory that it uses.
#include "plugin/lower/lowering.h"
#include "plugin/lower/ptx.h"

extern "C" {
#include "ir/gpu.h"
}

using namespace clang;

namespace cuvet
{
Node FunctionLowering::assembly(const GCCAsmStmt *statement)
{
    const std::string written = statement->getAsmString();
    std::string text = written;
    llvm::erase_if(text, [](char c) { return llvm::isSpace(c) || c == ';'; });
    if (is_one_of(text, {"bar.sync0", "barrier.sync0", "barrier.sync.aligned0", "bar.cta.sync0"}))
        return call_intrinsic("__syncthreads");
    if (text == "trap" || text == "exit")
        return make(IR_HALT, NOTHING);

    const SmallVector<PtxUse> uses = ptx_uses(written);
    const unsigned first_input = statement->getNumOutputs();
    Nodes parts, values, inputs;
    for (unsigned i = 0; i < statement->getNumInputs(); i++)
        values.push_back(pin(lower(statement->getInputExpr(i)), parts));
    const auto is_input = [&](const PtxValue &value) {
        return !value.operand || (*value.operand >= first_input && *value.operand - first_input < values.size() &&
                                  !statement->getInputExpr(*value.operand - first_input)->isGLValue());
    };
    const auto value_of = [&](const PtxValue &value, IrType type) {
        return value.operand ? convert(values[*value.operand - first_input], type) : integer(type, value.number);
    };
    const auto is_known = [&](const PtxUse &use) {
        return use.is_known && is_input(use.address) && is_input(use.bytes) && is_input(use.runs);
    };
    const auto access_of = [&](const PtxUse &use) -> Node {
        const Node address = field(value_of(use.address, POINTER), use.address.number);
        const uint16_t flags = function.is_system ? 0 : IR_ACCESS;
        if (use.is_plain) {
            IrNode *access = make(IR_TOUCH, POINTER, address, use.bytes.number);
            access->flags = flags | (use.writes ? IR_WRITES : 0) | IR_VOLATILE;
            access->alignment_bytes = use.alignment_bytes;
            return access;
        }
        IrNode *access =
            make(IR_CALL, NOTHING,
                 {make(IR_FUNCTION, POINTER, {}, 0, module.intrinsic(use.writes ? "__cuvet_write" : "__cuvet_read")),
                  address, value_of(use.bytes, SIZE),
                  use.is_aligned_to_size ? value_of(use.bytes, UINT32) : integer(UINT32, use.alignment_bytes)});
        access->flags = flags;
        return access;
    };
    for (const PtxUse &use : llvm::make_filter_range(uses, is_known)) {
        Node access = access_of(use);
        if (use.lanes < GPU_WARP_THREADS) {
            const Node lane =
                make(IR_REM, UINT32,
                     {linear_index(IR_THREAD_INDEX, IR_BLOCK_SIZE, UINT32), integer(UINT32, GPU_WARP_THREADS)});
            access = make(IR_IF, NOTHING, {make(IR_LT, BOOLEAN, {lane, integer(UINT32, use.lanes)}), access});
        }
        parts.push_back(use.runs.operand ? make(IR_IF, NOTHING, {value_of(use.runs, BOOLEAN), access}) : access);
    }
    const size_t known_uses = llvm::count_if(uses, is_known);
    // What an input points to is lost unless every use of it is known.
    for (unsigned i = 0; i < values.size(); i++) {
        const auto is_its = [&](const PtxUse &use) { return use.address.operand == first_input + i; };
        if (llvm::none_of(uses, is_its) || !llvm::all_of(llvm::make_filter_range(uses, is_its), is_known))
            inputs.push_back(values[i]);
    }
    if (first_input == 1 && values.size() == 1 && ptx_only_converts_address(written) &&
        !is_aggregate(statement->getOutputExpr(0)->getType())) {
        const Expr *output = statement->getOutputExpr(0);
        const IrType type = module.type_of(output->getType());
        parts.push_back(touch(make(IR_STORE, type, {address(output), convert(values[0], type)}), output));
        return sequence(parts);
    }
    const bool synchronises =
        mentions_any(text, {"bar.", "barrier", "cp.async", "st.shared", "st.volatile.shared", "st.async", "atom.shared",
                            "red.shared", "stmatrix", "wgmma", "tcgen05"});
    IrNode *rest = make(IR_OPAQUE, NOTHING, inputs, 0, "inline assembly");
    rest->flags = (synchronises ? IR_SYNCHRONISES : 0) | (StringRef(text).count('[') > known_uses ? IR_ACCESS : 0);
    parts.push_back(rest);
    for (unsigned i = 0; i < statement->getNumOutputs(); i++) {
        const Expr *output = statement->getOutputExpr(i);
        const IrType type = module.type_of(output->getType());
        if (type.kind == IR_VOID)
            parts.push_back(make(IR_OPAQUE, NOTHING, address(output), 0, "inline assembly"));
        else
            parts.push_back(touch(make(IR_STORE, type, {address(output), unknown(type)}), output));
    }
    return sequence(parts);
}

} // namespace cuvet
