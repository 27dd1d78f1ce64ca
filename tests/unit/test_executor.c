// The GL executor, on command lists that are written by hand. Targets are 2 × 2 pixels.
#include "gpu/batch.h"
#include "gpu/context.h"
#include "support.h"

enum test_program : uint32_t { PROGRAM_SCALE_TEXEL, PROGRAM_COMPARE_DEPTH, PROGRAM_INVALID };

static constexpr int PIXEL_COUNT = 4;
static constexpr int SOURCE_UNIT = 3;
static constexpr texture_key DATA_KEY = 1;
static const struct command_rect full_rect = {.width = 2, .height = 2};
static const float ramp[] = {1, 2, 3, 4};

static struct gpu_context context;

struct fixture {
    struct command_list list;
    struct executor executor;
    struct string_list file_names;
    struct rf_error error;
};

static struct program_desc describe_program(const void *file_names, struct program_key key) {
    static const char *const fragment_paths[] = {"executor/scale-texel.frag", "executor/compare-depth.frag",
                                                 "executor/undeclared-name.frag"};
    static const struct sampler_assignment sampler = {.name = "source", .first_unit = SOURCE_UNIT, .unit_count = 1};
    struct program_desc desc = {.file_maps = {{.files = file_names, .first_file_index = 1, .line_stride = 1000}},
                                .file_map_count = 1,
                                .samplers = &sampler,
                                .sampler_count = 1};
    desc.vertex_source = (char *)read_input("executor/passthrough.vert").items;
    desc.fragment_source = (char *)read_input(fragment_paths[key.index]).items;
    return desc;
}

static void begin_frame(struct fixture *fixture, struct compile_sharing sharing) {
    rf_command_list_reset(
        &fixture->list,
        rf_device_profile_select((struct device_capabilities){.is_software = true, .is_llvmpipe = true}, false));
    rf_executor_begin_frame(&fixture->executor, sharing);
}

static void fixture_init(struct fixture *fixture) {
    *fixture = (struct fixture){};
    if (!context.egl_context)
        assert_success(
            rf_gpu_context_init(&context, (struct gpu_context_desc){.device_index = DEVICE_SOFTWARE}, &fixture->error),
            &fixture->error);
    LIST_PUSH(fixture->file_names, rf_string_duplicate("user.frag"));
    rf_executor_init(&fixture->executor, &fixture->list,
                     (struct resource_provider){.context = &fixture->file_names, .describe_program = describe_program});
    begin_frame(fixture, (struct compile_sharing){});
}

static void fixture_finish(struct fixture *fixture) {
    assert_success(rf_executor_end_frame(&fixture->executor, &fixture->error), &fixture->error);
    rf_executor_finish(&fixture->executor);
    rf_command_list_finish(&fixture->list);
    rf_string_list_finish(&fixture->file_names);
}

static command_target_id add_target(struct fixture *fixture, enum pixel_format format, int layer_count) {
    return rf_command_list_add_target(&fixture->list, (struct command_target){.format = format,
                                                                              .width = 2,
                                                                              .height = 2,
                                                                              .sample_count = 1,
                                                                              .layer_count = layer_count,
                                                                              .region = full_rect});
}

static void set_data_texture(struct fixture *fixture, uint64_t version, const float *pixels) {
    rf_command_list_set_texture(&fixture->list,
                                (struct texture_desc){.key = DATA_KEY,
                                                      .version = version,
                                                      .format = PIXEL_R32F,
                                                      .sampler = {.mag_nearest = true, .min_nearest = true},
                                                      .width = 2,
                                                      .height = 2,
                                                      .pixels = pixels});
}

struct test_draw {
    enum test_program program;
    struct command_binding source;
    float scale;
    enum depth_test depth_test;
};

// Adds a triangle that covers the current pass at a depth of 0.5.
static void add_draw(struct fixture *fixture, struct test_draw draw) {
    static const float positions[] = {-1, -1, 0.5F, 3, -1, 0.5F, -1, 3, 0.5F};
    static const uint32_t indices[] = {0, 1, 2};
    static const struct vertex_layout layout = {.strides = {3 * sizeof(float)}, .attributes = {{.component_count = 3}}};
    struct command_list *list = &fixture->list;
    struct command_state state = {.program = {.index = draw.program, .hash = draw.program + 1},
                                  .output = {.depth_test = draw.depth_test, .writes_rgb = true, .writes_alpha = true},
                                  .raster.viewport = full_rect,
                                  .geometry = {.layout = &layout,
                                               .streams = {positions},
                                               .indices = indices,
                                               .vertex_count = 3,
                                               .index_count = 3},
                                  .uniforms = {.first = (uint32_t)list->uniforms.count, .count = 1},
                                  .bindings = {.first = (uint32_t)list->bindings.count, .count = 1}};
    rf_command_list_add_uniform(list, rf_command_list_intern_uniform(list, "scale", 0),
                                (struct uniform_shape){.row_count = 1, .column_count = 1}, 1, &draw.scale);
    draw.source.unit = SOURCE_UNIT;
    rf_command_list_add_binding(list, draw.source);
    uint32_t state_index = rf_command_list_add_state(list, &state);
    rf_command_list_add_draw(list, (struct command_draw){.state_index = state_index, .scissor = full_rect});
}

// Adds a pass with one draw into a new float target, and returns that target.
static command_target_id add_pass(struct fixture *fixture, struct test_draw draw) {
    command_target_id target = add_target(fixture, PIXEL_R32F, 0);
    rf_command_list_begin_pass(&fixture->list, (struct command_pass){.color = target});
    add_draw(fixture, draw);
    return target;
}

static void run_passes(struct fixture *fixture, size_t end_pass_index) {
    assert_success(rf_executor_run_passes(&fixture->executor, end_pass_index, &fixture->error), &fixture->error);
}

static void assert_red_values(struct fixture *fixture, command_target_id target, const float *expected) {
    float pixels[PIXEL_COUNT][4];
    assert_success(rf_executor_bind_for_readback(&fixture->executor, target, &fixture->error), &fixture->error);
    rf_target_read_pixels(full_rect, PIXEL_RGBA32F, pixels);
    for (int i = 0; i < PIXEL_COUNT; i++)
        assert_float_equal(pixels[i][0], expected[i], 0);
}

TEST(texture_is_uploaded_only_when_its_version_changes) {
    static const float other[] = {5, 6, 7, 8};
    const struct {
        uint64_t version;
        const float *pixels, *expected;
    } frames[] = {{1, ramp, ramp}, {1, other, ramp}, {2, other, other}};
    struct fixture fixture;
    fixture_init(&fixture);
    for (size_t i = 0; i < ARRAY_SIZE(frames); i++) {
        begin_frame(&fixture, (struct compile_sharing){});
        set_data_texture(&fixture, frames[i].version, frames[i].pixels);
        command_target_id target = add_pass(&fixture, (struct test_draw){.source.texture = DATA_KEY, .scale = 1});
        run_passes(&fixture, 1);
        assert_red_values(&fixture, target, frames[i].expected);
    }
    assert_int_equal(fixture.executor.targets.textures.count, 1);
    fixture_finish(&fixture);
}

TEST(geometry_is_uploaded_only_when_its_key_is_new_or_its_version_changes) {
    static const float near[] = {-1, -1, 0.75F, 3, -1, 0.75F, -1, 3, 0.75F};
    static const float far[] = {-1, -1, 0.25F, 3, -1, 0.25F, -1, 3, 0.25F};
    const struct {
        uint64_t key, version;
        const float *positions;
        bool is_drawn; // passes the depth test against 0.5
    } frames[] = {{9, 1, near, true}, {9, 1, far, true},  {4, 1, far, false}, {9, 1, far, true},
                  {9, 2, far, false}, {0, 2, near, true}, {0, 2, far, false}};
    struct fixture fixture;
    fixture_init(&fixture);
    for (size_t i = 0; i < ARRAY_SIZE(frames); i++) {
        begin_frame(&fixture, (struct compile_sharing){});
        fixture.list.profile.geometry_buffers = true;
        set_data_texture(&fixture, 1, ramp);
        struct command_pass pass = {.rect = full_rect, .clears_depth = true, .depth_clear_value = 0.5F};
        pass.color = add_target(&fixture, PIXEL_R32F, 0);
        pass.depth = add_target(&fixture, PIXEL_DEPTH32F, 0);
        rf_command_list_begin_pass(&fixture.list, pass);
        add_draw(&fixture, (struct test_draw){.source.texture = DATA_KEY, .scale = 0});
        add_draw(&fixture, (struct test_draw){.source.texture = DATA_KEY, .scale = 1, .depth_test = DEPTH_TEST_GT});
        struct geometry_desc *geometry = &fixture.list.states.items[1].geometry;
        geometry->key = frames[i].key;
        geometry->version = frames[i].version;
        geometry->streams[0] = frames[i].positions;
        run_passes(&fixture, 1);
        assert_red_values(&fixture, pass.color, frames[i].is_drawn ? ramp : (float[PIXEL_COUNT]){});
    }
    fixture_finish(&fixture);
}

TEST(expired_target_frees_its_texture_for_a_later_pass) {
    struct fixture fixture;
    fixture_init(&fixture);
    set_data_texture(&fixture, 1, ramp);
    command_target_id target = add_pass(&fixture, (struct test_draw){.source.texture = DATA_KEY, .scale = 2});
    for (int i = 0; i < 3; i++)
        target = add_pass(&fixture, (struct test_draw){.source.target = target, .scale = 2});
    run_passes(&fixture, 4);
    assert_red_values(&fixture, target, (float[]){16, 32, 48, 64});
    assert_int_equal(fixture.executor.targets.textures.count, 2);
    fixture_finish(&fixture);
}

TEST(deferred_pass_draws_in_batches_and_takes_pixels_from_the_caller) {
    struct fixture fixture;
    struct rf_error error;
    fixture_init(&fixture);
    set_data_texture(&fixture, 1, ramp);
    struct command_pass pass = {.texel_unit = 1};
    pass.color = add_target(&fixture, PIXEL_RGBA32F, 0);
    pass.deferred_target = add_target(&fixture, PIXEL_R32F, 0);
    rf_command_list_begin_pass(&fixture.list, pass);
    add_draw(&fixture, (struct test_draw){.source.texture = DATA_KEY, .scale = 10});
    run_passes(&fixture, 1);
    const struct batch_command top_row = {.scissor = {.y = 1, .width = 2, .height = 1}};
    const struct command_batch batch = {
        .rect = full_rect, .clears_color = true, .clear_color = {-1}, .commands = &top_row, .command_count = 1};
    float colors[4][4];
    assert_non_null(rf_executor_map_batch_texels(&fixture.executor, 1, &error));
    assert_success(rf_executor_run_batch(&fixture.executor, &batch, colors, &error), &error);
    rf_executor_write_pixels(&fixture.executor, full_rect, 3,
                             (float[]){colors[0][0], colors[1][0], 0, colors[2][0], colors[3][0], 0});
    assert_red_values(&fixture, pass.deferred_target, (float[]){-1, -1, 30, 40});
    fixture_finish(&fixture);
}

TEST(depth_array_persists_across_frames) {
    struct fixture fixture;
    fixture_init(&fixture);
    struct command_pass upload = {
        .depth_layer = 1, .rect = full_rect, .depth_pixels = (float[]){0.25F, 0.75F, 0.75F, 0.25F}};
    upload.depth = add_target(&fixture, PIXEL_DEPTH32F, 2);
    rf_command_list_begin_pass(&fixture.list, upload);
    run_passes(&fixture, 1);

    begin_frame(&fixture, (struct compile_sharing){});
    command_target_id array = add_target(&fixture, PIXEL_DEPTH32F, 2);
    command_target_id result =
        add_pass(&fixture, (struct test_draw){.program = PROGRAM_COMPARE_DEPTH, .source.target = array});
    run_passes(&fixture, 1);
    assert_red_values(&fixture, result, (float[]){1, 0, 0, 1});
    fixture_finish(&fixture);
}

TEST(compile_only_claims_programs_and_allocates_no_real_target) {
    struct claim_table *jobs = rf_claim_table_create();
    struct fixture fixture;
    fixture_init(&fixture);
    begin_frame(&fixture, (struct compile_sharing){.jobs = jobs, .compile_only = true});
    set_data_texture(&fixture, 1, ramp);
    add_pass(&fixture, (struct test_draw){.source.texture = DATA_KEY});
    run_passes(&fixture, 1);
    assert_int_equal(fixture.executor.programs.programs.count, 1);
    assert_false(rf_claim_table_try_acquire(jobs, fixture.list.states.items[0].program.hash));
    assert_int_equal(fixture.executor.targets.textures.count, 0);
    fixture_finish(&fixture);
    rf_claim_table_destroy(jobs);
}

TEST(compile_error_names_the_users_file_and_line) {
    struct fixture fixture;
    fixture_init(&fixture);
    add_pass(&fixture, (struct test_draw){.program = PROGRAM_INVALID, .source.texture = DATA_KEY});
    assert_error_code(rf_executor_run_passes(&fixture.executor, 1, &fixture.error), &fixture.error, RF_ERROR_SHADER);
    assert_error_mentions(&fixture.error, "user.frag:3");
    fixture_finish(&fixture);
}

TEST_MAIN(TEST_ENTRY(texture_is_uploaded_only_when_its_version_changes),
          TEST_ENTRY(geometry_is_uploaded_only_when_its_key_is_new_or_its_version_changes),
          TEST_ENTRY(expired_target_frees_its_texture_for_a_later_pass),

          TEST_ENTRY(deferred_pass_draws_in_batches_and_takes_pixels_from_the_caller),
          TEST_ENTRY(depth_array_persists_across_frames),
          TEST_ENTRY(compile_only_claims_programs_and_allocates_no_real_target),
          TEST_ENTRY(compile_error_names_the_users_file_and_line))
