// What the lowering knows of the C++, CUDA and Thrust libraries by name.
#ifndef CUVET_PLUGIN_LIBRARY_H
#define CUVET_PLUGIN_LIBRARY_H

#include "plugin/clang.h"

namespace cuvet
{

// Empty for operators, constructors and the like.
llvm::StringRef plain_name(const clang::NamedDecl *declaration);
// The outermost namespace; empty for the global one.
llvm::StringRef library_of(const clang::Decl *declaration);
bool is_one_of(llvm::StringRef name, std::initializer_list<llvm::StringRef> names);
bool mentions_any(llvm::StringRef text, std::initializer_list<llvm::StringRef> words);

// Whether the body of a system function is small, value-like code that is worth following. `from_library` says that
// such a body is the caller.
bool is_worth_lowering(const clang::FunctionDecl *function, bool from_library);

// Whether no lowering can need this system function's body, so that Clang need not parse or instantiate it.
bool is_never_followed(const clang::FunctionDecl *function);

// Whether a system function with no body and no model may be a barrier, or order or write shared memory.
bool may_synchronise(const clang::FunctionDecl *function);

// Whether a container's method of this name may end the life of an element.
bool may_destroy_elements(const clang::FunctionDecl *method);

struct VectorType {
    clang::QualType element;
    uint16_t flags; // IR_ON_DEVICE, IR_MANAGED
};
// For std::vector and Thrust's vectors, but not for std::vector<bool>, which has no elements to point at.
std::optional<VectorType> as_vector(clang::QualType type);

// What a class points to when the lowering takes it to be a plain pointer at byte 0: a vector's iterator, a
// std::shared_ptr, Thrust's pointers and references. Null for any other type.
clang::QualType wrapped_pointee(clang::QualType type);

// A class that keeps its elements elsewhere.
bool is_container(clang::QualType type);

// The function inside `from` (emplace_back, make_shared) that constructs an `element` at its first parameter from the
// other `argument_count`; NULL when there is none.
const clang::FunctionDecl *find_constructing_function(const clang::FunctionDecl *from, clang::QualType element,
                                                      unsigned argument_count);

} // namespace cuvet

#endif
