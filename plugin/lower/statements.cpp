// Statements, scopes and jumps.
#include "plugin/lower/lowering.h"

#include <clang/AST/StmtOpenMP.h>

using namespace clang;

namespace cuvet
{

// The statement under a label or a case; NULL for any other statement.
static const Stmt *labelled_statement(const Stmt *statement)
{
    if (const auto *label = dyn_cast_or_null<LabelStmt>(statement))
        return label->getSubStmt();
    const auto *label = dyn_cast_or_null<SwitchCase>(statement);
    return label ? label->getSubStmt() : nullptr;
}

static ArrayRef<const Stmt *> statements_of(const Stmt *const &body)
{
    const auto *block = dyn_cast<CompoundStmt>(body);
    return block ? ArrayRef<const Stmt *>(block->body_begin(), block->size()) : ArrayRef<const Stmt *>(body);
}

Node FunctionLowering::full_expression(llvm::function_ref<Node()> lower)
{
    const llvm::SaveAndRestore outer_cleanups(temporary_cleanups, Nodes());
    const llvm::SaveAndRestore outer_flags(cleanup_flags, Nodes());
    const llvm::SaveAndRestore outer_conditional(is_conditional, false);
    const Node body = lower();
    if (temporary_cleanups.empty())
        return body;
    std::reverse(temporary_cleanups.begin(), temporary_cleanups.end());
    cleanup_flags.push_back(make(IR_CLEANUP, body->type, {body, sequence(temporary_cleanups)}));
    return sequence(cleanup_flags);
}

Node FunctionLowering::condition(const Expr *expression)
{
    return expression ? full_expression([&] { return value(expression); }) : integer(BOOLEAN, 1);
}

// Makes each label on `statement` the end of a BLOCK around all of `before`, and returns the statement under them.
const Stmt *FunctionLowering::place_labels(const Stmt *statement, Nodes &before)
{
    for (; labelled_statement(statement); statement = labelled_statement(statement)) {
        if (const int64_t block = labels_ahead.lookup(statement)) {
            before.assign(1, make(IR_BLOCK, NOTHING, sequence(before), block));
            labels_ahead.erase(statement);
        }
        // Forgetting at the label stands for every jump back to it.
        if (wild_labels.contains(statement))
            before.push_back(opaque_statement(current->getBody(), "goto"));
    }
    return statement;
}

// `first`, the statements, then `last`, with what they declare destroyed at the end. No jump may pass the declaration
// of a variable that needs destroying, so a label's BLOCK never has to reach across a CLEANUP.
Node FunctionLowering::scope(ArrayRef<const Stmt *> statements, Node first, llvm::function_ref<Node()> last)
{
    for (const Stmt *item : statements)
        for (; labelled_statement(item); item = labelled_statement(item))
            if (isa<LabelStmt>(item))
                labels_ahead[item] = ++block_count;

    const llvm::SaveAndRestore outer(scope_cleanups, Nodes());
    std::vector<std::pair<Nodes, Node>> guarded; // what comes before each cleanup
    Nodes parts{first};
    for (const Stmt *item : statements) {
        if (!item)
            continue;
        const bool is_in_braces = !last && !isa<SwitchCase, LabelStmt>(item);
        item = place_labels(item, parts);
        const Node lowered = statement(item);
        if (function.is_system || last) {
            parts.push_back(lowered);
        } else if (lowered->op != IR_SEQUENCE || lowered->count) {
            const bool is_list = isa<DeclStmt>(item) && lowered->op == IR_SEQUENCE;
            IrNode *whole = make(IR_SEQUENCE, NOTHING,
                                 is_list ? ArrayRef<Node>(lowered->operands, lowered->count) : ArrayRef<Node>(lowered));
            whole->at = module.sources.statement_range(item);
            whole->flags = is_in_braces ? IR_STATEMENT : 0;
            parts.push_back(whole);
        }
        if (!scope_cleanups.empty()) {
            std::reverse(scope_cleanups.begin(), scope_cleanups.end());
            guarded.emplace_back(std::exchange(parts, {}), sequence(std::exchange(scope_cleanups, {})));
        }
    }
    parts.push_back(last ? last() : nullptr);
    Node rest = sequence(parts);
    for (auto &[before, cleanup] : llvm::reverse(guarded)) {
        before.push_back(make(IR_CLEANUP, rest->type, {rest, cleanup}));
        rest = sequence(before);
    }
    return rest;
}

// A statement that is a scope of its own, as the branch of an `if` is.
Node FunctionLowering::substatement(const Stmt *body)
{
    return isa<CompoundStmt>(body) ? statement(body) : scope(body, nullptr, []() -> Node { return nullptr; });
}

// The destructor of a variable with static storage runs when the program ends.
Node FunctionLowering::at_exit(QualType type)
{
    const CXXRecordDecl *record =
        type.isDestructedType() ? context.getBaseElementType(type)->getAsCXXRecordDecl() : nullptr;
    const CXXDestructorDecl *destructor = record ? record->getDestructor() : nullptr;
    return destructor && !module.sources.is_system(destructor) ? call_intrinsic("atexit", function_address(destructor))
                                                               : nullptr;
}

Node FunctionLowering::declaration(const VarDecl *variable)
{
    if (variable->isInvalidDecl()) {
        failure = "it declares a variable that has an error";
        return nullptr;
    }
    const QualType type = variable->getType();
    const Expr *initialiser = variable->getInit();
    const auto set = [&](Node target) {
        return initialiser ? full_expression([&] { return initialise(target, type, initialiser); }) : nullptr;
    };
    if (needs_guard(variable)) {
        const Node guard = make(IR_GLOBAL, POINTER, {}, 0, module.guard_of(variable));
        const Node once = sequence({set(make(IR_GLOBAL, POINTER, {}, 0, module.global(variable))), at_exit(type),
                                    write(guard, integer(BOOLEAN, 1))});
        return make(IR_IF, NOTHING, {make(IR_NOT, BOOLEAN, read(BOOLEAN, guard)), once});
    }
    if (!variable->hasLocalStorage() || is_shared(variable) || is_plain_constant(variable))
        return nullptr;
    if (type->isVariableArrayType() || (type->isArrayType() && !type->isConstantSizeType())) {
        Nodes parts;
        variables[variable] = pin(make(IR_OPAQUE, POINTER, {}, 0, "variable-length array"), parts);
        return sequence(parts);
    }
    // Classes that free what they own often rely on the copy being elided.
    if (variable->isNRVOVariable() && result_target && !type.isTriviallyCopyableType(context)) {
        variables[variable] = result_target;
        return set(result_target);
    }

    const Node slot = add_variable(variable);
    Nodes parts{make(IR_DECLARE, NOTHING, {}, slot->number), set(slot)};
    if (const Node cleanup = destroy(slot, type))
        scope_cleanups.push_back(cleanup);
    if (const auto *decomposition = dyn_cast<DecompositionDecl>(variable))
        for (const BindingDecl *binding : decomposition->flat_bindings())
            if (const VarDecl *holder = binding->getHoldingVar())
                parts.push_back(declaration(holder));
    return sequence(parts);
}

Node FunctionLowering::if_statement(const IfStmt *choice)
{
    return scope({choice->getInit(), choice->getConditionVariableDeclStmt()}, nullptr, [&]() -> Node {
        const Stmt *taken = nullptr;
        if (choice->isConsteval()) {
            taken = choice->isNegatedConsteval() ? choice->getThen() : choice->getElse();
        } else if (choice->isConstexpr()) {
            taken = choice->getNondiscardedCase(context).value_or(nullptr);
        } else {
            const Node test = condition(choice->getCond());
            // On the host a dead branch stays, so that a kernel which only it launches does not seem to have no launch.
            if (test->op != IR_INT || !(function.is_kernel || function.on_device)) {
                Nodes operands{test, substatement(choice->getThen())};
                if (choice->getElse())
                    operands.push_back(substatement(choice->getElse()));
                return make(IR_IF, NOTHING, operands);
            }
            taken = test->number ? choice->getThen() : choice->getElse();
        }
        return taken ? substatement(taken) : nullptr;
    });
}

// Lowers `body` as the place that `break` or `continue`, whichever `exit` holds, leaves.
Node FunctionLowering::exitable(Exit &exit, llvm::function_ref<Node()> body)
{
    const llvm::SaveAndRestore outer(exit, Exit{++block_count, false});
    const Node lowered = body();
    return exit.is_used ? make(IR_BLOCK, NOTHING, lowered, exit.block) : lowered;
}

Node FunctionLowering::leave(Exit &exit)
{
    exit.is_used = true;
    return exit.block ? make(IR_LEAVE, NOTHING, {}, exit.block) : make(IR_HALT, NOTHING);
}

Node FunctionLowering::loop(const DeclStmt *variable, const Expr *test, const Stmt *body, const Expr *step,
                            uint16_t flags)
{
    const auto turn = [&] { return exitable(continue_exit, [&] { return substatement(body); }); };
    const auto advance = [&] { return step ? full_expression([&] { return discard(step); }) : sequence({}); };
    return exitable(break_exit, [&]() -> Node {
        if (!variable) {
            IrNode *node = make(IR_LOOP, NOTHING, {condition(test), turn(), advance()});
            node->flags = flags;
            return node;
        }
        const Node whole = scope(variable, nullptr, [&] {
            const Node is_done = make(IR_NOT, BOOLEAN, condition(test));
            return sequence({make(IR_IF, NOTHING, {is_done, leave(break_exit)}), turn(), advance()});
        });
        return make(IR_LOOP, NOTHING, {integer(BOOLEAN, 1), whole, sequence({})});
    });
}

// Over an array or a vector the loop counts, which is easier to summarise than comparing iterators.
Node FunctionLowering::range_loop(const CXXForRangeStmt *each)
{
    if (!each->getBeginStmt() || !each->getCond() || !each->getInc()) {
        failure = "it has a loop with an error";
        return nullptr;
    }
    const auto turn = [&] {
        return exitable(continue_exit, [&] {
            return scope(each->getLoopVarStmt(), nullptr, [&] { return substatement(each->getBody()); });
        });
    };
    const auto *range = cast<VarDecl>(each->getRangeStmt()->getSingleDecl());
    const auto *iterator = cast<VarDecl>(each->getBeginStmt()->getSingleDecl());
    const QualType type = range->getType().getNonReferenceType();
    const ConstantArrayType *array = context.getAsConstantArrayType(type);
    const std::optional<VectorType> vector = as_vector(type);
    if (!array && !(vector && !(vector->flags & IR_ON_DEVICE)))
        return scope({each->getInit(), each->getRangeStmt(), each->getBeginStmt(), each->getEndStmt()}, nullptr, [&] {
            return exitable(break_exit, [&] {
                return make(IR_LOOP, NOTHING, {condition(each->getCond()), turn(), full_expression([&] {
                                                   return discard(each->getInc());
                                               })});
            });
        });

    return scope({each->getInit(), each->getRangeStmt()}, nullptr, [&] {
        Nodes parts;
        const Node whole = variable_address(range);
        const Node data = array ? whole : pin(vector_node(IR_VECTOR_DATA, *vector, whole), parts);
        const Node count =
            array ? integer(SIZE, array->getSExtSize()) : pin(vector_node(IR_VECTOR_SIZE, *vector, whole), parts);
        const int64_t step_bytes = module.size_bytes(array ? array->getElementType() : vector->element);
        const Node cursor = add_variable(iterator);
        parts.push_back(exitable(break_exit, [&] {
            return counted_loop(count, [&](Node index) {
                const Node place = element(data, index, step_bytes, module.sources.spelling(each->getRangeInit()));
                return sequence({make(IR_DECLARE, NOTHING, {}, cursor->number), write(cursor, place), turn()});
            });
        }));
        return sequence(parts);
    });
}

Node FunctionLowering::switch_statement(const SwitchStmt *choice)
{
    const Stmt *body = choice->getBody();
    SmallVector<const SwitchCase *> cases;
    for (const Stmt *item : statements_of(body))
        for (; labelled_statement(item); item = labelled_statement(item))
            if (const auto *label = dyn_cast<SwitchCase>(item))
                cases.push_back(label);
    size_t case_count = 0;
    for (const SwitchCase *label = choice->getSwitchCaseList(); label; label = label->getNextSwitchCase())
        case_count++;
    if (case_count != cases.size())
        return opaque_statement(choice, "a case inside another statement");

    return scope({choice->getInit(), choice->getConditionVariableDeclStmt()}, nullptr, [&] {
        return exitable(break_exit, [&] {
            Nodes dispatch;
            const Node subject = pin(condition(choice->getCond()), dispatch);
            const auto compare = [&](IrOp op, const Expr *bound) {
                return make(op, BOOLEAN, {subject, convert(value(bound), subject->type)});
            };
            Node otherwise = leave(break_exit);
            for (const SwitchCase *label : cases) {
                const Node jump = make(IR_LEAVE, NOTHING, {}, labels_ahead[label] = ++block_count);
                const auto *one = dyn_cast<CaseStmt>(label);
                if (!one) {
                    otherwise = jump;
                    continue;
                }
                const Node matches =
                    one->getRHS()
                        ? make(IR_AND_THEN, BOOLEAN, {compare(IR_GE, one->getLHS()), compare(IR_LE, one->getRHS())})
                        : compare(IR_EQ, one->getLHS());
                dispatch.push_back(make(IR_IF, NOTHING, {matches, jump}));
            }
            dispatch.push_back(otherwise);
            return scope(statements_of(body), sequence(dispatch));
        });
    });
}

Node FunctionLowering::return_statement(const ReturnStmt *exit)
{
    const Expr *result = exit->getRetValue();
    if (!result)
        return make(IR_RETURN, NOTHING);
    if (result_target) {
        const VarDecl *named = exit->getNRVOCandidate();
        const bool is_in_place = named && variables.lookup(named) == result_target;
        const Node built = is_in_place ? nullptr : full_expression([&] { return build(result_target, result); });
        return sequence({built, make(IR_RETURN, NOTHING, result_target)});
    }
    const Node lowered = full_expression([&] { return lower(result); });
    return lowered->type.kind == IR_VOID || result->getType()->isVoidType()
               ? sequence({lowered, make(IR_RETURN, NOTHING)})
               : make(IR_RETURN, NOTHING, lowered);
}

static void find_references(const Stmt *statement, llvm::SmallSetVector<const ValueDecl *, 8> &found)
{
    if (!statement)
        return;
    if (const auto *reference = dyn_cast<DeclRefExpr>(statement))
        found.insert(reference->getDecl());
    for (const Stmt *child : statement->children())
        find_references(child, found);
}

Node FunctionLowering::opaque_statement(const Stmt *statement, const char *what)
{
    llvm::SmallSetVector<const ValueDecl *, 8> named;
    find_references(statement, named);
    Nodes operands;
    if (this_slot)
        operands.push_back(read(POINTER, this_slot));
    for (const ValueDecl *declaration : named) {
        const auto *variable = dyn_cast<VarDecl>(declaration);
        const bool is_reachable = variables.contains(declaration) || (variable && variable->hasGlobalStorage());
        const bool is_constant =
            declaration->getType().isConstant(context) && declaration->getType()->isArithmeticType();
        if (isa<FunctionDecl>(declaration) || (is_reachable && !is_constant))
            operands.push_back(variable_address(declaration));
    }
    return synchronising(what, operands);
}

// Whether `#pragma omp parallel` has every thread run the whole statement. The device's compile does not parse OpenMP,
// so only the text says so.
static bool is_parallel_region(const ASTContext &context, const Stmt *statement)
{
    if (isa<OMPParallelDirective>(statement))
        return true;
    const SourceManager &sources = context.getSourceManager();
    if (statement->getBeginLoc().isInvalid())
        return false;
    const auto [file, offset] = sources.getDecomposedExpansionLoc(statement->getBeginLoc());
    const StringRef before = sources.getBufferData(file).take_front(offset).rtrim();
    size_t start = before.rfind('\n');
    while (start != StringRef::npos && before.take_front(start).rtrim('\r').ends_with("\\"))
        start = before.rfind('\n', start);
    StringRef line = before.substr(start + 1);
    for (const StringRef word : {"#", "pragma", "omp", "parallel"}) {
        line = line.ltrim();
        if (!line.consume_front(word))
            return false;
    }
    return !is_one_of(line.ltrim().take_while(llvm::isAlpha), {"for", "sections", "loop"});
}

Node FunctionLowering::statement(const Stmt *any)
{
    const At at(*this, any);
    const Node lowered = failure ? nullptr : statement_by_class(any);
    if (lowered && !function.is_system && is_parallel_region(context, any))
        return make(IR_PARALLEL, NOTHING, lowered);
    return lowered ? lowered : sequence({});
}

Node FunctionLowering::statement_by_class(const Stmt *any)
{
    if (const auto *expression = dyn_cast<Expr>(any))
        return full_expression([&] { return discard(expression); });
    if (const auto *directive = dyn_cast<OMPExecutableDirective>(any))
        return directive->hasAssociatedStmt() ? substatement(directive->getRawStmt()) : nullptr;
    Nodes parts;
    switch (any->getStmtClass()) {
    case Stmt::NullStmtClass:
        return nullptr;
    case Stmt::CompoundStmtClass:
        return scope(statements_of(any));
    case Stmt::AttributedStmtClass:
        return statement(cast<AttributedStmt>(any)->getSubStmt());
    case Stmt::DeclStmtClass:
        for (const Decl *declared : cast<DeclStmt>(any)->decls())
            if (const auto *variable = dyn_cast<VarDecl>(declared))
                parts.push_back(declaration(variable));
        return sequence(parts);
    case Stmt::IfStmtClass:
        return if_statement(cast<IfStmt>(any));
    case Stmt::WhileStmtClass: {
        const auto *repeat = cast<WhileStmt>(any);
        return loop(repeat->getConditionVariableDeclStmt(), repeat->getCond(), repeat->getBody(), nullptr);
    }
    case Stmt::DoStmtClass: {
        const auto *repeat = cast<DoStmt>(any);
        const Node test = fold(repeat->getCond());
        if (!test || test->number)
            return loop(nullptr, repeat->getCond(), repeat->getBody(), nullptr, IR_BODY_FIRST);
        return exitable(break_exit,
                        [&] { return exitable(continue_exit, [&] { return substatement(repeat->getBody()); }); });
    }
    case Stmt::ForStmtClass: {
        const auto *repeat = cast<ForStmt>(any);
        return scope({repeat->getInit(), nullptr}, nullptr, [&] {
            return loop(repeat->getConditionVariableDeclStmt(), repeat->getCond(), repeat->getBody(), repeat->getInc());
        });
    }
    case Stmt::CXXForRangeStmtClass:
        return range_loop(cast<CXXForRangeStmt>(any));
    case Stmt::SwitchStmtClass:
        return switch_statement(cast<SwitchStmt>(any));
    case Stmt::BreakStmtClass:
        return leave(break_exit);
    case Stmt::ContinueStmtClass:
        return leave(continue_exit);
    case Stmt::GotoStmtClass: {
        const LabelStmt *label = cast<GotoStmt>(any)->getLabel()->getStmt();
        if (const int64_t block = labels_ahead.lookup(label))
            return make(IR_LEAVE, NOTHING, {}, block);
        wild_labels.insert(label);
        return sequence({synchronising("goto"), make(IR_HALT, NOTHING)});
    }
    case Stmt::ReturnStmtClass:
        return return_statement(cast<ReturnStmt>(any));
    case Stmt::CXXTryStmtClass: {
        const auto *attempt = cast<CXXTryStmt>(any);
        parts.push_back(statement(attempt->getTryBlock()));
        for (unsigned i = 0; i < attempt->getNumHandlers(); i++)
            parts.push_back(statement(attempt->getHandler(i)->getHandlerBlock()));
        return make(IR_TRY, NOTHING, parts);
    }
    case Stmt::GCCAsmStmtClass:
        return assembly(cast<GCCAsmStmt>(any));
    default:
        return opaque_statement(any, any->getStmtClassName());
    }
}

} // namespace cuvet
