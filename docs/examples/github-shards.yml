# Splits one run over four jobs. CUDA_IMAGE is as in github-review.yml, with cuvet installed in it.
name: cuvet in shards
on: [push]

permissions:
  actions: read # upload-sarif needs it in a private repository
  contents: read
  security-events: write

jobs:
  shard:
    runs-on: ubuntu-latest
    container: ${{ vars.CUDA_IMAGE }}
    strategy:
      fail-fast: false
      matrix:
        shard: [1, 2, 3, 4]
    steps:
      - uses: actions/checkout@v5
      - run: cmake -S . -B build -DCMAKE_EXPORT_COMPILE_COMMANDS=ON
      - run: cuvet check -p build --shard ${{ matrix.shard }}/4 --sarif shard-${{ matrix.shard }}.sarif --exit-zero
      - if: ${{ !cancelled() }}
        uses: actions/upload-artifact@v4
        with:
          name: shard-${{ matrix.shard }}
          path: shard-${{ matrix.shard }}.sarif

  merge:
    needs: shard
    if: ${{ !cancelled() }}
    runs-on: ubuntu-latest
    container: ${{ vars.CUDA_IMAGE }}
    steps:
      - uses: actions/checkout@v5
      - uses: actions/download-artifact@v5
        with:
          pattern: shard-*
          path: shards
          merge-multiple: true
      - run: cuvet merge shards --code-scanning code-scanning.sarif --format github
      - if: ${{ !cancelled() && hashFiles('code-scanning.sarif') }}
        uses: github/codeql-action/upload-sarif@v4
        with:
          sarif_file: code-scanning.sarif
          category: cuvet
