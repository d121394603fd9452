"""The verdict on a launch whose sizes come from callers, objects and code that is not followed."""

from harness import ProjectTest

FILL = """\
__global__ void fill(float *data, int n)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n)
        data[i] = 0;
}
"""
LAUNCH = "void clear(float *x, int n) { fill<<<(n + 255) / 256, 256>>>(x, n); }\n"


class VerdictTest(ProjectTest):
    def verdicts(self, source, *options, status=0):
        """Each access's verdict, with its need or cause."""
        self.write("a.cu", source)
        self.cuvet("check", "a.cu", "--sarif", "a.sarif", *options, status=status)
        lists = self.sarif_run("a.sarif")["properties"]["accessLists"]
        return [place.partition(" ")[2] for entry in lists for place in entry["places"]]

    def assert_only(self, verdict, source, *options):
        found = self.verdicts(source, *options, status=int(verdict == "faulty"))
        self.assertEqual([each.split()[0] for each in found], [verdict], found)


class Needs(VerdictTest):
    def test_a_need_is_stated_in_the_holders_names(self):
        [verdict] = self.verdicts(FILL + LAUNCH)
        self.assertIn("conditional 'x' holds at least 4 * n bytes", verdict)

    def test_the_last_row_of_a_flattened_grid_is_named_plainly(self):
        [verdict] = self.verdicts("""__global__ void k(char *p, int w, int h, int pitch) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < w * h) p[i / w * pitch + i % w] = 0; }
void run(char *p, int width, int height) { k<<<4096, 256>>>(p, width - 2, height, width); }
""")
        self.assertIn("'p' holds at least width * height - 2 bytes", verdict)

    def test_a_caller_settles_it_either_way(self):
        caller = "void run(int n) { if (n < 1 || n > 9999) return; float *x; cudaMalloc(&x, %s); clear(x, n); }\n"
        self.assert_only("proved", FILL + LAUNCH + caller % "4 * n")
        self.assert_only("faulty", FILL + LAUNCH + caller % "4 * n - 4")

    def test_an_index_from_memory_is_no_need(self):
        self.assertEqual([verdict.split()[0] for verdict in self.verdicts(
            "__global__ void k(float *x, const int *at) {\n int i = at[threadIdx.x];\n x[i] = 0; }\n"
            "void run(float *x, int *at) { k<<<1, 32>>>(x, at); }\n")], ["conditional", "undecided"])


class Objects(VerdictTest):
    FIELD = FILL + """\
class Field {
    float *data;
    int count;
public:
    explicit Field(int n);
    void clear();
    %s
};
Field::Field(int n) : count(n) { cudaMalloc(&data, sizeof(float) * n); }
void Field::clear() { fill<<<(count + 255) / 256, 256>>>(data, count); }
"""

    def test_what_the_constructor_sets_up_holds_in_a_method_with_no_caller(self):
        self.assert_only("proved", self.FIELD % "")

    def test_not_when_another_method_breaks_it(self):
        [verdict] = self.verdicts(self.FIELD % "void grow();" + "void Field::grow() { count *= 2; }\n")
        self.assertNotEqual(verdict.split()[0], "proved")


class UnseenCode(VerdictTest):
    MAIN = FILL + LAUNCH + """\
%s
int main() { int n = 256; float *x; cudaMalloc(&x, 4 * n); %s; clear(x, n); }
"""

    def assert_not_proved(self, declarations, statements):
        [verdict] = self.verdicts(self.MAIN % (declarations, statements))
        self.assertNotEqual(verdict.split()[0], "proved")

    def test_it_leaves_alone_what_never_escaped(self):
        self.assert_only("proved", self.MAIN % ("void later();", "later()"))

    def test_it_may_write_through_an_address_that_escaped_earlier(self):
        self.assert_not_proved("void keep(int *); void later();", "keep(&n); n = 256; later()")

    def test_it_may_call_a_callback_that_it_was_given_earlier(self):
        self.assert_not_proved("static int *seen; static void grow() { *seen *= 2; } void on(void (*)()), later();",
                               "on(grow); seen = &n; later()")

    def test_a_thread_that_meets_others_may_run_at_any_time(self):
        self.assert_not_proved("#include <mutex>\n#include <thread>\nstd::mutex m;",
                               "m.lock(); std::thread t([&] { m.lock(); n *= 2; m.unlock(); });"
                               "n = 256; m.unlock(); t.join()")
        self.assert_not_proved("#include <thread>\nvolatile bool go;",
                               "std::thread t([&] { while (!go) {} n *= 2; }); n = 256; go = true; t.join()")

    def test_an_iterator_with_no_model_is_declined_each_time(self):
        found = self.verdicts("""#include <thrust/device_vector.h>
struct Put { int *p; __device__ void operator()(int i) { p[i] = 0; } };
int main() { thrust::device_vector<int> v(8); int *p; cudaMalloc(&p, 4);
    thrust::fill(v.rbegin(), v.rend(), 9);
    thrust::for_each(v.rbegin(), v.rend(), Put{p}); }
""")
        self.assertEqual([verdict.split()[0] for verdict in found], ["undecided"])

    def test_a_handler_may_have_run(self):
        self.assert_not_proved("void risky();", "try { risky(); } catch (...) { n = 512; }")

    def test_an_exception_runs_destructors(self):
        guard = "struct Grow { int &n; bool is_done; ~Grow() { if (!is_done) n = 512; } }; void risky();"
        self.assert_not_proved(guard, "try { Grow grow{n}; throw 1; } catch (int) {}")
        self.assert_not_proved(guard, "try { Grow grow{n}; risky(); grow.is_done = true; } catch (int) {}")
        self.assert_only("proved", self.MAIN % (guard, "try { Grow grow{n}; grow.is_done = true; } catch (int) {}"))

    def test_a_callback_may_have_freed_in_an_earlier_round(self):
        found = self.verdicts(FILL + """#include <list>
#include <memory>
struct Free { void operator()(float *held) const { cudaFree(held); } };
std::unique_ptr<float, Free> owner;
int main() { float *x; cudaMalloc(&x, 128); owner.reset(x); std::list<int> items(2);
    for (int i = 0; i < 200; i++) { fill<<<1, 32>>>(x, 32); items.remove_if([](int) { owner.reset(); return true; }); }
}
""")
        self.assertEqual(found, ["undecided the buffer may have been freed"])

    def test_a_callback_may_write_through_an_address_that_it_put_on_the_heap(self):
        for body in ("int **held = new int *(kept); **held = 512;", "int &n = *kept; hook = [&] { n = 512; }; hook();"):
            self.assert_not_proved("#include <cstdlib>\n#include <functional>\n"
                                   "static int *kept; static std::function<void()> hook;"
                                   f"static int compare(const void *, const void *) {{ {body} return 0; }}",
                                   "kept = &n; int keys[2] = {2, 1}; qsort(keys, 2, 4, compare)")

    def test_some_round_may_drop_the_last_owner(self):
        self.assert_not_proved("#include <cstdlib>\n#include <memory>",
                               "std::shared_ptr<float> owner(x, cudaFree);"
                               "for (int i = 0; i < 200; i++) if (rand()) owner = nullptr")

    def test_the_deleter_of_a_null_shared_pointer_runs(self):
        self.assert_only("faulty", self.MAIN % ("#include <memory>",
                                                "{ std::shared_ptr<void> last(nullptr, [&](void *) { n = 512; }); }"))

    def test_a_known_text_has_its_length(self):
        for word in ("char word[]", "const char *word"):
            for verdict, more in [("proved", 252), ("faulty", 253)]:
                self.assert_only(verdict,
                                 self.MAIN % ("#include <cstring>", f'{word} = "card"; n = {more} + strlen(word)'))

    def test_a_device_helper_of_a_system_header_is_counted(self):
        self.write("library/put.h", "__device__ inline void put(float *to, int i) { to[i] = 1; }\n")
        found = self.verdicts("#include <put.h>\n__global__ void k(float *x) { put(x, threadIdx.x); }\n"
                              "int main() { float *x; cudaMalloc(&x, 124); k<<<1, 32>>>(x); }\n",
                              "--", "-isystem", "library", status=1)
        self.assertEqual(found, ["faulty"])
