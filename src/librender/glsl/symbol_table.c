#include "glsl/symbol_table.h"

#include <ctype.h>
#include <string.h>

static constexpr int MAX_STRUCT_DEPTH = 16; // of nested struct definitions

static const char *get_token_text(const struct symbol_table *symbols, size_t index) {
    return symbols->tokens[MIN(index, symbols->token_count)].text;
}

static bool token_equals(const struct symbol_table *symbols, size_t index, const char *text) {
    return strcmp(get_token_text(symbols, index), text) == 0;
}

static bool is_identifier(const struct symbol_table *symbols, size_t index) {
    return isalpha((unsigned char)*get_token_text(symbols, index)) || *get_token_text(symbols, index) == '_';
}

static int match_keyword(const struct symbol_table *symbols, size_t index, const char *const *choices) {
    for (int i = 0; choices[i]; i++)
        if (token_equals(symbols, index, choices[i]))
            return i;
    return -1;
}

// Returns the first token from `index` on that is one of `delimiters` outside all brackets, or is an unmatched closing
// bracket.
static size_t find_delimiter(const struct symbol_table *symbols, size_t index, const char *delimiters) {
    for (int depth = 0; index < symbols->token_count; index++) {
        char first = *get_token_text(symbols, index);
        if (!depth && strchr(delimiters, first))
            break;
        depth += (strchr("([{", first) != nullptr) - (strchr(")]}", first) != nullptr);
        if (depth < 0)
            break;
    }
    return index;
}

static size_t skip_brackets(const struct symbol_table *symbols, size_t open_index) {
    return find_delimiter(symbols, open_index + 1, "") + 1;
}

static bool is_builtin_type(const char *text) {
    text += *text && strchr("biu", *text) && (strncmp(text + 1, "vec", 3) == 0 || strncmp(text + 1, "sampler", 7) == 0);
    bool has_dimension =
        (strncmp(text, "vec", 3) == 0 || strncmp(text, "mat", 3) == 0) && text[3] >= '2' && text[3] <= '4';
    if (has_dimension)
        return !text[4] || (*text == 'm' && text[4] == 'x' && text[5] >= '2' && text[5] <= '4' && !text[6]);
    static const char *const other_types[] = {"void",           "float",          "int",       "uint",
                                              "bool",           "sampler2D",      "sampler3D", "samplerCube",
                                              "sampler2DArray", "sampler2DShadow"};
    for (size_t i = 0; i < ARRAY_SIZE(other_types); i++)
        if (strcmp(text, other_types[i]) == 0)
            return true;
    return false;
}

static void add_global(struct symbol_table *symbols, const char *name) {
    if (!json_object_get(symbols->globals, name))
        json_object_set_new(symbols->globals, name, json_array());
    json_array_append_new(json_object_get(symbols->globals, name),
                          json_integer((json_int_t)symbols->definitions.count));
}

static size_t parse_qualifiers(const struct symbol_table *symbols, size_t index, struct variable *variable) {
    static const char *const qualifiers[] = {"const",    "uniform",   "in",      "out",  "varying", "attribute",
                                             "inout",    "highp",     "mediump", "lowp", "flat",    "smooth",
                                             "centroid", "invariant", "layout",  nullptr};
    static const enum storage_qualifier storages[] = {STORAGE_CONST, STORAGE_UNIFORM, STORAGE_IN, STORAGE_OUT,
                                                      STORAGE_IN,    STORAGE_IN,      STORAGE_IN};
    for (int qualifier; (qualifier = match_keyword(symbols, index, qualifiers)) >= 0;) {
        variable->storage = (size_t)qualifier < ARRAY_SIZE(storages) ? storages[qualifier] : variable->storage;
        index = token_equals(symbols, index, "layout") ? skip_brackets(symbols, index + 1) : index + 1;
    }
    return index;
}

static size_t parse_array_size(const struct symbol_table *symbols, size_t index, struct variable *variable) {
    if (!token_equals(symbols, index, "["))
        return index;
    variable->is_array = true;
    variable->array_size = (struct span){.first = index + 1, .end = skip_brackets(symbols, index) - 1};
    return variable->array_size.end + 1;
}

static size_t parse_declaration(struct symbol_table *symbols, size_t index, struct variable variable, int depth);

// `index` is the `struct` keyword. Returns the token after the closing brace.
static size_t parse_struct(struct symbol_table *symbols, size_t index, struct variable *variable, int depth) {
    size_t open_index = index + 1 + is_identifier(symbols, index + 1), end = skip_brackets(symbols, open_index),
           first = symbols->members.count;
    for (size_t member = open_index + 1; member + 1 < end && depth < MAX_STRUCT_DEPTH;
         member = find_delimiter(symbols, member, ";") + 1)
        parse_declaration(symbols, member, (struct variable){.scope = SCOPE_MEMBER}, depth + 1);
    variable->members = (struct span){.first = first, .end = symbols->members.count};
    if (is_identifier(symbols, index + 1))
        json_object_set_new(symbols->structs, get_token_text(symbols, index + 1),
                            json_pack("[I, I]", (json_int_t)first, (json_int_t)variable->members.end));
    if (is_identifier(symbols, index + 1) && variable->scope == SCOPE_GLOBAL)
        add_global(symbols, get_token_text(symbols, index + 1));
    return end;
}

// Returns the token after the type, or 0 if no type starts at `index`.
static size_t parse_type(struct symbol_table *symbols, size_t index, struct variable *variable, int depth) {
    index = parse_qualifiers(symbols, index, variable);
    json_int_t first = 0, end = 0;
    if (token_equals(symbols, index, "struct"))
        return parse_array_size(symbols, parse_struct(symbols, index, variable, depth), variable);
    if (is_builtin_type(get_token_text(symbols, index)))
        variable->type_name = get_token_text(symbols, index);
    else if (json_unpack(json_object_get(symbols->structs, get_token_text(symbols, index)), "[I, I]", &first, &end) ==
             0)
        variable->members = (struct span){.first = (size_t)first, .end = (size_t)end};
    else if (!is_identifier(symbols, index) || !is_identifier(symbols, index + 1) || variable->scope == SCOPE_LOCAL ||
             variable->scope == SCOPE_LOOP)
        return 0;
    // In the remaining case, two adjacent identifiers declare a variable of one of the renderer's structs.
    return parse_array_size(symbols, index + 1, variable);
}

// Returns the token after the last declarator; for a function, its name; and `index` if no declaration starts there.
static size_t parse_declaration(struct symbol_table *symbols, size_t index, struct variable variable, int depth) {
    size_t next = parse_type(symbols, index, &variable, depth);
    if (!next || token_equals(symbols, next + 1, "("))
        return next && is_identifier(symbols, next) ? next : index;
    if (variable.scope != SCOPE_PARAMETER)
        variable.insertion_index = find_delimiter(symbols, next, ";");
    for (bool has_more = true; has_more && is_identifier(symbols, next); next += has_more) {
        struct variable declarator = variable;
        declarator.name_index = next;
        next = parse_array_size(symbols, next + 1, &declarator);
        declarator.declarator_last_index = next - 1;
        if (token_equals(symbols, next, "=")) {
            declarator.initializer = (struct span){.first = next + 1, .end = find_delimiter(symbols, next, ",;")};
            next = declarator.initializer.end;
        }
        if (declarator.scope == SCOPE_MEMBER)
            LIST_PUSH(symbols->members, declarator);
        else if (next < symbols->token_count)
            LIST_PUSH(symbols->variables, declarator);
        if (declarator.scope == SCOPE_GLOBAL)
            add_global(symbols, get_token_text(symbols, declarator.name_index));
        has_more = token_equals(symbols, next, ",") && declarator.scope != SCOPE_PARAMETER;
    }
    return next;
}

// Returns the token after the function. A prototype defines no global.
static size_t parse_function(struct symbol_table *symbols, size_t name) {
    size_t body = skip_brackets(symbols, name + 1);
    if (!token_equals(symbols, body, "{"))
        return body + token_equals(symbols, body, ";");
    size_t end = skip_brackets(symbols, body);
    add_global(symbols, get_token_text(symbols, name));
    for (size_t index = name + 2; index + 1 < body; index = find_delimiter(symbols, index, ",") + 1)
        parse_declaration(symbols, index, (struct variable){.scope = SCOPE_PARAMETER, .insertion_index = body}, 0);
    for (size_t index = body + 1; index < MIN(end, symbols->token_count); index++) {
        bool is_loop_initializer = token_equals(symbols, index - 1, "(") && token_equals(symbols, index - 2, "for");
        if (is_loop_initializer || strchr("{};:", *get_token_text(symbols, index - 1)))
            index = parse_declaration(symbols, index,
                                      (struct variable){.scope = is_loop_initializer ? SCOPE_LOOP : SCOPE_LOCAL}, 0);
    }
    return end;
}

void rf_symbol_table_init(struct symbol_table *symbols, const struct preprocessed_source *source) {
    static const char *const float_types[] = {"float", "vec2", "vec3", "vec4", nullptr};
    *symbols = (struct symbol_table){.tokens = source->tokens.items,
                                     .token_count = source->tokens.count,
                                     .is_desktop_glsl = source->declares_desktop_version && source->is_image_shader,
                                     .globals = json_object(),
                                     .structs = json_object()};
    for (size_t index = 0, end = 0; index < symbols->token_count; index = end) {
        struct variable head = {};
        size_t type_index = parse_qualifiers(symbols, index, &head);
        bool is_float_function =
            match_keyword(symbols, type_index, float_types) >= 0 && token_equals(symbols, type_index + 2, "(");
        size_t next = parse_declaration(symbols, index, (struct variable){.scope = SCOPE_GLOBAL}, 0);
        end = next > index && is_identifier(symbols, next) && token_equals(symbols, next + 1, "(")
                  ? parse_function(symbols, next)
                  : find_delimiter(symbols, next, ";") + 1;
        end = MIN(end, symbols->token_count);
        LIST_PUSH(symbols->definitions, (struct definition){.tokens = {.first = index, .end = end},
                                                            .is_uniform = head.storage == STORAGE_UNIFORM,
                                                            .is_float_function = is_float_function});
    }
}

void rf_symbol_table_finish(struct symbol_table *symbols) {
    LIST_FREE(symbols->variables);
    LIST_FREE(symbols->members);
    LIST_FREE(symbols->definitions);
    json_decref(symbols->globals);
    json_decref(symbols->structs);
}

// The names that a definition declares do not count as references. Otherwise, using `a` of `uniform float a, b;` would
// also mark `b` as used.
static bool defines_name(const struct symbol_table *symbols, size_t definition_index, const char *name) {
    size_t i = 0;
    json_t *element = nullptr;
    json_array_foreach (json_object_get(symbols->globals, name), i, element)
        if ((size_t)json_integer_value(element) == definition_index)
            return true;
    return false;
}

void rf_symbol_table_mark_reachable(const struct symbol_table *symbols, size_t definition_index, bool *reached,
                                    json_t *names) {
    LIST(size_t) pending = {};
    for (LIST_PUSH(pending, definition_index); pending.count;) {
        size_t current = pending.items[--pending.count], i = 0;
        struct span span = reached[current] ? (struct span){} : symbols->definitions.items[current].tokens;
        json_t *element = nullptr;
        reached[current] = true;
        for (size_t index = span.first; index < span.end; index++) {
            const char *name = get_token_text(symbols, index);
            if (!is_identifier(symbols, index) || (index && token_equals(symbols, index - 1, ".")) ||
                json_object_get(names, name) ||
                (defines_name(symbols, current, name) && !token_equals(symbols, index + 1, "(")))
                continue;
            json_object_set_new(names, name, json_true());
            json_array_foreach (json_object_get(symbols->globals, name), i, element)
                LIST_PUSH(pending, (size_t)json_integer_value(element));
        }
    }
    LIST_FREE(pending);
}

bool rf_symbol_table_has_multi_argument_call(const struct symbol_table *symbols, const char *function_name) {
    for (size_t index = 0; index < symbols->token_count; index++)
        if (token_equals(symbols, index, function_name) && token_equals(symbols, index + 1, "(") &&
            token_equals(symbols, find_delimiter(symbols, index + 2, ","), ","))
            return true;
    return false;
}
