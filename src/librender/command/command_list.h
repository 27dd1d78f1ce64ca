// The command list: the back end's whole input for one frame, as plain data without GL or scene types.
//
// A list holds passes; a pass holds draws; a draw refers to a state, which holds the program key, the pipeline state,
// the geometry, the uniform values and the texture bindings. A list only grows during a frame, so the executor can run
// it in parts while more passes are added. The list owns its arrays and uniform values, and borrows vertices, indices
// and pixels until their pass has been executed. Rectangles are in texels of the attachment, from its bottom left.
#pragma once

#include "base/memory.h"
#include "command/device_profile.h"
#include "command/resource.h"

constexpr int MAX_CLIP_DISTANCES = 3;

// A program that lacks a uniform may declare it with this suffix instead; see RF_HOT_UNIFORM in common.glsl.
#define UNIFORM_ALIAS_SUFFIX "_uniform"

struct command_rect {
    int x, y, width, height;
};

// A range of one of the list's arrays.
struct command_range {
    uint32_t first, count;
};

// An index into command_list.targets. 0 means none.
typedef uint32_t command_target_id;

// An image that passes draw into and sample. Its contents start undefined, and last from its first pass until the pass
// after last_pass_index begins.
struct command_target {
    enum pixel_format format;
    int width, height, sample_count;
    // Nonzero for the depth array texture, which is sampled with a GEQUAL comparison. A list has at most one. Its
    // contents persist across frames while its dimensions stay the same.
    int layer_count;
    bool mipmapped;             // mipmaps are generated when it is sampled after a pass has drawn into it
    struct command_rect region; // the only part that is used; targets with disjoint regions may share a texture
    size_t last_pass_index;     // maintained by the list
};

// The comparison of a fragment's depth with the stored depth. DEPTH_TEST_OFF also disables depth writes.
enum depth_test : uint8_t { DEPTH_TEST_OFF, DEPTH_TEST_ALWAYS, DEPTH_TEST_GT, DEPTH_TEST_GE, DEPTH_TEST_LT };

enum blend_operator : uint8_t {
    BLEND_OPERATOR_NONE,
    BLEND_OPERATOR_OVER,    // dst = src + dst * (1 - src.a)
    BLEND_OPERATOR_DST_OUT, // dst = dst * (1 - src.a)
};

// The per-sample operations. llvmpipe compiles them into the fragment program. Has no padding, for memcmp.
struct output_state {
    enum depth_test depth_test;
    enum blend_operator blend;
    bool blend_keeps_alpha; // blending leaves the destination's alpha unchanged
    bool writes_depth, writes_rgb, writes_alpha;
};

struct raster_state {
    struct command_rect viewport;
    bool culls_back_faces, is_front_clockwise;
    bool depth_clamp;
    bool uses_clip_distances; // all MAX_CLIP_DISTANCES of them
    float line_width;         // in pixels, for PRIMITIVE_TYPE_LINES
};

// An index into command_list.uniform_names. 0 means none.
typedef uint32_t uniform_slot;

// A value for a uniform. The executor ignores it if the program lacks that uniform.
struct command_uniform {
    uniform_slot slot;
    uint32_t first_word; // in command_list.uniform_words
    uint32_t element_count;
    struct uniform_shape shape;
};

// Binds either a target or a texture.
struct command_binding {
    int unit;
    command_target_id target;
    texture_key texture;
    uniform_slot sampler; // if nonzero, a sampler to point at `unit`; a program that lacks it skips the binding
};

constexpr int INSTANCE_ATTRIBUTE_COUNT = 10;

// The vertex attributes of one instance, for the shader locations from MAX_VERTEX_ATTRIBUTES on.
struct command_instance {
    float attributes[INSTANCE_ATTRIBUTE_COUNT][4];
};

struct command_state {
    struct program_key program;
    struct output_state output;
    struct raster_state raster;
    struct geometry_desc geometry;
    struct command_range view_uniforms; // shared by the states of one view
    struct command_range uniforms, bindings;
    struct command_range instances; // each draw is repeated for each; empty for a draw without instancing
};

struct command_draw {
    uint32_t state_index;
    uint32_t index_count;        // of `indices`
    const uint32_t *indices;     // or nullptr to draw all the geometry's indices
    struct command_rect scissor; // an empty one draws nothing, but still compiles the program
};

// The upload and the clear take place before the draws. The clear covers `rect`.
struct command_pass {
    command_target_id color, depth; // either may be 0
    int depth_layer;                // if `depth` is the array texture
    struct command_rect rect;
    const void *depth_pixels; // to upload to the whole layer of the array texture, or nullptr
    bool clears_depth;
    float depth_clear_value;
    struct command_range draws; // maintained by the list
    // If nonzero, the pass is deferred: its draws only declare states, which batches then draw with. The caller reads
    // each batch back, and writes the pixels that it makes of it to this target.
    command_target_id deferred_target;
    int texel_unit; // of a deferred pass: the texture unit of a batch's texels
};

// One draw of a deferred pass, within another scissor.
struct batch_command {
    uint32_t draw_index; // counted from the pass's first
    int first_texel;     // the value of command_batch.first_texel_uniform; equal for consecutive commands of one draw
    struct command_rect scissor;
    bool is_line;             // a wide line covers exactly `scissor`, and replaces the draw's geometry
    uint32_t line_indices[2]; // its vertices; see fragment_list.vert
};

struct command_batch {
    struct command_rect rect; // contains all the scissors
    bool clears_color;        // within `rect`, before the commands
    float clear_color[4];
    uniform_slot first_texel_uniform;
    const struct batch_command *commands;
    size_t command_count;
};

// A zeroed struct is ready for rf_command_list_reset.
struct command_list {
    struct device_profile profile; // that the commands were made for
    LIST(struct command_target) targets;
    LIST(struct command_pass) passes;
    LIST(struct command_draw) draws;
    LIST(struct command_state) states;
    LIST(struct command_uniform) uniforms;
    LIST(uint32_t) uniform_words;
    LIST(struct command_binding) bindings;
    LIST(struct command_instance) instances;
    // These two persist across frames, so that the executor can cache by their indices.
    LIST(struct texture_desc) textures; // by key
    struct string_list uniform_names;   // by slot
};

// Starts a frame: removes the targets and the commands, and keeps the memory.
void rf_command_list_reset(struct command_list *list, struct device_profile profile);
void rf_command_list_finish(struct command_list *list);

[[nodiscard]] command_target_id rf_command_list_add_target(struct command_list *list, struct command_target target);
// Stores `texture` under its key, for the passes that are executed from now on.
void rf_command_list_set_texture(struct command_list *list, struct texture_desc texture);
// Returns the slot of the uniform `name`, which is added if new. The search starts after `previous`, so that a sequence
// of names that repeats needs one comparison each.
uniform_slot rf_command_list_intern_uniform(struct command_list *list, const char *name, uniform_slot previous);

// Starts a pass, which receives the draws that are added next.
void rf_command_list_begin_pass(struct command_list *list, struct command_pass pass);
// Copies `element_count` elements from `values`. Adds nothing for a count of 0.
void rf_command_list_add_uniform(struct command_list *list, uniform_slot slot, struct uniform_shape shape,
                                 int element_count, const void *values);
// Adds a binding for a state of the current pass.
void rf_command_list_add_binding(struct command_list *list, struct command_binding binding);
// Returns the index of the new state, which only draws of the current pass may use.
uint32_t rf_command_list_add_state(struct command_list *list, const struct command_state *state);
void rf_command_list_add_draw(struct command_list *list, struct command_draw draw);

// Returns true if a pass samples `source` while it draws into `destination`.
bool rf_command_list_samples_while_drawing(const struct command_list *list, command_target_id source,
                                           command_target_id destination);

// Returns the range from the index `first` up to, but excluding, `end`.
static inline struct command_range rf_command_range_make(size_t first, size_t end) {
    return (struct command_range){.first = (uint32_t)first, .count = (uint32_t)(end - first)};
}

// Iterates `item` over the elements of the LIST `array` that `range` selects.
#define COMMAND_RANGE_FOR_EACH(item, array, range)                                                                     \
    for (typeof(&*(array).items) item = (array).items ? (array).items + (range).first : nullptr;                       \
         item && item < (array).items + (range).first + (range).count; item++)
