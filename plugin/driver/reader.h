// A parse whose only product is IR. Nothing is built from it, so it may change what Clang reads, and may be repeated.
#ifndef CUVET_PLUGIN_DRIVER_READER_H
#define CUVET_PLUGIN_DRIVER_READER_H

#include "plugin/driver/architecture_use.h"
#include "plugin/driver/asserts.h"
#include "plugin/driver/error_recorder.h"
#include "plugin/driver/input_recorder.h"

#include <clang/AST/ASTConsumer.h>

namespace clang
{
class CompilerInvocation;
}

namespace cuvet
{

struct ReaderOptions {
    bool is_lenient = false;             // accept nvcc's dialect; a precompiled header is the command's prelude
    bool skips_bodies = false;           // of the library functions that the analysis never follows
    bool skips_device_templates = false; // their bodies too, in a host pass that a device pass will complete
    bool keeps_asserts = false;          // see plugin/driver/asserts.h
    // What the errors of an earlier parse have taught.
    llvm::StringSet<> dropped_asserts;
    Blanks blanks;
};

struct Reading {
    const IrUnit *unit = nullptr; // NULL when the parse could not start
    std::string messages;         // when lenient
    std::string first_error;
    unsigned error_count = 0;
    bool has_kept_asserts = false;
    ArchitectureUse architecture_use = ArchitectureUse::NONE;
    ReaderOptions options;    // for another parse
    bool may_improve = false; // they differ from this one's
};

class Reader : public clang::ASTConsumer
{
  public:
    Reader(clang::CompilerInstance &compiler, ReaderOptions given);

    void Initialize(clang::ASTContext &context) override;
    bool shouldSkipFunctionBody(clang::Decl *declaration) override;
    // After the parse, on a large stack. The IR lives in `arena`.
    Reading finish(Arena *arena);

  protected:
    clang::CompilerInstance &compiler;
    const ReaderOptions options;
    ErrorRecorder *errors;           // owned by the diagnostics
    InputRecorder *inputs = nullptr; // these two by the preprocessor
    AssertKeeper *asserts = nullptr;
};

// Each of these needs a large stack, writes no file and prints nothing.
Reading read_file(const clang::CompilerInvocation &job, const ReaderOptions &options, Arena *arena);
// Parses again while that can remove errors: those of conditions that only a build without NDEBUG could compile, and
// those of initialisers that Clang refuses.
Reading read_until_settled(const clang::CompilerInvocation &job, Reading first, Arena *arena);

} // namespace cuvet

#endif
