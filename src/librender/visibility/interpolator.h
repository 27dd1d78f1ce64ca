// Perspective-correct interpolation of a draw's vertex attributes at pixel centers, into the texels that
// fragment_list.glsl reads. It stands in for surface.vert and the GL rasterizer.
#pragma once

#include "view/rays.h"
#include "visibility/fragment_lookups.h"
#include "visibility/visibility_buffer.h"

// The number of primitives that are set up at once, and of fragments that are interpolated at once.
constexpr size_t INTERPOLATOR_LANE_COUNT = 8;
// A write may overwrite this many texels past its fragments.
constexpr size_t INTERPOLATOR_SLACK_TEXELS =
    INTERPOLATOR_LANE_COUNT * (1 + FRAGMENT_ATTRIBUTE_COUNT + MAX_LOOKUP_WORDS / 4 + 1);

// The state of one draw. It borrows the surface.
struct interpolator {
    const struct surface *surface; // nullptr for the sky
    unsigned attribute_mask;       // a bit for each enum fragment_attribute
    unsigned texels_per_fragment;
    int channel_count;
    bool shades_quads;
    bool filters_normals; // computes their variance, which is otherwise negligible
    const struct view *view;
    struct view_rays rays;
    mat3s normal_matrix, tangent_matrix;
    float tangent_sign;
    struct uv_matrix uv_matrix;
};

// The fragments of one coverage, in the order of the bits of `pixels`. If the interpolator shades quads, each bit is
// the bottom left pixel of a 2x2 quad, whose four fragments are listed by rows.
struct fragment_source {
    const struct coverage *coverage;
    uint64_t pixels; // not 0
    int tile_x, tile_y;
    bool is_unshadowed; // see struct surface_group
};

struct interpolator rf_interpolator_make(const struct view *view, const struct surface *surface,
                                         const struct fragment_format *format);
// Writes the fragments of 1 to INTERPOLATOR_LANE_COUNT sources, and then fewer than FRAGMENT_BLOCK_SIZE copies of the
// last one, as `padding_count` says. Returns the end of their texels.
float4 *rf_interpolator_write_fragments(const struct interpolator *interpolator, struct fragment_lookups *lookups,
                                        const struct fragment_source *sources, size_t source_count,
                                        size_t padding_count, float4 *texels);
// Returns the indices of three vertices that span the primitive.
static inline void rf_primitive_get_corners(const struct mesh *mesh, uint32_t primitive_index, uint32_t corners[3]) {
    for (uint32_t i = 0; i < 3; i++) {
        if (mesh->faces.count) {
            struct face face = mesh->faces.items[primitive_index];
            corners[i] = mesh->face_indices.items[face.first_face_index + i * face.vertex_count / 3];
        } else {
            corners[i] = mesh->indices.items[(size_t)3 * primitive_index + i];
        }
    }
}
