// Vectors, and the classes that only wrap a pointer. Each model returns NULL for a call that it does not know, which
// then is an ordinary call of a function with no body.
#include "plugin/lower/lowering.h"

using namespace clang;

namespace cuvet
{

// What ir/ops.h takes a vector to be: a pointer and a count.
constexpr int64_t VECTOR_BYTES = 16;

// The class of an object as the user wrote it, before any conversion to the base that has the method.
static QualType class_of(const Expr *object)
{
    const Expr *written = object->IgnoreParens();
    for (const auto *cast = dyn_cast<ImplicitCastExpr>(written);
         cast && (cast->path_size() || cast->getCastKind() == CK_NoOp); cast = dyn_cast<ImplicitCastExpr>(written)) {
        const QualType type =
            written->getType()->isPointerType() ? written->getType()->getPointeeType() : written->getType();
        if (as_vector(type) || !wrapped_pointee(type).isNull())
            break;
        written = cast->getSubExpr()->IgnoreParens();
    }
    return written->getType()->isPointerType() ? written->getType()->getPointeeType() : written->getType();
}

static bool is_wrapper(const Expr *expression)
{
    return !expression->getType()->isPointerType() && !wrapped_pointee(class_of(expression)).isNull();
}

// Thrust's reference to an element on the device. Reading or assigning it is a copy that Thrust makes.
static bool is_device_reference(QualType type)
{
    return plain_name(type->getAsCXXRecordDecl()) == "device_reference";
}

static bool is_copied_as_bytes(QualType element)
{
    const CXXRecordDecl *record = element->getAsCXXRecordDecl();
    return !record || (!record->hasNonTrivialCopyConstructor() && !record->hasNonTrivialMoveConstructor() &&
                       record->hasTrivialDestructor());
}

// A subscript before its conversion to size_t, which would turn -1 into a number that nobody wrote.
static const Expr *written_index(const Expr *index)
{
    const auto *cast = dyn_cast<ImplicitCastExpr>(index);
    return cast && cast->getCastKind() == CK_IntegralCast ? cast->getSubExpr() : index;
}

Node FunctionLowering::vector_node(IrOp op, const VectorType &vector, ArrayRef<Node> operands)
{
    IrType type = NOTHING;
    if (op == IR_VECTOR_DATA || op == IR_VECTOR_SIZE)
        type = op == IR_VECTOR_DATA ? POINTER : SIZE;
    IrNode *node = make(op, type, operands, std::max<int64_t>(module.size_bytes(vector.element), 1));
    node->flags = vector.flags;
    return node;
}

// The call's result when that is `pointer`, a reference to where it points, or a class around it.
Node FunctionLowering::yield_pointer(const Call &call, Node pointer)
{
    return call.result ? sequence({write(call.result, pointer), call.result}) : pointer;
}

// The value of a pointer, or of a class around one; NULL for anything else.
Node FunctionLowering::unwrapped_pointer(const Expr *expression)
{
    const QualType type = expression->getType();
    if (type->isPointerType() || type->isNullPtrType())
        return value(expression);
    if (type->isArrayType())
        return address(expression);
    return is_wrapper(expression) ? read(POINTER, address(expression)) : nullptr;
}

// Constructs a `type` at `target` from the call's arguments, the way that the library would.
Node FunctionLowering::construct_inside(const Call &call, Node target, QualType type)
{
    const FunctionDecl *maker = find_constructing_function(call.callee, type, call.arguments.size());
    Nodes operands;
    if (maker) {
        operands.push_back(make(IR_FUNCTION, POINTER, {}, 0, module.function(maker, true)));
        if (isa<CXXMethodDecl>(maker) && !maker->isStatic())
            operands.push_back(unknown(POINTER));
    }
    operands.push_back(target);
    for (const Expr *given : call.arguments)
        operands.push_back(argument(given));
    return maker ? make(IR_CALL, NOTHING, operands)
                 : make(IR_OPAQUE, NOTHING, operands, 0, "a constructor in the library");
}

Node FunctionLowering::vector_query(const Call &call, const VectorType &vector, Node target)
{
    const StringRef name = plain_name(call.callee);
    const auto size = [&] { return vector_node(IR_VECTOR_SIZE, vector, target); };
    const auto item = [&](Node index) {
        const Node data = vector_node(IR_VECTOR_DATA, vector, target);
        const char *text = function.is_system ? nullptr : module.sources.spelling(call.object->IgnoreParenImpCasts());
        return yield_pointer(call, index ? element(data, index, data->number, text) : data);
    };
    if (name == "size")
        return size();
    if (name == "empty")
        return make(IR_EQ, BOOLEAN, {size(), integer(SIZE, 0)});
    if (is_one_of(name, {"data", "begin", "cbegin", "front"}))
        return item(nullptr);
    if (is_one_of(name, {"end", "cend"}))
        return item(size());
    if (name == "back")
        return item(make(IR_SUB, INT64, {convert(size(), INT64), integer(INT64, 1)}));
    if (call.callee->getOverloadedOperator() == OO_Subscript)
        return item(argument(written_index(call.arguments[0])));
    if (name != "at")
        return nullptr;
    Nodes parts;
    const Node index = pin(argument(call.arguments[0]), parts);
    parts.append({make(IR_IF, NOTHING, {make(IR_GE, BOOLEAN, {index, size()}), throws()}), item(index)});
    return sequence(parts);
}

// Gives the vector the contents that the arguments of a constructor, assign() or operator= describe.
Node FunctionLowering::vector_fill(const Call &call, const VectorType &vector, Node target)
{
    ArrayRef<const Expr *> given = call.arguments;
    const auto is_allocator = [](const Expr *last) {
        const CXXRecordDecl *record = last->getType()->getAsCXXRecordDecl();
        return record && plain_name(record).contains("allocator");
    };
    if (!given.empty() && is_allocator(given.back()))
        given = given.drop_back();
    if (given.empty())
        return sequence({});

    Nodes parts;
    const bool is_plain = is_copied_as_bytes(vector.element);
    const auto assign = [&](Node count, Node source, QualType source_element) {
        if (is_plain && ASTContext::hasSameUnqualifiedType(source_element, vector.element))
            parts.push_back(vector_node(IR_VECTOR_ASSIGN, vector, {target, count, source}));
        else
            parts.push_back(vector_node(IR_VECTOR_ASSIGN, vector, {target, count}));
        return sequence(parts);
    };
    const QualType first = given[0]->getType();
    if (first->isIntegralOrEnumerationType()) {
        if (!isa<CXXConstructorDecl>(call.callee))
            parts.push_back(vector_node(IR_VECTOR_ASSIGN, vector, {target, integer(SIZE, 0)}));
        parts.push_back(vector_resize(vector, target, given));
        return sequence(parts);
    }
    if (const std::optional<VectorType> other = as_vector(first)) {
        const Node source = pin(address(given[0]), parts);
        if (!given[0]->isXValue() || other->flags != vector.flags ||
            !ASTContext::hasSameType(other->element, vector.element))
            return assign(vector_node(IR_VECTOR_SIZE, *other, source), vector_node(IR_VECTOR_DATA, *other, source),
                          other->element);
        parts.append({isa<CXXConstructorDecl>(call.callee) ? nullptr : vector_node(IR_VECTOR_DESTROY, vector, target),
                      make(IR_COPY, POINTER, {target, source}, VECTOR_BYTES),
                      make(IR_ZERO, POINTER, source, VECTOR_BYTES)});
        return sequence(parts);
    }
    if (const auto *list = dyn_cast<CXXStdInitializerListExpr>(given[0]->IgnoreImplicit())) {
        const ConstantArrayType *array = context.getAsConstantArrayType(list->getSubExpr()->getType());
        const Node items = pin(address(list->getSubExpr()), parts);
        return assign(integer(SIZE, array->getSExtSize()), items, array->getElementType());
    }
    if (given.size() != 2 || (!first->isPointerType() && !is_wrapper(given[0])))
        return nullptr;
    const QualType item = first->isPointerType() ? first->getPointeeType() : wrapped_pointee(first);
    const Node begin = pin(unwrapped_pointer(given[0]), parts);
    const Node count =
        make(IR_DISTANCE, INT64, {unwrapped_pointer(given[1]), begin}, std::max<int64_t>(module.size_bytes(item), 1));
    return assign(convert(count, SIZE), begin, item);
}

// `given` is a count, and perhaps the value of new elements.
Node FunctionLowering::vector_resize(const VectorType &vector, Node target, ArrayRef<const Expr *> given)
{
    Nodes parts, operands{target, with_range(convert(value(given[0]), SIZE), given[0])};
    if (given.size() == 1 && vector.element.isTrivialType(context))
        operands.push_back(zero(new_slot(vector.element), vector.element));
    else if (given.size() > 1 && is_copied_as_bytes(vector.element) &&
             ASTContext::hasSameUnqualifiedType(given[1]->getType(), vector.element))
        operands.push_back(address(given[1]));
    else if (given.size() > 1)
        parts.push_back(side_effects(given[1]));
    parts.push_back(vector_node(IR_VECTOR_RESIZE, vector, operands));
    return sequence(parts);
}

Node FunctionLowering::vector_append(const Call &call, const VectorType &vector, Node target)
{
    Nodes parts;
    const bool is_copy = call.arguments.size() == 1 && is_copied_as_bytes(vector.element) &&
                         ASTContext::hasSameUnqualifiedType(call.arguments[0]->getType(), vector.element);
    // The arguments may point into the vector, so the element is made before the vector grows.
    const Node item = new_slot(vector.element);
    parts.append({make(IR_DECLARE, NOTHING, {}, item->number),
                  is_copy ? copy(item, call.arguments[0]) : construct_inside(call, item, vector.element)});
    const Node count = pin(vector_node(IR_VECTOR_SIZE, vector, target), parts);
    parts.push_back(
        vector_node(IR_VECTOR_RESIZE, vector, {target, make(IR_ADD, SIZE, {count, integer(SIZE, 1)}), item}));
    if (call.expression->isGLValue())
        parts.push_back(element(vector_node(IR_VECTOR_DATA, vector, target), count, module.size_bytes(vector.element)));
    return sequence(parts);
}

Node FunctionLowering::vector_swap(Node left, const Expr *right)
{
    Nodes parts;
    const Node other = pin(address(right), parts), spare = new_slot(right->getType());
    for (const auto &[to, from] : {std::pair(spare, left), std::pair(left, other), std::pair(other, spare)})
        parts.push_back(make(IR_COPY, POINTER, {to, from}, VECTOR_BYTES));
    return sequence(parts);
}

Node FunctionLowering::vector_change(const Call &call, const VectorType &vector, Node target)
{
    const StringRef name = plain_name(call.callee);
    if (name == "assign")
        return vector_fill(call, vector, target);
    if (call.callee->getOverloadedOperator() == OO_Equal) {
        const Node filled = vector_fill(call, vector, target);
        return filled ? sequence({filled, target}) : nullptr;
    }
    if (name == "resize")
        return vector_resize(vector, target, call.arguments);
    if (name == "clear")
        return vector_node(IR_VECTOR_RESIZE, vector, {target, integer(SIZE, 0)});
    if (name == "pop_back")
        return vector_node(
            IR_VECTOR_RESIZE, vector,
            {target, make(IR_SUB, SIZE, {vector_node(IR_VECTOR_SIZE, vector, target), integer(SIZE, 1)})});
    if (name == "reserve")
        return vector_node(IR_VECTOR_RESERVE, vector, {target, argument(call.arguments[0])});
    if (name == "swap")
        return vector_swap(target, call.arguments[0]);
    return is_one_of(name, {"push_back", "emplace_back"}) ? vector_append(call, vector, target) : nullptr;
}

Node FunctionLowering::vector_call(const Call &call, const VectorType &vector)
{
    if (isa<CXXConstructorDecl>(call.callee)) {
        const Node filled = vector_fill(call, vector, call.result);
        return filled ? sequence({make(IR_ZERO, POINTER, call.result, VECTOR_BYTES), filled}) : nullptr;
    }
    Nodes parts;
    const Node target = pin(lower(call.object), parts);
    if (may_destroy_elements(call.callee))
        parts.push_back(release_elements(vector_node(IR_VECTOR_DATA, vector, target), vector.element));
    Node lowered = vector_query(call, vector, target);
    if (!lowered)
        lowered = vector_change(call, vector, target);
    if (!lowered) {
        if (is_one_of(plain_name(call.callee), {"insert", "emplace", "shrink_to_fit", "assign"}))
            parts.push_back(call_intrinsic("__cuvet_may_free", vector_node(IR_VECTOR_DATA, vector, target)));
        Nodes operands{function_address(call.callee)};
        if (call.result)
            operands.push_back(call.result);
        operands.push_back(target);
        for (const Expr *given : call.arguments)
            operands.push_back(argument(given));
        lowered = make(IR_CALL, type_of(call.expression), operands);
    }
    parts.push_back(lowered);
    return sequence(parts);
}

// `other` is the second operand, if there is one.
Node FunctionLowering::wrapper_operator(const Call &call, const Expr *wrapper, const Expr *other)
{
    const OverloadedOperatorKind kind = call.callee->getOverloadedOperator();
    const QualType type = class_of(wrapper);
    const int64_t size_bytes = std::max<int64_t>(module.size_bytes(wrapped_pointee(type)), 1);
    const int64_t step_bytes =
        kind == OO_Minus || kind == OO_MinusEqual || kind == OO_MinusMinus ? -size_bytes : size_bytes;
    const auto pointer = [&] { return read(POINTER, lower(wrapper)); };
    const bool by_count = other && other->getType()->isIntegralOrEnumerationType();
    const auto count = [&] { return value(written_index(other)); };
    const bool with_pointer =
        other && (is_wrapper(other) || other->getType()->isPointerType() || other->getType()->isNullPtrType());
    if (is_device_reference(type))
        return kind == OO_Amp ? yield_pointer(call, pointer()) : nullptr;

    Nodes parts;
    switch (kind) {
    case OO_Star:
    case OO_Arrow:
        return yield_pointer(call, pointer());
    case OO_Subscript:
    case OO_Plus:
    case OO_Minus:
        if (by_count)
            return yield_pointer(call, element(pointer(), count(), step_bytes, module.sources.spelling(wrapper)));
        return with_pointer ? make(IR_DISTANCE, INT64, {pointer(), unwrapped_pointer(other)}, size_bytes) : nullptr;
    case OO_PlusPlus:
    case OO_MinusMinus:
    case OO_PlusEqual:
    case OO_MinusEqual: {
        const Node target = pin(lower(wrapper), parts);
        const Node steps = kind == OO_PlusPlus || kind == OO_MinusMinus ? integer(INT32, 1) : pin(count(), parts);
        parts.append({call.result ? write(call.result, read(POINTER, target)) : nullptr,
                      make(IR_UPDATE, POINTER, {target, element(make(IR_OLD, POINTER), steps, step_bytes)}),
                      call.result ? call.result : target});
        return sequence(parts);
    }
    case OO_Equal: {
        if (!with_pointer || type.isDestructedType())
            return nullptr;
        const Node source = pin(unwrapped_pointer(other), parts), target = pin(lower(wrapper), parts);
        parts.append({write(target, source), target});
        return sequence(parts);
    }
    case OO_EqualEqual:
    case OO_ExclaimEqual:
    case OO_Less:
    case OO_LessEqual:
    case OO_Greater:
    case OO_GreaterEqual:
        return with_pointer
                   ? arithmetic(BinaryOperator::getOverloadedOpcode(kind), BOOLEAN, pointer(), unwrapped_pointer(other))
                   : nullptr;
    default:
        return nullptr;
    }
}

Node FunctionLowering::wrapper_call(const Call &call, const Expr *wrapper)
{
    const ArrayRef<const Expr *> rest = call.arguments.drop_front(call.object ? 0 : 1);
    const StringRef name = plain_name(call.callee);
    if (call.callee->isOverloadedOperator())
        return wrapper_operator(call, wrapper, rest.empty() ? nullptr : rest[0]);
    if (is_device_reference(class_of(wrapper)))
        return nullptr;
    if (name == "get")
        return read(POINTER, lower(wrapper));
    if (isa<CXXConversionDecl>(call.callee) && call.expression->getType()->isBooleanType())
        return convert(read(POINTER, lower(wrapper)), BOOLEAN);
    return nullptr;
}

Node FunctionLowering::container_call(const Call &call)
{
    const StringRef library = library_of(call.callee), name = plain_name(call.callee);
    if (!is_one_of(library, {"std", "__gnu_cxx", "thrust"}))
        return nullptr;
    const Expr *first = call.arguments.empty() ? nullptr : call.arguments[0];
    if (const auto *constructor = dyn_cast<CXXConstructorDecl>(call.callee)) {
        const QualType type = constructor->getFunctionObjectParameterType();
        if (const std::optional<VectorType> vector = as_vector(type))
            return vector_call(call, *vector);
        // A wrapper with a destructor owns what it points to, which is for models/ to follow.
        if (wrapped_pointee(type).isNull() || type.isDestructedType())
            return nullptr;
        const Node pointer = first ? unwrapped_pointer(first) : integer(POINTER, 0);
        return pointer ? write(call.result, pointer) : nullptr;
    }
    if (call.object) {
        if (const std::optional<VectorType> vector = as_vector(class_of(call.object)))
            return vector_call(call, *vector);
        return wrapped_pointee(class_of(call.object)).isNull() ? nullptr : wrapper_call(call, call.object);
    }
    if (!first)
        return nullptr;
    if (is_one_of(name, {"raw_pointer_cast", "device_pointer_cast"})) {
        const Node pointer = unwrapped_pointer(first);
        return pointer ? yield_pointer(call, pointer) : nullptr;
    }
    if (name == "swap" && call.arguments.size() == 2 && as_vector(first->getType())) {
        Nodes parts;
        const Node left = pin(address(first), parts);
        parts.push_back(vector_swap(left, call.arguments[1]));
        return sequence(parts);
    }
    return call.callee->isOverloadedOperator() && is_wrapper(first) ? wrapper_call(call, first) : nullptr;
}

} // namespace cuvet
