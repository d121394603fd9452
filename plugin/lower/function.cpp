// A function as a whole: its parameters, and what constructors, destructors and lambdas add to their bodies.
#include "plugin/lower/lowering.h"

using namespace clang;

namespace cuvet
{

bool needs_guard(const VarDecl *variable)
{
    const Expr *initialiser = variable->getInit();
    return variable->isStaticLocal() && initialiser && !is_shared(variable) && !initialiser->isValueDependent() &&
           !initialiser->isConstantInitializer(variable->getASTContext(), variable->getType()->isReferenceType());
}

FunctionLowering::FunctionLowering(ModuleLowering &module, IrFunction &function)
    : module(module), context(module.context), function(function), here(function.at)
{
}

// Returns its slot.
Node FunctionLowering::add_variable(const VarDecl *variable)
{
    const Node slot = new_slot(variable->getType(), variable);
    variables[variable] = variable->getType()->isReferenceType() ? read(POINTER, slot) : slot;
    return slot;
}

void FunctionLowering::add_parameters(const FunctionDecl *declaration)
{
    if (is_aggregate(declaration->getReturnType())) {
        result_target = new_slot(declaration->getReturnType());
        slots.back().by_address = true;
    }
    const auto *method = dyn_cast<CXXMethodDecl>(declaration);
    if (method && method->isImplicitObjectMemberFunction()) {
        this_slot = new_slot(method->getThisType());
        slots.back().name = "this";
    }
    for (const ParmVarDecl *parameter : declaration->parameters()) {
        add_variable(parameter);
        slots.back().by_address = is_aggregate(parameter->getType());
    }
    function.parameter_count = static_cast<uint32_t>(slots.size());
}

static bool is_deeper(Node node, int depth)
{
    return depth == 0 || llvm::any_of(ArrayRef(node->operands, node->count),
                                      [&](Node operand) { return is_deeper(operand, depth - 1); });
}

const char *FunctionLowering::finish(Node body)
{
    if (!failure && body && is_deeper(body, IR_MAX_DEPTH))
        failure = "it is nested too deeply";
    if (failure) {
        slots.resize(function.parameter_count);
        body = nullptr;
    }
    function.slot_count = static_cast<uint32_t>(slots.size());
    function.slots = static_cast<IrSlot *>(arena_copy(module.arena, slots.data(), slots.size() * sizeof(IrSlot)));
    function.body = body;
    return failure;
}

void FunctionLowering::declare(const FunctionDecl *declaration)
{
    add_parameters(declaration);
    finish(nullptr);
}

const char *FunctionLowering::define(const FunctionDecl *definition)
{
    current = definition;
    add_parameters(definition);
    const auto *method = dyn_cast<CXXMethodDecl>(definition);
    if (this_slot && method->getParent()->isLambda()) {
        llvm::DenseMap<const ValueDecl *, FieldDecl *> captures;
        FieldDecl *this_field = nullptr;
        method->getParent()->getCaptureFields(captures, this_field);
        captured_this = this_field;
        for (const auto &[variable, capture] : captures) {
            const Node target = member(read(POINTER, this_slot), capture);
            variables[variable] = capture->getType()->isReferenceType() ? read(POINTER, target) : target;
        }
    }
    return finish(function_body(definition));
}

const char *FunctionLowering::define_initialiser(const VarDecl *variable)
{
    const Node target = make(IR_GLOBAL, POINTER, {}, 0, module.global(variable));
    return finish(
        sequence({full_expression([&] { return initialise(target, variable->getType(), variable->getInit()); }),
                  at_exit(variable->getType())}));
}

// Calls `callee` on `object` with this function's own parameters.
Node FunctionLowering::forward_parameters(const FunctionDecl *callee, Node object)
{
    Nodes operands{function_address(callee)};
    if (result_target)
        operands.push_back(result_target);
    operands.push_back(object);
    for (const ParmVarDecl *parameter : current->parameters()) {
        const QualType type = parameter->getType();
        const Node target = variables.lookup(parameter);
        operands.push_back(type->isReferenceType() || is_aggregate(type) ? target : read(module.type_of(type), target));
    }
    return make(IR_CALL, result_target ? POINTER : module.type_of(callee->getReturnType()), operands);
}

// The call operator that a lambda's function pointer stands for.
static const FunctionDecl *invoked_operator(const CXXMethodDecl *invoker)
{
    CXXMethodDecl *call_operator = invoker->getParent()->getLambdaCallOperator();
    FunctionTemplateDecl *generic = call_operator->getDescribedFunctionTemplate();
    void *position = nullptr;
    return generic ? generic->findSpecialization(invoker->getTemplateSpecializationArgs()->asArray(), position)
                   : call_operator;
}

static void find_wild_labels(const Stmt *statement, llvm::SmallPtrSetImpl<const Stmt *> &passed,
                             llvm::SmallPtrSetImpl<const Stmt *> &wild)
{
    if (!statement || isa<Expr>(statement))
        return;
    if (isa<LabelStmt>(statement))
        passed.insert(statement);
    const auto *jump = dyn_cast<GotoStmt>(statement);
    if (jump && passed.contains(jump->getLabel()->getStmt()))
        wild.insert(jump->getLabel()->getStmt());
    for (const Stmt *child : statement->children())
        find_wild_labels(child, passed, wild);
}

Node FunctionLowering::function_body(const FunctionDecl *definition)
{
    const auto *method = dyn_cast<CXXMethodDecl>(definition);
    if (method && method->isLambdaStaticInvoker()) {
        const FunctionDecl *callee = invoked_operator(method);
        if (!callee)
            return nullptr;
        const Node call = forward_parameters(callee, unknown(POINTER));
        return call->type.kind == IR_VOID ? call : make(IR_RETURN, NOTHING, call);
    }
    // A defaulted member that nothing uses is never given a body.
    if (!definition->getBody())
        return nullptr;
    llvm::SmallPtrSet<const Stmt *, 4> passed;
    find_wild_labels(definition->getBody(), passed, wild_labels);

    Nodes parts;
    const auto *constructor = dyn_cast<CXXConstructorDecl>(definition);
    const auto initialise_parts = [&](bool members) {
        for (const CXXCtorInitializer *initialiser : constructor->inits())
            if (initialiser->isAnyMemberInitializer() == members)
                parts.push_back(full_expression([&] { return member_initialiser(method->getParent(), initialiser); }));
    };
    if (constructor)
        initialise_parts(false);
    if (constructor || isa<CXXDestructorDecl>(definition))
        parts.push_back(set_virtual_tables(method->getParent()));
    if (constructor)
        initialise_parts(true);
    parts.push_back(statement(definition->getBody()));
    const Node body = sequence(parts);
    const Node members = isa<CXXDestructorDecl>(definition) ? destroy_members(method->getParent()) : nullptr;
    return members ? make(IR_CLEANUP, NOTHING, {body, members}) : body;
}

Node FunctionLowering::member_initialiser(const CXXRecordDecl *record, const CXXCtorInitializer *initialiser)
{
    const Expr *expression = initialiser->getInit();
    const At at(*this, expression);
    Node target = read(POINTER, this_slot);
    if (initialiser->isDelegatingInitializer())
        return build(target, expression);
    if (initialiser->isBaseInitializer()) {
        const QualType base(initialiser->getBaseClass(), 0);
        return build(field(target, base_offset(record, base, initialiser->isBaseVirtual())), expression);
    }
    if (const IndirectFieldDecl *indirect = initialiser->getIndirectMember())
        for (const NamedDecl *step : indirect->chain().drop_back())
            target = member(target, cast<FieldDecl>(step));
    return initialise_field(target, initialiser->getAnyMember(), expression);
}

// NULL when there is nothing to do.
Node FunctionLowering::destroy_members(const CXXRecordDecl *record)
{
    if (record->isUnion())
        return nullptr;
    const Node self = read(POINTER, this_slot);
    Nodes parts;
    for (const CXXBaseSpecifier &base : record->bases())
        if (!base.isVirtual())
            parts.push_back(destroy(field(self, base_offset(record, base.getType(), false)), base.getType()));
    for (const FieldDecl *declaration : record->fields())
        if (!declaration->isAnonymousStructOrUnion())
            parts.push_back(destroy(member(self, declaration), declaration->getType()));
    llvm::erase(parts, nullptr);
    std::reverse(parts.begin(), parts.end());
    return parts.empty() ? nullptr : sequence(parts);
}

} // namespace cuvet
