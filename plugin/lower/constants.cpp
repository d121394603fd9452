// What Clang can compute is lowered as its result, so that the engine need not run constexpr code.
#include "plugin/lower/lowering.h"

using namespace clang;

namespace cuvet
{

constexpr int64_t MAX_FOLDED_OBJECT_BYTES = 256;

// NULL for a value that is not a number.
Node FunctionLowering::constant(IrType type, const APValue &value)
{
    if (type.size_bytes > 8)
        return unknown(type);
    if (value.isInt() && type.kind != IR_VOID) {
        const llvm::APSInt &number = value.getInt();
        return integer(type, number.isSigned() ? number.getSExtValue() : static_cast<int64_t>(number.getZExtValue()));
    }
    if (value.isFloat() && type.kind == IR_FLOAT) {
        llvm::APFloat number = value.getFloat();
        bool is_inexact = false;
        number.convert(llvm::APFloat::IEEEdouble(), llvm::APFloat::rmNearestTiesToEven, &is_inexact);
        return make(IR_REAL, type, {}, llvm::bit_cast<int64_t>(number.convertToDouble()));
    }
    return nullptr;
}

// NULL unless it is a number that is computed with no side effect and no overflow.
Node FunctionLowering::fold(const Expr *expression)
{
    Expr::EvalResult result;
    const IrType type = module.type_of(expression->getType());
    if (type.kind == IR_VOID || type.kind == IR_POINTER || expression->isValueDependent() ||
        !expression->EvaluateAsRValue(result, context) || result.HasSideEffects || result.HasUndefinedBehavior)
        return nullptr;
    return constant(type, result.Val);
}

// An operation on constants becomes one, unless it wraps: that is for the rules to see.
Node FunctionLowering::fold_operation(const Expr *expression, Node lowered)
{
    const ArrayRef operands(lowered->operands, lowered->count);
    if (operands.empty() ||
        !llvm::all_of(operands, [](Node node) { return node->op == IR_INT || node->op == IR_REAL; }))
        return lowered;
    const Node folded = fold(expression);
    if (!folded)
        return lowered;
    if (folded->op == IR_INT && operands[0]->op == IR_INT) {
        const __int128 left = operands.front()->number, right = operands.back()->number;
        const bool wraps =
            (lowered->op == IR_MUL && left * right != folded->number) ||
            (lowered->op == IR_ADD && left + right != folded->number) ||
            (lowered->op == IR_SHL && (right < 0 || right > 63 || left * (__int128{1} << right) != folded->number)) ||
            (lowered->op == IR_CONVERT && left > 0 && lowered->type.kind != IR_BOOL && left != folded->number);
        if (wraps)
            return lowered;
    }
    return folded;
}

// The variable that `lvalue` names, or of which it is a member.
static const VarDecl *named_variable(const Expr *lvalue)
{
    if (const auto *reference = dyn_cast<DeclRefExpr>(lvalue))
        return dyn_cast<VarDecl>(reference->getDecl());
    const auto *selection = dyn_cast<MemberExpr>(lvalue);
    if (!selection)
        return nullptr;
    const auto *variable = dyn_cast<VarDecl>(selection->getMemberDecl());
    return variable ? variable : named_variable(selection->getBase()->IgnoreParens());
}

// The value of a named constant; NULL for any other lvalue.
Node FunctionLowering::load_constant(const Expr *lvalue)
{
    const VarDecl *variable = named_variable(lvalue);
    if (!variable || isa<ParmVarDecl>(variable) || !variable->getType().isConstQualified() ||
        variable->getType().isVolatileQualified() || !variable->getAnyInitializer())
        return nullptr;
    // The host can overwrite even a const __constant__ variable.
    const auto *in_constant = variable->getAttr<CUDAConstantAttr>();
    if (in_constant && !in_constant->isImplicit())
        return nullptr;
    const Expr *initialiser = variable->getAnyInitializer();
    if (!isa<DeclRefExpr>(lvalue) || !module.has_sizeof(lvalue))
        return fold(lvalue);
    if (variables.contains(variable) || !variable->isUsableInConstantExpressions(context))
        return nullptr;
    return module.sources.is_system(variable) || variable->isTemplated() ? fold(lvalue)
                                                                         : with_range(value(initialiser), lvalue);
}

// Whether every read of the local variable is folded, so that it needs no slot.
bool FunctionLowering::is_plain_constant(const VarDecl *variable)
{
    const Expr *initialiser = variable->getInit();
    return variable->getType()->isArithmeticType() && variable->isUsableInConstantExpressions(context) &&
           !module.has_sizeof(initialiser) && fold(initialiser);
}

// False when a part of `object` is something other than a number, a null pointer or a function's address.
bool FunctionLowering::store_constant(Node target, QualType type, const APValue &object, Nodes &parts)
{
    if (object.isStruct()) {
        const auto *record = type->getAsCXXRecordDecl();
        if (!record || record->isDynamicClass())
            return false;
        for (const auto [position, base] : llvm::enumerate(record->bases()))
            if (!store_constant(field(target, base_offset(record, base.getType(), false)), base.getType(),
                                object.getStructBase(position), parts))
                return false;
        return llvm::all_of(record->fields(), [&](const FieldDecl *part) {
            return !part->isBitField() && store_constant(member(target, part), part->getType(),
                                                         object.getStructField(part->getFieldIndex()), parts);
        });
    }
    if (object.isArray()) {
        const QualType item = context.getAsArrayType(type)->getElementType();
        return llvm::all_of(llvm::seq(object.getArraySize()), [&](unsigned i) {
            const bool is_given = i < object.getArrayInitializedElts();
            return store_constant(field(target, i * module.size_bytes(item)), item,
                                  is_given ? object.getArrayInitializedElt(i) : object.getArrayFiller(), parts);
        });
    }
    Node scalar = nullptr;
    if (!object.isLValue())
        scalar = constant(module.type_of(type), object);
    else if (object.isNullPointer())
        scalar = integer(POINTER, 0);
    else if (const auto *callee = dyn_cast_or_null<FunctionDecl>(object.getLValueBase().dyn_cast<const ValueDecl *>()))
        scalar = function_address(callee);
    if (scalar)
        parts.push_back(write(target, scalar));
    return scalar != nullptr;
}

// Sets `target` to the result of a constexpr call and gives `target`; NULL when that is not a small constant.
Node FunctionLowering::fold_object(Node target, const Expr *expression)
{
    const QualType type = expression->getType();
    Expr::EvalResult result;
    Nodes parts;
    if (module.size_bytes(type) > MAX_FOLDED_OBJECT_BYTES || type.isDestructedType() ||
        !expression->EvaluateAsRValue(result, context) || result.HasSideEffects || result.HasUndefinedBehavior ||
        !store_constant(target, type, result.Val, parts))
        return nullptr;
    parts.push_back(target);
    return sequence(parts);
}

} // namespace cuvet
