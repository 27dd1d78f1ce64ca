#include "glsl/preprocessor.h"

#include <ctype.h>
#include <string.h>

#include "glsl/front_end.h"
#include "scene/input.h"

// Replaces a directive that glslang does not know. The pragma survives preprocessing only if the directive is active.
static constexpr char DIRECTIVE_PRAGMA[] = "#pragma rf_directive_";
// The root text includes sources[N] as "*N".
static constexpr char SOURCE_INDEX_PREFIX = '*';

// glslang rejects the empty argument of a macro that has one parameter, but accepts one that expands to nothing.
static constexpr char EMPTY_MACRO[] = "RF_EMPTY";

struct preprocessor {
    struct scene *scene;
    struct preprocessed_source *result;
    const struct shader_source *sources;
    const struct string_list *padded_macros; // whose empty argument lists get EMPTY_MACRO
    size_t total_bytes;
    struct rf_error *error;
    bool failed;
};

// If `line` starts with "#" and `keyword`, returns the text after them; otherwise nullptr.
static const char *match_directive(const char *line, const char *keyword) {
    line += strspn(line, " \t");
    if (*line != '#')
        return nullptr;
    line += 1 + strspn(line + 1, " \t");
    return strncmp(line, keyword, strlen(keyword)) == 0 ? line + strlen(keyword) : nullptr;
}

static bool is_extension_directive(const char *line) {
    const char *rest = match_directive(line, "i");
    return (rest && isupper((unsigned char)*rest)) || match_directive(line, "StrictCompatibility");
}

static bool is_identifier_character(char character) {
    return isalnum((unsigned char)character) || character == '_';
}

// Returns true if the parenthesis at `text[index]` opens an empty argument list of one of `macros`.
static bool is_empty_call(const char *text, size_t index, const struct string_list *macros) {
    size_t end = index;
    if (text[index] != '(' || text[index + 1 + strspn(text + index + 1, " \t\r\n")] != ')')
        return false;
    while (end && isblank((unsigned char)text[end - 1]))
        end--;
    size_t start = end;
    while (start && is_identifier_character(text[start - 1]))
        start--;
    char *name = rf_string_format("%.*s", (int)(end - start), text + start);
    bool is_listed = rf_string_list_contains(macros, name);
    free(name);
    return is_listed;
}

static void append_source_line(struct byte_buffer *output, const char *line, size_t length,
                               const struct string_list *padded_macros) {
    size_t start = 0;
    for (size_t i = 0; padded_macros->count && i < length; i++)
        if (is_empty_call(line, i, padded_macros)) {
            rf_string_append_format(output, "%.*s%s", (int)(i + 1 - start), line + start, EMPTY_MACRO);
            start = i + 1;
        }
    rf_byte_buffer_append(output, line + start, length - start);
}

static void parse_version(struct preprocessed_source *result, const char *operands) {
    char *profile = nullptr;
    result->declared_version = (int)strtol(operands, &profile, 10);
    result->declares_desktop_version =
        result->declared_version > 100 && strncmp(profile + strspn(profile, " \t"), "es", 2) != 0;
}

// Converts line endings to LF, and replaces directives with pragmas. Removes #version, which glslang accepts only on
// the first line of the root text. The caller frees the result.
static char *normalize_source(const struct preprocessor *preprocessor, const char *text, int file_index) {
    struct preprocessed_source *result = preprocessor->result;
    struct byte_buffer normalized = {};
    rf_string_append_format(&normalized, "%s", "");
    for (int line_number = 1; *text; line_number++) {
        text = rf_string_skip_bom(text); // on a later line too, after files were concatenated
        int length = (int)strcspn(text, "\r\n");
        const char *version = match_directive(text, "version");
        if (version) {
            parse_version(result, version);
        } else if (result->is_image_shader && is_extension_directive(text)) {
            const char *start = match_directive(text, "");
            rf_string_append_format(&normalized, "%s%zu", DIRECTIVE_PRAGMA, result->directives.count);
            LIST_PUSH(result->directives,
                      (struct directive){.text = rf_string_format("%.*s", (int)(text + length - start), start),
                                         .line = file_index * SOURCE_LINE_STRIDE + line_number});
            if (memmem(text, (size_t)length, "*/", 2)) // the line closes an enclosing comment
                rf_string_append_format(&normalized, " */");
        } else {
            append_source_line(&normalized, text, (size_t)length, preprocessor->padded_macros);
        }
        rf_string_append_format(&normalized, "\n");
        text += length + (strncmp(text + length, "\r\n", 2) == 0 ? 2 : text[length] != 0);
    }
    return (char *)normalized.items;
}

static bool read_source(struct preprocessor *preprocessor, struct shader_source source, struct byte_buffer *content) {
    if (source.text)
        rf_byte_buffer_append(content, source.text, strlen(source.text));
    else if (!rf_input_read_file(preprocessor->scene, source.name, content, preprocessor->error))
        return false;
    if (preprocessor->result->files.count == MAX_SHADER_FILES)
        return FAIL(preprocessor->error, RF_ERROR_LIMIT_EXCEEDED,
                    "%s: the shader has more than %d files; merge some of them", source.name, MAX_SHADER_FILES);
    preprocessor->total_bytes += content->count;
    if (preprocessor->total_bytes > MAX_SHADER_BYTES)
        return FAIL(preprocessor->error, RF_ERROR_LIMIT_EXCEEDED,
                    "%s: the shader has %zu bytes of source, and the limit is %zu MB; remove unused code", source.name,
                    preprocessor->total_bytes, MAX_SHADER_BYTES >> 20);
    if (strlen(rf_string_from_buffer(content)) != content->count)
        return FAIL(preprocessor->error, RF_ERROR_UNSUPPORTED_FORMAT, "%s contains a null byte; save it as UTF-8 text",
                    source.name);
    return true;
}

// Returns the normalized text, or nullptr on error. A file that was already included yields an empty line.
static const char *open_source(struct preprocessor *preprocessor, struct shader_source source, int *file_index) {
    struct string_list *files = &preprocessor->result->files;
    *file_index = preprocessor->result->first_file_index;
    if (rf_string_list_contains(files, source.name))
        return "\n";
    *file_index += (int)files->count;
    struct byte_buffer content = {};
    char *text = nullptr;
    preprocessor->failed = !read_source(preprocessor, source, &content);
    if (!preprocessor->failed) {
        rf_string_list_append(files, source.name);
        text = normalize_source(preprocessor, rf_string_from_buffer(&content), *file_index);
        LIST_PUSH(preprocessor->result->file_contents, text);
    }
    LIST_FREE(content);
    return text;
}

static const char *get_file_name(const struct preprocessed_source *result, long file_index) {
    size_t index = (size_t)(file_index - result->first_file_index);
    return index < result->files.count ? result->files.items[index] : nullptr;
}

static const char *resolve_include(void *context, int parent_index, const char *name, bool is_system, int *file_index) {
    struct preprocessor *preprocessor = context;
    const char *parent = get_file_name(preprocessor->result, parent_index);
    if (!parent)
        return *name == SOURCE_INDEX_PREFIX
                   ? open_source(preprocessor, preprocessor->sources[strtoul(name + 1, nullptr, 10)], file_index)
                   : nullptr;
    char *path = rf_input_resolve_path(is_system ? BUILT_IN_PREFIX : parent, name);
    const char *text = open_source(preprocessor, (struct shader_source){.name = path}, file_index);
    free(path);
    return text;
}

bool rf_preprocessed_source_fail_at_line(const struct preprocessed_source *source, int line, struct rf_error *error) {
    const char *file_name = get_file_name(source, line / SOURCE_LINE_STRIDE);
    if (file_name)
        rf_error_add_context(error, "%s:%d", file_name, line % SOURCE_LINE_STRIDE);
    else if (source->files.count)
        rf_error_add_context(error, "%s", source->files.items[0]);
    return false;
}

// Parses the first "ERROR: FILE:LINE: MESSAGE" of a glslang log. Returns the encoded line.
static int parse_first_error(const char *log, const char **message) {
    char *cursor = strstr(log, "ERROR: ");
    *message = cursor ? cursor + strlen("ERROR: ") : log;
    long file_index = strtol(*message, &cursor, 10);
    long line = *cursor == ':' ? strtol(cursor + 1, &cursor, 10) : 0;
    *message = cursor + strspn(cursor, ": ");
    return (int)CLAMP(CLAMP(file_index, 0, INT16_MAX) * SOURCE_LINE_STRIDE + line, 0, INT32_MAX);
}

bool rf_preprocessed_source_report_log(const struct preprocessed_source *source, const char *log,
                                       struct rf_error *error) {
    if (!log)
        return FAIL(error, RF_ERROR_OUT_OF_MEMORY, "out of memory while parsing a shader");
    const char *message = nullptr;
    int line = parse_first_error(log, &message);
    rf_error_set(error, RF_ERROR_SHADER, "error: %.*s", (int)strcspn(message, "\n"), message);
    return rf_preprocessed_source_fail_at_line(source, line, error);
}

static size_t get_token_length(const char *cursor) {
    size_t length = 1;
    if (isdigit((unsigned char)cursor[*cursor == '.'])) {
        bool is_hex = strncasecmp(cursor, "0x", 2) == 0;
        while (is_identifier_character(cursor[length]) || cursor[length] == '.' ||
               (!is_hex && cursor[length] && strchr("+-", cursor[length]) && strchr("eE", cursor[length - 1])))
            length++;
        return length;
    }
    while (is_identifier_character(*cursor) && is_identifier_character(cursor[length]))
        length++;
    // glslang's output has a space between adjacent operators, so a run of these characters is one token.
    return MAX(length, strspn(cursor, "+-*/%<>=!&|^"));
}

// Handles a directive in glslang's output. Returns the encoded line that follows it.
static int process_directive(struct preprocessed_source *result, const char *text, int line) {
    const char *line_operands = match_directive(text, "line");
    int length = (int)strcspn(text, "\n");
    if (line_operands) {
        char *rest = nullptr;
        long line_number = strtol(line_operands, &rest, 10);
        long file_index = strncmp(rest, " \"", 2) == 0 ? strtol(rest + 2, nullptr, 10) : line / SOURCE_LINE_STRIDE;
        return (int)((get_file_name(result, file_index) ? file_index : 0) * SOURCE_LINE_STRIDE +
                     CLAMP(line_number, 0, SOURCE_LINE_STRIDE - 1));
    }
    if (strncmp(text, DIRECTIVE_PRAGMA, strlen(DIRECTIVE_PRAGMA)) == 0) {
        size_t index = strtoul(text + strlen(DIRECTIVE_PRAGMA), nullptr, 10);
        if (index < result->directives.count)
            result->directives.items[index].is_active = true;
    } else if (match_directive(text, "extension") && !memmem(text, (size_t)length, "GL_GOOGLE", strlen("GL_GOOGLE"))) {
        rf_string_append_format(&result->extensions, "%.*s\n", length, text);
    }
    return line + 1;
}

static bool tokenize_source(struct preprocessed_source *result, const char *cursor, struct rf_error *error) {
    static const char bad_token[] = "<bad token>";
    char *storage = result->token_storage = rf_memory_realloc(nullptr, strlen(cursor) + 1, 2);
    for (int line = 1; *(cursor += strspn(cursor, " \t"));) {
        if (*cursor == '#' || *cursor == '\n') {
            line = *cursor == '#' ? process_directive(result, cursor, line) : line + 1;
            cursor += strcspn(cursor, "\n");
            cursor += *cursor == '\n';
            continue;
        }
        if (strncmp(cursor, bad_token, strlen(bad_token)) == 0) {
            rf_error_set(error, RF_ERROR_SHADER, "%s", NON_ASCII_HINT);
            return rf_preprocessed_source_fail_at_line(result, line, error);
        }
        if (result->tokens.count == MAX_SHADER_BYTES) {
            rf_error_set(error, RF_ERROR_LIMIT_EXCEEDED,
                         "the shader expands to more than %zu tokens; simplify its macros", MAX_SHADER_BYTES);
            return rf_preprocessed_source_fail_at_line(result, line, error);
        }
        size_t length = get_token_length(cursor);
        memcpy(storage, cursor, length);
        storage[length] = 0;
        LIST_PUSH(result->tokens, (struct token){.text = storage, .line = line});
        storage += length + 1;
        cursor += length;
    }
    LIST_PUSH(result->tokens, (struct token){.text = ""});
    result->tokens.count--;
    return true;
}

static void report_failure(const struct preprocessor *preprocessor, const char *log) {
    if (!preprocessor->failed || !log) {
        rf_preprocessed_source_report_log(preprocessor->result, log, preprocessor->error);
        return;
    }
    // open_source has set the error. Add the location of the #include, unless that is in the root text.
    const char *message = nullptr;
    int line = parse_first_error(log, &message);
    if (line >= SOURCE_LINE_STRIDE)
        rf_preprocessed_source_fail_at_line(preprocessor->result, line, preprocessor->error);
}

// Sets `*output` as rf_front_end_preprocess_source does.
static bool run_front_end(struct preprocessor *preprocessor, size_t source_count, char **output) {
    const struct preprocessed_source *result = preprocessor->result;
    struct byte_buffer root_text = {};
    rf_string_append_format(&root_text, "#define %s\n", EMPTY_MACRO);
    if (result->is_image_shader)
        rf_string_append_format(&root_text, "#define HW_PERFORMANCE 1\n");
    if (result->defined_macro)
        rf_string_append_format(&root_text, "#define %s\n", result->defined_macro);
    for (size_t i = 0; i < source_count; i++)
        rf_string_append_format(&root_text, "#include \"%c%zu\"\n", SOURCE_INDEX_PREFIX, i);
    bool ok = rf_front_end_preprocess_source(
        rf_string_from_buffer(&root_text), result->version,
        (struct front_end_includer){.read_include = resolve_include, .context = preprocessor}, output);
    LIST_FREE(root_text);
    return ok;
}

// Returns true if glslang's `log` misses an argument of a macro that is new to `macros`, and appends that.
static bool add_padded_macro(struct string_list *macros, const char *log) {
    static constexpr char MESSAGE[] = "Too few args in Macro ";
    const char *match = log ? strstr(log, MESSAGE) : nullptr;
    if (!match)
        return false;
    char *name = rf_string_format("%.*s", (int)get_token_length(match + strlen(MESSAGE)), match + strlen(MESSAGE));
    bool is_new = !rf_string_list_contains(macros, name);
    if (is_new)
        rf_string_list_append(macros, name);
    free(name);
    return is_new;
}

bool rf_preprocess_sources(struct scene *scene, struct preprocessed_source *result, const struct shader_source *sources,
                           size_t source_count, struct rf_error *error) {
    [[gnu::cleanup(rf_string_list_finish)]] struct string_list padded_macros = {};
    const struct preprocessed_source inputs = *result;
    struct preprocessor preprocessor = {
        .scene = scene, .result = result, .sources = sources, .padded_macros = &padded_macros, .error = error};
    char *output = nullptr;
    bool ok = run_front_end(&preprocessor, source_count, &output);
    while (!ok && !preprocessor.failed && add_padded_macro(&padded_macros, output)) {
        free(output);
        rf_preprocessed_source_finish(result);
        *result = inputs;
        preprocessor.total_bytes = 0;
        ok = run_front_end(&preprocessor, source_count, &output);
    }
    if (ok)
        ok = tokenize_source(result, output, error);
    else
        report_failure(&preprocessor, output);
    free(output);
    return ok;
}

void rf_preprocessed_source_finish(struct preprocessed_source *source) {
    LIST_FOR_EACH (directive, source->directives)
        free(directive->text);
    LIST_FREE(source->directives);
    LIST_FREE(source->tokens);
    LIST_FREE(source->extensions);
    rf_string_list_finish(&source->files);
    rf_string_list_finish(&source->file_contents);
    free(source->token_storage);
}
