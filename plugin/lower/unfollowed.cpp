// What library code that is not followed may do with its arguments, as far as their types tell.
#include "plugin/lower/lowering.h"

using namespace clang;

namespace cuvet
{

// A reference gives the callee the whole object, so passing an element is an access.
Node FunctionLowering::lend(const Expr *expression, QualType parameter)
{
    const QualType type = parameter->getPointeeType();
    const CXXRecordDecl *record = type->getAsCXXRecordDecl();
    const int64_t size_bytes = record && record->hasDefinition() && record->isEmpty() ? 0 : module.size_bytes(type);
    const Node address = argument(expression);
    if (!size_bytes || !expression->isGLValue() || address->op == IR_LOCAL ||
        isa<MaterializeTemporaryExpr, StringLiteral>(expression->IgnoreParenImpCasts()) ||
        isa<MaterializeTemporaryExpr>(expression))
        return address;
    const At at(*this, expression);
    IrNode *node = make(IR_TOUCH, POINTER, address, size_bytes);
    node->flags = type.isConstQualified() ? 0 : IR_WRITES;
    return touch(node, expression);
}

// The classes that `type` is, points to, or has among its template arguments.
static void find_classes(QualType type, llvm::SmallSetVector<const CXXRecordDecl *, 8> &found)
{
    while (type->isPointerType() || type->isReferenceType())
        type = type->getPointeeType();
    const CXXRecordDecl *record = type->getAsCXXRecordDecl();
    if (!record || !record->hasDefinition() || !found.insert(record->getDefinition()))
        return;
    if (const auto *instance = dyn_cast<ClassTemplateSpecializationDecl>(record))
        for (const TemplateArgument &given : instance->getTemplateArgs().asArray())
            for (const TemplateArgument &one :
                 given.getKind() == TemplateArgument::Pack ? given.pack_elements() : ArrayRef(given))
                if (one.getKind() == TemplateArgument::Type)
                    find_classes(one.getAsType(), found);
}

// A library calls the user's code through the operators of the user's classes.
Node FunctionLowering::with_callbacks(Node address, QualType type)
{
    llvm::SmallSetVector<const CXXRecordDecl *, 8> classes;
    find_classes(type, classes);
    Nodes operands{address};
    const auto add = [&](const FunctionDecl *callee) {
        if (callee->getOverloadedOperator() == OO_Call)
            module.instantiate(callee);
        if (callee->isDefined() && !callee->isImplicit() && callee->isOverloadedOperator())
            operands.push_back(function_address(callee));
    };
    for (size_t i = 0; i < classes.size(); i++) {
        if (module.sources.is_system(classes[i]))
            continue;
        for (const CXXBaseSpecifier &base : classes[i]->bases())
            find_classes(base.getType(), classes);
        for (const NamedDecl *member : classes[i]->lookup(context.DeclarationNames.getCXXOperatorName(OO_Call))) {
            if (const auto *generic = dyn_cast<FunctionTemplateDecl>(member))
                llvm::for_each(generic->specializations(), add);
            else if (const auto *method = dyn_cast<FunctionDecl>(member))
                add(method);
        }
    }
    return operands.size() > 1 ? make(IR_CALLABLE, POINTER, operands) : address;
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
    const bool is_followed = module.gets_body(call.callee, function.is_system);
    // These return one of their arguments, which is then read with no subscript in sight.
    const bool picks = is_one_of(plain_name(call.callee), {"min", "max", "clamp"}) && is_access(expression);
    if (is_followed && !picks)
        return argument(expression);
    const Node lowered = parameter->isReferenceType() ? lend(expression, parameter) : argument(expression);
    return is_followed || lowered->type.kind != IR_POINTER ? lowered : with_callbacks(lowered, parameter);
}

// A library's container runs its elements' destructors, which may free what the elements point to. NULL when they
// have none that could.
Node FunctionLowering::release_elements(Node target, QualType type)
{
    llvm::SmallSetVector<const CXXRecordDecl *, 8> classes;
    find_classes(type, classes);
    const bool owns = llvm::any_of(classes, [&](const CXXRecordDecl *record) {
        return !record->hasTrivialDestructor() &&
               (!module.sources.is_system(record) ||
                is_one_of(plain_name(record), {"shared_ptr", "unique_ptr", "device_vector"}));
    });
    return owns ? call_intrinsic("__cuvet_may_free_beyond", target) : nullptr;
}

Node FunctionLowering::container_effects(const Call &call, Node target)
{
    if (!may_destroy_elements(call.callee) || module.gets_body(call.callee, function.is_system))
        return nullptr;
    return release_elements(target, cast<CXXMethodDecl>(call.callee)->getFunctionObjectParameterType());
}

} // namespace cuvet
