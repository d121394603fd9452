"""Builds or runs the reproducer of a finding in a PyTorch extension, for the harness.

    drive_extension.py build SCRIPT [KERNELS-FOLDER COUNTS-BARRIERS RUNTIME-OBJECT...]
    drive_extension.py run SCRIPT

The script is the one that a user gets. Only its call of cpp_extension.load is given another meaning.
"""

import importlib
import os
import runpy
import sys
import threading
import time
from pathlib import Path
from typing import Any

os.environ["PYTORCH_NO_CUDA_MEMORY_CACHING"] = "1"  # or an overrun stays inside a block of the cache
torch: Any = importlib.import_module("torch")
cpp_extension: Any = importlib.import_module("torch.utils.cpp_extension")


def build(script: str, probe: list[str]) -> None:
    load = cpp_extension.load

    def build_only(name: str, sources: list[str], **options: Any) -> None:
        if probe:
            kernels = Path(probe[0])
            for key in ("extra_cflags", "extra_cuda_cflags"):
                options[key] = [*options[key], "-include", str(kernels / "probe.cuh"),
                                f"-DCUVET_COUNTS_BARRIERS={probe[1]}"]
            options["extra_ldflags"] = [*probe[2:], *(kernels / "runtime.options").read_text().split()]
        load(name, sources, **options)
        sys.stdout.flush()
        os._exit(0)

    cpp_extension.load = build_only
    runpy.run_path(script)


def exit_at(path: str) -> None:
    """As runtime_stop.cu does."""
    while not os.path.exists(path):
        time.sleep(0.05)
    os._exit(1)


def run(script: str) -> None:
    report = os.environ.get("CUVET_PROBE_REPORT")

    def load_built(name: str, _sources: list[str], build_directory: str, **_options: Any) -> Any:
        sys.path.insert(0, build_directory)
        module = importlib.import_module(name)
        if report:
            memory = torch.cuda.memory
            memory.change_current_allocator(
                memory.CUDAPluggableAllocator(module.__file__, "cuvet_torch_allocate", "cuvet_torch_release"))
        return module

    cpp_extension.load = load_built
    if "CUVET_STOP_FILE" in os.environ:
        threading.Thread(target=exit_at, args=[os.environ["CUVET_STOP_FILE"]], daemon=True).start()
    try:
        runpy.run_path(script)
    except AssertionError as error:
        if report and str(error) == "the result depends on the strides":
            with open(report, "a") as file:
                print("fault two calls with contiguous tensors agreed, and one with the same values under the "
                      "witness's strides gave another result", file=file)
        raise


if __name__ == "__main__":
    if sys.argv[1] == "build":
        build(sys.argv[2], sys.argv[3:])
    else:
        run(sys.argv[2])
