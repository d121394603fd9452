#include "plugin/lower/models.h"

#include "plugin/lower/library.h"

#include <clang/Parse/Parser.h>
#include <clang/Sema/TemplateDeduction.h>

// The files of models/, each ended by a zero byte, those with intrinsics first. An empty one ends the list.
extern "C" const char model_texts[] __attribute__((visibility("hidden")));

using namespace clang;

namespace cuvet
{

#ifdef CUVET_DEBUG_MODELS
constexpr bool SHOWS_ERRORS = true;
#else
constexpr bool SHOWS_ERRORS = false;
#endif

constexpr StringRef MARK = "CUVET_MODEL(\"";

static const llvm::StringMap<SmallVector<StringRef, 1>> &files_with_models()
{
    static const auto by_name = [] {
        llvm::StringMap<SmallVector<StringRef, 1>> found;
        for (StringRef text = model_texts; !text.empty(); text = text.end() + 1)
            for (const StringRef rest : llvm::drop_begin(llvm::split(text, MARK))) {
                SmallVector<StringRef> names;
                llvm::SplitString(rest.split("\")").first, names, "\" \n");
                for (const StringRef name : names)
                    found[name].push_back(text);
            }
        return found;
    }();
    return by_name;
}

Models::Models(Sema &sema) : sema(sema)
{
}

// The user's macros are still defined, and one such as `N` must not change a model. The toolkit renames some
// of its functions with macros.
static std::string undefine_words(Preprocessor &preprocessor, StringRef text)
{
    std::string lines;
    const auto is_in_word = [](char c) { return llvm::isAlnum(c) || c == '_'; };
    while (!(text = text.drop_until(is_in_word)).empty()) {
        const StringRef word = text.take_while(is_in_word);
        if (!word.starts_with("__") && !word.starts_with("CUVET_") && !word.starts_with("cuda") &&
            preprocessor.isMacroDefined(word))
            lines += "#undef " + word.str() + "\n";
        text = text.drop_front(word.size());
    }
    return lines;
}

void Models::enter(Decl *declaration)
{
    if (const auto *space = dyn_cast<NamespaceDecl>(declaration))
        for (Decl *member : space->decls())
            enter(member);
    if (const FunctionDecl *function = declaration->getAsFunction(); function && !function->isInvalidDecl())
        for (const AnnotateAttr *name : function->specific_attrs<AnnotateAttr>())
            for (const StringRef word : llvm::split(name->getAnnotation(), ' '))
                by_name[word].push_back(declaration);
}

void Models::parse(StringRef text)
{
    if (!parsed.insert(text.begin()).second)
        return;
    Preprocessor &preprocessor = sema.getPreprocessor();
    // The translation unit's parser is still there, and this is the one way to it.
    auto *parser = static_cast<Parser *>(preprocessor.getCodeCompletionHandler());
    if (!parser)
        return;
    const std::string whole = undefine_words(preprocessor, text) + "#pragma clang force_cuda_host_device begin\n" +
                              text.str() + "#pragma clang force_cuda_host_device end\n";
    const FileID file = sema.getSourceManager().createFileID(
        llvm::MemoryBuffer::getMemBufferCopy(whole, "<cuvet models>"), SrcMgr::C_System);
    sema.TUScope = parser->getCurScope();
    preprocessor.EnterSourceFile(file, nullptr, {});
    parser->ConsumeToken();
    while (parser->getCurToken().isNot(tok::eof)) {
        Parser::DeclGroupPtrTy group;
        auto state = Sema::ModuleImportState::NotACXX20Module;
        if (parser->ParseTopLevelDecl(group, state))
            break;
        for (Decl *declaration : group.get())
            enter(declaration);
    }
}

// The type of a free function that is called as `function` is.
static QualType signature_of(const FunctionDecl *function)
{
    SmallVector<QualType> parameters;
    const auto *method = dyn_cast<CXXMethodDecl>(function);
    ASTContext &context = function->getASTContext();
    if (method && method->isImplicitObjectMemberFunction())
        parameters.push_back(context.getLValueReferenceType(method->getFunctionObjectParameterType()));
    for (const ParmVarDecl *parameter : function->parameters())
        parameters.push_back(context.getSignatureParameterType(parameter->getType()));
    return context.getFunctionType(function->getReturnType(), parameters, {}).getCanonicalType();
}

// Clang reports an error in a helper only to the first model that instantiates it.
static bool has_errors(const Stmt *statement, llvm::SmallPtrSetImpl<const FunctionDecl *> &seen)
{
    if (!statement)
        return false;
    if (const auto *declarations = dyn_cast<DeclStmt>(statement))
        for (const Decl *declaration : declarations->decls())
            if (const auto *check = dyn_cast<StaticAssertDecl>(declaration); check && check->isFailed())
                return true;
    if (const auto *expression = dyn_cast<Expr>(statement); expression && expression->containsErrors())
        return true;
    const auto *call = dyn_cast<CallExpr>(statement);
    const FunctionDecl *callee = call ? call->getDirectCallee() : nullptr;
    if (callee && library_of(callee) == "cuvet" && seen.insert(callee).second &&
        (callee->isInvalidDecl() || has_errors(callee->getBody(), seen)))
        return true;
    return llvm::any_of(statement->children(), [&](const Stmt *child) { return has_errors(child, seen); });
}

// A model that does not compile for these types is no match.
const FunctionDecl *Models::match(Decl *model, QualType signature)
{
    auto *function = dyn_cast<FunctionDecl>(model);
    if (function)
        return ASTContext::hasSameType(signature_of(function), signature) ? function : nullptr;
    const DiagnosticErrorTrap trap(sema.getDiagnostics());
    sema::TemplateDeductionInfo info(model->getLocation());
    if (sema.DeduceTemplateArguments(cast<FunctionTemplateDecl>(model), nullptr, signature, function, info, true) !=
        TemplateDeductionResult::Success)
        return nullptr;
    sema.InstantiateFunctionDefinition(model->getLocation(), function, true, true, true);
    llvm::SmallPtrSet<const FunctionDecl *, 16> seen;
    if (trap.hasErrorOccurred() || has_errors(function->getBody(), seen))
        function->setInvalidDecl();
    return function->isInvalidDecl() || !function->hasBody() ? nullptr : function;
}

const FunctionDecl *Models::find(const FunctionDecl *function, StringRef name)
{
    const auto [entry, is_new] = found.try_emplace(function->getCanonicalDecl());
    if (!is_new || !sema.getLangOpts().CPlusPlus11 || function->isVariadic())
        return entry->second;
    // A library's form of a function for 64-bit sizes has the same model.
    name.consume_back("_64");
    DiagnosticsEngine &diagnostics = sema.getDiagnostics();
    const bool was_muted = diagnostics.getSuppressAllDiagnostics();
    diagnostics.setSuppressAllDiagnostics(!SHOWS_ERRORS);
    // The library has already checked what it may touch.
    const_cast<LangOptions &>(sema.getLangOpts()).AccessControl = false;
    for (const StringRef text : files_with_models().lookup(name)) {
        for (StringRef base = model_texts; !base.contains(MARK); base = base.end() + 1)
            parse(base);
        parse(text);
    }
    for (Decl *model : by_name.lookup(name))
        if (!entry->second)
            entry->second = match(model, signature_of(function));
    diagnostics.setSuppressAllDiagnostics(was_muted);
    return entry->second;
}

} // namespace cuvet
