// The parts of the standard library that call the user's code at once, or keep it for a later call.
namespace cuvet
{
namespace callbacks
{

template <class Iterator, class Function>
CUVET_MODEL("std::for_each")
Function each(Iterator first, Iterator last, Function function)
{
    for (; first != last; ++first)
        function(*first);
    return function;
}

template <class Flag, class Function, class... Arguments>
CUVET_MODEL("std::call_once")
void once(Flag &flag, Function &&function, Arguments &&...arguments)
{
    if (!layout_of<int>(flag))
        function(static_cast<Arguments &&>(arguments)...);
    layout_of<int>(flag) = 1;
}

template <class Flag> CUVET_MODEL("std::once_flag::once_flag") void clear(Flag &flag)
{
    layout_of<int>(flag) = 0;
}

// A std::function. Its copies share one closure, so the model takes only those that a call leaves as they are.
template <class Result, class... Arguments> struct Layout {
    const void *closure;
    Result (*call)(const void *, Arguments &&...);
};

template <class Closure, class Result, class... Arguments> Result run(const void *closure, Arguments &&...arguments)
{
    return static_cast<Result>((*static_cast<const Closure *>(closure))(static_cast<Arguments &&>(arguments)...));
}

template <class Closure> struct Kept : Plain<Closure> {
};
template <class Result, class... Arguments> struct Kept<Result (&)(Arguments...)> {
    using Type = Result (*)(Arguments...);
};

template <template <class> class Function, class Result, class... Arguments, class Given>
CUVET_MODEL("std::function::function")
void construct(Function<Result(Arguments...)> &self, Given &&given)
{
    using Closure = typename Kept<Given>::Type;
    static_assert(__is_trivially_destructible(Closure), "when the closure is destroyed is not modelled");
    layout_of<Layout<Result, Arguments...>>(self) = {new Closure(given), run<Closure, Result, Arguments...>};
}

template <class Function> CUVET_MODEL("std::function::function") void copy(Function &self, const Function &other)
{
    layout_of<Layout<void>>(self) = layout_of<Layout<void>>(other);
}

template <class Function> CUVET_MODEL("std::function::function") void move(Function &self, Function &&other)
{
    copy(self, other);
}

template <class Function> CUVET_MODEL("std::function::function") void empty(Function &self)
{
    layout_of<Layout<void>>(self) = {};
}

// The closure that it held may own something.
template <class Function, class Given>
CUVET_MODEL("std::function::operator=")
Function &assign(Function &self, Given &&given)
{
    if (!__cuvet_is_known(layout_of<Layout<void>>(self).closure))
        __cuvet_may_free_beyond(&self);
    if constexpr (__is_same(typename Plain<Given>::Type, Function))
        callbacks::copy<Function>(self, given);
    else
        callbacks::construct(self, given);
    return self;
}

template <template <class> class Function, class Result, class... Arguments>
CUVET_MODEL("std::function::operator()")
Result call(const Function<Result(Arguments...)> &self, Arguments... arguments)
{
    const Layout<Result, Arguments...> &layout = layout_of<Layout<Result, Arguments...>>(self);
    return layout.call(layout.closure, static_cast<Arguments &&>(arguments)...);
}

} // namespace callbacks
} // namespace cuvet
