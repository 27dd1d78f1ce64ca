#include "scene/ambient_occlusion.h"

#include <string.h>

// The cell count along the longest side, and the empty margin around the model.
static constexpr int STATIC_RESOLUTION = 56;
static constexpr int ANIMATED_RESOLUTION = 32;
static constexpr int MARGIN_CELLS = 4;

struct voxel_grid {
    int dimensions[3];
    ptrdiff_t strides[3], cell_count;
    float *opacity;
};

// Distributes `area` trilinearly over the eight nearest cells, so that occlusion changes smoothly under animation.
static void splat_area(const struct voxel_grid *grid, vec3s point, float area) {
    float *cell = grid->opacity;
    for (int axis = 0; axis < 3; axis++) {
        float coordinate = fminf(fmaxf(point.raw[axis] - 0.5F, 1), (float)grid->dimensions[axis] - 3);
        cell += (int)coordinate * grid->strides[axis];
        point.raw[axis] = coordinate - (float)(int)coordinate;
    }
    for (int corner = 0; corner < 8; corner++)
        cell[(corner & 1) + (corner >> 1 & 1) * grid->strides[1] + (corner >> 2) * grid->strides[2]] +=
            area * (corner & 1 ? point.x : 1 - point.x) * (corner & 2 ? point.y : 1 - point.y) *
            (corner & 4 ? point.z : 1 - point.z);
}

// Samples the triangle in rows from the vertex opposite its shortest edge, less than one cell apart.
static void voxelize_triangle(const struct voxel_grid *grid, vec3s corners[3]) {
    constexpr float spacing = 0.7F;
    float lengths[3];
    for (int i = 0; i < 3; i++)
        lengths[i] = glms_vec3_distance(corners[(i + 1) % 3], corners[(i + 2) % 3]);
    int apex = lengths[0] <= glm_min(lengths[1], lengths[2]) ? 0 : lengths[1] <= lengths[2] ? 1 : 2;
    vec3s left = glms_vec3_sub(corners[(apex + 1) % 3], corners[apex]),
          right = glms_vec3_sub(corners[(apex + 2) % 3], corners[apex]);
    float area = glms_vec3_norm(glms_vec3_cross(left, right)) / 2;
    int row_count = area > 0 ? 1 + (int)fminf(glm_max(lengths[(apex + 1) % 3], lengths[(apex + 2) % 3]) / spacing,
                                              4 * STATIC_RESOLUTION)
                             : 0;
    for (int row = 0; row < row_count; row++) {
        float fraction = ((float)row + 0.5F) / (float)row_count;
        int count = 1 + (int)fminf(fraction * lengths[apex] / spacing, 4 * STATIC_RESOLUTION);
        for (int i = 0; i < count; i++)
            splat_area(grid,
                       rf_vec3_add_scaled(corners[apex], glms_vec3_lerp(left, right, ((float)i + 0.5F) / (float)count),
                                          fraction),
                       area * 2 * fraction / (float)(row_count * count));
    }
}

static void voxelize_model(const struct voxel_grid *grid, const struct model_instance *instance, mat4s to_grid) {
    LIST_FOR_EACH (submesh, instance->submeshes) {
        const struct mesh *mesh = submesh->mesh;
        const struct material *material = submesh->material;
        mat4s matrix = glms_mat4_mul(to_grid, submesh->matrix);
        if (submesh->is_hidden || mesh->topology != TOPOLOGY_TRIANGLES || rf_material_is_blended(material) ||
            rf_material_is_transmissive(material))
            continue;
        for (size_t first = 0; first < mesh->indices.count; first += 3) {
            vec3s corners[3];
            for (size_t i = 0; i < 3; i++)
                corners[i] =
                    rf_mat4_transform_point(matrix, mesh->vertices.items[mesh->indices.items[first + i]].position);
            voxelize_triangle(grid, corners);
        }
    }
}

// Sweeps the grid along `direction`. A cell is occluded by its neighbor and, attenuated, by that neighbor's occluders.
SIMD_TARGET_CLONES static void propagate_occlusion(const struct voxel_grid *grid, const int direction[3],
                                                   float attenuation, float *restrict occlusion) {
    ptrdiff_t step = direction[0] + direction[1] * grid->strides[1] + direction[2] * grid->strides[2],
              stride = labs(step);
    const float *opacity = grid->opacity;
    memset(occlusion, 0, (size_t)grid->cell_count * sizeof *occlusion);
    for (ptrdiff_t done_count = stride; done_count < grid->cell_count; done_count += stride) {
        ptrdiff_t run_length = MIN(stride, grid->cell_count - done_count),
                  first = step < 0 ? done_count : grid->cell_count - done_count - run_length;
#pragma omp simd
        for (ptrdiff_t i = first; i < first + run_length; i++) // the boundary cells hold -1, which ends a ray
            occlusion[i] = opacity[i + step] < 0
                               ? 0
                               : opacity[i + step] + (1 - opacity[i + step]) * attenuation * occlusion[i + step];
    }
}

static void finalize_opacity(const struct voxel_grid *grid) {
    constexpr float opacity_gain = 1.6F; // keeps a surface that straddles two cells nearly opaque
    float *cell = grid->opacity;
    for (int z = 0; z < grid->dimensions[2]; z++)
        for (int y = 0; y < grid->dimensions[1]; y++)
            for (int x = 0; x < grid->dimensions[0]; x++, cell++)
                *cell = x && y && z && x + 1 < grid->dimensions[0] && y + 1 < grid->dimensions[1] &&
                                z + 1 < grid->dimensions[2]
                            ? glm_min(opacity_gain * *cell, 1)
                            : -1;
}

// Projects the occlusion from the 26 neighbor directions onto two cosine-convolved spherical harmonic bands.
static void integrate_occlusion(const struct voxel_grid *grid, float range, uint8_t *texels) {
    constexpr int NEIGHBORHOOD_SIZE = 27;
    // Lebedev quadrature weights, indexed by the number of nonzero components of a direction.
    static const float weights[] = {0, 1.0F / 21, 4.0F / 105, 9.0F / 280};
    float *occlusion = rf_memory_alloc_zeroed((size_t)grid->cell_count, sizeof *occlusion);
    vec4s *sums = rf_memory_alloc_zeroed((size_t)grid->cell_count, sizeof *sums);
    for (int index = 0; index < NEIGHBORHOOD_SIZE; index++) {
        const int direction[] = {index % 3 - 1, index / 3 % 3 - 1, index / 9 - 1};
        const int axis_count = abs(direction[0]) + abs(direction[1]) + abs(direction[2]);
        if (!axis_count)
            continue;
        float length = sqrtf((float)axis_count);
        vec4s basis = glms_vec4_scale(VEC4(2 * (float)direction[0] / length, 2 * (float)direction[1] / length,
                                           2 * (float)direction[2] / length, 1),
                                      weights[axis_count]);
        propagate_occlusion(grid, direction, expf(-length / range), occlusion);
        for (ptrdiff_t i = 0; i < grid->cell_count; i++)
            sums[i] = glms_vec4_muladds(basis, occlusion[i], sums[i]);
    }
    for (ptrdiff_t i = 0; i < grid->cell_count; i++)
        for (int c = 0; c < 4; c++)
            texels[4 * i + c] =
                (uint8_t)(UINT8_MAX * glm_clamp_zo(c < 3 ? 0.5F + 0.5F * sums[i].raw[c] : sums[i].w) + 0.5F);
    free(sums);
    free(occlusion);
}

mat4s rf_ambient_occlusion_bake(struct texture *texture, const struct model_instance *instance) {
    constexpr float range = 0.3F; // fraction of the longest side at which occlusion falls to 1 / e
    vec3s size = glms_vec3_sub(instance->bounds.max, instance->bounds.min);
    bool is_animated = !instance->is_still && rf_playback_list_get_duration(&instance->playbacks) > 0;
    float resolution = is_animated ? ANIMATED_RESOLUTION : STATIC_RESOLUTION, scale = resolution / glms_vec3_max(size);
    struct voxel_grid grid = {.cell_count = 1};
    for (int axis = 0; axis < 3; axis++) {
        grid.dimensions[axis] = (int)ceilf(size.raw[axis] * scale) + 2 * MARGIN_CELLS;
        grid.strides[axis] = grid.cell_count;
        grid.cell_count *= grid.dimensions[axis];
    }
    mat4s to_grid = glms_translate(glms_scale_uni(glms_translate_make(glms_vec3_broadcast(MARGIN_CELLS)), scale),
                                   glms_vec3_negate(instance->bounds.min));
    *texture = (struct texture){.index = texture->index,
                                .width = grid.dimensions[0],
                                .height = grid.dimensions[1],
                                .depth = grid.dimensions[2],
                                .is_linear = true,
                                .sampler = {.wrap = {WRAP_CLAMP, WRAP_CLAMP}, .mipmap_mode = MIPMAP_NONE},
                                .revision = texture->revision + 1,
                                .pixels = rf_memory_realloc(texture->pixels, (size_t)grid.cell_count, 4)};
    grid.opacity = rf_memory_alloc_zeroed((size_t)grid.cell_count, sizeof *grid.opacity);
    voxelize_model(&grid, instance, to_grid);
    finalize_opacity(&grid);
    integrate_occlusion(&grid, range * resolution, texture->pixels);
    free(grid.opacity);
    return to_grid;
}
