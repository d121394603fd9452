#include "plugin/lower/assumption.h"

#include "plugin/lower/library.h"

using namespace clang;

namespace cuvet
{

const Expr *asserted_condition(const Expr *argument)
{
    const auto *pair = dyn_cast<BinaryOperator>(argument->IgnoreParenImpCasts());
    if (!pair || !pair->isCommaOp())
        return nullptr;
    const auto *mark = dyn_cast<StringLiteral>(pair->getLHS()->IgnoreParenCasts());
    const auto *choice = dyn_cast<ConditionalOperator>(pair->getRHS()->IgnoreParenImpCasts());
    return mark && choice && mark->getBytes() == ASSUMPTION ? choice->getCond() : nullptr;
}

Annotation annotation_in(const Expr *expression)
{
    const auto *choice = dyn_cast<ConditionalOperator>(expression);
    if (!choice || !isa<IntegerLiteral>(choice->getCond()->IgnoreParenImpCasts()))
        return {};
    Annotation annotation;
    const Expr *rest = choice->getTrueExpr()->IgnoreParens();
    for (const BinaryOperator *pair; (pair = dyn_cast<BinaryOperator>(rest)) && pair->isCommaOp();
         rest = pair->getLHS()) {
        const auto *discarded = dyn_cast<CStyleCastExpr>(pair->getRHS());
        if (!discarded || !changes_nothing(discarded))
            return {};
        annotation.arguments.insert(annotation.arguments.begin(), discarded->getSubExpr());
    }
    const auto *mark = dyn_cast<StringLiteral>(rest->IgnoreParenCasts());
    const size_t count = annotation.arguments.size();
    if (mark && mark->getBytes() == (count == 1 ? "__cuvet_given" : "__cuvet_buffer") && (count == 1 || count == 2))
        annotation.intrinsic = mark->getBytes();
    return annotation;
}

namespace
{
// Errs towards "it may change something".
class EffectSearch
{
  public:
    // `owner` is the called function that holds the statement, and may change its own variables; or NULL.
    bool finds_in(const Stmt *statement, const FunctionDecl *owner)
    {
        if (!statement || isa<UnaryExprOrTypeTraitExpr>(statement))
            return false;
        if (const auto *argument = dyn_cast<CXXDefaultArgExpr>(statement))
            return finds_in(argument->getExpr(), owner);
        if (const auto *initialiser = dyn_cast<CXXDefaultInitExpr>(statement))
            return finds_in(initialiser->getExpr(), owner);
        return ++steps > MAX_STEPS || is_effect(statement, owner) ||
               llvm::any_of(statement->children(), [&](const Stmt *child) { return finds_in(child, owner); });
    }

  private:
    static bool is_own_variable(const Expr *lvalue, const FunctionDecl *owner)
    {
        const auto *name = dyn_cast<DeclRefExpr>(lvalue->IgnoreParens());
        const auto *variable = name ? dyn_cast<VarDecl>(name->getDecl()) : nullptr;
        return owner && variable && variable->hasLocalStorage() && !variable->getType()->isReferenceType() &&
               !name->refersToEnclosingVariableOrCapture();
    }

    static bool has_lasting_effect(const Decl *declaration)
    {
        const auto *variable = dyn_cast<VarDecl>(declaration);
        return variable && (variable->isStaticLocal() || variable->getType().isDestructedType());
    }

    bool is_effect(const Stmt *statement, const FunctionDecl *owner)
    {
        if (const auto *binary = dyn_cast<BinaryOperator>(statement))
            return binary->isAssignmentOp() && !is_own_variable(binary->getLHS(), owner);
        if (const auto *unary = dyn_cast<UnaryOperator>(statement))
            return unary->isIncrementDecrementOp() && !is_own_variable(unary->getSubExpr(), owner);
        if (const auto *call = dyn_cast<CallExpr>(statement))
            return finds_in_callee(call->getDirectCallee());
        if (const auto *construction = dyn_cast<CXXConstructExpr>(statement))
            return !construction->getConstructor()->isTrivial() && finds_in_callee(construction->getConstructor());
        if (const auto *declarations = dyn_cast<DeclStmt>(statement))
            return llvm::any_of(declarations->decls(), has_lasting_effect);
        return isa<CXXNewExpr, CXXDeleteExpr, CXXThrowExpr, CXXBindTemporaryExpr, AtomicExpr, VAArgExpr, AsmStmt,
                   RecoveryExpr>(statement);
    }

    bool finds_in_callee(const FunctionDecl *callee)
    {
        const auto *method = dyn_cast_or_null<CXXMethodDecl>(callee);
        if (!callee || (method && method->isVirtual()) || callee->hasAttr<CUDAGlobalAttr>())
            return true;
        if (callee->hasAttr<ConstAttr>() || callee->hasAttr<PureAttr>() ||
            plain_name(callee).starts_with("__fetch_builtin_") || !visited.insert(callee).second)
            return false;
        const FunctionDecl *definition = nullptr;
        const Stmt *body = callee->getBody(definition);
        if (!body)
            return true;
        if (const auto *constructor = dyn_cast<CXXConstructorDecl>(definition))
            for (const CXXCtorInitializer *initialiser : constructor->inits())
                if (finds_in(initialiser->getInit(), definition))
                    return true;
        return finds_in(body, definition);
    }

    static constexpr size_t MAX_STEPS = 20000;
    llvm::SmallPtrSet<const FunctionDecl *, 8> visited;
    size_t steps = 0;
};
} // namespace

bool changes_nothing(const Expr *condition)
{
    return !EffectSearch().finds_in(condition, nullptr);
}

} // namespace cuvet
