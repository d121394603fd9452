// Host threads. One that waits for no other runs where it is started, as good an order as any for code with no race.
namespace cuvet
{
namespace threads
{

template <class T> struct Decayed : Plain<T> {
};
template <class Result, class... Arguments> struct Decayed<Result (&)(Arguments...)> {
    using Type = Result (*)(Arguments...);
};

template <class Closure> void run(void *closure)
{
    (*static_cast<Closure *>(closure))();
}

struct Started {
    void (*run)(void *);
    void *closure;
};

// A thread that is not run here stays behind its handle, where the library's other calls find it.
template <class Handle, class Closure> void start(Handle &handle, Closure closure)
{
    Closure *const kept = new Closure(closure);
    layout_of<Started *>(handle) = nullptr;
    if (__cuvet_run_alone(run<Closure>, kept))
        return;
    layout_of<Started *>(handle) = new Started{run<Closure>, kept};
    __cuvet_not_followed(&handle);
}

template <class Thread, class Function, class... Arguments>
CUVET_MODEL("std::thread::thread")
void construct(Thread &self, Function &&given, Arguments &&...arguments)
{
    typename Decayed<Function>::Type function = given;
    threads::start(self, [=]() mutable { function(arguments...); });
}

template <class Handle, class Attributes>
CUVET_MODEL("pthread_create")
int create(Handle *handle, const Attributes *, void *(*function)(void *), void *argument)
{
    threads::start(*handle, [=] { function(argument); });
    return 0;
}

} // namespace threads
} // namespace cuvet
