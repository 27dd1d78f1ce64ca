// Properties of camera paths, portal links, metrics and PNG coding, on seeded random cases. Needs no GL.
#include <isa-l/igzip_lib.h>
#include <string.h>

#include "compare/cells.h"
#include "compare/metrics.h"
#include "compare/png_comparison.h"
#include "image/adler32.h"
#include "image/encoder.h"
#include "image/png_decoder.h"
#include "image/png_reader.h"
#include "scene/link.h"
#include "scene/scene.h"
#include "support.h"

static constexpr int ROUND_COUNT = 300;

static float generate_float(uint64_t *random, float max_magnitude) {
    return max_magnitude * (2 * (float)rf_random_generate_double(random) - 1);
}

static vec3s generate_point(uint64_t *random, float max_magnitude) {
    float x = generate_float(random, max_magnitude);
    float y = generate_float(random, max_magnitude);
    return VEC3(x, y, generate_float(random, max_magnitude));
}

static int generate_index(uint64_t *random, int upper_bound) {
    return (int)(rf_random_generate_u64(random) % (uint64_t)upper_bound);
}

static void expect_near(vec3s a, vec3s b, float distance) {
    assert_true(glms_vec3_distance(a, b) <= distance);
}

TEST(camera_paths_interpolate_keyframes_continuously_and_face_their_target) {
    for (uint64_t seed = 0, random = 0; seed < ROUND_COUNT; random = ++seed) {
        struct camera_path path = rf_camera_path_get_default();
        path.curve = (enum path_curve)generate_index(&random, 2);
        for (int i = 0, count = 2 + generate_index(&random, 5); i < count; i++) {
            struct camera_keyframe key = {.time = (float)i + generate_float(&random, 0.3F),
                                          .params = path.params,
                                          .easing = (enum easing)generate_index(&random, EASE_STEP)};
            key.params.eye = generate_point(&random, 9);
            key.params.roll = generate_float(&random, 3);
            LIST_PUSH(path.keyframes, key);
        }
        LIST_FOR_EACH (key, path.keyframes) {
            mat4s pose = rf_camera_path_evaluate_camera(&path, key->time).pose;
            expect_near(rf_mat4_get_translation(pose), key->params.eye, 1e-5F);
            expect_near(rf_mat4_get_axis(pose, 2),
                        glms_vec3_normalize(glms_vec3_sub(key->params.eye, key->params.target)), 1e-5F);
            expect_near(rf_mat4_get_translation(rf_camera_path_evaluate_camera(&path, key->time - 1e-4).pose),
                        rf_mat4_get_translation(rf_camera_path_evaluate_camera(&path, key->time + 1e-4).pose), 0.05F);
        }
        LIST_FREE(path.keyframes);
    }
}

TEST(a_turntable_keeps_its_points_in_view) {
    for (uint64_t seed = 0, random = 0; seed < ROUND_COUNT; random = ++seed) {
        struct point_list points = {};
        vec3s size = generate_point(&random, 50);
        for (int i = 0; i < 9; i++)
            LIST_PUSH(points, glms_vec3_mul(generate_point(&random, 1), size));
        float aspect = expf(generate_float(&random, 1.5F)), elevation = generate_float(&random, 89);
        struct camera_path path =
            rf_camera_path_fit_turntable(&points,
                                         (struct turntable){.period_seconds = 1,
                                                            .elevation = elevation,
                                                            .yaw = 0,
                                                            .fov = 60 + generate_float(&random, 55),
                                                            .zoom = 1},
                                         aspect);
        struct camera camera = rf_camera_path_evaluate_camera(&path, rf_random_generate_double(&random));
        LIST_FOR_EACH (point, points) {
            vec4s clip_position =
                glms_mat4_mulv(glms_mat4_mul(glms_perspective(camera.fov, aspect, camera.near, camera.far),
                                             glms_mat4_inv(camera.pose)),
                               glms_vec4(*point, 1));
            assert_true(glms_vec3_max(glms_vec3_abs(glms_vec3(clip_position))) < clip_position.w);
        }
        LIST_FREE(points);
    }
}

TEST(a_link_maps_behind_the_entry_to_in_front_of_the_exit_and_back) {
    for (uint64_t seed = 0, random = 0; seed < ROUND_COUNT; random = ++seed) {
        struct node portals[2] = {};
        for (int i = 0; i < 2; i++) {
            vec3s position = generate_point(&random, 9), rotation = generate_point(&random, 4);
            portals[i].matrix =
                rf_mat4_compose_trs(position, rotation, glms_vec3_broadcast(expf(generate_float(&random, 1))));
            portals[i].portal.exit = &portals[!i];
        }
        vec3s local = generate_point(&random, 3), point = rf_mat4_transform_point(portals[0].matrix, local),
              exit_point = rf_mat4_transform_point(rf_link_compute_matrix(&portals[0]), point);
        expect_near(exit_point, rf_mat4_transform_point(portals[1].matrix, VEC3(-local.x, local.y, -local.z)), 1e-3F);
        expect_near(rf_mat4_transform_point(rf_link_compute_matrix(&portals[1]), exit_point), point, 1e-3F);
        assert_int_equal(rf_link_classify_point(&portals[0], portals[0].matrix, point),
                         -rf_link_classify_point(&portals[1], portals[1].matrix, exit_point));
        assert_false(rf_mat4_is_mirrored(rf_link_compute_matrix(&portals[0])));
    }
}

static int compute_outlier_distance(const struct image *image, const struct image *other, int x, int y, int c) {
    int low = 255, high = 0, level = rf_image_get_pixel(image, x, y)[c];
    for (int i = 0; i < 9; i++) {
        int neighbor = rf_image_get_pixel(other, CLAMP(x + i % 3 - 1, 0, image->width - 1),
                                          CLAMP(y + i / 3 - 1, 0, image->height - 1))[c];
        low = MIN(low, neighbor);
        high = MAX(high, neighbor);
    }
    return MAX(level - high, low - level);
}

static int compute_reference_term(const struct image *a, const struct image *b, enum rf_metric metric, int x, int y,
                                  int c) {
    int difference = rf_image_get_pixel(b, x, y)[c] - rf_image_get_pixel(a, x, y)[c],
        outlier_distance = MAX(compute_outlier_distance(a, b, x, y, c), compute_outlier_distance(b, a, x, y, c));
    if (abs(difference) <= 1)
        return 0;
    return metric == RF_METRIC_BIAS     ? CLAMP(difference, -8, 8)
           : metric == RF_METRIC_WINDOW ? abs(difference) - 1
                                        : MAX(outlier_distance - 1, 0);
}

static double compute_reference_metric(const struct image *a, const struct image *b, enum rf_metric metric) {
    int window_size = metric == RF_METRIC_BIAS ? 16 : 8, max_sum = 0;
    for (int top = 0; top == 0 || top + window_size - 4 < a->height; top += 4)
        for (int left = 0; left == 0 || left + window_size - 4 < a->width; left += 4)
            for (int c = 0; c < a->channel_count; c++) {
                int sum = 0;
                for (int i = 0; i < window_size * window_size; i++)
                    sum += left + i % window_size < a->width && top + i / window_size < a->height
                               ? compute_reference_term(a, b, metric, left + i % window_size, top + i / window_size, c)
                               : 0;
                max_sum = MAX(max_sum, abs(sum));
            }
    return (double)max_sum / (MIN(window_size, a->width) * MIN(window_size, a->height));
}

static struct image copy_with_noise(const struct image *source, uint64_t *random) {
    struct image image;
    rf_image_copy(&image, source);
    for (int count = generate_index(random, 200), max_magnitude = 1 << generate_index(random, 9); count >= 0; count--)
        image.pixels[generate_index(random, (int)rf_image_get_sample_count(&image))] +=
            (uint8_t)generate_index(random, max_magnitude);
    return image;
}

TEST(fast_metrics_equal_the_reference_and_are_symmetric) {
    for (uint64_t seed = 0, random = 0; seed < ROUND_COUNT / 3; random = ++seed) {
        int width = 1 + generate_index(&random, seed % 2 ? 9 : 110), height = 1 + generate_index(&random, 24);
        struct image a = create_test_image(width, height, 3 + generate_index(&random, 2)),
                     b = copy_with_noise(&a, &random);
        struct rf_metrics metrics = rf_metrics_compute(&a, &b), reversed = rf_metrics_compute(&b, &a);
        assert_memory_equal(metrics.values, reversed.values, sizeof metrics.values);
        for (enum rf_metric metric = 0; metric <= RF_METRIC_WINDOW; metric++)
            assert_float_equal(metrics.values[metric], compute_reference_metric(&a, &b, metric), 1e-6);
        rf_image_finish(&a);
        rf_image_finish(&b);
    }
}

TEST(both_decoders_read_what_both_encoders_write) {
    for (uint64_t seed = 0, random = 0; seed < ROUND_COUNT; random = ++seed) {
        int width = 1 + generate_index(&random, 90), height = 1 + generate_index(&random, 30);
        struct image base = create_test_image(width, height, 3 + generate_index(&random, 2)),
                     source = copy_with_noise(&base, &random), fast = {}, reference = {};
        struct byte_buffer file = {};
        (seed % 2 ? rf_png_encode : rf_png_encode_max_compression)(&source, &file);
        assert_true(rf_png_decode_fast(&file, &fast) &&
                    rf_png_decode_with_libpng(&file, &reference, &(struct rf_error){}));
        assert_memory_equal(fast.pixels, source.pixels, rf_image_get_sample_count(&source));
        assert_memory_equal(reference.pixels, source.pixels, rf_image_get_sample_count(&source));
        struct image *images[] = {&base, &source, &fast, &reference};
        for (size_t i = 0; i < ARRAY_SIZE(images); i++)
            rf_image_finish(images[i]);
        LIST_FREE(file);
    }
}

// Returns a copy that has noise, is shifted by a pixel, or is flipped vertically.
static struct image copy_with_defect(const struct image *source, uint64_t *random) {
    struct image image = copy_with_noise(source, random);
    int defect_kind = generate_index(random, 4);
    if (defect_kind == 0)
        rf_memory_move(image.pixels + image.channel_count, source->pixels,
                       rf_image_get_sample_count(source) - (size_t)image.channel_count);
    for (int y = 0; defect_kind == 1 && y < image.height; y++)
        memcpy(rf_image_get_pixel(&image, 0, y), rf_image_get_pixel(source, 0, image.height - 1 - y),
               rf_image_get_samples_per_row(&image));
    return image;
}

TEST(fast_adler32_equals_that_of_isal) {
    constexpr size_t SIZE = 400'000;
    uint8_t *bytes = memset(rf_memory_realloc(nullptr, SIZE, 1), UINT8_MAX, SIZE); // the largest sums
    uint64_t random = 1;
    for (size_t size = SIZE; size; size = size * 2 / 3) {
        uint32_t checksum = rf_adler32_update(ADLER32_INITIAL_VALUE, bytes, size / 4);
        assert_int_equal(rf_adler32_update(checksum, bytes + size / 4, size - size / 4), isal_adler32(1, bytes, size));
        for (size_t i = 0; i < size; i += 3)
            bytes[i] = (uint8_t)rf_random_generate_u64(&random);
    }
    free(bytes);
}

// Keeps the image opaque, or makes its first rows transparent and the others translucent, or makes it all transparent.
static void vary_alpha(struct image *image, int kind) {
    for (int y = 0; image->channel_count == 4 && kind && y < image->height; y++)
        for (int x = 0; x < image->width; x++)
            rf_image_get_pixel(image, x, y)[3] = kind == 2 || y < image->height / 3 ? 0 : (uint8_t)(x * y);
}

TEST(inflating_a_whole_file_gives_the_same_rows) {
    struct image source = create_test_image(300, 40, 3), layout;
    memset(source.pixels, 7, rf_image_get_sample_count(&source) - 500); // so that it compresses well
    struct byte_buffer file = {};
    rf_png_encode(&source, &file);
    struct png_reader *reader = rf_png_reader_create(&file, &layout);
    rf_png_reader_inflate_all(reader, &layout);
    memset(file.items, 0, file.count); // a reader that still streams would now fail
    layout.pixels = rf_memory_alloc_zeroed(rf_image_get_sample_count(&layout) + 1, 1);
    const struct row_buffer rows = rf_image_get_row_buffer(&layout);
    for (int y = 0; y < layout.height; y++)
        assert_true(rf_png_reader_decode_row(reader, &rows));
    assert_memory_equal(layout.pixels, source.pixels, rf_image_get_sample_count(&source));
    rf_png_reader_destroy(reader);
    rf_image_finish(&layout);
    rf_image_finish(&source);
    LIST_FREE(file);
}

// Each `block_height` rows are equal, which sets how well the file compresses.
static void expect_shift_below_unshifted_detail(int block_height) {
    struct image expected = create_test_image(64, 200, 3), actual;
    size_t stride = rf_image_get_samples_per_row(&expected);
    uint64_t random = 1;
    for (size_t i = 0; i < rf_image_get_sample_count(&expected); i++)
        expected.pixels[i] =
            i / stride % (size_t)block_height ? expected.pixels[i - stride] : (uint8_t)rf_random_generate_u64(&random);
    rf_image_copy(&actual, &expected);
    for (int y = 30; y < expected.height; y++)
        memcpy(rf_image_get_pixel(&actual, 1, y), rf_image_get_pixel(&expected, 0, y),
               rf_image_get_samples_per_row(&expected) - 3);
    struct byte_buffer files[2] = {};
    rf_png_encode(&expected, &files[0]);
    rf_png_encode(&actual, &files[1]);
    const struct rf_compare_options options = rf_compare_get_default_options();
    struct comparison comparison;
    assert_true(rf_comparison_init_from_png(&comparison, &files[0], &files[1], &options, false));
    assert_int_equal(comparison.verdict.diagnosis, RF_DIAGNOSIS_SHIFTED_RIGHT);
    rf_image_finish(&expected);
    rf_image_finish(&actual);
    LIST_FREE(files[0]);
    LIST_FREE(files[1]);
}

TEST(a_shift_below_unshifted_detail_is_detected_in_one_pass) {
    expect_shift_below_unshifted_detail(1);
    expect_shift_below_unshifted_detail(50);
}

TEST(fast_cell_sums_equal_the_reference) {
    for (uint64_t seed = 0, random = 0; seed < 30; random = ++seed) {
        int cell_count = 1 + generate_index(&random, 40);
        struct image base = create_test_image(CELL_SIZE * cell_count, CELL_SIZE, 3),
                     image = copy_with_noise(&base, &random);
        const uint8_t *rows[CELL_SIZE];
        int16_t expected[3 * 40] = {}, actual[ARRAY_SIZE(expected)] = {};
        for (int y = 0; y < CELL_SIZE; y++) {
            rows[y] = rf_image_get_pixel(&image, 0, y);
            for (int i = 0; i < 3 * image.width; i++) {
                int16_t *sum = &expected[i % 3 * cell_count + i / 3 / CELL_SIZE];
                *sum = (int16_t)(*sum + rows[y][i]);
            }
        }
        if (rf_cells_sum_rgb_fast(actual, rows, (size_t)image.width))
            assert_memory_equal(actual, expected, sizeof expected);
        rf_image_finish(&base);
        rf_image_finish(&image);
    }
}

TEST(streamed_verdicts_equal_whole_image_verdicts) {
    int streamed_count = 0, shifted_count = 0;
    for (uint64_t seed = 0, random = 0; seed < ROUND_COUNT; random = ++seed) {
        int width = 1 + generate_index(&random, seed % 5 ? 90 : 900), height = 1 + generate_index(&random, 150);
        struct image source = create_test_image(width, height, 3),
                     images[] = {source, copy_with_defect(&source, &random)};
        struct byte_buffer files[2] = {};
        for (int i = 0, channel_count = 3 + generate_index(&random, 2); i < 2; i++) {
            rf_image_set_channel_count(&images[i], channel_count);
            vary_alpha(&images[i], (int)(seed % 7 ? seed : seed + (uint64_t)i) / 2 % 3);
            (seed % 3 ? rf_png_encode : rf_png_encode_max_compression)(&images[i], &files[i]);
        }
        struct rf_compare_options options = rf_compare_get_default_options();
        options.profile = seed % 11 == 0 ? RF_PROFILE_EXACT : seed % 11 < 3 ? RF_PROFILE_LOSSY : RF_PROFILE_DEFAULT;
        struct rf_image_view expected = rf_image_get_view(&images[0]), actual = rf_image_get_view(&images[1]);
        struct comparison whole, rows;
        struct rf_error error;
        assert_success(rf_comparison_init(&whole, &expected, &actual, &options, false, &error), &error);
        shifted_count += whole.verdict.diagnosis >= RF_DIAGNOSIS_SHIFTED_LEFT &&
                         whole.verdict.diagnosis <= RF_DIAGNOSIS_SHIFTED_DOWN_RIGHT;
        if (rf_comparison_init_from_png(&rows, &files[0], &files[1], &options, seed % 2)) {
            streamed_count++;
            assert_int_equal(rows.verdict.status, whole.verdict.status);
            assert_string_equal(rows.verdict.reason, whole.verdict.reason);
            assert_memory_equal(&rows.verdict.metrics, &whole.verdict.metrics, sizeof rows.verdict.metrics);
            assert_memory_equal(rows.fingerprints, whole.fingerprints, sizeof rows.fingerprints);
        }
        for (int i = 0; i < 2; i++) {
            rf_image_finish(&images[i]);
            LIST_FREE(files[i]);
        }
    }
    assert_int_equal(streamed_count, ROUND_COUNT); // no pair is decoded twice
    assert_true(shifted_count > ROUND_COUNT / 8);
}

TEST_MAIN(TEST_ENTRY(camera_paths_interpolate_keyframes_continuously_and_face_their_target),
          TEST_ENTRY(a_turntable_keeps_its_points_in_view),
          TEST_ENTRY(a_link_maps_behind_the_entry_to_in_front_of_the_exit_and_back),
          TEST_ENTRY(fast_metrics_equal_the_reference_and_are_symmetric),
          TEST_ENTRY(both_decoders_read_what_both_encoders_write), TEST_ENTRY(fast_adler32_equals_that_of_isal),
          TEST_ENTRY(inflating_a_whole_file_gives_the_same_rows),
          TEST_ENTRY(a_shift_below_unshifted_detail_is_detected_in_one_pass),
          TEST_ENTRY(fast_cell_sums_equal_the_reference), TEST_ENTRY(streamed_verdicts_equal_whole_image_verdicts))
