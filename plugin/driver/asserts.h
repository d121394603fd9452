// The asserts that NDEBUG switches off. Their conditions are the author's statements about values from outside, so a
// parse that builds nothing keeps them, in the form that plugin/lower/assumption.h knows.
#ifndef CUVET_PLUGIN_DRIVER_ASSERTS_H
#define CUVET_PLUGIN_DRIVER_ASSERTS_H

#include "plugin/clang.h"

#include <clang/Lex/MacroInfo.h>
#include <clang/Lex/PPCallbacks.h>

extern "C" {
#include "ir/ir.h"
}

namespace cuvet
{

// Names the use of a macro, alike in every parse of the file.
std::string macro_site(const clang::SourceManager &sources, clang::SourceLocation at);

// Only watches, and so may be part of a user's compile.
class AssertWatcher : public clang::PPCallbacks
{
  public:
    explicit AssertWatcher(const clang::SourceManager &sources);
    // After the parse: whether one of them, outside system headers, may be in a function of the module.
    bool has_one_in(const IrModule &module, bool only_on_device) const;

  private:
    void MacroExpands(const clang::Token &name, const clang::MacroDefinition &definition, clang::SourceRange range,
                      const clang::MacroArgs *arguments) override;

    const clang::SourceManager &sources;
    std::vector<clang::SourceLocation> places;
};

// Puts a macro that keeps the condition in the place of the C library's empty one.
class AssertKeeper : public clang::PPCallbacks
{
  public:
    // Make it after any precompiled header is loaded. `dropped` holds the sites to leave empty, and must outlive it.
    AssertKeeper(clang::Preprocessor &preprocessor, const llvm::StringSet<> &dropped);
    llvm::StringSet<> kept; // sites

  private:
    void FileChanged(clang::SourceLocation at, FileChangeReason reason, clang::SrcMgr::CharacteristicKind kind,
                     clang::FileID previous) override;
    void MacroExpands(const clang::Token &name, const clang::MacroDefinition &definition, clang::SourceRange range,
                      const clang::MacroArgs *arguments) override;

    clang::Preprocessor &preprocessor;
    const llvm::StringSet<> &dropped;
    clang::MacroInfo *replacement = nullptr;
};

} // namespace cuvet

#endif
