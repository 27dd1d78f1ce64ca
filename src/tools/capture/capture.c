#include "capture/capture.h"

#include <errno.h>
#include <poll.h>
#include <stdio.h>
#include <sys/personality.h>
#include <unistd.h>

#include "base/cleanup.h"
#include "base/file.h"
#include "base/system.h"
#include "capture/input_injector.h"
#include "capture/pixel_buffer.h"
#include "capture/preload.h"
#include "capture/protocol.h"
#include "options/device.h"

// The program has no sound device, Wayland compositor or input method, and its time zone is the same on every machine.
static const char *const DEFAULT_VARIABLES[] = {
    "TZ=UTC",          "SDL_AUDIODRIVER=dummy", "ALSOFT_DRIVERS=null", "WAYLAND_DISPLAY", "XDG_SESSION_TYPE=x11",
    "SDL_VIDEODRIVER", "XMODIFIERS=@im=none"};

struct capture {
    const struct capture_request *request;
    struct capture_result *result;
    struct rf_error *error;
    bool has_error;
    struct display display;
    struct input_injector injector;
    int library_directory_fd, listener_fd, connection_fd;
    char socket_name[32];
    size_t presented_count, delivered_count;
    double deadline_seconds, frame_deadline_seconds;
    struct capture_frame_header header;
    struct pixel_buffer pixel_buffer;
    struct image image;
};

static void finish_capture(struct capture *capture) {
    rf_file_close_descriptor(&capture->library_directory_fd);
    rf_file_close_descriptor(&capture->listener_fd);
    rf_file_close_descriptor(&capture->connection_fd);
    rf_input_injector_finish(&capture->injector);
    rf_display_stop(&capture->display);
    rf_pixel_buffer_finish(&capture->pixel_buffer);
    rf_image_finish(&capture->image);
}

static bool create_listener(struct capture *capture, struct rf_error *error) {
    struct sockaddr_un address;
    snprintf(capture->socket_name, sizeof capture->socket_name, "render-frames%s", capture->display.name);
    socklen_t length = rf_capture_make_socket_address(capture->socket_name, &address);
    capture->listener_fd = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
    if (capture->listener_fd < 0 || bind(capture->listener_fd, (struct sockaddr *)&address, length) != 0 ||
        listen(capture->listener_fd, SOMAXCONN) != 0)
        return FAIL(error, RF_ERROR_SYSTEM, "cannot create the capture socket: %s", strerror(errno));
    return true;
}

// Returns false if no connection from this user is pending.
static bool accept_connection(struct capture *capture) {
    rf_file_close_descriptor(&capture->connection_fd);
    capture->connection_fd = accept4(capture->listener_fd, nullptr, nullptr, SOCK_CLOEXEC);
    struct ucred peer = {};
    if (capture->connection_fd >= 0 &&
        (getsockopt(capture->connection_fd, SOL_SOCKET, SO_PEERCRED, &peer, &(socklen_t){sizeof peer}) != 0 ||
         peer.uid != geteuid()))
        rf_file_close_descriptor(&capture->connection_fd);
    return capture->connection_fd >= 0;
}

static void send_byte(const struct capture *capture, bool value) {
    send(capture->connection_fd, &value, 1, MSG_NOSIGNAL); // the program's exit is detected separately
}

static void restart_frame_timeout(struct capture *capture) {
    double timeout = capture->request->frame_timeout_seconds;
    capture->frame_deadline_seconds =
        MIN(timeout > 0 ? rf_system_get_monotonic_seconds() + timeout : INFINITY, capture->deadline_seconds);
}

static bool has_timed_out(const struct capture *capture) {
    return rf_system_get_monotonic_seconds() >= capture->frame_deadline_seconds;
}

// Returns false if the program ends or times out first.
static bool receive_bytes(const struct capture *capture, void *data, size_t size) {
    constexpr int POLL_TIMEOUT_MILLISECONDS = 100;
    for (size_t offset = 0; offset < size;) {
        ssize_t count = recv(capture->connection_fd, (char *)data + offset, size - offset, MSG_DONTWAIT);
        if (count > 0)
            offset += (size_t)count;
        else if (count == 0 || errno != EAGAIN || has_timed_out(capture))
            return false;
        else
            poll(&(struct pollfd){.fd = capture->connection_fd, .events = POLLIN}, 1, POLL_TIMEOUT_MILLISECONDS);
    }
    return true;
}

// Sets header->failure if the frame is unusable. Returns false if the program ends or times out.
static bool receive_frame(struct capture *capture, bool needs_pixels) {
    struct capture_frame_header *header = &capture->header;
    if (needs_pixels)
        rf_pixel_buffer_send(&capture->pixel_buffer, capture->connection_fd);
    else
        send_byte(capture, false);
    if (!receive_bytes(capture, header, sizeof *header))
        return false;
    header->driver[sizeof header->driver - 1] = header->failure[sizeof header->failure - 1] = 0;
    if (!needs_pixels || header->failure[0])
        return true;
    if (!rf_image_check_size(header->width, header->height, &(struct rf_error){})) {
        snprintf(header->failure, sizeof header->failure, "its size is %ux%u; each dimension must be from 1 to %d",
                 header->width, header->height, MAX_IMAGE_DIMENSION);
        return true;
    }
    if (!rf_pixel_buffer_map(&capture->pixel_buffer, header))
        snprintf(header->failure, sizeof header->failure, "its %ux%u pixels are not in the shared memory",
                 header->width, header->height);
    return true;
}

static bool deliver_frame(struct capture *capture, size_t frame_index) {
    const struct capture_request *request = capture->request;
    rf_pixel_buffer_convert(&capture->pixel_buffer, &capture->header, &capture->image);
    capture->delivered_count++;
    return request->on_frame(request->context, frame_index, &capture->image, capture->header.driver, capture->error);
}

static void set_failure(struct capture_result *result, enum capture_status status, char *failure) {
    result->status = status;
    result->failure = failure;
}

// Returns false if the program must end. The frame is delivered while the program renders the next one.
static bool serve_frame(struct capture *capture) {
    const struct capture_request *request = capture->request;
    size_t frame_index = capture->presented_count;
    bool is_requested = request->frame_indices[capture->delivered_count] == frame_index;
    if (!receive_frame(capture, is_requested))
        return true;
    if (capture->header.failure[0]) {
        set_failure(
            capture->result, CAPTURE_UNSUPPORTED,
            rf_string_format("presented frame %zu, which cannot be read: %s", frame_index, capture->header.failure));
        send_byte(capture, false);
        return false;
    }
    capture->presented_count++;
    bool is_last = frame_index == request->frame_indices[request->frame_count - 1];
    capture->has_error =
        !is_last && !rf_input_injector_send_events(&capture->injector, frame_index + 1, capture->error);
    send_byte(capture, !is_last && !capture->has_error);
    if (is_requested && !capture->has_error)
        capture->has_error = !deliver_frame(capture, frame_index);
    restart_frame_timeout(capture);
    return !is_last && !capture->has_error;
}

static bool poll_program(void *context) {
    struct capture *capture = context;
    if (accept_connection(capture) && !serve_frame(capture))
        return false;
    return !has_timed_out(capture);
}

static void build_environment(const struct capture *capture, struct string_list *variables) {
    const struct capture_request *request = capture->request;
    for (size_t i = 0; i < ARRAY_SIZE(DEFAULT_VARIABLES); i++)
        rf_string_list_append(variables, DEFAULT_VARIABLES[i]);
    rf_device_append_software_overrides(variables);
    for (const char *const *override = request->process.environment_overrides; override && *override; override++)
        rf_string_list_append(variables, *override);
    [[gnu::cleanup(rf_string_list_finish)]] struct string_list preload_variables = {};
    rf_preload_append_variables(capture->library_directory_fd, (const char *const *)rf_string_list_get_argv(variables),
                                &preload_variables);
    LIST_FOR_EACH (variable, preload_variables)
        rf_string_list_append(variables, *variable);
    rf_string_list_append(variables, capture->display.display_variable);
    rf_string_list_append(variables, capture->display.authority_variable);
    // Rounded up, so that a program that truncates the time sees a whole second after `frames_per_second` frames.
    LIST_PUSH(*variables, rf_string_format(CAPTURE_VARIABLE "=%d,%.0f,%s", request->seed,
                                           ceil(1e9 / request->frames_per_second), capture->socket_name));
}

// `exit_description` is the result of rf_process_run.
static void describe_incomplete_run(const struct capture *capture, const char *exit_description) {
    const struct capture_request *request = capture->request;
    struct capture_result *result = capture->result;
    bool is_timeout = has_timed_out(capture);
    struct byte_buffer text = {};
    if (is_timeout)
        rf_string_append_format(&text, "timed out after %g s",
                                capture->frame_deadline_seconds < capture->deadline_seconds
                                    ? request->frame_timeout_seconds
                                    : request->process.timeout_seconds);
    else
        rf_string_append_format(&text, "%s", exit_description ? exit_description : "exited with status 0");
    if (capture->presented_count)
        rf_string_append_format(&text, "; the last frame that it presented is %zu, and frame %zu was requested",
                                capture->presented_count - 1, request->frame_indices[capture->delivered_count]);
    else if (is_timeout || !exit_description)
        rf_string_append_format(&text, " and never presented a frame; it must call glXSwapBuffers, eglSwapBuffers or "
                                       "vkQueuePresentKHR, be dynamically linked, and inherit LD_PRELOAD");
    else if (result->exit_status >= 0)
        rf_string_append_format(&text, " and never presented a frame");
    if (is_timeout)
        result->exit_status = -1;
    set_failure(result, is_timeout ? CAPTURE_TIMED_OUT : CAPTURE_ENDED_EARLY, (char *)text.items);
}

static void run_program(struct capture *capture) {
    [[gnu::cleanup(rf_string_list_finish)]] struct string_list variables = {};
    build_environment(capture, &variables);
    struct process_request process = capture->request->process;
    process.environment_overrides = (const char *const *)rf_string_list_get_argv(&variables);
    process.exit_status = &capture->result->exit_status;
    process.on_poll = poll_program;
    process.context = capture;
    process.watched_fd = capture->listener_fd;
    capture->deadline_seconds = rf_system_get_monotonic_seconds() + process.timeout_seconds;
    restart_frame_timeout(capture);
    // Addresses are a source of entropy too. The program inherits this setting, which a seccomp filter may refuse.
    unsigned long persona = (unsigned long)personality(0xFFFFFFFF);
    personality(persona | ADDR_NO_RANDOMIZE);
    AUTO_STRING char *exit_description = rf_process_run(&process, &capture->result->output);
    personality(persona);
    if (capture->delivered_count == capture->request->frame_count || capture->has_error || capture->result->failure)
        capture->result->exit_status = -1;
    else
        describe_incomplete_run(capture, exit_description);
}

static bool check_input_frames(const struct capture_request *request, struct rf_error *error) {
    size_t last_frame_index = request->frame_indices[request->frame_count - 1];
    LIST_FOR_EACH (event, request->input)
        if ((size_t)event->frame_index > last_frame_index)
            return FAIL(error, RF_ERROR_OUT_OF_RANGE,
                        "the input at frame %d follows the last captured frame, %zu; capture a later frame",
                        event->frame_index, last_frame_index);
    return true;
}

bool rf_capture_run(const struct capture_request *request, struct capture_result *result, struct rf_error *error) {
    *result = (struct capture_result){.exit_status = -1};
    char *failure = rf_preload_check_program(request->process.argv[0], request->process.working_directory);
    if (failure) {
        set_failure(result, CAPTURE_UNSUPPORTED, failure);
        return true;
    }
    [[gnu::cleanup(finish_capture)]] struct capture capture = {.request = request,
                                                               .result = result,
                                                               .error = error,
                                                               .library_directory_fd = rf_preload_open_directory(error),
                                                               .listener_fd = -1,
                                                               .connection_fd = -1};
    if (capture.library_directory_fd < 0 || !check_input_frames(request, error))
        return false;
    if (!rf_display_start(&capture.display, request->screen_width, request->screen_height, error))
        return false;
    if (!rf_input_injector_init(&capture.injector, &capture.display, request->input, error) ||
        !create_listener(&capture, error))
        return false;
    if (!rf_pixel_buffer_init(&capture.pixel_buffer, error))
        return false;
    run_program(&capture);
    return !capture.has_error;
}

void rf_capture_result_finish(struct capture_result *result) {
    free(result->failure);
    LIST_FREE(result->output);
    *result = (struct capture_result){};
}
