// Captures programs whose pixels state their clock, input and entropy.
#include <X11/keysym.h>

#include "base/cleanup.h"
#include "capture/capture.h"
#include "capture/display.h"
#include "capture_program.h"
#include "support.h"

static constexpr size_t FRAME_COUNT = 6;

struct recording {
    uint32_t rows[FRAME_COUNT][ROW_COUNT];
    size_t delivered_count;
    struct capture_result result;
};

static void finish_recording(struct recording *recording) {
    rf_capture_result_finish(&recording->result);
}

#define AUTO_RECORDING [[gnu::cleanup(finish_recording)]] struct recording

static bool record_frame(void *context, size_t frame_index, const struct image *image, const char *driver,
                         struct rf_error *error) {
    struct recording *recording = context;
    if (image->width != CAPTURE_PROGRAM_WIDTH || image->height != CAPTURE_PROGRAM_HEIGHT || !*driver)
        return FAIL(error, RF_ERROR_SIZE_MISMATCH, "the frame is %dx%d, from '%s'", image->width, image->height,
                    driver);
    for (size_t row = 0; row < ROW_COUNT; row++)
        recording->rows[frame_index][row] = rf_image_get_packed_rgb(image, (row + 1) * CAPTURE_PROGRAM_WIDTH - 1);
    recording->delivered_count++;
    return true;
}

// Completes `request`, whose default is every frame at 100 frames per second.
static struct recording record_command(char *const *argv, struct capture_request request) {
    static const size_t all_frames[FRAME_COUNT] = {0, 1, 2, 3, 4, 5};
    struct recording recording = {};
    struct rf_error error;
    request.process = (struct process_request){.argv = argv, .timeout_seconds = 120};
    request.frames_per_second = 100;
    request.screen_width = request.screen_height = 400;
    request.frame_indices = request.frame_count ? request.frame_indices : all_frames;
    request.frame_count = request.frame_count ? request.frame_count : FRAME_COUNT;
    request.on_frame = record_frame;
    request.context = &recording;
    assert_success(rf_capture_run(&request, &recording.result, &error), &error);
    return recording;
}

static struct recording record_program(const char *name, const char *api, const char *scenario,
                                       struct capture_request request) {
    AUTO_STRING char *path = rf_string_format("%s/tests/%s", getenv("BUILD"), name);
    return record_command((char *[]){path, (char *)api, (char *)scenario, nullptr}, request);
}

static struct recording record_scenario(const char *api, const char *scenario, struct capture_request request) {
    struct recording recording = record_program("capture_program", api, scenario, request);
    if (recording.result.failure)
        fail_msg("%s %s: %s\n%s", api, scenario, recording.result.failure,
                 rf_string_from_buffer(&recording.result.output));
    return recording;
}

static void expect_row(const struct recording *recording, enum capture_row row, const uint32_t expected[FRAME_COUNT]) {
    for (size_t i = 0; i < FRAME_COUNT; i++)
        assert_int_equal(recording->rows[i][row], expected[i]);
}

static const uint32_t NOMINAL_MILLISECONDS[FRAME_COUNT] = {0, 10, 20, 30, 40, 50};

TEST(every_lookup_of_a_swap_function_is_captured) {
    static const char *const apis[] = {"glx", "glx-dlsym", "glx-proc", "egl", "egl-dlsym", "egl-damage"};
    for (size_t i = 0; i < ARRAY_SIZE(apis); i++) {
        AUTO_RECORDING recording = record_scenario(apis[i], "read-state", (struct capture_request){});
        expect_row(&recording, ROW_FRAME_INDEX, (uint32_t[]){0, 1, 2, 3, 4, 5});
        expect_row(&recording, ROW_MILLISECONDS, NOMINAL_MILLISECONDS);
    }
}

TEST(vulkan_frames_are_captured_at_their_indices) {
    struct capture_request request = {.frame_indices = (size_t[]){1, 2, 5}, .frame_count = 3};
    AUTO_RECORDING recording = record_program("capture_vulkan_program", nullptr, nullptr, request);
    assert_string_equal(recording.result.failure ? recording.result.failure : "", "");
    assert_int_equal(recording.delivered_count, 3);
    expect_row(&recording, 0, (uint32_t[]){0, 0x010AC8, 0x0214C8, 0, 0, 0x0532C8});
}

TEST(one_sleep_in_a_frame_takes_no_time) {
    AUTO_RECORDING recording = record_scenario("glx", "sleep", (struct capture_request){});
    expect_row(&recording, ROW_MILLISECONDS, NOMINAL_MILLISECONDS);
}

TEST(a_loop_that_waits_for_the_clock_reaches_its_deadline) {
    static const char *const scenarios[] = {"busy-loop", "sleep-loop", "poll-loop", "condition-loop"};
    for (size_t i = 0; i < ARRAY_SIZE(scenarios); i++) {
        AUTO_RECORDING recording = record_scenario("glx", scenarios[i], (struct capture_request){});
        expect_row(&recording, ROW_MILLISECONDS, (uint32_t[]){0, 50, 100, 150, 200, 250});
    }
}

TEST(a_background_thread_follows_the_virtual_clock) {
    AUTO_RECORDING recording = record_scenario("glx", "loader", (struct capture_request){});
    expect_row(&recording, ROW_IS_LOADED, (uint32_t[]){0, 0, 0, 0, 1, 1});
    AUTO_RECORDING polling = record_scenario("glx", "poll-loader", (struct capture_request){});
    expect_row(&polling, ROW_MILLISECONDS, (uint32_t[]){40, 50, 60, 70, 80, 90});
}

TEST(joining_a_sleeping_thread_does_not_hang) {
    AUTO_RECORDING recording = record_scenario("glx", "join-loader", (struct capture_request){});
    expect_row(&recording, ROW_MILLISECONDS, NOMINAL_MILLISECONDS);
    assert_int_equal(recording.rows[0][ROW_IS_LOADED], 1);
}

TEST(the_seed_determines_all_entropy) {
    AUTO_RECORDING first = record_scenario("glx", "entropy", (struct capture_request){.seed = 1});
    AUTO_RECORDING second = record_scenario("glx", "entropy", (struct capture_request){.seed = 1});
    AUTO_RECORDING reseeded = record_scenario("glx", "entropy", (struct capture_request){.seed = 2});
    for (int row = ROW_DATE; row < ROW_COUNT; row++) {
        assert_int_equal(first.rows[0][row], second.rows[0][row]);
        assert_int_not_equal(first.rows[0][row], reseeded.rows[0][row]);
    }
}

TEST(input_arrives_before_its_frame) {
    static const char *const events[] = {"1:key_down=Left",  "3:key_up=Left", "4:key=A",
                                         "1:mouse_move=5,7", "2:click=9,3",   "4:click=right"};
    struct capture_request request = {};
    struct rf_error error;
    for (size_t i = 0; i < ARRAY_SIZE(events); i++)
        assert_success(rf_input_event_parse_flag(events[i], &request.input, &error), &error);
    AUTO_RECORDING recording = record_scenario("glx", "", request);
    LIST_FREE(request.input);
    expect_row(&recording, ROW_KEYSYM, (uint32_t[]){0, XK_Left, XK_Left, 0, XK_A, 0});
    expect_row(&recording, ROW_POINTER, (uint32_t[]){0, 0x5007, 0x9003, 0x9003, 0x9003, 0x9003});
    expect_row(&recording, ROW_BUTTON, (uint32_t[]){0, 0, 1, 0, 3, 0});
}

TEST(invalid_input_events_are_rejected) {
    static const struct {
        const char *text;
        enum rf_error_code code;
    } cases[] = {{.text = "key=a", .code = RF_ERROR_INVALID_ARGUMENT},
                 {.text = "0:key=a", .code = RF_ERROR_OUT_OF_RANGE},
                 {.text = "1:keydown=a", .code = RF_ERROR_UNKNOWN_NAME},
                 {.text = "1:key=left", .code = RF_ERROR_UNKNOWN_NAME},
                 {.text = "1:key=", .code = RF_ERROR_UNKNOWN_NAME},
                 {.text = "1:mouse_move=left", .code = RF_ERROR_INVALID_ARGUMENT},
                 {.text = "1:click=40000,1", .code = RF_ERROR_INVALID_ARGUMENT}};
    struct rf_error error;
    for (size_t i = 0; i < ARRAY_SIZE(cases); i++)
        assert_error_code(rf_input_event_parse_flag(cases[i].text, &(struct input_event_list){}, &error), &error,
                          cases[i].code);
}

static void expect_failure(struct recording recording, enum capture_status status, const char *text) {
    assert_int_equal(recording.result.status, status);
    if (!strstr(recording.result.failure, text))
        fail_msg("expected '%s' in '%s'", text, recording.result.failure);
    finish_recording(&recording);
}

TEST(a_program_that_cannot_load_the_library_is_rejected) {
    write_text("static.c", "void _start(void) {}\n");
    run_command(
        "${CC:-cc} -fno-sanitize=all -static -nostdlib static.c -o static && cp /bin/true setuid && chmod u+s setuid");
    expect_failure(record_command((char *[]){(char[]){"./static"}, nullptr}, (struct capture_request){}),
                   CAPTURE_UNSUPPORTED, "statically linked");
    expect_failure(record_command((char *[]){(char[]){"./setuid"}, nullptr}, (struct capture_request){}),
                   CAPTURE_UNSUPPORTED, "setuid");
}

TEST(a_program_with_address_sanitizer_starts) {
    write_text("main.c", "int main(void) { return 5; }\n");
    // A separately installed compiler's runtime is not on the dynamic loader's path.
    run_command("runtime=$(realpath \"$(${CC:-cc} -print-file-name=libasan.so)\") && "
                "${CC:-cc} -fno-sanitize=all -fsanitize=address -Wl,-rpath,\"${runtime%%/*}\" main.c -o sanitized");
    AUTO_RECORDING recording = record_command((char *[]){(char[]){"./sanitized"}, nullptr}, (struct capture_request){});
    assert_int_equal(recording.result.exit_status, 5);
}

TEST(a_program_that_presents_too_few_frames_fails) {
    expect_failure(record_command((char *[]){(char[]){"true"}, nullptr}, (struct capture_request){}),
                   CAPTURE_ENDED_EARLY, "never presented");
    expect_failure(
        record_command((char *[]){(char[]){"yes"}, nullptr}, (struct capture_request){.frame_timeout_seconds = 0.05}),
        CAPTURE_TIMED_OUT, "never presented");
    struct recording recording = record_program("capture_program", "glx", "exit", (struct capture_request){});
    assert_int_equal(recording.result.exit_status, 77);
    expect_failure(recording, CAPTURE_ENDED_EARLY, "presented is 1, and frame 2 was requested");
}

TEST(the_display_needs_its_cookie_and_has_no_file_or_tcp_port) {
    [[gnu::cleanup(rf_display_stop)]] struct display display = {};
    struct rf_error error;
    assert_success(rf_display_start(&display, 200, 200, &error), &error);
    expect_command(77, "", "%s %s \"$BUILD/tests/capture_program\" glx exit", display.display_variable,
                   display.authority_variable);
    expect_command(9, "expected an X display", "DISPLAY=unix/%s XAUTHORITY=none \"$BUILD/tests/capture_program\" glx",
                   display.name);
    run_command("test ! -e /tmp/.X%s-lock && test ! -e /tmp/.X11-unix/X%s", display.name + 1, display.name + 1);
    // Every socket of the server is a Unix socket.
    run_command("inodes=$(readlink /proc/%d/fd/* | sed -n 's/^socket:.\\([0-9]*\\).$/\\1/p'); test -n \"$inodes\" && "
                "for inode in $inodes; do grep -qw $inode /proc/net/unix || exit 1; done",
                display.pid);
}

TEST_MAIN(TEST_ENTRY(every_lookup_of_a_swap_function_is_captured),
          TEST_ENTRY(vulkan_frames_are_captured_at_their_indices), TEST_ENTRY(one_sleep_in_a_frame_takes_no_time),
          TEST_ENTRY(a_loop_that_waits_for_the_clock_reaches_its_deadline),
          TEST_ENTRY(a_background_thread_follows_the_virtual_clock),
          TEST_ENTRY(joining_a_sleeping_thread_does_not_hang), TEST_ENTRY(the_seed_determines_all_entropy),
          TEST_ENTRY(input_arrives_before_its_frame), TEST_ENTRY(invalid_input_events_are_rejected),
          TEST_ENTRY(a_program_that_cannot_load_the_library_is_rejected),
          TEST_ENTRY(a_program_with_address_sanitizer_starts), TEST_ENTRY(a_program_that_presents_too_few_frames_fails),
          TEST_ENTRY(the_display_needs_its_cookie_and_has_no_file_or_tcp_port))
