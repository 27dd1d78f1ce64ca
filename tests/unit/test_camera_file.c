// Camera files: each format against its own projection formula, other spellings of it, errors, and traces.
#include <string.h>

#include "render_library.h"
#include "scene_fixture.h"
#include "sequence/description.h"
#include "shot_fixture.h"

#define FIXTURE [[gnu::cleanup(shot_fixture_finish)]] struct shot_fixture
#define CSV_HEADER "time,eye_x,eye_y,eye_z,target_x,target_y,target_z"
#define IDENTITY "[[1,0,0,0],[0,1,0,0],[0,0,1,0],[0,0,0,1]]"

// A camera-to-world matrix whose rotation is that of the quaternion 0.8, 0.2, 0.4, 0.4.
static const double pose_rows[3][4] = {{0.36, -0.48, 0.8, 4}, {0.8, 0.6, 0, 0.5}, {-0.48, 0.64, 0.6, 3}};
#define POSE_FLAT "0.36,-0.48,0.8,4, 0.8,0.6,0,0.5, -0.48,0.64,0.6,3, 0,0,0,1"
#define POSE_NESTED "[0.36,-0.48,0.8,4], [0.8,0.6,0,0.5], [-0.48,0.64,0.6,3], [0,0,0,1]"
// In a file's coordinates.
static const double marker[3] = {0.3, -0.2, 0.6};

struct pixel {
    double x, y; // from the top left corner of the image
};

static void load_camera(struct shot_fixture *fixture, const char *flags) {
    write_text("empty.lua", "world('stage', {})");
    char *all_flags = rf_string_format("--scene empty.lua --camera %s", flags);
    assert_success(shot_fixture_load(fixture, all_flags), &fixture->error);
    free(all_flags);
}

// Returns the center of the white area of a frame, weighted by coverage.
static struct pixel find_marker(const char *flags, size_t frame_index) {
    FIXTURE fixture;
    assert_success(shot_fixture_load(&fixture, flags), &fixture.error);
    struct image image = shot_fixture_render(&fixture, frame_index);
    double sum = 0, sum_x = 0, sum_y = 0;
    for (int y = 0; y < image.height; y++)
        for (int x = 0; x < image.width; x++) {
            double weight = *rf_image_get_pixel(&image, x, y);
            sum += weight;
            sum_x += weight * (x + 0.5);
            sum_y += weight * (y + 0.5);
        }
    rf_image_finish(&image);
    return (struct pixel){.x = sum_x / sum, .y = sum_y / sum};
}

// Renders a sphere at `position`, in the scene's coordinates.
static void expect_marker(const char *flags, size_t frame_index, vec3s position, struct pixel expected) {
    write_text("marker.lua",
               "world('stage', { sky = '#000000' }):add(sphere { radius = 0.15, lighting = 'unlit', position = { %f, "
               "%f, %f } })",
               position.x, position.y, position.z);
    char *all_flags = rf_string_format("--scene marker.lua --camera %s", flags);
    struct pixel actual = find_marker(all_flags, frame_index);
    assert_near(actual.x, expected.x, 0.2);
    assert_near(actual.y, expected.y, 0.2);
    free(all_flags);
}

// The projection of nerfstudio, whose camera looks along −Z with +Y up.
static struct pixel project_opengl(const double point[3], double fx, double fy, double cx, double cy) {
    double local[3] = {};
    for (int axis = 0; axis < 3; axis++)
        for (int row = 0; row < 3; row++)
            local[axis] += pose_rows[row][axis] * (point[row] - pose_rows[row][3]);
    return (struct pixel){.x = cx + fx * local[0] / -local[2], .y = cy - fy * local[1] / -local[2]};
}

static vec3s get_z_up_marker(void) {
    return VEC3((float)marker[0], (float)marker[2], (float)-marker[1]);
}

TEST(nerfstudio_path_matches_its_projection) {
    write_text("camera_path.json", "{ \"camera_type\": \"perspective\", \"render_width\": 96, \"render_height\": 64, "
                                   "\"seconds\": 0.25, \"fps\": 99,"
                                   "\"camera_path\": [{ \"camera_to_world\": " IDENTITY
                                   ", \"fov\": 20 }, { \"camera_to_world\": [" POSE_FLAT "], \"fov\": 50 }] }");
    double focal_length = 32 / tan(25 * GLM_PI / 180);
    expect_marker("camera_path.json", 1, get_z_up_marker(), project_opengl(marker, focal_length, focal_length, 48, 32));
    FIXTURE fixture;
    load_camera(&fixture, "camera_path.json");
    assert_int_equal(fixture.shot.frame_count, 2);
    assert_near(rf_shot_get_time(&fixture.shot, 1), 0.125, 0);
}

TEST(transforms_match_their_projection) {
    write_text("transforms.json",
               "{ \"fl_x\": 50, \"fl_y\": 70, \"cx\": 30, \"cy\": 41, \"w\": 96, \"h\": 64, \"frames\": ["
               "{ \"file_path\": \"r_10\", \"fl_x\": 80, \"transform_matrix\": [" POSE_NESTED
               "] }, { \"file_path\": \"r_9\", \"transform_matrix\": " IDENTITY " }] }");
    struct pixel expected = project_opengl(marker, 80, 70, 30, 41);
    expect_marker("transforms.json", 1, get_z_up_marker(), expected);
    expect_marker("transforms.json --fps 7 --plain --camera-up y", 1,
                  VEC3((float)marker[0], (float)marker[1], (float)marker[2]), expected);
    write_text("synthetic.json",
               "{ \"camera_angle_x\": 0.9, \"frames\": [{ \"transform_matrix\": [" POSE_NESTED "] }] }");
    expect_marker("synthetic.json --size 90x60", 0, get_z_up_marker(),
                  project_opengl(marker, 45 / tan(0.45), 45 / tan(0.45), 45, 30));
}

static void write_colmap_model(void) {
    write_text("sparse/0/cameras.txt",
               "# Camera list\n3 SIMPLE_RADIAL 96 64 60 48 32 0\n7 PINHOLE 96 64 80 70 40 36\n");
    write_text("sparse/0/images.txt",
               "# Image list\n1 0.8 0.2 0.4 0.4 -0.5 0.1 5 7 second image.jpg\n12.5 3.5 -1 1 2 8\n"
               "2 1 0 0 0 0 0 5 3 first.jpg\n\n");
}

// COLMAP: x = R X + t, and the pixel is f x / z + c.
static struct pixel project_colmap(const double point[3]) {
    double local[] = {-0.5, 0.1, 5};
    for (int row = 0; row < 3; row++)
        for (int axis = 0; axis < 3; axis++)
            local[row] += pose_rows[row][axis] * point[axis];
    return (struct pixel){.x = 80 * local[0] / local[2] + 40, .y = 70 * local[1] / local[2] + 36};
}

TEST(colmap_model_matches_its_projection) {
    write_colmap_model();
    expect_marker("sparse", 1, VEC3((float)marker[0], (float)marker[1], (float)marker[2]), project_colmap(marker));
}

// The marker is at (0.6, 0.36) in normalized coordinates, where `radial_factor` applies.
static struct pixel project_distorted(double radial_factor, double p1, double p2) {
    constexpr double x = 0.6;
    constexpr double y = 0.36;
    constexpr double s = x * x + y * y;
    return (struct pixel){.x = 48 + 60 * (x * radial_factor + 2 * p1 * x * y + p2 * (s + 2 * x * x)),
                          .y = 32 + 50 * (y * radial_factor + 2 * p2 * x * y + p1 * (s + 2 * y * y))};
}

TEST(lens_distortion_matches_its_formula) {
    constexpr double s = 0.6 * 0.6 + 0.36 * 0.36;
    write_text("lens/cameras.txt", "1 FULL_OPENCV 96 64 60 50 48 32 -0.1 0.02 0.01 -0.02 0.03 0.1 0.04 0.01\n");
    write_text("lens/images.txt", "1 1 0 0 0 0 0 0 1 a.jpg\n");
    double factor = (1 - 0.1 * s + 0.02 * s * s + 0.03 * s * s * s) / (1 + 0.1 * s + 0.04 * s * s + 0.01 * s * s * s);
    expect_marker("lens", 0, VEC3(3, 1.8F, 5), project_distorted(factor, 0.01, -0.02));
    expect_marker("lens --distortion off", 0, VEC3(3, 1.8F, 5), project_distorted(1, 0, 0));
    static const char *const spellings[] = {"\"k1\": 0.1, \"k4\": 0.3, \"p1\": 0.02",
                                            "\"distortion_params\": [0.1, 0, 0, 0.3, 0.02, 0]"};
    for (size_t i = 0; i < ARRAY_SIZE(spellings); i++) {
        write_text(
            "lens.json",
            "{ \"w\": 96, \"h\": 64, \"fl_x\": 60, \"fl_y\": 50, %s, \"frames\": [{ \"transform_matrix\": " IDENTITY
            " }] }",
            spellings[i]);
        expect_marker("lens.json --camera-up y --plain", 0, VEC3(3, -1.8F, -5),
                      project_distorted(1 + 0.1 * s + 0.3 * pow(s, 4), 0.02, 0));
    }
}

// The camera looks along +Z at the plane z = 5 + x / 2.
TEST(distorted_depth_lands_on_the_geometry) {
    write_text("lens/cameras.txt", "1 SIMPLE_RADIAL 48 32 40 24 16 -0.15\n");
    write_text("lens/images.txt", "1 1 0 0 0 0 0 0 1 a.jpg\n");
    write_text("wall.obj", "v -8 -20 1\nv 20 -20 15\nv 20 20 15\nv -8 20 1\nf 1 2 3 4\n");
    write_text("wall.lua", "world('stage', {}):add(model { file = 'wall.obj' })");
    struct image depth = render_first_frame("--scene wall.lua --camera lens --pass depth", true);
    for (int y = 0; y < depth.height; y++)
        for (int x = 0; x < depth.width; x++) {
            struct lens_point point = {.x = (x + 0.5 - 24) / 40, .y = (y + 0.5 - 16) / 40};
            assert_true(rf_lens_undistort_point(&(struct lens_distortion){.k1 = -0.15F}, &point));
            assert_near(get_float_sample(&depth, x, y, 0), 5 / (1 - point.x / 2), 2e-3);
        }
    rf_image_finish(&depth);
}

// With k1 = −0.5, the distorted radius peaks at 0.544.
TEST(lens_has_no_ray_beyond_its_fold) {
    const struct lens_distortion lens = {.k1 = -0.5F};
    struct lens_point point = {.x = 0.54};
    assert_true(rf_lens_undistort_point(&lens, &point));
    assert_near(point.x * (1 - point.x * point.x / 2), 0.54, 1e-8);
    assert_false(rf_lens_undistort_point(&lens, &(struct lens_point){.x = 0.55}));
}

// The studio scales, moves and turns the model. The triangle's centroid is the marker.
TEST(camera_file_follows_the_model) {
    write_colmap_model();
    write_text("scan.obj", "v 0.1 -0.3 0.65\nv 0.3 0.1 0.6\nv 0.5 -0.4 0.55\nf 1 2 3\n");
    struct pixel actual = find_marker("--model scan.obj --up -y --camera sparse/0/images.txt --pass id", 1),
                 expected = project_colmap(marker);
    assert_near(actual.x, expected.x, 0.5);
    assert_near(actual.y, expected.y, 0.5);
}

TEST(gltf_cameras_match_their_projection) {
    copy_input("cameras/dolly.gltf", "dolly.gltf");
    double focal_length = 32 / tan(0.4);
    expect_marker("dolly.gltf --size 96x64 --fps 4", 1, VEC3(0.5F, 1, -3),
                  (struct pixel){.x = 48 + focal_length * 0.5 / 4, .y = 32 + focal_length * 0.4 / 4});
    expect_marker("dolly.gltf#top --size 96x64", 0, VEC3(2, 0, 0.5F), (struct pixel){.x = 48 + 16, .y = 32 + 8});
    FIXTURE fixture; // the camera and its parent each have an animation, and both hold their last pose
    load_camera(&fixture, "dolly.gltf#Pan --start 3");
    struct camera camera = shot_fixture_get_camera(&fixture, 0);
    assert_vec3_equal(rf_mat4_get_translation(camera.pose), 0, 1.4F, -2);
    assert_vec3_equal(rf_mat4_get_axis(camera.pose, 2), 1, 0, 0);
}

// Rolled a quarter turn, the camera's right axis is +Y.
TEST(csv_matches_its_projection_in_any_spelling) {
    static const char *const files[] = {
        CSV_HEADER ",fov,roll\n0,0,0,1005,0,0,0,30,0\n1,0.5,0,5,0.5,0,0,60,1.5707963\n",
        "\xEF\xBB\xBFsep=;\r\nShot 4;;\r\n;;\r\nTime (ms);Eye X;EYE_Y;eye-z;Target X;Target Y;Target Z;Note;FOV;Roll "
        "(deg)\r\n"
        "0;0;0;1.005;0;0;0;\"a; \"\"b\"\"\r\nc\";30;0\r\n;;;;\r\n1000;0,5;0;5;0,5;0;0;;60;90\r\n\r\n",
        "roll\tfov\tt\teye_x\teye_y\teye_z\ttarget_x\ttarget_y\ttarget_z\r0\t30\t0\t0\t0\t1,005.0\t0\t0\t0\r1."
        "5707963\t60\t1\t5E-01\t\u22120\t5\t.5\t0\t0",
        "\"time\",\"eye_x\",\"eye_y\",\"eye_z\",\"target_x\",\"target_y\",\"target_z\",\"fov\",\"roll\"\n"
        "0, 0, 0, 1 005, 0, 0, 0, 30, 0\n1,\"0,5\",0,5,\"0,5\",0,0,60,\"1,5707963\"\n"};
    for (size_t i = 0; i < ARRAY_SIZE(files); i++) {
        FIXTURE fixture;
        write_text("path.csv", "%s", files[i]);
        load_camera(&fixture, "path.csv --fps 2");
        struct camera camera = shot_fixture_get_camera(&fixture, 1);
        assert_int_equal(fixture.shot.frame_count, 2);
        assert_vec3_equal(rf_mat4_get_translation(camera.pose), 0.25F, 0, 505);
        assert_near(camera.fov, GLM_PI / 4, 1e-6);
        assert_near(camera.pose.m01, sqrt(0.5), 1e-6);
    }
    double focal_length = 32 / tan(GLM_PI / 6);
    expect_marker("path.csv --size 96x64 --start 1", 0, VEC3(1, 0.25F, 0),
                  (struct pixel){.x = 48 + focal_length * 0.25 / 5, .y = 32 + focal_length * 0.5 / 5});
}

// Gnumeric writes a displayed minus sign as 0x96 in Windows-1252, and UTF-16LE without a byte order mark.
TEST(csv_is_read_in_any_encoding) {
    write_text("utf8.csv", "time;eye_x;eye_y;eye_z;target_x;target_y;target_z\n0;\u22125E\u221201;1,5;2;0;0;0\n");
    run_command("iconv -f UTF-8 -t UTF-16LE utf8.csv > little.csv && iconv -f UTF-8 -t UTF-16BE utf8.csv > big.csv");
    write_text("windows.csv", "time;eye_x;eye_y;eye_z;target_x;target_y;target_z\n0;\2265E\22601;1,5;2;0;0;0\n");
    static const char *const paths[] = {"utf8.csv", "little.csv", "big.csv", "windows.csv"};
    for (size_t i = 0; i < ARRAY_SIZE(paths); i++) {
        FIXTURE fixture;
        load_camera(&fixture, paths[i]);
        assert_vec3_equal(rf_mat4_get_translation(shot_fixture_get_camera(&fixture, 0).pose), -0.5F, 1.5F, 2);
    }
}

TEST(colmap_and_json_accept_other_spellings) {
    write_colmap_model();
    write_text("other/CAMERAS.TXT", "\xEF\xBB\xBF\r\n7\tpinhole\t96\t64\t80\t70\t40\t36\r\n\r\n");
    write_text("other/Images.txt",
               "\xEF\xBB\xBF"
               "2,1,0,0,0,0,0,5,7,0001\r\n1;0.8;0.2;0.4;0.4;-0.5;0.1;5;7;0002\r\n\r\n\r\n1;2;3\r\n");
    write_text("a.json", "{ \"camera_angle_x\": 0.9, \"frames\": [{ \"transform_matrix\": " IDENTITY
                         " }, { \"transform_matrix\": [" POSE_FLAT "] }] }");
    write_text("b.JSON",
               "\xEF\xBB\xBF\r\n{ \"CAMERA_ANGLE_X\": 0.9,\r\n\r\n\"Frames\": [{ \"Transform_Matrix\": " IDENTITY
               " }, { \"Transform_Matrix\": [" POSE_NESTED "] }] }\r\n");
    static const char *const pairs[][2] = {{"sparse/0", "other"}, {"a.json", "b.JSON"}};
    for (size_t i = 0; i < ARRAY_SIZE(pairs); i++) {
        FIXTURE expected, actual;
        load_camera(&expected, pairs[i][0]);
        load_camera(&actual, pairs[i][1]);
        struct camera cameras[] = {shot_fixture_get_camera(&expected, 1), shot_fixture_get_camera(&actual, 1)};
        assert_int_equal(actual.shot.frame_count, 2);
        assert_memory_equal(&cameras[0].pose, &cameras[1].pose, sizeof(mat4s));
        assert_near(cameras[1].fov, cameras[0].fov, 0);
    }
}

TEST(malformed_file_is_reported_with_its_location) {
    static const struct {
        const char *path, *text;
        enum rf_error_code code;
        const char *location;
    } cases[] = {
        {"a.csv", "", RF_ERROR_EMPTY_INPUT, "a.csv:1"},
        {"a.csv", "\ntime,eye_x,eye_y\n0,1,2\n", RF_ERROR_MISSING_VALUE, "a.csv:2: the header has no column 'eye_z'"},
        {"a.csv", CSV_HEADER "\n", RF_ERROR_EMPTY_INPUT, "a.csv:1"},
        {"a.csv", CSV_HEADER ",Eye X\n", RF_ERROR_DUPLICATE_NAME, "a.csv:1"},
        {"a.csv", CSV_HEADER "\n0,1,2,3,0,0,0\n\n1,nan,2,3,0,0,0\n", RF_ERROR_INVALID_ARGUMENT, "a.csv:4: eye_x"},
        {"a.csv", CSV_HEADER "\n#REF!,1,2,3,0,0,0\n", RF_ERROR_INVALID_ARGUMENT, "a.csv:2: time"},
        {"a.csv", CSV_HEADER "\n0,1,2,3,0,0\n", RF_ERROR_MISSING_VALUE, "a.csv:2: target_z"},
        {"a.csv", CSV_HEADER "\n0,1,5,2,3,0,0,7\n", RF_ERROR_SIZE_MISMATCH, "a.csv:2"},
        {"a.csv", CSV_HEADER "\n0,\"1,500\",2,3,0,0,0\n", RF_ERROR_INVALID_ARGUMENT, "decimal mark"},
        {"a.csv", CSV_HEADER "\n1,1,2,3,0,0,0\n1,1,2,3,0,0,0\n", RF_ERROR_INVALID_ARGUMENT, "a.csv:3: time"},
        {"a.csv", CSV_HEADER ",roll\n0,1,2,3,0,0,0,45\n", RF_ERROR_OUT_OF_RANGE, "roll (deg)"},
        {"a.csv", CSV_HEADER ",fov\n0,1,2,3,0,0,0,180\n", RF_ERROR_OUT_OF_RANGE, "a.csv:2: fov"},
        {"a.csv", CSV_HEADER "\n0,1,2,3,1,2,3\n", RF_ERROR_INVALID_SCENE, "a.csv:2"},
        {"a.json", "{\n\"frames\": [\n}", RF_ERROR_SYNTAX, "a.json:3"},
        {"a.json", "{ \"views\": [] }", RF_ERROR_UNSUPPORTED_FORMAT, "camera_path"},
        {"a.json", "{ \"frames\": [] }", RF_ERROR_INVALID_ARGUMENT, "a.json: frames"},
        {"a.json", "{ \"frames\": [{ \"transform_matrix\": " IDENTITY " }] }", RF_ERROR_MISSING_VALUE, "frames[0]"},
        {"a.json", "{ \"frames\": [{ \"transform_matrix\": [[1,0,0,0],[0,1,0,0],[0,0,\"x\",0]] }] }",
         RF_ERROR_INVALID_ARGUMENT, "frames[0].transform_matrix[2][2]"},
        {"a.json", "{ \"frames\": [{ \"transform_matrix\": [1,0,0,0, 0,1,0,0, 0,0,-1,0] }] }", RF_ERROR_FILE_CORRUPT,
         "reflection"},
        {"a.json", "{ \"camera_model\": \"OPENCV_FISHEYE\", \"frames\": [{}] }", RF_ERROR_UNSUPPORTED_FEATURE,
         "camera_model"},
        {"a.json", "{ \"camera_path\": [{ \"camera_to_world\": " IDENTITY " }] }", RF_ERROR_MISSING_VALUE,
         "camera_path[0].fov"},
        {"a.json", "{ \"camera_path\": [{ \"camera_to_world\": [1,0,0,0, 0,1,0,0, 0,0,1,0, 3,2,1,1] }] }",
         RF_ERROR_INVALID_ARGUMENT, "camera_to_world[12]"},
        {"a.jsonl", "\n{ \"time\": 0, \"camera\": { \"position\": [0,0,0] } }", RF_ERROR_MISSING_VALUE,
         "a.jsonl:2: camera.camera_to_world"},
        {"a.gltf", "{ \"asset\": { \"version\": \"2.0\" } }", RF_ERROR_EMPTY_INPUT, "camera"},
        {"images.txt", "1 1 0 0 0 0 0 5 1 a.jpg\n\n2 1 0 0 0 0 0 5 1\n", RF_ERROR_MISSING_VALUE, "images.txt:3"},
        {"images.txt", "1 1 0 0 0 0 0 5 2 a.jpg\n", RF_ERROR_UNKNOWN_NAME, "images.txt:1: CAMERA_ID 2"},
        {"images.txt", "1 5 0 0 0 0 0 5 1 a.jpg\n", RF_ERROR_OUT_OF_RANGE, "unit quaternion"},
        {"cameras.txt", "#\n1 PINHOLE 96 64 80 48 32\n", RF_ERROR_MISSING_VALUE, "cameras.txt:2"},
        {"cameras.txt", "1 OPENCV_FISHEYE 96 64 80 80 48 32 0 0 0 0\n", RF_ERROR_UNSUPPORTED_FEATURE, "cameras.txt:1"},
        {"images.bin", "", RF_ERROR_UNSUPPORTED_FORMAT, "model_converter"},
    };
    write_text("empty.lua", "world('stage', {})");
    write_text("cameras.txt", "1 SIMPLE_PINHOLE 96 64 80 48 32\n");
    for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
        FIXTURE fixture;
        char *flags = rf_string_format("--scene empty.lua --camera %s", cases[i].path);
        write_text(cases[i].path, "%s", cases[i].text);
        assert_error_code(shot_fixture_load(&fixture, flags), &fixture.error, cases[i].code);
        assert_error_mentions(&fixture.error, cases[i].location);
        free(flags);
    }
}

TEST(path_from_each_format_crosses_portals) {
    static const char *const fields[] = {"file = 'dolly.gltf'", "file = 'a.csv', fov = 30",
                                         "file = 'a.json', duration = 2", "file = 'images.txt', fps = 1"};
    copy_input("cameras/dolly.gltf", "rigs/dolly.gltf");
    write_text("rigs/a.csv", CSV_HEADER "\n0,0,1.4,2,0,1.4,-9\n1,0,1.4,-2,0,1.4,-9\n");
    write_text("rigs/a.json", "{ \"camera_angle_x\": 1, \"frames\": [{ \"transform_matrix\": [1,0,0,0, 0,0,-1,-2, "
                              "0,1,0,1.4] }, { \"transform_matrix\": [1,0,0,0, 0,0,-1,2, 0,1,0,1.4] }] }");
    write_text("rigs/cameras.txt", "1 SIMPLE_PINHOLE 96 64 80 48 32\n");
    write_text("rigs/images.txt", "1 0 1 0 0 0 1.4 2 1 a\n\n2 0 1 0 0 0 1.4 -2 1 b\n\n");
    for (size_t i = 0; i < ARRAY_SIZE(fields); i++) {
        FIXTURE fixture;
        write_text("rigs/scene.lua",
                   "local day, dusk = world('day', {}), world('dusk', {})\n"
                   "day:add(portal { position = { 0, 1.4, 0 }, to = dusk })\npath { %s }",
                   fields[i]);
        assert_success(shot_fixture_load(&fixture, "--scene rigs/scene.lua --fps 5"), &fixture.error);
        assert_string_equal(shot_fixture_get_camera(&fixture, 2).world->name, "day");
        struct camera camera = shot_fixture_get_camera(&fixture, 4);
        assert_string_equal(camera.world->name, "dusk");
        assert_vec3_equal(rf_mat4_get_translation(camera.pose), 0, 1.4F, -1.2F);
        assert_vec3_equal(rf_mat4_get_axis(camera.pose, 2), 0, 0, 1);
    }
}

static void write_trace(struct shot_fixture *fixture) {
    struct byte_buffer text = {};
    for (size_t i = 0; i < fixture->shot.frame_count; i++)
        assert_success(rf_shot_append_trace_line(&fixture->shot, i, nullptr, &text, &fixture->error), &fixture->error);
    assert_success(rf_file_write("trace.jsonl", text.items, text.count, &fixture->error), &fixture->error);
    LIST_FREE(text);
}

// The camera crosses a scaled portal, and then has a cut on a frame.
TEST(trace_replays_to_the_same_images) {
    static const char *const flags[][2] = {
        {"--start 0.1 --fps 30000/1001 --frames 4", ""},
        {"--start 0.1 --fps 20 --frames 4 --projection orthographic", ""},
        {"--start 0.1 --fps 20 --frames 4 --motion-blur 0.08", " --motion-blur 0.08"}};
    copy_input("cameras/scaled-portal.lua", "scene.lua");
    for (size_t i = 0; i < ARRAY_SIZE(flags); i++) {
        FIXTURE original, replay;
        char *original_flags = rf_string_format("--scene scene.lua --size 24x16 %s", flags[i][0]),
             *replay_flags = rf_string_format("--scene scene.lua --camera trace.jsonl%s", flags[i][1]);
        assert_success(shot_fixture_load(&original, original_flags), &original.error);
        write_trace(&original);
        assert_success(shot_fixture_load(&replay, replay_flags), &replay.error);
        assert_int_equal(replay.shot.frame_count, 4);
        assert_string_equal(shot_fixture_get_camera(&replay, 3).world->name, "large");
        for (size_t frame = 0; frame < 4; frame++) {
            struct image expected = shot_fixture_render(&original, frame), actual = shot_fixture_render(&replay, frame);
            assert_int_equal(actual.width, expected.width);
            assert_memory_equal(actual.pixels, expected.pixels, rf_image_get_sample_count(&expected));
            rf_image_finish(&expected);
            rf_image_finish(&actual);
        }
        free(original_flags);
        free(replay_flags);
    }
}

TEST(start_overrides_the_first_time_of_a_trace) {
    write_text("path.csv", CSV_HEADER "\n0,0,0,5,0,0,0\n");
    FIXTURE original, replay, from_zero;
    load_camera(&original, "path.csv --start 2 --frames 2");
    write_trace(&original);
    load_camera(&replay, "trace.jsonl");
    load_camera(&from_zero, "trace.jsonl --start 0");
    assert_near(rf_shot_get_time(&replay.shot, 0), 2, 0);
    assert_near(rf_shot_get_time(&from_zero.shot, 0), 0, 0);
}

TEST(trace_keeps_the_lens_distortion) {
    write_text("lens/cameras.txt", "1 FULL_OPENCV 96 64 60 50 48 32 -0.1 0.02 0.01 -0.02 0.03 0.1 0.04 0.01\n");
    write_text("lens/images.txt", "1 1 0 0 0 0 0 0 1 a.jpg\n");
    FIXTURE original, replay;
    load_camera(&original, "lens");
    write_trace(&original);
    load_camera(&replay, "trace.jsonl");
    struct camera expected = shot_fixture_get_camera(&original, 0), actual = shot_fixture_get_camera(&replay, 0);
    assert_near(actual.distortion.q3, 0.01, 1e-9);
    assert_memory_equal(&actual.distortion, &expected.distortion, sizeof actual.distortion);
}

static mat4s read_matrix(const json_t *rows) {
    mat4s matrix;
    for (size_t i = 0; i < 16; i++)
        matrix.raw[i % 4][i / 4] = (float)json_number_value(json_array_get(json_array_get(rows, i / 4), i % 4));
    return matrix;
}

// Returns the greatest distance of an unprojected pixel from the surface of the room, a 12 m cube about the origin.
static double measure_unprojection_error(const json_t *camera, const struct image *depth, double pixel_offset) {
    const json_t *intrinsics = json_object_get(camera, "intrinsics");
    mat4s to_world = read_matrix(json_object_get(camera, "camera_to_world")),
          to_clip = glms_mat4_mul(read_matrix(json_object_get(camera, "projection")),
                                  read_matrix(json_object_get(camera, "view")));
    bool is_orthographic = strcmp(rf_json_get_string_member(intrinsics, "type"), "orthographic") == 0;
    double fx = 0, fy = 0, cx = 0, cy = 0, max_error = 0;
    assert_int_equal(
        json_unpack((json_t *)intrinsics, "{s:F, s:F, s:F, s:F}", "fx", &fx, "fy", &fy, "cx", &cx, "cy", &cy), 0);
    for (int y = 0; y < depth->height; y++)
        for (int x = 0; x < depth->width; x++) {
            double z = get_float_sample(depth, x, y, 0), w = is_orthographic ? 1 : z, u = x + pixel_offset,
                   v = y + pixel_offset;
            vec3s point = rf_mat4_transform_point(
                to_world, VEC3((float)((u - cx) / fx * w), (float)((cy - v) / fy * w), (float)-z));
            vec4s clip = glms_mat4_mulv(to_clip, glms_vec4(point, 1));
            assert_near((1 + clip.x / clip.w) / 2 * (float)depth->width, u, 1e-2);
            assert_near((1 - clip.y / clip.w) / 2 * (float)depth->height, v, 1e-2);
            max_error = fmax(max_error, fabsf(glms_vec3_max(glms_vec3_abs(point)) - 6));
        }
    return max_error;
}

TEST(depth_unprojected_by_the_trace_lands_on_the_geometry) {
    static const char *const flags[] = {
        "--start 0.19", "--start 0.19 --plain --projection orthographic --view-height 1",
        "--start 0.19 --projection orthographic --view-height 1", "--camera sparse --world large --start 1"};
    copy_input("cameras/scaled-portal.lua", "scene.lua");
    write_colmap_model();
    run_command("sed -i 's/0.1 5 7/0.1 1 7/' sparse/0/images.txt");
    for (size_t i = 0; i < ARRAY_SIZE(flags); i++) {
        FIXTURE fixture;
        char *all_flags = rf_string_format("--scene scene.lua --hide pillar --size 48x32 --frames 1 %s", flags[i]);
        assert_success(shot_fixture_load(&fixture, all_flags), &fixture.error);
        assert_success(rf_shot_set_output(&fixture.shot, AOV_DEPTH, true, &fixture.error), &fixture.error);
        write_trace(&fixture);
        json_auto_t *line = read_json("trace.jsonl");
        struct image depth = shot_fixture_render(&fixture, 0);
        assert_near(measure_unprojection_error(json_object_get(line, "camera"), &depth, 0.5), 0, 2e-3);
        assert_true(measure_unprojection_error(json_object_get(line, "camera"), &depth, 0) > 5e-3);
        rf_image_finish(&depth);
        free(all_flags);
    }
}

TEST(library_gives_the_camera_and_the_object_names) {
    struct rf_error error;
    struct rf_render_camera camera;
    struct small_frame frame;
    write_text("scene.lua", "world('stage', {}):add(box { name = 'crate' })");
    write_text("cameras.txt", "1 PINHOLE 64 36 80 70 30 20\n");
    write_text("images.txt", "1 1 0 0 0 0 0 5 1 a.jpg\n");
    struct rf_render_options options = rf_render_get_default_options();
    options.scene = "scene.lua";
    options.camera.name = "images.txt";
    options.width = options.height = RF_RENDER_FROM_CAMERA;
    struct rf_renderer *renderer = open_renderer(&options);
    struct rf_render_buffer buffer = get_frame_buffer(&frame);
    assert_success(rf_render_set_projection(renderer, RF_RENDER_PROJECTION_ORTHOGRAPHIC, NAN, &error), &error);
    assert_success(rf_render_get_camera(renderer, 0, &camera, &error), &error);
    assert_int_equal(camera.kind, RF_RENDER_PROJECTION_ORTHOGRAPHIC);
    assert_near(camera.fx, 80.0 / 5, 1e-4);
    assert_near(camera.cy, 20, 1e-4);
    assert_near(camera.camera_to_world[2][3], -5, 0);
    assert_success(rf_render_draw_frame(renderer, 0, RF_RENDER_PASS_ID, &buffer, &error), &error);
    const uint8_t *color = frame.pixels[20][30];
    assert_string_equal(rf_render_get_object_name(renderer, (uint32_t)(color[0] << 16 | color[1] << 8 | color[2])),
                        "crate");
    assert_null(rf_render_get_object_name(renderer, 0));
    assert_error_code(rf_render_set_projection(renderer, RF_RENDER_PROJECTION_PERSPECTIVE, 2, &error), &error,
                      RF_ERROR_CONFLICTING_OPTIONS);
    rf_render_close_renderer(renderer);
}

TEST_MAIN(TEST_ENTRY(nerfstudio_path_matches_its_projection), TEST_ENTRY(transforms_match_their_projection),
          TEST_ENTRY(colmap_model_matches_its_projection), TEST_ENTRY(camera_file_follows_the_model),
          TEST_ENTRY(gltf_cameras_match_their_projection), TEST_ENTRY(csv_matches_its_projection_in_any_spelling),
          TEST_ENTRY(lens_distortion_matches_its_formula), TEST_ENTRY(distorted_depth_lands_on_the_geometry),
          TEST_ENTRY(lens_has_no_ray_beyond_its_fold), TEST_ENTRY(start_overrides_the_first_time_of_a_trace),
          TEST_ENTRY(trace_keeps_the_lens_distortion), TEST_ENTRY(csv_is_read_in_any_encoding),
          TEST_ENTRY(colmap_and_json_accept_other_spellings), TEST_ENTRY(malformed_file_is_reported_with_its_location),
          TEST_ENTRY(path_from_each_format_crosses_portals), TEST_ENTRY(trace_replays_to_the_same_images),
          TEST_ENTRY(depth_unprojected_by_the_trace_lands_on_the_geometry),
          TEST_ENTRY(library_gives_the_camera_and_the_object_names))
