// Finds the function in models/ that takes the place of a library's. docs/writing-a-model.md gives the rules.
#ifndef CUVET_PLUGIN_MODELS_H
#define CUVET_PLUGIN_MODELS_H

#include "plugin/clang.h"

namespace clang
{
class Sema;
}

namespace cuvet
{

// Parses each file of models when it is first needed, as if it followed the translation unit. That changes the AST, so
// it is for a compiler whose output is not wanted.
class Models
{
  public:
    explicit Models(clang::Sema &sema);
    // A definition that takes the same arguments, `this` as a reference before them; NULL when there is none.
    const clang::FunctionDecl *find(const clang::FunctionDecl *function, llvm::StringRef name);

  private:
    void parse(llvm::StringRef text);
    void enter(clang::Decl *declaration);
    const clang::FunctionDecl *match(clang::Decl *model, clang::QualType signature);

    clang::Sema &sema;
    llvm::SmallPtrSet<const char *, 4> parsed;
    llvm::StringMap<llvm::SmallVector<clang::Decl *, 2>> by_name;
    llvm::DenseMap<const clang::FunctionDecl *, const clang::FunctionDecl *> found;
};

} // namespace cuvet

#endif
