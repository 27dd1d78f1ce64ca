// Fixtures and assertions for all tests. Each test runs in a new temporary directory, with the three tools on PATH.
// $SOURCE and $BUILD are the roots of the source and build trees. $TEST_DATA_DIR, if set, holds public test files.
#pragma once

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "base/file.h"
#include "base/json.h"
#include "image/image.h"

#define TEST(name) static void name([[maybe_unused]] void **state)
#define TEST_ENTRY(name) cmocka_unit_test_setup_teardown(name, set_up_temp_directory, tear_down_temp_directory)
#define TEST_MAIN(...)                                                                                                 \
    int main(void) {                                                                                                   \
        const struct CMUnitTest tests[] = {__VA_ARGS__};                                                               \
        return cmocka_run_group_tests(tests, nullptr, nullptr) != 0;                                                   \
    }

// The start of a command that renders a small frame.
#define RENDER_SMALL "render-frames --size 64x36 "
// The same with a scene that starts in half the time of the default one. It has the parameter `red`.
#define RENDER_MOVING_BOX RENDER_SMALL "--scene \"$SOURCE/tests/inputs/moving-box.lua\" "
// The start of a command that runs a suite of expensive cases. Its timeout allows for a busy machine. It leaves half of
// the cores to other tests, because concurrent workers compile the same shaders.
#define RUN_LONG_SUITE "render-test --time-limit 900 --jobs $((($(nproc) + 1) / 2)) "

int set_up_temp_directory(void **state);
int tear_down_temp_directory(void **state);

// Asserts that a call returned false and set error->code to `expected_code`. Prints the message on a mismatch.
#define assert_error_code(result, error, expected_code)                                                                \
    check_error_code(result, error, expected_code, __FILE__, __LINE__)
// Asserts that a call returned true. Prints the message otherwise.
#define assert_success(result, error) check_error_code(result, error, RF_OK, __FILE__, __LINE__)
// Asserts that error->message contains `text`.
#define assert_error_mentions(error, text) check_error_message(error, text, __FILE__, __LINE__)
// Asserts that the string `actual` equals `expected`, and frees `actual`.
#define assert_owned_string(actual, expected) check_owned_string(actual, expected, __FILE__, __LINE__)
void check_owned_string(char *actual, const char *expected, const char *file, int line);
void check_error_code(bool result, const struct rf_error *error, enum rf_error_code expected_code, const char *file,
                      int line);
void check_error_message(const struct rf_error *error, const char *text, const char *file, int line);

// Runs a shell command, which must exit with `expected_status` and print `expected_text` on stdout or stderr.
void expect_command(int expected_status, const char *expected_text, const char *format, ...) PRINTF_LIKE(3);
#define run_command(...) expect_command(0, "", __VA_ARGS__)
// Returns the last command's stdout and stderr.
const char *get_command_output(void);
// Returns $TEST_DATA_DIR, or skips the test if it is not set.
const char *require_public_data(void);

// A command that copies example/, and substitutes the installed browser.
#define COPY_EXAMPLES                                                                                                  \
    "cp -r \"$SOURCE/example\" . && sed -i \"s|.chromium.,|'$(\"$SOURCE/scripts/find-browser\")',|\" "                 \
    "example/webgl/suite.lua"
// Skips the test if scripts/find-browser finds no browser.
void require_browser(void);
// Opens `page_path`, which is relative to the working directory, and waits until it logs FINDINGS. The console log must
// contain `text`. Skips the test if there is no browser.
void expect_in_browser(const char *text, const char *page_path);

// Returns the content of a file under tests/inputs. The caller frees it.
struct byte_buffer read_input(const char *input);
// Copies a file under tests/inputs to `path`.
void copy_input(const char *input, const char *path);
// Calls `check_input` with each Lua file in a directory under tests/inputs, and the text after "fails with: " on its
// first line. Returns the file count.
int for_each_input(const char *directory, void (*check_input)(const char *input, const char *message));
void write_text(const char *path, const char *format, ...) PRINTF_LIKE(2);
// Writes `image` as a PNG file without the rendered-frame marker, and frees its pixels.
void write_image(const char *path, struct image image);
struct image read_image(const char *path);
json_t *read_json(const char *path);
// Colors are 0xRRGGBB, and `tolerance` is in 8-bit levels per channel. Row 0 is the top row.
uint32_t read_pixel_color(const char *path, int x, int y);
void expect_color(const char *path, int x, int y, uint32_t color, int tolerance);
// `image` must have float samples.
float get_float_sample(const struct image *image, int x, int y, int channel);
// Writes an uncompressed Radiance HDR file of gray vertical stripes, with mantissa 128 and alternating `exponents`.
void write_panorama(const char *path, int width, int stripe_width, const uint8_t exponents[2]);
// Returns an 8-bit image with gradients, edges and three distinct channels.
struct image create_test_image(int width, int height, int channels);
// Calls `check_row` with the fields of each row of a TSV file under tests/data, except the header. Returns the row
// count.
int for_each_row(const char *table, void (*check_row)(char *const *fields));
