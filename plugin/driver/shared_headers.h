// The command precompiles library headers that several files include, so a file gets them earlier than it asks. These
// watch that this changes nothing. When it may, the parse gets an error, and the command repeats it without them.
#ifndef CUVET_PLUGIN_DRIVER_SHARED_HEADERS_H
#define CUVET_PLUGIN_DRIVER_SHARED_HEADERS_H

#include <clang/Lex/PPCallbacks.h>
#include <llvm/ADT/StringSet.h>

namespace cuvet
{

// While they are precompiled: marks each macro that they test, define or undefine, in a way that is saved with them.
std::unique_ptr<clang::PPCallbacks> make_macro_marker(clang::Preprocessor &preprocessor);

// While a file uses them: it must include each, and leave the marked macros alone until it has.
class SharingGuard : public clang::PPCallbacks
{
  public:
    SharingGuard(clang::Preprocessor &preprocessor, llvm::ArrayRef<std::string> names);
    // After the parse: why the file must not have had them; empty when all is well.
    std::string objection() const;

  private:
    void InclusionDirective(clang::SourceLocation at, const clang::Token &directive, llvm::StringRef name,
                            bool is_angled, clang::CharSourceRange range, clang::OptionalFileEntryRef file,
                            llvm::StringRef folder, llvm::StringRef relative, const clang::Module *module,
                            bool is_imported, clang::SrcMgr::CharacteristicKind kind) override;
    void MacroDefined(const clang::Token &name, const clang::MacroDirective *directive) override;
    void MacroUndefined(const clang::Token &name, const clang::MacroDefinition &definition,
                        const clang::MacroDirective *directive) override;
    void note_change(const clang::Token &name);

    clang::Preprocessor &preprocessor;
    llvm::StringSet<> awaited;
    std::string changed; // the first marked macro that was changed too early
};

} // namespace cuvet

#endif
