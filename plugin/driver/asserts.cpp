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
    has_seen_one |= name.getIdentifierInfo()->isStr("assert") && is_switched_off(sources, definition.getMacroInfo()) &&
                    !is_in_system_header(sources, name);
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
