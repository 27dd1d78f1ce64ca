// Threads that write, read and compare image files concurrently through the public interface.
#include <pthread.h>
#include <stdio.h>

#include "image/image_view.h"
#include "support.h"

static constexpr int THREAD_COUNT = 4;
static constexpr int ROUND_COUNT = 6;

// cmocka's assertions are not thread-safe, so each thread records its first failure.
struct worker {
    int index;
    const struct image *images; // shared: one for each sample type
    pthread_barrier_t *start_barrier;
    struct rf_error error;
};

static bool check_round_trip(const char *path, const struct rf_image_view *view, struct rf_error *error) {
    struct rf_compare_options exact = {};
    [[gnu::cleanup(rf_image_release)]] struct rf_image decoded = {};
    struct rf_verdict verdict;
    if (!rf_image_write(path, view, error) || !rf_image_read(path, &decoded, error))
        return false;
    if (!rf_compare_buffers(view, &decoded.view, &exact, &verdict, nullptr, error))
        return false;
    if (!verdict.passed)
        return FAIL(error, RF_ERROR_FILE_CORRUPT, "%s: %s", path, verdict.reason);
    return true;
}

static bool check_failing_golden(const char *path, const struct rf_image_view *view, struct rf_error *error) {
    struct rf_compare_options options = rf_compare_get_default_options();
    options.compute_flip = true;
    struct rf_image_view flipped = rf_image_view_flip_rows(*view);
    struct rf_golden_result result;
    if (rf_golden_check(path, &flipped, &options, "failures", &result) || result.error.code != RF_OK ||
        result.verdict.diagnosis != RF_DIAGNOSIS_FLIPPED_Y)
        return FAIL(error, RF_ERROR_FILE_CORRUPT, "expected a flipped image, but got: %s", result.message);
    return true;
}

// Exercises the error paths of stb_image and libjpeg.
static bool check_corrupt_file(const char *path, struct rf_error *error) {
    struct rf_image image;
    struct rf_error read_error = {};
    if (rf_image_read(path, &image, &read_error) || rf_error_is_system(read_error.code))
        return FAIL(error, RF_ERROR_FILE_CORRUPT, "%s: expected a decoding error, but got %d", path, read_error.code);
    return true;
}

static bool run_round(struct worker *worker, int round) {
    struct rf_image_view view = rf_image_get_view(&worker->images[round % 3]);
    char path[64];
    snprintf(path, sizeof path, "images/%d-%d.%s", worker->index, round, view.type == RF_SAMPLE_F32 ? "exr" : "png");
    if (!check_round_trip(path, &view, &worker->error) || !check_failing_golden(path, &view, &worker->error))
        return false;
    return check_corrupt_file(round % 2 ? "corrupt.bmp" : "corrupt.jpg", &worker->error);
}

static void *run_worker(void *context) {
    struct worker *worker = context;
    pthread_barrier_wait(worker->start_barrier);
    for (int round = 0; round < ROUND_COUNT; round++)
        if (!run_round(worker, round))
            break;
    return nullptr;
}

TEST(threads_write_read_and_compare_concurrently) {
    struct image images[3];
    for (enum rf_sample_type type = RF_SAMPLE_U8; type <= RF_SAMPLE_F32; type++) {
        images[type] = create_test_image(64, 48, 4);
        rf_image_convert_sample_type(&images[type], type);
    }
    write_text("corrupt.bmp", "BM is only a signature");
    write_text("corrupt.jpg", "\xFF\xD8\xFF is only a signature");
    pthread_barrier_t start_barrier;
    pthread_barrier_init(&start_barrier, nullptr, THREAD_COUNT);
    struct worker workers[THREAD_COUNT];
    pthread_t threads[THREAD_COUNT];
    for (int i = 0; i < THREAD_COUNT; i++) {
        workers[i] = (struct worker){.index = i, .images = images, .start_barrier = &start_barrier};
        assert_int_equal(pthread_create(&threads[i], nullptr, run_worker, &workers[i]), 0);
    }
    for (int i = 0; i < THREAD_COUNT; i++)
        pthread_join(threads[i], nullptr);
    pthread_barrier_destroy(&start_barrier);
    for (size_t i = 0; i < ARRAY_SIZE(images); i++)
        rf_image_finish(&images[i]);
    for (int i = 0; i < THREAD_COUNT; i++)
        assert_success(workers[i].error.code == RF_OK, &workers[i].error);
    // Equal pixels give equal files, whichever thread wrote them.
    run_command("for f in images/0-*; do cmp \"$f\" \"images/%d-${f#images/0-}\" || exit 1; done", THREAD_COUNT - 1);
}

TEST_MAIN(TEST_ENTRY(threads_write_read_and_compare_concurrently))
