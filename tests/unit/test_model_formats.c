// What each model format means: MTL libraries, STL colors, PLY polygons and Gaussians, 3MF, and FBX deformers.
#include <string.h>
#include <unistd.h>

#include "archive_writer.h"
#include "base/input_log.h"
#include "model/import.h"
#include "scene/polygon.h"
#include "scene_fixture.h"
#include "view/billboard.h"

#define TRIANGLE_OBJ "v 0 0 0\nv 1 0 0\nv 0 1 0\nvt 0 0\n"
#define FACE "f 1/1 2/1 3/1\n"

static void destroy_scene(struct scene **scene) {
    rf_scene_destroy(*scene);
}
#define SCOPED_SCENE(name) [[gnu::cleanup(destroy_scene)]] struct scene *name = rf_scene_create()

static const struct model *import_model(struct scene *scene, const char *path) {
    struct rf_error error = {};
    const struct model *model = rf_import_model(scene, (struct import_request){.path = path}, &error);
    assert_success(model, &error);
    return model;
}

static void expect_import_error(const char *path, enum rf_error_code code, const char *text) {
    SCOPED_SCENE(scene);
    struct rf_error error = {};
    assert_error_code(rf_import_model(scene, (struct import_request){.path = path}, &error), &error, code);
    assert_error_mentions(&error, text);
}

static void expect_warning(const char *path, const char *text) {
    SCOPED_SCENE(scene);
    import_model(scene, path);
    assert_int_equal(scene->warnings.count, 1);
    assert_non_null(strstr(*scene->warnings.items, text));
}

static void write_bytes(const char *path, const void *data, size_t size) {
    struct rf_error error = {};
    assert_success(rf_file_write(path, data, size, &error), &error);
}

static void replace_text(const char *path, const char *old_text, const char *new_text) {
    struct byte_buffer content = {}, edited = {};
    assert_true(rf_file_read(path, &content, &(struct rf_error){}));
    const char *text = rf_string_from_buffer(&content), *match = strstr(text, old_text);
    assert_non_null(match);
    rf_string_append_format(&edited, "%.*s%s%s", (int)(match - text), text, new_text, match + strlen(old_text));
    write_bytes(path, edited.items, edited.count);
    LIST_FREE(content);
    LIST_FREE(edited);
}

TEST(obj_materials_are_found_in_every_library) {
    SCOPED_SCENE(scene);
    write_text("m.obj", "mtllib my a.mtl lib/b.mtl\n" TRIANGLE_OBJ "usemtl red\n" FACE "usemtl GREEN\n" FACE
                        "usemtl Gr\xFCn\n" FACE "usemtl Red\n" FACE);
    write_text("my a.mtl", "  newmtl red\n\tKd 1 0 0\nnewmtl Red\nKd 1\n");
    write_text("lib/b.mtl",
               "newmtl red\nKd 0 0 0\nnewmtl green\nKd 0,0 1,0 0,0\nnewmtl Grün\nKe 0 0 1\nmap_Kd caf\xE9.png\n");
    write_image("lib/café.png", create_test_image(4, 4, 3));
    const struct model_part *parts = import_model(scene, "m.obj")->parts.items;
    assert_vec3_equal(parts[0].material->color, 1, 0, 0);
    assert_vec3_equal(parts[1].material->color, 0, 1, 0);
    assert_vec3_equal(parts[2].material->emissive, 0, 0, 1);
    assert_non_null(parts[2].material->maps[MAP_COLOR]);
    assert_vec3_equal(parts[3].material->color, 1, 1, 1);
    assert_int_equal(scene->warnings.count, 0);
}

TEST(undefined_materials_are_reported) {
    write_text("m.obj", "mtllib m.mtl\n" TRIANGLE_OBJ "usemtl steel\n" FACE);
    write_text("m.mtl", "newmtl wood\n");
    expect_warning("m.obj", "'steel'");
    write_text("bare.obj", TRIANGLE_OBJ "usemtl steel\n" FACE);
    expect_warning("bare.obj", "'steel'");
    copy_input("models/dae-z-up/model.dae", "m.dae");
    replace_text("m.dae", "<triangles ", "<triangles material=\"steel\" ");
    expect_warning("m.dae", "'steel'");

    struct byte_buffer archive = {};
    write_archive("m.zip", (const char *[]){"m.mtl", "m.mtl", "m.obj", "m.obj", nullptr});
    assert_true(rf_file_read("m.zip", &archive, &(struct rf_error){}));
    archive.items[14] ^= 1; // the first entry's checksum, in its own header and in the central directory
    ((uint8_t *)memmem(archive.items, archive.count, "PK\1\2", 4))[16] ^= 1;
    write_bytes("m.zip", archive.items, archive.count);
    expect_import_error("m.zip", RF_ERROR_FILE_CORRUPT, "m.mtl");
    LIST_FREE(archive);
}

TEST(mtl_maps_select_a_channel_and_a_range) {
    SCOPED_SCENE(scene);
    write_text("m.obj", "mtllib m.mtl\n" TRIANGLE_OBJ "usemtl a\n" FACE "usemtl b\n" FACE);
    write_text("m.mtl", "newmtl a\nmap_d -imfchan r t.ppm\nnewmtl b\nmap_Pr -imfchan b -mm 0.2 0.5 t.ppm\n");
    write_text("t.ppm", "P3 1 1 255 200 0 100\n");
    const struct model_part *parts = import_model(scene, "m.obj")->parts.items;
    assert_int_equal(parts[0].material->maps[MAP_OPACITY]->pixels[3], 200);
    assert_int_equal(parts[1].material->maps[MAP_ROUGHNESS]->pixels[1], 51 + 50);
}

// Expects the colors of two facets with the given attributes.
static void check_stl_colors(const char *header, const uint16_t attributes[2], const vec3s colors[2]) {
    SCOPED_SCENE(scene);
    uint8_t file[184] = {[80] = 2};
    memcpy(file, header, strlen(header) + 1);
    for (size_t i = 0; i < 2; i++) {
        memcpy(file + 96 + 50 * i, (float[]){0, 0, 0, 1, 0, 0, 0, 1, (float)i}, 36);
        memcpy(file + 132 + 50 * i, &attributes[i], 2);
    }
    write_bytes("m.stl", file, sizeof file);
    const struct mesh *mesh = import_model(scene, "m.stl")->parts.items->mesh;
    for (size_t i = 0; i < 2; i++)
        assert_vec3_equal(glms_vec3(mesh->vertices.items[mesh->indices.items[3 * i]].color), colors[i].x, colors[i].y,
                          colors[i].z);
}

TEST(stl_colors_follow_their_convention) {
    const vec3s red = VEC3(1, 0, 0), blue = VEC3(0, 0, 1), yellow = VEC3(1, 1, 0);
    check_stl_colors("", (uint16_t[]){0xFC00, 0x801F}, (vec3s[]){red, blue});
    check_stl_colors("COLOR=\xFF\xFF", (uint16_t[]){0x001F, 0x7C00}, (vec3s[]){red, blue});
    check_stl_colors("COLOR=\xFF\xFF", (uint16_t[]){0x001F, 0x8000}, (vec3s[]){red, yellow});
    check_stl_colors("COLOR=\xFF\xFF", (uint16_t[]){0x8000, 0x801F}, (vec3s[]){yellow, yellow});
}

#define PLY_POSITIONS "property float x\nproperty float y\nproperty float z\n"

TEST(ply_polygon_keeps_its_bridged_holes) {
    static const int outline[] = {0, 1, 9, 8, 11, 10, 9, 1, 2, 3, 0, 4, 7, 6, 5, 4};
    constexpr size_t COUNT = ARRAY_SIZE(outline);
    for (size_t first = 0; first < COUNT; first++) {
        SCOPED_SCENE(scene);
        struct byte_buffer face = {};
        for (size_t i = 0; i < COUNT; i++)
            rf_string_append_format(&face, " %d", outline[(first + i) % COUNT]);
        write_text("m.ply",
                   "ply\nformat ascii 1.0\nelement vertex 12\n" PLY_POSITIONS
                   "element face 1\nproperty list uchar int vertex_indices\nend_header\n"
                   "0 0 0 5 0 0 5 3 0 0 3 0 1 1 0 2 1 0 2 2 0 1 2 0 3 1 0 4 1 0 4 2 0 3 2 0\n%zu%s\n",
                   COUNT, rf_string_from_buffer(&face));
        const struct mesh *mesh = import_model(scene, "m.ply")->parts.items->mesh;
        float area = 0;
        for (size_t i = 0; i < mesh->indices.count; i += 3)
            area += glms_vec3_norm(rf_polygon_compute_area_vector(mesh, mesh->indices.items + i, 3)) / 2;
        assert_near(area, 13, 1e-4);
        LIST_FREE(face);
    }
}

// The second Gaussian is invisible. The first has deviations of 1, e and 1/e, and is turned 90 degrees about Z.
TEST(gaussian_has_its_outline_from_every_direction) {
    SCOPED_SCENE(scene);
    write_text("m.ply",
               "ply\nformat ascii 1.0\nelement vertex 2\n" PLY_POSITIONS
               "property float opacity\nproperty float scale_0\nproperty float scale_1\nproperty float scale_2\n"
               "property float rot_0\nproperty float rot_1\nproperty float rot_2\nproperty float rot_3\nend_header\n"
               "0 0 0 0 0 1 -1 2 0 0 2\n5 0 0 -12 0 0 0 1 0 0 0\n");
    const struct model_part *part = import_model(scene, "m.ply")->parts.items;
    const vec3s deviations = VEC3(expf(1), 1, expf(-1));
    assert_int_equal(part->mesh->indices.count, 3);
    assert_near(part->mesh->vertices.items->color.w, 0.5, 1e-6);
    for (int view_axis = 0; view_axis < 3; view_axis++) {
        [[gnu::cleanup(rf_mesh_finish)]] struct mesh mesh = {};
        struct item item = {.mesh = part->mesh, .matrix = glms_mat4_identity()};
        item.matrix.col[3].raw[view_axis] = -100;
        rf_billboard_build_splat_mesh(&mesh, &item);
        for (int axis = 0; axis < 3; axis++) {
            float squared_sum = 0; // for a triangle around the unit circle, this is 6 along any axis of its plane
            LIST_FOR_EACH (vertex, mesh.vertices)
                squared_sum += glm_pow2(vertex->position.raw[axis] / SPLAT_RADIUS_SIGMAS);
            assert_near(sqrtf(squared_sum / 6), axis == view_axis ? 0 : deviations.raw[axis], 1e-3);
        }
    }
}

// Replaces `old_text` in the file `edited_path` first, unless that is nullptr.
static void write_3mf(const char *edited_path, const char *old_text, const char *new_text) {
    copy_input("models/3mf/rels.xml", "rels.xml");
    copy_input("models/3mf/root.xml", "root.xml");
    copy_input("models/3mf/part.xml", "part.xml");
    struct image decal = create_test_image(16, 16, 4);
    decal.pixels[3] = 0;
    write_image("decal.png", decal);
    if (edited_path)
        replace_text(edited_path, old_text, new_text);
    remove("m.3mf");
    write_archive("m.3mf", (const char *[]){"_rels/.rels", "rels.xml", "3D/root.model", "root.xml", "3D/part.model",
                                            "part.xml", "3D/decal.png", "decal.png", nullptr});
}

TEST(threemf_has_parts_units_colors_and_decals) {
    SCOPED_SCENE(scene);
    write_3mf(nullptr, "", "");
    const struct model *model = import_model(scene, "m.3mf");
    const struct model_part *parts = model->parts.items;
    assert_int_equal(model->parts.count, 2);
    const struct mesh *mesh = parts->mesh;
    assert_vec3_equal(glms_vec3(mesh->vertices.items[mesh->indices.items[0]].color), 0.25F, 0, 0.75F);
    assert_vec3_equal(glms_vec3(mesh->vertices.items[mesh->indices.items[3]].color), 0, 1, 0);
    assert_int_equal(parts[1].material->maps[MAP_COLOR]->sampler.wrap[0], WRAP_MIRROR);
    assert_int_not_equal(parts[1].material->blend, BLEND_OPAQUE);
    assert_true(parts[1].mesh->bounds.max.y < 0); // in front of its triangle
    [[gnu::cleanup(rf_model_instance_finish)]] struct model_instance instance;
    rf_model_instance_init(&instance, model, nullptr);
    rf_model_instance_update_pose(&instance, 0);
    assert_vec3_equal(rf_mat4_transform_point(instance.submeshes.items->matrix, VEC3(10, 20, 0)), 0.01F, 0.1F, -0.02F);
}

TEST(invalid_and_unsupported_threemf_is_rejected) {
    static const struct {
        const char *path, *old_text, *new_text;
        enum rf_error_code code;
        const char *message;
    } cases[] = {
        {"part.xml", "v3=\"3\"", "v3=\"4\"", RF_ERROR_OUT_OF_RANGE, "part.model: line 17"},
        {"part.xml", "x=\"10\"", "x=\"1,5\"", RF_ERROR_FILE_CORRUPT, "1,5"},
        {"part.xml", "</model>", "", RF_ERROR_FILE_CORRUPT, "XML"},
        {"part.xml", "</mesh>", "<b:beamlattice/></mesh>", RF_ERROR_UNSUPPORTED_FEATURE, "beam"},
        {"root.xml", "/production/", "/volumetric/", RF_ERROR_UNSUPPORTED_FEATURE, "volumetric"},
        {"root.xml", "p:path=\"/3D/part.model\" objectid=\"9\"", "objectid=\"1\"", RF_ERROR_LIMIT_EXCEEDED, "itself"},
    };
    for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
        write_3mf(cases[i].path, cases[i].old_text, cases[i].new_text);
        expect_import_error("m.3mf", cases[i].code, cases[i].message);
    }
    write_3mf("part.xml", "pid=\"6\"", "pid=\"7\"");
    expect_warning("m.3mf", "group 7");
}

// Gives the base materials of the first triangle the display group `group`, whose ID is 20.
static const struct material *import_display_material(struct scene *scene, const char *group) {
    char *resources = rf_string_format("%s<m:compositematerials displaypropertiesid='20' ", group);
    write_3mf("part.xml", "<m:compositematerials ", resources);
    free(resources);
    const struct model *model = import_model(scene, "m.3mf");
    assert_int_equal(scene->warnings.count, 0);
    assert_int_equal(model->parts.count, 3);
    assert_near(model->parts.items[1].material->metalness, 0, 0);
    return model->parts.items->material;
}

TEST(threemf_display_properties_set_the_material) {
    SCOPED_SCENE(scene);
    const struct material *material = import_display_material(
        scene, "<m:pbmetallicdisplayproperties id='20'><m:pbmetallic metallicness='1' roughness='0.25'/>"
               "</m:pbmetallicdisplayproperties>");
    assert_near(material->metalness, 1, 0);
    assert_near(material->roughness, 0.25, 0);
    material = import_display_material(
        scene, "<m:pbspeculardisplayproperties id='20'><m:pbspecular specularcolor='#FF0000' glossiness='0.75'/>"
               "</m:pbspeculardisplayproperties>");
    assert_vec3_equal(material->specular_color, 1, 0, 0);
    assert_near(material->roughness, 0.25, 0);
    material = import_display_material(
        scene,
        "<m:translucentdisplayproperties id='20'><m:translucent attenuation='10 0 40' refractiveindex='1.3 1.3 1.3'/>"
        "</m:translucentdisplayproperties>");
    assert_true(rf_material_is_transmissive(material));
    assert_near(material->thickness, 10, 0);
    assert_near(material->ior, 1.3, 1e-6);
    assert_near(powf(material->attenuation_color.x, 0.1F / material->attenuation_distance), expf(-1), 1e-5);
    material = import_display_material(
        scene, "<m:pbmetallictexturedisplayproperties id='20' metallictextureid='4' roughnesstextureid='4'/>");
    struct image decal = create_test_image(16, 16, 4);
    const uint8_t *bottom_left = rf_image_get_pixel(&decal, 0, 15);
    assert_int_equal(material->maps[MAP_ROUGHNESS]->pixels[1], bottom_left[0]);
    assert_int_equal(material->maps[MAP_METALNESS]->pixels[1], bottom_left[1]);
    rf_image_finish(&decal);
}

// Writes a project with two copies of the triangle (0, 0), (4, 0), (0, 4). The first has the attribute `paint`.
static void write_3mf_project(const char *paint, const char *objects_name, const char *objects, const char *colors_name,
                              const char *colors) {
    copy_input("models/3mf/rels.xml", "rels.xml");
    write_text("root.xml",
               "<model><resources><object id='1'><mesh><vertices><vertex x='0' y='0' z='0'/><vertex x='4' y='0' z='0'/>"
               "<vertex x='0' y='4' z='0'/></vertices><triangles><triangle v1='0' v2='1' v3='2' %s/>"
               "<triangle v1='0' v2='2' v3='1'/></triangles></mesh></object><object id='2'><components>"
               "<component objectid='1'/></components></object></resources><build><item objectid='2'/></build></model>",
               paint);
    write_text("objects", "<config>%s</config>", objects);
    write_text("colors", "%s", colors);
    remove("m.3mf");
    write_archive("m.3mf", (const char *[]){"_rels/.rels", "rels.xml", "3D/root.model", "root.xml", objects_name,
                                            "objects", colors_name, "colors", nullptr});
}

// Expects the areas of the triangles, weighted by each channel of their colors.
static void expect_color_areas(float red, float green, float blue) {
    SCOPED_SCENE(scene);
    const struct mesh *mesh = import_model(scene, "m.3mf")->parts.items->mesh;
    vec3s areas = {};
    for (size_t i = 0; i < mesh->indices.count; i += 3)
        areas = glms_vec3_muladds(glms_vec3(mesh->vertices.items[mesh->indices.items[i]].color),
                                  glms_vec3_norm(rf_polygon_compute_area_vector(mesh, mesh->indices.items + i, 3)) / 2,
                                  areas);
    assert_vec3_equal(areas, red, green, blue);
    assert_int_equal(scene->warnings.count, 0);
}

static void write_bambu_project(const char *paint) {
    write_3mf_project(paint, "Metadata/model_settings.config",
                      "<object id='2'><metadata key='extruder' value='3'/><part id='1' subtype='normal_part'>"
                      "<metadata key='extruder' value='2'/></part></object>",
                      "Metadata/project_settings.config",
                      "{\"filament_colour\": [\"#FF0000\", \"#00FF00\", \"#0000FF\"]}");
}

TEST(threemf_projects_have_filament_colors) {
    write_bambu_project("paint_color='0C'");
    expect_color_areas(0, 8, 8);
    // Two sides are split. The half at the base is red, the middle quarter is unpainted, and the tip is blue.
    write_bambu_project("paint_color='0C042'");
    expect_color_areas(4, 10, 2);
    write_bambu_project("");
    expect_color_areas(16, 16, 16); // white vertices, under the default gray
    write_bambu_project("paint_color='43'");
    expect_import_error("m.3mf", RF_ERROR_FILE_CORRUPT, "\"43\"");

    static constexpr char COLORS[] = "; extruder_colour = \"\";#0000FF\n; filament_colour = #FF0000;#00FF00\n";
    write_3mf_project("", "Metadata/Slic3r_PE_model.config",
                      "<object id='1'><volume firstid='0' lastid='0'/><volume firstid='1' lastid='1'>"
                      "<metadata key='extruder' value='2'/></volume></object>",
                      "Metadata/Slic3r_PE.config", COLORS);
    expect_color_areas(8, 0, 8);
    // The project lacks the third leaf's filament, 17.
    write_3mf_project(
        "slic3rpe:mmu_segmentation='800EC003'", "Metadata/Slic3r_PE_model.config",
        "<object id='1'><volume firstid='1' lastid='1'><metadata key='volume_type' value='SupportBlocker'/>"
        "</volume></object>",
        "Metadata/Slic3r_PE.config", COLORS);
    expect_color_areas(6, 0, 2);
    write_3mf_project("paint_color='4'", "a", "", "b", "");
    expect_warning("m.3mf", "no filament colors");
}

// Adds objects and connections to the fixture, whose mesh has the ID 1.
static void write_fbx(const char *objects, const char *connections) {
    char *text = rf_string_format("%s}\nConnections:  {\n%s", objects, connections);
    copy_input("models/fbx-pivots/model.fbx", "m.fbx");
    replace_text("m.fbx", "}\nConnections:  {\n", text);
    free(text);
}

// Writes a shape that moves the vertices 0 and 2 by 1 along Y, and returns the sum of the imported deltas.
static float measure_shape(const char *application_name, const char *full_weights) {
    SCOPED_SCENE(scene);
    char *objects = rf_string_format(
        "Geometry: 10, \"Geometry::s\", \"Shape\" {\nIndexes: *2 {\na: 0,2\n}\nVertices: *6 {\na: 0,1,0,0,1,0\n}\n"
        "Normals: *6 {\na: 0,0,0,0,0,0\n}\n}\nDeformer: 11, \"Deformer::b\", \"BlendShape\" {\n}\n"
        "Deformer: 12, \"SubDeformer::s\", \"BlendShapeChannel\" {\nFullWeights: %s\n}\n}\n",
        full_weights);
    char *header = rf_string_format("FBXVersion: 7400\nP: \"LastSaved|ApplicationName\", \"\", \"\", \"\", \"%s\"",
                                    application_name);
    write_fbx(objects, "C: \"OO\",11,1\nC: \"OO\",12,11\nC: \"OO\",10,12\n");
    replace_text("m.fbx", "FBXVersion: 7400", header);
    const float *deltas = import_model(scene, "m.fbx")->parts.items->deformation.morphs->deltas;
    free(objects);
    free(header);
    return deltas[1] + deltas[4] + 10 * deltas[7];
}

TEST(fbx_full_weights_scale_a_shape) {
    assert_near(measure_shape("Blender (stable FBX IO)", "*2 {\na: 25,50"), 5.25, 1e-5);
    assert_near(measure_shape("Maya", "*1 {\na: 50"), 22, 1e-5);
}

TEST(sparse_dae_curves_are_rejected) {
    SCOPED_SCENE(scene);
    copy_input("models/dae-skin/model.dae", "m.dae");
    assert_null(import_model(scene, "m.dae")->animation_error);
    replace_text("m.dae", "<sampler ",
                 "<source id='ease'><Name_array id='ease-a' count='1'>BEZIER</Name_array></source><sampler ");
    assert_non_null(import_model(scene, "m.dae")->animation_error);
}

// The sRGB primary red.
TEST(mtl_xyz_color_is_converted) {
    SCOPED_SCENE(scene);
    write_text("m.obj", "mtllib m.mtl\nusemtl m\nv 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n");
    write_text("m.mtl", "newmtl m\nKd xyz 0.2062 0.1063 0.00965\n");
    const struct material *material = import_model(scene, "m.obj")->parts.items->material;
    assert_near(material->color.x, 0.5, 1e-3);
    assert_near(material->color.y + material->color.z, 0, 1e-3);
}

TEST(spectral_mtl_color_is_rejected_where_it_is_used) {
    SCOPED_SCENE(scene);
    write_text("m.mtl",
               "newmtl rgb\nKd spectral a.rfl\nKd 1 0 0\nKs spectral a.rfl\nnewmtl light\nKe spectral a.rfl 2\n");
    write_text("m.obj", "mtllib m.mtl\nusemtl rgb\n" TRIANGLE_OBJ FACE);
    assert_vec3_equal(import_model(scene, "m.obj")->parts.items->material->color, 1, 0, 0);
    assert_int_equal(scene->warnings.count, 0);
    write_text("m.obj", "mtllib m.mtl\nusemtl light\n" TRIANGLE_OBJ FACE);
    expect_import_error("m.obj", RF_ERROR_UNSUPPORTED_FEATURE, "'light' has a spectral Ke");
    write_text("m.obj", "mtllib m.mtl\n" TRIANGLE_OBJ FACE);
    expect_import_error("m.obj", RF_ERROR_UNSUPPORTED_FEATURE, "'light'");
}

// A faint decal covers few of its texture's texels, and a window may share an atlas with a cutout.
TEST(texture_alpha_selects_the_blend_mode) {
    static const struct {
        uint8_t row_alphas[16];
        enum blend_mode blend;
    } cases[] = {{{}, BLEND_OPAQUE},
                 {{128, 255, 255}, BLEND_MASK},
                 {{128}, BLEND_ALPHA},
                 {{255, 255, 255, 255, 128, 128, 128, 128, 128, 128, 128}, BLEND_ALPHA}};
    write_text("m.obj", "mtllib m.mtl\nusemtl m\n" TRIANGLE_OBJ FACE);
    write_text("m.mtl", "newmtl m\nmap_Kd t.png\n");
    for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
        SCOPED_SCENE(scene);
        struct image image = create_test_image(1, 16, 4);
        for (int y = 0; y < image.height; y++)
            rf_image_get_pixel(&image, 0, y)[3] = cases[i].row_alphas[y];
        write_image("t.png", image);
        assert_int_equal(import_model(scene, "m.obj")->parts.items->material->blend, cases[i].blend);
    }
}

// The model 2 rotates, 10 is static and has a mesh, and 11 has none. 20 and 21 are constraints.
static bool has_unbaked_constraint(const char *type, const char *property, const char *connections) {
    SCOPED_SCENE(scene);
    char *objects = rf_string_format("Model: 10, \"Model::flag\", \"Mesh\" {\nVersion: 232\n}\n"
                                     "Model: 11, \"Model::locator\", \"Null\" {\nVersion: 232\n}\n"
                                     "Constraint: 20, \"Constraint::a\", \"%s\" {\nProperties70: {\n%s\n}\n}\n"
                                     "Constraint: 21, \"Constraint::b\", \"Parent-Child\" {\n}\n",
                                     type, property);
    write_fbx(objects, connections);
    free(objects);
    const struct model *model = import_model(scene, "m.fbx");
    assert_int_equal(scene->warnings.count, 0);
    return model->clips.items->error;
}

#define NODES(parent_id) "C: \"OO\",10," #parent_id "\nC: \"OO\",1,10\nC: \"OO\",11,0\n"
#define CONSTRAIN(id, source_id, target_id)                                                                            \
    "C: \"OP\"," #source_id "," #id ", \"Source\"\nC: \"OP\"," #target_id "," #id ", \"Constrained Object\"\n"

TEST(fbx_constraint_is_rejected_only_if_it_would_move_geometry) {
    static constexpr char ROTATION[] = "Rotation From Rotations";
    assert_true(has_unbaked_constraint(ROTATION, "", NODES(0) CONSTRAIN(20, 2, 10)));
    assert_true(has_unbaked_constraint(ROTATION, "", NODES(0) CONSTRAIN(20, 2, 11) CONSTRAIN(21, 11, 10)));
    assert_false(has_unbaked_constraint(ROTATION, "", NODES(0) CONSTRAIN(20, 2, 11)));
    assert_false(has_unbaked_constraint(ROTATION, "", NODES(0) CONSTRAIN(20, 11, 10)));
    assert_false(has_unbaked_constraint(ROTATION, "", NODES(2) CONSTRAIN(20, 2, 10)));
    assert_false(has_unbaked_constraint("Scale From Scales", "", NODES(0) CONSTRAIN(20, 2, 10)));
    assert_false(
        has_unbaked_constraint(ROTATION, "P: \"Active\", \"bool\", \"\", \"\",0", NODES(0) CONSTRAIN(20, 2, 10)));
    assert_false(
        has_unbaked_constraint(ROTATION, "", NODES(0) CONSTRAIN(20, 2, 10) "C: \"OP\",5,10, \"Lcl Rotation\"\n"));
    has_unbaked_constraint(ROTATION, "", NODES(0) CONSTRAIN(20, 2, 10));
    expect_command(2, "the constraint 'a'", "render-frames --model m.fbx --out m.png");
}

TEST(unsupported_fbx_features_are_reported) {
    SCOPED_SCENE(scene);
    write_fbx("Geometry: 10, \"Geometry::\", \"NurbsSurface\" {\n}\n", "");
    expect_import_error("m.fbx", RF_ERROR_UNSUPPORTED_FEATURE, "NURBS");
    write_fbx("Deformer: 10, \"Deformer::\", \"VertexCacheDeformer\" {\n}\n", "");
    replace_text("m.fbx", "AnimationStack:", "Unknown:");
    const struct model *model = import_model(scene, "m.fbx");
    assert_int_equal(model->clips.count, 1);
    assert_string_equal(model->animation_error, "geometry cache");
}

TEST(meshopt_version_1_uses_the_fallback_or_names_a_command) {
    SCOPED_SCENE(scene);
    write_bytes("fallback.bin", (float[]){0, 0, 0, 2, 0, 0, 0, 1, 0}, 36);
    write_bytes("compressed.bin", (uint8_t[]){0xA1, 0, 0, 0}, 4);
    copy_input("models/meshopt-fallback.gltf", "my model.gltf");
    assert_near(import_model(scene, "my model.gltf")->parts.items->mesh->bounds.max.x, 2, 0);
    replace_text("my model.gltf", "\"uri\": \"fallback.bin\",", "");
    expect_import_error("my model.gltf", RF_ERROR_UNSUPPORTED_FORMAT, "gltfpack -i 'my model.gltf'");
}

TEST(missing_files_are_watched) {
    SCOPED_SCENE(scene);
    struct rf_error error;
    char log[1 << 16];
    scene->input_log_fd = rf_input_log_create(&error);
    write_text("m.obj", "mtllib lib/absent.mtl\n" TRIANGLE_OBJ FACE);
    import_model(scene, "m.obj");
    ssize_t size = pread(scene->input_log_fd, log, sizeof log, 0);
    assert_non_null(memmem(log, (size_t)size, "lib/absent.mtl", strlen("lib/absent.mtl")));
    close(scene->input_log_fd);
}

// A float at 10^7 has steps of 1, which is twice the size of this triangle.
TEST(distant_skin_keeps_its_shape) {
    [[gnu::cleanup(rf_mesh_finish)]] struct mesh mesh = {};
    struct bone_influence influences[3];
    for (uint32_t i = 0; i < 3; i++) {
        LIST_PUSH(mesh.indices,
                  rf_mesh_add_vertex(&mesh, VEC3(0.25F * (float)i, 0.25F * (i == 1), 0), VEC3(0, 0, 1), VEC2(0, 0)));
        influences[i] = (struct bone_influence){.vertex_index = i, .bone_index = i == 2, .weight = 1};
    }
    const struct bone bones[] = {{0, glms_mat4_identity()}, {1, glms_mat4_identity()}};
    struct joint joints[] = {{.parent_index = -1, .rest_matrix = glms_translate_make(VEC3(1e7F, 0, 0))},
                             {.rest_matrix = glms_translate_make(VEC3(0.125F, 0, 0))}};
    struct model_part part = {
        .mesh = &mesh,
        .deformation = {.influences = influences, .influence_count = 3, .bones = bones, .bone_count = 2}};
    const struct model model = {.joints = {.items = joints, .count = 2}, .parts = {.items = &part, .count = 1}};
    [[gnu::cleanup(rf_model_instance_finish)]] struct model_instance instance;
    rf_model_instance_init(&instance, &model, nullptr);
    rf_model_instance_recenter_joints(&instance);
    rf_model_instance_update_pose(&instance, 0);
    const struct vertex *vertices = instance.submeshes.items->mesh->vertices.items;
    assert_near((double)instance.joint_origin.x + vertices[1].position.x, 1e7 + 0.25, 1e-5);
    assert_near((double)instance.joint_origin.x + vertices[2].position.x, 1e7 + 0.625, 1e-5);
}

TEST(maps_may_use_two_uv_sets) {
    SCOPED_SCENE(scene);
    copy_input("models/two-uv-sets.dae", "m.dae");
    write_image("t.png", create_test_image(4, 4, 3));
    const struct model_part *part = import_model(scene, "m.dae")->parts.items;
    assert_int_equal(scene->warnings.count, 0);
    assert_true(part->material->uv_mappings[MAP_EMISSIVE].uses_second_uv);
    assert_near(part->mesh->vertices.items->uv.x, 0.25, 0);
    assert_near(part->mesh->extras.items->second_uv.x, 0.75, 0);
}

TEST_MAIN(TEST_ENTRY(obj_materials_are_found_in_every_library), TEST_ENTRY(undefined_materials_are_reported),
          TEST_ENTRY(mtl_maps_select_a_channel_and_a_range), TEST_ENTRY(stl_colors_follow_their_convention),
          TEST_ENTRY(ply_polygon_keeps_its_bridged_holes), TEST_ENTRY(gaussian_has_its_outline_from_every_direction),
          TEST_ENTRY(threemf_has_parts_units_colors_and_decals),
          TEST_ENTRY(invalid_and_unsupported_threemf_is_rejected), TEST_ENTRY(fbx_full_weights_scale_a_shape),
          TEST_ENTRY(sparse_dae_curves_are_rejected), TEST_ENTRY(mtl_xyz_color_is_converted),
          TEST_ENTRY(unsupported_fbx_features_are_reported), TEST_ENTRY(threemf_display_properties_set_the_material),
          TEST_ENTRY(threemf_projects_have_filament_colors),
          TEST_ENTRY(spectral_mtl_color_is_rejected_where_it_is_used), TEST_ENTRY(texture_alpha_selects_the_blend_mode),
          TEST_ENTRY(fbx_constraint_is_rejected_only_if_it_would_move_geometry),
          TEST_ENTRY(meshopt_version_1_uses_the_fallback_or_names_a_command), TEST_ENTRY(missing_files_are_watched),
          TEST_ENTRY(distant_skin_keeps_its_shape), TEST_ENTRY(maps_may_use_two_uv_sets))
