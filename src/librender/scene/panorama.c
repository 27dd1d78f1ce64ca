#include "scene/panorama.h"

#include <string.h>

// A sun lies within this angle of the brightest direction. The ring out to twice that angle gives the sky behind it.
static constexpr float SUN_CONE_RADIANS = 0.105F;
// The minimum ratio of the cone's mean radiance to the ring's. The edge of a window or a softbox stays below it.
static constexpr float MIN_SUN_CONTRAST = 5;
// The minimum fraction of the panorama's flux, at which a shadow is about 10% darker than its surroundings.
static constexpr float MIN_SUN_FLUX_FRACTION = 0.025F;

vec3s rf_panorama_compute_direction(int column, int row, int width, int height) {
    float yaw = TWO_PI * (((float)column + 0.5F) / (float)width - 0.5F),
          polar_angle = GLM_PIf * ((float)row + 0.5F) / (float)height;
    return VEC3(sinf(yaw) * sinf(polar_angle), cosf(polar_angle), -cosf(yaw) * sinf(polar_angle));
}

static float compute_texel_solid_angle(int row, int width, int height) {
    float half_row_angle = GLM_PIf / 2 / (float)height;
    return 2 * TWO_PI / (float)width * sinf((float)(2 * row + 1) * half_row_angle) * sinf(half_row_angle);
}

// A texel that is larger than half a cell is subdivided.
void rf_panorama_integrate_cells(const struct panorama *panorama, struct panorama_cells *cells) {
    int column_factor = (2 * PANORAMA_CELL_COLUMNS - 1) / panorama->width + 1, width = panorama->width * column_factor,
        row_factor = (2 * PANORAMA_CELL_ROWS - 1) / panorama->height + 1, height = panorama->height * row_factor;
    vec3s *horizon = rf_memory_realloc(nullptr, (size_t)width, sizeof *horizon);
    for (int x = 0; x < width; x++)
        horizon[x] = rf_panorama_compute_direction(x, 0, width, 1);
    *cells = (struct panorama_cells){};
    for (int y = 0; y < height; y++) {
        const vec3s *row = panorama->radiance + (ptrdiff_t)(y / row_factor) * panorama->width;
        vec3s scale = glms_vec3_scale(rf_panorama_compute_direction(0, y, 1, height),
                                      compute_texel_solid_angle(y, width, height));
        for (int column = 0; column < PANORAMA_CELL_COLUMNS; column++) {
            vec3s sums[3] = {}; // by axis
            for (int x = column * width / PANORAMA_CELL_COLUMNS; x < (column + 1) * width / PANORAMA_CELL_COLUMNS;
                 x++) {
                vec3s radiance = row[x / column_factor];
                sums[0] = rf_vec3_add_scaled(sums[0], radiance, horizon[x].x);
                sums[1] = glms_vec3_add(sums[1], radiance);
                sums[2] = rf_vec3_add_scaled(sums[2], radiance, horizon[x].z);
            }
            int cell = y * PANORAMA_CELL_ROWS / height * PANORAMA_CELL_COLUMNS + column;
            for (int axis = 0; axis < 3; axis++)
                for (int channel = 0; channel < 3; channel++)
                    cells->flux[channel][axis][cell] += sums[axis].raw[channel] * (axis == 1 ? scale.y : -scale.z);
        }
    }
    free(horizon);
}

SIMD_TARGET_CLONES static float sum_projected_flux(const float flux[3][PANORAMA_CELL_COUNT], vec3s normal) {
    float sum = 0;
#pragma omp simd reduction(+ : sum)
    for (int i = 0; i < PANORAMA_CELL_COUNT; i++) {
        float projected = normal.x * flux[0][i] + normal.y * flux[1][i] + normal.z * flux[2][i];
        sum += projected + fabsf(projected);
    }
    return sum / 2;
}

vec3s rf_panorama_compute_irradiance(const struct panorama_cells *cells, vec3s normal) {
    return VEC3(sum_projected_flux(cells->flux[0], normal), sum_projected_flux(cells->flux[1], normal),
                sum_projected_flux(cells->flux[2], normal));
}

static float sum_channels(vec3s color) {
    return color.x + color.y + color.z;
}

// Returns the direction of the brightest cell's light, and sets `total_flux`, summed over the channels.
static vec3s find_brightest_direction(const struct panorama *panorama, float *total_flux) {
    struct panorama_cells *cells = rf_memory_realloc(nullptr, 1, sizeof *cells);
    rf_panorama_integrate_cells(panorama, cells);
    vec3s direction = VEC3(0, 1, 0);
    float max_radiance = 0;
    *total_flux = 0;
    for (int i = 0; i < PANORAMA_CELL_COUNT; i++) {
        vec3s flux;
        for (int axis = 0; axis < 3; axis++)
            flux.raw[axis] = cells->flux[0][axis][i] + cells->flux[1][axis][i] + cells->flux[2][axis][i];
        float radiance = glms_vec3_norm(flux) / compute_texel_solid_angle(i / PANORAMA_CELL_COLUMNS,
                                                                          PANORAMA_CELL_COLUMNS, PANORAMA_CELL_ROWS);
        *total_flux += glms_vec3_norm(flux);
        direction = radiance > max_radiance ? rf_vec3_normalize_safe(flux) : direction;
        max_radiance = glm_max(max_radiance, radiance);
    }
    free(cells);
    return direction;
}

struct cone_texel {
    size_t index;
    vec3s direction;
    float solid_angle;
};

// The texels around a direction.
struct sun_region {
    LIST(struct cone_texel) cone;
    vec3s sky_radiance; // the mean in the ring around the cone
};

static void finish_region(struct sun_region *region) {
    LIST_FREE(region->cone);
}

static struct sun_region collect_region(const struct panorama *panorama, vec3s center) {
    struct sun_region region = {};
    int width = panorama->width, height = panorama->height;
    float angle = glm_max(SUN_CONE_RADIANS, GLM_PIf / (float)height), ring_solid_angle = FLT_MIN;
    float polar_angle = acosf(glm_clamp(center.y, -1, 1)), cone_cosine = cosf(angle), ring_cosine = cosf(2 * angle);
    for (int y = 0; y < height; y++) {
        if (fabsf(GLM_PIf * ((float)y + 0.5F) / (float)height - polar_angle) > 2 * angle)
            continue;
        struct cone_texel texel = {.index = (size_t)y * (size_t)width,
                                   .solid_angle = compute_texel_solid_angle(y, width, height)};
        for (int x = 0; x < width; x++, texel.index++) {
            texel.direction = rf_panorama_compute_direction(x, y, width, height);
            float cosine = glms_vec3_dot(texel.direction, center);
            if (cosine >= cone_cosine) {
                LIST_PUSH(region.cone, texel);
            } else if (cosine >= ring_cosine) {
                region.sky_radiance =
                    rf_vec3_add_scaled(region.sky_radiance, panorama->radiance[texel.index], texel.solid_angle);
                ring_solid_angle += texel.solid_angle;
            }
        }
    }
    region.sky_radiance = glms_vec3_divs(region.sky_radiance, ring_solid_angle);
    return region;
}

// Returns the part of a texel's radiance that belongs to the sky. The sky brightens toward the sun.
static vec3s get_sky_radiance(const struct sun_region *region, vec3s radiance) {
    return glms_vec3_minv(radiance, glms_vec3_scale(region->sky_radiance, 2));
}

// Returns the ratio of the cone's mean radiance to the ring's.
static float measure_sun(const struct panorama *panorama, const struct sun_region *region, struct panorama_sun *sun) {
    float sky_flux = FLT_MIN, squared_angle_sum = 0;
    *sun = (struct panorama_sun){};
    for (int pass = 0; pass < 2; pass++) { // the second needs the direction
        LIST_FOR_EACH (texel, region->cone) {
            vec3s radiance = panorama->radiance[texel->index],
                  flux =
                      glms_vec3_scale(glms_vec3_sub(radiance, get_sky_radiance(region, radiance)), texel->solid_angle);
            if (pass) {
                squared_angle_sum += sum_channels(flux) * glms_vec3_distance2(texel->direction, sun->direction);
                continue;
            }
            sun->irradiance = glms_vec3_add(sun->irradiance, flux);
            sun->direction = rf_vec3_add_scaled(sun->direction, texel->direction, sum_channels(flux));
            sky_flux += sum_channels(region->sky_radiance) * texel->solid_angle;
        }
        sun->direction = rf_vec3_normalize_safe(sun->direction);
    }
    // The mean squared radius of a uniform disc is 1/8 of its squared diameter.
    sun->angular_diameter = sqrtf(8 * squared_angle_sum / (sum_channels(sun->irradiance) + FLT_MIN));
    return 1 + sum_channels(sun->irradiance) / sky_flux;
}

bool rf_panorama_extract_sun(const struct panorama *panorama, struct panorama *remainder, struct panorama_sun *sun) {
    constexpr int min_height = 16; // a coarser texel is no small source
    if (panorama->height < min_height)
        return false;
    float total_flux = 0;
    [[gnu::cleanup(finish_region)]] struct sun_region region =
        collect_region(panorama, find_brightest_direction(panorama, &total_flux));
    if (!(measure_sun(panorama, &region, sun) >= MIN_SUN_CONTRAST &&
          sum_channels(sun->irradiance) > MIN_SUN_FLUX_FRACTION * total_flux))
        return false;
    size_t texel_count = (size_t)panorama->width * (size_t)panorama->height;
    *remainder = *panorama;
    remainder->radiance = rf_memory_realloc(nullptr, texel_count, sizeof(vec3s));
    memcpy(remainder->radiance, panorama->radiance, texel_count * sizeof(vec3s));
    LIST_FOR_EACH (texel, region.cone)
        remainder->radiance[texel->index] = get_sky_radiance(&region, panorama->radiance[texel->index]);
    return true;
}
