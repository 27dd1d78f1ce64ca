// Map packing, mipmaps and texture decoding against plain references, on seeded random images. Needs no GL.
#include "base/hash.h"
#include "image/image.h"
#include "scene/map_packing.h"
#include "scene/texture_file.h"
#include "scene_fixture.h"

static constexpr int TEXTURE_COUNT = 7;
static constexpr int MATERIAL_COUNT = 3;
static constexpr int MAX_TEXEL_COUNT = 35;
static constexpr enum material_map TESTED_MAPS[] = {MAP_COLOR,           MAP_EMISSIVE,  MAP_NORMAL,   MAP_OPACITY,
                                                    MAP_METAL_ROUGHNESS, MAP_OCCLUSION, MAP_CLEARCOAT};

static int generate_index(uint64_t *random, int upper_bound) {
    return (int)(rf_random_generate_u64(random) % (uint64_t)upper_bound);
}

static void generate_bytes(uint64_t *random, uint8_t *bytes, size_t count) {
    for (size_t i = 0; i < count; i++)
        bytes[i] = (uint8_t)rf_random_generate_u64(random);
}

struct packing_case {
    uint8_t pixels[TEXTURE_COUNT][4 * MAX_TEXEL_COUNT], original_pixels[TEXTURE_COUNT][4 * MAX_TEXEL_COUNT];
    struct texture textures[TEXTURE_COUNT];
    struct uv_mapping mappings[MATERIAL_COUNT][MAP_COUNT];
    struct material materials[MATERIAL_COUNT];
};

// With `is_regular`, all textures are opaque and filtered alike.
static void generate_textures(uint64_t *random, struct packing_case *test, bool is_regular) {
    for (int i = 0; i < TEXTURE_COUNT; i++) {
        generate_bytes(random, test->pixels[i], sizeof test->pixels[i]);
        for (int channel = 0; channel < 4; channel++) {
            bool is_white = (!is_regular && !generate_index(random, 5)) != (channel == 3);
            for (int texel = 0; is_white && texel < MAX_TEXEL_COUNT; texel++)
                test->pixels[i][4 * texel + channel] = UINT8_MAX;
        }
        test->textures[i] = (struct texture){.index = (size_t)i,
                                             .width = 7,
                                             .height = is_regular || generate_index(random, 8) ? 5 : 4,
                                             .sampler.mag_nearest = !is_regular && !generate_index(random, 8),
                                             .pixels = test->pixels[i]};
    }
    memcpy(test->original_pixels, test->pixels, sizeof test->pixels);
}

static void generate_materials(uint64_t *random, struct packing_case *test) {
    for (int i = 0; i < MATERIAL_COUNT; i++) {
        test->materials[i] = (struct material){.metalness = 1, .uv_mappings = test->mappings[i]};
        for (size_t j = 0; j < ARRAY_SIZE(TESTED_MAPS); j++) {
            int index = generate_index(random, 2 * TEXTURE_COUNT);
            test->materials[i].maps[TESTED_MAPS[j]] = index < TEXTURE_COUNT ? &test->textures[index] : nullptr;
            test->mappings[i][TESTED_MAPS[j]].uses_second_uv = !generate_index(random, 8);
        }
    }
}

static void pack_case(struct packing_case *test) {
    struct texture *textures[TEXTURE_COUNT];
    for (int i = 0; i < TEXTURE_COUNT; i++)
        textures[i] = &test->textures[i];
    const struct material *materials[] = {&test->materials[0], &test->materials[1], &test->materials[2]};
    rf_map_packing_pack_materials(materials, MATERIAL_COUNT, textures, TEXTURE_COUNT);
}

// Returns the value that shaders/maps.glsl reads, and checks that it is filtered as the map's own texture would be.
static int read_channel(const struct material *material, enum material_map map, int texel, int channel) {
    struct map_layout layout = rf_map_packing_get_layout(material);
    const struct texture *texture = material->maps[map];
    if (!(layout.unsampled_map_mask >> map & 1))
        return map == MAP_COLOR && channel == 3 && texture->alpha_source ? UINT8_MAX
                                                                         : texture->pixels[4 * texel + channel];
    for (int i = 0; i < HOST_MAP_COUNT; i++) {
        if (layout.alpha_contents[i] != 4 * map + channel)
            continue;
        const struct texture *host = material->maps[HOST_MAPS[i]];
        if (!host)
            return -1;
        assert_true(host->height == texture->height && host->sampler.mag_nearest == texture->sampler.mag_nearest);
        assert_true(material->uv_mappings[HOST_MAPS[i]].uses_second_uv == material->uv_mappings[map].uses_second_uv);
        return host->pixels[4 * texel + 3];
    }
    return UINT8_MAX;
}

static int count_changed_values(const struct packing_case *test, const struct material *material) {
    static const unsigned read_channels[MAP_COUNT] = {
        [MAP_COLOR] = 0b1111,           [MAP_EMISSIVE] = 0b0111,  [MAP_NORMAL] = 0b0111,   [MAP_OPACITY] = 0b1000,
        [MAP_METAL_ROUGHNESS] = 0b0110, [MAP_OCCLUSION] = 0b0001, [MAP_CLEARCOAT] = 0b0001};
    int count = 0;
    for (enum material_map map = 0; map < MAP_COUNT; map++) {
        const struct texture *texture = material->maps[map];
        for (int i = 0; texture && i < 4 * texture->width * texture->height; i++)
            if (read_channels[map] >> i % 4 & 1)
                count += read_channel(material, map, i / 4, i % 4) != test->original_pixels[texture->index][i];
    }
    return count;
}

TEST(packing_preserves_every_value_that_a_shader_reads) {
    for (uint64_t seed = 0, random = 0; seed < 500; random = ++seed) {
        struct packing_case test = {};
        generate_textures(&random, &test, false);
        generate_materials(&random, &test);
        pack_case(&test);
        for (int i = 0; i < MATERIAL_COUNT; i++)
            assert_int_equal(count_changed_values(&test, &test.materials[i]), 0);
    }
}

TEST(five_maps_pack_into_three_textures) {
    struct packing_case test = {};
    generate_textures(&(uint64_t){1}, &test, true);
    struct material *material = &test.materials[0];
    *material = (struct material){.metalness = 1, .uv_mappings = test.mappings[0]};
    const enum material_map maps[] = {MAP_COLOR, MAP_EMISSIVE, MAP_NORMAL, MAP_METAL_ROUGHNESS, MAP_OCCLUSION};
    for (size_t i = 0; i < ARRAY_SIZE(maps); i++)
        material->maps[maps[i]] = &test.textures[i];
    pack_case(&test);
    assert_int_equal(rf_map_packing_get_layout(material).unsampled_map_mask,
                     1U << MAP_METAL_ROUGHNESS | 1U << MAP_OCCLUSION);
    assert_false(rf_texture_has_transparency(material->maps[MAP_COLOR]));
    assert_int_equal(count_changed_values(&test, material), 0);
    test.pixels[0][3] ^= 1;
    assert_int_equal(count_changed_values(&test, material), 1);
}

static double compute_average(const struct texture *texture, int x, int y, int channel) {
    bool is_srgb = !texture->is_linear && channel < 3;
    float sum = 0;
    for (int i = 0; i < 4; i++) {
        int texel = MIN(2 * y + i / 2, texture->height - 1) * texture->width + MIN(2 * x + i % 2, texture->width - 1);
        float value = (float)texture->pixels[4 * texel + channel] / UINT8_MAX;
        sum += is_srgb ? rf_srgb_to_linear(value) : value;
    }
    return UINT8_MAX * (is_srgb ? rf_srgb_from_linear(sum / 4) : sum / 4);
}

TEST(mipmaps_match_a_float_reference) {
    constexpr int MAX_WIDTH = 40;
    constexpr int MAX_HEIGHT = 5;
    for (uint64_t seed = 0, random = 0; seed < 200; random = ++seed) {
        uint8_t pixels[4 * MAX_WIDTH * MAX_HEIGHT];
        generate_bytes(&random, pixels, sizeof pixels);
        memset(pixels, pixels[0], (size_t)generate_index(&random, sizeof pixels)); // equal texels take a fast path
        struct texture texture = {
            .width = 1 + generate_index(&random, MAX_WIDTH), .is_linear = seed % 2, .pixels = pixels};
        texture.height = 1 + generate_index(&random, MAX_HEIGHT);
        uint8_t *level = rf_texture_downsample_level(&texture, pixels, texture.width, texture.height);
        int width = MAX(texture.width / 2, 1), height = MAX(texture.height / 2, 1);
        for (int i = 0; i < 4 * width * height; i++)
            assert_near(level[i], compute_average(&texture, i / 4 % width, i / 4 / width, i % 4), 1);
        free(level);
    }
}

TEST(rgb_rows_expand_to_opaque_rgba) {
    uint8_t rgb[3 * 6], rgba[4 * 6];
    generate_bytes(&(uint64_t){1}, rgb, sizeof rgb);
    rf_texture_copy_rows(rgba, &(struct image){.width = 3, .height = 2, .channel_count = 3, .pixels = rgb}, true);
    for (size_t i = 0; i < sizeof rgba; i++)
        assert_int_equal(rgba[i], i % 4 == 3 ? UINT8_MAX : rgb[(i / 4 + 3) % 6 * 3 + i % 4]);
}

TEST_MAIN(TEST_ENTRY(packing_preserves_every_value_that_a_shader_reads), TEST_ENTRY(five_maps_pack_into_three_textures),
          TEST_ENTRY(mipmaps_match_a_float_reference), TEST_ENTRY(rgb_rows_expand_to_opaque_rgba))
