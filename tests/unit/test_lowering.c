// The command list, the device profile, and the lowering of passes. No GL.
#include <string.h>

#include "lower/lowering.h"
#include "lower/resource.h"
#include "pass/frame_passes.h"
#include "render/cpu_bloom.h"
#include "shot/shot.h"
#include "support.h"
#include "visibility/optimizer.h"

static constexpr int WIDTH = 480;
static constexpr int HEIGHT = 240;
static const char PORTAL_SCENE[] = "passes/portals-and-wall.lua";
static const char EFFECT_SCENE[] = "passes/shadow-shader-effects.lua";
static const struct device_capabilities llvmpipe = {
    .is_software = true, .is_llvmpipe = true, .max_texture_size = 16384};
static const struct device_capabilities gpu = {.max_texture_size = 16384};

struct fixture {
    struct shot_options options;
    struct shot shot;
    struct view_tree tree;
    struct shadow_plan shadow_plan;
    struct shadow_passes shadows;
    struct frame_passes passes;
    struct optimizer optimizer;
    struct lowering lowering;
    const struct pass_list *list;
    const struct command_list *commands;
    size_t shadow_pass_count; // these precede the passes of `list` in `commands`
};

static void lower_frame(struct fixture *fixture, struct device_profile profile) {
    struct rf_error error;
    rf_lowering_begin_frame(&fixture->lowering, profile);
    rf_view_tree_build(&fixture->tree, &fixture->shot.snapshot, &fixture->shot.settings.frame);
    assert_success(rf_shadow_plan_build(&fixture->shadow_plan, &fixture->tree, &error), &error);
    if (fixture->shadow_plan.required_page_count) {
        rf_shadow_passes_build(&fixture->shadows, &fixture->shadow_plan, &fixture->tree);
        rf_lowering_set_shadow_maps(&fixture->lowering, &fixture->shadows);
        rf_lowering_set_pass_list(&fixture->lowering, &fixture->shadows.list);
        rf_lowering_add_passes(&fixture->lowering, 0, fixture->shadows.list.passes.count);
    }
    fixture->shadow_pass_count = fixture->commands->passes.count;
    rf_frame_passes_build(&fixture->passes, &fixture->tree);
    fixture->list = &fixture->passes.list;
    if (profile.finds_visibility_first) {
        rf_optimizer_rewrite_passes(&fixture->optimizer, fixture->list);
        fixture->list = &fixture->optimizer.list;
    }
    rf_lowering_set_pass_list(&fixture->lowering, fixture->list);
    rf_lowering_add_passes(&fixture->lowering, 0, fixture->list->passes.count);
}

static void fixture_init(struct fixture *fixture, const char *input, struct device_capabilities device,
                         bool is_reference) {
    struct rf_error error;
    copy_input(input, "scene.lua");
    copy_input("passes/custom-shader.frag", "custom-shader.frag");
    *fixture = (struct fixture){.options = rf_shot_options_get_defaults(), .commands = &fixture->lowering.commands};
    fixture->options.scene = "scene.lua";
    fixture->options.size = (struct frame_size){.width = WIDTH, .height = HEIGHT};
    assert_success(rf_shot_init(&fixture->shot, &fixture->options, nullptr, &error), &error);
    assert_success(rf_shot_evaluate_pose(&fixture->shot, 0, nullptr, &error), &error);
    fixture->shot.settings.frame.multisample = true;
    lower_frame(fixture, rf_device_profile_select(device, is_reference));
}

static void fixture_finish(struct fixture *fixture) {
    rf_lowering_finish(&fixture->lowering);
    rf_optimizer_finish(&fixture->optimizer);
    rf_frame_passes_finish(&fixture->passes);
    rf_shadow_passes_finish(&fixture->shadows);
    rf_shadow_plan_finish(&fixture->shadow_plan);
    rf_view_tree_finish(&fixture->tree);
    rf_shot_finish(&fixture->shot);
    rf_shot_options_finish(&fixture->options);
}

// A draw of the pass list, with its state in the command list.
struct lowered_draw {
    const struct draw *draw;
    const struct command_state *state;
};

// Returns the first shaded draw of the node `label` into a color target.
static struct lowered_draw find_draw(const struct fixture *fixture, const char *label) {
    for (size_t pass_index = 0; pass_index < fixture->list->passes.count; pass_index++) {
        const struct pass *pass = &fixture->list->passes.items[pass_index];
        struct command_range draws = fixture->commands->passes.items[fixture->shadow_pass_count + pass_index].draws;
        assert_int_equal(draws.count, pass->draw_count);
        for (size_t i = 0; i < pass->draw_count; i++) {
            const struct draw *draw = &fixture->list->draws.items[pass->first_draw + i];
            uint32_t state_index = fixture->commands->draws.items[draws.first + i].state_index;
            if (draw->shading == SHADING_MATERIAL &&
                rf_format_has_color(rf_pass_get_target(fixture->list, pass)->format) &&
                strcmp(draw->surface->item.node->label, label) == 0)
                return (struct lowered_draw){.draw = draw, .state = &fixture->commands->states.items[state_index]};
        }
    }
    fail_msg("no draw of %s", label);
    abort();
}

static const struct variant_key *get_variant_key(const struct fixture *fixture, const struct command_state *state) {
    return &fixture->lowering.programs.entries.items[state->program.index].variant.key;
}

// Returns the value of the uniform `name` in `range`, or nullptr.
static const void *find_uniform(const struct command_list *list, struct command_range range, const char *name) {
    COMMAND_RANGE_FOR_EACH (uniform, list->uniforms, range)
        if (strcmp(list->uniform_names.items[uniform->slot], name) == 0)
            return list->uniform_words.items + uniform->first_word;
    return nullptr;
}

#define assert_uniform(list, range, name, ...)                                                                         \
    do {                                                                                                               \
        const void *actual = find_uniform(list, range, name);                                                          \
        assert_non_null(actual);                                                                                       \
        assert_memory_equal(actual, (__VA_ARGS__), sizeof(__VA_ARGS__));                                               \
    } while (false)

TEST(profile_enables_llvmpipe_fast_paths_only_on_llvmpipe) {
    struct device_profile software = rf_device_profile_select(llvmpipe, false);
    struct device_profile reference = rf_device_profile_select(llvmpipe, true);
    struct device_profile hardware = rf_device_profile_select(gpu, false);
    assert_true(software.finds_visibility_first && software.uniforms_as_varyings && software.cpu_bloom);
    assert_false(reference.finds_visibility_first || reference.uniforms_as_varyings || reference.cpu_bloom);
    struct device_profile softpipe = rf_device_profile_select((struct device_capabilities){.is_software = true}, false);
    assert_false(softpipe.finds_visibility_first || softpipe.geometry_buffers);
    assert_true(software.has_loop_limit && reference.has_loop_limit);
    assert_false(hardware.has_loop_limit || hardware.uniforms_as_varyings || hardware.finds_visibility_first ||
                 hardware.cpu_bloom);
}

TEST(forced_gpu_profile_keeps_the_loop_limit) {
    struct device_capabilities forced = {.is_software = true, .is_llvmpipe = true, .forces_gpu_profile = true};
    struct device_profile profile = rf_device_profile_select(forced, false);
    struct device_profile reference = rf_device_profile_select(forced, true);
    assert_true(profile.has_loop_limit && profile.is_asynchronous && profile.geometry_buffers && profile.instancing);
    assert_false(profile.finds_visibility_first || reference.geometry_buffers || reference.instancing);
}

TEST(instancing_merges_draws_and_keeps_their_order) {
    struct fixture merged, reference;
    fixture_init(&merged, "sequence/instances.lua", gpu, false);
    fixture_init(&reference, "sequence/instances.lua", gpu, true);
    assert_int_equal(reference.commands->instances.count, 0);
    int shadowed_row_count = 0;
    const struct command_state *expected = reference.commands->states.items;
    LIST_FOR_EACH (actual, merged.commands->states) {
        assert_int_equal(get_variant_key(&merged, actual)->instanced, actual->instances.count > 0);
        shadowed_row_count += get_variant_key(&merged, actual)->shadow_count && actual->instances.count == 5;
        expected += !actual->instances.count;
        COMMAND_RANGE_FOR_EACH (instance, merged.commands->instances, actual->instances)
            assert_memory_equal(instance->attributes,
                                find_uniform(reference.commands, expected++->uniforms, "rf_model_matrix"),
                                sizeof(mat4s));
    }
    assert_ptr_equal(expected, reference.commands->states.items + reference.commands->states.count);
    assert_int_equal(shadowed_row_count, 3);
    fixture_finish(&merged);
    fixture_finish(&reference);
}

TEST(uniform_slots_are_stable_across_frames) {
    struct command_list list = {};
    rf_command_list_reset(&list, (struct device_profile){});
    assert_int_equal(rf_command_list_intern_uniform(&list, "first", 0), 1);
    assert_int_equal(rf_command_list_intern_uniform(&list, "second", 1), 2);
    rf_command_list_reset(&list, (struct device_profile){});
    assert_int_equal(rf_command_list_intern_uniform(&list, "first", 2), 1);
    assert_int_equal(rf_command_list_intern_uniform(&list, "second", 2), 2);
    rf_command_list_finish(&list);
}

TEST(targets_are_drawn_before_sampling_and_live_through_their_last_use) {
    struct fixture fixture;
    fixture_init(&fixture, EFFECT_SCENE, llvmpipe, false);
    const struct command_list *list = fixture.commands;
    bool *is_drawn = rf_memory_alloc_zeroed(list->targets.count, sizeof *is_drawn);
    size_t *last_uses = rf_memory_alloc_zeroed(list->targets.count, sizeof *last_uses);
    for (size_t i = 0; i < list->passes.count; i++) {
        const struct command_pass *pass = &list->passes.items[i];
        COMMAND_RANGE_FOR_EACH (draw, list->draws, pass->draws)
            COMMAND_RANGE_FOR_EACH (binding, list->bindings, list->states.items[draw->state_index].bindings) {
                assert_true(binding->texture || is_drawn[binding->target]);
                assert_true(binding->texture ||
                            rf_command_list_samples_while_drawing(list, binding->target, pass->color));
                last_uses[binding->target] = i;
            }
        is_drawn[pass->color] = is_drawn[pass->depth] = is_drawn[pass->deferred_target] = true;
        last_uses[pass->color] = last_uses[pass->depth] = last_uses[pass->deferred_target] = i;
    }
    for (command_target_id target = 1; target < list->targets.count; target++) {
        assert_int_equal(list->targets.items[target].last_pass_index, last_uses[target]);
        assert_false(rf_command_list_samples_while_drawing(list, target, target));
    }
    free(last_uses);
    free(is_drawn);
    fixture_finish(&fixture);
}

TEST(opaque_and_blended_surfaces_get_their_pipeline_state) {
    struct fixture fixture;
    fixture_init(&fixture, PORTAL_SCENE, llvmpipe, true);
    const struct command_state *wall = find_draw(&fixture, "wall").state, *card = find_draw(&fixture, "card").state;
    const struct output_state opaque = {
        .depth_test = DEPTH_TEST_GT, .writes_depth = true, .writes_rgb = true, .writes_alpha = true};
    const struct output_state blended = {
        .depth_test = DEPTH_TEST_GE, .blend = BLEND_OPERATOR_OVER, .writes_rgb = true, .writes_alpha = true};
    const struct command_rect guard_band = {.x = -128, .y = -128, .width = WIDTH + 256, .height = HEIGHT + 256};
    assert_memory_equal(&wall->output, &opaque, sizeof opaque);
    assert_memory_equal(&card->output, &blended, sizeof blended);
    assert_memory_equal(&wall->raster.viewport, &guard_band, sizeof guard_band);
    fixture_finish(&fixture);
}

TEST(geometry_borrows_the_mesh_and_uniforms_are_eye_relative) {
    struct fixture fixture;
    fixture_init(&fixture, PORTAL_SCENE, llvmpipe, true);
    struct lowered_draw card = find_draw(&fixture, "card"), wall = find_draw(&fixture, "wall");
    const struct mesh *mesh = card.draw->surface->item.mesh;
    assert_ptr_equal(card.state->geometry.streams[0], mesh->vertices.items);
    assert_ptr_equal(card.state->geometry.indices, mesh->indices.items);
    assert_int_not_equal(card.state->geometry.key, 0);
    assert_int_equal(card.state->geometry.version, mesh->revision);
    assert_uniform(fixture.commands, card.state->uniforms, "rf_color", (float[]){1, 1, 1, 0.5F});
    assert_uniform(fixture.commands, card.state->view_uniforms, "camera_position", (float[]){0, 0, 5});
    const uint32_t *model_matrix = find_uniform(fixture.commands, card.state->uniforms, "rf_model_matrix");
    assert_memory_equal(model_matrix + 12, ((float[]){2, 0, -5, 1}), 4 * sizeof(float));
    assert_int_equal(card.state->view_uniforms.first, wall.state->view_uniforms.first);
    assert_null(find_uniform(fixture.commands, card.state->uniforms, "rf_ambient"));
    assert_non_null(find_uniform(fixture.commands, wall.state->uniforms, "rf_ambient"));
    fixture_finish(&fixture);
}

TEST(scissors_lie_within_their_band_textures) {
    struct fixture fixture;
    fixture_init(&fixture, "passes/dense-and-forward.lua", llvmpipe, false);
    size_t band_draw_count = 0;
    LIST_FOR_EACH (pass, fixture.commands->passes) {
        const struct command_target *target = &fixture.commands->targets.items[pass->color ? pass->color : pass->depth];
        COMMAND_RANGE_FOR_EACH (draw, fixture.commands->draws, pass->draws) {
            assert_true(draw->scissor.x >= 0 && draw->scissor.x + draw->scissor.width <= target->width);
            assert_true(draw->scissor.y >= 0 && draw->scissor.y + draw->scissor.height <= target->height);
            band_draw_count += target->height < HEIGHT;
        }
    }
    assert_true(band_draw_count > 0);
    fixture_finish(&fixture);
}

TEST(custom_shader_gets_its_uniforms_and_the_profiles_switches) {
    for (int is_software = 0; is_software < 2; is_software++) {
        struct fixture fixture;
        fixture_init(&fixture, EFFECT_SCENE, is_software ? llvmpipe : gpu, false);
        const struct command_state *custom = find_draw(&fixture, "custom").state;
        assert_uniform(fixture.commands, custom->uniforms, "rf_own_buffer", (float[]){0.25F});
        assert_uniform(fixture.commands, custom->uniforms, "step_count", (int32_t[]){3});
        assert_int_equal(get_variant_key(&fixture, custom)->uniforms_as_varyings, is_software);
        struct resource_provider provider = rf_program_table_get_provider(&fixture.lowering.programs);
        struct program_desc desc = provider.describe_program(provider.context, custom->program);
        assert_non_null(strstr(desc.fragment_source, "rf_own_buffer"));
        assert_int_equal(desc.loop_file_name != nullptr, is_software);
        free(desc.vertex_source);
        free(desc.fragment_source);
        fixture_finish(&fixture);
    }
}

TEST(second_frame_reuses_programs_and_cached_shadow_pages) {
    struct fixture fixture;
    fixture_init(&fixture, EFFECT_SCENE, llvmpipe, true);
    assert_true(fixture.shadow_pass_count > 0);
    assert_int_equal(fixture.commands->passes.items[0].depth, fixture.lowering.shadow_pages);
    size_t program_count = fixture.lowering.programs.entries.count;
    struct program_key program = find_draw(&fixture, "floor").state->program;
    uint64_t table_version = fixture.commands->textures.items[TEXTURE_KEY_SHADOW_TABLE].version;

    lower_frame(&fixture, fixture.commands->profile);
    const struct command_state *floor_state = find_draw(&fixture, "floor").state;
    assert_int_equal(fixture.shadow_pass_count, 0);
    assert_int_equal(fixture.lowering.programs.entries.count, program_count);
    assert_true(floor_state->program.index == program.index && floor_state->program.hash == program.hash);
    assert_int_not_equal(fixture.commands->textures.items[TEXTURE_KEY_SHADOW_TABLE].version, table_version);
    assert_int_equal(floor_state->bindings.count, 2);
    assert_int_equal(fixture.commands->bindings.items[floor_state->bindings.first].target,
                     fixture.lowering.shadow_pages);
    fixture_finish(&fixture);
}

TEST(filters_get_their_parameters) {
    struct fixture fixture;
    fixture_init(&fixture, EFFECT_SCENE, llvmpipe, true);
    int composite_count = 0;
    LIST_FOR_EACH (command_state, fixture.commands->states) {
        const struct variant_key *key = get_variant_key(&fixture, command_state);
        if (key->filter == FILTER_BLOOM_COMPOSITE)
            assert_uniform(fixture.commands, command_state->uniforms, "rf_bloom_strength", (float[]){0.75F});
        if (key->filter == FILTER_DOF_COMPOSITE) // a CoC of 2.4 pixels needs no downsampling
            assert_uniform(fixture.commands, command_state->uniforms, "rf_dof",
                           (float[]){4, 0.01F * HEIGHT, 2 * (0.01F * HEIGHT), 1});
        composite_count += key->filter == FILTER_BLOOM_COMPOSITE || key->filter == FILTER_DOF_COMPOSITE;
    }
    assert_int_equal(composite_count, 2);
    size_t first_bloom_pass = rf_cpu_bloom_find_first_pass(fixture.list);
    assert_true(first_bloom_pass < fixture.list->passes.count);
    assert_int_equal(fixture.list->passes.items[first_bloom_pass].filter.kind, FILTER_LIMIT_OUTLIERS);
    assert_float_equal(fixture.list->passes.items[first_bloom_pass + 1].filter.resample.threshold, 0.5, 0);
    fixture_finish(&fixture);
}

TEST(texture_key_depends_on_the_decode_and_version_on_the_revision) {
    const struct texture texture = {.index = 5, .width = 4, .height = 2, .revision = 7};
    struct texture_desc raw = rf_resource_describe_texture(&texture, TEXEL_DECODE_NONE);
    struct texture_desc decoded = rf_resource_describe_texture(&texture, TEXEL_DECODE_SRGB);
    assert_true(raw.key >= TEXTURE_KEY_FIRST_SCENE && raw.key != decoded.key);
    assert_true(raw.format == PIXEL_RGBA8 && decoded.format == PIXEL_SRGB8_ALPHA8);
    assert_int_equal(raw.version, 7);
    assert_int_equal(raw.sampler.mip_filter, MIP_FILTER_LINEAR);
}

TEST_MAIN(TEST_ENTRY(profile_enables_llvmpipe_fast_paths_only_on_llvmpipe),
          TEST_ENTRY(forced_gpu_profile_keeps_the_loop_limit),
          TEST_ENTRY(instancing_merges_draws_and_keeps_their_order), TEST_ENTRY(uniform_slots_are_stable_across_frames),
          TEST_ENTRY(targets_are_drawn_before_sampling_and_live_through_their_last_use),
          TEST_ENTRY(opaque_and_blended_surfaces_get_their_pipeline_state),
          TEST_ENTRY(geometry_borrows_the_mesh_and_uniforms_are_eye_relative),
          TEST_ENTRY(scissors_lie_within_their_band_textures),
          TEST_ENTRY(custom_shader_gets_its_uniforms_and_the_profiles_switches),
          TEST_ENTRY(second_frame_reuses_programs_and_cached_shadow_pages), TEST_ENTRY(filters_get_their_parameters),
          TEST_ENTRY(texture_key_depends_on_the_decode_and_version_on_the_revision))
