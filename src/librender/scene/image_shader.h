// A full-frame multipass shader in the style of Shadertoy: buffer passes that advance at a fixed rate, then the image
// pass. The scene owns all that the structs point to.
#pragma once

#include "scene/shader.h"

constexpr int IMAGE_SHADER_FRAME_RATE = 60;
constexpr int MAX_IMAGE_PASSES = 16;
constexpr int CHANNEL_COUNT = 10;

enum channel_kind : int { CHANNEL_NONE, CHANNEL_TEXTURE, CHANNEL_BUFFER, CHANNEL_SCENE };

// The size that iChannelResolution reports.
enum reported_size : int { REPORTED_SIZE_ACTUAL, REPORTED_SIZE_ZERO, REPORTED_SIZE_FRAME };

struct channel {
    enum channel_kind kind;
    const struct texture *texture; // uses its own sampler
    bool is_srgb;                  // the texture is decoded from sRGB when sampled
    size_t pass_index;             // the buffer pass whose latest output is sampled
    struct sampler sampler;        // of the buffer
    enum reported_size reported_size;
    bool has_input;  // iCh0.loaded
    bool is_playing; // stands for sound or video, whose iChannelTime advances
};

// The automatic value of a uniform with a conventional name.
enum uniform_semantic : int {
    SEMANTIC_NONE, // keeps its explicit value
    SEMANTIC_TIME,
    SEMANTIC_FRAME,
    SEMANTIC_TIME_DELTA,
    SEMANTIC_FRAME_RATE,
    SEMANTIC_SAMPLE_RATE,
    SEMANTIC_DATE,
    SEMANTIC_RESOLUTION,
    SEMANTIC_SURFACE_SIZE,
    SEMANTIC_MOUSE,
    SEMANTIC_MOUSE_NORMALIZED,
    SEMANTIC_CHANNEL,
    SEMANTIC_CHANNEL_SIZE, // starting at channel_index
    SEMANTIC_CHANNEL_TIME,
    SEMANTIC_CHANNEL_LOADED,
};

struct image_uniform {
    struct uniform uniform;
    enum uniform_semantic semantic;
    int channel_index;
    bool implicit; // the shader does not declare it
};

struct image_pass {
    const char *display_name; // of its file, for messages
    const struct shader *shader;
    bool has_main;            // defines main instead of mainImage; renamed to rf_main
    bool has_output;          // declares an output variable instead of using gl_FragColor
    bool is_rgba8;            // format of its buffer
    bool has_mipmaps;         // of its buffer
    bool may_be_desktop_glsl; // its #version line, or the lack of one, does not rule that out
    bool calls_assert;        // Shadertoy's st_assert
    vec2s fixed_size;         // of its buffer, in pixels; or 0
    float size_scale;         // of its buffer, relative to the frame; 0 means 1
    struct channel channels[CHANNEL_COUNT];
    struct image_uniform *uniforms;
    size_t uniform_count;
};

struct image_shader {
    struct image_pass passes[MAX_IMAGE_PASSES]; // passes[0] is the image pass
    size_t buffer_order[MAX_IMAGE_PASSES];      // indices of the buffer passes, in execution order
    size_t pass_count, buffer_count;
    bool has_feedback; // a step depends on the previous step
    bool reads_scene;
    vec2s mouse_pixels;
};
