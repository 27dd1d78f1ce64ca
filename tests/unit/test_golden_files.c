// The golden file format, golden directories, object maps and image sources.
#include "support.h"

#include <limits.h>
#include <unistd.h>

#include "base/cleanup.h"
#include "suite/golden.h"
#include "suite/golden_directory.h"
#include "suite/source_cache.h"
#include "suite/test_case.h"

// An 8x1 id pass: "left" in pixels 0 and 1, "right" in pixels 2 to 5, and the sky in the others.
static struct object_map create_object_map(void) {
    static constexpr uint8_t IDS[8] = {1, 1, 2, 2, 2, 2, 0, 0};
    struct object_map map = {};
    rf_image_init(&map.ids, 8, 1, 3);
    for (int x = 0; x < 8; x++)
        memcpy(rf_image_get_pixel(&map.ids, x, 0), (uint8_t[]){0, 0, IDS[x]}, 3);
    LIST_PUSH(map.names, (struct object_name){.id = 1, .name = rf_string_duplicate("left")});
    LIST_PUSH(map.names, (struct object_name){.id = 2, .name = rf_string_duplicate("right")});
    return map;
}

static void write_golden(const char *path, const char *suite_path) {
    struct rf_error error;
    AUTO_BUFFER struct byte_buffer file = {};
    struct image image = create_test_image(8, 1, 3);
    rf_golden_encode(&file, &image, &(struct object_map){}, suite_path, nullptr);
    rf_image_finish(&image);
    assert_success(rf_file_write(path, file.items, file.count, &error), &error);
}

TEST(metadata_and_object_map_round_trip) {
    [[gnu::cleanup(rf_object_map_finish)]] struct object_map map = create_object_map(), decoded = {};
    [[gnu::cleanup(rf_image_finish)]] struct image image = create_test_image(8, 1, 3);
    [[gnu::cleanup(rf_golden_metadata_finish)]] struct golden_metadata metadata = {};
    AUTO_BUFFER struct byte_buffer file = {};
    assert_false(rf_golden_read_metadata(&file, &metadata));
    rf_golden_encode(&file, &image, &map, "s.lua", "llvmpipe");
    assert_true(rf_golden_read_metadata(&file, &metadata));
    assert_string_equal(metadata.suite_path, "s.lua");
    assert_string_equal(metadata.driver, "llvmpipe");
    assert_string_equal(metadata.release, VERSION);
    rf_golden_read_object_map(&file, &decoded);
    assert_memory_equal(decoded.ids.pixels, map.ids.pixels, 24);
    assert_int_equal(decoded.names.count, 2);
    assert_int_equal(decoded.names.items[1].id, 2);
    assert_string_equal(decoded.names.items[1].name, "right");
}

TEST(objects_are_ranked_by_changed_fraction) {
    [[gnu::cleanup(rf_object_map_finish)]] struct object_map map = create_object_map();
    AUTO_BUFFER struct byte_buffer text = {};
    const struct image difference_map = {
        .width = 8, .height = 1, .channel_count = 1, .pixels = (uint8_t[]){9, 0, 9, 9, 9, 0, 2, 2}};
    [[gnu::cleanup(rf_string_list_finish)]] struct string_list names = {};
    rf_object_map_describe_changes(&text, &(struct object_map){}, &map, &difference_map, &names);
    assert_int_equal(names.count, 2);
    assert_string_equal(rf_string_from_buffer(&text), "right (75%), left (50%)");
}

TEST(owner_follows_from_metadata) {
    struct rf_error error;
    write_text("s.lua", "-- suite");
    write_text("linked.lua", "-- suite");
    write_text("separate.lua", "-- suite");
    write_golden("s-goldens/self.png", "s.lua");
    write_golden("s-goldens/renamed.png", "removed.lua");
    write_golden("s-goldens/linked.png", "linked.lua");
    write_golden("s-goldens/copied.png", "separate.lua");
    write_image("s-goldens/plain.png", create_test_image(8, 8, 3));
    assert_int_equal(symlink("s-goldens", "linked-goldens"), 0);
    assert_int_equal(symlink("../s.lua", "s-goldens/link.png"), 0);
    [[gnu::cleanup(rf_golden_directory_finish)]] struct golden_directory directory;
    rf_golden_directory_init(&directory, "s.lua", nullptr);
    assert_int_equal(rf_golden_directory_get_owner(&directory, "self.png"), GOLDEN_OWNER_SELF);
    assert_int_equal(rf_golden_directory_get_owner(&directory, "renamed.png"), GOLDEN_OWNER_SELF);
    assert_int_equal(rf_golden_directory_get_owner(&directory, "linked.png"), GOLDEN_OWNER_OTHER);
    assert_int_equal(rf_golden_directory_get_owner(&directory, "copied.png"), GOLDEN_OWNER_NONE);
    assert_int_equal(rf_golden_directory_get_owner(&directory, "plain.png"), GOLDEN_OWNER_NONE);
    assert_success(rf_golden_directory_check_writable(&directory, "self.png", &error), &error);
    assert_error_code(rf_golden_directory_check_writable(&directory, "linked.png", &error), &error,
                      RF_ERROR_WOULD_OVERWRITE);
    assert_error_code(rf_golden_directory_check_writable(&directory, "link.png", &error), &error,
                      RF_ERROR_WOULD_OVERWRITE);
}

TEST(long_file_names_are_truncated_and_distinct) {
    AUTO_STRING char *first_stem = rf_string_format("%0300d", 1), *second_stem = rf_string_format("%0300d", 2);
    AUTO_STRING char *first = rf_golden_format_file_name(first_stem, ".png");
    AUTO_STRING char *second = rf_golden_format_file_name(second_stem, ".png");
    assert_true(strlen(first) <= NAME_MAX);
    assert_string_not_equal(first, second);
    assert_owned_string(rf_golden_format_file_name("short", ".png"), "short.png");
}

TEST(command_runs_once_and_its_output_is_removed) {
    struct rf_error error;
    const struct image_source source = {
        .command = {.items = (char *[]){(char[]){"cp"}, (char[]){"{folder}/a.png"}, (char[]){"{out}"}}, .count = 3}};
    write_image("a.png", create_test_image(8, 8, 3));
    [[gnu::cleanup(rf_source_cache_finish)]] struct source_cache cache;
    rf_source_cache_init(&cache, &(struct suite_request){});
    assert_error_code(rf_source_cache_get(&cache, &source, false, &error), &error, RF_ERROR_NOT_PERMITTED);
    rf_source_cache_clear(&cache);
    cache.allows_commands = true;
    const struct source_output *output = rf_source_cache_get(&cache, &source, false, &error);
    assert_success(output, &error);
    assert_true(rf_string_list_contains(&output->image_names, "a.png"));
    assert_ptr_equal(rf_source_cache_get(&cache, &source, false, &error), output);
    assert_ptr_not_equal(rf_source_cache_get(&cache, &source, true, &error), output);
    AUTO_STRING char *directory = rf_string_duplicate(output->directory);
    rf_source_cache_clear(&cache);
    assert_false(rf_path_exists(directory));
}

TEST_MAIN(TEST_ENTRY(metadata_and_object_map_round_trip), TEST_ENTRY(objects_are_ranked_by_changed_fraction),
          TEST_ENTRY(owner_follows_from_metadata), TEST_ENTRY(long_file_names_are_truncated_and_distinct),
          TEST_ENTRY(command_runs_once_and_its_output_is_removed))
