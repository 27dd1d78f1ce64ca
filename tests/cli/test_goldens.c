// render-test's flags and exit statuses.
#include "support.h"

#define RUN_SUITE "render-test s.lua "

// Writes a suite whose cases render moving-box.lua.
static void write_suite(const char *path, const char *cases) {
    copy_input("moving-box.lua", "moving-box.lua");
    write_text(path, "defaults { scene = 'moving-box.lua', size = '96x54' }\n%s\n", cases);
}

TEST(missing_golden_fails_until_updated) {
    copy_input("goldens/times-and-sweep.lua", "s.lua");
    expect_command(1, "--update", RUN_SUITE);
    expect_command(1, "0 passed, 4 failed", RUN_SUITE "--report report");
    expect_command(0, "a_t=0.png a_t=1.png b_swirl=0.png b_swirl=2.png",
                   "test ! -e s-goldens &&" RUN_SUITE "--update > /dev/null &&" RUN_SUITE
                   "--profile exact && ls s-goldens | xargs");
    expect_command(0, "a\nb swirl=0\nb swirl=2\n", RUN_SUITE "--list");
    expect_command(0, "3 passed", RUN_SUITE "--shard 1/2");
    expect_command(0, "1 passed", RUN_SUITE "--shard 2/2");
    expect_command(2, "--filter zebra", RUN_SUITE "--filter zebra");
}

TEST(prune_deletes_only_own_goldens) {
    write_suite("s.lua", "case('old', {})");
    write_suite("t.lua", "case('other', {})");
    write_image("s-goldens/texture.png", create_test_image(8, 8, 3));
    run_command(RUN_SUITE "--update && render-test t.lua --update && cp t-goldens/other.png s-goldens && cp "
                          "s-goldens/old.png . &&" RUN_SUITE "&& sed -i s/old/new/ s.lua &&" RUN_SUITE
                          "--filter new --update");
    expect_command(1, "FAIL old.png", RUN_SUITE);
    expect_command(2, "--prune", RUN_SUITE "--prune --filter new");
    expect_command(0, "new.png other.png texture.png", RUN_SUITE "--prune && test -e old.png && ls s-goldens | xargs");
}

TEST(failure_names_other_driver) {
    write_suite("s.lua", "case('a', { red = 0 })");
    expect_command(1, "from softpipe",
                   "GALLIUM_DRIVER=softpipe " RUN_SUITE "--update && sed -i 's/= 0/= 1/' s.lua &&" RUN_SUITE);
}

TEST(accept_rejects_changed_golden) {
    write_suite("s.lua", "case('a', { red = 0 })");
    run_command(RUN_SUITE "--update && sed -i 's/= 0/= 1/; $a case(\"b\", {})' s.lua");
    expect_command(1, "0 passed, 2 failed", RUN_SUITE "--report report");
    run_command("mv report moved");
    run_command("__EGL_VENDOR_LIBRARY_FILENAMES=/nowhere " RUN_SUITE "--accept moved &&" RUN_SUITE
                "--profile exact && cp s-goldens/b.png s-goldens/a.png && rm s-goldens/b.png");
    expect_command(2, "s-goldens/a.png", RUN_SUITE "--accept moved");
    run_command("test ! -e s-goldens/b.png && mkdir site && echo mine > site/index.html");
    expect_command(2, "site/index.html", RUN_SUITE "--report site");
}

TEST(accept_reads_directory_of_shard_reports) {
    write_suite("s.lua", "case('a', { red = 0 })");
    run_command("echo 'case(\"b\", {})' >> s.lua; for k in 1 2; do " RUN_SUITE
                "--shard $k/2 --report all/report-$k; done;" RUN_SUITE "--accept all &&" RUN_SUITE);
}

TEST(report_commands_reproduce_render_and_accept) {
    copy_input("goldens/turntable-frames.lua", "s.lua");
    expect_command(1, "4 failed", RUN_SUITE "--report report");
    json_t *results = read_json("report/results.json"), *entry = json_array_get(json_object_get(results, "pairs"), 2);
    expect_command(1, "0 passed, 3 failed", "%s", rf_json_get_string_member(entry, "reproduce"));
    run_command("%s && %s && test ! -e s-goldens/ab.png && image-diff actual.png s-goldens/a_00002.png --profile exact",
                rf_json_get_string_member(entry, "render"), rf_json_get_string_member(entry, "accept"));
    json_decref(results);
}

TEST(audit_fails_for_undetected_mutations) {
    copy_input("goldens/audited-scene.lua", "scene.lua");
    copy_input("goldens/audited-suite.lua", "s.lua");
    expect_command(1, "3 passed, 2 failed", RUN_SUITE "--update &&" RUN_SUITE "--audit");
}

TEST(case_error_exits_1_and_suite_error_exits_2) {
    write_text("s.lua", "case('a', { swril = 1 })");
    expect_command(1, "--swril", RUN_SUITE);
    write_text("s.lua", "case('a', {}, not_blank())");
    expect_command(2, "s.lua:1: ", RUN_SUITE);
    copy_input("goldens/endless-pattern-match.lua", "s.lua");
    expect_command(2, "loading s.lua timed out", RUN_SUITE "--time-limit 0.1");
}

TEST_MAIN(TEST_ENTRY(missing_golden_fails_until_updated), TEST_ENTRY(prune_deletes_only_own_goldens),
          TEST_ENTRY(failure_names_other_driver), TEST_ENTRY(accept_rejects_changed_golden),
          TEST_ENTRY(accept_reads_directory_of_shard_reports), TEST_ENTRY(report_commands_reproduce_render_and_accept),
          TEST_ENTRY(audit_fails_for_undetected_mutations), TEST_ENTRY(case_error_exits_1_and_suite_error_exits_2))
