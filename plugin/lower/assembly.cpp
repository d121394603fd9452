// Inline PTX: its barriers, and the memory that it uses.
#include "plugin/lower/lowering.h"

using namespace clang;

namespace cuvet
{
namespace
{

// What one instruction does with an operand in brackets.
struct Use {
    unsigned operand;
    int64_t offset_bytes = 0;
    int64_t bytes = 0; // 0 when it is not known
    bool writes = false;
};

// The bytes that a plain load, store or atomic moves; 0 for any other instruction.
int64_t moved_bytes(StringRef opcode)
{
    SmallVector<StringRef> words;
    opcode.split(words, '.');
    if (!is_one_of(words[0], {"ld", "ldu", "st", "atom", "red"}) || llvm::is_contained(words, "async") ||
        llvm::is_contained(words, "bulk"))
        return 0;
    int64_t lanes = 1, bits = 0;
    for (StringRef word : ArrayRef(words).drop_front()) {
        const bool is_pair = word.consume_back("x2");
        int64_t number = 0;
        if (word.drop_while(llvm::isAlpha).getAsInteger(10, number))
            continue;
        if (word.starts_with("v"))
            lanes = number;
        else if (is_one_of(word.take_while(llvm::isAlpha), {"b", "u", "s", "f", "bf"}))
            bits = is_pair ? 2 * number : number;
    }
    return lanes * bits / 8;
}

// The uses of `[%N]` and `[%N+offset]`.
SmallVector<Use> uses_in(StringRef text)
{
    SmallVector<Use> uses;
    for (StringRef instruction : llvm::split(text, ';')) {
        instruction = instruction.ltrim(" \t\n\r{}");
        // Whether an instruction under a predicate or after a branch runs is not modelled.
        const StringRef opcode = text.contains("bra") ? "" : instruction.take_until(llvm::isSpace);
        for (StringRef rest = instruction.split('[').second; !rest.empty(); rest = rest.split('[').second) {
            StringRef inside = rest.split(']').first.trim();
            Use use{};
            if (!inside.consume_front("%") || inside.consumeInteger(10, use.operand))
                continue;
            inside = inside.ltrim();
            if (inside.empty() || (inside.consume_front("+") && !inside.trim().getAsInteger(0, use.offset_bytes)))
                use.bytes = moved_bytes(opcode);
            use.writes = !opcode.starts_with("ld");
            uses.push_back(use);
        }
    }
    return uses;
}

} // namespace

Node FunctionLowering::assembly(const GCCAsmStmt *statement)
{
    const std::string written = statement->getAsmString();
    std::string text = written;
    llvm::erase_if(text, [](char c) { return llvm::isSpace(c) || c == ';'; });
    if (is_one_of(text, {"bar.sync0", "barrier.sync0", "barrier.sync.aligned0", "bar.cta.sync0"}))
        return call_intrinsic("__syncthreads");
    if (text == "trap" || text == "exit")
        return make(IR_HALT, NOTHING);

    const SmallVector<Use> uses = uses_in(written);
    size_t known_uses = 0;
    Nodes parts, inputs;
    for (unsigned i = 0; i < statement->getNumInputs(); i++) {
        const Expr *input = statement->getInputExpr(i);
        Node given = lower(input);
        const auto is_its = [&](const Use &use) { return use.operand == statement->getNumOutputs() + i; };
        if (!input->getType()->isPointerType() || input->isGLValue() || llvm::none_of(uses, is_its) ||
            llvm::any_of(uses, [&](const Use &use) { return is_its(use) && !use.bytes; })) {
            inputs.push_back(given);
            continue;
        }
        given = pin(given, parts);
        for (const Use &use : llvm::make_filter_range(uses, is_its)) {
            IrNode *access = make(IR_TOUCH, POINTER, field(given, use.offset_bytes), use.bytes);
            access->flags = (function.is_system ? 0 : IR_ACCESS) | (use.writes ? IR_WRITES : 0) | IR_VOLATILE;
            parts.push_back(access);
            known_uses++;
        }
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
