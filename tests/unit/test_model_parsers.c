// The MTL, PLY and FBX parsers, on files in memory.
#include <string.h>

#include "model/fbx_curve.h"
#include "model/mtl.h"
#include "model/ply_file.h"
#include "support.h"

// Borrows a string literal, which may contain NUL bytes.
#define LITERAL_BUFFER(text) (&(struct byte_buffer){.items = (uint8_t *)(text), .count = sizeof(text) - 1})

TEST(mtl_map_options_are_parsed) {
    struct mtl_library library = {};
    rf_mtl_parse_materials(&library, "a.mtl",
                           "newmtl a\nmap_Kd old.png\nMAP_KD -o 0.25 0.5 0 -s 3 2 -clamp on \"2 walls.png\"\n"
                           "newmtl b\r\nbump -bm 4 1.png\r\nnewmtl c\nbump a -s b.png -bm 0.5\n");
    const struct mtl_map *color = &rf_mtl_find_material(&library, "a")->maps[MAP_COLOR],
                         *bump = &rf_mtl_find_material(&library, "b")->maps[MAP_NORMAL],
                         *maya_bump = &rf_mtl_find_material(&library, "c")->maps[MAP_NORMAL];
    assert_string_equal(color->file_name, "2 walls.png");
    assert_float_equal(color->transform.offset.y, 0.5F, 0);
    assert_float_equal(color->transform.scale.x, 3, 0);
    assert_true(color->clamped);
    assert_string_equal(bump->file_name, "1.png");
    assert_float_equal(bump->bump_scale, 4, 0);
    assert_string_equal(maya_bump->file_name, "a -s b.png");
    assert_float_equal(maya_bump->bump_scale, 0.5F, 0);
    assert_null(rf_mtl_find_material(&library, "b")->maps[MAP_COLOR].file_name);
    rf_mtl_library_finish(&library);
}

TEST(ply_big_endian_values_are_decoded) {
    static const double expected_values[] = {-2, 1.5, 2};
    struct ply_file file;
    struct rf_error error = {};
    assert_success(rf_ply_file_init(&file,
                                    LITERAL_BUFFER("ply\nformat binary_big_endian 1.0\nelement vertex 1\n"
                                                   "property short x\nproperty float y\nproperty double z\nend_header\n"
                                                   "\xFF\xFE\x3F\xC0\0\0\x40\0\0\0\0\0\0\0"),
                                    &error),
                   &error);
    const struct ply_property *properties = file.elements.items->properties.items;
    double value = 0;
    for (size_t i = 0; i < ARRAY_SIZE(expected_values); i++) {
        assert_true(rf_ply_file_read_number(&file, properties[i].type, &value));
        assert_true(value == expected_values[i]);
    }
    assert_false(rf_ply_file_read_number(&file, properties->type, &value));
    rf_ply_file_finish(&file);
}

TEST(invalid_ply_headers_are_rejected) {
    struct ply_file file;
    struct rf_error error = {};
    assert_error_code(rf_ply_file_init(&file, LITERAL_BUFFER("ply\nelement vertex -1\nend_header\n"), &error), &error,
                      RF_ERROR_FILE_CORRUPT);
    assert_error_mentions(&error, "line 2");
    rf_ply_file_finish(&file);
    assert_error_code(rf_ply_file_init(&file, LITERAL_BUFFER("ply\nformat ascii 1.0\n"), &error), &error,
                      RF_ERROR_FILE_TRUNCATED);
    rf_ply_file_finish(&file);
}

static void read_record_array(void *numbers, const struct fbx_record *record) {
    rf_fbx_read_array(record, false, numbers);
}

TEST(fbx_binary_array_is_decoded) {
    struct byte_buffer *file = LITERAL_BUFFER("Kaydara FBX Binary  \0\x1A\0\xE8\x1C\0\0" // version 7400
                                              "\x3E\0\0\0\1\0\0\0\x15\0\0\0\1N"          // record header
                                              "i\2\0\0\0\0\0\0\0\x08\0\0\0"              // array header
                                              "\7\0\0\0\xFF\xFF\xFF\xFF");
    struct fbx_number_list numbers = {};
    assert_int_equal(rf_fbx_get_binary_version(file), 7400);
    file->count--;
    rf_fbx_visit_records(file, read_record_array, &numbers);
    assert_int_equal(numbers.count, 0);
    file->count++;
    rf_fbx_visit_records(file, read_record_array, &numbers);
    assert_true(numbers.count == 2 && numbers.items[0] == 7 && numbers.items[1] == -1);
    LIST_FREE(numbers);
}

TEST(fbx_document_connects_nodes_to_curves) {
    struct byte_buffer content = read_input("models/fbx-pivots/model.fbx");
    struct fbx_document document;
    rf_fbx_document_init(&document, &content);
    assert_int_equal(document.version, 7400);
    const struct fbx_object *model = rf_fbx_find_child(document.objects.items, FBX_MODEL, 0);
    assert_string_equal(model->name, "sail");
    assert_float_equal(model->properties.values[FBX_ROTATION_PIVOT].x, 1, 0);
    assert_null(rf_fbx_find_child(model, FBX_CURVE_NODE, 1));

    struct fbx_curve curve =
        rf_fbx_curve_parse(rf_fbx_find_child(rf_fbx_find_child(model, FBX_CURVE_NODE, 0), FBX_CURVE, 0));
    assert_int_equal(curve.count, 2);
    assert_float_equal(rf_fbx_curve_evaluate(&curve, -1), 0, 0);
    assert_float_equal(rf_fbx_curve_evaluate(&curve, 0.5), 90, 0.01F); // 576 * smoothstep(0.25)
    assert_float_equal(rf_fbx_curve_evaluate(&curve, 3), 576, 0);
    LIST_FREE(curve);
    rf_fbx_document_finish(&document);
    LIST_FREE(content);
}

TEST_MAIN(TEST_ENTRY(mtl_map_options_are_parsed), TEST_ENTRY(ply_big_endian_values_are_decoded),
          TEST_ENTRY(invalid_ply_headers_are_rejected), TEST_ENTRY(fbx_binary_array_is_decoded),
          TEST_ENTRY(fbx_document_connects_nodes_to_curves))
