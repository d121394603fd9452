// The condition of an assert that NDEBUG switched off, as `__builtin_assume(((void)"ASSUMPTION", (condition) ? 1 :
// 0))`.
#ifndef CUVET_PLUGIN_LOWER_ASSUMPTION_H
#define CUVET_PLUGIN_LOWER_ASSUMPTION_H

#include "plugin/clang.h"

namespace cuvet
{

// Also the name of the intrinsic that is called with the condition.
constexpr const char *ASSUMPTION = "__cuvet_assume";

// NULL when the argument of __builtin_assume has another form.
const clang::Expr *asserted_condition(const clang::Expr *argument);

// A use of a macro of include/cuvet.h, as a call of the intrinsic that its string names.
struct Annotation {
    llvm::StringRef intrinsic; // empty for any other expression
    llvm::SmallVector<const clang::Expr *, 2> arguments;
};
Annotation annotation_in(const clang::Expr *expression);

// Whether evaluating it can be seen to change nothing. Unlike Clang's own test, it looks into the functions called.
bool changes_nothing(const clang::Expr *condition);

} // namespace cuvet

#endif
