// The rendering process of the GPU profile. It has the only GL context, renders a job's frames in order, and keeps
// several in flight. Its clients, the workers that encode, receive the pixels through shared memory. Every wait blocks
// on a pipe or sleeps. A supervisor process turns a crash or a timeout of the server into an error.
#pragma once

#include "options/device.h"
#include "shot/shot.h"

constexpr int MAX_RENDER_CLIENTS = 32;

// The pointers are borrowed.
struct render_server_desc {
    struct shot *shot;
    struct device_options device;
    int client_count; // at most MAX_RENDER_CLIENTS
    size_t frame_count;
    const bool *is_skipped; // by index
    const void *context;
    double (*get_time)(const void *context, size_t index); // in seconds
};

struct render_server;

// Forks the server. Fork the clients afterward. Returns nullptr on error.
[[nodiscard]] struct render_server *rf_render_server_start(struct render_server_desc desc, struct rf_error *error);
// Called in a client. Waits for the frame `index`, and stores it in `image` as rf_frame_render does. The clients must
// together request each frame that is not skipped once, each in increasing order. Once the server has failed, every
// call fails with its error.
[[nodiscard]] bool rf_render_server_fetch_frame(struct render_server *server, size_t index, struct image *image,
                                                struct rf_error *error);
// Returns gpu_context.driver_description of the server, after a frame has been fetched.
const char *rf_render_server_get_driver(const struct render_server *server);
// Waits for the server if `is_complete` states that all frames were fetched, and otherwise kills it. Frees `server`.
void rf_render_server_stop(struct render_server *server, bool is_complete);
