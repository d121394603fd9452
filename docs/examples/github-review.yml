# Copy to .github/workflows/cuvet.yml. Put the account that hosts cuvet in place of OWNER, and set the repository
# variable CUDA_IMAGE to a Debian 12 image with the CUDA toolkit, git, make and CMake.
name: cuvet
on:
  pull_request:
  push:
    branches: [main]

permissions:
  actions: read # upload-sarif needs it in a private repository
  contents: read
  security-events: write

jobs:
  check:
    runs-on: ubuntu-latest
    container: ${{ vars.CUDA_IMAGE }}
    steps:
      - uses: actions/checkout@v5
      - run: cmake -S . -B build -DCMAKE_EXPORT_COMPILE_COMMANDS=ON

      # The baseline is the commit that the pull request builds on, or on a push the pushed commit itself.
      - uses: actions/checkout@v5
        with:
          ref: ${{ github.event.pull_request.base.sha || github.sha }}
          path: .base
      - run: cmake -S .base -B .base/build -DCMAKE_EXPORT_COMPILE_COMMANDS=ON
      - id: base
        uses: OWNER/cuvet@main
        continue-on-error: true
        with:
          working-directory: .base
          build: build
          annotate: false
          fail-on-findings: false

      - id: cuvet
        uses: OWNER/cuvet@main
        with:
          build: build
          baseline: ${{ steps.base.outputs.sarif }}
          html: cuvet.html
          arguments: --code-scanning code-scanning.sarif

      - if: ${{ !cancelled() && steps.cuvet.outputs.sarif }}
        uses: github/codeql-action/upload-sarif@v4
        with:
          sarif_file: code-scanning.sarif
          category: cuvet
      - if: ${{ !cancelled() && steps.cuvet.outputs.sarif }}
        uses: actions/upload-artifact@v4
        with:
          name: cuvet-report
          path: cuvet.html
