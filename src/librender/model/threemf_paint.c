#include "model/threemf_paint.h"

#include <ctype.h>
#include <string.h>

// A code is a tree in preorder, as hexadecimal digits from the last to the first. The low two bits of a node's digit
// are its number of split sides. The high two are the corner at which the split starts, or a leaf's filament.
struct paint_decoder {
    const struct importer *importer;
    const struct threemf_project *project;
    struct mesh *output;
    const char *code;
    size_t remaining_count;
    bool is_prusa_code, is_invalid;
};

static uint32_t read_digit(struct paint_decoder *decoder) {
    if (!decoder->remaining_count || !isxdigit((unsigned char)decoder->code[decoder->remaining_count - 1])) {
        decoder->is_invalid = true;
        return 0;
    }
    return (uint32_t)strtoul((const char[]){decoder->code[--decoder->remaining_count], '\0'}, nullptr, 16);
}

// From 3 on, the following digits are added, up to the first that is not 15. In PrusaSlicer, 14 is instead followed by
// a byte to add.
static uint32_t read_filament(struct paint_decoder *decoder, uint32_t filament) {
    for (bool continues = filament == 3; continues;) {
        uint32_t digit = read_digit(decoder);
        filament += digit;
        continues = digit == 15;
        for (int shift = 0; decoder->is_prusa_code && digit == 14 && shift < 8; shift += 4)
            filament += read_digit(decoder) << shift;
    }
    return filament;
}

static void add_triangle(struct mesh *mesh, const struct vertex corners[3], vec4s color) {
    for (int i = 0; i < 3; i++) {
        LIST_PUSH(mesh->indices, (uint32_t)mesh->vertices.count);
        LIST_ADD(mesh->vertices, corners[i])->color = color;
    }
}

static struct vertex compute_midpoint(const struct vertex *a, const struct vertex *b) {
    struct vertex midpoint = *a;
    midpoint.position = glms_vec3_center(a->position, b->position);
    midpoint.normal = glms_vec3_normalize(glms_vec3_add(a->normal, b->normal));
    return midpoint;
}

static bool decode_node(struct paint_decoder *decoder, const struct vertex corners[3], int depth) {
    constexpr int MAX_DEPTH = 64;
    enum : uint8_t { A, B, C, AB, BC, CA, POINT_COUNT };
    static const uint8_t children[3][4][3] = {{{BC, C, A}, {A, B, BC}},
                                              {{B, C, CA}, {AB, B, CA}, {A, AB, CA}},
                                              {{AB, BC, CA}, {BC, C, CA}, {AB, B, BC}, {A, AB, CA}}};
    uint32_t digit = read_digit(decoder), split_count = digit & 3, high_bits = digit >> 2;
    decoder->is_invalid |= depth > MAX_DEPTH;
    if (!split_count || decoder->is_invalid) {
        add_triangle(decoder->output, corners,
                     rf_threemf_project_get_color(decoder->project, read_filament(decoder, high_bits), corners->color));
        return rf_import_check_primitive_limit(decoder->importer, decoder->output->indices.count / 3);
    }
    struct vertex points[POINT_COUNT];
    for (uint32_t i = 0; i < 3; i++) {
        points[A + i] = corners[(high_bits + i) % 3];
        points[AB + i] = compute_midpoint(&points[A + i], &corners[(high_bits + i + 1) % 3]);
    }
    for (uint32_t i = 0; i <= split_count; i++) {
        const uint8_t *child = children[split_count - 1][i];
        if (!decode_node(decoder, (struct vertex[]){points[child[0]], points[child[1]], points[child[2]]}, depth + 1))
            return false;
    }
    return true;
}

static bool decode_triangle(struct paint_decoder decoder, const struct vertex corners[3]) {
    decoder.remaining_count = strlen(decoder.code);
    if (!decode_node(&decoder, corners, 0))
        return false;
    if (decoder.is_invalid || decoder.remaining_count)
        return FAIL(decoder.importer->error, RF_ERROR_FILE_CORRUPT,
                    "a painted triangle has the code \"%.40s\", which is not one subdivision tree; repaint or clear it "
                    "in the slicer",
                    decoder.code);
    return true;
}

bool rf_threemf_apply_paint(struct importer *importer, const struct threemf_project *project, struct mesh *mesh,
                            const struct threemf_painted_triangle *triangles, size_t triangle_count) {
    [[gnu::cleanup(rf_mesh_finish)]] struct mesh source = *mesh;
    *mesh = (struct mesh){};
    struct paint_decoder decoder = {.importer = importer, .project = project, .output = mesh};
    for (size_t i = 0, next = 0; i < source.vertices.count / 3; i++) {
        bool is_painted = next < triangle_count && triangles[next].triangle_index == i;
        struct threemf_painted_triangle triangle =
            is_painted ? triangles[next++] : (struct threemf_painted_triangle){.code = "0"};
        decoder.code = triangle.code;
        decoder.is_prusa_code = triangle.is_prusa_code;
        if (!decode_triangle(decoder, &source.vertices.items[3 * i]))
            return false;
    }
    return true;
}
