#include "sequence/render_server.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#include "base/file.h"
#include "base/system.h"
#include "gpu/timer.h"
#include "process/worker_pool.h"
#include "shot/frame.h"

static constexpr char TIMER_VARIABLE[] = "RENDER_FRAMES_DEVICE_TIMER";
static constexpr size_t NO_REQUEST = SIZE_MAX;

enum pipe_end : int { READ_END, WRITE_END };

struct shared_state {
    atomic_size_t client_count; // that have claimed a client index
    char driver[sizeof(struct gpu_context){}.driver_description];
    struct rf_error error;        // valid once the reply pipes are closed
    alignas(64) uint8_t pixels[]; // one frame for each client
};

// Smaller than PIPE_BUF, so the requests of different clients never interleave.
struct frame_request {
    size_t index, client_index;
};

struct render_server {
    struct render_server_desc desc;
    struct image layout; // of a frame, without pixels
    struct shared_state *shared;
    pid_t supervisor_pid;
    int request_pipe[2], reply_pipes[MAX_RENDER_CLIENTS][2]; // -1 when closed
    size_t client_index;                                     // in a client, once has_client_index is set
    bool has_client_index;
};

// The state of the rendering process.
struct server_loop {
    const struct render_server *server;
    struct watchdog *watchdog;
    struct gpu_context context;
    struct accumulator accumulator;
    bool overlaps_frames, measures_device_time;
    struct device_timer timer;
    size_t requested_indices[MAX_RENDER_CLIENTS]; // by client
    size_t next_index;                            // no earlier frame remains to be delivered
    size_t pending_count;                         // frames that are submitted, and not yet delivered
};

static size_t get_frame_size(const struct render_server *server) {
    return rf_image_get_sample_count(&server->layout) << server->layout.type;
}

static size_t get_shared_size(const struct render_server *server) {
    return sizeof *server->shared + (size_t)server->desc.client_count * get_frame_size(server);
}

static uint8_t *get_client_pixels(const struct render_server *server, size_t client_index) {
    return server->shared->pixels + client_index * get_frame_size(server);
}

// Returns the first frame from `index` on that is not skipped, or frame_count.
static size_t find_required_frame(const struct render_server_desc *desc, size_t index) {
    while (index < desc->frame_count && desc->is_skipped[index])
        index++;
    return index;
}

static bool wait_for_request(struct server_loop *loop, size_t index, size_t *client_index, struct rf_error *error) {
    for (;;) {
        for (*client_index = 0; *client_index < MAX_RENDER_CLIENTS; ++*client_index)
            if (loop->requested_indices[*client_index] == index)
                return true;
        struct frame_request request;
        if (!rf_file_read_all(loop->server->request_pipe[READ_END], &request, sizeof request))
            return FAIL(error, RF_ERROR_SUBPROCESS, "no worker is left to encode frame %zu", index);
        loop->requested_indices[request.client_index] = request.index;
    }
}

// Collects the next frame, or renders it if frames do not overlap, into the memory of the client that requests it.
static bool deliver_next_frame(struct server_loop *loop, struct rf_error *error) {
    const struct render_server *server = loop->server;
    const struct render_server_desc *desc = &server->desc;
    size_t index = find_required_frame(desc, loop->next_index), client_index = 0;
    if (!wait_for_request(loop, index, &client_index, error))
        return false;
    struct image image = server->layout;
    image.pixels = get_client_pixels(server, client_index);
    double time = desc->get_time(desc->context, index);
    bool ok =
        loop->overlaps_frames
            ? rf_frame_collect(&loop->accumulator, desc->shot, time, loop->watchdog, &image, error)
            : rf_frame_render(&loop->accumulator, &loop->context, desc->shot, time, loop->watchdog, &image, error);
    if (!ok)
        return false;
    loop->next_index = index + 1;
    loop->pending_count--;
    if (!rf_file_write_all(server->reply_pipes[client_index][WRITE_END], "", 1))
        return FAIL(error, RF_ERROR_SUBPROCESS, "cannot send frame %zu to its worker: %s", index, strerror(errno));
    return true;
}

static bool deliver_frames(struct server_loop *loop, size_t max_pending_count, struct rf_error *error) {
    while (loop->pending_count > max_pending_count)
        if (!deliver_next_frame(loop, error))
            return false;
    return true;
}

static bool submit_frame(struct server_loop *loop, size_t index, struct rf_error *error) {
    const struct render_server_desc *desc = &loop->server->desc;
    if (loop->measures_device_time)
        rf_device_timer_begin_interval(&loop->timer);
    bool ok = rf_frame_submit(&loop->accumulator, &loop->context, desc->shot, desc->get_time(desc->context, index),
                              loop->watchdog, error);
    if (loop->measures_device_time)
        rf_device_timer_end_interval();
    return ok;
}

static bool serve_frames(struct server_loop *loop, struct rf_error *error) {
    const struct render_server_desc *desc = &loop->server->desc;
    for (size_t index = 0; (index = find_required_frame(desc, index)) < desc->frame_count; index++) {
        if (loop->overlaps_frames && !submit_frame(loop, index, error)) {
            (void)deliver_frames(loop, 0, error); // the earlier frames are valid, and their error takes precedence
            return false;
        }
        loop->pending_count++;
        if (!deliver_frames(loop, loop->overlaps_frames ? MAX_PENDING_FRAMES - 1 : 0, error))
            return false;
    }
    return deliver_frames(loop, 0, error);
}

static void print_device_time(struct server_loop *loop, double elapsed_seconds) {
    if (!loop->measures_device_time) {
        fprintf(stderr, "%s: needs GL_EXT_disjoint_timer_query, and frames of a single render\n", TIMER_VARIABLE);
        return;
    }
    size_t frame_count = loop->timer.queries.count;
    fprintf(stderr, "%zu frames in %.3f s: device time %.3f s, CPU time of the rendering process %.3f s\n", frame_count,
            elapsed_seconds, rf_device_timer_finish(&loop->timer), (double)clock() / CLOCKS_PER_SEC);
}

// The process exits afterward, which releases the context.
static bool run_server(void *context, size_t, struct watchdog *watchdog, struct byte_buffer *, struct rf_error *error) {
    const struct render_server *server = context;
    struct server_loop loop = {.server = server, .watchdog = watchdog};
    if (find_required_frame(&server->desc, 0) == server->desc.frame_count)
        return true;
    if (!rf_device_create_context(&loop.context, server->desc.device, error))
        return false;
    memcpy(server->shared->driver, loop.context.driver_description, sizeof server->shared->driver);
    for (int i = 0; i < MAX_RENDER_CLIENTS; i++)
        loop.requested_indices[i] = NO_REQUEST;
    bool prints_device_time = getenv(TIMER_VARIABLE) != nullptr;
    loop.overlaps_frames = rf_frame_can_overlap(&loop.accumulator, &loop.context, server->desc.shot);
    loop.measures_device_time = prints_device_time && loop.overlaps_frames && loop.context.has_timer_queries;
    double start_seconds = rf_system_get_monotonic_seconds();
    if (!serve_frames(&loop, error))
        return false;
    if (prints_device_time)
        print_device_time(&loop, rf_system_get_monotonic_seconds() - start_seconds);
    return true;
}

static bool supervise_server(void *server, struct rf_error *error) {
    struct byte_buffer result = {};
    bool ok = rf_pool_run_single_task(run_server, server, &result, error);
    LIST_FREE(result);
    return ok;
}

// Closes the ends that the server uses, or those that the clients use.
static void close_pipe_ends(struct render_server *server, bool is_server_side) {
    rf_file_close_descriptor(&server->request_pipe[is_server_side ? READ_END : WRITE_END]);
    for (int i = 0; i < server->desc.client_count; i++)
        rf_file_close_descriptor(&server->reply_pipes[i][is_server_side ? WRITE_END : READ_END]);
}

// Exiting closes the reply pipes, which makes the clients read the error.
[[noreturn]] static void run_supervisor_process(struct render_server *server) {
    struct rf_error error;
    close_pipe_ends(server, false);
    if (!rf_memory_run_guarded(supervise_server, server, &error))
        server->shared->error = error;
    _exit(0);
}

// Sets errno on failure.
static bool create_channels(struct render_server *server) {
    memset(server->request_pipe, -1, sizeof server->request_pipe);
    memset(server->reply_pipes, -1, sizeof server->reply_pipes);
    void *memory = mmap(nullptr, get_shared_size(server), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (memory == MAP_FAILED)
        return false;
    server->shared = memory;
    rf_error_set(&server->shared->error, RF_ERROR_SUBPROCESS,
                 "the rendering process was killed; if memory ran out, use fewer --jobs");
    for (int i = 0; i < server->desc.client_count; i++)
        if (pipe2(server->reply_pipes[i], O_CLOEXEC) != 0)
            return false;
    return pipe2(server->request_pipe, O_CLOEXEC) == 0;
}

struct render_server *rf_render_server_start(struct render_server_desc desc, struct rf_error *error) {
    const struct shot *shot = desc.shot;
    struct render_server *server = rf_memory_alloc_zeroed(1, sizeof *server);
    server->desc = desc;
    server->layout = (struct image){.width = shot->options->size.width,
                                    .height = shot->options->size.height,
                                    .channel_count = shot->settings.transparent ? 4 : 3,
                                    .type = rf_renderer_get_sample_type(&shot->settings.frame)};
    server->supervisor_pid = create_channels(server) ? rf_pool_fork_child() : -1;
    if (server->supervisor_pid == 0)
        run_supervisor_process(server);
    if (server->supervisor_pid < 0) {
        rf_error_set(error, RF_ERROR_SYSTEM, "cannot start the rendering process for %d workers: %s; use fewer --jobs",
                     desc.client_count, strerror(errno));
        rf_render_server_stop(server, false);
        return nullptr;
    }
    close_pipe_ends(server, true);
    return server;
}

bool rf_render_server_fetch_frame(struct render_server *server, size_t index, struct image *image,
                                  struct rf_error *error) {
    if (!server->has_client_index)
        server->client_index = atomic_fetch_add(&server->shared->client_count, 1);
    server->has_client_index = true;
    if (server->client_index >= (size_t)server->desc.client_count) // this process replaces a client
        return FAIL(error, RF_ERROR_SUBPROCESS, "a worker was killed; if memory ran out, use fewer --jobs");
    const struct image *layout = &server->layout;
    if (!image->pixels)
        rf_image_init_with_type(image, layout->width, layout->height, layout->channel_count, layout->type);
    struct frame_request request = {.index = index, .client_index = server->client_index};
    char reply = 0;
    if (!rf_file_write_all(server->request_pipe[WRITE_END], &request, sizeof request) ||
        !rf_file_read_all(server->reply_pipes[server->client_index][READ_END], &reply, 1)) {
        *error = server->shared->error;
        return false;
    }
    memcpy(image->pixels, get_client_pixels(server, server->client_index), get_frame_size(server));
    return true;
}

const char *rf_render_server_get_driver(const struct render_server *server) {
    return server->shared->driver;
}

void rf_render_server_stop(struct render_server *server, bool is_complete) {
    if (server->supervisor_pid > 0) {
        if (!is_complete)
            kill(server->supervisor_pid, SIGKILL); // the server dies with its parent
        waitpid(server->supervisor_pid, nullptr, 0);
    }
    close_pipe_ends(server, true);
    close_pipe_ends(server, false);
    if (server->shared)
        munmap(server->shared, get_shared_size(server));
    free(server);
}
