// Panorama light, planar reflections and ambient occlusion, against direct integration and computed values.
#include "image/exr.h"
#include "linear_render.h"
#include "scene/panorama.h"
#include "scene_fixture.h"
#include "script/scene_file.h"

static constexpr int SIZE = 96;
// The variable arguments are further fields of struct linear_render_request.
#define RENDER_SCENE(image, ...)                                                                                       \
    render_linear_image(                                                                                               \
        image, &(struct linear_render_request){.directory = "light", .width = SIZE, .height = SIZE, __VA_ARGS__})

// Returns the center of a pixel from -1 to 1.
static float get_ndc(int pixel) {
    return (2 * (float)pixel + 1) / SIZE - 1;
}

static vec3s get_sun_direction(void) {
    return rf_panorama_compute_direction(160, 42, 256, 128);
}

// A blue gradient, a light that is too bright for spherical harmonics, and a sun of one texel or a wide softbox.
static struct panorama create_panorama(bool has_sun) {
    struct panorama panorama = {
        .width = 256, .height = 128, .radiance = rf_memory_alloc_zeroed((size_t)256 * 128, sizeof(vec3s))};
    for (int i = 0; i < panorama.width * panorama.height; i++) {
        int x = i % panorama.width, y = i / panorama.width;
        bool is_softbox = !has_sun && abs(x - 160) < 12 && abs(y - 42) < 12;
        panorama.radiance[i] = is_softbox ? VEC3(900, 900, 900) : VEC3(0.1F, 0.2F, 0.5F - (float)y / 300);
    }
    panorama.radiance[70 * panorama.width + 60] = VEC3(1000, 3000, 1000);
    if (has_sun)
        panorama.radiance[42 * panorama.width + 160] = VEC3(30000, 20000, 6000);
    return panorama;
}

static void write_exr(const char *path, const struct panorama *panorama) {
    struct byte_buffer file = {};
    struct rf_error error;
    struct image image = {.width = panorama->width,
                          .height = panorama->height,
                          .channel_count = 3,
                          .type = RF_SAMPLE_F32,
                          .pixels_f32 = (float *)panorama->radiance};
    rf_exr_encode(&image, false, "owner", "test", &file);
    assert_success(rf_file_write(path, file.items, file.count, &error), &error);
    LIST_FREE(file);
}

// Returns the radiance of a white Lambertian surface.
static vec3s integrate_panorama(const struct panorama *panorama, vec3s normal) {
    vec3s sum = {};
    for (int i = 0; i < panorama->width * panorama->height; i++) {
        vec3s direction =
            rf_panorama_compute_direction(i % panorama->width, i / panorama->width, panorama->width, panorama->height);
        sum = rf_vec3_add_scaled(sum, panorama->radiance[i],
                                 glm_max(glms_vec3_dot(direction, normal), 0) * hypotf(direction.x, direction.z));
    }
    return glms_vec3_scale(sum, TWO_PI / (float)(panorama->width * panorama->height));
}

TEST(sun_is_extracted_but_a_softbox_is_not) {
    struct panorama panorama = create_panorama(true), remainder;
    struct panorama_sun sun;
    assert_true(rf_panorama_extract_sun(&panorama, &remainder, &sun));
    vec3s direction = get_sun_direction();
    assert_near(glms_vec3_distance(sun.direction, direction), 0, 1e-3);
    assert_near(sun.irradiance.x, 30000 * hypotf(direction.x, direction.z) * TWO_PI * GLM_PIf / (256 * 128), 0.02);
    assert_true(remainder.radiance[42 * 256 + 160].x < 1);
    free(remainder.radiance);
    free(panorama.radiance);
    panorama = create_panorama(false);
    assert_false(rf_panorama_extract_sun(&panorama, &remainder, &sun));
    free(panorama.radiance);
}

// Intersects the pixel's ray with the unit sphere, from 100 m away.
static vec3s get_sphere_normal(int x, int y) {
    vec3s normal = {};
    for (int iteration = 0; iteration < 3; iteration++) {
        normal = glms_vec3_scale(VEC3(get_ndc(x), -get_ndc(y), 0), 1 - normal.z / 100);
        normal.z = sqrtf(1 - glms_vec3_norm2(normal));
    }
    return normal;
}

// The scene's environment_rotation equals the time.
TEST(irradiance_is_within_5_percent_of_direct_integration) {
    struct panorama panorama = create_panorama(true);
    struct image image = {};
    write_exr("panorama.exr", &panorama);
    for (int angle = 0; angle <= 4; angle += 2) {
        RENDER_SCENE(&image, .scene = "panorama.lua", .time_seconds = angle);
        for (int y = 18; y < 80; y += 12)
            for (int x = 18; x < 80; x += 12) {
                vec3s normal = get_sphere_normal(x, y);
                vec3s expected = integrate_panorama(&panorama, glms_vec3_rotate(normal, (float)-angle, VEC3(0, 1, 0)));
                for (int channel = 0; channel < 3; channel++)
                    assert_near(get_float_sample(&image, x, y, channel) / expected.raw[channel], 1, 0.05);
            }
    }
    rf_image_finish(&image);
    free(panorama.radiance);
}

// Returns the red radiance of the floor, at `fraction` of the way to the end of the shadow of the post's axis.
static float sample_along_shadow(const struct image *image, float fraction) {
    constexpr float post_height = 2;
    constexpr float pixels_per_meter = SIZE / 10.0F;
    vec3s sun = get_sun_direction(), point = glms_vec3_scale(sun, -fraction * post_height / sun.y * pixels_per_meter);
    return get_float_sample(image, SIZE / 2 + (int)point.x, SIZE / 2 + (int)point.z, 0);
}

TEST(sun_of_a_panorama_casts_a_shadow) {
    struct panorama panorama = create_panorama(true);
    struct image image = {};
    write_exr("panorama.exr", &panorama);
    float lit = integrate_panorama(&panorama, VEC3(0, 1, 0)).x;
    RENDER_SCENE(&image, .scene = "panorama.lua", .parameters = {{"floor", "on"}});
    assert_near(sample_along_shadow(&image, 1), 0.1, 0.005);
    assert_near(sample_along_shadow(&image, 1.4F), lit, 0.05 * lit);
    assert_near(sample_along_shadow(&image, -1), lit, 0.05 * lit);
    RENDER_SCENE(&image, .scene = "panorama.lua", .parameters = {{"floor", "on"}, {"catcher", "on"}});
    assert_near(sample_along_shadow(&image, -1), 0.1, 0.005); // the sky below the floor
    assert_true(sample_along_shadow(&image, 1) < 0.06F);
    rf_image_finish(&image);
    free(panorama.radiance);
}

TEST(reflection_follows_the_fresnel_term) {
    struct image image = {};
    RENDER_SCENE(&image, .scene = "reflection.lua");
    for (int y = 57; y < SIZE; y += 6) {
        float cosine = get_ndc(y) / hypotf(get_ndc(y), 1), expected = 0.04F + 0.96F * powf(1 - cosine, 5);
        assert_near(get_float_sample(&image, SIZE / 2, y, 1), expected, 0.04 * expected);
    }
    rf_image_finish(&image);
}

TEST(mirror_shows_a_portal_and_a_lens_in_fog_as_their_twins_below_it) {
    struct image actual = {}, expected = {};
    RENDER_SCENE(&actual, .scene = "reflection.lua", .parameters = {{"kind", "mirror"}});
    RENDER_SCENE(&expected, .scene = "reflection.lua", .parameters = {{"kind", "mirror"}, {"twin", "on"}});
    assert_true(get_float_sample(&expected, 32, 80, 0) > 1.5F && get_float_sample(&expected, 64, 78, 1) > 0.4F);
    for (int y = 72; y < 84; y++)
        for (int channel = 0; channel < 3; channel++) {
            assert_near(get_float_sample(&actual, 32, y, channel), get_float_sample(&expected, 32, y, channel), 0.01);
            assert_near(get_float_sample(&actual, 64, y, channel), get_float_sample(&expected, 64, y, channel), 0.01);
        }
    rf_image_finish(&actual);
    rf_image_finish(&expected);
}

// Returns the fraction of the GGX lobe that hits the white wall, from the floor at the pixel row `y`. In the plane of
// incidence, the microfacet slope has the distribution function (1 + s / √(α² + s²)) / 2.
static float compute_wall_fraction(int y, float alpha) {
    float elevation = atanf(get_ndc(y)), edge_elevation = atan2f(1, 3 - 1 / get_ndc(y)),
          slope = tanf((edge_elevation - elevation) / 2);
    return (1 + slope / hypotf(alpha, slope)) / 2;
}

TEST(roughness_blurs_a_reflection_by_the_ggx_lobe) {
    struct image image = {};
    RENDER_SCENE(&image, .scene = "reflection.lua", .parameters = {{"kind", "edge"}, {"roughness", "0.25"}});
    for (int y = 72; y < SIZE; y += 2)
        assert_near(get_float_sample(&image, SIZE / 2, y, 1), compute_wall_fraction(y, 0.25F * 0.25F), 0.12);
    rf_image_finish(&image);
}

static void expect_invalid_scene(const char *objects, enum rf_error_code code) {
    struct rf_error error;
    write_text("scene.lua", "local w = world('w') %s", objects);
    struct scene *scene =
        rf_scene_file_load(&(struct scene_request){.scene = "scene.lua", .settings = &(struct settings){}}, &error);
    assert_error_code(scene, &error, code);
}

TEST(invalid_lighting_fields_are_rejected) {
    expect_invalid_scene("w:add(sphere { reflection = true })", RF_ERROR_UNSUPPORTED_FEATURE);
    expect_invalid_scene("w:add(mesh { positions = { {0,0,0}, {1,0,0}, {0,1,0}, {0,0,1} }, triangles = { {1,2,3}, "
                         "{1,2,4} }, reflection = true })",
                         RF_ERROR_UNSUPPORTED_FEATURE);
    expect_invalid_scene("w:add(plane { reflection = true, lighting = 'unlit' })", RF_ERROR_CONFLICTING_OPTIONS);
    expect_invalid_scene("w:add(plane { shadow_catcher = true, lighting = 'unlit' })", RF_ERROR_CONFLICTING_OPTIONS);
    expect_invalid_scene("tone_mapping 'filmic'", RF_ERROR_UNKNOWN_NAME);
}

// Casts cosine-weighted rays from a floor toward a wall at `distance`, with a radius of 1.
static float cast_occlusion_rays(float distance) {
    constexpr int ray_count = 1024;
    float occlusion = 0;
    for (int i = 0; i < ray_count; i++) {
        float toward_wall = sqrtf(((float)i + 0.5F) / ray_count) * cosf(2.39996323F * (float)i);
        occlusion += toward_wall > 0 ? glm_max(1 - distance / toward_wall, 0) : 0;
    }
    return 1 - occlusion / ray_count;
}

// The camera looks at the crease from 45 degrees, so rows above and below the center are symmetric.
static float get_crease_distance(int y) {
    float slope = fabsf(get_ndc(y)) * tanf(GLM_PIf / 8);
    return 8 * slope / (1 + slope);
}

TEST(ambient_occlusion_matches_a_ray_caster_without_halo_or_crawling) {
    struct image image = {}, moved = {};
    RENDER_SCENE(&image, .scene = "occlusion.lua");
    RENDER_SCENE(&moved, .scene = "occlusion.lua", .time_seconds = -0.013);
    for (int y = 4; y < SIZE - 4; y++)
        for (int x = 24; x < 48; x++) {
            float actual = get_float_sample(&image, x, y, 1);
            assert_near(actual, cast_occlusion_rays(get_crease_distance(y)), abs(2 * y + 1 - SIZE) > 3 ? 0.05 : 0.12);
            assert_near(get_float_sample(&moved, x, y, 1), actual, 0.005);
        }
    for (int y = 66; y < SIZE; y++) // around and on the sphere
        for (int x = 48; x < SIZE; x++)
            assert_near(get_float_sample(&image, x, y, 1), 1, 0.01);
    rf_image_finish(&image);
    rf_image_finish(&moved);
}

TEST(ambient_occlusion_is_the_same_through_a_portal_or_a_lens) {
    static const char *const openings[] = {"portal", "lens"};
    struct image expected = {}, actual = {};
    RENDER_SCENE(&expected, .scene = "occlusion.lua", .parameters = {{"strength", "1.5"}});
    assert_true(get_float_sample(&expected, 40, SIZE / 2, 1) < 0.6F);
    for (size_t i = 0; i < ARRAY_SIZE(openings); i++) {
        RENDER_SCENE(&actual, .scene = "occlusion.lua", .parameters = {{"strength", "1.5"}, {"through", openings[i]}});
        for (int y = 33; y < 63; y++)
            for (int x = 27; x < 57; x++)
                assert_near(get_float_sample(&actual, x, y, 1), get_float_sample(&expected, x, y, 1), 0.005);
    }
    rf_image_finish(&expected);
    rf_image_finish(&actual);
}

TEST_MAIN(TEST_ENTRY(sun_is_extracted_but_a_softbox_is_not),
          TEST_ENTRY(irradiance_is_within_5_percent_of_direct_integration),
          TEST_ENTRY(sun_of_a_panorama_casts_a_shadow), TEST_ENTRY(reflection_follows_the_fresnel_term),
          TEST_ENTRY(mirror_shows_a_portal_and_a_lens_in_fog_as_their_twins_below_it),
          TEST_ENTRY(roughness_blurs_a_reflection_by_the_ggx_lobe), TEST_ENTRY(invalid_lighting_fields_are_rejected),
          TEST_ENTRY(ambient_occlusion_matches_a_ray_caster_without_halo_or_crawling),
          TEST_ENTRY(ambient_occlusion_is_the_same_through_a_portal_or_a_lens))
