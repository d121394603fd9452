#include "plugin/lower/ptx.h"

#include "plugin/lower/library.h"

using namespace clang;

namespace cuvet
{
namespace
{

constexpr int64_t WIDEST_ACCESS_BYTES = 16, BARRIER_BYTES = 8, MATRIX_ROWS = 8;

struct Instruction {
    StringRef guard; // the predicate after '@'
    SmallVector<StringRef> words;
    SmallVector<StringRef> operands;

    bool has(StringRef word) const
    {
        return llvm::is_contained(words, word);
    }
};

// A vector in braces comes apart into several operands, which no caller counts past.
Instruction read_instruction(StringRef text)
{
    Instruction instruction;
    text = text.ltrim(" \t\n\r{}");
    const StringRef first = text.take_until(llvm::isSpace);
    if (first.ends_with(":"))
        text = text.drop_front(first.size()).ltrim(" \t\n\r{");
    if (text.consume_front("@")) {
        instruction.guard = text.take_until(llvm::isSpace);
        text = text.drop_front(instruction.guard.size()).ltrim();
    }
    const StringRef opcode = text.take_until([](char c) { return llvm::isSpace(c) || c == '[' || c == '{'; });
    opcode.split(instruction.words, '.');
    for (const StringRef operand : llvm::split(text.drop_front(opcode.size()), ','))
        instruction.operands.push_back(operand.trim());
    return instruction;
}

std::optional<PtxValue> read_value(StringRef text)
{
    unsigned operand = 0;
    int64_t number = 0;
    if (!text.consume_front("%"))
        return text.getAsInteger(0, number) ? std::nullopt : std::optional(PtxValue{std::nullopt, number});
    if (text.consumeInteger(10, operand))
        return std::nullopt;
    text = text.ltrim();
    if (!text.empty() && (!text.consume_front("+") || text.trim().getAsInteger(0, number)))
        return std::nullopt;
    return PtxValue{operand, number};
}

int64_t typed_bytes(const Instruction &instruction)
{
    int64_t lanes = 1, bits = 0;
    for (StringRef word : ArrayRef(instruction.words).drop_front()) {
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

void set_size(PtxUse &use, std::optional<PtxValue> bytes, int64_t alignment_bytes)
{
    use.is_known = bytes.has_value();
    use.bytes = bytes.value_or(PtxValue{});
    use.alignment_bytes = static_cast<uint32_t>(std::min(alignment_bytes & -alignment_bytes, WIDEST_ACCESS_BYTES));
}

PtxValue constant(int64_t number)
{
    return {std::nullopt, number};
}

// cp.async [target], [source], size{, bytes to read}; a bulk copy has [target], [source], size{, [barrier]}.
void measure_copy(const Instruction &instruction, size_t position, PtxUse &use)
{
    const ArrayRef<StringRef> operands = instruction.operands;
    if (operands.size() < 3 || instruction.has("tensor") || instruction.has("prefetch"))
        return;
    use.writes = position != 1;
    const std::optional<PtxValue> size = read_value(operands[2]);
    if (instruction.has("bulk") && position > 2)
        return set_size(use, constant(BARRIER_BYTES), BARRIER_BYTES);
    if (instruction.has("bulk"))
        return set_size(use, size, WIDEST_ACCESS_BYTES);
    const bool has_policy = llvm::any_of(instruction.words, [](StringRef word) { return word.contains("cache_hint"); });
    const bool may_read_less = !use.writes && operands.size() > (has_policy ? 4U : 3U);
    set_size(use, may_read_less ? read_value(operands[3]) : size, 0);
    use.is_aligned_to_size = !may_read_less;
}

void measure(const Instruction &instruction, size_t position, PtxUse &use)
{
    const StringRef name = instruction.words[0];
    use.writes = !name.starts_with("ld");
    if (name == "mbarrier" || (name == "cp" && instruction.has("mbarrier") && instruction.operands.size() == 1)) {
        set_size(use, constant(BARRIER_BYTES), BARRIER_BYTES);
    } else if (name == "cp") {
        measure_copy(instruction, position, use);
    } else if (is_one_of(name, {"ldmatrix", "stmatrix"}) && instruction.has("m8n8") && instruction.has("b16")) {
        set_size(use, constant(WIDEST_ACCESS_BYTES), WIDEST_ACCESS_BYTES);
        use.lanes = MATRIX_ROWS * (instruction.has("x4") ? 4 : instruction.has("x2") ? 2 : 1);
    } else if (is_one_of(name, {"ld", "ldu", "st", "atom", "red"}) && !instruction.has("async") &&
               !instruction.has("bulk") && typed_bytes(instruction)) {
        set_size(use, constant(typed_bytes(instruction)), typed_bytes(instruction));
        use.is_plain = true;
    }
}

} // namespace

SmallVector<PtxUse> ptx_uses(StringRef text)
{
    SmallVector<PtxUse> uses;
    llvm::StringMap<PtxValue> predicates; // those that say whether an operand is not zero
    bool has_branched = false;
    for (const StringRef line : llvm::split(text, ';')) {
        const Instruction instruction = read_instruction(line);
        const ArrayRef<StringRef> operands = instruction.operands;
        has_branched |= instruction.words[0] == "bra";
        predicates.erase(operands[0]);
        if (instruction.words[0] == "setp" && instruction.has("ne") && instruction.guard.empty() &&
            operands.size() == 3 && operands[2] == "0")
            if (const std::optional<PtxValue> tested = read_value(operands[1]))
                predicates[operands[0]] = *tested;
        for (auto [position, operand] : llvm::enumerate(operands)) {
            StringRef inside = operand;
            if (!inside.consume_front("[") || !inside.ltrim().starts_with("%"))
                continue;
            const bool is_whole = inside.consume_back("]");
            const std::optional<PtxValue> address = read_value(inside.trim());
            PtxUse use;
            unsigned first = 0;
            if (inside.ltrim().drop_front().take_while(llvm::isDigit).getAsInteger(10, first))
                continue;
            use.address = address.value_or(PtxValue{first, 0});
            use.runs = predicates.lookup(instruction.guard);
            if (address && is_whole && !has_branched && (instruction.guard.empty() || use.runs.operand))
                measure(instruction, position, use);
            uses.push_back(use);
        }
    }
    return uses;
}

bool ptx_only_converts_address(StringRef text)
{
    bool converts = false;
    for (const StringRef line : llvm::split(text, ';')) {
        const Instruction instruction = read_instruction(line);
        const StringRef name = instruction.words[0];
        converts |= name == "cvta";
        if (!name.empty() && name != "cvta" && !(name == "cvt" && instruction.has("u32") && instruction.has("u64")))
            return false;
    }
    return converts;
}

} // namespace cuvet
