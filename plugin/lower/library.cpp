#include "plugin/lower/library.h"

#include <clang/AST/ASTLambda.h>
#include <llvm/Support/Path.h>

extern "C" {
#include "ir/ir.h"
}

using namespace clang;

namespace cuvet
{

StringRef plain_name(const NamedDecl *declaration)
{
    return declaration->getIdentifier() ? declaration->getName() : "";
}

StringRef library_of(const Decl *declaration)
{
    StringRef name;
    for (const DeclContext *scope = declaration->getDeclContext(); scope; scope = scope->getParent())
        if (const auto *space = dyn_cast<NamespaceDecl>(scope))
            name = space->isAnonymousNamespace() ? "(anonymous)" : space->getName();
    return name;
}

bool is_one_of(StringRef name, std::initializer_list<StringRef> names)
{
    return llvm::is_contained(names, name);
}

bool mentions_any(StringRef text, std::initializer_list<StringRef> words)
{
    return llvm::any_of(words, [&](StringRef word) { return text.contains(word); });
}

static bool is_standard(const Decl *declaration)
{
    return is_one_of(library_of(declaration), {"std", "__gnu_cxx"});
}

static bool is_value_class(const CXXRecordDecl *record)
{
    const StringRef name = plain_name(record);
    return is_one_of(name, {"array", "pair", "tuple", "optional", "span", "initializer_list", "unique_ptr",
                            "default_delete", "__normal_iterator", "numeric_limits", "integral_constant",
                            "reference_wrapper", "plus", "minus", "multiplies", "less", "greater"});
}

static bool takes_value_class(const FunctionDecl *function)
{
    const auto record_of = [](const ParmVarDecl *parameter) {
        return parameter->getType().getNonReferenceType()->getAsCXXRecordDecl();
    };
    return llvm::any_of(function->parameters(), record_of) &&
           llvm::all_of(function->parameters(), [&](const ParmVarDecl *parameter) {
               return !record_of(parameter) || is_value_class(record_of(parameter));
           });
}

// Whether the declaration is the toolkit's or the compiler's, whose headers lie beside these.
static bool is_of_the_toolchain(const Decl *declaration)
{
    if (!library_of(declaration).empty())
        return is_standard(declaration) || library_of(declaration).starts_with("__") ||
               is_one_of(library_of(declaration), {"cuda", "thrust", "cub", "cooperative_groups", "nvcuda", "nv"});
    const SourceManager &sources = declaration->getASTContext().getSourceManager();
    const StringRef folder =
        llvm::sys::path::parent_path(sources.getFilename(sources.getExpansionLoc(declaration->getLocation())));
    return folder.empty() ||
           llvm::any_of(ArrayRef<StringRef>{"/cuda_runtime_api.h", "/../crt/host_defines.h",
                                            "/__clang_cuda_runtime_wrapper.h", "/../__clang_cuda_runtime_wrapper.h"},
                        [&](StringRef beside) { return llvm::sys::fs::exists(folder + beside); });
}

// Device code of some other library is followed as the user's is.
static bool is_foreign_device_code(const FunctionDecl *function)
{
    const auto *device = function->getAttr<CUDADeviceAttr>();
    return device &&
           (!device->isImplicit() || function->isConstexpr() || function->isDefaulted() ||
            isLambdaCallOperator(function)) &&
           !is_of_the_toolchain(function);
}

// PyTorch's value-like code. Its tensors, and all that they are made with, are in models/.
static bool is_torch_value_code(const FunctionDecl *function, StringRef name)
{
    if (library_of(function) == "detail")
        return name == "scalar_type";
    return is_one_of(library_of(function), {"at", "c10", "torch"}) &&
           is_one_of(name, {"ArrayRef", "HeaderOnlyArrayRef", "Device", "irange", "integer_range", "integer_iterator",
                            "GET_BLOCKS", "ceil_div", "round_up", "elementSize", "isFloatingType", "isIntegralType",
                            "isReducedFloatingType", "isFloat8Type"});
}

bool is_worth_lowering(const FunctionDecl *function, bool from_library)
{
    const auto *method = dyn_cast<CXXMethodDecl>(function);
    const StringRef name = plain_name(method ? static_cast<const NamedDecl *>(method->getParent()) : function);
    if (library_of(function) == "cuvet" || is_foreign_device_code(function) || is_torch_value_code(function, name))
        return true;
    if (library_of(function).empty())
        return name == "dim3" || name.starts_with("__cuda_builtin_") || name.starts_with("make_");
    const bool is_nvidias = is_one_of(library_of(function), {"cuda", "thrust"});
    if (!is_standard(function) && !is_nvidias)
        return false;
    // The library's own helpers have reserved names.
    if (from_library && name.starts_with("_"))
        return true;
    if (is_nvidias)
        return is_one_of(name, {"min", "max", "clamp", "ceil_div", "round_up", "round_down", "move", "forward", "array",
                                "span", "numeric_limits", "plus", "minus", "multiplies", "divides", "negate"});
    if (method)
        return is_value_class(method->getParent()) || (from_library && plain_name(method) == "construct");
    if (function->isOverloadedOperator())
        return takes_value_class(function);
    return is_one_of(name, {"min",       "max",         "clamp", "swap",       "exchange",      "abs",
                            "ceil",      "floor",       "round", "sqrt",       "log2",          "pow",
                            "get",       "make_pair",   "tie",   "make_tuple", "make_optional", "forward_as_tuple",
                            "begin",     "end",         "size",  "ssize",      "data",          "empty",
                            "invoke",    "apply",       "ref",   "cref",       "make_unique",   "move_if_noexcept",
                            "addressof", "construct_at"});
}

bool is_never_followed(const FunctionDecl *function)
{
    if (!is_standard(function))
        return !is_worth_lowering(function, false);
    // The rest of std may lead to a constructor, or instantiate a lambda of the user's.
    const auto *method = dyn_cast<CXXMethodDecl>(function);
    const StringRef owner = method ? plain_name(method->getParent()) : "";
    return owner.starts_with("basic_") || is_one_of(owner, {"_Rb_tree", "_Hashtable", "_Bit_iterator", "ios_base"});
}

bool may_synchronise(const FunctionDecl *function)
{
    const StringRef library = library_of(function), name = plain_name(function);
    const auto *method = dyn_cast<CXXMethodDecl>(function);
    const StringRef owner = method ? plain_name(method->getParent()) : "";
    if (isa<CXXConstructorDecl>(function) || !function->hasAttr<CUDADeviceAttr>())
        return false;
    if (library == "cub")
        return owner.starts_with("Block") || owner.starts_with("Warp");
    if (library.empty())
        return name.starts_with("__mbarrier") || name.starts_with("__pipeline");
    return is_one_of(library, {"cuda", "cooperative_groups"}) &&
           (mentions_any(name, {"sync", "wait", "barrier", "arrive"}) || mentions_any(owner, {"barrier", "pipeline"}));
}

bool may_destroy_elements(const FunctionDecl *method)
{
    return method->getOverloadedOperator() == OO_Equal ||
           mentions_any(plain_name(method), {"erase", "clear", "pop", "reset", "assign", "resize", "remove"});
}

static const ClassTemplateSpecializationDecl *as_specialisation(QualType type)
{
    const auto *record = dyn_cast_or_null<ClassTemplateSpecializationDecl>(type->getAsCXXRecordDecl());
    const bool has_type =
        record && record->getTemplateArgs().size() && record->getTemplateArgs()[0].getKind() == TemplateArgument::Type;
    return has_type ? record : nullptr;
}

std::optional<VectorType> as_vector(QualType type)
{
    const ClassTemplateSpecializationDecl *record = as_specialisation(type);
    if (!record)
        return std::nullopt;
    const StringRef name = plain_name(record);
    const QualType element = record->getTemplateArgs()[0].getAsType();
    if (element->isIncompleteType())
        return std::nullopt;
    if (name == "vector" && is_standard(record) && !element->isBooleanType()) {
        // Another allocator may hand out pinned or managed memory, which both sides can use.
        const CXXRecordDecl *allocator = record->getTemplateArgs()[1].getAsType()->getAsCXXRecordDecl();
        return VectorType{element, static_cast<uint16_t>(allocator && is_standard(allocator) ? 0 : IR_MANAGED)};
    }
    if (!is_one_of(name, {"host_vector", "device_vector", "vector_base"}) || library_of(record) != "thrust")
        return std::nullopt;
    const QualType allocator = record->getTemplateArgs()[1].getAsType();
    const CXXRecordDecl *allocator_record = allocator->getAsCXXRecordDecl();
    if (allocator_record && is_standard(allocator_record))
        return VectorType{element, 0};
    const bool on_device =
        allocator_record && is_one_of(plain_name(allocator_record), {"device_allocator", "device_malloc_allocator"});
    return VectorType{element, static_cast<uint16_t>(on_device ? IR_ON_DEVICE : IR_MANAGED)};
}

QualType wrapped_pointee(QualType type)
{
    const ClassTemplateSpecializationDecl *record = as_specialisation(type);
    if (!record)
        return {};
    const StringRef name = plain_name(record);
    const QualType first = record->getTemplateArgs()[0].getAsType();
    const bool in_thrust = library_of(record) == "thrust";
    if ((is_standard(record) && name == "__normal_iterator") || (in_thrust && name == "normal_iterator"))
        return first->isPointerType() ? first->getPointeeType() : wrapped_pointee(first);
    if (is_standard(record) && is_one_of(name, {"shared_ptr", "__shared_ptr"}))
        return first->isArrayType() ? first->getAsArrayTypeUnsafe()->getElementType() : first;
    if (in_thrust && is_one_of(name, {"device_ptr", "pointer", "device_reference"}))
        return first;
    return {};
}

bool is_container(QualType type)
{
    const CXXRecordDecl *record = type->getAsCXXRecordDecl();
    return record && (is_standard(record) || library_of(record) == "thrust") &&
           is_one_of(plain_name(record),
                     {"vector", "host_vector", "device_vector", "vector_base", "basic_string", "deque", "list",
                      "valarray", "span", "unique_ptr", "shared_ptr", "device_ptr"});
}

namespace
{
struct ConstructionSearch {
    QualType element;
    unsigned argument_count;
    llvm::SmallPtrSet<const FunctionDecl *, 32> seen;

    const FunctionDecl *in_function(const FunctionDecl *function)
    {
        if (!function || !is_standard(function) || !function->hasBody(function) || !seen.insert(function).second)
            return nullptr;
        if (const auto *constructor = dyn_cast<CXXConstructorDecl>(function))
            for (const CXXCtorInitializer *initialiser : constructor->inits())
                if (const FunctionDecl *found = in_statement(function, initialiser->getInit()))
                    return found;
        return in_statement(function, function->getBody());
    }

    const FunctionDecl *in_statement(const FunctionDecl *function, const Stmt *statement)
    {
        if (!statement)
            return nullptr;
        const auto *made = dyn_cast<CXXNewExpr>(statement);
        if (made && ASTContext::hasSameUnqualifiedType(made->getAllocatedType(), element) &&
            function->getNumParams() == argument_count + 1)
            return function;
        const auto *call = dyn_cast<CallExpr>(statement);
        const auto *construction = dyn_cast<CXXConstructExpr>(statement);
        if (call || construction)
            if (const FunctionDecl *found =
                    in_function(call ? call->getDirectCallee() : construction->getConstructor()))
                return found;
        for (const Stmt *child : statement->children())
            if (const FunctionDecl *found = in_statement(function, child))
                return found;
        return nullptr;
    }
};
} // namespace

const FunctionDecl *find_constructing_function(const FunctionDecl *from, QualType element, unsigned argument_count)
{
    return ConstructionSearch{element, argument_count, {}}.in_function(from);
}

} // namespace cuvet
