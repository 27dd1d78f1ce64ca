name: render-frames
description: Runs a suite of image regression tests with no GPU, in a Debian-based container with GCC 16, such as gcc:16
inputs:
  suite:
    description: The suite's file
    default: suite.lua
  shard:
    description: K/N, to run every Nth case
    default: 1/1
  flags:
    description: More flags for render-test, split at spaces
    default: ''
  report:
    description: The report directory and artifact name, to which the shard index is appended. Must be unique in a run
    default: report
runs:
  using: composite
  steps:
    - id: names
      shell: sh
      env:
        REPORT: ${{ inputs.report }}
        SHARD: ${{ inputs.shard }}
      run: |
        root=$(realpath "$GITHUB_ACTION_PATH")
        {
          echo "build=$root/build"
          echo "key=render-frames-$("$root/ci/prepare" --key)-"
          echo "report=$REPORT-${SHARD%/*}"
          echo "name=$(printf %s "$REPORT-${SHARD%/*}" | tr -c 'A-Za-z0-9._-' -)"
        } >> "$GITHUB_OUTPUT"
    - uses: actions/cache/restore@v6
      with:
        path: ${{ steps.names.outputs.build }}
        key: ${{ steps.names.outputs.key }}${{ steps.names.outputs.name }}-
        restore-keys: ${{ steps.names.outputs.key }}
    - id: build
      shell: sh
      run: '"$GITHUB_ACTION_PATH/ci/prepare"'
    - shell: sh
      env:
        BUILD: ${{ steps.names.outputs.build }}
        FLAGS: ${{ inputs.flags }}
        REPORT: ${{ steps.names.outputs.report }}
        SHARD: ${{ inputs.shard }}
        SUITE: ${{ inputs.suite }}
      run: |
        set -f
        export MESA_SHADER_CACHE_DIR="$BUILD/shader-cache"
        status=0
        # shellcheck disable=SC2086 # the flags are split on purpose
        "$BUILD/render-test" "$SUITE" --shard "$SHARD" --report "$REPORT" $FLAGS || status=$?
        if [ -f "$REPORT/summary.md" ]; then cat "$REPORT/summary.md" >> "$GITHUB_STEP_SUMMARY"; fi
        exit $status
    # A cache is never replaced, so each run saves its own, with the shaders that it has compiled.
    - if: ${{ !cancelled() && steps.build.outcome == 'success' }}
      uses: actions/cache/save@v6
      with:
        path: ${{ steps.names.outputs.build }}
        key: ${{ steps.names.outputs.key }}${{ steps.names.outputs.name }}-${{ github.run_id }}-${{ github.run_attempt }}
    - if: ${{ !cancelled() && steps.build.outcome == 'success' }}
      uses: actions/upload-artifact@v7
      with:
        name: ${{ steps.names.outputs.name }}
        path: ${{ steps.names.outputs.report }}
        overwrite: true
