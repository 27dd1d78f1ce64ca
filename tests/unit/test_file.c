// Paths, file reads, atomic writes, directory listings and the input log.
#include <unistd.h>

#include "base/input_log.h"
#include "support.h"

TEST(paths_are_split_and_joined) {
    assert_owned_string(rf_path_join("a/", "b"), "a/b");
    assert_owned_string(rf_path_join(".", "b"), "b");
    assert_owned_string(rf_path_join("a", "/b"), "/b");
    assert_owned_string(rf_path_get_directory("a"), ".");
    assert_owned_string(rf_path_get_directory("/a"), "/");
    assert_owned_string(rf_path_resolve_sibling("a/b.lua", "c.png"), "a/c.png");
    assert_owned_string(rf_path_get_sequence_pattern("a/b_012.png"), "a/b_*.png");
    assert_null(rf_path_get_sequence_pattern("a1/b.png"));
    assert_string_equal(rf_path_get_extension("a.b/c"), "");
    assert_true(rf_path_has_extension("a.PNG", "png"));
    assert_true(rf_path_has_media_extension("a.webm"));
    assert_false(rf_path_has_media_extension("v1.2"));
}

TEST(path_relations_resolve_symbolic_links) {
    run_command("mkdir -p a/b c && ln -s a/b link");
    assert_true(rf_path_is_within("link/missing/file", "a"));
    assert_false(rf_path_is_within("c", "a"));
    assert_owned_string(rf_path_make_relative("link", "c"), "../../c");
    assert_owned_string(rf_path_make_relative("link", "a/b"), "");
    assert_null(rf_path_make_relative("a", "missing"));
}

TEST(read_failures_have_specific_codes) {
    struct byte_buffer content = {};
    struct rf_error error;
    write_text("pointer.png", "version https://git-lfs.github.com/spec/v1\n");
    run_command("truncate -s 3G sparse");
    assert_error_code(rf_file_read("missing", &content, &error), &error, RF_ERROR_FILE_NOT_FOUND);
    assert_error_mentions(&error, "missing");
    assert_error_code(rf_file_read(".", &content, &error), &error, RF_ERROR_FILE_READ);
    assert_error_code(rf_file_read("pointer.png", &content, &error), &error, RF_ERROR_UNSUPPORTED_FORMAT);
    assert_error_code(rf_file_read("sparse", &content, &error), &error, RF_ERROR_LIMIT_EXCEEDED);
    LIST_FREE(content);
}

TEST(write_failures_have_specific_codes) {
    struct rf_error error;
    run_command("mkfifo fifo && touch file");
    assert_error_code(rf_file_write("fifo", "a", 1, &error), &error, RF_ERROR_WOULD_OVERWRITE);
    assert_error_code(rf_file_write("file/child", "a", 1, &error), &error, RF_ERROR_WOULD_OVERWRITE);
    assert_error_code(rf_file_remove(".", &error), &error, RF_ERROR_FILE_WRITE);
    assert_success(rf_file_remove("missing", &error), &error);
}

static void write_atomically(const char *path, char byte, bool commit, bool replace) {
    struct atomic_file file;
    struct rf_error error;
    assert_success(rf_atomic_file_init(&file, path, &error), &error);
    assert_success(rf_atomic_file_write(&file, &byte, 1, &error), &error);
    if (commit)
        assert_success(rf_atomic_file_commit(&file, replace, &error), &error);
    rf_atomic_file_finish(&file);
}

TEST(atomic_file_appears_only_when_committed) {
    write_atomically("a/file", '1', false, true);
    run_command("test -z \"$(ls -A a)\" && ln -s a/file link");
    write_atomically("a/file", '2', true, false);
    write_atomically("a/file", '3', true, false);
    run_command("test $(cat a/file) = 2");
    write_atomically("link", '4', true, true);
    run_command("test $(cat a/file) = 4 && test -L link && test \"$(ls -A a)\" = file");
}

TEST(listing_is_filtered_sorted_and_free_of_cycles) {
    struct string_list names = {};
    struct rf_error error;
    run_command("mkdir -p a/b && touch a/f10.png a/f2.PNG a/f.txt a/b/g.png && ln -s .. a/b/cycle");
    assert_success(rf_directory_list_files("a", (const char *[]){"png", nullptr}, true, &names, &error), &error);
    assert_int_equal(names.count, 3);
    assert_string_equal(names.items[0], "b/g.png");
    assert_string_equal(names.items[1], "f2.PNG");
    assert_string_equal(names.items[2], "f10.png");
    assert_error_code(rf_directory_list_files("missing", nullptr, false, &names, &error), &error,
                      RF_ERROR_FILE_NOT_FOUND);
    run_command("mkfifo a/fifo");
    assert_error_code(rf_directory_list_files("a", nullptr, false, &names, &error), &error, RF_ERROR_FILE_READ);
    rf_string_list_finish(&names);
}

TEST(input_log_detects_a_change_made_before_the_wait) {
    struct rf_error error;
    int log_fd = rf_input_log_create(&error);
    assert_success(log_fd > 0, &error);
    assert_true(rf_input_log_is_empty(log_fd));
    rf_input_log_add_path(log_fd, "scene.lua");
    assert_false(rf_input_log_is_empty(log_fd));
    write_text("scene.lua", "return {}");
    rf_input_log_wait_for_change(log_fd, false);
    assert_true(rf_input_log_is_empty(log_fd));
    close(log_fd);
}

TEST_MAIN(TEST_ENTRY(paths_are_split_and_joined), TEST_ENTRY(path_relations_resolve_symbolic_links),
          TEST_ENTRY(read_failures_have_specific_codes), TEST_ENTRY(write_failures_have_specific_codes),
          TEST_ENTRY(atomic_file_appears_only_when_committed),
          TEST_ENTRY(listing_is_filtered_sorted_and_free_of_cycles),
          TEST_ENTRY(input_log_detects_a_change_made_before_the_wait))
