// The request and the shared state of rf_image_shader_load. All pointers are borrowed.
#pragma once

#include "base/settings.h"
#include "glsl/preprocessor.h"
#include "scene/image_shader.h"

// The number of channels that --channel0 to --channel3 can override, which is also Shadertoy's channel count.
constexpr int CHANNEL_FLAG_COUNT = 4;

struct image_shader_request {
    const char *path;
    const char *channel_paths[CHANNEL_FLAG_COUNT]; // each overrides the file of a channel, or is nullptr
    const struct settings *settings;
    bool has_scene;     // unbound channels of the image pass read the rendered scene
    bool describe_only; // uniforms without values and unbound channels are not errors
};

struct image_shader_loader {
    struct scene *scene;
    struct image_shader_request request;
    struct image_shader *shader;
    struct rf_error *error;
};

enum binding_kind : int { BINDING_NONE, BINDING_BLACK, BINDING_KEYBOARD, BINDING_FILE, BINDING_BUFFER };

// The source of one channel, as the shader's file specifies it.
struct channel_binding {
    enum binding_kind kind;
    const char *file_name;  // not yet resolved
    const char *media_type; // "sound" or "video"; nullptr for an image
    enum uniform_type type;
    struct sampler sampler;
    bool is_top_down; // the file's top row is at v = 0
    bool is_srgb;     // sampling decodes sRGB to linear
    bool is_red_only; // green and blue read as 0
};
