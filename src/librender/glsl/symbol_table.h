// The variables, structs and functions of preprocessed GLSL. The parser is tolerant: it skips what it does not
// recognize, and leaves syntax errors to the driver.
#pragma once

#include "base/json.h"
#include "glsl/preprocessor.h"

// The half-open range of indices [first, end). A zeroed span means "absent".
struct span {
    size_t first, end;
};

enum storage_qualifier : int { STORAGE_NONE, STORAGE_CONST, STORAGE_UNIFORM, STORAGE_IN, STORAGE_OUT };
enum variable_scope : int { SCOPE_GLOBAL, SCOPE_LOCAL, SCOPE_LOOP, SCOPE_PARAMETER, SCOPE_MEMBER };

// Indices and spans refer to tokens, except `members`.
struct variable {
    enum storage_qualifier storage;
    enum variable_scope scope;
    const char *type_name; // of a built-in type; nullptr for a struct
    struct span members;   // for a struct, in symbol_table.members
    size_t name_index;
    size_t declarator_last_index; // the last token before any initializer
    bool is_array;
    struct span array_size, initializer;
    size_t insertion_index; // the token after which a statement that assigns the variable can be inserted
};

// A function or a declaration at global scope.
struct definition {
    struct span tokens;
    bool is_uniform;
    bool is_float_function; // returns a float or a vector of floats
};

struct symbol_table {
    const struct token *tokens; // borrowed from the preprocessed source
    size_t token_count;
    bool is_desktop_glsl;
    LIST(struct variable) variables, members;
    LIST(struct definition) definitions;
    json_t *globals; // maps each global name to an array of indices into `definitions`
    json_t *structs; // maps each struct name to [first, end] in `members`
};

// `source` must outlive the table.
void rf_symbol_table_init(struct symbol_table *symbols, const struct preprocessed_source *source);
void rf_symbol_table_finish(struct symbol_table *symbols);
// Returns true if `function_name` is called anywhere with more than one argument.
bool rf_symbol_table_has_multi_argument_call(const struct symbol_table *symbols, const char *function_name);
// Sets `reached`, which has an element for each definition, for this definition and all that it references
// transitively. Adds the referenced identifiers to the keys of `names`.
void rf_symbol_table_mark_reachable(const struct symbol_table *symbols, size_t definition_index, bool *reached,
                                    json_t *names);
