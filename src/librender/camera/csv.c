#include "camera/csv.h"

#include <ctype.h>
#include <stdio.h>
#include <string.h>

#include "camera/csv_table.h"

enum column : int {
    COLUMN_TIME,
    COLUMN_EYE,
    COLUMN_TARGET = COLUMN_EYE + 3,
    COLUMN_FOV = COLUMN_TARGET + 3, // the first that is optional
    COLUMN_ROLL,
    COLUMN_EASE, // the only one that is not a number
    COLUMN_COUNT,
};

static const char *const column_names[] = {"time",     "eye_x", "eye_y", "eye_z", "target_x", "target_y",
                                           "target_z", "fov",   "roll",  "ease",  nullptr};

static constexpr size_t MAX_TITLE_ROWS = 100;
static constexpr size_t NO_CELL = SIZE_MAX;

// A unit that a header may name, as in "roll (deg)". `scale` converts to the unit of a keyframe.
static const struct unit {
    enum column column; // COLUMN_EYE stands for all coordinates
    const char *const *names;
    double scale;
} units[] = {
    {COLUMN_TIME, (const char *const[]){"s", "sec", "seconds", nullptr}, 1},
    {COLUMN_TIME, (const char *const[]){"ms", nullptr}, 1e-3},
    {COLUMN_EYE, (const char *const[]){"m", "meters", "metres", nullptr}, 1},
    {COLUMN_EYE, (const char *const[]){"cm", nullptr}, 1e-2},
    {COLUMN_EYE, (const char *const[]){"mm", nullptr}, 1e-3},
    {COLUMN_FOV, (const char *const[]){"deg", "degrees", "°", nullptr}, 1},
    {COLUMN_FOV, (const char *const[]){"rad", "radians", nullptr}, 180 / GLM_PI},
    {COLUMN_ROLL, (const char *const[]){"deg", "degrees", "°", nullptr}, GLM_PI / 180},
    {COLUMN_ROLL, (const char *const[]){"rad", "radians", nullptr}, 1},
};

struct csv_layout {
    struct csv_cursor cursor; // after the header
    size_t header_line_number, header_cell_count;
    size_t cell_indices[COLUMN_COUNT]; // or NO_CELL
    double scales[COLUMN_COUNT];       // 0 if the header names no unit
    int required_count;                // of the required columns that the header has
    char decimal_mark;                 // 0 if no number decides it
};

// Returns the text after `name` in `header`, or nullptr. Ignores the letter case, spaces and punctuation.
static const char *match_column_name(const char *header, const char *name) {
    for (;; name++, header++) {
        name += *name == '_';
        header += strspn(header, " _-.#([");
        if (!*name || tolower((unsigned char)*header) != *name)
            return *name ? nullptr : header;
    }
}

// Returns 0 for no unit, and NaN if `text` is not a unit of `column`.
static double parse_unit(const char *text, enum column column) {
    char name[16];
    snprintf(name, sizeof name, "%.*s", (int)strcspn(text, ")]"), text);
    enum column kind = column > COLUMN_EYE && column < COLUMN_FOV ? COLUMN_EYE : column;
    for (size_t i = 0; i < ARRAY_SIZE(units); i++)
        if (units[i].column == kind && rf_string_find_choice(name, units[i].names) >= 0)
            return units[i].scale;
    return *text ? NAN : 0;
}

// Returns COLUMN_COUNT for an unknown header.
static enum column identify_column(const char *header, double *scale) {
    for (enum column column = 0; column < COLUMN_COUNT; column++) {
        const char *unit = match_column_name(header, column_names[column]);
        *scale = unit ? parse_unit(unit, column) : NAN;
        if (!isnan(*scale))
            return column;
    }
    *scale = 0;
    return strcasecmp(header, "t") == 0 ? COLUMN_TIME : COLUMN_COUNT;
}

static struct csv_layout make_layout(struct csv_cursor cursor, const struct csv_row *header) {
    struct csv_layout layout = {
        .cursor = cursor, .header_line_number = header->line_number, .header_cell_count = header->cells.count};
    for (enum column column = 0; column < COLUMN_COUNT; column++)
        layout.cell_indices[column] = NO_CELL;
    for (size_t i = 0; i < header->cells.count; i++) {
        double scale = 0;
        enum column column = identify_column(header->cells.items[i], &scale);
        if (column == COLUMN_COUNT || layout.cell_indices[column] != NO_CELL)
            continue;
        layout.cell_indices[column] = i;
        layout.scales[column] = scale;
        layout.required_count += column < COLUMN_FOV;
    }
    return layout;
}

// The header is the first row that has the most required columns, under any delimiter. Title rows may precede it.
static struct csv_layout find_header(const char *text, struct string_list *header_cells) {
    struct csv_layout best = {.header_line_number = 1, .required_count = -1};
    for (const char *delimiter = ",;\t| "; *delimiter; delimiter++) {
        struct csv_cursor cursor = {.text = text, .delimiter = *delimiter};
        struct csv_row row = {};
        for (size_t i = 0; i < MAX_TITLE_ROWS && rf_csv_read_row(&cursor, &row); i++) {
            struct csv_layout layout = make_layout(cursor, &row);
            if (layout.required_count <= best.required_count)
                continue;
            best = layout;
            rf_string_list_finish(header_cells);
            *header_cells = row.cells;
            row.cells = (struct string_list){};
        }
        rf_string_list_finish(&row.cells);
    }
    return best;
}

static bool check_header(const struct camera_reader *reader, const struct csv_layout *layout,
                         const struct string_list *cells) {
    for (enum column column = 0; column < COLUMN_FOV; column++)
        if (layout->required_count < 0 || layout->cell_indices[column] == NO_CELL)
            return FAIL(reader->error, RF_ERROR_MISSING_VALUE,
                        "the header has no column '%s'; expected time, eye_x, eye_y, eye_z, target_x, target_y and "
                        "target_z, and optionally fov, roll and ease",
                        column_names[column]);
    for (size_t i = 0; i < cells->count; i++) {
        enum column column = identify_column(cells->items[i], &(double){});
        if (column < COLUMN_COUNT && layout->cell_indices[column] != i)
            return FAIL(reader->error, RF_ERROR_DUPLICATE_NAME, "the header has the column '%s' twice; remove one",
                        column_names[column]);
        if (column < COLUMN_COUNT || !*cells->items[i])
            continue;
        char *warning =
            rf_string_format("%s:%zu: the column '%.80s' is ignored; the optional ones are fov, roll and ease",
                             reader->file_path, layout->header_line_number, cells->items[i]);
        rf_scene_add_warning(reader->scene, warning);
        free(warning);
    }
    return true;
}

static const char *get_cell(const struct csv_layout *layout, const struct csv_row *row, enum column column) {
    return layout->cell_indices[column] < row->cells.count ? row->cells.items[layout->cell_indices[column]] : "";
}

// The first number that fits only one decimal mark decides for the file.
static char detect_decimal_mark(const struct csv_layout *layout) {
    struct csv_cursor cursor = layout->cursor;
    struct csv_row row = {};
    char mark = 0;
    while (!mark && rf_csv_read_row(&cursor, &row))
        for (enum column column = 0; !mark && column < COLUMN_EASE; column++)
            mark = rf_csv_detect_decimal_mark(get_cell(layout, &row, column));
    rf_string_list_finish(&row.cells);
    return mark;
}

static bool read_number(const struct csv_layout *layout, const char *cell, enum column column, double *number,
                        struct rf_error *error) {
    constexpr double max_unmarked_roll = 2 * GLM_PI + 0.1;
    const char *name = column_names[column];
    bool is_ambiguous = !layout->decimal_mark && strchr(cell, ',');
    char mark = (char)(layout->decimal_mark ? layout->decimal_mark : is_ambiguous ? ',' : '.');
    if (!*cell)
        return FAIL(error, RF_ERROR_MISSING_VALUE, "%s is empty; expected a number", name);
    if (!rf_csv_parse_number(cell, mark, number))
        return FAIL(error, RF_ERROR_INVALID_ARGUMENT, "%s is '%.40s'; expected a number such as 1%c5", name, cell,
                    mark);
    if (is_ambiguous && layout->cursor.delimiter != ';')
        return FAIL(
            error, RF_ERROR_INVALID_ARGUMENT,
            "%s is '%s', whose comma may be a decimal mark or separate thousands; write it with a decimal point", name,
            cell);
    if (column == COLUMN_ROLL && layout->scales[column] == 0 && fabs(*number) > max_unmarked_roll)
        return FAIL(error, RF_ERROR_OUT_OF_RANGE,
                    "roll is %g, which is more than a turn in radians; name the column 'roll (deg)' or 'roll (rad)'",
                    *number);
    *number *= layout->scales[column] > 0 ? layout->scales[column] : 1;
    double max = column == COLUMN_TIME  ? MAX_FILE_SECONDS
                 : column == COLUMN_FOV ? MAX_FILE_FOV_DEGREES
                                        : MAX_FILE_COORDINATE;
    double min = column == COLUMN_FOV ? MIN_FILE_FOV_DEGREES : -max;
    if (*number < min || *number > max)
        return FAIL(error, RF_ERROR_OUT_OF_RANGE, "%s is %.10g; expected %g to %g", name, *number, min, max);
    return true;
}

static bool read_easing(const char *cell, enum easing *easing, struct rf_error *error) {
    int index = *cell ? rf_string_find_choice(cell, EASING_NAMES) : EASE_LINEAR;
    if (index < 0)
        return FAIL(error, RF_ERROR_UNKNOWN_NAME, "ease is '%.40s'; expected linear, in, out, in-out or step", cell);
    *easing = (enum easing)index;
    return true;
}

static bool read_keyframe(const struct camera_reader *reader, const struct csv_layout *layout,
                          const struct csv_row *row) {
    struct rf_error *error = reader->error;
    struct camera_path *path = reader->path;
    for (size_t i = layout->header_cell_count; i < row->cells.count; i++)
        if (*row->cells.items[i])
            return FAIL(error, RF_ERROR_SIZE_MISMATCH,
                        "the row has %zu cells, and the header %zu; quote numbers that have a decimal comma", i + 1,
                        layout->header_cell_count);
    float values[COLUMN_EASE];
    for (enum column column = 0; column < COLUMN_EASE; column++) {
        const char *cell = get_cell(layout, row, column);
        double number = NAN;
        if ((*cell || column < COLUMN_FOV) && !read_number(layout, cell, column, &number, error))
            return false;
        values[column] = (float)number;
    }
    const float *eye = values + COLUMN_EYE, *target = values + COLUMN_TARGET;
    mat4s rotation = rf_up_axis_get_rotation(reader->request->up_axis);
    struct camera_keyframe key = {
        .time = values[COLUMN_TIME],
        .params = {.eye = rf_mat4_transform_point(rotation, VEC3(eye[0], eye[1], eye[2])),
                   .target = rf_mat4_transform_point(rotation, VEC3(target[0], target[1], target[2])),
                   .fov = values[COLUMN_FOV],
                   .roll = values[COLUMN_ROLL],
                   .height = NAN}};
    if (!read_easing(get_cell(layout, row, COLUMN_EASE), &key.easing, error))
        return false;
    float previous_time = path->keyframes.count ? path->keyframes.items[path->keyframes.count - 1].time : -INFINITY;
    if (key.time <= previous_time)
        return FAIL(error, RF_ERROR_INVALID_ARGUMENT,
                    "time is %.7g after %.7g; sort the rows by time, without duplicates", (double)key.time,
                    (double)previous_time);
    if (glms_vec3_eqv(key.params.eye, key.params.target))
        return FAIL(error, RF_ERROR_INVALID_SCENE,
                    "the eye is at its target, so the view direction is undefined; move one of them");
    LIST_PUSH(path->keyframes, key);
    return true;
}

// The clip planes widen to cover the keyframes' targets.
static void complete_path(struct camera_path *path) {
    constexpr float near_fraction = 0.05F;
    constexpr float far_ratio = 2;
    struct camera_path defaults = rf_camera_path_get_default();
    LIST_FOR_EACH (key, path->keyframes) {
        float distance = glms_vec3_distance(key->params.eye, key->params.target);
        defaults.near = glm_min(defaults.near, near_fraction * distance);
        defaults.far = glm_max(defaults.far, far_ratio * distance);
    }
    float last_time = path->keyframes.items[path->keyframes.count - 1].time;
    path->near = isnan(path->near) ? defaults.near : path->near;
    path->far = isnan(path->far) ? defaults.far : path->far;
    if (isnan(path->duration))
        path->duration = last_time > 0 ? last_time : DEFAULT_PATH_SECONDS;
    rf_camera_path_find_unkeyed_components(path);
}

static void finish_row(struct csv_row *row) {
    rf_string_list_finish(&row->cells);
}

bool rf_csv_read_keyframes(struct camera_reader *reader) {
    [[gnu::cleanup(finish_row)]] struct csv_row row = {};
    struct csv_layout layout = find_header(rf_string_from_buffer(&reader->text), &row.cells);
    reader->line_number = layout.header_line_number;
    if (!check_header(reader, &layout, &row.cells))
        return rf_camera_reader_fail_at_line(reader);
    layout.decimal_mark = detect_decimal_mark(&layout);
    while (rf_csv_read_row(&layout.cursor, &row)) {
        reader->line_number = row.line_number;
        if (!read_keyframe(reader, &layout, &row))
            return rf_camera_reader_fail_at_line(reader);
    }
    if (!reader->path->keyframes.count) {
        rf_error_set(reader->error, RF_ERROR_EMPTY_INPUT, "no row follows the header");
        return rf_camera_reader_fail_at_line(reader);
    }
    complete_path(reader->path);
    return true;
}
