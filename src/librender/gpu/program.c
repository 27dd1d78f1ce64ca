#include "gpu/program.h"

#include <string.h>

#include "base/memory.h"

struct source_location {
    const char *file_name; // nullptr outside the user's files
    long line;
};

static struct source_location find_source_location(const struct program_desc *desc, long encoded_line) {
    for (const struct source_file_map *map = desc->file_maps; map < desc->file_maps + desc->file_map_count; map++) {
        long file_index = encoded_line / map->line_stride - map->first_file_index;
        if (file_index >= 0 && file_index < (long)map->files->count)
            return (struct source_location){.file_name = map->files->items[file_index],
                                            .line = encoded_line % map->line_stride};
    }
    return (struct source_location){};
}

// Drivers begin a log line with the source's number and the line number: "0:12(5): " or "0(12) : ".
static void append_log_line(struct byte_buffer *text, const struct program_desc *desc, const char *line, int length) {
    struct source_location location = find_source_location(desc, length > 2 ? strtol(line + 2, nullptr, 10) : 0);
    const char *message = memmem(line, (size_t)length, ": ", 2);
    if (location.file_name && message)
        rf_string_append_format(text, "%s:%ld%.*s", location.file_name, location.line, (int)(line + length - message),
                                message);
    else
        rf_string_append_format(text, "%s: %.*s",
                                desc->file_map_count ? desc->file_maps->files->items[0] : "a built-in shader failed",
                                length, line);
}

static void report_compile_errors(const char *log, const struct program_desc *desc, struct rf_error *error) {
    constexpr int max_line_count = 5;
    struct byte_buffer text = {};
    int line_count = 0;
    for (const char *line = log; *line && line_count < max_line_count; line += *line == '\n') {
        size_t length = strcspn(line, "\n");
        if (length && !memmem(line, length, "warning", strlen("warning"))) {
            rf_string_append_format(&text, "%s", line_count ? "\n" : "");
            append_log_line(&text, desc, line, (int)length);
            line_count++;
        }
        line += length;
    }
    rf_error_set(error, desc->file_map_count ? RF_ERROR_SHADER : RF_ERROR_DRIVER, "%s", rf_string_from_buffer(&text));
    LIST_FREE(text);
}

static GLuint compile_shader(GLenum stage, const char *source) {
    GLuint shader = glCreateShader(stage);
    glShaderSource(shader, 1, &source, nullptr);
    glCompileShader(shader);
    return shader;
}

void rf_program_warm_up_compiler(void) {
    glDeleteShader(compile_shader(GL_VERTEX_SHADER, ""));
}

struct info_log {
    char text[4096];
};

static bool attach_stage(GLuint program, GLenum stage, const char *source, struct info_log *log) {
    GLint is_compiled = GL_FALSE;
    GLuint shader = compile_shader(stage, source);
    glGetShaderiv(shader, GL_COMPILE_STATUS, &is_compiled);
    glGetShaderInfoLog(shader, sizeof log->text, nullptr, log->text);
    glAttachShader(program, shader);
    glDeleteShader(shader);
    return is_compiled;
}

static bool link_program(GLuint program, const struct program_desc *desc, struct info_log *log) {
    if (!attach_stage(program, GL_VERTEX_SHADER, desc->vertex_source, log))
        return false;
    if (!attach_stage(program, GL_FRAGMENT_SHADER, desc->fragment_source, log))
        return false;
    GLint is_linked = GL_FALSE;
    glLinkProgram(program);
    glGetProgramiv(program, GL_LINK_STATUS, &is_linked);
    glGetProgramInfoLog(program, sizeof log->text, nullptr, log->text);
    return is_linked;
}

// GL ignores the elements past the end of an array, and the samplers that the program lacks.
static void assign_texture_units(GLuint program, const struct sampler_assignment *sampler) {
    GLint *units = rf_memory_realloc(nullptr, (size_t)sampler->unit_count, sizeof *units);
    for (int i = 0; i < sampler->unit_count; i++)
        units[i] = sampler->first_unit + i;
    glUniform1iv(glGetUniformLocation(program, sampler->name), sampler->unit_count, units);
    free(units);
}

program_handle rf_program_create(struct program_desc desc, struct rf_error *error) {
    struct info_log log = {};
    GLuint program = glCreateProgram();
    bool is_linked = link_program(program, &desc, &log);
    free(desc.vertex_source);
    free(desc.fragment_source);
    if (!is_linked) {
        report_compile_errors(log.text, &desc, error);
        glDeleteProgram(program);
        return 0;
    }
    glUseProgram(program);
    for (size_t i = 0; i < desc.sampler_count; i++)
        assign_texture_units(program, &desc.samplers[i]);
    return program;
}

void rf_program_destroy(program_handle program) {
    glDeleteProgram(program);
}

void rf_program_make_current(program_handle program) {
    glUseProgram(program);
}

void rf_program_upload_uniform(GLint location, struct uniform_shape shape, int element_count, const void *values) {
    static const PFNGLUNIFORM1FVPROC floats[] = {glUniform1fv, glUniform2fv, glUniform3fv, glUniform4fv};
    static const PFNGLUNIFORM1IVPROC ints[] = {glUniform1iv, glUniform2iv, glUniform3iv, glUniform4iv};
    static const PFNGLUNIFORM1UIVPROC uints[] = {glUniform1uiv, glUniform2uiv, glUniform3uiv, glUniform4uiv};
    static const PFNGLUNIFORMMATRIX2FVPROC matrices[3][3] = {
        {glUniformMatrix2fv, glUniformMatrix2x3fv, glUniformMatrix2x4fv},
        {glUniformMatrix3x2fv, glUniformMatrix3fv, glUniformMatrix3x4fv},
        {glUniformMatrix4x2fv, glUniformMatrix4x3fv, glUniformMatrix4fv}};
    if (shape.column_count > 1)
        matrices[shape.column_count - 2][shape.row_count - 2](location, element_count, GL_FALSE, values);
    else if (shape.scalar_type == SCALAR_FLOAT)
        floats[shape.row_count - 1](location, element_count, values);
    else if (shape.scalar_type == SCALAR_UINT)
        uints[shape.row_count - 1](location, element_count, values);
    else
        ints[shape.row_count - 1](location, element_count, values);
}

void rf_program_set_uniform(program_handle program, const char *name, struct uniform_shape shape, int element_count,
                            const void *values) {
    rf_program_upload_uniform(glGetUniformLocation(program, name), shape, element_count, values);
}
