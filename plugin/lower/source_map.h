// Turns Clang's source locations into the IR's ranges and texts.
#ifndef CUVET_PLUGIN_SOURCE_MAP_H
#define CUVET_PLUGIN_SOURCE_MAP_H

#include "plugin/clang.h"

extern "C" {
#include "ir/arena.h"
#include "ir/range.h"
}

namespace cuvet
{

class SourceMap
{
  public:
    SourceMap(const clang::ASTContext &context, Arena *arena);

    Range range(clang::SourceRange tokens);
    // With the `;` that ends it.
    Range statement_range(const clang::Stmt *statement);
    // From the name to the end of its brackets.
    Range declarator_range(const clang::VarDecl *variable);
    // The expression on one line, as the user wrote it; NULL in system headers.
    const char *spelling(const clang::Expr *expression);
    // The text of a declaration before its name, from the start of the line.
    llvm::StringRef specifiers(const clang::VarDecl *variable) const;
    const char *path(clang::FileID file);
    const char *keep(llvm::StringRef text);

    bool is_system(const clang::Decl *declaration) const;

  private:
    struct Bytes {
        clang::FileID file; // invalid when nobody wrote them, or in a system header
        unsigned begin = 0, end = 0;
        bool in_macro = false;
    };
    Bytes bytes(clang::SourceRange tokens) const;
    Range range(const Bytes &bytes);

    const clang::ASTContext &context;
    const clang::SourceManager &sources;
    Arena *arena;
    llvm::DenseMap<clang::FileID, const char *> paths;
};

// Or of pybind11.
bool is_header_of_torch(llvm::StringRef file);

} // namespace cuvet

#endif
