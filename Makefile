# Entry points. CMakeLists.txt does the building.
BUILD ?= build
PREFIX ?= /usr/local
JOBS ?= $(shell nproc)
CMAKE_FLAGS ?=
FUZZ_SECONDS ?= 600
ARCH ?= sm_90
export CMAKE_GENERATOR ?= Ninja
# Where scripts/setup puts conda's packages, when it uses them.
export CUVET_TOOLS ?= $(abspath $(BUILD))-tools
export PATH := $(CUVET_TOOLS)/bin:$(PATH)
export CMAKE_PREFIX_PATH := $(CUVET_TOOLS)$(if $(CMAKE_PREFIX_PATH),:$(CMAKE_PREFIX_PATH))

.PHONY: all demo test bundle verify install deb dist fuzz format lint bench clean
.NOTPARALLEL:

# $(call build,TESTS,GROUPS): installs the packages of GROUPS that are missing, and builds with or without the tests.
define build
	@scripts/setup $(2)
	cmake -S . -B "$(BUILD)" --log-level=WARNING $(1) $(CMAKE_FLAGS)
	cmake --build "$(BUILD)" --parallel $(JOBS)
endef

# A build folder that has the tests keeps them.
all:
	$(call build,$(if $(wildcard $(BUILD)/CMakeCache.txt),,-DCUVET_TESTS=OFF),build)

demo: all
	@scripts/demo "$(BUILD)/bin/cuvet"

test:
	$(call build,-DCUVET_TESTS=ON,build test)
	ctest --test-dir "$(BUILD)" --parallel $(JOBS) --output-on-failure

bundle: all
	"$(BUILD)/bin/cuvet" bundle --arch $(ARCH) --enable unchecked-launch -o "$(BUILD)/bundle" testcases/*/*.bug.cu

verify: bundle
	"$(BUILD)/bin/cuvet-verify" -o "$(BUILD)/verified" $(FLAGS) "$(BUILD)/bundle"

install: all
	cmake --install "$(BUILD)" --prefix "$(PREFIX)"

deb: all
	cd "$(BUILD)" && cpack

dist: all
	@scripts/setup dist
	scripts/dist "$(BUILD)"

fuzz:
	@scripts/setup build fuzz
	scripts/fuzz "$(BUILD)-fuzz" $(FUZZ_SECONDS) $(FUZZERS)

format:
	git ls-files -z '*.c' '*.cpp' '*.h' ':!testcases' ':!tests/data' | xargs -0 clang-format-22 -i

lint:
	$(call build,-DCUVET_TESTS=ON,build test lint)
	scripts/lint "$(BUILD)"

# With DATABASES, plants faults in copies of those projects; BENCH_FLAGS takes what `bench/yardstick.py --help` lists.
# Without, measures costs, also on the build folders in PROJECTS; BENCH_FLAGS then goes to bench/bench.py.
bench:
ifdef DATABASES
	$(call build,,build test)
	python3 -B bench/yardstick.py --cuvet "$(BUILD)/bin/cuvet" $(BENCH_FLAGS) $(DATABASES)
else
	$(call build,,build test lint)
	python3 -B bench/bench.py --build "$(BUILD)" $(BENCH_FLAGS) $(PROJECTS)
endif

clean:
	rm -rf "$(BUILD)" "$(BUILD)-fuzz" "$(BUILD)-sanitize"
