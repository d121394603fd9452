# Analyses on an ordinary runner and verifies on two GPU runners. CUDA_IMAGE is as in github-shards.yml. The GPU
# runners need nvcc, compute-sanitizer and make on PATH. They run the checked code, so keep pull requests from forks
# away from them.
name: cuvet on a GPU
on:
  push:
    branches: [main]

permissions:
  contents: read

jobs:
  bundle:
    runs-on: ubuntu-latest
    container: ${{ vars.CUDA_IMAGE }}
    steps:
      - uses: actions/checkout@v5
      - run: cuvet bundle --arch sm_90 -o bundle src/*.cu -- -Iinclude
      - uses: actions/upload-artifact@v4
        with:
          name: bundle
          path: bundle

  verify:
    needs: bundle
    runs-on: [self-hosted, gpu]
    strategy:
      fail-fast: false
      matrix:
        shard: [1, 2]
    steps:
      - uses: actions/download-artifact@v4
        with:
          name: bundle
          path: bundle
      - run: make -C bundle verify FLAGS="--shard ${{ matrix.shard }}/2"
      - if: ${{ !cancelled() }}
        uses: actions/upload-artifact@v4
        with:
          name: verified-${{ matrix.shard }}
          path: bundle/verified
