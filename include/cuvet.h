/* Annotations that tell cuvet what it cannot see. They evaluate nothing and produce no code, with any compiler, in C
 * and C++, on the host and on the device. Their arguments must still compile. This file may be copied into a project.
 *
 * cuvet knows each by the string in a branch that is never taken. Unlike an operand of sizeof, such a branch has its
 * templates instantiated and its variables captured, so that cuvet can follow it. */
#ifndef CUVET_H
#define CUVET_H

/* The condition holds here. It must have no side effect. */
#define CUVET_ASSUME(...) ((0) ? ((void)"__cuvet_given", (void)((__VA_ARGS__) ? 1 : 0)) : (void)0)

/* The buffer that `pointer` points into ends `bytes` bytes after it. A size that cuvet can see is left as it is. */
#define CUVET_BUFFER(pointer, bytes) \
    ((0) ? ((void)"__cuvet_buffer", (void)CUVET_ADDRESS_(pointer), (void)((bytes) + 0LL)) : (void)0)

#ifdef __cplusplus
#define CUVET_ADDRESS_(pointer) static_cast<const volatile void *>(pointer)
#else
#define CUVET_ADDRESS_(pointer) ((const volatile void *)(pointer))
#endif

#endif
