// Renderers on several threads. Also runs under ThreadSanitizer, with support/tsan.supp.
#include <pthread.h>

#include "render_library.h"

static constexpr int FRAME_COUNT = 3;

struct worker {
    struct rf_render_options options;
    struct rf_renderer *renderer;
    pthread_barrier_t *start_barrier; // or nullptr
    struct small_frame frames[FRAME_COUNT];
    bool ok;
    struct rf_error error;
};

static void *open_worker(void *context) {
    struct worker *worker = context;
    worker->renderer = rf_render_open_renderer(&worker->options, &worker->error);
    worker->ok = worker->renderer != nullptr;
    return nullptr;
}

static void *draw_frames(void *context) {
    struct worker *worker = context;
    for (int i = 0; worker->ok && i < FRAME_COUNT; i++)
        worker->ok = draw_small_frame(worker->renderer, 0.25 * i, &worker->frames[i], &worker->error);
    return nullptr;
}

static void *close_worker(void *context) {
    rf_render_close_renderer(((struct worker *)context)->renderer);
    return nullptr;
}

static void *run_worker(void *context) {
    struct worker *worker = context;
    if (worker->start_barrier)
        pthread_barrier_wait(worker->start_barrier);
    open_worker(worker);
    draw_frames(worker);
    return close_worker(worker);
}

static void expect_same_as_alone(struct worker *actual) {
    struct worker expected = {.options = actual->options};
    run_worker(&expected);
    assert_success(expected.ok, &expected.error);
    assert_success(actual->ok, &actual->error);
    assert_memory_equal(actual->frames, expected.frames, sizeof expected.frames);
    assert_memory_not_equal(&expected.frames[0], &expected.frames[1], sizeof *expected.frames);
}

// glslang initializes a function-local static in uninstrumented code, where ThreadSanitizer cannot see the guard
// variable. Loading a shader initializes it; the unknown camera then fails before a GL context is created.
static void initialize_glslang(void) {
    struct rf_render_options options = get_small_options();
    struct rf_error error;
    options.shader.path = "feedback.glsl";
    options.camera.name = "unknown";
    assert_error_code(rf_render_open_renderer(&options, &error) != nullptr, &error, RF_ERROR_UNKNOWN_NAME);
}

// This test is first, so that the threads also race to initialize the driver and the importers. Each input has two
// threads, to expose global state in its loader.
TEST(concurrent_renderers_give_the_same_pixels_as_alone) {
    static const struct {
        const char *scene, *model, *shader;
    } inputs[] = {{.scene = "portal"},
                  {.scene = "sunbeam"},
                  {.model = "triangle.gltf"},
                  {.model = "pyramid.obj"},
                  {.shader = "feedback.glsl"}};
    constexpr unsigned THREAD_COUNT = 2 * ARRAY_SIZE(inputs);
    static struct worker workers[THREAD_COUNT];
    pthread_t threads[THREAD_COUNT];
    pthread_barrier_t barrier;
    copy_library_inputs();
    initialize_glslang();
    pthread_barrier_init(&barrier, nullptr, THREAD_COUNT);
    for (size_t i = 0; i < THREAD_COUNT; i++) {
        workers[i] = (struct worker){.options = get_small_options(), .start_barrier = &barrier};
        workers[i].options.scene = inputs[i / 2].scene;
        workers[i].options.model.path = inputs[i / 2].model;
        workers[i].options.shader.path = inputs[i / 2].shader;
        assert_int_equal(pthread_create(&threads[i], nullptr, run_worker, &workers[i]), 0);
    }
    for (size_t i = 0; i < THREAD_COUNT; i++)
        pthread_join(threads[i], nullptr);
    pthread_barrier_destroy(&barrier);
    for (size_t i = 0; i < THREAD_COUNT; i++)
        expect_same_as_alone(&workers[i]);
}

TEST(renderer_moves_between_threads) {
    void *(*const steps[])(void *) = {open_worker, draw_frames, draw_frames, close_worker};
    struct worker worker = {.options = get_small_options()};
    for (size_t i = 0; i < ARRAY_SIZE(steps); i++) {
        pthread_t thread;
        assert_int_equal(pthread_create(&thread, nullptr, steps[i], &worker), 0);
        pthread_join(thread, nullptr);
    }
    expect_same_as_alone(&worker);
}

TEST_MAIN(TEST_ENTRY(concurrent_renderers_give_the_same_pixels_as_alone), TEST_ENTRY(renderer_moves_between_threads))
