// render-test never ignores an argument silently, and never overwrites an unrelated file.
#include "support.h"

#define DEFAULTS "defaults { size = '64x36' } "

TEST(unusual_names_get_distinct_goldens) {
    write_text("suite.lua",
               DEFAULTS "for i = 1, 2 do case(('é'):rep(200) .. i, { start = i }) end case('a\\u{FFFF}', {})");
    run_command(
        "render-test suite.lua --update --junit r.xml && xmllint --noout r.xml && render-test suite.lua && test $(ls "
        "suite-goldens | wc -l) = 3");
}

TEST(repeated_flags_accumulate_or_are_rejected) {
    write_text("suite.lua", DEFAULTS "case('a', { times = { 0, 0.5 } }) case('b', {}) case('c', {})");
    run_command(
        "for k in 1 2; do render-test suite.lua --shard $k/2 --report r$k; done; "
        "sh -c \"$(grep -m 1 '\"accept\"' r1/results.json | cut -d '\"' -f 4)\" && test \"$(ls suite-goldens)\" = "
        "a_t=0.png && "
        "render-test suite.lua --accept r1 --accept r2 && render-test suite.lua");
    expect_command(0, "b\nc\n", "render-test suite.lua --list --case b --case c");
    expect_command(2, "--junit is given twice", "render-test suite.lua --junit a.xml --junit=b.xml");
    expect_command(0, "--swirl is given twice", RENDER_SMALL "--swirl 1 --set swirl=2 --out a.png");
}

TEST(unrelated_files_are_not_overwritten) {
    write_text("suite.lua", DEFAULTS "case('a', {})");
    expect_command(2, "pom.xml", "echo '<project/>' > pom.xml; render-test suite.lua --junit pom.xml");
    expect_command(2, "suite-goldens/a.png",
                   "mkdir suite-goldens; ln -s ../pom.xml suite-goldens/a.png; render-test suite.lua --update");
    run_command("grep project pom.xml");
}

TEST(failure_names_other_release) {
    write_text("suite.lua", "case('a', { images = 'a.exr' })");
    run_command(RENDER_SMALL "--out a.exr && render-test suite.lua --update && " RENDER_SMALL
                             "--swirl 2 --out a.exr && ! render-test suite.lua | grep release");
    expect_command(1, "render-frames 9.",
                   "sed -i 's/\"release\":\"./\"release\":\"9/' suite-goldens/a.exr; render-test suite.lua");
}

TEST_MAIN(TEST_ENTRY(unusual_names_get_distinct_goldens), TEST_ENTRY(repeated_flags_accumulate_or_are_rejected),
          TEST_ENTRY(unrelated_files_are_not_overwritten), TEST_ENTRY(failure_names_other_release))
