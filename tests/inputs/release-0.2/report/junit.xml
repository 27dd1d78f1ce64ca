<?xml version="1.0" encoding="UTF-8"?>
<testsuites>
  <testsuite name="render-test" tests="8" failures="8" errors="0">
    <testcase classname="render-test" name="hall t=0.5">
      <failure message="there is no golden yet: look at the picture, then run with --update">there is no golden yet: look at the picture, then run with --update
render-test suite.lua --case hall</failure>
    </testcase>
    <testcase classname="render-test" name="command/color.ppm">
      <failure message="there is no golden yet: look at the picture, then run with --update">there is no golden yet: look at the picture, then run with --update
not flaky: a second run is identical
render-test suite.lua --case command --allow-commands</failure>
    </testcase>
    <testcase classname="render-test" name="command/ramp.pgm">
      <failure message="there is no golden yet: look at the picture, then run with --update">there is no golden yet: look at the picture, then run with --update
not flaky: a second run is identical
render-test suite.lua --case command --allow-commands</failure>
    </testcase>
    <testcase classname="render-test" name="command/sub/radiance.pfm">
      <failure message="there is no golden yet: look at the picture, then run with --update">there is no golden yet: look at the picture, then run with --update
not flaky: a second run is identical
render-test suite.lua --case command --allow-commands</failure>
    </testcase>
    <testcase classname="render-test" name="timed t=0/ramp.pgm">
      <failure message="there is no golden yet: look at the picture, then run with --update">there is no golden yet: look at the picture, then run with --update
not flaky: a second run is identical
render-test suite.lua --case timed --allow-commands</failure>
    </testcase>
    <testcase classname="render-test" name="timed t=0.5/ramp.pgm">
      <failure message="there is no golden yet: look at the picture, then run with --update">there is no golden yet: look at the picture, then run with --update
not flaky: a second run is identical
render-test suite.lua --case timed --allow-commands</failure>
    </testcase>
    <testcase classname="render-test" name="files/00000.exr">
      <failure message="there is no golden yet: look at the picture, then run with --update">there is no golden yet: look at the picture, then run with --update
render-test suite.lua --case files</failure>
    </testcase>
    <testcase classname="render-test" name="files/00001.exr">
      <failure message="there is no golden yet: look at the picture, then run with --update">there is no golden yet: look at the picture, then run with --update
render-test suite.lua --case files</failure>
    </testcase>
  </testsuite>
</testsuites>
