// Zero-terminated UTF-8 strings, string lists, and "did you mean" suggestions. The caller frees every returned string,
// except that of rf_string_trim. Numbers use the thread's locale, which is "C" inside rf_memory_run_guarded.
#pragma once

#include "base/error.h"
#include "base/memory.h"

// The remedy for a syntax error in source code that has non-ASCII bytes.
#define NON_ASCII_HINT "look for a curly quote, a no-break space or another character that is not ASCII"

struct string_list {
    char **items; // owned
    size_t count, capacity;
};

[[nodiscard, gnu::returns_nonnull]] char *rf_string_duplicate(const char *text);
[[nodiscard, gnu::returns_nonnull]] char *rf_string_format(const char *format, ...) PRINTF_LIKE(1);
void rf_string_append_format(struct byte_buffer *text, const char *format, ...) PRINTF_LIKE(2);
// Appends `argument`, quoted for a POSIX shell if necessary, after a space unless `text` is empty.
void rf_string_append_shell_argument(struct byte_buffer *text, const char *argument);
// Returns the buffer as a borrowed string, or "" if it is empty.
const char *rf_string_from_buffer(const struct byte_buffer *text);
// Returns `text` after its UTF-8 byte order mark, if it has one.
const char *rf_string_skip_bom(const char *text);
void rf_string_remove_bom(struct byte_buffer *text);
// Converts to lowercase in any script. Invalid UTF-8 bytes are kept.
[[nodiscard]] char *rf_string_fold_case(const char *text);
// Transliterates precomposed and combining accents to ASCII. Returns an unchanged copy if a character has no
// transliteration.
[[nodiscard]] char *rf_string_remove_accents(const char *text);
// Returns a copy of valid UTF-8. Converts any other text from Windows-1252, which includes Latin-1.
[[nodiscard]] char *rf_string_convert_legacy_text(const char *text);
// Removes surrounding whitespace and then a pair of double quotes, in place. Returns `text`.
char *rf_string_trim(char *text);
void rf_string_replace_char(char *text, char old_char, char new_char);
// Returns true if all of `text` is one finite number.
bool rf_string_parse_number(const char *text, double *number);
// Fails with RF_ERROR_INVALID_ARGUMENT if `text` is not a finite number, or has a fraction and `is_integer` is set, and
// with RF_ERROR_OUT_OF_RANGE outside [min, max]. The message omits `text`: the caller adds it as context.
[[nodiscard]] bool rf_string_parse_number_in_range(const char *text, double min, double max, bool is_integer,
                                                   double *number, struct rf_error *error);
// Parses exactly `count` non-negative integers that are delimited by `separator`, which matches in either letter case.
[[nodiscard]] bool rf_string_parse_integers(const char *text, char separator, int count, int *numbers);
// Returns the index of `text` in the nullptr-terminated `choices`, ignoring case, or -1.
int rf_string_find_choice(const char *text, const char *const *choices);

void rf_string_list_append(struct string_list *list, const char *text);
bool rf_string_list_contains(const struct string_list *list, const char *text);
// Returns the index of the item that matches `name` exactly, or else ignoring case, or else as a 1-based index.
// Returns SIZE_MAX if none matches.
size_t rf_string_list_resolve_index(const struct string_list *list, const char *name);
// Returns the items as a nullptr-terminated array, which is valid until the list changes.
char *const *rf_string_list_get_argv(struct string_list *list);
// Sorts in natural order: "a2" precedes "a10".
void rf_string_list_sort(struct string_list *list);
void rf_string_list_finish(struct string_list *list);

// Collects the valid names for a message about an unknown one. Set `unknown_name`, and zero the other fields.
struct suggestion {
    const char *unknown_name;
    size_t best_distance, candidate_count;
    char best_match[128], candidates[640], message[800];
};

void rf_suggestion_add_candidate(struct suggestion *suggestion, const char *name);
void rf_suggestion_add_candidates(struct suggestion *suggestion, const char *const *names);
// Returns "did you mean 'x'?" if a candidate has a small edit distance, and otherwise lists the candidates.
// The string is valid as long as `suggestion` is.
const char *rf_suggestion_format_message(struct suggestion *suggestion);
