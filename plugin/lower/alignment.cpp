#include "plugin/lower/alignment.h"

using namespace clang;

namespace cuvet
{
namespace
{

// No load or store of a GPU needs more.
constexpr uint64_t WIDEST_ACCESS_BYTES = 16;

uint64_t of_type(const ModuleLowering &module, QualType type)
{
    return module.size_bytes(type) ? module.context.getTypeAlignInChars(type).getQuantity() : 1;
}

// A part of an aggregate has what its offset leaves of the whole's alignment: more than its type's in a float4, and
// less in a packed record.
uint64_t of_lvalue(const ModuleLowering &module, const Expr *lvalue)
{
    lvalue = lvalue->IgnoreParens();
    if (const auto *cast = dyn_cast<ImplicitCastExpr>(lvalue); cast && cast->isGLValue())
        return std::min(of_lvalue(module, cast->getSubExpr()),
                        cast->getCastKind() == CK_NoOp ? UINT64_MAX : of_type(module, cast->getType()));
    const auto *selection = dyn_cast<MemberExpr>(lvalue);
    const auto *field = selection ? dyn_cast<FieldDecl>(selection->getMemberDecl()) : nullptr;
    if (field && !field->getType()->isReferenceType()) {
        if (field->isBitField() || field->getParent()->isInvalidDecl())
            return 1;
        const Expr *base = selection->getBase();
        return llvm::MinAlign(selection->isArrow() ? of_type(module, base->getType()->getPointeeType())
                                                   : of_lvalue(module, base),
                              module.context.getFieldOffset(field) / 8);
    }
    const auto *subscript = dyn_cast<ArraySubscriptExpr>(lvalue);
    const Expr *array = subscript ? subscript->getBase()->IgnoreParenImpCasts() : nullptr;
    if (array && array->getType()->isArrayType() && isa<MemberExpr, ArraySubscriptExpr>(array))
        return llvm::MinAlign(of_lvalue(module, array), module.size_bytes(lvalue->getType()));
    return of_type(module, module.context.getBaseElementType(lvalue->getType()));
}

} // namespace

uint32_t lvalue_alignment(const ModuleLowering &module, const Expr *lvalue)
{
    const Expr *whole = lvalue->IgnoreParenImpCasts();
    for (const MemberExpr *part; (part = dyn_cast<MemberExpr>(whole)) && !part->isArrow() &&
                                 !part->getMemberDecl()->getType()->isReferenceType();)
        whole = part->getBase()->IgnoreParenImpCasts();
    const auto *name = dyn_cast<DeclRefExpr>(whole);
    if (!whole->isGLValue() || (name && !name->getDecl()->getType()->isReferenceType()))
        return 0;
    const uint64_t bytes = std::min(of_lvalue(module, lvalue), WIDEST_ACCESS_BYTES);
    return bytes > 1 ? static_cast<uint32_t>(bytes) : 0;
}

uint32_t variable_alignment(const ModuleLowering &module, const VarDecl *variable)
{
    if (variable->isInvalidDecl())
        return 0;
    return static_cast<uint32_t>(std::max<uint64_t>(
        variable->getMaxAlignment() / 8, of_type(module, module.context.getBaseElementType(variable->getType()))));
}

} // namespace cuvet
