# Copy to .github/workflows/image-tests.yml in your repository, and set the suite below. For more machines, list more shards.
# Set RENDER_FRAMES_URL below to a URL from which render-frames can be cloned without credentials: its upstream repository,
# or your mirror. It is in this file because a pull request from a fork may not get the repository's variables.
name: Image tests
on: [push, pull_request]
permissions:
  contents: read
jobs:
  image-tests:
    runs-on: ubuntu-latest
    container: gcc:16 # Debian 13 with GCC 16; also keeps Mesa, and so the pixels, independent of the runner
    strategy:
      fail-fast: false
      matrix:
        shard: [1]
    steps:
      - uses: actions/checkout@v7
      - name: Get render-frames
        env:
          RENDER_FRAMES_URL: ''
          RENDER_FRAMES_REF: main
        run: |
          git init -q .render-frames
          git -C .render-frames fetch -q --depth 1 "${RENDER_FRAMES_URL:?set it in this workflow file}" "$RENDER_FRAMES_REF"
          git -C .render-frames checkout -q FETCH_HEAD
      - uses: ./.render-frames
        with:
          suite: suite.lua
          shard: ${{ matrix.shard }}/${{ strategy.job-total }}
