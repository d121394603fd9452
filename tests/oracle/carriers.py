"""The ways in which ordinary code gets to run a few statements: callbacks, virtual calls, handlers and the like.

In a template, `BODY` is a line that stands for the statements, and `@` for a number that makes a name unique. Where
the statements move to another function, they find their variables through these:

    PARAMETERS  int &n, T *&d           ARGUMENTS  n, d           MEMBERS  int &n; T *&d;
    KEPT        static int *kept_n;     KEEP       kept_n = &n;   RESTORE  int &n = *kept_n;

`TURNS` is a small number. A line of the form `CUDA ~ C++` is spelled in two ways.
"""

from dataclasses import dataclass


@dataclass(frozen=True)
class Carrier:
    here: str
    above: str = ""  # at file scope
    weight: float = 1


STEPS = """struct Step@ { virtual ~Step@() {} virtual void run(PARAMETERS) {} };
struct Work@ : Step@ { void run(PARAMETERS) override {
BODY
} };"""
FUNCTION = "static void work@(PARAMETERS) {\nBODY\n}"
FAIL = "static void check@(int value) { if (value > 1) throw value; }"

HOST = (
    Carrier("if (n > TURNS * 32) {\nBODY\n}"),
    Carrier("for (int turn = 0; turn < TURNS; turn++) {\nBODY\n}"),
    Carrier("work@(ARGUMENTS);", FUNCTION),
    Carrier("auto work@ = [&] {\nBODY\n};\nif (TURNS) work@();"),

    Carrier("int items@[3] = {};\nstd::for_each(items@, items@ + TURNS, [&](int) {\nBODY\n});"),
    Carrier("std::vector<int> items@(TURNS);\nstd::for_each(items@.begin(), items@.end(), [&](int) {\nBODY\n});"),
    Carrier("int items@[3];\nstd::generate_n(items@, TURNS, [&] {\nBODY\nreturn 0; });", weight=0.5),
    Carrier("std::once_flag once@;\nfor (int turn = 0; turn < TURNS; turn++) std::call_once(once@, [&] {\nBODY\n});"),
    Carrier("std::function<void()> work@ = [&] {\nBODY\n};\nif (TURNS) work@();"),
    Carrier("hook@ = [&] {\nBODY\n};\nfire@();",
            "static std::function<void()> hook@;\nstatic void fire@() { if (hook@) hook@(); }", 0.5),
    Carrier("std::thread worker@([&] {\nBODY\n});\nworker@.join();"),
    Carrier("KEEP\nstd::thread(work@).join();", "KEPT\nstatic void work@() { RESTORE\nBODY\n}", 0.5),
    Carrier("KEEP\nint keys@[2] = {2, 1};\nqsort(keys@, 2, sizeof(int), compare@);",
            "KEPT\nstatic int compare@(const void *, const void *) { RESTORE\nBODY\nreturn 0; }"),
    Carrier("void (*table@[])(PARAMETERS) = {rest@, work@};\ntable@[TURNS > 0](ARGUMENTS);",
            FUNCTION + "\nstatic void rest@(PARAMETERS) {}"),
    Carrier("hooks@.run = work@;\nfire@(ARGUMENTS);",
            FUNCTION + "\nstatic struct { void (*run)(PARAMETERS); } hooks@;\n"
            "static void fire@(PARAMETERS) { hooks@.run(ARGUMENTS); }", 0.5),

    Carrier("Step@ *step@ = TURNS ? new Work@ : new Step@;\nstep@->run(ARGUMENTS);\ndelete step@;", STEPS),
    Carrier("Work@ work@;\nwork@.run(ARGUMENTS);\nn += TURNS;\ndrive@(&work@)->run(ARGUMENTS);",
            STEPS + "\nstatic Step@ *drive@(Step@ *step) { return step; }"),
    Carrier("std::vector<std::unique_ptr<Step@>> steps@;\nsteps@.emplace_back(new Step@);\n"
            "steps@.emplace_back(new Work@);\nfor (auto &step : steps@) step->run(ARGUMENTS);", STEPS, 0.5),
    Carrier("{ Guard@ guard{ARGUMENTS}; }", "struct Guard@ { MEMBERS ~Guard@() {\nBODY\n} };"),
    Carrier("KEEP\nBase@ *base@ = new Closer@;\ndelete base@;",
            "KEPT\nstruct Base@ { virtual ~Base@() {} };\n"
            "struct Closer@ : Base@ { ~Closer@() override { RESTORE\nBODY\n} };"),
    Carrier("{ std::shared_ptr<void> last(nullptr, [&](void *) {\nBODY\n}); }", weight=0.5),

    Carrier("try { check@(TURNS); } catch (int) {\nBODY\n}", FAIL),
    Carrier("try { check@(TURNS);\nBODY\n} catch (int) {}", FAIL),
    Carrier("try { std::vector<int>(2).at(TURNS); } catch (...) {\nBODY\n}", weight=0.5),
    Carrier("try { Guard@ guard{ARGUMENTS}; check@(TURNS); } catch (int) {}",
            FAIL + "\nstruct Guard@ { MEMBERS ~Guard@() {\nBODY\n} };", 0.5),

    Carrier("#ifndef __CUDA_ARCH__ ~ #if 1\nBODY\n#endif"),
    Carrier("#ifdef __CUDA_ARCH__ ~ #if 0\nBODY\n#endif", weight=0.5),
)

DEVICE = (
    Carrier("work@(a, i);", "__device__ void work@(T *a, int i) {\nBODY\n}"),
    Carrier("auto work@ = [=] {\nBODY\n};\nwork@();"),
    Carrier("apply@([](T *a, int i) {\nBODY\n}, a, i);",
            "template <class F> __device__ void apply@(F work, T *a, int i) { work(a, i); }"),
    Carrier("void (*pointer@)(T *, int) = i % 2 ? rest@ : work@;\npointer@(a, i);",
            "__device__ void work@(T *a, int i) {\nBODY\n}\n__device__ void rest@(T *, int) {}"),
    Carrier("Work@ work@;\ndrive@(work@, a, i);",
            "struct Step@ { __device__ virtual void run(T *, int) {} };\n"
            "struct Work@ : Step@ { __device__ void run(T *a, int i) override {\nBODY\n} };\n"
            "__device__ void drive@(Step@ &step, T *a, int i) { step.run(a, i); }"),
    Carrier("#if __CUDA_ARCH__ >= 700 ~ #if 1\nBODY\n#endif"),
)
