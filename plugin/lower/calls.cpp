// Calls and their arguments.
#include "plugin/lower/assumption.h"
#include "plugin/lower/lowering.h"

using namespace clang;

namespace cuvet
{

// The largest element that a library function is taken to read whole.
constexpr int64_t MAX_ELEMENT_BYTES = 32;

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
    for (const auto model : {&FunctionLowering::builtin_call, &FunctionLowering::cuda_call,
                             &FunctionLowering::container_call, &FunctionLowering::library_assignment})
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

static bool is_small_element(const ModuleLowering &module, QualType type)
{
    const int64_t size_bytes = module.size_bytes(type);
    return size_bytes && size_bytes <= MAX_ELEMENT_BYTES && !type->isArrayType() &&
           type.isTriviallyCopyableType(module.context);
}

// `halves[i] = 1.0f` and `halves[i] += x` call a function with no body, and are the user's accesses all the same.
Node FunctionLowering::library_assignment(const Call &call)
{
    const auto *operation = dyn_cast<CXXOperatorCallExpr>(call.expression);
    if (!operation || !operation->isAssignmentOp() || !library_of(call.callee).empty() || !operation->isGLValue())
        return nullptr;
    const Expr *changed = operation->getArg(0), *right = operation->getArg(1);
    if (!is_small_element(module, changed->getType()))
        return nullptr;
    Nodes parts{right->isGLValue() && is_small_element(module, right->getType())
                    ? copy(new_slot(right->getType()), right)
                    : discard(right)};
    const Node target = pin(address(changed), parts);
    const Node staged = new_slot(changed->getType());
    const int64_t size_bytes = module.size_bytes(changed->getType());
    if (operation->getOperator() != OO_Equal)
        parts.push_back(touch(make(IR_COPY, POINTER, {staged, target}, size_bytes), changed));
    for (int64_t offset = 0; offset < size_bytes; offset += llvm::MinAlign(size_bytes, 8))
        parts.push_back(
            write(field(staged, offset), unknown({IR_UNSIGNED, static_cast<uint8_t>(llvm::MinAlign(size_bytes, 8))})));
    parts.push_back(touch(make(IR_COPY, POINTER, {target, staged}, size_bytes), changed));
    return sequence(parts);
}

// An argument, or the object, of a system function.
Node FunctionLowering::library_argument(const Call &call, const Expr *expression, QualType parameter)
{
    if (plain_name(call.callee).starts_with("cuda")) {
        // The C++ overloads hide the conversion to void that the C functions show.
        const Node lowered = argument(expression);
        if (!call.callee->isTemplateInstantiation() || (!parameter->isPointerType() && !parameter->isReferenceType()))
            return lowered;
        const At at(*this, expression);
        const QualType pointee = parameter->getPointeeType();
        return erase(lowered,
                     parameter->isPointerType() && pointee->isPointerType() ? pointee->getPointeeType() : pointee);
    }
    // These read what they are given: the toolkit's value types, such as __half, and the functions that pick a value.
    const bool reads = library_of(call.callee).empty() || is_one_of(plain_name(call.callee), {"min", "max", "clamp"});
    if (reads && parameter->isReferenceType() && parameter->getPointeeType().isConstQualified() &&
        expression->isGLValue() && is_access(expression) && is_small_element(module, expression->getType())) {
        const Node slot = new_slot(expression->getType());
        return sequence({initialise(slot, expression->getType(), expression), slot});
    }
    return argument(expression);
}

Node FunctionLowering::callee_of(const Call &call)
{
    const auto *expression = dyn_cast<CallExpr>(call.expression);
    if (!call.callee)
        return expression->getCallee()->getType()->isPointerType() ? value(expression->getCallee()) : unknown(POINTER);
    const auto *method = dyn_cast<CXXMethodDecl>(call.callee);
    const auto *selection = expression ? dyn_cast<MemberExpr>(expression->getCallee()->IgnoreParens()) : nullptr;
    if (!method || !method->isVirtual() || !call.object || (selection && selection->hasQualifier()))
        return function_address(call.callee);
    const CXXMethodDecl *target = method->getDevirtualizedMethod(call.object, false);
    // The object's address is that of the class whose method was named.
    const bool keeps_address =
        target &&
        (target == method || (target->getParent()->getNumBases() == 1 && !target->getParent()->getNumVBases()));
    return keeps_address ? function_address(target) : unknown(POINTER);
}

Node FunctionLowering::plain_call(const Call &call)
{
    const FunctionDecl *callee = call.callee;
    const bool is_library = callee && !function.is_system && module.sources.is_system(callee);
    Nodes operands{callee_of(call)};
    if (call.result)
        operands.push_back(call.result);
    if (call.object && is_library)
        operands.push_back(library_argument(call, call.object,
                                            cast<CXXMethodDecl>(callee)->getFunctionObjectParameterReferenceType()));
    else if (call.object)
        operands.push_back(lower(call.object));
    for (const auto [position, given] : llvm::enumerate(call.arguments))
        operands.push_back(is_library && position < callee->getNumParams()
                               ? library_argument(call, given, callee->getParamDecl(position)->getType())
                               : argument(given));
    const Node node =
        make(IR_CALL, isa_and_nonnull<CXXConstructorDecl>(callee) ? NOTHING : type_of(call.expression), operands);
    if (!callee)
        return node;
    // On the device these do not return either, but Clang's headers do not say so.
    if (callee->isNoReturn() || is_one_of(plain_name(callee), {"__assert_fail", "__assertfail", "__trap"}))
        return make(IR_SEQUENCE, node->type, {node, make(IR_HALT, NOTHING)});
    return is_library && may_synchronise(callee) ? sequence({synchronising("library synchronisation"), node}) : node;
}

} // namespace cuvet
