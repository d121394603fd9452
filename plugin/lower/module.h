// Lowers a translation unit: finds the user's definitions, names symbols, and lowers on demand what they reference.
#ifndef CUVET_PLUGIN_MODULE_H
#define CUVET_PLUGIN_MODULE_H

#include "plugin/lower/source_map.h"

extern "C" {
#include "ir/text.h"
#include "plugin/lower/models.h"
}

namespace cuvet
{

constexpr IrType NOTHING{IR_VOID, 0}, BOOLEAN{IR_BOOL, 1}, POINTER{IR_POINTER, 8}, BYTE{IR_UNSIGNED, 1};
constexpr IrType INT32{IR_SIGNED, 4}, UINT32{IR_UNSIGNED, 4}, INT64{IR_SIGNED, 8}, SIZE{IR_UNSIGNED, 8};

struct CompileError {
    clang::SourceLocation at;
    std::string message;
};

struct LoweringOptions {
    bool (*has_model)(const char *name); // such a system function gets no body
    llvm::ArrayRef<CompileError> errors; // a function that holds one gets no body
    bool skips_precompiled;              // the precompiled header holds only system headers
};

class ModuleLowering
{
  public:
    ModuleLowering(clang::Sema &sema, Arena *arena, const LoweringOptions &options);
    // The result lives in the arena.
    const IrUnit *lower();

    // Each lists its subject, has it lowered later if it should be, and returns its symbol.
    const char *function(const clang::FunctionDecl *declaration, bool from_library);
    const char *global(const clang::VarDecl *declaration);
    const char *guard_of(const clang::VarDecl *static_local);
    // A system function that the source does not name: a barrier written as PTX, say.
    const char *intrinsic(llvm::StringRef name);

    // The constant that holds the virtual tables of a class, laid out as the compiler's are.
    const char *virtual_table(const clang::CXXRecordDecl *record);
    // The same text for a virtual method and all that override it.
    const char *virtual_key(const clang::CXXMethodDecl *method);
    // A function that calls `method` with `this` moved by that many bytes.
    const char *thunk(const clang::CXXMethodDecl *method, int64_t offset_bytes);
    // Gives a member of a class template its body, which only a library that is not parsed would have asked for.
    void instantiate(const clang::FunctionDecl *declaration);

    bool has_row(const clang::FunctionDecl *declaration);
    bool gets_body(const clang::FunctionDecl *declaration, bool from_library);
    bool has_sizeof(const clang::Stmt *statement);

    IrType type_of(clang::QualType type) const;
    // 0 when it is not a constant.
    int64_t size_bytes(clang::QualType type) const;
    int64_t array_element_bytes(clang::QualType type) const;
    const char *type_text(clang::QualType type);

    clang::ASTContext &context;
    Arena *const arena;
    SourceMap sources;

  private:
    struct Listed {
        IrFunction *function = nullptr;
        bool is_queued = false;
    };

    void find_roots(const clang::Decl *declaration);
    void add_function_root(const clang::FunctionDecl *declaration);
    const char *unique_symbol(const std::string &wanted);
    std::string mangled(const clang::NamedDecl *declaration);
    IrFunction *describe(const clang::FunctionDecl *declaration);
    const clang::FunctionDecl *body_for(const clang::FunctionDecl *declaration, bool from_library);
    IrStorage storage_of(const clang::VarDecl *declaration) const;
    const char *error_in(const clang::FunctionDecl *definition);
    void lower_body(const clang::FunctionDecl *definition, IrFunction *function);
    void lower_initialiser(const clang::VarDecl *definition, IrGlobal *global);

    const LoweringOptions options;
    clang::Sema &sema;
    Models models;
    IrUnit *unit;
    clang::PrintingPolicy policy;
    // The mangler reports what it cannot spell as an error, which must not reach the user's compile.
    clang::DiagnosticOptions muted_options;
    clang::DiagnosticsEngine muted;
    std::unique_ptr<clang::MangleContext> mangler;
    llvm::StringSet<> symbols;
    llvm::StringMap<const char *> intrinsics;
    llvm::DenseMap<const clang::FunctionDecl *, Listed> functions;
    llvm::DenseMap<const clang::VarDecl *, IrGlobal *> globals;
    llvm::DenseMap<const clang::CXXRecordDecl *, const char *> virtual_tables;
    llvm::DenseMap<const clang::VarDecl *, bool> sizeof_variables;
    llvm::DenseMap<void *, const char *> type_texts;
    std::vector<const clang::FunctionDecl *> unused_launchers;
    std::deque<std::pair<const clang::FunctionDecl *, IrFunction *>> pending_bodies;
    std::deque<std::pair<const clang::VarDecl *, IrGlobal *>> pending_initialisers;
};

// Whether it is __shared__. The command's prelude marks those that Clang would refuse with this annotation instead.
bool is_shared(const clang::VarDecl *variable);
constexpr const char *SHARED_ANNOTATION = "cuvet_shared";

} // namespace cuvet

#endif
