#include "visibility/coverage_merge.h"

#include "visibility/simd.h"

// A coverage can merge into this many of those before it.
static constexpr size_t WINDOW_SIZE = 32;
// Across a crease or near a silhouette, the two triangles' attributes diverge within a pixel. So the tangents of their
// angles to the image plane must differ by less than this.
static constexpr float MAX_SLOPE_DIFFERENCE = 0.15F;
// The area is that of the mesh's projected bounding sphere. Larger triangles share too few pixels to repay the search.
static constexpr float MAX_PIXELS_PER_TRIANGLE = 8;

typedef uint64_t sample_masks [[gnu::vector_size(8 * MSAA_SAMPLE_COUNT), gnu::aligned(8), gnu::may_alias]];

// The latest coverages of one draw, in a ring.
struct merge_window {
    int32_t corners[3][WINDOW_SIZE];
    float depth_dx[WINDOW_SIZE], depth_dy[WINDOW_SIZE];
    uint64_t pixels[WINDOW_SIZE];
    struct coverage *coverages[WINDOW_SIZE];
    size_t count; // of all that were added
};

// A custom shader may take derivatives, and float images and the other passes must keep each triangle's own value.
bool rf_coverage_merge_supports_draw(const struct view *view, const struct draw *draw, enum draw_role role) {
    if (role != ROLE_OPAQUE || draw->shading != SHADING_MATERIAL || view->options->aov != AOV_COLOR ||
        view->options->linear_output)
        return false;
    const struct item *item = &draw->surface->item;
    struct bounding_sphere sphere = draw->surface->bounding_sphere;
    float radius_pixels =
        rf_view_get_pixel_scale(view) * sphere.radius / rf_view_get_clip_w(view, glms_vec3_norm(sphere.center));
    size_t triangle_count = item->mesh->indices.count / 3;
    return view->options->multisample && !item->mesh->faces.count && !item->material->shader &&
           GLM_PIf * radius_pixels * radius_pixels < MAX_PIXELS_PER_TRIANGLE * (float)triangle_count;
}

// Returns a bit for each element of the window that has one of `corners`, and whose depth gradient is within
// `tolerance` of that of `coverage`.
SIMD_INLINE uint64_t find_adjacent(const struct merge_window *window, const struct coverage *coverage,
                                   const uint32_t corners[3], float tolerance) {
    size_t count = MIN(window->count, WINDOW_SIZE);
    uint64_t adjacent = 0;
    for (size_t first = 0; first < count; first += 8) {
        int8 matches = {};
        for (int i = 0; i < 3; i++) {
            int8 others = *(const int8 *)&window->corners[i][first];
            matches |=
                (others == (int32_t)corners[0]) | (others == (int32_t)corners[1]) | (others == (int32_t)corners[2]);
        }
        float8 dx = *(const float8 *)&window->depth_dx[first] - coverage->depth_dx,
               dy = *(const float8 *)&window->depth_dy[first] - coverage->depth_dy;
        matches &= dx * dx + dy * dy < tolerance * tolerance;
        adjacent |= (uint64_t)INT8_GET_SIGN_MASK(matches) << first;
    }
    return adjacent & (((uint64_t)1 << count) - 1);
}

// Returns false if nothing remains of `coverage`. Otherwise, adds it to the window.
SIMD_INLINE bool merge_coverage(struct merge_window *window, const struct mesh *mesh, float tolerance,
                                struct coverage *coverage) {
    const uint32_t *corners = mesh->indices.items + (size_t)3 * coverage->primitive_index;
    uint64_t pixels = rf_coverage_get_pixels(coverage);
    sample_masks masks = *(sample_masks *)coverage->masks;
    BIT_FOR_EACH (index, find_adjacent(window, coverage, corners, tolerance)) {
        struct coverage *other = window->coverages[index];
        uint64_t shared = other->is_front_facing == coverage->is_front_facing ? pixels & window->pixels[index] : 0;
        *(sample_masks *)other->masks |= masks & shared;
        pixels ^= shared;
    }
    *(sample_masks *)coverage->masks = masks & pixels;
    if (!pixels)
        return false;
    size_t index = window->count++ % WINDOW_SIZE;
    for (int i = 0; i < 3; i++)
        window->corners[i][index] = (int32_t)corners[i];
    window->depth_dx[index] = coverage->depth_dx;
    window->depth_dy[index] = coverage->depth_dy;
    window->pixels[index] = pixels;
    window->coverages[index] = coverage;
    return true;
}

SIMD_TARGET_CLONES static size_t merge_tile(const struct visibility_buffer *buffer, struct coverage *coverages,
                                            size_t count) {
    const struct view *view = buffer->view;
    float tolerance =
        MAX_SLOPE_DIFFERENCE / rf_view_get_pixel_scale(view); // in perspective, relative to the depth value
    if (view->is_orthographic)
        tolerance /= view->scale * (view->far - view->near);
    struct merge_window window = {};
    size_t kept_count = 0;
    for (size_t i = 0; i < count; i++) {
        struct coverage *coverage = &coverages[kept_count];
        *coverage = coverages[i];
        const struct visibility_draw *draw = &buffer->draws.items[coverage->draw_index];
        if (kept_count && coverage[-1].draw_index != coverage->draw_index)
            window.count = 0;
        kept_count += !draw->merges_coverages ||
                      merge_coverage(&window, draw->draw->surface->item.mesh,
                                     view->is_orthographic ? tolerance : tolerance * coverage->depth, coverage);
    }
    return kept_count;
}

void rf_coverage_merge_tile(struct visibility_buffer *buffer, size_t first_coverage) {
    buffer->coverages.count = first_coverage + merge_tile(buffer, buffer->coverages.items + first_coverage,
                                                          buffer->coverages.count - first_coverage);
}
