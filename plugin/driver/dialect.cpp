// The attribute that the command's prelude spells __shared__ with. Clang refuses a shared variable whose class has a
// constructor, such as cuda::barrier, and drops the code that uses it; nvcc only warns. Such a variable is left an
// ordinary local for Clang, with an annotation that tells the lowering what it is.
#include "plugin/lower/library.h"
#include "plugin/lower/module.h"

#include <clang/Sema/ParsedAttr.h>
#include <clang/Sema/Sema.h>

using namespace clang;

namespace cuvet
{
namespace
{

bool may_have_constructor(Sema &sema, const VarDecl *variable)
{
    const QualType type = sema.Context.getBaseElementType(variable->getType());
    if (type->isDependentType()) {
        const auto *specialisation = type->getAs<TemplateSpecializationType>();
        const TemplateDecl *pattern = specialisation ? specialisation->getTemplateName().getAsTemplateDecl() : nullptr;
        return pattern && library_of(pattern) == "cuda";
    }
    const CXXRecordDecl *record =
        sema.isCompleteType(variable->getLocation(), type) ? type->getAsCXXRecordDecl() : nullptr;
    return record && (!record->hasTrivialDefaultConstructor() || !record->hasTrivialDestructor());
}

struct SharedAttribute : ParsedAttrInfo {
    SharedAttribute()
    {
        static constexpr Spelling SPELLINGS[] = {{ParsedAttr::AS_GNU, SHARED_ANNOTATION}};
        Spellings = SPELLINGS;
    }

    AttrHandling handleDeclAttribute(Sema &sema, Decl *declaration, const ParsedAttr &written) const override
    {
        auto *variable = dyn_cast<VarDecl>(declaration);
        if (!variable || isa<ParmVarDecl>(variable))
            return AttributeApplied;
        if (variable->isLocalVarDecl() && !variable->hasExternalStorage() && may_have_constructor(sema, variable)) {
            variable->setStorageClass(SC_None);
            variable->addAttr(AnnotateAttr::Create(sema.Context, SHARED_ANNOTATION, nullptr, 0, written.getRange()));
        } else {
            variable->addAttr(CUDASharedAttr::Create(sema.Context, written.getRange()));
        }
        return AttributeApplied;
    }
};

const ParsedAttrInfoRegistry::Add<SharedAttribute> registration(SHARED_ANNOTATION, "__shared__, as nvcc allows it");

} // namespace
} // namespace cuvet
