# rattler-build build --recipe packaging/conda --channel conda-forge
package:
  name: cuvet
  version: 0.1.0

source:
  path: ../..

build:
  script:
    - cmake -S . -B build-conda -G Ninja -DCUVET_TESTS=OFF -DCMAKE_INSTALL_PREFIX="$PREFIX" -DCMAKE_PREFIX_PATH="$PREFIX"
    - cmake --build build-conda --parallel "$CPU_COUNT" --target install

requirements:
  build:
    - gcc_linux-64 13.*
    - gxx_linux-64 13.*
    - cmake >=3.22
    - ninja
  host:
    - clangdev 22.*
    - clangxx 22.*
    - llvmdev 22.*
    - libz3
    - jansson
    - xxhash
    - expat
  run:
    - clangxx 22.*
    - ${{ pin_compatible('libz3', upper_bound='x.x') }}

tests:
  - script:
      - cuvet rules

about:
  summary: Static analyzer for CUDA C and C++
  license: Apache-2.0
  license_file: LICENSE
