#include "scene/environment.h"

// A low-resolution panorama as a structure of arrays, so that sums over it vectorize.
static constexpr int DOWNSAMPLED_WIDTH = 64;
static constexpr int DOWNSAMPLED_HEIGHT = 32;
static constexpr int TEXEL_COUNT = DOWNSAMPLED_WIDTH * DOWNSAMPLED_HEIGHT;
struct downsampled_panorama {
    float direction[3][TEXEL_COUNT], radiance[3][TEXEL_COUNT], solid_angle[TEXEL_COUNT];
};

static float evaluate_sh_basis(int index, vec3s d) {
    const float basis[9] = {
        1, d.x, d.y, d.z, d.x * d.y, d.y * d.z, d.z * d.x, d.x * d.x - d.z * d.z, 3 * d.y * d.y - 1};
    return basis[index];
}

// Returns the mean radiance in a rectangle that is given in fractions of the panorama's size.
static vec3s average_region(const struct panorama *panorama, float left, float top, float width, float height) {
    int x0 = (int)((left + 1) * (float)panorama->width), columns = MAX((int)(width * (float)panorama->width), 1);
    int y0 = (int)(top * (float)panorama->height), rows = MAX((int)(height * (float)panorama->height), 1);
    vec3s sum = VEC3(0, 0, 0);
    for (int y = y0; y < y0 + rows; y++)
        for (int x = x0; x < x0 + columns; x++)
            sum = glms_vec3_add(
                sum, panorama->radiance[CLAMP(y, 0, panorama->height - 1) * panorama->width + x % panorama->width]);
    return glms_vec3_divs(sum, (float)(columns * rows));
}

static void downsample_and_project_sh(struct downsampled_panorama *downsampled, struct environment *environment,
                                      const struct panorama *panorama) {
    // The squared normalization factor of each basis function, times the cosine lobe's coefficient for its band.
    static const float factors[9] = {1, 2, 2, 2, 3.75F, 3.75F, 3.75F, 0.9375F, 0.3125F};
    for (int i = 0; i < TEXEL_COUNT; i++) {
        int column = i % DOWNSAMPLED_WIDTH, row = i / DOWNSAMPLED_WIDTH;
        vec3s d = rf_panorama_compute_direction(column, row, DOWNSAMPLED_WIDTH, DOWNSAMPLED_HEIGHT);
        vec3s radiance = average_region(panorama, (float)column / DOWNSAMPLED_WIDTH, (float)row / DOWNSAMPLED_HEIGHT,
                                        1.0F / DOWNSAMPLED_WIDTH, 1.0F / DOWNSAMPLED_HEIGHT);
        downsampled->solid_angle[i] = sqrtf(1 - d.y * d.y) * TWO_PI * GLM_PIf / TEXEL_COUNT;
        for (int axis = 0; axis < 3; axis++) {
            downsampled->direction[axis][i] = d.raw[axis];
            downsampled->radiance[axis][i] = radiance.raw[axis];
        }
        for (int k = 0; k < 9; k++)
            environment->irradiance_sh[k] =
                rf_vec3_add_scaled(environment->irradiance_sh[k], radiance,
                                   evaluate_sh_basis(k, d) * factors[k] * downsampled->solid_angle[i] / (2 * TWO_PI));
    }
}

// Convolves the radiance with the GGX lobe around `direction`, assuming N = V.
static vec3s convolve_ggx(const struct downsampled_panorama *downsampled, vec3s direction, float roughness) {
    float alpha2 = powf(roughness, 4), red = 0, green = 0, blue = 0, total_weight = 0;
#pragma omp simd reduction(+ : red, green, blue, total_weight)
    for (int i = 0; i < TEXEL_COUNT; i++) {
        float cosine = direction.x * downsampled->direction[0][i] + direction.y * downsampled->direction[1][i] +
                       direction.z * downsampled->direction[2][i];
        float denominator = (1 + cosine) * 0.5F * (alpha2 - 1) + 1;
        float weight = (cosine + fabsf(cosine)) * downsampled->solid_angle[i] / (denominator * denominator);
        red += weight * downsampled->radiance[0][i];
        green += weight * downsampled->radiance[1][i];
        blue += weight * downsampled->radiance[2][i];
        total_weight += weight;
    }
    return VEC3(red / total_weight, green / total_weight, blue / total_weight);
}

static vec3s sample_panorama(const struct panorama *panorama, vec3s direction) {
    const float width = 0.5F / ENVIRONMENT_MAP_SIZE;
    return average_region(panorama, atan2f(direction.x, -direction.z) / TWO_PI + 0.5F - width / 2,
                          acosf(glm_clamp(direction.y, -1, 1)) / GLM_PIf - width, width, 2 * width);
}

static vec3s compute_octahedral_direction(int column, int row, int size) {
    float x = 2 * (float)column / (float)(size - 1) - 1, z = 2 * (float)row / (float)(size - 1) - 1,
          y = 1 - fabsf(x) - fabsf(z);
    return glms_vec3_normalize(y >= 0 ? VEC3(x, y, z)
                                      : VEC3(copysignf(1 - fabsf(z), x), y, copysignf(1 - fabsf(x), z)));
}

// Upsamples `map`, whose outer texels lie on its edges, and encodes it into one layer.
static void store_layer(uint8_t *pixel, const vec3s *map, int size) {
    float step = (float)(size - 1) / (ENVIRONMENT_MAP_SIZE - 1);
    for (int y = 0; y < ENVIRONMENT_MAP_SIZE; y++)
        for (int x = 0; x < ENVIRONMENT_MAP_SIZE; x++, pixel += (ptrdiff_t)4 * ENVIRONMENT_LAYER_COUNT) {
            int column = MIN((int)((float)x * step), size - 2), row = MIN((int)((float)y * step), size - 2);
            const vec3s *texel = &map[row * size + column];
            float fraction_x = (float)x * step - (float)column;
            vec3s radiance =
                glms_vec3_lerp(glms_vec3_lerp(texel[0], texel[1], fraction_x),
                               glms_vec3_lerp(texel[size], texel[size + 1], fraction_x), (float)y * step - (float)row);
            for (int c = 0; c < 3; c++)
                pixel[c] = (uint8_t)(255 * sqrtf(glm_clamp_zo(ENVIRONMENT_ENCODING_SCALE * radiance.raw[c] /
                                                              (1 + radiance.raw[c]))) +
                                     0.5F);
            pixel[3] = 255;
        }
}

void rf_environment_prefilter(struct environment *environment, struct texture *specular_map,
                              const struct panorama *panorama) {
    static const int sizes[ENVIRONMENT_LAYER_COUNT] = {ENVIRONMENT_MAP_SIZE, 49, 33, 17, 13, 13};
    const size_t texel_count = (size_t)ENVIRONMENT_MAP_SIZE * ENVIRONMENT_MAP_SIZE;
    struct downsampled_panorama *downsampled = rf_memory_realloc(nullptr, 1, sizeof *downsampled);
    vec3s *map = rf_memory_alloc_zeroed(texel_count, sizeof *map);
    *environment = (struct environment){.specular_map = specular_map};
    *specular_map = (struct texture){.index = specular_map->index,
                                     .width = ENVIRONMENT_LAYER_COUNT,
                                     .height = ENVIRONMENT_MAP_SIZE,
                                     .depth = ENVIRONMENT_MAP_SIZE,
                                     .is_linear = true,
                                     .sampler = {.wrap = {WRAP_CLAMP, WRAP_CLAMP}, .mipmap_mode = MIPMAP_NONE},
                                     .pixels = rf_memory_realloc(nullptr, texel_count * ENVIRONMENT_LAYER_COUNT, 4)};
    downsample_and_project_sh(downsampled, environment, panorama);
    for (int layer = 0; layer < ENVIRONMENT_LAYER_COUNT; layer++) {
        int size = sizes[layer];
        for (int i = 0; i < size * size; i++) {
            vec3s direction = compute_octahedral_direction(i % size, i / size, size);
            map[i] = layer ? convolve_ggx(downsampled, direction, (float)layer / (ENVIRONMENT_LAYER_COUNT - 1))
                           : sample_panorama(panorama, direction);
        }
        store_layer(specular_map->pixels + 4 * (size_t)layer, map, size);
    }
    free(map);
    free(downsampled);
}

// Returns the radiance of a white Lambertian surface.
static vec3s compute_diffuse_radiance(const struct panorama_cells *cells, vec3s normal) {
    return glms_vec3_divs(rf_panorama_compute_irradiance(cells, normal), GLM_PIf);
}

bool rf_environment_has_accurate_sh(const struct environment *environment, const struct panorama_cells *cells) {
    constexpr int size = 25;
    constexpr float tolerance = 0.025F;
    for (int i = 0; i < size * size; i++) {
        vec3s normal = compute_octahedral_direction(i % size, i / size, size),
              expected = compute_diffuse_radiance(cells, normal), difference = expected;
        for (int k = 0; k < 9; k++)
            difference = rf_vec3_add_scaled(difference, environment->irradiance_sh[k], -evaluate_sh_basis(k, normal));
        if (glms_vec3_max(rf_vec3_add_scaled(glms_vec3_abs(difference), expected, -tolerance)) > 0)
            return false;
    }
    return true;
}

void rf_environment_bake_irradiance_map(struct texture *texture, const struct panorama_cells *cells) {
    constexpr int size = IRRADIANCE_MAP_SIZE;
    uint32_t *texels = rf_memory_realloc(nullptr, (size_t)size * size, sizeof *texels);
    for (int i = 0; i < size * size; i++)
        texels[i] = rf_texture_pack_rgb9e5(
            compute_diffuse_radiance(cells, compute_octahedral_direction(i % size, i / size, size)));
    *texture = (struct texture){.index = texture->index,
                                .width = size,
                                .height = size,
                                .is_hdr = true,
                                .sampler = {.wrap = {WRAP_CLAMP, WRAP_CLAMP}, .mipmap_mode = MIPMAP_NONE},
                                .pixels = (uint8_t *)texels};
}

void rf_panorama_pack_texture(struct texture *texture, const struct panorama *panorama) {
    constexpr int MAX_WIDTH = 8192;
    size_t texel_count = (size_t)panorama->width * (size_t)panorama->height;
    uint32_t *texels = rf_memory_realloc(nullptr, texel_count, sizeof *texels);
    for (size_t i = 0; i < texel_count; i++)
        texels[i] = rf_texture_pack_rgb9e5(panorama->radiance[i]);
    *texture = (struct texture){.index = texture->index,
                                .width = panorama->width,
                                .height = panorama->height,
                                .is_hdr = true,
                                .sampler.wrap = {WRAP_REPEAT, WRAP_CLAMP},
                                .pixels = (uint8_t *)texels};
    if (texture->width > MAX_WIDTH) {
        texture->pixels = rf_texture_downsample_level(texture, texture->pixels, texture->width, texture->height);
        texture->width /= 2;
        texture->height = MAX(texture->height / 2, 1);
        free(texels);
    }
}

struct panorama rf_panorama_generate_studio(void) {
    static const struct {
        vec2s center, half_size; // yaw from the camera and elevation, in radians
        float radiance;
    } softboxes[] = {
        {{{-0.75F, 0.65F}}, {{0.42F, 0.28F}}, 5.3F}, {{{1.15F, 0.2F}}, {{0.22F, 0.42F}}, 1.65F},
        {{{2.6F, 0.55F}}, {{0.3F, 0.3F}}, 3.3F},     {{{-2.3F, 0.25F}}, {{0.12F, 0.45F}}, 2},
        {{{0, 1.57F}}, {{9, 0.3F}}, 1.6F},
    };
    struct panorama panorama = {.width = 256, .height = 128, .radiance = nullptr};
    panorama.radiance = rf_memory_alloc_zeroed((size_t)panorama.width * (size_t)panorama.height, sizeof(vec3s));
    for (int row = 0; row < panorama.height; row++)
        for (int column = 0; column < panorama.width; column++) {
            float yaw = TWO_PI * (0.5F - ((float)column + 0.5F) / (float)panorama.width);
            float elevation = GLM_PIf * (0.5F - ((float)row + 0.5F) / (float)panorama.height);
            yaw -= copysignf(GLM_PIf, yaw); // measured from +Z instead of −Z
            vec3s radiance = glms_vec3_broadcast(0.16F + 0.2F * glm_smoothstep(-0.1F, 0.9F, elevation) +
                                                 0.2F * glm_smoothstep(0.15F, 0.9F, -elevation));
            for (size_t i = 0; i < ARRAY_SIZE(softboxes); i++) {
                float distance = glm_max(fabsf(yaw - softboxes[i].center.x) - softboxes[i].half_size.x,
                                         fabsf(elevation - softboxes[i].center.y) - softboxes[i].half_size.y);
                radiance = rf_vec3_add_scaled(radiance, glms_vec3_broadcast(softboxes[i].radiance),
                                              1 - glm_smoothstep(-0.08F, 0.08F, distance));
            }
            panorama.radiance[row * panorama.width + column] = radiance;
        }
    return panorama;
}
