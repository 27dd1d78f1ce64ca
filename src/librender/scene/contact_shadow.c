#include "scene/contact_shadow.h"

static constexpr int GRID_SIZE = 128;
static constexpr int CELL_COUNT = GRID_SIZE * GRID_SIZE;

// `corners` are in cell units, with the height in y.
static void rasterize_min_height(float *heights, const vec3s corners[3]) {
    struct aabb box = AABB_EMPTY;
    for (int i = 0; i < 3; i++) {
        rf_aabb_add_point(&box, corners[i]);
        float *cell = &heights[CLAMP((int)corners[i].z, 0, GRID_SIZE - 1) * GRID_SIZE +
                               CLAMP((int)corners[i].x, 0, GRID_SIZE - 1)];
        *cell = glm_min(*cell, corners[i].y);
    }
    vec3s ab = glms_vec3_sub(corners[1], corners[0]), ac = glms_vec3_sub(corners[2], corners[0]);
    float area = ab.x * ac.z - ab.z * ac.x;
    for (int z = MAX((int)(box.min.z + 0.5F), 0); z < MIN((int)(box.max.z + 0.5F), GRID_SIZE); z++)
        for (int x = MAX((int)(box.min.x + 0.5F), 0); x < MIN((int)(box.max.x + 0.5F), GRID_SIZE); x++) {
            float dx = (float)x + 0.5F - corners[0].x, dz = (float)z + 0.5F - corners[0].z;
            float u = (dx * ac.z - dz * ac.x) / area, v = (ab.x * dz - ab.z * dx) / area;
            if (u >= 0 && v >= 0 && u + v <= 1)
                heights[z * GRID_SIZE + x] = glm_min(heights[z * GRID_SIZE + x], corners[0].y + u * ab.y + v * ac.y);
        }
}

static void compute_height_map(float *heights, const struct model_instance *instance, mat4s to_grid) {
    for (int i = 0; i < CELL_COUNT; i++)
        heights[i] = INFINITY;
    LIST_FOR_EACH (submesh, instance->submeshes) {
        const struct mesh *mesh = submesh->mesh;
        if (submesh->is_auxiliary || submesh->is_hidden)
            continue;
        mat4s matrix = glms_mat4_mul(to_grid, submesh->matrix);
        size_t primitive_size = rf_mesh_get_primitive_size(mesh);
        for (size_t first = 0; first < mesh->indices.count; first += primitive_size) {
            vec3s corners[3];
            for (size_t i = 0; i < 3; i++)
                corners[i] = rf_mat4_transform_point(
                    matrix, mesh->vertices.items[mesh->indices.items[first + i % primitive_size]].position);
            rasterize_min_height(heights, corners);
        }
    }
}

// Box-blurs each row and transposes the result, so that four calls apply a tent filter along both axes.
static void blur_and_transpose_rows(float *destination, const float *source, int radius) {
    for (int row = 0; row < GRID_SIZE; row++, source += GRID_SIZE) {
        float sum = 0;
        for (int i = -radius; i < GRID_SIZE; i++) {
            sum += (i + radius < GRID_SIZE ? source[i + radius] : 0) - (i > radius ? source[i - radius - 1] : 0);
            if (i >= 0)
                destination[i * GRID_SIZE + row] = sum / (float)(2 * radius + 1);
        }
    }
}

// Geometry higher above the ground casts a wider and fainter shadow. `heights` are in cell units.
static void accumulate_shadow_density(float *density, const float *heights) {
    static const struct {
        float max_height, strength;
        int radius;
    } layers[] = {{1.5F, 0.5F, 1}, {5, 0.4F, 3}, {16, 0.4F, 6}, {60, 0.45F, 11}};
    float *coverage = rf_memory_alloc_zeroed(CELL_COUNT, 2 * sizeof *coverage), *scratch = coverage + CELL_COUNT;
    for (size_t layer = 0; layer < ARRAY_SIZE(layers); layer++) {
        for (int i = 0; i < CELL_COUNT; i++)
            coverage[i] = heights[i] < layers[layer].max_height ? layers[layer].strength : 0;
        for (int pass = 0; pass < 2; pass++) {
            blur_and_transpose_rows(scratch, coverage, layers[layer].radius);
            blur_and_transpose_rows(coverage, scratch, layers[layer].radius);
        }
        for (int i = 0; i < CELL_COUNT; i++)
            density[i] += coverage[i];
    }
    free(coverage);
}

static float compute_plane_width(struct aabb bounds) {
    vec3s size = glms_vec3_sub(bounds.max, bounds.min);
    return 1.6F * glm_max(glm_max(size.x, size.z), 0.3F * size.y);
}

mat4s rf_contact_shadow_compute_matrix(struct aabb bounds) {
    vec3s center = glms_vec3_center(bounds.min, bounds.max);
    float width = compute_plane_width(bounds);
    return rf_mat4_compose_trs(VEC3(center.x, -1e-3F * width, center.z), VEC3(-TWO_PI / 4, 0, 0),
                               VEC3(width, width, 1));
}

void rf_contact_shadow_bake(struct texture *texture, const struct model_instance *instance) {
    vec3s center = glms_vec3_center(instance->bounds.min, instance->bounds.max);
    float width = compute_plane_width(instance->bounds);
    mat4s to_grid = glms_translate(glms_scale_make(glms_vec3_broadcast(GRID_SIZE / width)),
                                   VEC3(width / 2 - center.x, 0, width / 2 - center.z));
    float *heights = rf_memory_alloc_zeroed(CELL_COUNT, 2 * sizeof *heights), *density = heights + CELL_COUNT;
    compute_height_map(heights, instance, to_grid);
    accumulate_shadow_density(density, heights);
    *texture = (struct texture){.index = texture->index,
                                .width = GRID_SIZE,
                                .height = GRID_SIZE,
                                .is_linear = true,
                                .sampler = {.wrap = {WRAP_CLAMP, WRAP_CLAMP}, .mipmap_mode = MIPMAP_NONE},
                                .revision = texture->revision + 1,
                                .pixels = texture->pixels ? texture->pixels : rf_memory_alloc_zeroed(CELL_COUNT, 4)};
    for (size_t i = 0; i < CELL_COUNT; i++) { // the plane's v axis is -Z
        uint8_t *texel = &texture->pixels[4 * ((GRID_SIZE - 1 - i / GRID_SIZE) * GRID_SIZE + i % GRID_SIZE)];
        texel[0] = texel[3] = (uint8_t)(215 * (1 - expf(-glm_max(density[i], 0))));
    }
    free(heights);
}

// Each cell's fade is 0 in the frame's outermost pixels and outside it, and rises smoothly to 1 further inside.
SIMD_TARGET_CLONES static void compute_border_fades(float *restrict fades, mat4s plane_to_clip, vec2s frame_size) {
    constexpr float FADE_FRACTION = 0.12F; // of the frame's shorter side
    float fade_pixels = FADE_FRACTION * glm_min(frame_size.x, frame_size.y);
    for (int row = 0; row < GRID_SIZE; row++, fades += GRID_SIZE) {
        vec4s start = glms_mat4_mulv(plane_to_clip, VEC4(0, ((float)row + 0.5F) / GRID_SIZE - 0.5F, 0, 1)),
              step = plane_to_clip.col[0];
#pragma omp simd
        for (int column = 0; column < GRID_SIZE; column++) {
            float u = ((float)column + 0.5F) / GRID_SIZE - 0.5F, w = start.w + step.w * u;
            float x_pixels = (1 - fabsf((start.x + step.x * u) / w)) * frame_size.x / 2,
                  y_pixels = (1 - fabsf((start.y + step.y * u) / w)) * frame_size.y / 2;
            float fade = glm_smoothstep(1, 1 + fade_pixels, x_pixels) * glm_smoothstep(1, 1 + fade_pixels, y_pixels);
            fades[column] = w > 0 ? fade : 0;
        }
    }
}

// Takes the minimum of each value and its eight neighbors.
SIMD_TARGET_CLONES static void erode_grid(float *restrict destination, const float *restrict source) {
    for (size_t row = 0; row < GRID_SIZE; row++, destination += GRID_SIZE, source += GRID_SIZE) {
        const float *below = row ? source - GRID_SIZE : source,
                    *above = row + 1 < GRID_SIZE ? source + GRID_SIZE : source;
        float minima[GRID_SIZE + 2];
        for (int i = 0; i < GRID_SIZE; i++)
            minima[i + 1] = glm_min(source[i], glm_min(below[i], above[i]));
        minima[0] = minima[1];
        minima[GRID_SIZE + 1] = minima[GRID_SIZE];
        for (int i = 0; i < GRID_SIZE; i++)
            destination[i] = glm_min(minima[i + 1], glm_min(minima[i], minima[i + 2]));
    }
}

void rf_contact_shadow_fade_at_border(struct texture *texture, mat4s plane_to_clip, vec2s frame_size) {
    float *fades = rf_memory_realloc(nullptr, CELL_COUNT, 2 * sizeof *fades), *scratch = fades + CELL_COUNT;
    compute_border_fades(scratch, plane_to_clip, frame_size);
    erode_grid(fades, scratch); // bilinear filtering spreads each texel as far as its neighbors
    bool has_changed = false;
    for (size_t i = 0; i < CELL_COUNT; i++) {
        uint8_t *texel = &texture->pixels[4 * i], alpha = (uint8_t)(fades[i] * (float)texel[0] + 0.5F);
        has_changed |= texel[3] != alpha;
        texel[3] = alpha;
    }
    texture->revision += has_changed;
    free(fades);
}
