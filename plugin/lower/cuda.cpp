// What CUDA adds: launches, the index registers, cooperative groups and inline PTX.
#include "plugin/lower/lowering.h"

extern "C" {
#include "ir/gpu.h"
}

using namespace clang;

namespace cuvet
{

Node FunctionLowering::synchronising(const char *what, ArrayRef<Node> operands)
{
    IrNode *node = make(IR_OPAQUE, NOTHING, operands, 0, what);
    node->flags = IR_SYNCHRONISES;
    return node;
}

// NULL unless `callee` reads threadIdx, blockIdx, blockDim or gridDim.
Node FunctionLowering::register_read(const FunctionDecl *callee)
{
    static constexpr struct {
        StringRef holder, builtin;
        IrRegister first;
    } REGISTERS[] = {
        {"__cuda_builtin_threadIdx_t", "__nvvm_read_ptx_sreg_tid_", IR_THREAD_INDEX},
        {"__cuda_builtin_blockIdx_t", "__nvvm_read_ptx_sreg_ctaid_", IR_BLOCK_INDEX},
        {"__cuda_builtin_blockDim_t", "__nvvm_read_ptx_sreg_ntid_", IR_BLOCK_SIZE},
        {"__cuda_builtin_gridDim_t", "__nvvm_read_ptx_sreg_nctaid_", IR_GRID_SIZE},
    };
    const StringRef name = plain_name(callee);
    if (!name.starts_with("__") || name.back() < 'x' || name.back() > 'z')
        return nullptr;
    const auto *method = dyn_cast<CXXMethodDecl>(callee);
    for (const auto &row : REGISTERS)
        if (method ? plain_name(method->getParent()) == row.holder : name.drop_back() == row.builtin)
            return convert(make(IR_REGISTER, UINT32, {}, row.first + name.back() - 'x'),
                           module.type_of(callee->getReturnType()));
    return nullptr;
}

Node FunctionLowering::launch(const CUDAKernelCallExpr *expression)
{
    const CallExpr *configuration = expression->getConfig();
    // A launch from the device has the kernel and its parameter buffer in front of the shape.
    const auto *shape = llvm::find_if(ArrayRef(configuration->getArgs(), configuration->getNumArgs()),
                                      [](const Expr *given) { return given->getType()->isRecordType(); });
    if (configuration->getArgs() + configuration->getNumArgs() - shape < 4)
        return opaque(expression);
    Nodes operands{lower(expression->getCallee())};
    for (const Expr *given : ArrayRef(shape, 4))
        operands.push_back(argument(given));
    for (const Expr *given : expression->arguments())
        operands.push_back(argument(given));
    return make(IR_LAUNCH, NOTHING, operands);
}

// An argument that is forwarded by reference, as the kernel's parameter receives it.
Node FunctionLowering::coerced_argument(const Expr *expression, QualType parameter)
{
    const At at(*this, expression);
    const QualType type = expression->getType();
    if (is_aggregate(parameter)) {
        const Node slot = new_slot(parameter);
        if (ASTContext::hasSameUnqualifiedType(type, parameter))
            return copy(slot, expression);
        return sequence({make(IR_OPAQUE, NOTHING, {slot, lower(expression)}, 0, "a converted kernel argument"), slot});
    }
    if (type->isArrayType() || type->isFunctionType())
        return argument(expression);
    if (is_aggregate(type))
        return make(IR_OPAQUE, module.type_of(parameter), lower(expression), 0, "a converted kernel argument");
    const auto *made = dyn_cast<MaterializeTemporaryExpr>(expression);
    return with_range(convert(value(made ? made->getSubExpr() : expression), module.type_of(parameter)), expression);
}

// cudaLaunchKernelEx(config, kernel, arguments...)
Node FunctionLowering::configured_launch(const Call &call)
{
    const QualType kernel = call.arguments[1]->getType()->getPointeeType();
    const auto *signature = kernel.isNull() ? nullptr : kernel->getAs<FunctionProtoType>();
    if (!signature || signature->getNumParams() + 2 != call.arguments.size())
        return nullptr;
    Nodes parts;
    const Node configuration = pin(value(call.arguments[0]), parts);
    Nodes operands{argument(call.arguments[1])};
    for (const FieldDecl *setting : call.arguments[0]->getType()->getPointeeType()->getAsRecordDecl()->fields()) {
        if (is_one_of(plain_name(setting), {"gridDim", "blockDim"}))
            operands.push_back(member(configuration, setting));
        else if (is_one_of(plain_name(setting), {"dynamicSmemBytes", "stream"}))
            operands.push_back(read(module.type_of(setting->getType()), member(configuration, setting)));
    }
    for (const auto [given, parameter] : llvm::zip(call.arguments.drop_front(2), signature->param_types()))
        operands.push_back(coerced_argument(given, parameter));
    parts.push_back(call_intrinsic("__cuvet_launch_attributes", configuration));
    parts.push_back(make(IR_LAUNCH, type_of(call.expression), operands));
    return sequence(parts);
}

// The product of x, y and z of a size register.
Node FunctionLowering::volume(int size, IrType type)
{
    const auto axis = [&](int i) { return convert(make(IR_REGISTER, UINT32, {}, size + i), type); };
    return make(IR_MUL, type, {make(IR_MUL, type, {axis(0), axis(1)}), axis(2)});
}

// The rank of a thread in its block, or of a block in the grid.
Node FunctionLowering::linear_index(int index, int size, IrType type)
{
    const auto get = [&](int number) { return convert(make(IR_REGISTER, UINT32, {}, number), type); };
    Node rank = get(index + 2);
    for (const int i : {1, 0})
        rank = make(IR_ADD, type, {make(IR_MUL, type, {rank, get(size + i)}), get(index + i)});
    return rank;
}

// The threads in a thread_block_tile; 0 for any other type.
static int64_t tile_threads(QualType group)
{
    const auto *tile = dyn_cast_or_null<ClassTemplateSpecializationDecl>(group->getAsCXXRecordDecl());
    return tile && plain_name(tile) == "thread_block_tile" ? tile->getTemplateArgs()[0].getAsIntegral().getExtValue()
                                                           : 0;
}

Node FunctionLowering::tile_query(StringRef name, QualType group)
{
    const Node threads = integer(UINT32, tile_threads(group));
    if (name == "size" || name == "num_threads")
        return threads;
    const Node rank = linear_index(IR_THREAD_INDEX, IR_BLOCK_SIZE, UINT32);
    if (name == "thread_rank")
        return make(IR_REM, UINT32, {rank, threads});
    if (name == "sync" && threads->number <= GPU_WARP_THREADS) {
        const Node lane = make(IR_REM, UINT32, {rank, integer(UINT32, GPU_WARP_THREADS)});
        const Node first = make(IR_MUL, UINT32, {make(IR_DIV, UINT32, {lane, threads}), threads});
        const Node lanes = integer(UINT32, UINT32_MAX >> (GPU_WARP_THREADS - threads->number));
        return call_intrinsic("__syncwarp",
                              threads->number == GPU_WARP_THREADS ? lanes : make(IR_SHL, UINT32, {lanes, first}));
    }
    // A tile whose type does not name its parent is taken to be part of a block.
    const auto *tile = cast<ClassTemplateSpecializationDecl>(group->getAsCXXRecordDecl());
    const int64_t parent_threads = tile_threads(tile->getTemplateArgs()[1].getAsType());
    const Node parent = parent_threads ? integer(UINT32, parent_threads) : volume(IR_BLOCK_SIZE, UINT32);
    if (name == "meta_group_rank")
        return make(IR_DIV, UINT32, {parent_threads ? make(IR_REM, UINT32, {rank, parent}) : rank, threads});
    if (name == "meta_group_size")
        return make(IR_DIV, UINT32, {make(IR_ADD, UINT32, {parent, integer(UINT32, threads->number - 1)}), threads});
    return nullptr;
}

Node FunctionLowering::group_query(const Call &call, StringRef name, QualType group)
{
    const CXXRecordDecl *record = group->getAsCXXRecordDecl();
    if (tile_threads(group))
        return tile_query(name, group);
    if (!record || !is_one_of(plain_name(record), {"thread_block", "grid_group"}))
        return nullptr;
    const bool is_grid = plain_name(record) == "grid_group";
    const IrType type = type_of(call.expression);
    if (name == "sync")
        return call_intrinsic(is_grid ? "__cuvet_sync_grid" : "__syncthreads");
    if (name == "num_blocks")
        return volume(IR_GRID_SIZE, type);
    if (name == "block_rank")
        return linear_index(IR_BLOCK_INDEX, IR_GRID_SIZE, type);
    if (name == "size" || name == "num_threads")
        return is_grid ? make(IR_MUL, type, {volume(IR_GRID_SIZE, type), volume(IR_BLOCK_SIZE, type)})
                       : volume(IR_BLOCK_SIZE, type);
    if (name == "thread_rank") {
        const Node rank = linear_index(IR_THREAD_INDEX, IR_BLOCK_SIZE, type);
        if (!is_grid)
            return rank;
        const Node before =
            make(IR_MUL, type, {linear_index(IR_BLOCK_INDEX, IR_GRID_SIZE, type), volume(IR_BLOCK_SIZE, type)});
        return make(IR_ADD, type, {before, rank});
    }

    int first = -1;
    if (name == "block_index" || name == "group_index")
        first = IR_BLOCK_INDEX;
    else if (name == "dim_blocks" || (name == "group_dim" && is_grid))
        first = IR_GRID_SIZE;
    else if (!is_grid && is_one_of(name, {"thread_index", "group_dim", "dim_threads"}))
        first = name == "thread_index" ? IR_THREAD_INDEX : IR_BLOCK_SIZE;
    if (first < 0 || !call.result)
        return nullptr;
    Nodes parts;
    for (int64_t i = 0; i < 3; i++)
        parts.push_back(write(field(call.result, i * UINT32.size_bytes), make(IR_REGISTER, UINT32, {}, first + i)));
    parts.push_back(call.result);
    return sequence(parts);
}

// A group's type says all that is modelled of it, so the objects themselves hold nothing.
Node FunctionLowering::group_call(const Call &call)
{
    const StringRef name = plain_name(call.callee);
    const auto *expression = dyn_cast<CallExpr>(call.expression);
    const auto *selection = expression ? dyn_cast<MemberExpr>(expression->getCallee()->IgnoreParenImpCasts()) : nullptr;
    const Expr *group = selection ? selection->getBase() : nullptr;
    if (!group && call.arguments.size() == 1)
        group = call.arguments[0];
    if (call.result &&
        (is_one_of(name, {"this_thread_block", "this_grid"}) || tile_threads(call.expression->getType())))
        return zero(call.result, call.expression->getType());

    QualType type;
    if (group)
        type = group->IgnoreParenImpCasts()->getType();
    else if (const auto *method = dyn_cast<CXXMethodDecl>(call.callee))
        type = context.getCanonicalTagType(method->getParent());
    if (type.isNull())
        return nullptr;
    const Node answer = group_query(call, name, type->isPointerType() ? type->getPointeeType() : type);
    if (!answer || answer->type.kind == IR_VOID)
        return answer;
    return convert(answer, type_of(call.expression));
}

Node FunctionLowering::cuda_call(const Call &call)
{
    if (const Node known = register_read(call.callee))
        return known;
    if (plain_name(call.callee) == "cudaLaunchKernelEx" && call.arguments.size() >= 2)
        return configured_launch(call);
    return library_of(call.callee) == "cooperative_groups" ? group_call(call) : nullptr;
}

} // namespace cuvet
