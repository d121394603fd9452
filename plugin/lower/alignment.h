// The alignment that the compiler assumes of an lvalue, and so may choose its instructions for.
#ifndef CUVET_PLUGIN_ALIGNMENT_H
#define CUVET_PLUGIN_ALIGNMENT_H

#include "plugin/lower/module.h"

namespace cuvet
{

// In bytes. 0 for a plain variable, which is aligned as it needs to be, and for an lvalue that asks for nothing.
uint32_t lvalue_alignment(const ModuleLowering &module, const clang::Expr *lvalue);
uint32_t variable_alignment(const ModuleLowering &module, const clang::VarDecl *variable);

} // namespace cuvet

#endif
