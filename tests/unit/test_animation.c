// Tracks, joints, morph targets, skins, model poses and camera paths, against values computed by hand.
#include "scene/model.h"
#include "scene_fixture.h"

static const float keyframe_times[] = {0, 2};

static struct track make_track(enum track_kind kind, enum interpolation interpolation, size_t component_count,
                               const float *values) {
    return (struct track){.kind = kind,
                          .interpolation = interpolation,
                          .keyframe_count = 2,
                          .component_count = component_count,
                          .times = keyframe_times,
                          .values = values};
}

static float sample_scalar(enum interpolation interpolation, const float *values, float time) {
    struct track track = make_track(TRACK_WEIGHTS, interpolation, 1, values);
    float value = NAN;
    rf_track_sample(&track, time, &value);
    return value;
}

TEST(track_interpolates_and_clamps_time) {
    const float values[] = {10, 20}, hermite_values[] = {0, 10, 4, 0, 20, 0};
    assert_near(sample_scalar(INTERPOLATION_LINEAR, values, 0.5F), 12.5, 1e-5);
    assert_near(sample_scalar(INTERPOLATION_LINEAR, values, -1), 10, 0);
    assert_near(sample_scalar(INTERPOLATION_LINEAR, values, 3), 20, 0);
    assert_near(sample_scalar(INTERPOLATION_STEP, values, 1.9F), 10, 0);
    assert_near(sample_scalar(INTERPOLATION_CUBIC, hermite_values, 1), 15 + 2 * 4 / 8.0, 1e-5);
}

TEST(rotation_track_takes_the_shortest_arc) {
    const float values[] = {0, 0, 0, 1, 0, 0, -GLM_SQRT1_2f, -GLM_SQRT1_2f}; // a quarter turn about Z, negated
    struct track track = make_track(TRACK_ROTATION, INTERPOLATION_LINEAR, 4, values);
    struct transform transform = {.scale = VEC3(1, 1, 1)};
    rf_track_sample(&track, 2.0F / 3, transform.rotation.raw);
    assert_vec3_equal(rf_mat4_get_axis(rf_transform_to_matrix(transform), 0), sqrtf(0.75F), 0.5F, 0);
}

TEST(decomposition_preserves_a_mirrored_matrix) {
    mat4s matrix = rf_mat4_compose_trs(VEC3(1, 2, 3), VEC3(0.3F, 0.5F, 0.7F), VEC3(2, -3, 4));
    mat4s recomposed = rf_transform_to_matrix(rf_transform_decompose_matrix(matrix));
    for (int column = 0; column < 4; column++)
        assert_near(glms_vec4_distance(matrix.col[column], recomposed.col[column]), 0, 1e-5);
}

static mat4s compute_child_matrix(enum scale_inheritance inheritance) {
    const struct joint joints[] = {{.parent_index = -1}, {.parent_index = 0, .inheritance = inheritance}};
    mat4s matrices[] = {glms_scale_make(VEC3(2, 2, 2)), glms_translate_make(VEC3(1, 0, 0))};
    rf_joint_compute_global_matrices(joints, 2, matrices);
    return matrices[1];
}

TEST(joint_can_ignore_the_scale_of_its_parent) {
    assert_vec3_equal(rf_mat4_transform_point(compute_child_matrix(INHERIT_ALL), VEC3(0, 1, 0)), 2, 2, 0);
    assert_vec3_equal(rf_mat4_transform_point(compute_child_matrix(INHERIT_NO_SCALE), VEC3(0, 1, 0)), 2, 1, 0);
}

TEST(morph_target_adds_weighted_deltas) {
    [[gnu::cleanup(rf_mesh_finish)]] struct mesh mesh = {};
    rf_mesh_add_vertex(&mesh, VEC3(1, 0, 0), VEC3(1, 0, 0), VEC2(0, 0));
    const struct morph_attribute morph = {
        .target_index = 1, .attribute = ATTRIBUTE_POSITION, .deltas = (const float[]){0, 4, 8}};
    rf_deform_apply_morphs(&mesh, &(struct deformation){.morphs = &morph, .morph_count = 1}, (float[]){1, 0.25F});
    assert_vec3_equal(mesh.vertices.items[0].position, 1, 1, 2);
}

// Skins (1, 0, 0) equally by the identity and by a quarter turn about Z.
static vec3s skin_vertex(bool uses_dual_quaternions) {
    [[gnu::cleanup(rf_mesh_finish)]] struct mesh mesh = {};
    rf_mesh_add_vertex(&mesh, VEC3(1, 0, 0), VEC3(1, 0, 0), VEC2(0, 0));
    const mat4s identity = glms_mat4_identity(), joint_matrices[] = {identity, glms_rotate_z(identity, TWO_PI / 4)};
    const struct bone bones[] = {{.joint_index = 0, .inverse_bind_matrix = identity},
                                 {.joint_index = 1, .inverse_bind_matrix = identity}};
    const struct bone_influence influences[] = {{.bone_index = 0, .weight = 0.5F}, {.bone_index = 1, .weight = 0.5F}};
    const struct deformation deformation = {.influences = influences,
                                            .influence_count = 2,
                                            .bones = bones,
                                            .bone_count = 2,
                                            .uses_dual_quaternions = uses_dual_quaternions};
    rf_deform_apply_skin(&mesh, &deformation, joint_matrices, identity);
    return mesh.vertices.items[0].position;
}

TEST(dual_quaternion_skinning_preserves_the_radius) {
    assert_vec3_equal(skin_vertex(false), 0.5F, 0.5F, 0);
    assert_vec3_equal(skin_vertex(true), GLM_SQRT1_2f, GLM_SQRT1_2f, 0);
}

TEST(model_instance_loops_its_clip) {
    const float positions[] = {0, 0, 0, 8, 0, 0};
    const struct mesh mesh = {};
    [[gnu::cleanup(rf_model_finish)]] struct model model = {};
    LIST_PUSH(model.joints, (struct joint){.parent_index = -1,
                                           .rest_transform = {.rotation = VEC4(0, 0, 0, 1), .scale = VEC3(1, 1, 1)}});
    LIST_PUSH(model.parts, (struct model_part){.mesh = &mesh});
    struct animation_clip *clip = LIST_ADD(model.clips, (struct animation_clip){.duration = 2});
    LIST_PUSH(clip->tracks, make_track(TRACK_POSITION, INTERPOLATION_LINEAR, 3, positions));
    [[gnu::cleanup(rf_model_instance_finish)]] struct model_instance instance = {};
    rf_model_instance_init(&instance, &model, clip);
    rf_model_instance_update_pose(&instance, 4.5);
    assert_vec3_equal(rf_mat4_get_translation(instance.submeshes.items[0].matrix), 2, 0, 0);
}

TEST(camera_keyframes_skip_unspecified_components_and_yield_to_overrides) {
    const vec3s unset = VEC3(NAN, NAN, NAN);
    struct camera_keyframe keyframes[] = {
        {.time = 0, .params = {.eye = VEC3(0, 0, 4), .target = unset, .fov = 30}},
        {.time = 1, .params = {.eye = VEC3(4, 0, 4), .target = unset, .fov = NAN}, .easing = EASE_IN},
        {.time = 2, .params = {.eye = unset, .target = unset, .fov = 70}}};
    struct camera_path path = rf_camera_path_get_default();
    path.keyframes.items = keyframes;
    path.keyframes.count = ARRAY_SIZE(keyframes);
    struct camera_params params = rf_camera_path_evaluate_params(&path, 0.5);
    assert_vec3_equal(params.eye, 1, 0, 4);
    assert_vec3_equal(params.target, 0, 1, 0);
    assert_near(params.fov, 40, 1e-5);
    path.overrides.fov = 10;
    assert_near(rf_camera_path_evaluate_params(&path, 0.5).fov, 10, 0);
}

TEST(camera_eye_at_target_is_an_invalid_scene) {
    struct rf_error error = {};
    struct camera_path path = rf_camera_path_get_default();
    assert_success(rf_camera_path_validate(&path, 0, &error), &error);
    path.params.eye = path.params.target = VEC3(1, 2, 3);
    assert_error_code(rf_camera_path_validate(&path, 0, &error), &error, RF_ERROR_INVALID_SCENE);
    assert_error_mentions(&error, "1, 2, 3");
}

TEST(fitted_turntable_keeps_all_points_in_view) {
    vec3s points[] = {{{-3, 0, 1}}, {{2, 4, -1}}, {{0, -1, 5}}};
    const struct turntable turntable = {.period_seconds = 16, .elevation = 20, .fov = 40, .zoom = 1, .padding = 0.06};
    struct camera_path path =
        rf_camera_path_fit_turntable(&(struct point_list){.items = points, .count = 3}, turntable, 1);
    float max_slope = 0;
    for (int time = 0; time < 16; time++) {
        mat4s world_to_camera = glms_mat4_inv(rf_camera_path_evaluate_camera(&path, time).pose);
        for (size_t i = 0; i < ARRAY_SIZE(points); i++) {
            vec3s point = rf_mat4_transform_point(world_to_camera, points[i]);
            assert_true(-point.z > path.near && -point.z < path.far);
            max_slope = fmaxf(max_slope, fmaxf(fabsf(point.x), fabsf(point.y)) / -point.z);
        }
    }
    assert_near(max_slope / tanf(glm_rad(20)), 0.88, 0.03);
}

TEST_MAIN(TEST_ENTRY(track_interpolates_and_clamps_time), TEST_ENTRY(rotation_track_takes_the_shortest_arc),
          TEST_ENTRY(decomposition_preserves_a_mirrored_matrix), TEST_ENTRY(joint_can_ignore_the_scale_of_its_parent),
          TEST_ENTRY(morph_target_adds_weighted_deltas), TEST_ENTRY(dual_quaternion_skinning_preserves_the_radius),
          TEST_ENTRY(model_instance_loops_its_clip),
          TEST_ENTRY(camera_keyframes_skip_unspecified_components_and_yield_to_overrides),
          TEST_ENTRY(camera_eye_at_target_is_an_invalid_scene), TEST_ENTRY(fitted_turntable_keeps_all_points_in_view))
