#include "plugin/driver/asserts.h"

#include "plugin/lower/assumption.h"

#include <clang/Lex/MacroArgs.h>
#include <clang/Lex/Preprocessor.h>

using namespace clang;

namespace cuvet
{

constexpr const char *REPLACEMENT = "__cuvet_assert";

std::string macro_site(const SourceManager &sources, SourceLocation at)
{
    const SourceLocation use = sources.getExpansionLoc(at);
    return (sources.getFilename(use) + ":" + Twine(sources.getFileOffset(use))).str();
}

static bool is_switched_off(const SourceManager &sources, const MacroInfo *macro)
{
    return macro && macro->isFunctionLike() && sources.isInSystemHeader(macro->getDefinitionLoc()) &&
           llvm::none_of(macro->tokens(), [&](const Token &token) {
               return token.is(tok::identifier) && macro->getParameterNum(token.getIdentifierInfo()) >= 0;
           });
}

static bool is_in_system_header(const SourceManager &sources, const Token &token)
{
    return sources.isInSystemHeader(sources.getExpansionLoc(token.getLocation()));
}

AssertWatcher::AssertWatcher(const SourceManager &sources) : sources(sources)
{
}

void AssertWatcher::MacroExpands(const Token &name, const MacroDefinition &definition, SourceRange /*range*/,
                                 const MacroArgs * /*arguments*/)
{
    if (name.getIdentifierInfo()->isStr("assert") && is_switched_off(sources, definition.getMacroInfo()) &&
        !is_in_system_header(sources, name))
        places.push_back(sources.getExpansionLoc(name.getLocation()));
}

using Functions = llvm::SetVector<const IrFunction *>;

static void add_named(const IrNode *node, const llvm::StringMap<const IrFunction *> &by_symbol, Functions &found)
{
    if (const IrFunction *function = node->op == IR_FUNCTION ? by_symbol.lookup(node->text) : nullptr)
        found.insert(function);
    for (const IrNode *operand : ArrayRef(node->operands, node->count))
        add_named(operand, by_symbol, found);
}

static Functions with_bodies(const IrModule &module, bool only_on_device)
{
    llvm::StringMap<const IrFunction *> by_symbol;
    Functions found;
    for (const IrFunction *function : ArrayRef(module.functions.items, module.functions.count)) {
        if (function->body)
            by_symbol[function->symbol] = function;
        if (function->body && (!only_on_device || function->is_kernel || function->on_device))
            found.insert(function);
    }
    for (size_t i = 0; only_on_device && i < found.size(); i++)
        add_named(found[i]->body, by_symbol, found);
    return found;
}

// By lines alone, which errs towards yes.
bool AssertWatcher::has_one_in(const IrModule &module, bool only_on_device) const
{
    if (places.empty())
        return false;
    std::vector<std::pair<StringRef, unsigned>> lines;
    for (const SourceLocation at : places)
        if (const OptionalFileEntryRef file = sources.getFileEntryRefForID(sources.getFileID(at)))
            lines.emplace_back(sources.getFileManager().getCanonicalName(*file), sources.getExpansionLineNumber(at));
    return llvm::any_of(with_bodies(module, only_on_device), [&](const IrFunction *function) {
        const Range body = function->body->at;
        return body.file && (body.in_macro || llvm::any_of(lines, [&](const auto &place) {
                                 return place.second >= std::min(body.line, function->at.line) &&
                                        place.second <= body.end_line && place.first == body.file;
                             }));
    });
}

// The argument of __builtin_assume is parsed, captured and instantiated as any other, and never run.
AssertKeeper::AssertKeeper(Preprocessor &preprocessor, const llvm::StringSet<> &dropped)
    : preprocessor(preprocessor), dropped(dropped)
{
    preprocessor.setPredefines(std::string("#define ") + REPLACEMENT +
                               "(...) ((void)0 __VA_OPT__(, __builtin_assume(((void)\"" + ASSUMPTION +
                               "\", (__VA_ARGS__) ? 1 : 0))))\n" + preprocessor.getPredefines());
}

// <assert.h> defines the macro anew each time that it is included.
void AssertKeeper::FileChanged(SourceLocation /*at*/, FileChangeReason reason, SrcMgr::CharacteristicKind /*kind*/,
                               FileID /*previous*/)
{
    if (reason != ExitFile)
        return;
    IdentifierInfo *name = preprocessor.getIdentifierInfo("assert");
    replacement = preprocessor.getMacroInfo(preprocessor.getIdentifierInfo(REPLACEMENT));
    if (replacement && is_switched_off(preprocessor.getSourceManager(), preprocessor.getMacroInfo(name)))
        preprocessor.appendDefMacroDirective(name, replacement);
}

void AssertKeeper::MacroExpands(const Token &name, const MacroDefinition &definition, SourceRange /*range*/,
                                const MacroArgs *arguments)
{
    if (!arguments || definition.getMacroInfo() != replacement)
        return;
    const SourceManager &sources = preprocessor.getSourceManager();
    const std::string site = macro_site(sources, name.getLocation());
    if (!is_in_system_header(sources, name) && !dropped.contains(site)) {
        kept.insert(site);
        return;
    }
    // The arguments are yet to be substituted, and each ends at this token.
    auto *first = const_cast<Token *>(arguments->getUnexpArgument(0));
    *first = first[MacroArgs::getArgLength(first)];
}

} // namespace cuvet
