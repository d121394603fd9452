// Watches the preprocessor for all that a parse depends on, in the form of support/inputs.h.
#ifndef CUVET_PLUGIN_DRIVER_INPUT_RECORDER_H
#define CUVET_PLUGIN_DRIVER_INPUT_RECORDER_H

#include "plugin/driver/respell.h"

#include <clang/Lex/PPCallbacks.h>

extern "C" {
#include "support/inputs.h"
}

namespace clang
{
class CompilerInstance;
}

namespace cuvet
{

class InputRecorder : public clang::PPCallbacks
{
  public:
    // With `respells`, Clang is given each file of the user's as plugin/driver/respell.h mends it. `blanks` must
    // outlive this.
    InputRecorder(clang::CompilerInstance &compiler, bool respells, const Blanks &blanks);
    void print(FILE *stream, DependenceKind main_kind) const;

  private:
    struct Input {
        DependenceKind kind;
        uint64_t stamp;
        std::string path;
    };

    void InclusionDirective(clang::SourceLocation at, const clang::Token &directive, llvm::StringRef name,
                            bool is_angled, clang::CharSourceRange range, clang::OptionalFileEntryRef file,
                            llvm::StringRef folder, llvm::StringRef relative, const clang::Module *module,
                            bool is_imported, clang::SrcMgr::CharacteristicKind kind) override;
    void HasInclude(clang::SourceLocation at, llvm::StringRef name, bool is_angled, clang::OptionalFileEntryRef file,
                    clang::SrcMgr::CharacteristicKind kind) override;
    void add_file(clang::FileEntryRef file, bool is_system);
    void add_places_searched(clang::SourceLocation at, llvm::StringRef name, bool is_angled);

    clang::CompilerInstance &compiler;
    clang::SourceManager &sources;
    const bool respells;
    const Blanks &blanks;
    llvm::DenseSet<const clang::FileEntry *> files;
    llvm::StringSet<> absent;
    std::vector<Input> inputs;
};

} // namespace cuvet

#endif
