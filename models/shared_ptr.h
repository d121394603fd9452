// std::shared_ptr: a pointer, and a count of owners that runs the deleter when it reaches zero.
namespace cuvet
{
namespace shared
{

struct Owners {
    long count;
    void (*dispose)(Owners *);
};

struct Layout {
    const volatile void *pointer;
    Owners *owners;
};

template <class T, class Deleter> struct Owned : Owners {
    T *pointer;
    Deleter deleter;

    Owned(T *pointer, Deleter &deleter) : Owners{1, run}, pointer(pointer), deleter(static_cast<Deleter &&>(deleter))
    {
    }

    static void run(Owners *owners)
    {
        static_cast<Owned *>(owners)->deleter(static_cast<Owned *>(owners)->pointer);
    }
};

struct Delete {
    template <class T> void operator()(T *pointer) const
    {
        delete pointer;
    }
};

inline bool is_followed(const Owners *owners)
{
    return owners && __cuvet_is_known(reinterpret_cast<const void *>(owners->dispose));
}

template <class Self, class T, class Deleter> Layout own(T *pointer, Deleter deleter)
{
    return {static_cast<typename Self::element_type *>(pointer), new Owned<T, Deleter>(pointer, deleter)};
}

template <class Self, class Other> Layout share(const Other &other)
{
    Owners *owners = layout_of<Layout>(other).owners;
    if (is_followed(owners))
        owners->count++;
    return {static_cast<typename Self::element_type *>(other.get()), owners};
}

template <class Self, class Other> Layout take(Other &other)
{
    const Layout taken = {static_cast<typename Self::element_type *>(other.get()), layout_of<Layout>(other).owners};
    layout_of<Layout>(other) = {};
    return taken;
}

template <class Self> void replace(Self &self, const Layout &next)
{
    Owners *owners = layout_of<Layout>(self).owners;
    const bool is_known = is_followed(owners);
    if (owners && !is_known)
        __cuvet_may_free_beyond(&self);
    layout_of<Layout>(self) = next;
    if (is_known && --owners->count == 0)
        owners->dispose(owners);
}

template <class Self> CUVET_MODEL("std::shared_ptr::shared_ptr") void construct(Self &self)
{
    layout_of<Layout>(self) = {};
}

template <class Self> CUVET_MODEL("std::shared_ptr::shared_ptr") void construct(Self &self, decltype(nullptr))
{
    layout_of<Layout>(self) = {};
}

template <class Self, class T> CUVET_MODEL("std::shared_ptr::shared_ptr") void construct(Self &self, T *pointer)
{
    layout_of<Layout>(self) = own<Self>(pointer, Delete());
}

template <class Self, class T, class Deleter>
CUVET_MODEL("std::shared_ptr::shared_ptr")
void construct(Self &self, T *pointer, Deleter deleter)
{
    layout_of<Layout>(self) = own<Self, T, Deleter>(pointer, static_cast<Deleter &&>(deleter));
}

template <class Self, class Deleter>
CUVET_MODEL("std::shared_ptr::shared_ptr")
void construct(Self &self, decltype(nullptr), Deleter deleter)
{
    layout_of<Layout>(self) =
        own<Self, typename Self::element_type, Deleter>(nullptr, static_cast<Deleter &&>(deleter));
}

template <template <class> class Shared, class T, class U>
CUVET_MODEL("std::shared_ptr::shared_ptr")
void construct(Shared<T> &self, const Shared<U> &other)
{
    layout_of<Layout>(self) = share<Shared<T>>(other);
}

template <template <class> class Shared, class T, class U>
CUVET_MODEL("std::shared_ptr::shared_ptr")
void construct(Shared<T> &self, Shared<U> &&other)
{
    layout_of<Layout>(self) = take<Shared<T>>(other);
}

template <template <class> class Shared, class T, class U>
CUVET_MODEL("std::shared_ptr::operator=")
Shared<T> &assign(Shared<T> &self, const Shared<U> &other)
{
    replace(self, share<Shared<T>>(other));
    return self;
}

template <template <class> class Shared, class T, class U>
CUVET_MODEL("std::shared_ptr::operator=")
Shared<T> &assign(Shared<T> &self, Shared<U> &&other)
{
    replace(self, take<Shared<T>>(other));
    return self;
}

template <class Self>
CUVET_MODEL("std::shared_ptr::~shared_ptr")
CUVET_MODEL("std::__shared_ptr::reset") void reset(Self &self)
{
    replace(self, {});
}

template <class Self, class T> CUVET_MODEL("std::__shared_ptr::reset") void reset(Self &self, T *pointer)
{
    replace(self, own<Self>(pointer, Delete()));
}

template <class Self, class T, class Deleter>
CUVET_MODEL("std::__shared_ptr::reset")
void reset(Self &self, T *pointer, Deleter deleter)
{
    replace(self, own<Self, T, Deleter>(pointer, static_cast<Deleter &&>(deleter)));
}

template <template <class> class Shared, class T, class... Arguments>
CUVET_MODEL("std::make_shared")
Shared<T> make(Arguments &&...arguments)
{
    return from_layout<Shared<T>>(own<Shared<T>>(new T(static_cast<Arguments &&>(arguments)...), Delete()));
}

} // namespace shared
} // namespace cuvet
