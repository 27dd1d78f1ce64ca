# Copy into your .gitlab-ci.yml. Set SUITE below. For more machines, add `parallel: N`.
# Set RENDER_FRAMES_URL below to a URL from which render-frames can be cloned without credentials: its upstream repository,
# or your mirror. It is in this file because a fork's pipelines do not get the project's CI/CD variables.
image-tests:
  image: gcc:16 # Debian 13 with GCC 16
  variables:
    SUITE: suite.lua
    RENDER_FRAMES_URL: ''
    RENDER_FRAMES_REF: main
    MESA_SHADER_CACHE_DIR: $CI_PROJECT_DIR/.render-frames/build/shader-cache
  cache:
    key: render-frames-$RENDER_FRAMES_REF
    paths: [.render-frames/build]
    when: always
  script:
    - git init -q .render-frames
    - git -C .render-frames fetch -q --depth 1 "${RENDER_FRAMES_URL:?set it in this job}" "$RENDER_FRAMES_REF"
    - git -C .render-frames checkout -q FETCH_HEAD
    - .render-frames/ci/prepare
    - .render-frames/build/render-test "$SUITE" --shard "${CI_NODE_INDEX:-1}/${CI_NODE_TOTAL:-1}" --report report
  artifacts:
    when: always
    expose_as: image report
    paths: [report/]
    reports:
      junit: report/junit.xml
