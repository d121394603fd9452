// The life of objects: initialisation, copies, temporaries, destruction, new and delete.
#include "plugin/lower/alignment.h"
#include "plugin/lower/lowering.h"

using namespace clang;

namespace cuvet
{

// The elements of a longer list are not modelled.
constexpr size_t MAX_LIST_ITEMS = 1024;

Node FunctionLowering::initialise(Node target, QualType type, const Expr *initialiser)
{
    if (type->isReferenceType())
        return write(target, address(initialiser));
    return is_aggregate(type) ? build(target, initialiser)
                              : write(target, convert(value(initialiser), module.type_of(type)));
}

Node FunctionLowering::initialise_field(Node base, const FieldDecl *declaration, const Expr *initialiser)
{
    const llvm::SaveAndRestore outer(this_override, isa<CXXDefaultInitExpr>(initialiser) ? base : this_override);
    const Node target = member(base, declaration);
    if (declaration->isBitField())
        return sequence({side_effects(initialiser), write(target, unknown(BYTE))});
    return initialise(target, declaration->getType(), initialiser);
}

// The bytes that are the object's own. An empty class, or the padding at the end of a base, may overlap another object.
static int64_t data_bytes(const ModuleLowering &module, QualType type)
{
    const CXXRecordDecl *record = type->getAsCXXRecordDecl();
    if (!module.size_bytes(type) || (record && record->isEmpty()))
        return 0;
    return module.context.getTypeInfoDataSizeInChars(type).Width.getQuantity();
}

Node FunctionLowering::zero(Node target, QualType type)
{
    const int64_t size_bytes = data_bytes(module, type);
    return size_bytes ? make(IR_ZERO, POINTER, target, size_bytes) : target;
}

// Gives the target. A COPY has one range, so a copy between two accesses goes by way of a temporary.
Node FunctionLowering::copy(Node target, const Expr *source, const Expr *written_target)
{
    const int64_t size_bytes = data_bytes(module, source->getType());
    if (!size_bytes)
        return sequence({side_effects(source), target});
    if (!written_target || !is_access(written_target)) {
        IrNode *node = make(IR_COPY, POINTER, {target, address(source)}, size_bytes);
        touch(node, source);
        node->flags |= node->alignment_bytes ? IR_SOURCE_ALIGNED : 0;
        // A store through a reference is no access of its own, but it may be misaligned.
        if (!node->alignment_bytes && written_target)
            node->alignment_bytes = lvalue_alignment(module, written_target);
        return node;
    }
    const Node from =
        source->isGLValue() && is_access(source) ? copy(new_slot(source->getType()), source) : address(source);
    return touch(make(IR_COPY, POINTER, {target, from}, size_bytes), written_target);
}

Node FunctionLowering::temporary(const Expr *expression, bool is_extended)
{
    const QualType type = expression->getType();
    const Node slot = new_slot(type);
    Nodes parts{make(IR_DECLARE, NOTHING, {}, slot->number), initialise(slot, type, expression)};
    if (Node cleanup = destroy(slot, type)) {
        if (is_conditional && !is_extended) {
            const Node flag = new_slot(context.BoolTy);
            cleanup_flags.push_back(write(flag, integer(BOOLEAN, 0)));
            parts.push_back(write(flag, integer(BOOLEAN, 1)));
            cleanup = make(IR_IF, NOTHING, {read(BOOLEAN, flag), cleanup});
        }
        (is_extended ? scope_cleanups : temporary_cleanups).push_back(cleanup);
    }
    parts.push_back(slot);
    return sequence(parts);
}

// NULL when there is nothing to do.
Node FunctionLowering::destroy(Node target, QualType type)
{
    if (!type.isDestructedType())
        return nullptr;
    if (const ConstantArrayType *array = context.getAsConstantArrayType(type)) {
        bool does_something = false;
        const Node each = counted_loop(integer(SIZE, array->getSExtSize()), [&](Node index) {
            const QualType item = array->getElementType();
            const Node from_last = make(IR_SUB, SIZE, {integer(SIZE, array->getSExtSize() - 1), index});
            const Node one = destroy(element(target, from_last, module.size_bytes(item)), item);
            does_something = one != nullptr;
            return sequence(one);
        });
        return does_something ? each : nullptr;
    }
    if (const std::optional<VectorType> vector = as_vector(type))
        return sequence({release_elements(target, vector->element), vector_node(IR_VECTOR_DESTROY, *vector, target)});
    const CXXRecordDecl *record = type->getAsCXXRecordDecl();
    const CXXDestructorDecl *destructor = record ? record->getDestructor() : nullptr;
    if (!destructor || (module.sources.is_system(destructor) && !module.gets_body(destructor, function.is_system)))
        return release_elements(target, type);
    return make(IR_CALL, NOTHING, {function_address(destructor), target});
}

Node FunctionLowering::construct(Node target, QualType type, const CXXConstructExpr *construction)
{
    const CXXConstructorDecl *constructor = construction->getConstructor();
    Nodes parts{construction->requiresZeroInitialization() ? zero(target, type) : nullptr};
    if (constructor->isTrivial() && constructor->isDefaultConstructor())
        return sequence(parts);
    if (const ConstantArrayType *array = context.getAsConstantArrayType(type))
        return counted_loop(integer(SIZE, array->getSExtSize()), [&](Node index) {
            const QualType item = array->getElementType();
            return construct(element(target, index, module.size_bytes(item)), item, construction);
        });

    const ArrayRef<const Expr *> arguments(construction->getArgs(), construction->getNumArgs());
    if (construction->isElidable())
        if (const auto *made = dyn_cast<MaterializeTemporaryExpr>(arguments[0]->IgnoreImpCasts()->IgnoreParens()))
            return build(target, made->getSubExpr());
    if (constructor->isCopyOrMoveConstructor() && constructor->isTrivial())
        return copy(target, arguments[0]);
    const Call call{construction, constructor, nullptr, arguments, target};
    const Node modelled = module.sources.is_system(constructor) ? library_call(call) : nullptr;
    parts.push_back(modelled ? modelled : plain_call(call));
    return sequence(parts);
}

Node FunctionLowering::build_array(Node target, QualType type, ArrayRef<Expr *> items, const Expr *filler)
{
    if (items.size() > MAX_LIST_ITEMS)
        return make(IR_OPAQUE, NOTHING, target, 0, "a long list of values");
    const QualType item_type = context.getAsArrayType(type)->getElementType();
    const int64_t step_bytes = module.size_bytes(item_type);
    const auto given = static_cast<int64_t>(items.size());
    const ConstantArrayType *array = context.getAsConstantArrayType(type);
    const int64_t left = array && filler ? array->getSExtSize() - given : 0;
    Nodes parts;
    if (left > 0 && (isa<ImplicitValueInitExpr>(filler) || item_type.isTrivialType(context)))
        parts.push_back(zero(target, type));
    for (int64_t i = 0; i < given; i++)
        parts.push_back(initialise(field(target, i * step_bytes), item_type, items[i]));
    if (left > 0 && !isa<ImplicitValueInitExpr>(filler) && !item_type.isTrivialType(context))
        parts.push_back(counted_loop(integer(SIZE, left), [&](Node index) {
            return initialise(element(field(target, given * step_bytes), index, step_bytes), item_type, filler);
        }));
    return sequence(parts);
}

Node FunctionLowering::build_list(Node target, const Expr *list, ArrayRef<Expr *> items, const Expr *filler,
                                  const FieldDecl *union_member)
{
    const QualType type = list->getType();
    if (type->isArrayType())
        return build_array(target, type, items, filler);
    const RecordDecl *record = type->getAsRecordDecl();
    if (!record)
        return opaque(list, target);
    if (record->isUnion())
        return sequence({zero(target, type),
                         union_member && !items.empty() ? initialise_field(target, union_member, items[0]) : nullptr});
    Nodes parts;
    if (const auto *derived = dyn_cast<CXXRecordDecl>(record))
        for (const CXXBaseSpecifier &base : derived->bases())
            if (!items.empty())
                parts.push_back(
                    build(field(target, base_offset(derived, base.getType(), false)), items.consume_front()));
    for (const FieldDecl *declaration : record->fields())
        if (!items.empty() && !declaration->isUnnamedBitField())
            parts.push_back(initialise_field(target, declaration, items.consume_front()));
    return sequence(parts);
}

Node FunctionLowering::build_closure(Node target, const LambdaExpr *lambda)
{
    // The call may be in a library that is not followed, and what the lambda launches must still be seen.
    if (const FunctionTemplateDecl *generic = lambda->getDependentCallOperator()) {
        for (const FunctionDecl *instance : generic->specializations())
            if (instance->isUsed())
                module.function(instance, function.is_system);
    } else {
        module.function(lambda->getCallOperator(), function.is_system);
    }
    Nodes parts;
    for (const auto [declaration, initialiser] : llvm::zip(lambda->getLambdaClass()->fields(), lambda->capture_inits()))
        if (initialiser)
            parts.push_back(initialise_field(target, declaration, initialiser));
    return sequence(parts);
}

// Initialises the aggregate at `target`. The node's value means nothing.
Node FunctionLowering::build(Node target, const Expr *expression)
{
    expression = unwrap(expression);
    const At at(*this, expression);
    const QualType type = expression->getType();
    if (failure)
        return unknown(NOTHING);
    if (const auto *literal = dyn_cast<StringLiteral>(expression)) {
        const int64_t size_bytes = std::min<int64_t>(literal->getByteLength(), module.size_bytes(type));
        return sequence({zero(target, type), make(IR_COPY, POINTER, {target, address(literal)}, size_bytes)});
    }
    if (expression->isGLValue() || isa<OpaqueValueExpr, MemberExpr>(expression))
        return copy(target, expression);
    if (const Node lowered = compound(expression, NOTHING, [&](const Expr *part) { return build(target, part); }))
        return lowered;
    if (const auto *construction = dyn_cast<CXXConstructExpr>(expression))
        return construct(target, type, construction);
    if (const auto *invocation = dyn_cast<CallExpr>(expression))
        return call(invocation, target);
    if (const auto *conversion = dyn_cast<CastExpr>(expression);
        conversion &&
        llvm::is_contained({CK_NoOp, CK_LValueToRValue, CK_ConstructorConversion, CK_UserDefinedConversion},
                           conversion->getCastKind()))
        return build(target, conversion->getSubExpr());
    if (assigned_lvalue(expression))
        return make(IR_COPY, POINTER, {target, assignment(expression, nullptr)}, module.size_bytes(type));

    switch (expression->getStmtClass()) {
    case Stmt::InitListExprClass: {
        const auto *list = cast<InitListExpr>(expression);
        if (list->isStringLiteralInit())
            return build(target, list->getInit(0));
        return build_list(target, list, list->inits(), list->getArrayFiller(), list->getInitializedFieldInUnion());
    }
    case Stmt::CXXParenListInitExprClass: {
        const auto *list = cast<CXXParenListInitExpr>(expression);
        return build_list(target, list, list->getInitExprs(), list->getArrayFiller(),
                          list->getInitializedFieldInUnion());
    }
    case Stmt::CompoundLiteralExprClass:
        return build(target, cast<CompoundLiteralExpr>(expression)->getInitializer());
    case Stmt::ImplicitValueInitExprClass:
    case Stmt::CXXScalarValueInitExprClass:
        return zero(target, type);
    case Stmt::LambdaExprClass:
        return build_closure(target, cast<LambdaExpr>(expression));
    case Stmt::CXXInheritedCtorInitExprClass:
        return forward_parameters(cast<CXXInheritedCtorInitExpr>(expression)->getConstructor(), target);
    case Stmt::CXXStdInitializerListExprClass: {
        const Expr *array = cast<CXXStdInitializerListExpr>(expression)->getSubExpr();
        const int64_t count = context.getAsConstantArrayType(array->getType())->getSExtSize();
        return sequence(
            {write(target, address(array)), write(field(target, POINTER.size_bytes), integer(SIZE, count))});
    }
    case Stmt::ArrayInitLoopExprClass: {
        const auto *each = cast<ArrayInitLoopExpr>(expression);
        const QualType item = each->getSubExpr()->getType();
        if (type.isTriviallyCopyableType(context))
            return copy(target, each->getCommonExpr()->getSourceExpr());
        return sequence({bind(each->getCommonExpr()),
                         counted_loop(integer(SIZE, each->getArraySize().getSExtValue()), [&](Node index) {
                             const llvm::SaveAndRestore outer(array_index, index);
                             return initialise(element(target, index, module.size_bytes(item)), item,
                                               each->getSubExpr());
                         })});
    }
    default:
        return opaque(expression, target);
    }
}

// Sets the `count` elements at `target` of an array that new[] made.
Node FunctionLowering::build_new_array(Node target, Node count, QualType item, const Expr *initialiser)
{
    const int64_t step_bytes = module.size_bytes(item);
    if (const auto *construction = dyn_cast<CXXConstructExpr>(unwrap(initialiser))) {
        if (!construction->getConstructor()->isTrivial())
            return counted_loop(
                count, [&](Node index) { return construct(element(target, index, step_bytes), item, construction); });
        if (!construction->requiresZeroInitialization())
            return nullptr;
    }
    if (!item.isTrivialType(context))
        return make(IR_OPAQUE, NOTHING, target, 0, "the elements of new[]");
    const Node size = make(IR_MUL, SIZE, {count, integer(SIZE, step_bytes)});
    const auto *list = dyn_cast<InitListExpr>(unwrap(initialiser));
    return sequence(
        {call_intrinsic("memset", {target, integer(INT32, 0), size}),
         list && list->getNumInits() ? build_array(target, list->getType(), list->inits(), nullptr) : nullptr});
}

Node FunctionLowering::new_expression(const CXXNewExpr *expression)
{
    const QualType type = expression->getAllocatedType();
    const FunctionDecl *allocator = expression->getOperatorNew();
    const Expr *initialiser = expression->getInitializer();
    Nodes parts;
    Node size = make(IR_SIZEOF, SIZE, {}, module.size_bytes(type), module.type_text(type));
    Node count = nullptr;
    if (const std::optional<const Expr *> length = expression->getArraySize()) {
        count = with_range(convert(value(*length), SIZE), *length);
        if (initialiser)
            count = pin(count, parts);
        size = make(IR_MUL, SIZE, {count, size});
    }

    Node memory = nullptr;
    if (allocator->isReservedGlobalPlacementOperator()) {
        memory = value(expression->getPlacementArg(0));
    } else {
        Nodes operands{function_address(allocator), size};
        if (!module.sources.is_system(allocator)) {
            if (expression->passAlignment())
                operands.push_back(unknown(SIZE));
            for (const Expr *placement : expression->placement_arguments())
                operands.push_back(argument(placement));
        }
        memory = make(IR_CALL, POINTER, operands);
    }
    if (initialiser) {
        memory = pin(memory, parts);
        const Node set =
            count ? build_new_array(memory, count, type, initialiser) : initialise(memory, type, initialiser);
        parts.push_back(set && expression->shouldNullCheckAllocation() ? make(IR_IF, NOTHING, {memory, set}) : set);
    }
    parts.push_back(memory);
    return sequence(parts);
}

Node FunctionLowering::delete_expression(const CXXDeleteExpr *expression)
{
    Nodes parts;
    Node pointer = argument(expression->getArgument());
    const QualType type = expression->getDestroyedType();
    if (!type.isNull() && type.isDestructedType()) {
        pointer = with_range(pin(pointer, parts), expression->getArgument());
        const CXXRecordDecl *record = type->getAsCXXRecordDecl();
        const CXXDestructorDecl *destructor = record ? record->getDestructor() : nullptr;
        Node cleanup = nullptr;
        if (expression->isArrayForm() || !destructor)
            cleanup = release_elements(pointer, type);
        else if (destructor->isVirtual() && !record->isEffectivelyFinal())
            cleanup = make(IR_CALL, NOTHING, {overrider(destructor, pointer), pointer});
        else
            cleanup = destroy(pointer, type);
        if (cleanup)
            parts.push_back(make(IR_IF, NOTHING, {pointer, cleanup}));
    }
    const FunctionDecl *deallocator = expression->getOperatorDelete();
    Nodes operands{function_address(deallocator), pointer};
    if (!module.sources.is_system(deallocator))
        for (const ParmVarDecl *parameter : deallocator->parameters().drop_front())
            operands.push_back(unknown(module.type_of(parameter->getType())));
    parts.push_back(make(IR_CALL, NOTHING, operands));
    return sequence(parts);
}

} // namespace cuvet
