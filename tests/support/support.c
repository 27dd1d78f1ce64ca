#include "support.h"

#include <stdio.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "image/encoder.h"
#include "image/png_decoder.h"

static char command_output[1 << 16];

int set_up_temp_directory(void **state) {
    *state = rf_path_join(getenv("TMPDIR") ? getenv("TMPDIR") : "/tmp", "render-frames-XXXXXX");
    if (!mkdtemp(*state))
        return -1;
    return chdir(*state);
}

int tear_down_temp_directory(void **state) {
    run_command("rm -rf '%s'", (char *)*state);
    free(*state);
    return chdir("/");
}

const char *get_command_output(void) {
    return command_output;
}

void expect_command(int expected_status, const char *expected_text, const char *format, ...) {
    char command[8192] = "exec 2>&1; ";
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(command + strlen(command), sizeof command - strlen(command), format, arguments);
    va_end(arguments);
    FILE *pipe = popen(command, "r");
    if (!pipe)
        abort();
    command_output[fread(command_output, 1, sizeof command_output - 1, pipe)] = 0;
    while (fgetc(pipe) != EOF)
        continue;
    int wait_status = pclose(pipe);
    if (!WIFEXITED(wait_status) || WEXITSTATUS(wait_status) != expected_status ||
        !strstr(command_output, expected_text) || strstr(command_output, "Sanitizer") ||
        strstr(command_output, "runtime error:")) {
        fprintf(stderr, "%s\nexpected exit status %d and '%s' in the output, but got status %d and:\n%s\n", command,
                expected_status, expected_text, WEXITSTATUS(wait_status), command_output);
        fail();
    }
}

void require_browser(void) {
    if (system("\"$SOURCE/scripts/find-browser\" > /dev/null") != 0) {
        print_message("Skipped: no working Chromium or Chrome is on PATH.\n");
        skip();
    }
}

void expect_in_browser(const char *text, const char *page_path) {
    require_browser();
    expect_command(
        0, text,
        "\"$(\"$SOURCE/scripts/find-browser\")\" --headless %s --disable-gpu --disable-background-networking "
        "--allow-file-access-from-files --enable-logging=stderr --user-data-dir=\"$PWD/profile\" "
        "--window-size=1200,900 --remote-debugging-port=0 \"file://$PWD/%s\" 2> log & "
        "for i in $(seq 3000); do grep -q FINDINGS log && break; sleep 0.1; done; kill $!; wait; grep CONSOLE log",
        geteuid() == 0 ? "--no-sandbox" : "", page_path);
}

const char *require_public_data(void) {
    const char *directory = getenv("TEST_DATA_DIR");
    if (!directory || !*directory) {
        print_message("Skipped: TEST_DATA_DIR is not set\n");
        skip();
    }
    return directory;
}

static const char *get_error_code_name(enum rf_error_code code) {
#define NAME_CASE(enumerator, value, description)                                                                      \
    case enumerator:                                                                                                   \
        return #enumerator;
    switch (code) { RF_ERROR_CODES(NAME_CASE) }
    return "an invalid code";
}

void check_error_code(bool result, const struct rf_error *error, enum rf_error_code expected_code, const char *file,
                      int line) {
    if (result == (expected_code == RF_OK) && (result || error->code == expected_code))
        return;
    if (result)
        print_error("expected %s, but the call succeeded\n", get_error_code_name(expected_code));
    else
        print_error("expected %s, but the call failed with %s: %s\n", get_error_code_name(expected_code),
                    get_error_code_name(error->code), error->message);
    _fail(file, line);
}

void check_error_message(const struct rf_error *error, const char *text, const char *file, int line) {
    if (strstr(error->message, text))
        return;
    print_error("expected '%s' in the message: %s\n", text, error->message);
    _fail(file, line);
}

void check_owned_string(char *actual, const char *expected, const char *file, int line) {
    _assert_string_equal(actual ? actual : "(null)", expected, file, line);
    free(actual);
}

void write_text(const char *path, const char *format, ...) {
    char text[8192];
    struct rf_error error;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    assert_success(rf_file_write(path, text, strlen(text), &error), &error);
}

struct byte_buffer read_input(const char *input) {
    struct byte_buffer content = {};
    struct rf_error error;
    char *path = rf_string_format("%s/tests/inputs/%s", getenv("SOURCE"), input);
    assert_success(rf_file_read(path, &content, &error), &error);
    free(path);
    return content;
}

void copy_input(const char *input, const char *path) {
    struct byte_buffer content = read_input(input);
    struct rf_error error;
    assert_success(rf_file_write(path, content.items, content.count, &error), &error);
    LIST_FREE(content);
}

int for_each_input(const char *directory, void (*check_input)(const char *input, const char *message)) {
    static const char marker[] = "fails with: ";
    struct string_list names = {};
    struct rf_error error;
    char *path = rf_string_format("%s/tests/inputs/%s", getenv("SOURCE"), directory);
    assert_success(rf_directory_list_files(path, (const char *const[]){"lua", nullptr}, false, &names, &error), &error);
    LIST_FOR_EACH (name, names) {
        char *input = rf_path_join(directory, *name);
        struct byte_buffer content = read_input(input);
        char *rest = strstr(rf_string_from_buffer(&content), marker) + strlen(marker);
        check_input(input, strsep(&rest, "\n"));
        LIST_FREE(content);
        free(input);
    }
    int count = (int)names.count;
    rf_string_list_finish(&names);
    free(path);
    return count;
}

void write_image(const char *path, struct image image) {
    struct byte_buffer file = {};
    struct rf_error error;
    rf_png_encode_max_compression(&image, &file);
    assert_success(rf_file_write(path, file.items, file.count, &error), &error);
    LIST_FREE(file);
    rf_image_finish(&image);
}

struct image read_image(const char *path) {
    struct image image;
    struct rf_error error;
    assert_success(rf_png_decode_file(path, &image, &error), &error);
    return image;
}

json_t *read_json(const char *path) {
    json_t *json = json_load_file(path, 0, nullptr);
    assert_non_null(json);
    return json;
}

uint32_t read_pixel_color(const char *path, int x, int y) {
    struct image image = read_image(path);
    rf_image_convert_sample_type(&image, RF_SAMPLE_U8);
    uint32_t color = rf_image_get_packed_rgb(&image, (size_t)y * (size_t)image.width + (size_t)x);
    rf_image_finish(&image);
    return color;
}

void expect_color(const char *path, int x, int y, uint32_t color, int tolerance) {
    uint32_t actual_color = read_pixel_color(path, x, y);
    for (int shift = 0; shift < 24; shift += 8)
        if (abs((int)(actual_color >> shift & 255) - (int)(color >> shift & 255)) > tolerance)
            fail_msg("%s at (%d, %d) is %06x; expected %06x", path, x, y, actual_color, color);
}

struct image create_test_image(int width, int height, int channels) {
    struct image image;
    rf_image_init(&image, width, height, channels);
    for (int y = 0; y < height; y++)
        for (int x = 0; x < width; x++) {
            bool is_inside = (x - 20) * (x - 20) + (y - 14) * (y - 14) < 90 || (x > 40 && x < 50 && y > 20);
            const uint8_t pixel[4] = {(uint8_t)(40 + x % 128), (uint8_t)(is_inside ? 200 : 60 + y % 64),
                                      is_inside ? 30 : 150, 255};
            memcpy(rf_image_get_pixel(&image, x, y), pixel, (size_t)channels);
        }
    return image;
}

int for_each_row(const char *table, void (*check_row)(char *const *fields)) {
    char line[256], *fields[8], *path = rf_string_format("%s/tests/data/%s", getenv("SOURCE"), table);
    FILE *file = fopen(path, "r");
    int row_count = -1;
    if (!file)
        abort();
    for (char *rest; (rest = fgets(line, sizeof line, file));) {
        for (size_t i = 0; i < ARRAY_SIZE(fields); i++)
            fields[i] = strsep(&rest, "\t");
        if (++row_count)
            check_row(fields);
    }
    fclose(file);
    free(path);
    return row_count;
}

float get_float_sample(const struct image *image, int x, int y, int channel) {
    return image->pixels_f32[(y * image->width + x) * image->channel_count + channel];
}

void write_panorama(const char *path, int width, int stripe_width, const uint8_t exponents[2]) {
    struct byte_buffer file = {};
    rf_string_append_format(&file, "#?RADIANCE\nFORMAT=32-bit_rle_rgbe\n\n-Y %d +X %d\n", width / 2, width);
    for (int i = 0; i < width * width / 2; i++)
        rf_byte_buffer_append(&file, (uint8_t[]){128, 128, 128, exponents[i / stripe_width % 2]}, 4);
    assert_true(rf_file_write(path, file.items, file.count, &(struct rf_error){}));
    LIST_FREE(file);
}
