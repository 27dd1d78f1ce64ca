// The CPU's texture filter against a scalar reference in double precision. No GL.
#include "visibility/texture_filter.h"

#include "base/hash.h"
#include "image/image.h"
#include "support.h"

struct fixture {
    uint64_t random_state;
    struct texture texture;
    struct mip_cache mips;
    struct uv_group groups[MAX_LOOKUP_GROUPS];
    word_array words[2];
};

static int pick_integer(struct fixture *fixture, int count) {
    return (int)(rf_random_generate_u64(&fixture->random_state) % (unsigned)count);
}

static float pick_float(struct fixture *fixture, float low, float high) {
    return glm_lerp(low, high, (float)rf_random_generate_double(&fixture->random_state));
}

static void fill_pixels(struct fixture *fixture) {
    size_t size = 4 * rf_texture_count_texels(&fixture->texture) * (size_t)MAX(fixture->texture.depth, 1);
    fixture->texture.pixels = rf_memory_realloc(nullptr, size, 1);
    for (size_t i = 0; i < size; i++)
        fixture->texture.pixels[i] = (uint8_t)pick_integer(fixture, UINT8_MAX + 1);
}

// A texture of noise, and footprints from a tenth of a texel to beyond its size.
static void fixture_init(struct fixture *fixture, int seed, int max_anisotropy) {
    static const int sizes[] = {1, 2, 3, 16, 37, 64};
    *fixture = (struct fixture){.random_state = (uint64_t)seed};
    struct texture *texture = &fixture->texture;
    *texture = (struct texture){.is_linear = seed % 2, .max_anisotropy = max_anisotropy};
    texture->width = sizes[pick_integer(fixture, ARRAY_SIZE(sizes))];
    texture->height = sizes[pick_integer(fixture, ARRAY_SIZE(sizes))];
    texture->sampler.mipmap_mode = (enum mipmap_mode)pick_integer(fixture, MIPMAP_NONE + 1);
    for (int axis = 0; axis < 2; axis++)
        texture->sampler.wrap[axis] = (enum wrap_mode)pick_integer(fixture, WRAP_MIRROR + 1);
    fill_pixels(fixture);
    for (size_t i = 0; i < 8 * MAX_LOOKUP_GROUPS; i++)
        for (int axis = 0; axis < 2; axis++) {
            struct uv_group *group = &fixture->groups[i / 8];
            float length = exp2f(pick_float(fixture, -9, 0));
            group->uv[axis][i % 8] = pick_float(fixture, -2, 3);
            for (int component = 0; component < 2; component++)
                group->gradients[axis][component][i % 8] = length * pick_float(fixture, -1, 1);
        }
}

static void fixture_finish(struct fixture *fixture) {
    rf_mip_cache_finish(&fixture->mips);
    free(fixture->texture.pixels);
}

static void filter_groups(struct fixture *fixture) {
    struct filtered_image image = {.levels = rf_mip_cache_get_levels(&fixture->mips, &fixture->texture, false),
                                   .is_srgb = !fixture->texture.is_linear,
                                   .words = fixture->words};
    rf_texture_filter_sample_images(&fixture->texture, &image, 1, fixture->groups, MAX_LOOKUP_GROUPS);
}

static int wrap_index(enum wrap_mode mode, int index, int size) {
    int folded = (index % (2 * size) + 2 * size) % (2 * size);
    if (mode == WRAP_CLAMP)
        return CLAMP(index, 0, size - 1);
    return mode == WRAP_REPEAT ? folded % size : MIN(folded, 2 * size - 1 - folded);
}

static double sample_bilinear(const struct texture *texture, const uint8_t *pixels, int level, const double uv[2],
                              int channel) {
    int width = MAX(texture->width >> level, 1), height = MAX(texture->height >> level, 1);
    double x = uv[0] * width - 0.5, y = uv[1] * height - 0.5, sum = 0;
    for (int row = (int)floor(y); row <= (int)floor(y) + 1; row++)
        for (int column = (int)floor(x); column <= (int)floor(x) + 1; column++) {
            int index = wrap_index(texture->sampler.wrap[1], row, height) * width +
                        wrap_index(texture->sampler.wrap[0], column, width);
            float value = (float)pixels[4 * index + channel] / UINT8_MAX;
            sum += (1 - fabs(x - column)) * (1 - fabs(y - row)) *
                   (texture->is_linear || channel == 3 ? value : rf_srgb_to_linear(value));
        }
    return sum;
}

static double sample_trilinear(struct fixture *fixture, const double uv[2], double lod, int channel) {
    const struct texture *texture = &fixture->texture;
    const uint8_t *const *levels = rf_mip_cache_get_levels(&fixture->mips, texture, false);
    int last_level = texture->sampler.mipmap_mode == MIPMAP_NONE ? 0 : ilogb(MAX(texture->width, texture->height));
    lod = CLAMP(texture->sampler.mipmap_mode == MIPMAP_NEAREST ? round(lod) : lod, 0, last_level);
    int first = (int)lod, second = MIN(first + 1, last_level);
    return (1 - (lod - first)) * sample_bilinear(texture, levels[first], first, uv, channel) +
           (lod - first) * sample_bilinear(texture, levels[second], second, uv, channel);
}

static double sample_reference(struct fixture *fixture, const struct uv_group *group, size_t lane, int channel) {
    const struct texture *texture = &fixture->texture;
    double lengths[2], uv[] = {group->uv[0][lane], group->uv[1][lane]}, max_taps = texture->max_anisotropy, sum = 0;
    for (int axis = 0; axis < 2; axis++)
        lengths[axis] = hypot((double)group->gradients[axis][0][lane] * texture->width,
                              (double)group->gradients[axis][1][lane] * texture->height);
    int major_axis = lengths[1] >= lengths[0], exponent = 0;
    double major = lengths[major_axis], mantissa = frexp(major * major, &exponent);
    if (max_taps <= 1) // llvmpipe's log2 is linear between powers of two
        return sample_trilinear(fixture, uv, (exponent - 2 + 2 * mantissa) / 2, channel);
    double minor = fmax(fmax(lengths[!major_axis], major / max_taps), 1), tap_count = fmax(major / minor, 1);
    for (int tap = -texture->max_anisotropy; tap <= texture->max_anisotropy; tap++) {
        const double position[] = {uv[0] + tap / tap_count * group->gradients[major_axis][0][lane],
                                   uv[1] + tap / tap_count * group->gradients[major_axis][1][lane]};
        sum += CLAMP(tap_count / 2 + 0.5 - abs(tap), 0, 1) * sample_trilinear(fixture, position, log2(minor), channel);
    }
    return sum / tap_count;
}

// A linear texture has three steps of interpolation, and each rounds its weight and its result.
static constexpr float MAX_LINEAR_ERROR = 3.0F / UINT8_MAX;
// The error of the cubic for sRGB.
static constexpr float MAX_SRGB_ERROR = 0.003F;

static void check_seeds(int max_anisotropy) {
    for (int seed = 0; seed < 200; seed++) {
        struct fixture fixture;
        fixture_init(&fixture, seed, max_anisotropy);
        filter_groups(&fixture);
        for (size_t i = 0; i < 8 * MAX_LOOKUP_GROUPS; i++)
            for (int channel = 0; channel < 4; channel++)
                assert_float_equal(rf_word_array_get_channel(fixture.words, i / 8, channel)[i % 8],
                                   (float)sample_reference(&fixture, &fixture.groups[i / 8], i % 8, channel),
                                   fixture.texture.is_linear ? MAX_LINEAR_ERROR : MAX_SRGB_ERROR);
        fixture_finish(&fixture);
    }
}

TEST(seeded_trilinear_lookups_match_the_reference) {
    check_seeds(1);
}

TEST(seeded_anisotropic_lookups_match_the_reference) {
    check_seeds(8);
}

TEST(black_and_white_stay_exact) {
    for (int seed = 0; seed < 16; seed++) {
        struct fixture fixture;
        fixture_init(&fixture, seed, seed & 2 ? 8 : 1);
        memset(fixture.texture.pixels, seed & 4 ? UINT8_MAX : 0, 4 * rf_texture_count_texels(&fixture.texture));
        filter_groups(&fixture);
        for (size_t i = 0; i < 8 * MAX_LOOKUP_GROUPS; i++)
            for (int half = 0; half < 2; half++)
                assert_int_equal(fixture.words[half][i / 8][i % 8], seed & 4 ? -1 : 0);
        fixture_finish(&fixture);
    }
}

TEST(non_finite_lanes_do_not_affect_the_others) {
    static const float values[] = {NAN, INFINITY, -INFINITY, 1e30F, -1e30F};
    for (int seed = 0; seed < 100; seed++) {
        struct fixture fixture;
        word_array expected[2];
        fixture_init(&fixture, seed, seed & 2 ? 8 : 1);
        filter_groups(&fixture);
        memcpy(expected, fixture.words, sizeof expected);
        for (size_t i = 0; i < MAX_LOOKUP_GROUPS; i++) {
            fixture.groups[i].uv[i % 2][0] = values[i % ARRAY_SIZE(values)];
            fixture.groups[i].gradients[i / 2 % 2][i % 2][1] = values[i % ARRAY_SIZE(values)];
        }
        filter_groups(&fixture);
        for (size_t i = 0; i < MAX_LOOKUP_GROUPS; i++)
            for (int lane = 2; lane < 8; lane++)
                for (int half = 0; half < 2; half++)
                    assert_int_equal(fixture.words[half][i][lane], expected[half][i][lane]);
        fixture_finish(&fixture);
    }
}

TEST(seeded_volume_lookups_match_the_reference) {
    struct fixture fixture = {
        .texture = {.width = 5, .height = 7, .depth = 3, .is_linear = true, .sampler.wrap = {WRAP_CLAMP, WRAP_CLAMP}}};
    const struct texture *texture = &fixture.texture;
    struct vectors8 positions[MAX_LOOKUP_GROUPS];
    fill_pixels(&fixture);
    for (size_t i = 0; i < 8 * MAX_LOOKUP_GROUPS; i++) {
        positions[i / 8].x[i % 8] = pick_float(&fixture, -1, 6);
        positions[i / 8].y[i % 8] = pick_float(&fixture, -1, 8);
        positions[i / 8].z[i % 8] = pick_float(&fixture, -1, 4);
    }
    struct filtered_image image = {.levels = (const uint8_t *const[]){texture->pixels}, .words = fixture.words};
    rf_texture_filter_sample_volume(texture, &image, positions, MAX_LOOKUP_GROUPS);
    for (size_t i = 0; i < 8 * MAX_LOOKUP_GROUPS; i++)
        for (int channel = 0; channel < 4; channel++) {
            const double uv[] = {(double)positions[i / 8].x[i % 8] / texture->width,
                                 (double)positions[i / 8].y[i % 8] / texture->height};
            double z = CLAMP(positions[i / 8].z[i % 8] - 0.5, 0, texture->depth - 1), expected = 0;
            for (size_t slice = 0; slice < (size_t)texture->depth; slice++)
                expected += fmax(1 - fabs(z - (double)slice), 0) *
                            sample_bilinear(texture, texture->pixels + 4 * slice * rf_texture_count_texels(texture), 0,
                                            uv, channel);
            assert_float_equal(rf_word_array_get_channel(fixture.words, i / 8, channel)[i % 8], (float)expected,
                               MAX_LINEAR_ERROR);
        }
    fixture_finish(&fixture);
}

TEST(mip_levels_follow_the_revision) {
    struct fixture fixture = {.texture = {.width = 2, .height = 2, .is_linear = true}};
    fill_pixels(&fixture);
    for (int level = 10; level < 30; level += 10, fixture.texture.revision++) {
        memset(fixture.texture.pixels, level, 4 * rf_texture_count_texels(&fixture.texture));
        assert_int_equal(rf_mip_cache_get_levels(&fixture.mips, &fixture.texture, false)[1][0], level);
    }
    fixture_finish(&fixture);
}

TEST_MAIN(TEST_ENTRY(seeded_trilinear_lookups_match_the_reference),
          TEST_ENTRY(seeded_anisotropic_lookups_match_the_reference), TEST_ENTRY(black_and_white_stay_exact),
          TEST_ENTRY(non_finite_lanes_do_not_affect_the_others), TEST_ENTRY(seeded_volume_lookups_match_the_reference),
          TEST_ENTRY(mip_levels_follow_the_revision))
