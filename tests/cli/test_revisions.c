// render-test --against, and its use with git bisect.
#include "support.h"

#define GIT "git -c user.name=Test -c user.email=test@example.invalid -c commit.gpgSign=false "
#define RUN_AGAINST "render-test 'my tests/suite.lua' --allow-commands --against "

// The "compiler" checks the syntax of the source, which is a shell script that draws one gray level.
static void create_repository(void) {
    run_command("git init -q . && printf 'draw\\nreport\\ntmp\\n' > .gitignore");
    write_text("my tests/suite.lua", "build = { 'sh', '-c', 'sh -n ../draw.sh && cp ../draw.sh draw' } "
                                     "case('gray', { command = { 'sh', 'draw', '{out}' } })");
}

static void commit_source(const char *tag, int level, const char *trailer) {
    write_text("draw.sh", "echo P2 2 1 255 0 %d > \"$1/a.pgm\" # %s\n%s\n", level, tag, trailer);
    run_command("git add -A && " GIT "commit -qm %s && " GIT "tag %s", tag, tag);
}

TEST(revision_supplies_the_expected_images) {
    create_repository();
    commit_source("first", 200, "");
    expect_command(2, "--allow-commands", "render-test 'my tests/suite.lua' --against first");
    expect_command(0, "", RUN_AGAINST "first");
    run_command("sed -i s/200/100/ draw.sh && cp .git/index .git/saved-index && mkdir tmp");
    expect_command(1, "FAIL gray/a.pgm", "TMPDIR=$PWD/tmp " RUN_AGAINST "first --report report");
    run_command("rmdir tmp && cmp .git/index .git/saved-index && ! grep '\"accept\"' report/results.json && "
                "test \"$(git status --porcelain)\" = ' M draw.sh'");
    expect_command(2, "--against no-such-tag", RUN_AGAINST "no-such-tag");
    expect_command(2, "no stored goldens", RUN_AGAINST "first --update");
}

TEST(new_case_is_skipped_and_failed_revision_fails) {
    create_repository();
    commit_source("crashing", 200, "exit 1");
    commit_source("first", 200, "");
    expect_command(1, "gray (at crashing)", RUN_AGAINST "crashing");
    run_command("echo \"case('new', { command = { 'sh', 'draw', '{out}' } })\" >> 'my tests/suite.lua'");
    expect_command(0, "1 skipped", RUN_AGAINST "first");
    expect_command(2, "no image for any selected case", RUN_AGAINST "first --case new");
}

TEST(revision_includes_its_submodules) {
    run_command("git init -q . && git init -q assets");
    write_text("assets/a.pgm", "P2 2 1 255 0 200\n");
    run_command("git -C assets add -A && " GIT "-C assets commit -qm assets && git add assets && " GIT
                "commit -qm root");
    write_text("my tests/suite.lua", "case('asset', { images = '../assets/a.pgm' })");
    expect_command(0, "", RUN_AGAINST "HEAD");
    write_text("assets/a.pgm", "P2 2 1 255 0 100\n");
    expect_command(1, "FAIL asset:", RUN_AGAINST "HEAD");
}

// The broken commit is the midpoint. If its status were 1, bisection would blame it.
TEST(bisection_skips_a_commit_that_does_not_build) {
    create_repository();
    commit_source("good", 200, "");
    commit_source("comment", 200, "");
    commit_source("refactoring", 200, "");
    commit_source("broken", 200, "if");
    expect_command(125, "the build failed", RUN_AGAINST "good");
    commit_source("repaired", 200, "");
    commit_source("regression", 100, "");
    commit_source("latest", 100, "");
    expect_command(0, "the build failed", "git bisect start latest good && git bisect run " RUN_AGAINST "good");
    run_command("test $(git rev-parse refs/bisect/bad) = $(git rev-parse regression)");
}

TEST_MAIN(TEST_ENTRY(revision_supplies_the_expected_images), TEST_ENTRY(new_case_is_skipped_and_failed_revision_fails),
          TEST_ENTRY(revision_includes_its_submodules), TEST_ENTRY(bisection_skips_a_commit_that_does_not_build))
