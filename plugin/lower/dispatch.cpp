// Virtual calls, and the tables that they go through.
#include "plugin/lower/lowering.h"

#include <clang/AST/VTableBuilder.h>

using namespace clang;

namespace cuvet
{

static ItaniumVTableContext &tables_of(ASTContext &context)
{
    return *cast<ItaniumVTableContext>(context.getVTableContext());
}

static GlobalDecl entry_of(const CXXMethodDecl *method)
{
    const auto *destructor = dyn_cast<CXXDestructorDecl>(method);
    return destructor ? GlobalDecl(destructor, Dtor_Complete) : GlobalDecl(method);
}

const char *ModuleLowering::virtual_key(const CXXMethodDecl *method)
{
    while (method->size_overridden_methods())
        method = *method->begin_overridden_methods();
    return sources.keep(mangled(method));
}

const char *ModuleLowering::thunk(const CXXMethodDecl *method, int64_t offset_bytes)
{
    IrFunction *thunk = ARENA_NEW(arena, IrFunction);
    thunk->symbol = unique_symbol(mangled(method) + ".thunk");
    thunk->name = thunk->display = "a virtual call";
    thunk->is_system = thunk->is_internal = true;
    FunctionLowering(*this, *thunk).define_thunk(method, offset_bytes);
    LIST_PUSH(arena, unit->module.functions, thunk);
    return thunk->symbol;
}

const char *ModuleLowering::virtual_table(const CXXRecordDecl *record)
{
    if (const char *known = virtual_tables.lookup(record))
        return known;
    std::string name;
    llvm::raw_string_ostream stream(name);
    mangler->mangleCXXVTable(record, stream);
    IrGlobal *table = ARENA_NEW(arena, IrGlobal);
    virtual_tables[record] = table->symbol = unique_symbol(name);
    table->name = "a virtual table";
    table->size_bytes = POINTER.size_bytes *
                        static_cast<int64_t>(tables_of(context).getVTableLayout(record).vtable_components().size());
    table->is_const = table->is_defined = true;
    table->is_internal = !record->isExternallyVisible();
    LIST_PUSH(arena, unit->module.globals, table);

    IrFunction *initialiser = ARENA_NEW(arena, IrFunction);
    initialiser->symbol = arena_format(arena, "%s.initialiser", table->symbol);
    initialiser->name = initialiser->display = table->name;
    initialiser->is_system = initialiser->is_internal = true;
    if (FunctionLowering(*this, *initialiser).define_virtual_table(record))
        table->is_defined = false;
    else
        table->initialiser = initialiser;
    return table->symbol;
}

void FunctionLowering::define_thunk(const CXXMethodDecl *method, int64_t offset_bytes)
{
    current = method;
    add_parameters(method);
    const Node call = forward_parameters(method, field(read(POINTER, this_slot), offset_bytes));
    finish(call->type.kind == IR_VOID ? call : make(IR_RETURN, NOTHING, call));
}

const char *FunctionLowering::define_virtual_table(const CXXRecordDecl *record)
{
    const VTableLayout &layout = tables_of(context).getVTableLayout(record);
    const Node table = make(IR_GLOBAL, POINTER, {}, 0, module.virtual_table(record));
    Nodes parts;
    for (const auto [position, component] : llvm::enumerate(layout.vtable_components())) {
        if (component.getKind() != VTableComponent::CK_FunctionPointer &&
            component.getKind() != VTableComponent::CK_CompleteDtorPointer)
            continue;
        const CXXMethodDecl *method = component.getFunctionDecl();
        if (method->isPureVirtual() || method->isDeleted())
            continue;
        module.instantiate(method);
        const size_t wanted = position;
        const auto *thunk = llvm::find_if(layout.vtable_thunks(), [&](const auto &row) { return row.first == wanted; });
        const Node place = field(table, static_cast<int64_t>(position) * POINTER.size_bytes);
        const ThunkInfo moves = thunk == layout.vtable_thunks().end() ? ThunkInfo() : thunk->second;
        const Node callee = moves.This.NonVirtual
                                ? make(IR_FUNCTION, POINTER, {}, 0, module.thunk(method, moves.This.NonVirtual))
                                : function_address(method);
        parts.push_back(write(place, make(IR_VIRTUAL, POINTER, callee, 0, module.virtual_key(method))));
        // How far a virtual base or a covariant result moves is not modelled, so such a call is not resolved.
        if (!moves.This.Virtual.isEmpty() || !moves.Return.isEmpty())
            parts.push_back(write(place, unknown(POINTER)));
    }
    return finish(sequence(parts));
}

// What a constructor or destructor does to make the object one of its own class.
Node FunctionLowering::set_virtual_tables(const CXXRecordDecl *record)
{
    if (!record->isDynamicClass() || record->isInvalidDecl())
        return nullptr;
    const VTableLayout &layout = tables_of(context).getVTableLayout(record);
    std::map<int64_t, size_t> entries; // by the offset in the object, in an order that does not depend on addresses
    for (const auto &[base, point] : layout.getAddressPoints())
        entries[base.getBaseOffset().getQuantity()] =
            layout.getVTableOffset(point.VTableIndex) + point.AddressPointIndex;
    const Node table = make(IR_GLOBAL, POINTER, {}, 0, module.virtual_table(record));
    Nodes parts;
    for (const auto &[offset_bytes, entry] : entries)
        parts.push_back(write(field(read(POINTER, this_slot), offset_bytes),
                              field(table, static_cast<int64_t>(entry) * POINTER.size_bytes)));
    return sequence(parts);
}

// `object` costs nothing to evaluate again.
Node FunctionLowering::overrider(const CXXMethodDecl *method, Node object)
{
    if (method->getParent()->isInvalidDecl())
        return unknown(POINTER);
    const auto entry =
        static_cast<int64_t>(tables_of(context).getMethodVTableIndex(entry_of(method->getCanonicalDecl())));
    const Node callee = read(POINTER, field(read(POINTER, object), entry * POINTER.size_bytes));
    return make(IR_VIRTUAL, POINTER, callee, 0, module.virtual_key(method));
}

// The function that a call runs, when the compiler knows it; else NULL.
const FunctionDecl *FunctionLowering::static_callee(const Call &call)
{
    const auto *expression = dyn_cast<CallExpr>(call.expression);
    const auto *method = dyn_cast_or_null<CXXMethodDecl>(call.callee);
    const auto *selection = expression ? dyn_cast<MemberExpr>(expression->getCallee()->IgnoreParens()) : nullptr;
    if (!method || !method->isVirtual() || !call.object || (selection && selection->hasQualifier()))
        return call.callee;
    // The object's address is that of the class whose method was named, so only that method will do.
    return method->getDevirtualizedMethod(call.object, false) == method ? method : nullptr;
}

} // namespace cuvet
