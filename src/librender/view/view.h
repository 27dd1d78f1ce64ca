// A view: the geometry of one world as seen by one camera. Positions are eye-relative (world position minus eye), in
// meters. Depth is the distance along the camera's axis, divided by the camera's scale. Pixel coordinates start at the
// bottom left. The rays of an orthographic view start on the camera plane, which has depth 0. A view borrows from the
// snapshot and owns its lists.
#pragma once

#include "scene/snapshot.h"
#include "view/options.h"

constexpr int MAX_CLIP_PLANES = 2;
constexpr int MAX_FOG_SEGMENTS = 4;
// The maximum displacement of an edge by subpixel snapping. OpenGL ES allows 1/16 pixel, and Mesa uses 1/256.
constexpr float RASTER_ERROR_PIXELS = 0.02F;
// At grazing angles, the one-pixel overlap past a clip plane is limited to this fraction of the surface's depth.
constexpr float MAX_CLIP_OVERLAP = 0.05F;

// Conservative screen-space bounds.
struct screen_extent {
    vec4s bounds; // left, bottom, right, top, in pixels; not clamped to the frame
    float min_inverse_depth, max_inverse_depth;
};

// An item or a sprite batch in one view.
struct surface {
    struct item item;               // matrix and clip_plane are eye-relative
    const struct item *source_item; // in the snapshot, or nullptr
    struct bounding_sphere bounding_sphere;
    struct screen_extent extent;
    float rounding_error;              // bound on the single-precision error of its positions, in meters
    float depth_bias;                  // moves it nearer in depth tests: see rf_view_apply_depth_bias
    float sort_distance;               // increases with the distance of its center
    bool winding_flipped;              // its visible triangles are clockwise
    bool clipped;                      // intersects a clip plane of the view
    bool overlaps_clip_plane;          // extends one pixel past the clip plane
    bool depth_clamp;                  // is not clipped by the near plane
    bool contains_eye;                 // a lens that is seen from inside
    bool is_passthrough;               // a portal that copies its view unmodified
    bool closed;                       // a portal without a view
    bool depth_peeled;                 // blended, and possibly partly in front of the lens that samples this view
    bool has_sphere_view;              // a glass sphere with a dedicated view from its far side
    bool is_shell;                     // casts shadows without depth bias
    bool is_refined;                   // see mesh_refinement.h
    float refraction_offset;           // glass: maximum offset of a lookup, as a fraction of the frame's height
    float blur_radius;                 // glass: as a fraction of the frame's height
    float sample_radius;               // glass: the sampling radius that covers both, as a fraction of the frame
    light_mask shadowed_lights;        // lights that may cast a shadow on it
    int view_index, mirror_view_index; // the views that it samples, or 0
    int reflection_view_index;         // likewise, for a material with has_reflection
    vec4s sample_bounds;               // the region that it may sample; same format as extent.bounds
};

// A planar face of a surface, or a part of such a face.
struct surface_part {
    const vec3s *corners; // of its convex hull
    size_t corner_count;
    struct bounding_sphere bounding_sphere;
    vec3s normal; // unit length
};

// The segment of each view ray in front of a portal. The segment ends at the points p where dot(end_plane, p) = 1.
struct fog_segment {
    vec3s end_plane;
    struct fog fog;
};

// Meshes that are rebuilt for each frame, at stable addresses. The pool owns them.
struct mesh_pool {
    LIST(struct mesh *) meshes;
    size_t used_count;
};

struct view {
    const struct frame_options *options;
    const struct world_snapshot *contents;
    const struct view *parent; // or nullptr
    int recursion_depth;       // number of portals and mirrors between the camera and this view
    struct gl_rect rect;       // the pixels that may be sampled
    bool linear_output;        // a shader samples this view or an ancestor as linear radiance

    vec3s eye;
    mat4s pose, projection;
    mat4s view_projection; // reversed Z, for float precision: 1 at the near plane and 0 at the far plane
    float scale;           // of the pose
    float near, far;
    float camera_far;     // an orthographic view lowers `far` to what its world needs
    bool is_orthographic; // clip-space w is 1, and the depth buffer is linear
    vec3s forward;        // the camera's axis, of unit length
    vec2s shift;          // of the principal point, in normalized device coordinates; excludes the jitter
    vec4s clip_planes[MAX_CLIP_PLANES];
    int clip_plane_count;

    struct fog_segment fog_segments[MAX_FOG_SEGMENTS];
    int fog_segment_count;
    struct fog fog;      // beyond the last fog segment
    float optical_depth; // lower bound, from the camera to the last portal

    const struct surface *aperture; // the parent's planar surface that shows it in screen space, or nullptr
    const struct surface *lens;     // the parent's surface that shows it distorted, or nullptr
    const struct surface *glass;    // the first of the glass surfaces that share it, or nullptr
    int glass_layer;                // of those glass surfaces; see glass_layers.h
    float glass_inverse_depth;      // maximum over those glass surfaces
    bool blurred;                   // a surface samples it with blur
    const struct surface *mirror;   // the parent's surface that reflects it, or nullptr
    bool shows_overlays;
    bool merges_glass_views;            // the glass of different nodes, in one layer, samples the same child view
    const struct surface *glass_sphere; // set in a sphere view and its descendants, otherwise nullptr
    size_t pending_screen_count;        // number of the world's screens that remain to be drawn
    unsigned effect_mask;               // one bit for each effect_kind that an ancestor view applies
    bool is_effect_input;               // a post-processing effect samples it

    // Set in the view that `reflection` surfaces sample, and in the views of its lenses. clip_planes[0] lies
    // reflection_tolerance meters behind those surfaces.
    bool is_reflection;
    float reflection_tolerance;
    vec4s reflection_plane;  // of those surfaces, relative to the eye that sees them, with the visible side positive
    int reflection_depth;    // number of such reflections between the camera and this view
    float reflection_weight; // estimate of the fraction of this view's radiance that they pass on

    // The view whose depths give this view's ambient occlusion: itself, an ancestor or nullptr.
    const struct view *occlusion_view;

    // Shader variant parameters, widened to what similar views need so that they share programs.
    int program_fog_segment_count;
    bool program_has_clip_planes;

    const struct shadow_lookup *shadow_lookups; // one for each shadow-casting light, in light order
    LIST(struct surface) surfaces;              // front to back, within the blended and within the opaque ones
    LIST(struct mesh) billboard_meshes;         // one for each sprite batch
    LIST(struct mesh) sorted_meshes;            // depth-sorted copies of blended submeshes; own only their indices
    LIST(uint8_t)
    glass_layers; // one for each item of the world; valid if the view has visible glass and is not a glass view
    struct mesh_pool refined_meshes;
};

// Returns the camera's view, without surfaces. The view borrows both arguments.
struct view rf_view_make_root(const struct snapshot *snapshot, const struct frame_options *options);
void rf_view_set_camera(struct view *view, mat4s pose, mat4s projection);
// Lowers the far plane of an orthographic view to the extent of its world, for the precision of the depth buffer.
void rf_view_fit_depth_range(struct view *view);
// Applies `transform` to the camera and to the fog.
void rf_view_apply_transform(struct view *view, mat4s transform);
// Ends the current fog segment at `plane`, and uses the fog `next` beyond it.
void rf_view_add_fog_segment(struct view *view, vec4s plane, struct fog next);

// Returns the maximum screen displacement, in pixels, caused by a one-meter error where clip-space w is 1.
float rf_view_get_pixel_scale(const struct view *view);
// Returns the length of the view rays to the corners of the near plane, in meters.
float rf_view_get_near_corner_distance(const struct view *view);
// Returns view_projection, but with the depth as w in an orthographic view too.
mat4s rf_view_get_depth_projection(const struct view *view);
// Computes the extent of the convex hull of `points`, which rf_view_get_depth_projection has transformed, clipped to
// the near plane. Each point may be off by `rounding_error` meters. Returns false if the clipped hull is empty.
bool rf_view_compute_extent(const struct view *view, const vec4s *points, size_t count, float rounding_error,
                            struct screen_extent *extent);
// Returns a matrix that makes the unit square in XY cover the frame at `depth`.
mat4s rf_view_get_fullscreen_matrix(const struct view *view, float depth);

static inline float rf_view_get_depth(const struct view *view, vec3s point) {
    if (view->is_orthographic)
        return glms_vec3_dot(view->forward, point) / view->scale;
    return glms_mat4_mulv(view->view_projection, glms_vec4(point, 1)).w;
}

// Returns the clip-space w at `depth`, to which the size of a pixel is proportional.
static inline float rf_view_get_clip_w(const struct view *view, float depth) {
    return view->is_orthographic ? 1 : depth;
}

// Returns the start of the view ray through `point`.
static inline vec3s rf_view_get_ray_origin(const struct view *view, vec3s point) {
    return view->is_orthographic ? rf_vec3_add_scaled(point, view->forward, -glms_vec3_dot(view->forward, point))
                                 : VEC3(0, 0, 0);
}

// Returns the direction of the view ray through `point`, with any length.
static inline vec3s rf_view_get_ray_direction(const struct view *view, vec3s point) {
    return view->is_orthographic ? view->forward : point;
}

// Returns the length of the view ray to `point`, in meters. It is negative behind an orthographic camera.
static inline float rf_view_get_ray_length(const struct view *view, vec3s point) {
    return view->is_orthographic ? glms_vec3_dot(view->forward, point) : glms_vec3_norm(point);
}

// Returns a positive value if the view sees `plane` from its positive side, and a negative value if from the other.
static inline float rf_view_get_plane_side(const struct view *view, vec4s plane) {
    return view->is_orthographic ? -glms_vec3_dot(view->forward, glms_vec3(plane)) : plane.w;
}

// Returns a bound on the depth buffer value `value` of a surface after its depth bias. The bias is a fraction of the
// depth in a perspective view, and an offset to the value in an orthographic one.
static inline float rf_view_apply_depth_bias(const struct view *view, float value, float bias) {
    return view->is_orthographic ? value + bias : value * (1 + bias);
}

// Returns the pixels that a unit of length covers where clip-space w is 1.
static inline float rf_view_get_focal_length(const struct view *view) {
    return view->projection.m11 * (float)view->options->height / 2;
}

// Returns `rect` with a margin in pixels, within the frame.
static inline struct gl_rect rf_view_expand_rect(const struct view *view, struct gl_rect rect, float margin) {
    int pixels = (int)ceilf(glm_min(margin, (float)MAX(view->options->width, view->options->height)));
    return rf_gl_rect_intersect(rf_gl_rect_expand(rect, pixels, pixels), rf_frame_get_rect(view->options));
}

// Returns the depth buffer value for `depth`: 1 for anything in front of the near plane.
static inline float rf_view_encode_depth(const struct view *view, float depth) {
    if (view->is_orthographic)
        return (view->far - glm_max(depth, view->near)) / (view->far - view->near);
    return view->near * (view->far / glm_max(depth, view->near) - 1) / (view->far - view->near);
}

// The inverse of rf_view_encode_depth, which extends in front of the near plane.
static inline float rf_view_decode_depth(const struct view *view, float value) {
    if (view->is_orthographic)
        return view->far - value * (view->far - view->near);
    return view->near * view->far / (value * (view->far - view->near) + view->near);
}

// Returns, in pixels, the line width (also the minimum point size) in x, and the maximum point size in y.
static inline vec2s rf_view_get_line_point_sizes(const struct view *view) {
    constexpr float lines_per_height = 720;
    constexpr float points_per_height = 60;
    float min_size = glm_max(roundf((float)view->options->height / lines_per_height), 1);
    return VEC2(min_size, glm_max((float)view->options->height / points_per_height, min_size));
}

// Returns the pixels of `view` that `surface` may cover.
static inline struct gl_rect rf_surface_get_rect(const struct view *view, const struct surface *surface) {
    return rf_gl_rect_cover_bounds(surface->extent.bounds, view->rect);
}

// Returns the number of the world's screens that the options enable.
static inline size_t rf_view_count_screens(const struct view *view) {
    return view->options->enable_effects && rf_aov_has_color(view->options->aov) ? view->contents->screens.count : 0;
}

// Returns the screen node that replaces the content of `view`, or nullptr.
static inline const struct node *rf_view_get_screen(const struct view *view) {
    return view->pending_screen_count ? view->contents->screens.items[view->pending_screen_count - 1] : nullptr;
}

static inline enum effect_kind rf_view_get_effect(const struct view *view) {
    return view->pending_screen_count ? rf_view_get_screen(view)->effect.kind : EFFECT_NONE;
}

// Returns true for either part of an object that passes through a portal.
static inline bool rf_surface_is_cut(const struct surface *surface) {
    return surface->source_item && surface->source_item->is_clipped;
}

// Returns false for billboards and depth-sorted copies. A view rebuilds those in each frame, so they have no stable
// address or revision.
static inline bool rf_surface_has_persistent_mesh(const struct surface *surface) {
    return surface->source_item && surface->source_item->mesh == surface->item.mesh;
}

static inline bool rf_surface_is_portal(const struct surface *surface) {
    return surface->item.node->kind == NODE_PORTAL;
}

static inline bool rf_surface_is_blended(const struct surface *surface) {
    return !surface->is_passthrough && rf_material_is_blended(surface->item.material);
}

static inline bool rf_surface_is_double_sided(const struct surface *surface) {
    return surface->item.material->double_sided || rf_surface_is_portal(surface);
}

// Returns true if the view that `surface` samples already includes the fog in front of `surface`. This holds for glass,
// passthrough portals and screen-mapped portals that receive fog.
static inline bool rf_surface_view_is_fogged(const struct surface *surface) {
    if (rf_item_is_glass(&surface->item))
        return !surface->has_sphere_view;
    return rf_surface_is_portal(surface) &&
           (surface->is_passthrough ||
            (surface->item.material->receives_fog && surface->item.node->portal.mapping == MAPPING_SCREEN));
}

// Returns true if the shader blurs its view, and may therefore sample any pixel.
static inline bool rf_surface_has_blur(const struct surface *surface) {
    return !surface->is_passthrough && surface->item.material->shader && surface->item.material->shader->uses_view_blur;
}

// Returns the maximum distance between a pixel and its view lookups, as a fraction of the frame.
static inline float rf_surface_get_sample_radius(const struct surface *surface) {
    return surface->is_passthrough            ? 0
           : rf_item_is_glass(&surface->item) ? surface->sample_radius
           : surface->item.node->portal.mapping == MAPPING_SCREEN && !rf_surface_has_blur(surface)
               ? surface->item.material->sample_radius
               : 1;
}

// Returns the sampling radius in pixels, plus one pixel for filtering.
static inline vec2s rf_surface_get_sample_radius_pixels(const struct view *view, const struct surface *surface) {
    vec2s frame = VEC2((float)view->options->width, (float)view->options->height);
    return glms_vec2_adds(glms_vec2_scale(frame, rf_surface_get_sample_radius(surface)), 1);
}

// Returns the pixels that `surface` may sample when it covers `covered_rect`.
struct gl_rect rf_surface_get_sample_rect(const struct view *view, const struct surface *surface,
                                          struct gl_rect covered_rect);
