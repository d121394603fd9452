// What models are written over. The engine gives these their meaning, in engine/api/intrinsics.c.
// `names` are the qualified names of the functions that it stands for, with spaces between them.
#define CUVET_MODEL(names) __attribute__((annotate(names)))

namespace cuvet
{

using Size = decltype(sizeof 0);

extern "C" {
// The library uses that many bytes there, at a multiple of a constant alignment. What it writes is unknown.
void __cuvet_read(const volatile void *address, Size bytes, unsigned alignment = 0);
void __cuvet_write(volatile void *address, Size bytes, unsigned alignment = 0);
// Whether the analysis knows which object or function this points to.
bool __cuvet_is_known(const void *pointer);
// Values that nothing is known of.
long __cuvet_any();
void *__cuvet_any_pointer();
// All that the pointers in the object there lead to holds unknown values.
void __cuvet_forget_beyond(const void *object);
// And may have been freed.
void __cuvet_may_free_beyond(const void *object);
// The threads of the block may wait for each other here.
void __cuvet_synchronise();
// Calls the function as a new host thread, unless it may wait for another. Returns whether it did.
bool __cuvet_run_alone(void (*function)(void *), void *argument);
// Has no meaning in the engine, so it stands for any code of a C library that is given the pointer.
void __cuvet_not_followed(void *pointer);
}

// The library throws unless this holds.
inline void require(bool condition)
{
    if (!condition)
        throw 0;
}

// An object of a library's class that holds the bytes of `layout`.
template <class T, class Layout> T from_layout(const Layout &layout);

// The bytes of a library's object, as the model lays them out.
template <class Layout, class T> Layout &layout_of(const T &object)
{
    return *static_cast<Layout *>(const_cast<void *>(static_cast<const void *>(__builtin_addressof(object))));
}

template <class T> struct Plain {
    using Type = T;
};
template <class T> struct Plain<const T> : Plain<T> {
};
template <class T> struct Plain<T &> : Plain<T> {
};
template <class T> struct Plain<T &&> : Plain<T> {
};

} // namespace cuvet
