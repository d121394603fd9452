// Calls and their arguments.
#include "plugin/lower/assumption.h"
#include "plugin/lower/lowering.h"

using namespace clang;

namespace cuvet
{

Node FunctionLowering::argument(const Expr *expression)
{
    return with_range(lower(expression), expression);
}

Node FunctionLowering::call(const CallExpr *expression, Node result)
{
    if (const auto *chevrons = dyn_cast<CUDAKernelCallExpr>(expression))
        return launch(chevrons);
    if (const auto *pseudo = dyn_cast<CXXPseudoDestructorExpr>(expression->getCallee()->IgnoreParens()))
        return sequence(side_effects(pseudo->getBase()));

    Call call{
        expression, expression->getDirectCallee(), nullptr, {expression->getArgs(), expression->getNumArgs()}, result};
    const auto *method = dyn_cast_or_null<CXXMethodDecl>(call.callee);
    if (const auto *member_call = dyn_cast<CXXMemberCallExpr>(expression)) {
        call.object = member_call->getImplicitObjectArgument();
    } else if (method && isa<CXXOperatorCallExpr>(expression) && !method->isExplicitObjectMemberFunction()) {
        call.object = call.arguments.consume_front();
        if (method->isStatic())
            call.object = nullptr;
    }
    if (!call.callee)
        return plain_call(call);

    const bool may_be_constant = call.callee->isConstexpr() || call.callee->getBuiltinID();
    if (may_be_constant && expression->isPRValue())
        if (const Node known = result ? fold_object(result, expression) : fold(expression))
            return known;
    if (method && call.object && method->isTrivial() &&
        (method->isCopyAssignmentOperator() || method->isMoveAssignmentOperator()))
        return copy(lower(call.object), call.arguments[0], call.object->isGLValue() ? call.object : nullptr);
    if (isa<CXXDestructorDecl>(call.callee) && call.object) {
        Nodes parts;
        const Node target = pin(lower(call.object), parts);
        parts.push_back(destroy(target, method->getFunctionObjectParameterType()));
        return make(IR_SEQUENCE, NOTHING, sequence(parts));
    }
    const Node modelled = module.sources.is_system(call.callee) ? library_call(call) : nullptr;
    return modelled ? modelled : plain_call(call);
}

// The calls of system functions that become something other than a CALL; NULL for the rest.
Node FunctionLowering::library_call(const Call &call)
{
    for (const auto model :
         {&FunctionLowering::builtin_call, &FunctionLowering::cuda_call, &FunctionLowering::container_call})
        if (const Node lowered = (this->*model)(call))
            return lowered;
    return nullptr;
}

// The type that a typeid names, when the compiler knows it; null for any other expression.
static QualType identified_type(const Expr *expression, const ASTContext &context)
{
    const auto *identity = dyn_cast<CXXTypeidExpr>(expression->IgnoreParenImpCasts());
    if (!identity || identity->isPotentiallyEvaluated())
        return {};
    return identity->isTypeOperand() ? identity->getTypeOperand(context) : identity->getExprOperand()->getType();
}

Node FunctionLowering::builtin_call(const Call &call)
{
    const OverloadedOperatorKind kind = call.callee->getOverloadedOperator();
    if (call.object && (kind == OO_EqualEqual || kind == OO_ExclaimEqual)) {
        const QualType left = identified_type(call.object, context),
                       right = identified_type(call.arguments[0], context);
        if (!left.isNull() && !right.isNull())
            return integer(BOOLEAN, ASTContext::hasSameUnqualifiedType(left, right) == (kind == OO_EqualEqual));
    }
    switch (call.callee->getBuiltinID()) {
    case Builtin::BImove:
    case Builtin::BImove_if_noexcept:
    case Builtin::BIforward:
    case Builtin::BIforward_like:
    case Builtin::BIas_const:
    case Builtin::BIaddressof:
    case Builtin::BI__addressof:
    case Builtin::BI__builtin_addressof:
    case Builtin::BI__builtin_launder:
    case Builtin::BI__builtin_assume_aligned:
    case Builtin::BI__builtin_expect:
    case Builtin::BI__builtin_expect_with_probability:
    case Builtin::BI__builtin_unpredictable:
        return lower(call.arguments[0]);
    case Builtin::BI__builtin_assume:
        if (const Expr *asserted = asserted_condition(call.arguments[0]))
            return changes_nothing(asserted) ? call_intrinsic(ASSUMPTION, value(asserted)) : sequence({});
        if (call.arguments[0]->HasSideEffects(context))
            return sequence({});
        return make(IR_IF, NOTHING, {make(IR_NOT, BOOLEAN, value(call.arguments[0])), make(IR_HALT, NOTHING)});
    case Builtin::BI__builtin_unreachable:
    case Builtin::BI__builtin_trap:
        return make(IR_HALT, NOTHING);
    case Builtin::BI__builtin_is_constant_evaluated:
    case Builtin::BI__builtin_constant_p:
        return integer(type_of(call.expression), 0);
    default:
        return nullptr;
    }
}

// Whether the function may use memory through a pointer that it is given.
static bool takes_pointer(const FunctionDecl *callee, ArrayRef<const Expr *> arguments)
{
    return !is_one_of(plain_name(callee), {"free", "printf", "__assert_fail", "__assertfail"}) &&
           !plain_name(callee).starts_with("__is") && !plain_name(callee).starts_with("__cvta") &&
           llvm::any_of(arguments, [](const Expr *given) {
               return given->getType()->isPointerType() && !isa<StringLiteral>(given->IgnoreParenImpCasts());
           });
}

Node FunctionLowering::plain_call(const Call &call)
{
    const FunctionDecl *callee = static_callee(call);
    const bool is_library = callee && module.sources.is_system(callee);
    Nodes before, operands{nullptr};
    if (call.result)
        operands.push_back(call.result);
    if (call.object && is_library)
        operands.push_back(library_argument(call, call.object,
                                            cast<CXXMethodDecl>(callee)->getFunctionObjectParameterReferenceType()));
    else if (call.object)
        operands.push_back(lower(call.object));
    if (call.object && (callee ? is_library && container_effects(call, operands.back()) : call.callee != nullptr)) {
        operands.back() = pin(operands.back(), before);
        before.push_back(callee ? container_effects(call, operands.back()) : nullptr);
    }

    if (callee) {
        operands[0] = function_address(callee);
    } else if (call.callee) {
        operands[0] = overrider(cast<CXXMethodDecl>(call.callee), operands.back());
    } else {
        const Expr *pointer = cast<CallExpr>(call.expression)->getCallee();
        operands[0] = pointer->getType()->isPointerType() ? value(pointer) : unknown(POINTER);
    }
    for (const auto [position, given] : llvm::enumerate(call.arguments))
        operands.push_back(is_library && position < callee->getNumParams()
                               ? library_argument(call, given, callee->getParamDecl(position)->getType())
                               : argument(given));
    IrNode *node =
        make(IR_CALL, isa_and_nonnull<CXXConstructorDecl>(callee) ? NOTHING : type_of(call.expression), operands);
    const bool is_followed = callee && module.gets_body(callee, function.is_system);
    if (is_library && !is_followed && !function.is_system && takes_pointer(callee, call.arguments))
        node->flags |= IR_ACCESS;
    // On the device these do not return either, but Clang's headers do not say so.
    if (callee && (callee->isNoReturn() || is_one_of(plain_name(callee), {"__assert_fail", "__assertfail", "__trap"})))
        return make(IR_SEQUENCE, node->type, {node, make(IR_HALT, NOTHING)});
    if (is_library && !is_followed && may_synchronise(callee))
        before.push_back(synchronising("library synchronisation"));
    before.push_back(node);
    return sequence(before);
}

} // namespace cuvet
