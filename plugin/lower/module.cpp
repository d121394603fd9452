#include "plugin/lower/module.h"

#include "plugin/lower/alignment.h"
#include "plugin/lower/library.h"
#include "plugin/lower/lowering.h"

#include <clang/Sema/Sema.h>

using namespace clang;

namespace cuvet
{

template <typename Attribute> static bool has_written(const Decl *declaration)
{
    return llvm::any_of(declaration->specific_attrs<Attribute>(), [](const Attr *a) { return !a->isImplicit(); });
}

static bool is_annotated(const Decl *declaration, StringRef text)
{
    return llvm::any_of(declaration->specific_attrs<AnnotateAttr>(),
                        [&](const AnnotateAttr *a) { return a->getAnnotation() == text; });
}

bool is_shared(const VarDecl *variable)
{
    return variable->hasAttr<CUDASharedAttr>() || is_annotated(variable, SHARED_ANNOTATION);
}

static bool is_device_only(const FunctionDecl *function)
{
    return function->hasAttr<CUDADeviceAttr>() && !function->hasAttr<CUDAHostAttr>();
}

static std::string qualified_name(const FunctionDecl *function)
{
    std::string name = function->getNameAsString();
    const OverloadedOperatorKind kind = function->getOverloadedOperator();
    if (kind == OO_Array_New || kind == OO_Array_Delete)
        name.resize(name.size() - strlen("[]"));
    const unsigned builtin = function->getBuiltinID();
    if (builtin && function->getASTContext().BuiltinInfo.isLibFunction(builtin))
        name.erase(0, strlen("__builtin_"));
    // Clang's device versions of these in std only pass the call on.
    if (function->isExternC() || (function->isInStdNamespace() && is_one_of(name, {"malloc", "free"})))
        return name;
    for (const DeclContext *scope = function->getDeclContext(); scope; scope = scope->getParent()) {
        const auto *named = dyn_cast<NamedDecl>(scope);
        // Cooperative groups keep their version in a namespace that is not inline.
        if (named && named->getIdentifier() && !scope->isInlineNamespace() && named->getName() != "__v1")
            name.insert(0, named->getName().str() + "::");
    }
    return name;
}

ModuleLowering::ModuleLowering(Sema &sema, Arena *arena, const LoweringOptions &options)
    : context(sema.Context), arena(arena), sources(context, arena), options(options), sema(sema), models(sema),
      unit(ARENA_NEW(arena, IrUnit)), policy(context.getPrintingPolicy()),
      muted(DiagnosticIDs::create(), muted_options, new IgnoringDiagConsumer),
      mangler(ItaniumMangleContext::create(context, muted))
{
    policy.SuppressUnwrittenScope = true;
    policy.AnonymousTagLocations = false;
}

IrType ModuleLowering::type_of(QualType type) const
{
    type = type.getAtomicUnqualifiedType();
    if (type->isPointerType() || type->isReferenceType() || type->isNullPtrType())
        return POINTER;
    if (type->isBooleanType())
        return BOOLEAN;
    if (!type->isRealFloatingType() && !type->isIntegralOrEnumerationType())
        return NOTHING;
    const auto size = static_cast<uint8_t>(llvm::PowerOf2Ceil(std::clamp<int64_t>(size_bytes(type), 1, 16)));
    if (type->isRealFloatingType())
        return {IR_FLOAT, size};
    return {static_cast<uint8_t>(type->isSignedIntegerOrEnumerationType() ? IR_SIGNED : IR_UNSIGNED), size};
}

int64_t ModuleLowering::size_bytes(QualType type) const
{
    if (type->isDependentType() || type->containsErrors() || type->isUndeducedType() || type->isPlaceholderType() ||
        type->isIncompleteType() || type->isFunctionType() || !type->isConstantSizeType())
        return 0;
    const RecordDecl *record = context.getBaseElementType(type)->getAsRecordDecl();
    return record && record->isInvalidDecl() ? 0 : context.getTypeSizeInChars(type).getQuantity();
}

int64_t ModuleLowering::array_element_bytes(QualType type) const
{
    return type->isArrayType() ? size_bytes(context.getBaseElementType(type)) : 0;
}

const char *ModuleLowering::type_text(QualType type)
{
    const char *&text = type_texts[type.getAsOpaquePtr()];
    if (!text)
        text = sources.keep(type.getAsString(policy));
    return text;
}

bool ModuleLowering::has_sizeof(const Stmt *statement)
{
    if (!statement || isa<CallExpr>(statement))
        return false;
    if (const auto *trait = dyn_cast<UnaryExprOrTypeTraitExpr>(statement))
        return trait->getKind() == UETT_SizeOf;
    const auto *reference = dyn_cast<DeclRefExpr>(statement);
    const auto *variable = reference ? dyn_cast<VarDecl>(reference->getDecl()) : nullptr;
    if (!variable)
        return llvm::any_of(statement->children(), [&](const Stmt *child) { return has_sizeof(child); });
    if (!isa<ParmVarDecl>(variable) && variable->getType().isConstQualified() &&
        sizeof_variables.try_emplace(variable).second) {
        const bool found = has_sizeof(variable->getAnyInitializer());
        sizeof_variables[variable] = found;
    }
    return sizeof_variables.lookup(variable);
}

const char *ModuleLowering::unique_symbol(const std::string &wanted)
{
    std::string symbol = wanted;
    for (int copy = 2; !symbols.insert(symbol).second; copy++)
        symbol = wanted + "." + std::to_string(copy);
    return sources.keep(symbol);
}

std::string ModuleLowering::mangled(const NamedDecl *declaration)
{
    const auto *variable = dyn_cast<VarDecl>(declaration);
    if (variable && variable->isLocalVarDecl() && !variable->hasExternalStorage())
        if (const auto *owner = dyn_cast_or_null<FunctionDecl>(variable->getParentFunctionOrMethod()))
            return mangled(owner) + "." + variable->getNameAsString();
    if (declaration->isInvalidDecl() || !mangler->shouldMangleCXXName(declaration))
        return declaration->getNameAsString();

    GlobalDecl subject;
    if (variable)
        subject = GlobalDecl(variable);
    else if (const auto *constructor = dyn_cast<CXXConstructorDecl>(declaration))
        subject = GlobalDecl(constructor, Ctor_Complete);
    else if (const auto *destructor = dyn_cast<CXXDestructorDecl>(declaration))
        subject = GlobalDecl(destructor, Dtor_Complete);
    else if (declaration->hasAttr<CUDAGlobalAttr>())
        subject = GlobalDecl(cast<FunctionDecl>(declaration), KernelReferenceKind::Kernel);
    else
        subject = GlobalDecl(cast<FunctionDecl>(declaration));
    std::string symbol;
    llvm::raw_string_ostream stream(symbol);
    mangler->mangleCXXName(subject, stream);
    return symbol;
}

// 0 when it is absent, negative or not known.
static int64_t attribute_number(const Expr *argument, const ASTContext &context)
{
    Expr::EvalResult number;
    if (!argument || argument->isValueDependent() || !argument->EvaluateAsInt(number, context))
        return 0;
    return std::max<int64_t>(number.Val.getInt().tryExtValue().value_or(0), 0);
}

IrFunction *ModuleLowering::describe(const FunctionDecl *declaration)
{
    IrFunction *function = ARENA_NEW(arena, IrFunction);
    function->is_kernel = declaration->hasAttr<CUDAGlobalAttr>();
    function->on_device = is_device_only(declaration);
    function->is_system = sources.is_system(declaration);
    function->is_internal = !declaration->isExternallyVisible();
    function->is_inline = declaration->isInlined() || declaration->isTemplateInstantiation();
    // A __device__ function may overload a host function that mangles alike.
    function->symbol = unique_symbol(mangled(declaration) + (function->on_device ? ".device" : ""));
    function->name = sources.keep(qualified_name(declaration));
    function->display = function->name;
    if (!function->is_system) {
        std::string display;
        llvm::raw_string_ostream stream(display);
        declaration->getNameForDiagnostic(stream, policy, true);
        function->display = sources.keep(display);
        function->at = sources.range(declaration->getNameInfo().getSourceRange());
    }
    if (const auto *bounds = declaration->getAttr<CUDALaunchBoundsAttr>())
        function->max_block_threads = attribute_number(bounds->getMaxThreads(), context);
    if (const auto *cluster = declaration->getAttr<CUDAClusterDimsAttr>())
        for (const auto [axis, side] : llvm::enumerate(std::array{cluster->getX(), cluster->getY(), cluster->getZ()}))
            function->cluster_blocks[axis] = std::clamp<int64_t>(attribute_number(side, context), 1, INT32_MAX);
    FunctionLowering(*this, *function).declare(declaration);
    LIST_PUSH(arena, unit->module.functions, function);
    return function;
}

bool ModuleLowering::has_row(const FunctionDecl *declaration)
{
    return sources.is_system(declaration) && options.has_model(qualified_name(declaration).c_str());
}

// The definition to lower for it: its own, its model's, or none.
const FunctionDecl *ModuleLowering::body_for(const FunctionDecl *declaration, bool from_library)
{
    // Models are parsed after Clang has instantiated what the translation unit uses.
    if (!declaration->isDefined() && sources.is_system(declaration) && is_worth_lowering(declaration, from_library))
        instantiate(declaration);
    const FunctionDecl *definition = declaration->getDefinition();
    if (declaration->isDeleted() || has_row(definition ? definition : declaration))
        return nullptr;
    if (!sources.is_system(definition ? definition : declaration))
        return definition;
    const FunctionDecl *model = models.find(declaration, qualified_name(declaration));
    return model || !definition || !is_worth_lowering(definition, from_library) ? model : definition;
}

bool ModuleLowering::gets_body(const FunctionDecl *declaration, bool from_library)
{
    return body_for(declaration, from_library);
}

void ModuleLowering::instantiate(const FunctionDecl *declaration)
{
    if (declaration->isDefined() || !declaration->isImplicitlyInstantiable())
        return;
    DiagnosticsEngine &diagnostics = sema.getDiagnostics();
    const bool was_muted = diagnostics.getSuppressAllDiagnostics();
    diagnostics.setSuppressAllDiagnostics(true);
    sema.InstantiateFunctionDefinition(declaration->getLocation(), const_cast<FunctionDecl *>(declaration), true, false,
                                       true);
    diagnostics.setSuppressAllDiagnostics(was_muted);
}

const char *ModuleLowering::function(const FunctionDecl *declaration, bool from_library)
{
    const FunctionDecl *definition = declaration->getDefinition();
    const FunctionDecl *key = declaration->getCanonicalDecl();
    Listed listed = functions.lookup(key);
    if (!listed.function)
        listed.function = describe(definition ? definition : declaration->getMostRecentDecl());
    if (const FunctionDecl *body = listed.is_queued ? nullptr : body_for(declaration, from_library)) {
        listed.is_queued = true;
        pending_bodies.emplace_back(body, listed.function);
    }
    functions[key] = listed;
    return listed.function->symbol;
}

const char *ModuleLowering::intrinsic(StringRef name)
{
    const char *&symbol = intrinsics[name];
    if (!symbol) {
        IrFunction *function = ARENA_NEW(arena, IrFunction);
        function->symbol = symbol = unique_symbol("cuvet." + name.str());
        function->name = function->display = sources.keep(name);
        function->is_system = true;
        LIST_PUSH(arena, unit->module.functions, function);
    }
    return symbol;
}

IrStorage ModuleLowering::storage_of(const VarDecl *declaration) const
{
    if (is_shared(declaration))
        return declaration->hasExternalStorage() ? IR_IN_DYNAMIC_SHARED : IR_IN_SHARED;
    // Clang drops __managed__ outside HIP, so only the text still has it.
    if (is_annotated(declaration, "cuvet_managed") ||
        (!sources.is_system(declaration) && sources.specifiers(declaration).contains("__managed__")))
        return IR_IN_MANAGED;
    if (has_written<CUDAConstantAttr>(declaration))
        return IR_IN_CONSTANT;
    if (has_written<CUDADeviceAttr>(declaration))
        return IR_IN_DEVICE;
    const auto *owner = dyn_cast_or_null<FunctionDecl>(declaration->getParentFunctionOrMethod());
    if (!owner || declaration->hasExternalStorage())
        return IR_IN_HOST;
    if (owner->hasAttr<CUDAGlobalAttr>() || is_device_only(owner))
        return IR_IN_DEVICE;
    // Each side has its own copy of a static in a __host__ __device__ function.
    return owner->hasAttr<CUDADeviceAttr>() ? IR_IN_MANAGED : IR_IN_HOST;
}

const char *ModuleLowering::global(const VarDecl *declaration)
{
    if (const IrGlobal *known = globals.lookup(declaration->getCanonicalDecl()))
        return known->symbol;
    const VarDecl *definition = declaration->getDefinition();
    if (!definition)
        definition = declaration->getActingDefinition();
    const VarDecl *best = definition ? definition : declaration->getMostRecentDecl();
    const QualType type = best->getType();

    IrGlobal *global = ARENA_NEW(arena, IrGlobal);
    globals[declaration->getCanonicalDecl()] = global;
    global->symbol = unique_symbol(mangled(best));
    global->name = sources.keep(best->getNameAsString());
    global->at = sources.declarator_range(best);
    global->storage = storage_of(best);
    global->size_bytes = type->isIncompleteType() ? -1 : size_bytes(type);
    global->element_bytes = array_element_bytes(type);
    global->alignment_bytes = variable_alignment(*this, best);
    global->is_const = type.isConstant(context);
    global->is_internal = !best->isExternallyVisible();
    const VarDecl *initialised = nullptr;
    const Expr *initialiser = is_shared(best) ? nullptr : best->getAnyInitializer(initialised);
    const bool is_lowered = !best->isInvalidDecl() && (!sources.is_system(best) || (global->is_const && initialiser));
    global->is_defined = is_lowered && (definition || initialiser);
    if (is_lowered && initialiser && !needs_guard(best))
        pending_initialisers.emplace_back(initialised, global);
    LIST_PUSH(arena, unit->module.globals, global);
    return global->symbol;
}

const char *ModuleLowering::guard_of(const VarDecl *static_local)
{
    global(static_local);
    IrGlobal *guard = ARENA_NEW(arena, IrGlobal);
    *guard = *globals.lookup(static_local->getCanonicalDecl());
    guard->symbol = unique_symbol(std::string(guard->symbol) + ".guard");
    guard->size_bytes = 1;
    guard->element_bytes = 0;
    guard->is_const = false;
    LIST_PUSH(arena, unit->module.globals, guard);
    return guard->symbol;
}

const char *ModuleLowering::error_in(const FunctionDecl *definition)
{
    const SourceManager &manager = context.getSourceManager();
    const FunctionDecl *pattern = definition->getTemplateInstantiationPattern();
    const CharSourceRange extent = manager.getExpansionRange((pattern ? pattern : definition)->getSourceRange());
    // A model's text has no place in the order of the user's files.
    for (const CompileError &error : library_of(definition) == "cuvet" ? ArrayRef<CompileError>() : options.errors)
        if (extent.isValid() && error.at.isValid() &&
            manager.isPointWithin(manager.getExpansionLoc(error.at), extent.getBegin(), extent.getEnd()))
            return sources.keep(error.message);
    return definition->isInvalidDecl() ? "its declaration has an error" : nullptr;
}

void ModuleLowering::lower_body(const FunctionDecl *definition, IrFunction *function)
{
    const char *reason = error_in(definition);
    if (!reason)
        reason = FunctionLowering(*this, *function).define(definition);
    if (reason && !function->is_system)
        LIST_PUSH(arena, unit->omissions, IrOmission{function->display, function->at, reason});
}

void ModuleLowering::lower_initialiser(const VarDecl *definition, IrGlobal *global)
{
    IrFunction *function = ARENA_NEW(arena, IrFunction);
    function->symbol = arena_format(arena, "%s.initialiser", global->symbol);
    function->name = function->display = global->name;
    function->at = global->at;
    function->is_internal = true;
    function->is_system = sources.is_system(definition);
    if (FunctionLowering(*this, *function).define_initialiser(definition))
        global->is_defined = false;
    else
        global->initialiser = function;
}

static bool has_launch(const Stmt *statement)
{
    return statement && (isa<CUDAKernelCallExpr>(statement) || llvm::any_of(statement->children(), has_launch));
}

void ModuleLowering::add_function_root(const FunctionDecl *declaration)
{
    if (declaration->isDependentContext() || !declaration->isThisDeclarationADefinition() || declaration->isDeleted() ||
        declaration->isImplicit())
        return;
    const auto *method = dyn_cast<CXXMethodDecl>(declaration);
    const bool is_exported = declaration->getTemplateSpecializationKind() == TSK_ExplicitInstantiationDefinition ||
                             (!declaration->isInlined() && !declaration->isTemplateInstantiation());
    if (is_exported || declaration->hasAttr<CUDAGlobalAttr>() || (method && method->isVirtual()))
        function(declaration, false);
    else if (!declaration->isUsed() && context.getSourceManager().isInMainFile(declaration->getLocation()) &&
             has_launch(declaration->getBody()))
        unused_launchers.push_back(declaration);
}

void ModuleLowering::find_roots(const Decl *declaration)
{
    if (sources.is_system(declaration))
        return;
    if (const auto *function = dyn_cast<FunctionDecl>(declaration)) {
        add_function_root(function);
    } else if (const auto *function_template = dyn_cast<FunctionTemplateDecl>(declaration)) {
        for (const FunctionDecl *instance : function_template->specializations())
            add_function_root(instance);
    } else if (const auto *class_template = dyn_cast<ClassTemplateDecl>(declaration)) {
        if (class_template->isCanonicalDecl())
            for (const ClassTemplateSpecializationDecl *instance : class_template->specializations())
                find_roots(instance);
    } else if (const auto *variable = dyn_cast<VarDecl>(declaration)) {
        if (!variable->isTemplated() && !variable->isInvalidDecl() && variable->isThisDeclarationADefinition() &&
            ((variable->isExternallyVisible() && !variable->isInline()) || variable->needsDestruction(context) ||
             (variable->getInit() && !variable->hasConstantInitialization())))
            global(variable);
    } else if (isa<NamespaceDecl, LinkageSpecDecl, CXXRecordDecl>(declaration)) {
        for (const Decl *member : cast<DeclContext>(declaration)->decls())
            find_roots(member);
    }
}

const IrUnit *ModuleLowering::lower()
{
    const char *file = sources.path(context.getSourceManager().getMainFileID());
    unit->module.file = file ? file : "-";
    // A precompiled header of the user's own may hold definitions; the command's prelude holds none.
    const TranslationUnitDecl *top = context.getTranslationUnitDecl();
    for (const Decl *declaration : options.skips_precompiled ? top->noload_decls() : top->decls())
        find_roots(declaration);
    // A file with no main may be a header-only library, whose launch wrappers are all inline.
    if (!symbols.contains("main"))
        for (const FunctionDecl *launcher : unused_launchers)
            function(launcher, false);
    while (!pending_bodies.empty() || !pending_initialisers.empty()) {
        for (; !pending_bodies.empty(); pending_bodies.pop_front())
            lower_body(pending_bodies.front().first, pending_bodies.front().second);
        for (; !pending_initialisers.empty(); pending_initialisers.pop_front())
            lower_initialiser(pending_initialisers.front().first, pending_initialisers.front().second);
    }
    return unit;
}

} // namespace cuvet
