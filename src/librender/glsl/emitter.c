#include "glsl/emitter.h"

#include <string.h>

static constexpr int MAX_ZERO_INIT_DEPTH = 64;

struct emitter {
    const struct symbol_table *symbols;
    const char *const *renames;
    struct byte_buffer *output;
    int current_line;        // the encoded line of the last token; -1 before the first
    size_t definition_index; // of the last token of the body
    bool is_in_return;
};

// Precision becomes highp, because llvmpipe implements mediump as half precision on some CPUs only. texture3D is
// renamed because Mesa reserves it and WebGL does not.
static const char *get_renamed_token(const struct emitter *emitter, size_t index) {
    static const char *const common_renames[] = {
        "mediump", "highp", "lowp", "highp", "texture3D", "rf_texture3D", "texture3DLod", "rf_texture3DLod", nullptr};
    const char *const *lists[] = {emitter->renames, common_renames}, *text = emitter->symbols->tokens[index].text;
    for (size_t i = 0; i < ARRAY_SIZE(lists); i++)
        for (const char *const *pair = lists[i]; pair && *pair; pair += 2)
            if (strcmp(text, *pair) == 0)
                return pair[1];
    return text;
}

static void emit_token(struct emitter *emitter, size_t index) {
    constexpr int MAX_BLANK_LINES = 8;
    int line = emitter->symbols->tokens[index].line, line_delta = line - emitter->current_line;
    if (emitter->current_line < 0 || line_delta < 0 || line_delta > MAX_BLANK_LINES)
        rf_string_append_format(emitter->output, "\n#line %d\n", line);
    else
        rf_byte_buffer_append(emitter->output, line_delta ? "\n\n\n\n\n\n\n\n" : " ", (size_t)MAX(line_delta, 1));
    const char *text = get_renamed_token(emitter, index);
    rf_byte_buffer_append(emitter->output, text, strlen(text));
    emitter->current_line = line;
}

static void emit_span(struct emitter *emitter, struct span span) {
    for (size_t index = span.first; index < span.end; index++)
        emit_token(emitter, index);
}

// Emits statements that assign zero to the expression `lvalue`, which has the type of `variable`.
static void emit_zero_init(const struct emitter *emitter, const struct variable *variable, const char *lvalue,
                           int depth) {
    struct byte_buffer *text = emitter->output;
    char *element = variable->is_array ? rf_string_format("%s[rf_i%d]", lvalue, depth) : rf_string_duplicate(lvalue);
    if (variable->is_array) {
        rf_string_append_format(text, " for (int rf_i%d = 0; rf_i%d < int(", depth, depth);
        for (size_t index = variable->array_size.first; index < variable->array_size.end; index++)
            rf_string_append_format(text, " %s", get_renamed_token(emitter, index));
        rf_string_append_format(text, "); rf_i%d++)", depth);
    }
    rf_string_append_format(text, " {");
    if (variable->type_name && !strstr(variable->type_name, "sampler"))
        rf_string_append_format(text, " %s = %s(0);", element, variable->type_name);
    for (size_t i = variable->members.first;
         i < variable->members.end && depth < MAX_ZERO_INIT_DEPTH && text->count < MAX_EMITTED_SHADER_BYTES; i++) {
        const struct variable *member = &emitter->symbols->members.items[i];
        char *member_lvalue = rf_string_format("%s.%s", element, get_renamed_token(emitter, member->name_index));
        emit_zero_init(emitter, member, member_lvalue, depth + 1);
        free(member_lvalue);
    }
    rf_string_append_format(text, " }");
    free(element);
}

enum init_strategy : int {
    INIT_NONE,
    INIT_ZERO_INITIALIZER, // append "= T(0)" to the declarator
    INIT_ZERO_STATEMENTS,  // insert assignments; for a global, in rf_start()
    INIT_DEFERRED,         // move the initializer of a global to rf_start()
};

static enum init_strategy get_init_strategy(const struct variable *variable) {
    if (variable->storage != (variable->scope == SCOPE_PARAMETER ? STORAGE_OUT : STORAGE_NONE))
        return variable->storage == STORAGE_OUT ? INIT_ZERO_STATEMENTS : INIT_NONE;
    if (variable->initializer.end)
        return variable->scope == SCOPE_GLOBAL && !variable->is_array ? INIT_DEFERRED : INIT_NONE;
    if (variable->type_name && !variable->is_array && variable->scope != SCOPE_PARAMETER)
        return INIT_ZERO_INITIALIZER;
    return variable->scope == SCOPE_LOOP ? INIT_NONE : INIT_ZERO_STATEMENTS;
}

// Desktop GLSL converts a returned integer to float. Mesa's extension for GLSL ES converts only operands and arguments.
static void emit_converting_token(struct emitter *emitter, size_t index) {
    const struct symbol_table *symbols = emitter->symbols;
    while (symbols->definitions.items[emitter->definition_index].tokens.end <= index)
        emitter->definition_index++;
    if (emitter->is_in_return && *symbols->tokens[index].text == ';') {
        rf_string_append_format(emitter->output, ")");
        emitter->is_in_return = false;
    }
    emit_token(emitter, index);
    if (symbols->definitions.items[emitter->definition_index].is_float_function &&
        strcmp(symbols->tokens[index].text, "return") == 0) {
        rf_string_append_format(emitter->output, " 1.0 * (");
        emitter->is_in_return = true;
    }
}

// Relies on the variables being sorted by token index, and therefore also by insertion_index.
static void emit_body(struct emitter *emitter) {
    const struct symbol_table *symbols = emitter->symbols;
    const struct variable *variables = symbols->variables.items;
    for (size_t index = 0, declared_count = 0, initialized_count = 0; index < symbols->token_count; index++) {
        (symbols->is_desktop_glsl ? emit_converting_token : emit_token)(emitter, index);
        for (; declared_count < symbols->variables.count && variables[declared_count].declarator_last_index <= index;
             declared_count++)
            if (get_init_strategy(&variables[declared_count]) == INIT_ZERO_INITIALIZER)
                rf_string_append_format(emitter->output, " = %s(0)", variables[declared_count].type_name);
            else if (get_init_strategy(&variables[declared_count]) == INIT_DEFERRED)
                index = variables[declared_count].initializer.end - 1;
        for (; initialized_count < declared_count && variables[initialized_count].insertion_index <= index;
             initialized_count++)
            if (get_init_strategy(&variables[initialized_count]) == INIT_ZERO_STATEMENTS &&
                variables[initialized_count].scope != SCOPE_GLOBAL)
                emit_zero_init(emitter, &variables[initialized_count],
                               get_renamed_token(emitter, variables[initialized_count].name_index), 0);
    }
}

bool rf_glsl_emit_shader(const struct symbol_table *symbols, const char *const *renames, struct byte_buffer *text) {
    struct emitter emitter = {.symbols = symbols, .renames = renames, .output = text, .current_line = -1};
    emit_body(&emitter);
    rf_string_append_format(text, " void rf_start() {");
    LIST_FOR_EACH (variable, symbols->variables) {
        enum init_strategy strategy = variable->scope == SCOPE_GLOBAL ? get_init_strategy(variable) : INIT_NONE;
        if (strategy == INIT_ZERO_STATEMENTS)
            emit_zero_init(&emitter, variable, get_renamed_token(&emitter, variable->name_index), 0);
        if (strategy == INIT_DEFERRED) {
            emit_span(&emitter, (struct span){.first = variable->name_index, .end = variable->initializer.end});
            rf_string_append_format(text, ";");
        }
    }
    rf_string_append_format(text, " }\n");
    return text->count < MAX_EMITTED_SHADER_BYTES;
}

void rf_glsl_emit_definitions(const struct symbol_table *symbols, const bool *reached, struct byte_buffer *text) {
    struct emitter emitter = {.symbols = symbols, .output = text, .current_line = -1};
    for (size_t i = 0; i < symbols->definitions.count; i++)
        if (reached[i])
            emit_span(&emitter, symbols->definitions.items[i].tokens);
}
