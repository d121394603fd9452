// Lvalues: their addresses, and loading from and storing to them.
#include "plugin/lower/alignment.h"
#include "plugin/lower/lowering.h"

using namespace clang;

namespace cuvet
{

// What an assignment, increment or decrement changes; NULL for any other expression.
const Expr *FunctionLowering::assigned_lvalue(const Expr *expression)
{
    if (const auto *operation = dyn_cast<BinaryOperator>(expression))
        return operation->isAssignmentOp() ? operation->getLHS() : nullptr;
    const auto *operation = dyn_cast<UnaryOperator>(expression);
    return operation && operation->isIncrementDecrementOp() ? operation->getSubExpr() : nullptr;
}

bool FunctionLowering::is_access(const Expr *lvalue)
{
    lvalue = lvalue->IgnoreParenCasts();
    const auto is_not_this = [](const Expr *pointer) { return !isa<CXXThisExpr>(pointer->IgnoreParenImpCasts()); };
    if (const auto *selection = dyn_cast<MemberExpr>(lvalue))
        return isa<FieldDecl>(selection->getMemberDecl()) &&
               (selection->isArrow() ? is_not_this(selection->getBase()) : is_access(selection->getBase()));
    if (const auto *operation = dyn_cast<UnaryOperator>(lvalue))
        return operation->getOpcode() == UO_Deref && is_not_this(operation->getSubExpr());
    // An accessor that returns a reference leaves the access to its caller.
    if (const auto *call = dyn_cast<CallExpr>(lvalue)) {
        const FunctionDecl *callee = call->getDirectCallee();
        if (call->getBuiltinCallee())
            return call->getNumArgs() == 1 && is_access(call->getArg(0));
        return call->isLValue() &&
               (!callee || isa<CXXMethodDecl>(callee) || !is_one_of(library_of(callee), {"std", "cuda", "thrust"}));
    }
    return isa<ArraySubscriptExpr>(lvalue);
}

// Gives a memory operation the range, spelling, alignment and flags of the lvalue that it touches.
Node FunctionLowering::touch(IrNode *operation, const Expr *lvalue)
{
    if (lvalue->getType().isVolatileQualified())
        operation->flags |= IR_VOLATILE;
    operation->alignment_bytes = lvalue_alignment(module, lvalue);
    if (function.is_system)
        return operation;
    const At at(*this, lvalue->IgnoreParens());
    operation->at = here;
    operation->text = module.sources.spelling(lvalue->IgnoreParens());
    if (is_access(lvalue) && !(current && current->isDefaulted()))
        operation->flags |= IR_ACCESS;
    return operation;
}

Node FunctionLowering::this_pointer()
{
    if (this_override)
        return this_override;
    if (!this_slot)
        return unknown(POINTER);
    const Node self = read(POINTER, this_slot);
    if (!captured_this)
        return self;
    const Node capture = member(self, captured_this);
    return captured_this->getType()->isPointerType() ? read(POINTER, capture) : capture;
}

// A virtual base is taken to be where it is in a complete `record`.
int64_t FunctionLowering::base_offset(const CXXRecordDecl *record, QualType base, bool is_virtual)
{
    if (record->isInvalidDecl()) {
        failure = "it uses a class that has an error";
        return 0;
    }
    const ASTRecordLayout &layout = context.getASTRecordLayout(record);
    const CXXRecordDecl *declaration = base->getAsCXXRecordDecl();
    return (is_virtual ? layout.getVBaseClassOffset(declaration) : layout.getBaseClassOffset(declaration))
        .getQuantity();
}

Node FunctionLowering::cast_to_relative(Node pointer, const CastExpr *cast)
{
    const bool is_downcast = cast->getCastKind() == CK_BaseToDerived;
    const QualType derived = is_downcast ? cast->getType() : cast->getSubExpr()->getType();
    const CXXRecordDecl *record =
        derived->isPointerType() ? derived->getPointeeCXXRecordDecl() : derived->getAsCXXRecordDecl();
    int64_t offset_bytes = 0;
    for (const CXXBaseSpecifier *base : cast->path()) {
        offset_bytes += base_offset(record, base->getType(), base->isVirtual());
        record = base->getType()->getAsCXXRecordDecl();
    }
    return field(pointer, is_downcast ? -offset_bytes : offset_bytes);
}

// `pointer` is the value of `written`, or what it held.
Node FunctionLowering::step_pointer(Node pointer, const Expr *written, Node index, int direction)
{
    const QualType pointee = written->getType()->getPointeeType();
    if (pointee.isNull() || (!pointee->isIncompleteType() && !pointee->isConstantSizeType()))
        return sequence({pointer, index, make(IR_OPAQUE, POINTER, {}, 0, "a subscript with no fixed step")});
    const int64_t step_bytes = pointee->isVoidType() ? 1 : module.size_bytes(pointee);
    return element(pointer, index, direction * step_bytes,
                   function.is_system ? nullptr : module.sources.spelling(written->IgnoreParenImpCasts()));
}

Node FunctionLowering::variable_address(const ValueDecl *declaration)
{
    if (const Node known = variables.lookup(declaration))
        return make(known->op, POINTER, {known->operands, known->count}, known->number, known->text);
    if (const auto *callee = dyn_cast<FunctionDecl>(declaration))
        return function_address(callee);
    if (const auto *binding = dyn_cast<BindingDecl>(declaration))
        return binding->getBinding() ? address(binding->getBinding()) : unknown(POINTER);
    const auto *variable = dyn_cast<VarDecl>(declaration);
    // A lambda may use a constant of the function around it without capturing it.
    if (!variable ||
        !(variable->hasGlobalStorage() || is_shared(variable) || variable->isUsableInConstantExpressions(context)))
        return make(IR_OPAQUE, POINTER, {}, 0, "a variable with no storage in view");
    if (variable->isInvalidDecl())
        failure = "it uses a variable that has an error";
    const Node global = make(IR_GLOBAL, POINTER, {}, 0, module.global(variable));
    return variable->getType()->isReferenceType() ? read(POINTER, global) : global;
}

Node FunctionLowering::member_address(const MemberExpr *expression)
{
    const ValueDecl *declaration = expression->getMemberDecl();
    const auto *data = dyn_cast<FieldDecl>(declaration);
    if (!data)
        return sequence({side_effects(expression->getBase()), variable_address(declaration)});
    const Node place = member(lower(expression->getBase()), data);
    return data->getType()->isReferenceType() ? read(POINTER, place) : place;
}

// `a[i]` in `a[i][j]`, when it is a row of an array; else NULL. `a[0][j]` is a common way to walk all rows.
static const Expr *subscripted_row(const ArraySubscriptExpr *subscript, const ASTContext &context)
{
    const auto *row = dyn_cast<ArraySubscriptExpr>(subscript->getBase()->IgnoreParenImpCasts());
    if (!row || !row->getType()->isConstantArrayType() || row->getIdx()->isValueDependent())
        return nullptr;
    const std::optional<llvm::APSInt> index = row->getIdx()->getIntegerConstantExpr(context);
    return index && index->isZero() ? nullptr : row;
}

Node FunctionLowering::address(const Expr *expression)
{
    expression = unwrap(expression);
    const At at(*this, expression);
    if (failure)
        return unknown(POINTER);
    if (const Node lowered = compound(expression, POINTER, [&](const Expr *part) { return address(part); }))
        return lowered;
    if (const auto *reference = dyn_cast<DeclRefExpr>(expression);
        reference && !isa<EnumConstantDecl>(reference->getDecl()))
        return variable_address(reference->getDecl());
    if (const auto *selection = dyn_cast<MemberExpr>(expression))
        return member_address(selection);
    if (const auto *placeholder = dyn_cast<OpaqueValueExpr>(expression))
        return bound_value(placeholder);
    const auto *operation = dyn_cast<UnaryOperator>(expression);
    if (operation && operation->getOpcode() == UO_Deref)
        return value(operation->getSubExpr());
    if (const auto *subscript = dyn_cast<ArraySubscriptExpr>(expression)) {
        const Expr *base = subscript->getBase(), *index = subscript->getIdx();
        Node pointer = lower(base);
        if (const Expr *row = subscripted_row(subscript, context))
            pointer = make(IR_WINDOW, POINTER, pointer, module.size_bytes(row->getType()),
                           function.is_system ? nullptr : module.sources.spelling(row));
        return step_pointer(pointer, base, with_range(value(index), index), 1);
    }
    if (const auto *literal = dyn_cast<StringLiteral>(expression))
        return make(IR_STRING, POINTER, {}, module.size_bytes(literal->getType()),
                    module.sources.keep(literal->getBytes()));
    if (const auto *literal = dyn_cast<CompoundLiteralExpr>(expression))
        return literal->isFileScope() ? opaque(literal) : temporary(literal->getInitializer(), true);
    if (!expression->isGLValue())
        return temporary(expression);

    if (const auto *made = dyn_cast<MaterializeTemporaryExpr>(expression)) {
        const StorageDuration duration = made->getStorageDuration();
        if (duration == SD_FullExpression || duration == SD_Automatic)
            return temporary(made->getSubExpr(), duration == SD_Automatic);
    } else if (const auto *invocation = dyn_cast<CallExpr>(expression)) {
        return call(invocation);
    } else if (const Expr *changed = assigned_lvalue(expression)) {
        Nodes parts;
        const Node target = pin(address(changed), parts);
        parts.append({assignment(expression, target), target});
        return sequence(parts);
    } else if (const auto *cast = dyn_cast<CastExpr>(expression)) {
        if (cast->path_size())
            return cast_to_relative(address(cast->getSubExpr()), cast);
        if (cast->getCastKind() != CK_Dynamic)
            return address(cast->getSubExpr());
    }
    return opaque(expression);
}

Node FunctionLowering::load(const Expr *lvalue)
{
    lvalue = unwrap(lvalue);
    const At at(*this, lvalue);
    const IrType type = module.type_of(lvalue->getType());
    if (failure || type.kind == IR_VOID)
        return unknown(type);
    if (!lvalue->isGLValue())
        return value(lvalue);
    if (const Node known = load_constant(lvalue))
        return known;
    if (assigned_lvalue(lvalue))
        return assignment(lvalue, nullptr);
    if (const Node lowered = compound(lvalue, type, [&](const Expr *part) { return load(part); }))
        return lowered;
    if (const auto *cast = dyn_cast<ImplicitCastExpr>(lvalue); cast && cast->getCastKind() == CK_NoOp)
        return load(cast->getSubExpr());
    if (lvalue->refersToBitField())
        return sequence({touch(make(IR_LOAD, BYTE, address(lvalue)), lvalue), unknown(type)});
    return touch(make(IR_LOAD, type, address(lvalue)), lvalue);
}

// The value of an assignment, increment or decrement. `target` is the changed lvalue's address, if the caller has it.
Node FunctionLowering::assignment(const Expr *expression, Node target)
{
    const Expr *changed = assigned_lvalue(expression);
    const auto *operation = dyn_cast<BinaryOperator>(expression);
    const Expr *right = operation ? operation->getRHS() : nullptr;
    const IrType type = module.type_of(changed->getType());
    if (!target)
        target = address(changed);
    const bool is_plain = operation && operation->getOpcode() == BO_Assign;
    if (type.kind == IR_VOID)
        return is_plain ? copy(target, right, changed)
                        : make(IR_OPAQUE, POINTER, target, 0, "arithmetic on an aggregate");
    if (changed->refersToBitField())
        return sequence({right ? discard(right) : nullptr,
                         touch(make(IR_STORE, BYTE, {target, unknown(BYTE)}), changed), unknown(type)});
    if (is_plain)
        return touch(make(IR_STORE, type, {target, convert(value(right), type)}), changed);

    Nodes parts;
    const auto *step = dyn_cast<UnaryOperator>(expression);
    BinaryOperatorKind kind = step && step->isIncrementOp() ? BO_Add : BO_Sub;
    IrType working = type.kind != IR_FLOAT && type.size_bytes < INT32.size_bytes ? INT32 : type;
    Node amount = nullptr;
    if (step) {
        amount = integer(type.kind == IR_POINTER ? INT32 : working, 1);
    } else {
        kind = BinaryOperator::getOpForCompoundAssignment(operation->getOpcode());
        working = module.type_of(cast<CompoundAssignOperator>(operation)->getComputationResultType());
        amount = right->HasSideEffects(context) ? pin(value(right), parts) : value(right);
    }
    IrNode *old = make(IR_OLD, type);
    old->at = module.sources.range(changed->getSourceRange());
    const Node updated = type.kind == IR_POINTER
                             ? step_pointer(old, changed, amount, kind == BO_Add ? 1 : -1)
                             : convert(arithmetic(kind, working, convert(old, working), amount), type);
    IrNode *update = make(IR_UPDATE, type, {target, updated});
    update->flags = step && step->isPostfix() ? IR_YIELDS_OLD : 0;
    parts.push_back(touch(update, changed));
    return sequence(parts);
}

} // namespace cuvet
