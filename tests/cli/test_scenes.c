// Runs golden/suite.lua, which checks the properties of the built-in scenes, and includes a deliberately wrong render
// for each property to detect.
#include "support.h"

TEST(golden_suite_passes) {
    expect_command(0, " passed, 0 failed", RUN_LONG_SUITE "\"$SOURCE/golden/suite.lua\" --report \"$BUILD/report\"");
}

TEST_MAIN(TEST_ENTRY(golden_suite_passes))
