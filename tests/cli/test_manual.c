// Runs the manual's examples. A fenced block whose first line is a comment with a file name is saved as that file.
// An `sh` block is run, line by line, and a line that ends in "# fails" must exit 1.
#include <string.h>

#include "support.h"

static void run_shell_block(char *block) {
    for (char *line; (line = strsep(&block, "\n")) && *line;)
        expect_command(strstr(line, "# fails") != nullptr, "", "%s", line);
}

static void run_page_examples(const char *name) {
    char *path = rf_string_format("%s/docs/%s.md", getenv("SOURCE"), name);
    struct byte_buffer page = {};
    int shell_block_count = 0;
    assert_true(rf_file_read(path, &page, &(struct rf_error){}));
    copy_input("manual/chair.obj", "chair.obj");
    run_command(COPY_EXAMPLES);
    for (char *fence = (char *)page.items, *end; (fence = strstr(fence, "\n```")); fence = end + 4) {
        char *block = strchr(fence + 1, '\n') + 1;
        end = strstr(block, "\n```");
        end[1] = 0;
        char *file_name = rf_string_format("%.*s", (int)strcspn(block + 3, " \n"), block + 3);
        if (strncmp(fence, "\n```sh\n", 7) == 0) {
            run_shell_block(block);
            shell_block_count++;
        } else if ((strncmp(block, "-- ", 3) == 0 || strncmp(block, "// ", 3) == 0) &&
                   *rf_path_get_extension(file_name)) {
            write_text(file_name, "%s", block);
        }
        free(file_name);
    }
    assert_true(shell_block_count > 0);
    LIST_FREE(page);
    free(path);
}

TEST(commands) {
    run_page_examples("commands");
}

TEST(scenes) {
    run_page_examples("scenes");
}

TEST(cameras) {
    run_page_examples("cameras");
}

TEST(shaders) {
    run_page_examples("shaders");
}

TEST(image_shaders) {
    run_page_examples("image-shaders");
}

TEST(light) {
    run_page_examples("light");
}

TEST(models) {
    run_page_examples("models");
}

TEST(testing) {
    run_page_examples("testing");
}

TEST(formats) {
    run_page_examples("formats");
}

TEST(other_renderers) {
    require_browser();
    run_page_examples("other-renderers");
}

TEST(ci) {
    run_page_examples("ci");
}

TEST(every_flag_is_documented) {
    run_command(
        "for f in $(for c in render-frames render-test image-diff; do $c --help; done | grep -o '^  --[a-z-]*'); do "
        "grep -qE -- \"$f([^a-z-]|$)\" \"$SOURCE\"/docs/*.md || { echo $f; exit 1; }; done");
}

TEST(installation_works_without_the_checkout) {
    run_command(
        "meson install -C \"$BUILD\" --no-rebuild --quiet --destdir \"$PWD/root\" && cd root/usr/local && "
        "PATH=$PWD/bin:/usr/bin:/bin &&" RENDER_SMALL "--out a.png && image-diff a.png a.png &&"
        "render-test share/doc/render-frames/example/suite.lua && grep -q 'B .-.-junit' share/man/man1/image-diff.1");
    expect_command(
        0, "--samples =off=",
        "bash -c '. root/usr/local/share/bash-completion/completions/render-frames; _render_frames render-frames "
        "--sam \"\"; a=$COMPREPLY; _render_frames render-frames of --effects; echo $a =$COMPREPLY='");
}

TEST_MAIN(TEST_ENTRY(commands), TEST_ENTRY(scenes), TEST_ENTRY(cameras), TEST_ENTRY(shaders), TEST_ENTRY(image_shaders),
          TEST_ENTRY(light), TEST_ENTRY(models), TEST_ENTRY(testing), TEST_ENTRY(formats), TEST_ENTRY(other_renderers),
          TEST_ENTRY(ci), TEST_ENTRY(every_flag_is_documented), TEST_ENTRY(installation_works_without_the_checkout))
