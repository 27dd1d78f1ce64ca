// The render graph: a frame as an ordered list of passes that draw into targets and sample earlier ones. No GL; lower/
// turns it into a command list. Rectangles are in pixels from the bottom left. A list owns its arrays, and borrows the
// view tree.
#pragma once

#include "view/tree.h"

constexpr int MSAA_SAMPLE_COUNT = 4;
// The sample positions within a pixel, from its bottom left.
#define MSAA_SAMPLE_X 0.375F, 0.875F, 0.125F, 0.625F
#define MSAA_SAMPLE_Y 0.125F, 0.375F, 0.625F, 0.875F
// The sky's depth in a depth image, and the maximum radiance that an image stores. Half floats end at 65504.
constexpr float SKY_DEPTH = 60000;
constexpr float MAX_RADIANCE = 60000;

// The contents of a target. Alpha is coverage, and color is premultiplied by it.
#define FORMATS(X)                                                                                                     \
    X(FORMAT_DISPLAY_COLOR) /* 8 bits, tone-mapped and sRGB-encoded */                                                 \
    X(FORMAT_HDR_COLOR)     /* half floats: linear radiance times the exposure */                                      \
    X(FORMAT_LINEAR_DEPTH)  /* one float: meters along the camera's axis */                                            \
    X(FORMAT_NORMAL)        /* 8 bits: 0.5 + 0.5 n */                                                                  \
    X(FORMAT_ID)            /* 8 bits: an object ID */                                                                 \
    X(FORMAT_SHADOW)        /* a page of a shadow map: see struct shadow_page */                                       \
    X(FORMAT_DEPTH_BUFFER)  /* for depth tests: 1 at the near plane and 0 at the far one */
enum target_format : int { FORMATS(AS_ENUMERATOR) };

// An index into pass_list.targets. 0 means none.
typedef int target_id;

struct target {
    enum target_format format;
    int width, height, sample_count;
    struct gl_rect rect;      // the only region that is drawn and sampled
    int layer_index;          // FORMAT_SHADOW: the layer of the array texture that caches the pages
    bool mipmapped;           // mipmaps are generated when the target is first sampled
    int first_row, row_count; // the band of rows that is stored; row_count 0 stores all rows
};

// The depth test, write masks and blending of a draw. Depth is reversed: nearer is greater.
enum depth_blend_state : int {
    DEPTH_BLEND_REPLACE,     // no depth test; writes color and depth
    DEPTH_BLEND_OPAQUE,      // depth test GREATER; writes color and depth
    DEPTH_BLEND_TRANSPARENT, // depth test GEQUAL; no depth write; blends if the surface is blended
    DEPTH_BLEND_DST_OUT,     // depth test GEQUAL; no depth write; dst *= 1 - src.a
    DEPTH_BLEND_CLEAR_ALPHA, // depth test LESS; writes only alpha, which clears the coverage of nearer geometry
    DEPTH_BLEND_COLOR_ONLY,  // no depth test; writes only color
    DEPTH_BLEND_DEPTH_ONLY,  // no depth test; writes only depth
    DEPTH_BLEND_APERTURE,    // no depth test; writes a depth of 1
};

enum shading_mode : int {
    SHADING_MATERIAL,
    SHADING_COPY, // copies INPUT_VIEW
    SHADING_ZERO, // writes 0 to all channels
    SHADING_SKY,
    SHADING_RESOLVE,
    SHADING_FILTER, // applies pass.filter
};

// The post-processing filters, which filter.frag implements.
#define FILTERS(X)                                                                                                     \
    X(FILTER_RESAMPLE)                                                                                                 \
    X(FILTER_LIMIT_OUTLIERS)                                                                                           \
    X(FILTER_COC)                                                                                                      \
    X(FILTER_GATHER)                                                                                                   \
    X(FILTER_DILATE_COC)                                                                                               \
    X(FILTER_BLOOM_COMPOSITE)                                                                                          \
    X(FILTER_DISPLAY_LAYER)                                                                                            \
    X(FILTER_DOF_COMPOSITE)                                                                                            \
    /* lighting_filter.frag implements the rest. */                                                                    \
    X(FILTER_REFLECTION)                                                                                               \
    X(FILTER_OCCLUSION)                                                                                                \
    X(FILTER_OCCLUSION_BLUR)
enum post_filter : int { FILTERS(AS_ENUMERATOR) };

// FILTER_RESAMPLE: four bilinear taps of INPUT_DOWNSAMPLED, plus the same pixel of INPUT_VIEW if the draw has one.
struct resample_parameters {
    float tap_offset;  // along each axis, in source pixels
    float threshold;   // only the radiance above it is kept
    float tap_weight;  // of the mean of the taps
    float view_weight; // of INPUT_VIEW
};

// FILTER_LIMIT_OUTLIERS scales down the pixels of INPUT_DOWNSAMPLED that are far brighter than their neighbors. A pixel
// may reach resample_parameters.threshold, times this factor for each of its eight neighbors that does.
constexpr float BLOOM_OUTLIER_GROWTH = 2.8F;

// FILTER_BLOOM_COMPOSITE: INPUT_VIEW + strength * INPUT_DOWNSAMPLED.
struct bloom_parameters {
    float strength;
};

// The other filters. Radii of the circle of confusion (CoC) are in downsampled pixels.
struct dof_parameters {
    float focus_distance; // in meters
    float coc_at_infinity;
    float max_coc;           // limits the radius in front of the focus
    float downsample_factor; // frame pixels for each downsampled pixel, along one axis
};

// FILTER_REFLECTION: INPUT_REFLECTION at half size. Alpha is the fraction of a ray's length that lies beyond the
// mirror, from INPUT_VIEW_DEPTH.
struct reflection_parameters {
    // The coefficients of a pixel's x, y and 1 that give the mirror's inverse depth, or its depth in an orthographic
    // view.
    vec3s mirror_depth;
};

struct filter_parameters {
    enum post_filter kind;
    float source_scale; // pixels of INPUT_DOWNSAMPLED for each pixel of the target, along one axis
    union {
        struct resample_parameters resample;
        struct bloom_parameters bloom;
        struct dof_parameters dof;
        struct reflection_parameters reflection;
    };
};

// The slope-scaled depth bias of a shadow page. A texel's size, in stored depth units, is
// relative_texel_size * depth + constant_texel_size.
struct shadow_bias {
    float filter_width; // in texels
    float relative_texel_size, constant_texel_size;
};

// The roles in which a draw may sample targets.
#define INPUTS(X)                                                                                                      \
    X(INPUT_VIEW)                                                                                                      \
    X(INPUT_VIEW_DEPTH)                                                                                                \
    X(INPUT_MIRROR)                                                                                                    \
    X(INPUT_MIRROR_DEPTH)                                                                                              \
    X(INPUT_LENS_FRONT)                                                                                                \
    X(INPUT_SAMPLES)                                                                                                   \
    X(INPUT_DISPLAY_LAYER)                                                                                             \
    X(INPUT_APERTURE)                                                                                                  \
    X(INPUT_DOWNSAMPLED)                                                                                               \
    X(INPUT_COC)                                                                                                       \
    X(INPUT_REFLECTION)                                                                                                \
    /* The rest have other sizes than the frame. */                                                                    \
    X(INPUT_REFLECTION_BLUR)                                                                                           \
    X(INPUT_OCCLUSION)
enum draw_input : int { INPUTS(AS_ENUMERATOR) INPUT_COUNT };

struct index_list {
    uint32_t *items;
    size_t count, capacity;
};

struct draw {
    enum depth_blend_state depth_blend;
    enum shading_mode shading;
    const struct surface *surface;   // or nullptr, for pass_list.vertices, which are in normalized device coordinates
    bool shades_fragment_list;       // its geometry is a range of a fragment list; see fragment_list.h
    size_t first_index, index_count; // a range of pass_list.indices; index_count 0 draws the whole mesh
    light_mask lights;               // the world's lights that may affect the draw
    target_id inputs[INPUT_COUNT];
};

struct pass {
    const struct view *view;
    target_id color, depth; // either may be 0
    struct gl_rect scissor;
    size_t first_draw, draw_count; // a range of pass_list.draws
    bool clears_depth;             // clears `depth` to depth_clear_value within the scissor
    float depth_clear_value;
    const float *initial_depths; // of a shadow page: all its rows, to upload before the draws; or nullptr
    size_t visibility_index;     // from 1, if it shades a visibility buffer with its draws; see visibility/optimizer.h
    struct filter_parameters filter; // for SHADING_FILTER draws
    struct shadow_bias shadow_bias;  // for a FORMAT_SHADOW target
};

// The consecutive passes that render one image of a view: its surfaces, the display layer if it has one, its aperture
// if it has one, and the resolve.
struct view_image {
    size_t first_pass, aperture_pass, resolve_pass; // without an aperture, aperture_pass equals resolve_pass
};

// A zeroed struct is an empty list.
struct pass_list {
    const struct view_tree *tree;
    LIST(struct target) targets;
    LIST(struct pass) passes;
    LIST(struct view_image) view_images;
    LIST(struct draw) draws;
    LIST(struct vertex) vertices;
    struct index_list indices;
    target_id output_target;
};

// Empties the list, and keeps its memory.
void rf_pass_list_reset(struct pass_list *list, const struct view_tree *tree);
void rf_pass_list_finish(struct pass_list *list);
// Adds a target of the frame's size.
target_id rf_pass_list_add_target(struct pass_list *list, enum target_format format, int sample_count,
                                  struct gl_rect rect);
// Starts a pass, which receives the draws that are added next. The scissor is the target's `rect`.
void rf_pass_list_begin_pass(struct pass_list *list, const struct view *view, target_id color, target_id depth);
void rf_pass_list_add_draw(struct pass_list *list, struct draw draw);
// Adds a draw of the list's indices from `first_index` to the end, unless that range is empty.
void rf_pass_list_add_indexed_draw(struct pass_list *list, struct draw draw, size_t first_index);
// Adds a draw that covers the current pass's scissor.
void rf_pass_list_add_fill_draw(struct pass_list *list, struct draw draw);
// Adds a pass that applies `filter` to the inputs of `draw`. Returns `target`.
target_id rf_pass_list_add_filter_pass(struct pass_list *list, const struct view *view, target_id target,
                                       struct draw draw, struct filter_parameters filter);
void rf_index_list_append(struct index_list *indices, const uint32_t *items, size_t count);

static inline const struct target *rf_pass_list_get_target(const struct pass_list *list, target_id id) {
    return &list->targets.items[id];
}

// Returns the pass's color target, or its depth target if it has no color target.
static inline const struct target *rf_pass_get_target(const struct pass_list *list, const struct pass *pass) {
    return rf_pass_list_get_target(list, pass->color ? pass->color : pass->depth);
}

// Returns the lights that affect `draw` and need a shadow-map lookup.
static inline light_mask rf_draw_get_shadowed_lights(const struct draw *draw) {
    return draw->lights & draw->surface->shadowed_lights;
}

// Returns the lights that affect `draw` and need no shadow-map lookup.
static inline light_mask rf_draw_get_unshadowed_lights(const struct view *view, const struct draw *draw) {
    return draw->lights & ~rf_draw_get_shadowed_lights(draw) & ~view->contents->lights.portal_mask;
}

// In bytes, for a format that is not a depth buffer.
static inline size_t rf_format_get_pixel_size(enum target_format format) {
    return format == FORMAT_HDR_COLOR ? 8 : 4;
}

static inline bool rf_format_has_color(enum target_format format) {
    return format == FORMAT_DISPLAY_COLOR || format == FORMAT_HDR_COLOR;
}
