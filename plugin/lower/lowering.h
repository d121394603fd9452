// Lowers one function. The class is spread over one file for each of its sections.
#ifndef CUVET_PLUGIN_LOWERING_H
#define CUVET_PLUGIN_LOWERING_H

#include "plugin/lower/library.h"
#include "plugin/lower/module.h"

namespace cuvet
{

using Node = const IrNode *;
using Nodes = llvm::SmallVector<Node, 8>;

// Whether a static local is set when control first reaches it, and not before the program starts.
bool needs_guard(const clang::VarDecl *variable);

// A `target` is an address that costs nothing to evaluate again and has no side effect: pin() makes one.
class FunctionLowering
{
  public:
    FunctionLowering(ModuleLowering &module, IrFunction &function);

    // Gives the function its parameters.
    void declare(const clang::FunctionDecl *declaration);
    // Each gives the function a body and returns NULL, or returns why it cannot.
    const char *define(const clang::FunctionDecl *definition);
    const char *define_initialiser(const clang::VarDecl *variable);
    const char *define_virtual_table(const clang::CXXRecordDecl *record);
    void define_thunk(const clang::CXXMethodDecl *method, int64_t offset_bytes);

  private:
    // While it lives, new nodes have the statement's range. It also counts how deep the lowering has gone.
    class At
    {
      public:
        At(FunctionLowering &lowering, const clang::Stmt *statement);
        At(const At &) = delete;
        At &operator=(const At &) = delete;
        ~At();

      private:
        FunctionLowering &lowering;
        Range outer;
    };

    // A call, with the object of a member or member operator set apart from the arguments.
    struct Call {
        const clang::Expr *expression;
        const clang::FunctionDecl *callee; // NULL for a call through a pointer
        const clang::Expr *object;
        llvm::ArrayRef<const clang::Expr *> arguments;
        Node result; // the target of an aggregate result, or of a constructor
    };

    struct Exit {
        int64_t block;
        bool is_used;
    };

    // nodes.cpp
    IrNode *make(IrOp op, IrType type, llvm::ArrayRef<Node> operands = {}, int64_t number = 0,
                 const char *text = nullptr);
    Node integer(IrType type, int64_t number);
    Node unknown(IrType type);
    Node throws();
    Node sequence(llvm::ArrayRef<Node> nodes);
    Node convert(Node value, IrType type);
    Node field(Node base, int64_t offset_bytes, const char *name = nullptr);
    Node member(Node base, const clang::FieldDecl *declaration);
    Node element(Node base, Node index, int64_t step_bytes, const char *text = nullptr);
    Node read(IrType type, Node address);
    Node write(Node address, Node value);
    Node new_slot(clang::QualType type, const clang::VarDecl *variable = nullptr);
    Node pin(Node value, Nodes &before);
    Node with_range(Node node, const clang::Expr *written);
    Node counted_loop(Node count, llvm::function_ref<Node(Node index)> body);
    Node call_intrinsic(llvm::StringRef name, llvm::ArrayRef<Node> arguments = {});
    Node function_address(const clang::FunctionDecl *declaration);
    IrType type_of(const clang::Expr *expression) const;
    bool is_aggregate(clang::QualType type) const;

    // function.cpp
    Node add_variable(const clang::VarDecl *variable);
    void add_parameters(const clang::FunctionDecl *declaration);
    Node function_body(const clang::FunctionDecl *definition);
    Node member_initialiser(const clang::CXXRecordDecl *record, const clang::CXXCtorInitializer *initialiser);
    Node destroy_members(const clang::CXXRecordDecl *record);
    Node forward_parameters(const clang::FunctionDecl *callee, Node object);
    const char *finish(Node body);

    // statements.cpp
    Node statement(const clang::Stmt *any);
    Node statement_by_class(const clang::Stmt *any);
    Node substatement(const clang::Stmt *body);
    Node scope(llvm::ArrayRef<const clang::Stmt *> statements, Node first = nullptr,
               llvm::function_ref<Node()> last = nullptr);
    const clang::Stmt *place_labels(const clang::Stmt *statement, Nodes &before);
    Node declaration(const clang::VarDecl *variable);
    Node condition(const clang::Expr *expression);
    Node if_statement(const clang::IfStmt *choice);
    Node exitable(Exit &exit, llvm::function_ref<Node()> body);
    Node leave(Exit &exit);
    Node loop(const clang::DeclStmt *variable, const clang::Expr *test, const clang::Stmt *body,
              const clang::Expr *step, uint16_t flags = 0);
    Node range_loop(const clang::CXXForRangeStmt *each);
    Node switch_statement(const clang::SwitchStmt *choice);
    Node return_statement(const clang::ReturnStmt *exit);
    Node opaque_statement(const clang::Stmt *statement, const char *what);
    Node at_exit(clang::QualType type);
    Node full_expression(llvm::function_ref<Node()> lower);

    // addresses.cpp
    Node address(const clang::Expr *expression);
    Node variable_address(const clang::ValueDecl *declaration);
    Node member_address(const clang::MemberExpr *expression);
    Node this_pointer();
    int64_t base_offset(const clang::CXXRecordDecl *record, clang::QualType base, bool is_virtual);
    Node cast_to_relative(Node pointer, const clang::CastExpr *cast);
    Node step_pointer(Node pointer, const clang::Expr *written, Node index, int direction);
    Node touch(IrNode *operation, const clang::Expr *lvalue);
    Node load(const clang::Expr *lvalue);
    Node assignment(const clang::Expr *expression, Node target);
    static const clang::Expr *assigned_lvalue(const clang::Expr *expression);
    static bool is_access(const clang::Expr *lvalue);

    // values.cpp
    static const clang::Expr *unwrap(const clang::Expr *expression);
    Node lower(const clang::Expr *expression);
    Node value(const clang::Expr *written);
    Node discard(const clang::Expr *expression);
    Node side_effects(const clang::Expr *expression);
    Node decay(const clang::Expr *array);
    Node cast_value(const clang::CastExpr *cast);
    Node unary(const clang::UnaryOperator *expression);
    Node binary(const clang::BinaryOperator *expression);
    Node arithmetic(clang::BinaryOperatorKind kind, IrType type, Node left, Node right);
    Node size_of(const clang::UnaryExprOrTypeTraitExpr *expression);
    Node erase(Node pointer, clang::QualType pointee);
    Node compound(const clang::Expr *expression, IrType type, llvm::function_ref<Node(const clang::Expr *)> part);
    Node conditionally(llvm::function_ref<Node()> lower);
    Node bind(const clang::OpaqueValueExpr *opaque);
    Node bound_value(const clang::OpaqueValueExpr *opaque);
    static bool has_plain_operands(const clang::Stmt *operand);
    Node opaque(const clang::Expr *expression, Node target = nullptr);

    // constants.cpp
    Node constant(IrType type, const clang::APValue &value);
    Node fold(const clang::Expr *expression);
    Node fold_operation(const clang::Expr *expression, Node lowered);
    Node load_constant(const clang::Expr *lvalue);
    bool is_plain_constant(const clang::VarDecl *variable);
    bool store_constant(Node target, clang::QualType type, const clang::APValue &object, Nodes &parts);
    Node fold_object(Node target, const clang::Expr *expression);

    // objects.cpp
    Node initialise(Node target, clang::QualType type, const clang::Expr *initialiser);
    Node initialise_field(Node base, const clang::FieldDecl *declaration, const clang::Expr *initialiser);
    Node build(Node target, const clang::Expr *expression);
    Node build_list(Node target, const clang::Expr *list, llvm::ArrayRef<clang::Expr *> items,
                    const clang::Expr *filler, const clang::FieldDecl *union_member);
    Node build_array(Node target, clang::QualType type, llvm::ArrayRef<clang::Expr *> items, const clang::Expr *filler);
    Node build_closure(Node target, const clang::LambdaExpr *lambda);
    Node construct(Node target, clang::QualType type, const clang::CXXConstructExpr *construction);
    Node copy(Node target, const clang::Expr *source, const clang::Expr *written_target = nullptr);
    Node zero(Node target, clang::QualType type);
    Node temporary(const clang::Expr *expression, bool is_extended = false);
    Node destroy(Node target, clang::QualType type);
    Node build_new_array(Node target, Node count, clang::QualType item, const clang::Expr *initialiser);
    Node new_expression(const clang::CXXNewExpr *expression);
    Node delete_expression(const clang::CXXDeleteExpr *expression);

    // calls.cpp
    Node call(const clang::CallExpr *expression, Node result = nullptr);
    Node library_call(const Call &call);
    Node builtin_call(const Call &call);
    Node plain_call(const Call &call);
    Node argument(const clang::Expr *expression);

    // dispatch.cpp
    Node set_virtual_tables(const clang::CXXRecordDecl *record);
    Node overrider(const clang::CXXMethodDecl *method, Node object);
    static const clang::FunctionDecl *static_callee(const Call &call);

    // unfollowed.cpp
    Node library_argument(const Call &call, const clang::Expr *expression, clang::QualType parameter);
    Node lend(const clang::Expr *expression, clang::QualType parameter);
    Node with_callbacks(Node address, clang::QualType type);
    Node release_elements(Node target, clang::QualType type);
    Node container_effects(const Call &call, Node target);

    // containers.cpp
    Node container_call(const Call &call);
    Node vector_call(const Call &call, const VectorType &vector);
    Node vector_node(IrOp op, const VectorType &vector, llvm::ArrayRef<Node> operands);
    Node vector_query(const Call &call, const VectorType &vector, Node target);
    Node vector_change(const Call &call, const VectorType &vector, Node target);
    Node vector_fill(const Call &call, const VectorType &vector, Node target);
    Node vector_append(const Call &call, const VectorType &vector, Node target);
    Node vector_resize(const VectorType &vector, Node target, llvm::ArrayRef<const clang::Expr *> given);
    Node vector_swap(Node left, const clang::Expr *right);
    Node construct_inside(const Call &call, Node target, clang::QualType type);
    Node wrapper_call(const Call &call, const clang::Expr *wrapper);
    Node wrapper_operator(const Call &call, const clang::Expr *wrapper, const clang::Expr *other);
    Node unwrapped_pointer(const clang::Expr *expression);
    Node yield_pointer(const Call &call, Node pointer);

    // assembly.cpp
    Node assembly(const clang::GCCAsmStmt *statement);

    // cuda.cpp
    Node cuda_call(const Call &call);
    Node register_read(const clang::FunctionDecl *callee);
    Node launch(const clang::CUDAKernelCallExpr *expression);
    Node configured_launch(const Call &call);
    Node coerced_argument(const clang::Expr *expression, clang::QualType parameter);
    Node group_call(const Call &call);
    Node group_query(const Call &call, llvm::StringRef name, clang::QualType group);
    Node tile_query(llvm::StringRef name, clang::QualType group);
    Node linear_index(int index, int size, IrType type);
    Node volume(int size, IrType type);
    Node synchronising(const char *what, llvm::ArrayRef<Node> operands = {});

    ModuleLowering &module;
    clang::ASTContext &context;
    IrFunction &function;
    const clang::FunctionDecl *current = nullptr;
    const char *failure = nullptr; // why the function gets no body
    Range here{};
    int depth = 0;
    size_t node_count = 0;

    std::vector<IrSlot> slots;
    llvm::DenseMap<const clang::ValueDecl *, Node> variables; // the address that each one's name stands for
    llvm::DenseMap<const clang::OpaqueValueExpr *, Node> bound;
    Node result_target = nullptr;
    Node this_slot = nullptr;
    Node this_override = nullptr; // the aggregate whose default member initialisers are running
    const clang::FieldDecl *captured_this = nullptr;
    Node array_index = nullptr;

    Nodes temporary_cleanups; // run when the full expression ends
    Nodes cleanup_flags;      // run when it starts: a temporary that is made conditionally has a flag
    Nodes scope_cleanups;     // of the declaration at hand; run when its scope ends
    bool is_conditional = false;

    int64_t block_count = 0;
    Exit break_exit{}, continue_exit{};
    llvm::DenseMap<const clang::Stmt *, int64_t> labels_ahead; // labels and cases that a LEAVE can reach from here
    llvm::SmallPtrSet<const clang::Stmt *, 4> wild_labels;     // those that another kind of jump reaches
};

} // namespace cuvet

#endif
