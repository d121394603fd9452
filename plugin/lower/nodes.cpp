// Builds IR nodes and slots.
#include "plugin/lower/lowering.h"

using namespace clang;

namespace cuvet
{

constexpr size_t MAX_FUNCTION_NODES = 2000000;

FunctionLowering::At::At(FunctionLowering &lowering, const Stmt *statement) : lowering(lowering), outer(lowering.here)
{
    if (++lowering.depth > IR_MAX_DEPTH)
        lowering.failure = "it is nested too deeply";
    const auto *expression = dyn_cast<Expr>(statement);
    if (expression && (expression->containsErrors() || expression->isValueDependent()))
        lowering.failure = "it uses a declaration that has an error";
    if (lowering.function.is_system || lowering.failure)
        return;
    // Code from a system header, such as a default argument, belongs to the user's code around it.
    const Range at = lowering.module.sources.range(statement->getSourceRange());
    if (at.file)
        lowering.here = at;
}

FunctionLowering::At::~At()
{
    lowering.depth--;
    lowering.here = outer;
}

IrNode *FunctionLowering::make(IrOp op, IrType type, ArrayRef<Node> operands, int64_t number, const char *text)
{
    if (++node_count > MAX_FUNCTION_NODES)
        failure = "it is too large";
    IrNode *node = ARENA_NEW(module.arena, IrNode);
    *node = {op, type, 0, here, number, text, static_cast<uint32_t>(operands.size()), 0, nullptr};
    if (!operands.empty()) {
        node->operands = ARENA_ARRAY(module.arena, Node, operands.size());
        llvm::copy(operands, node->operands);
    }
    return node;
}

Node FunctionLowering::integer(IrType type, int64_t number)
{
    if (type.kind == IR_FLOAT)
        return make(IR_REAL, type, {}, llvm::bit_cast<int64_t>(static_cast<double>(number)));
    return make(IR_INT, type, {}, number);
}

Node FunctionLowering::unknown(IrType type)
{
    return make(IR_UNKNOWN, type);
}

Node FunctionLowering::throws()
{
    IrNode *halt = make(IR_HALT, NOTHING);
    halt->flags = IR_THROWS;
    return halt;
}

// Null nodes are skipped.
Node FunctionLowering::sequence(ArrayRef<Node> nodes)
{
    Nodes kept;
    llvm::copy_if(nodes, std::back_inserter(kept),
                  [](Node node) { return node && (node->op != IR_SEQUENCE || node->count); });
    if (kept.size() == 1)
        return kept[0];
    return make(IR_SEQUENCE, kept.empty() ? NOTHING : kept.back()->type, kept);
}

Node FunctionLowering::convert(Node value, IrType type)
{
    if (value->type.kind == type.kind && value->type.size_bytes == type.size_bytes)
        return value;
    if (value->type.kind == IR_VOID || type.kind == IR_VOID)
        return sequence({value, unknown(type)});
    const bool fits_any_type = value->op == IR_INT && (value->number == 0 || value->number == 1);
    return fits_any_type && type.size_bytes <= 8 ? integer(type, value->number) : make(IR_CONVERT, type, value);
}

Node FunctionLowering::field(Node base, int64_t offset_bytes, const char *name)
{
    return offset_bytes || name ? make(IR_FIELD, POINTER, base, offset_bytes, name) : base;
}

Node FunctionLowering::member(Node base, const FieldDecl *declaration)
{
    if (declaration->getParent()->isInvalidDecl()) {
        failure = "it uses a class that has an error";
        return base;
    }
    const StringRef name = plain_name(declaration);
    return field(base, static_cast<int64_t>(context.getFieldOffset(declaration) / 8),
                 name.empty() || function.is_system ? nullptr : module.sources.keep(name));
}

Node FunctionLowering::element(Node base, Node index, int64_t step_bytes, const char *text)
{
    return make(IR_INDEX, POINTER, {base, index}, step_bytes, text);
}

Node FunctionLowering::read(IrType type, Node address)
{
    return make(IR_LOAD, type, address);
}

Node FunctionLowering::write(Node address, Node value)
{
    // A value has no type when it never arrives: a throw, say.
    return value->type.kind == IR_VOID ? value : make(IR_STORE, value->type, {address, value});
}

Node FunctionLowering::new_slot(QualType type, const VarDecl *variable)
{
    IrSlot slot{};
    slot.type = module.type_of(type);
    slot.size_bytes = type->isReferenceType() ? POINTER.size_bytes : module.size_bytes(type);
    slot.element_bytes = module.array_element_bytes(type);
    slot.at = here;
    if (type->isPointerType() || type->isReferenceType()) {
        slot.element_bytes = module.size_bytes(type->getPointeeType());
        slot.read_only = type->getPointeeType().isConstant(context);
    }
    slot.type_text = function.is_system ? "" : module.type_text(type.getCanonicalType().getUnqualifiedType());
    if (variable) {
        slot.name = module.sources.keep(plain_name(variable));
        slot.at = function.is_system ? Range{} : module.sources.declarator_range(variable);
    }
    slots.push_back(slot);
    return make(IR_LOCAL, POINTER, {}, static_cast<int64_t>(slots.size()) - 1);
}

// Evaluates `value` once, in `before`, and returns a node that gives the result any number of times.
Node FunctionLowering::pin(Node value, Nodes &before)
{
    Node root = value;
    while (root->op == IR_FIELD)
        root = root->operands[0];
    const bool is_this = root->op == IR_LOAD && root->operands[0] == this_slot;
    if (is_this || root->op == IR_LOCAL || root->op == IR_GLOBAL || root->op == IR_INT || root->type.kind == IR_VOID)
        return value;
    IrSlot slot{};
    slot.type_text = "";
    slot.type = value->type;
    slot.size_bytes = value->type.size_bytes;
    slots.push_back(slot);
    const Node local = make(IR_LOCAL, POINTER, {}, static_cast<int64_t>(slots.size()) - 1);
    before.push_back(write(local, value));
    return read(value->type, local);
}

// The node, with the range of `written`: parentheses and casts that leave no node still count as part of an argument.
Node FunctionLowering::with_range(Node node, const Expr *written)
{
    const At at(*this, written);
    const Range &own = node->at;
    if (own.file == here.file && own.line == here.line && own.column == here.column && own.end_line == here.end_line &&
        own.end_column == here.end_column)
        return node;
    const bool needs_own_range = node->op == IR_CALL || node->op == IR_SIZEOF || (node->op >= IR_LOAD && node->count);
    if (needs_own_range)
        return make(IR_SEQUENCE, node->type, node);
    IrNode *moved = make(node->op, node->type, {node->operands, node->count}, node->number, node->text);
    moved->flags = node->flags;
    return moved;
}

Node FunctionLowering::counted_loop(Node count, llvm::function_ref<Node(Node index)> body)
{
    const Node counter = new_slot(context.UnsignedLongTy);
    const Node step = make(IR_UPDATE, SIZE, {counter, make(IR_ADD, SIZE, {make(IR_OLD, SIZE), integer(SIZE, 1)})});
    const Node test = make(IR_LT, BOOLEAN, {read(SIZE, counter), convert(count, SIZE)});
    return sequence(
        {write(counter, integer(SIZE, 0)), make(IR_LOOP, NOTHING, {test, body(read(SIZE, counter)), step})});
}

Node FunctionLowering::call_intrinsic(StringRef name, ArrayRef<Node> arguments)
{
    Nodes operands{make(IR_FUNCTION, POINTER, {}, 0, module.intrinsic(name))};
    llvm::append_range(operands, arguments);
    return make(IR_CALL, NOTHING, operands);
}

Node FunctionLowering::function_address(const FunctionDecl *declaration)
{
    return make(IR_FUNCTION, POINTER, {}, 0, module.function(declaration, function.is_system));
}

// Of what lower() gives for it.
IrType FunctionLowering::type_of(const Expr *expression) const
{
    const QualType type = expression->getType();
    return expression->isGLValue() || type->isFunctionType() || is_aggregate(type) ? POINTER : module.type_of(type);
}

bool FunctionLowering::is_aggregate(QualType type) const
{
    return !type->isVoidType() && !type->isFunctionType() && !type->isPlaceholderType() &&
           module.type_of(type).kind == IR_VOID;
}

} // namespace cuvet
