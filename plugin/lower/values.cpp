// Scalar expressions, and the forms that any kind of expression can take.
#include "plugin/lower/assumption.h"
#include "plugin/lower/lowering.h"

using namespace clang;

namespace cuvet
{

// The expression inside the wrappers that do nothing at run time.
const Expr *FunctionLowering::unwrap(const Expr *expression)
{
    for (;;) {
        const Expr *inner = expression->IgnoreParens();
        if (const auto *full = dyn_cast<FullExpr>(inner);
            full && !(isa<ConstantExpr>(full) && full->getType()->isScalarType() && full->isPRValue()))
            inner = full->getSubExpr();
        else if (const auto *argument = dyn_cast<CXXDefaultArgExpr>(inner))
            inner = argument->getExpr();
        else if (const auto *initialiser = dyn_cast<CXXDefaultInitExpr>(inner))
            inner = initialiser->getExpr();
        else if (const auto *binding = dyn_cast<CXXBindTemporaryExpr>(inner))
            inner = binding->getSubExpr();
        else if (const auto *parameter = dyn_cast<SubstNonTypeTemplateParmExpr>(inner))
            inner = parameter->getReplacement();
        else if (const auto *rewritten = dyn_cast<CXXRewrittenBinaryOperator>(inner))
            inner = rewritten->getSemanticForm();
        else if (const auto *name = dyn_cast<PredefinedExpr>(inner); name && name->getFunctionName())
            inner = name->getFunctionName();
        else if (const auto *list = dyn_cast<InitListExpr>(inner);
                 list && list->isSemanticForm() && list->getNumInits() == 1 && list->isTransparent())
            inner = list->getInit(0);
        if (inner == expression)
            return expression;
        expression = inner;
    }
}

// A scalar's value, or else an address.
Node FunctionLowering::lower(const Expr *expression)
{
    const QualType type = expression->getType();
    return expression->isGLValue() || type->isFunctionType() || is_aggregate(type) ? address(expression)
                                                                                   : value(expression);
}

Node FunctionLowering::discard(const Expr *expression)
{
    expression = unwrap(expression);
    const At at(*this, expression);
    if (failure)
        return unknown(NOTHING);
    if (assigned_lvalue(expression))
        return assignment(expression, nullptr);
    if (const auto *operation = dyn_cast<BinaryOperator>(expression); operation && operation->isCommaOp())
        return sequence({discard(operation->getLHS()), discard(operation->getRHS())});
    return isa<DeclRefExpr>(expression) ? sequence({}) : lower(expression);
}

// NULL when there are none.
Node FunctionLowering::side_effects(const Expr *expression)
{
    return expression->HasSideEffects(context) ? discard(expression) : nullptr;
}

Node FunctionLowering::conditionally(llvm::function_ref<Node()> lower)
{
    const llvm::SaveAndRestore outer(is_conditional, true);
    return lower();
}

// Evaluates the expression that later uses of `opaque` stand for.
Node FunctionLowering::bind(const OpaqueValueExpr *opaque)
{
    Nodes parts;
    const Node result = pin(lower(opaque->getSourceExpr()), parts);
    bound[opaque] = result;
    return sequence(parts);
}

// The forms whose result is that of one of their parts, which `part` lowers to a node of `type`. NULL for other forms.
Node FunctionLowering::compound(const Expr *expression, IrType type, llvm::function_ref<Node(const Expr *)> part)
{
    if (const Annotation annotation = annotation_in(expression); !annotation.intrinsic.empty()) {
        Nodes arguments;
        for (const Expr *given : annotation.arguments)
            arguments.push_back(value(given));
        return call_intrinsic(annotation.intrinsic, arguments);
    }
    if (const auto *choice = dyn_cast<AbstractConditionalOperator>(expression)) {
        const auto *short_form = dyn_cast<BinaryConditionalOperator>(choice);
        const Node common = short_form ? bind(short_form->getOpaqueValue()) : nullptr;
        const Node test = value(choice->getCond());
        if (test->op == IR_INT)
            return sequence({common, part(test->number ? choice->getTrueExpr() : choice->getFalseExpr())});
        const auto branch = [&](const Expr *arm) {
            return conditionally([&] { return arm->getType()->isVoidType() ? discard(arm) : part(arm); });
        };
        return sequence(
            {common, make(IR_IF, type, {test, branch(choice->getTrueExpr()), branch(choice->getFalseExpr())})});
    }
    if (const auto *operation = dyn_cast<BinaryOperator>(expression); operation && operation->isCommaOp())
        return sequence({discard(operation->getLHS()), part(operation->getRHS())});
    if (const auto *block = dyn_cast<StmtExpr>(expression)) {
        ArrayRef<const Stmt *> statements(block->getSubStmt()->body_begin(), block->getSubStmt()->size());
        const Expr *last =
            statements.empty() || block->getType()->isVoidType() ? nullptr : dyn_cast<Expr>(statements.back());
        return scope(statements.drop_back(last ? 1 : 0), nullptr,
                     [&] { return last ? full_expression([&] { return part(last); }) : unknown(type); });
    }
    if (const auto *pseudo = dyn_cast<PseudoObjectExpr>(expression)) {
        const auto *getter = dyn_cast_or_null<CallExpr>(pseudo->getResultExpr());
        const Node known = getter && getter->getDirectCallee() ? register_read(getter->getDirectCallee()) : nullptr;
        return known ? known : make(IR_OPAQUE, type, {}, 0, "a property");
    }
    return nullptr;
}

Node FunctionLowering::opaque(const Expr *expression, Node target)
{
    Nodes operands;
    if (target)
        operands.push_back(target);
    if (!isa<CXXTypeidExpr, UnaryExprOrTypeTraitExpr>(expression))
        for (const Stmt *child : expression->children())
            if (const auto *operand = dyn_cast_or_null<Expr>(child); operand && !operand->hasPlaceholderType())
                operands.push_back(lower(operand));
    return make(IR_OPAQUE, target ? NOTHING : type_of(expression), operands, 0, expression->getStmtClassName());
}

static uint16_t flags_of_type(QualType type)
{
    return (type->isPointerType() ? IR_OF_POINTER : 0) | (is_container(type) ? IR_OF_CONTAINER : 0);
}

Node FunctionLowering::erase(Node pointer, QualType pointee)
{
    const int64_t size_bytes = module.size_bytes(pointee);
    if (!size_bytes || function.is_system)
        return pointer;
    IrNode *node = make(IR_ERASE, POINTER, pointer, size_bytes, module.type_text(pointee.getUnqualifiedType()));
    node->flags = flags_of_type(pointee);
    return node;
}

Node FunctionLowering::size_of(const UnaryExprOrTypeTraitExpr *expression)
{
    const Node result = fold(expression);
    if (!result || expression->getKind() != UETT_SizeOf)
        return result ? result : unknown(SIZE);
    const QualType type = expression->getTypeOfArgument().getNonReferenceType();
    uint16_t flags = flags_of_type(type);
    Nodes operands;
    if (!expression->isArgumentType()) {
        const Expr *measured = expression->getArgumentExpr()->IgnoreParens();
        const auto *selection = dyn_cast<MemberExpr>(measured);
        const bool is_element = !selection && measured->isGLValue() && is_access(measured);
        flags |= IR_OF_EXPRESSION | (measured->isPRValue() ? IR_OF_RVALUE : 0);
        if (type->isIntegralOrEnumerationType() && !is_element) {
            flags |= IR_OF_INTEGER;
            if (has_plain_operands(measured))
                operands.push_back(load(measured));
        }
    }
    IrNode *node = make(IR_SIZEOF, result->type, operands, result->number, module.type_text(type.getUnqualifiedType()));
    node->flags = flags;
    return node;
}

// Whether an unevaluated operand can be run after all: it changes nothing and reads only named variables.
bool FunctionLowering::has_plain_operands(const Stmt *operand)
{
    const auto *expression = dyn_cast_or_null<Expr>(operand);
    if (!expression || assigned_lvalue(expression))
        return false;
    if (const auto *method = dyn_cast<CXXMemberCallExpr>(expression))
        return method->getMethodDecl() && plain_name(method->getMethodDecl()) == "size" &&
               as_vector(method->getObjectType()) && has_plain_operands(method->getImplicitObjectArgument());
    if (isa<CallExpr, CXXConstructExpr, StmtExpr>(expression) || (expression->isGLValue() && is_access(expression)))
        return false;
    if (const auto *reference = dyn_cast<DeclRefExpr>(expression); reference && isa<FieldDecl>(reference->getDecl()))
        return false;
    return llvm::all_of(expression->children(), has_plain_operands);
}

Node FunctionLowering::decay(const Expr *array)
{
    const Node start = address(array);
    const auto *selection = dyn_cast<MemberExpr>(array->IgnoreParenImpCasts());
    const auto *declaration = selection ? dyn_cast<FieldDecl>(selection->getMemberDecl()) : nullptr;
    if (!declaration || declaration->getParent()->isUnion() || !declaration->getType()->isConstantArrayType())
        return start;
    const auto fields = declaration->getParent()->fields();
    // A last member of one element or none stands for as many as were allocated.
    if (declaration->getFieldIndex() + 1 == std::distance(fields.begin(), fields.end()) &&
        context.getAsConstantArrayType(declaration->getType())->getSExtSize() <= 1)
        return start;
    return make(IR_WINDOW, POINTER, start, module.size_bytes(declaration->getType()),
                module.sources.keep(plain_name(declaration)));
}

Node FunctionLowering::cast_value(const CastExpr *cast)
{
    const Expr *operand = cast->getSubExpr();
    const IrType type = type_of(cast);
    switch (cast->getCastKind()) {
    case CK_LValueToRValue:
        return load(operand);
    case CK_ArrayToPointerDecay:
        return decay(operand);
    case CK_FunctionToPointerDecay:
    case CK_BuiltinFnToFnPtr:
        return address(operand);
    case CK_NullToPointer:
        return sequence({side_effects(operand), integer(POINTER, 0)});
    case CK_ToVoid:
        return make(IR_SEQUENCE, NOTHING, discard(operand));
    case CK_DerivedToBase:
    case CK_UncheckedDerivedToBase:
    case CK_BaseToDerived:
        return cast_to_relative(value(operand), cast);
    case CK_LValueToRValueBitCast:
        return sequence({address(operand), unknown(type)});
    case CK_Dynamic:
        return opaque(cast);
    default:
        break;
    }
    if (is_aggregate(operand->getType()))
        return sequence({discard(operand), unknown(type)});
    const Node source = value(operand);
    if (cast->getCastKind() != CK_BitCast || type.kind != IR_POINTER || !operand->getType()->isPointerType()) {
        const Node converted = convert(source, type);
        return converted == source ? source : fold_operation(cast, converted);
    }
    const QualType from = operand->getType()->getPointeeType(), to = cast->getType()->getPointeeType();
    if (to->isVoidType())
        return erase(source, from);
    return to->isVoidPointerType() && from->isPointerType() ? erase(source, from->getPointeeType()) : source;
}

Node FunctionLowering::unary(const UnaryOperator *expression)
{
    const Expr *operand = expression->getSubExpr();
    const IrType type = type_of(expression);
    switch (expression->getOpcode()) {
    case UO_AddrOf: {
        // The address of an element may be used to walk on into the next rows.
        const Node place = address(operand);
        const bool is_in_row = place->op == IR_INDEX && place->operands[0]->op == IR_WINDOW &&
                               place->operands[0]->operands[0]->op == IR_INDEX;
        return is_in_row ? element(place->operands[0]->operands[0], place->operands[1], place->number, place->text)
                         : place;
    }
    case UO_Plus:
        return value(operand);
    case UO_Minus:
        return fold_operation(expression, make(IR_NEG, type, value(operand)));
    case UO_Not:
        return fold_operation(expression, make(IR_COMPLEMENT, type, value(operand)));
    case UO_LNot:
        return convert(fold_operation(expression, make(IR_NOT, BOOLEAN, value(operand))), type);
    default:
        return opaque(expression);
    }
}

Node FunctionLowering::arithmetic(BinaryOperatorKind kind, IrType type, Node left, Node right)
{
    static constexpr std::pair<BinaryOperatorKind, IrOp> OPS[] = {
        {BO_Add, IR_ADD}, {BO_Sub, IR_SUB}, {BO_Mul, IR_MUL}, {BO_Div, IR_DIV}, {BO_Rem, IR_REM}, {BO_Shl, IR_SHL},
        {BO_Shr, IR_SHR}, {BO_And, IR_AND}, {BO_Or, IR_OR},   {BO_Xor, IR_XOR}, {BO_EQ, IR_EQ},   {BO_NE, IR_NE},
        {BO_LT, IR_LT},   {BO_LE, IR_LE},   {BO_GT, IR_GT},   {BO_GE, IR_GE},
    };
    const auto *row = llvm::find_if(OPS, [&](const auto &candidate) { return candidate.first == kind; });
    if (row == std::end(OPS) || type.kind == IR_VOID)
        return sequence({left, right, unknown(type)});
    return make(row->second, type, {left, BinaryOperator::isShiftOp(kind) ? right : convert(right, left->type)});
}

Node FunctionLowering::binary(const BinaryOperator *expression)
{
    const Expr *left = expression->getLHS(), *right = expression->getRHS();
    const BinaryOperatorKind kind = expression->getOpcode();
    const IrType type = type_of(expression);
    if (expression->isPtrMemOp() || is_aggregate(left->getType()) || is_aggregate(right->getType()))
        return opaque(expression);
    const Node first = value(left);
    if (expression->isLogicalOp()) {
        if (first->op == IR_INT && (first->number != 0) == (kind == BO_LOr))
            return integer(type, kind == BO_LOr);
        const Node second = conditionally([&] { return value(right); });
        const Node both = make(kind == BO_LAnd ? IR_AND_THEN : IR_OR_ELSE, BOOLEAN, {first, second});
        return convert(fold_operation(expression, both), type);
    }
    const Node second = value(right);
    if (expression->isComparisonOp())
        return convert(fold_operation(expression, arithmetic(kind, BOOLEAN, first, second)), type);
    const bool left_points = left->getType()->isPointerType(), right_points = right->getType()->isPointerType();
    if (left_points && right_points)
        return make(IR_DISTANCE, type, {first, second},
                    std::max<int64_t>(module.size_bytes(left->getType()->getPointeeType()), 1));
    if (left_points)
        return step_pointer(first, left, with_range(second, right), kind == BO_Add ? 1 : -1);
    if (right_points)
        return step_pointer(second, right, with_range(first, left), 1);
    return fold_operation(expression, arithmetic(kind, type, first, second));
}

Node FunctionLowering::value(const Expr *written)
{
    const Expr *expression = unwrap(written);
    // A template argument's own text is far away.
    const At at(*this, isa<SubstNonTypeTemplateParmExpr>(written) ? written : expression);
    const IrType type = module.type_of(expression->getType());
    if (failure)
        return unknown(type);
    if (expression->isGLValue())
        return load(expression);
    if (isa<SubstNonTypeTemplateParmExpr>(written) || isa<ConstantExpr>(expression))
        if (const Node known = fold(expression))
            return known;
    if (const Node lowered = compound(expression, type, [&](const Expr *part) { return value(part); }))
        return lowered;
    if (assigned_lvalue(expression))
        return assignment(expression, nullptr);
    if (const auto *cast = dyn_cast<CastExpr>(expression))
        return cast_value(cast);
    if (const auto *operation = dyn_cast<BinaryOperator>(expression))
        return binary(operation);
    if (const auto *operation = dyn_cast<UnaryOperator>(expression))
        return unary(operation);
    if (const auto *invocation = dyn_cast<CallExpr>(expression))
        return call(invocation);

    switch (expression->getStmtClass()) {
    case Stmt::ConstantExprClass:
        return value(cast<ConstantExpr>(expression)->getSubExpr());
    case Stmt::OpaqueValueExprClass:
        return bound_value(cast<OpaqueValueExpr>(expression));
    case Stmt::UnaryExprOrTypeTraitExprClass:
        return size_of(cast<UnaryExprOrTypeTraitExpr>(expression));
    case Stmt::CXXThisExprClass:
        return this_pointer();
    case Stmt::CXXNewExprClass:
        return new_expression(cast<CXXNewExpr>(expression));
    case Stmt::CXXDeleteExprClass:
        return delete_expression(cast<CXXDeleteExpr>(expression));
    case Stmt::CXXThrowExprClass:
        return throws();
    case Stmt::ArrayInitIndexExprClass:
        return array_index;
    case Stmt::InitListExprClass:
        if (cast<InitListExpr>(expression)->getNumInits())
            return value(cast<InitListExpr>(expression)->getInit(0));
        [[fallthrough]];
    case Stmt::CXXNullPtrLiteralExprClass:
    case Stmt::CXXScalarValueInitExprClass:
    case Stmt::ImplicitValueInitExprClass:
        return type.kind == IR_VOID ? sequence({}) : integer(type, 0);
    case Stmt::MemberExprClass:
        if (const auto *named = dyn_cast<EnumConstantDecl>(cast<MemberExpr>(expression)->getMemberDecl()))
            return sequence(
                {side_effects(cast<MemberExpr>(expression)->getBase()), constant(type, APValue(named->getInitVal()))});
        // C has members of a call's result that are not lvalues.
        if (isa<FieldDecl>(cast<MemberExpr>(expression)->getMemberDecl()))
            return read(type, member_address(cast<MemberExpr>(expression)));
        break;
    default:
        break;
    }
    const Node known = fold(expression);
    return known ? known : opaque(expression);
}

Node FunctionLowering::bound_value(const OpaqueValueExpr *opaque)
{
    if (const Node known = bound.lookup(opaque))
        return known;
    return opaque->getSourceExpr() ? lower(opaque->getSourceExpr()) : unknown(type_of(opaque));
}

} // namespace cuvet
