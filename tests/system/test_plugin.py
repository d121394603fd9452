"""The plugin inside a compile."""

import json
from concurrent.futures import ThreadPoolExecutor

from harness import CLANG, CLANG_FLAGS, PLUGIN, ProjectTest, places

FAULTY = """__global__ void fill(float *data) { data[threadIdx.x] = 1; }
int main()
{
    const int n = 64;
    float *data;
    cudaMalloc(&data, sizeof(n));
    fill<<<1, n>>>(data);
    return cudaDeviceSynchronize();
}
"""
# The opt-in fits sm_90, and neither sm_75 nor sm_86; the block is too large for all three.
TWO_FAULTS = """__global__ void k() {}
int main()
{
    k<<<1, 2048>>>();
    cudaFuncSetAttribute(k, cudaFuncAttributeMaxDynamicSharedMemorySize, 200000);
    k<<<1, 1, 200000>>>();
}
"""
ONE_JOB = ("--cuda-gpu-arch=sm_90", "--cuda-device-only", "-fsyntax-only")


class Plugin(ProjectTest):
    def setUp(self):
        super().setUp()
        self.write("a.cu", FAULTY)
        (self.folder / "tmp").mkdir()
        self.environment["TMPDIR"] = str(self.folder / "tmp")

    def compile(self, *flags, arguments=(), file="a.cu", **options):
        passed = [f"-fplugin-arg-cuvet-{argument}" for argument in arguments]
        return self.run_program(CLANG, *CLANG_FLAGS, f"-fplugin={PLUGIN}", *passed, *flags, file, **options).stderr

    def only_log(self):
        (log,) = (self.folder / "logs").iterdir()
        return self.sarif_run(log)

    def test_a_finding_is_a_warning_and_the_object_is_unchanged(self):
        flags = ("--cuda-gpu-arch=sm_90", "-O2", "-c", "-o", "a.o")
        said = self.compile(*flags, "-fdiagnostics-parseable-fixits")
        self.assertRegex(said, r"a\.cu:6:\d+: warning: .*\[sizeof-misuse\]\n +6 \| +cudaMalloc.*\n +\| +\^~+")
        self.assertRegex(said, r"a\.cu:\d+:\d+: note: ")
        self.assertIn('fix-it:"a.cu":{6:', said)
        self.assertEqual(said.count("warning: "), 1)
        with_plugin = (self.folder / "a.o").read_bytes()
        self.run_program(CLANG, *CLANG_FLAGS, *flags, "a.cu")
        self.assertEqual((self.folder / "a.o").read_bytes(), with_plugin)

    def test_werror_and_w(self):
        said = self.compile("--cuda-gpu-arch=sm_80", "--cuda-gpu-arch=sm_90", "-c", "-Werror", status=1)
        self.assertRegex(said, r"error: .*\[sizeof-misuse\]")
        self.assertEqual([*self.folder.glob("*.o"), *self.folder.glob("tmp/cuvet*")], [])
        self.assertEqual(self.compile(*ONE_JOB, "-w", "-Werror", arguments=["sarif=logs"]), "")
        self.assertEqual(places(self.only_log()), [("sizeof-misuse", "a.cu", 6)])

    def test_several_architectures_report_once(self):
        self.write("a.cu", TWO_FAULTS)
        said = self.compile("--offload-arch=sm_75,sm_86,sm_90", "--cuda-device-only", "-fsyntax-only",
                            arguments=["sarif=logs"])
        self.assertEqual([said.count(f"[{rule}]") for rule in ("launch-config", "dynamic-shared-limit")], [1, 1])
        self.assertEqual([rule for rule, _, _ in places(self.only_log())], ["launch-config", "dynamic-shared-limit"])
        self.assertEqual(list(self.folder.glob("tmp/*")), [])
        self.assertIn("[dynamic-shared-limit]", self.compile(*ONE_JOB, arguments=["arch=sm_70"]))

    def test_files_of_one_name_get_a_log_each(self):
        files = [self.write(f"{folder}/same.cu", FAULTY) for folder in "xy"]
        with ThreadPoolExecutor() as pool:
            list(pool.map(lambda file: self.compile(*ONE_JOB, arguments=["sarif=deep/logs"], file=file), files))
        self.assertEqual([len(places(self.sarif_run(log))) for log in (self.folder / "deep/logs").iterdir()], [1, 1])

    def test_rule_switches_configuration_and_suppressions(self):
        self.write("a.cu", TWO_FAULTS)
        said = self.compile(*ONE_JOB, arguments=["disable=launch-config", "enable=unchecked-launch"])
        self.assertEqual(("[launch-config]" in said, "[unchecked-launch]" in said), (False, True))
        self.write("a.cu", TWO_FAULTS.replace("2048>>>();", "2048>>>(); // cuvet-ignore(launch-config): a test"))
        self.assertEqual(self.compile(*ONE_JOB), "")
        self.write(".cuvet.json", json.dumps({"version": 1, "architectures": ["sm_75"]}))
        self.assertIn("[dynamic-shared-limit]", self.compile(*ONE_JOB))
        self.write(".cuvet.json", json.dumps({"version": 1, "colour": 1}))
        self.assertRegex(self.compile(*ONE_JOB, status=1), "error: cuvet: .*colour")

    def test_other_parses_change_no_output(self):
        self.write("a.cu", "#include <cassert>\n#ifndef __CUDA_ARCH__\n#include \"host.h\"\n#endif\n"
                           "int f(int n) { assert(n > 0); return n; }\n")
        self.write("host.h", TWO_FAULTS)
        # Clang would otherwise name some symbols after a hash of its arguments.
        flags = ("--cuda-gpu-arch=sm_90", "-fuse-cuid=none", "-DNDEBUG", "-MD", "-c", "-o", "a.o")
        self.assertRegex(self.compile(*flags), r"host\.h:4:5: warning: .*\[launch-config\]")
        outputs = [(self.folder / name).read_bytes() for name in ("a.o", "a.d")]
        self.run_program(CLANG, *CLANG_FLAGS, *flags, "a.cu")
        for name, output in zip(("a.o", "a.d"), outputs):
            self.assertEqual((self.folder / name).read_bytes(), output, name)

    def test_save_temps_gives_the_same_findings_once(self):
        self.write("a.cu", TWO_FAULTS.replace("2048>>>();", "2048>>>(); // cuvet-ignore(launch-config): a test"))
        said = self.compile("--offload-arch=sm_75,sm_86", "--cuda-device-only", "-S", "-save-temps", "-MJ", "a.json",
                            arguments=["sarif=logs"])
        self.assertEqual(said.count("warning: "), 1)
        self.assertRegex(said, r"a\.cu:\d+:5: warning: .*\[dynamic-shared-limit\]")
        self.assertEqual([place[:2] for place in places(self.only_log())], [("dynamic-shared-limit", "a.cu")])
        self.assertEqual(list(self.folder.glob("tmp/*")), [])
        self.assertIn("sm_75", (self.folder / "a.json").read_text())

    def test_the_configuration_is_a_dependency_also_for_ccache(self):
        self.write("a.cu", TWO_FAULTS)
        self.environment["CCACHE_DIR"] = str(self.folder / "ccache")
        self.environment["CCACHE_SLOPPINESS"] = "include_file_ctime,include_file_mtime"
        command = ("ccache", CLANG, *CLANG_FLAGS, f"-fplugin={PLUGIN}", "--cuda-gpu-arch=sm_90", "-MD", "-c", "a.cu")
        for switch in ("on", "off", "off"):
            self.write(".cuvet.json", json.dumps({"version": 1, "rules": {"launch-config": switch}}))
            self.assertEqual("[launch-config]" in self.run_program(*command).stderr, switch == "on")
        self.assertIn("direct_cache_hit\t1\n", self.run_program("ccache", "--print-stats").stdout)
        self.assertIn(".cuvet.json", (self.folder / "a.d").read_text())

    def test_a_wrong_argument_is_an_error_that_lists_the_right_ones(self):
        self.write("empty.cpp", "")
        for argument, listed in (("sariff=x", "sarif=DIR"), ("enable=none", "global-bounds"), ("arch=sm_1", "sm_90")):
            self.assertRegex(self.compile("-fsyntax-only", arguments=[argument], file="empty.cpp", status=1),
                             f"error: cuvet: .*{listed}")

    def test_nothing_is_done_for_other_languages_or_after_an_error(self):
        self.write("host.cpp", "int main() { int a[1]; int i = 5; return a[i]; }\n")
        self.assertNotIn("bounds]", self.compile("-fsyntax-only", arguments=["sarif=logs"], file="host.cpp"))
        self.write("a.cu", FAULTY + "oops\n")
        self.assertNotIn("sizeof-misuse", self.compile(*ONE_JOB, arguments=["sarif=logs"], status=1))
        self.assertFalse((self.folder / "logs").exists())

    def test_a_crash_or_a_time_out_is_one_warning(self):
        # Only the forked copy starts a thread, so this makes it, and nothing else, crash.
        self.write("crash.c", "int pthread_create(void) { return *(volatile int *)0; }\n")
        self.run_program(CLANG, "-x", "c", "-w", "-shared", "-fPIC", "-nostdlib", "crash.c", "-o", "crash.so")
        crashing = {**self.environment, "LD_PRELOAD": str(self.folder / "crash.so")}
        said = self.compile("--offload-arch=sm_80,sm_90", "-c", "-Werror", arguments=["sarif=logs"], env=crashing)
        self.assertEqual(said.count("warning: "), 1)
        self.assertRegex(said, r"cuvet: '.*a\.cu' was not analysed")
        self.assertTrue((self.folder / "a.o").exists())
        self.assertFalse(self.only_log()["invocations"][0]["executionSuccessful"])
        self.assertIn("was not analysed", self.compile(*ONE_JOB, arguments=["timeout=0.000001"]))

    def test_a_log_that_cannot_be_written_is_a_warning(self):
        said = self.compile(*ONE_JOB, arguments=["sarif=a.cu/logs"])
        self.assertRegex(said, r"warning: cuvet: .*a\.cu/logs")
        self.assertIn("[sizeof-misuse]", said)
