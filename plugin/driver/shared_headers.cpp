#include "plugin/driver/shared_headers.h"

#include <clang/Lex/Preprocessor.h>

using namespace clang;

namespace cuvet
{
namespace
{

// A macro whose name no program can spell.
IdentifierInfo *mark_of(const Preprocessor &preprocessor, StringRef name)
{
    return preprocessor.getIdentifierInfo(("shared " + name).str());
}

class MacroMarker : public PPCallbacks
{
  public:
    explicit MacroMarker(Preprocessor &preprocessor) : preprocessor(preprocessor)
    {
    }

  private:
    void If(SourceLocation at, SourceRange /*condition*/, ConditionValueKind /*value*/) override
    {
        mark_line(at);
    }

    void Elif(SourceLocation at, SourceRange /*condition*/, ConditionValueKind /*value*/,
              SourceLocation /*start*/) override
    {
        mark_line(at);
    }

    void Ifdef(SourceLocation /*at*/, const Token &name, const MacroDefinition & /*definition*/) override
    {
        mark(name);
    }

    void Ifndef(SourceLocation /*at*/, const Token &name, const MacroDefinition & /*definition*/) override
    {
        mark(name);
    }

    void MacroDefined(const Token &name, const MacroDirective * /*directive*/) override
    {
        mark(name);
    }

    void MacroUndefined(const Token &name, const MacroDefinition & /*definition*/,
                        const MacroDirective * /*directive*/) override
    {
        mark(name);
    }

    // A name in a condition is tested also when it is no macro.
    void mark_line(SourceLocation at)
    {
        const SourceManager &sources = preprocessor.getSourceManager();
        const auto [file, offset] = sources.getDecomposedExpansionLoc(at);
        const StringRef text = sources.getBufferData(file);
        Lexer lexer(sources.getLocForStartOfFile(file), preprocessor.getLangOpts(), text.begin(), text.begin() + offset,
                    text.end());
        Token token;
        lexer.LexFromRawLexer(token);
        for (lexer.LexFromRawLexer(token); token.isNot(tok::eof) && !token.isAtStartOfLine();
             lexer.LexFromRawLexer(token))
            if (token.is(tok::raw_identifier))
                mark(token.getRawIdentifier(), at);
    }

    void mark(const Token &name)
    {
        mark(name.getIdentifierInfo()->getName(), name.getLocation());
    }

    void mark(StringRef name, SourceLocation at)
    {
        const SourceManager &sources = preprocessor.getSourceManager();
        if (sources.isInPredefinedFile(at))
            return;
        IdentifierInfo *macro = mark_of(preprocessor, name);
        if (macro->hasMacroDefinition())
            return;
        MacroInfo *definition = preprocessor.AllocateMacroInfo(at);
        definition->setDefinitionEndLoc(at);
        preprocessor.appendDefMacroDirective(macro, definition);
    }

    Preprocessor &preprocessor;
};

} // namespace

std::unique_ptr<PPCallbacks> make_macro_marker(Preprocessor &preprocessor)
{
    return std::make_unique<MacroMarker>(preprocessor);
}

SharingGuard::SharingGuard(Preprocessor &preprocessor, ArrayRef<std::string> names) : preprocessor(preprocessor)
{
    awaited.insert_range(names);
}

std::string SharingGuard::objection() const
{
    if (!changed.empty())
        return "the shared headers depend on the macro '" + changed + "'";
    return awaited.empty() ? ""
                           : "the file does not include the shared header '" + awaited.begin()->first().str() + "'";
}

void SharingGuard::InclusionDirective(SourceLocation at, const Token & /*directive*/, StringRef name,
                                      bool /*is_angled*/, CharSourceRange /*range*/, OptionalFileEntryRef /*file*/,
                                      StringRef /*folder*/, StringRef /*relative*/, const Module * /*module*/,
                                      bool /*is_imported*/, SrcMgr::CharacteristicKind kind)
{
    // The project may have a header of its own by that name, and all that a system header includes counts as one.
    if (SrcMgr::isSystem(kind) && !preprocessor.getSourceManager().isInSystemHeader(at))
        awaited.erase(name);
}

void SharingGuard::MacroDefined(const Token &name, const MacroDirective * /*directive*/)
{
    note_change(name);
}

void SharingGuard::MacroUndefined(const Token &name, const MacroDefinition & /*definition*/,
                                  const MacroDirective * /*directive*/)
{
    note_change(name);
}

// A library's headers agree among themselves, in whatever order they come.
void SharingGuard::note_change(const Token &name)
{
    const SourceManager &sources = preprocessor.getSourceManager();
    const StringRef macro = name.getIdentifierInfo()->getName();
    if (!awaited.empty() && changed.empty() &&
        (!sources.isInSystemHeader(name.getLocation()) || sources.isInPredefinedFile(name.getLocation())) &&
        mark_of(preprocessor, macro)->hasMacroDefinition())
        changed = macro.str();
}

} // namespace cuvet
