#include "base/string_utils.h"

#include <ctype.h>
#include <iconv.h>
#include <limits.h>
#include <locale.h>
#include <math.h>
#include <pthread.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <strings.h>
#include <wchar.h>
#include <wctype.h>

char *rf_string_duplicate(const char *text) {
    return rf_memory_duplicate(text, strlen(text) + 1, 1);
}

[[gnu::format(printf, 2, 0)]] static void append_vformat(struct byte_buffer *text, const char *format,
                                                         va_list arguments) {
    va_list arguments_copy;
    va_copy(arguments_copy, arguments);
    LIST_RESERVE(*text, text->count + 1);
    size_t spare_size = text->capacity - text->count;
    size_t length = (size_t)vsnprintf((char *)text->items + text->count, spare_size, format, arguments_copy);
    va_end(arguments_copy);
    if (length >= spare_size) {
        LIST_RESERVE(*text, text->count + length + 1);
        vsnprintf((char *)text->items + text->count, length + 1, format, arguments);
    }
    text->count += length;
}

char *rf_string_format(const char *format, ...) {
    struct byte_buffer text = {};
    va_list arguments;
    va_start(arguments, format);
    append_vformat(&text, format, arguments);
    va_end(arguments);
    return (char *)text.items;
}

void rf_string_append_format(struct byte_buffer *text, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    append_vformat(text, format, arguments);
    va_end(arguments);
}

static bool needs_shell_quotes(const char *argument) {
    for (const char *cursor = argument; *cursor; cursor++)
        if (!isalnum((unsigned char)*cursor) && !strchr("-_./=,:+", *cursor))
            return true;
    return !*argument;
}

void rf_string_append_shell_argument(struct byte_buffer *text, const char *argument) {
    const char *quote = needs_shell_quotes(argument) ? "'" : "";
    rf_string_append_format(text, "%s%s", text->count ? " " : "", quote);
    for (const char *cursor = argument; *cursor; cursor++)
        rf_byte_buffer_append(text, *cursor == '\'' ? "'\\''" : cursor, *cursor == '\'' ? 4 : 1);
    rf_string_append_format(text, "%s", quote);
}

const char *rf_string_from_buffer(const struct byte_buffer *text) {
    return text->count ? (const char *)text->items : "";
}

const char *rf_string_skip_bom(const char *text) {
    return strncmp(text, "\xEF\xBB\xBF", 3) == 0 ? text + 3 : text;
}

static locale_t utf8_locale; // written once, by load_utf8_locale; nullptr if the system lacks C.UTF-8

static void load_utf8_locale(void) {
    utf8_locale = newlocale(LC_CTYPE_MASK, "C.UTF-8", nullptr);
}

// Switches this thread to C.UTF-8, and returns its previous locale.
static locale_t use_utf8_locale(void) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, load_utf8_locale);
    return uselocale(utf8_locale);
}

// Returns nullptr if `text` is invalid in `source_encoding`, or if an encoding is not installed.
static char *convert_encoding(const char *text, const char *source_encoding, const char *target_encoding) {
    constexpr size_t MAX_EXPANSION = 4; // transliteration spells out some symbols
    size_t input_size = strlen(text), output_size = MAX_EXPANSION * input_size;
    char *converted = rf_memory_alloc_zeroed(output_size + 1, 1), *output = converted, *input = (char *)text;
    locale_t previous_locale = use_utf8_locale();
    iconv_t converter = iconv_open(target_encoding, source_encoding);
    size_t status = iconv(converter, &input, &input_size, &output, &output_size);
    iconv_close(converter);
    uselocale(previous_locale);
    if (status != (size_t)-1)
        return converted;
    free(converted);
    return nullptr;
}

char *rf_string_remove_accents(const char *text) {
    char *ascii = convert_encoding(text, "UTF-8", "ASCII//TRANSLIT");
    if (ascii && !strchr(ascii, '?'))
        return ascii;
    free(ascii);
    return rf_string_duplicate(text);
}

char *rf_string_convert_legacy_text(const char *text) {
    static const char *const encodings[] = {"UTF-8", "WINDOWS-1252", "ISO-8859-1"};
    char *utf8 = nullptr;
    for (size_t i = 0; !utf8 && i < ARRAY_SIZE(encodings); i++)
        utf8 = convert_encoding(text, encodings[i], "UTF-8");
    return utf8 ? utf8 : rf_string_duplicate(text);
}

char *rf_string_trim(char *text) {
    static const char whitespace[] = " \t\r\n";
    size_t start = strspn(text, whitespace), end = strlen(text);
    while (end > start && strchr(whitespace, text[end - 1]))
        end--;
    size_t quote_length = end - start >= 2 && text[start] == '"' && text[end - 1] == '"';
    memmove(text, text + start + quote_length, end - start - 2 * quote_length);
    text[end - start - 2 * quote_length] = 0;
    return text;
}

void rf_string_replace_char(char *text, char old_char, char new_char) {
    for (; (text = strchr(text, old_char)); text++)
        *text = new_char;
}

bool rf_string_parse_number(const char *text, double *number) {
    char *end = nullptr;
    *number = strtod(text, &end);
    return end != text && !*end && isfinite(*number);
}

bool rf_string_parse_number_in_range(const char *text, double min, double max, bool is_integer, double *number,
                                     struct rf_error *error) {
    constexpr double MAX_INTEGER = 1e15;
    enum rf_error_code code = RF_ERROR_OUT_OF_RANGE;
    if (!rf_string_parse_number(text, number) || (is_integer && *number != floor(*number)))
        code = RF_ERROR_INVALID_ARGUMENT;
    else if (*number >= min && *number <= max && (!is_integer || fabs(*number) <= MAX_INTEGER))
        return true;
    return FAIL(error, code, "expected %s from %.10g to %.10g", is_integer ? "an integer" : "a number", min, max);
}

bool rf_string_parse_integers(const char *text, char separator, int count, int *numbers) {
    for (int i = 0; i < count; i++) {
        char *end = nullptr;
        long number = strtol(text, &end, 10);
        if (end == text || number < 0 || number > INT_MAX / 2)
            return false;
        if (tolower((unsigned char)*end) != (i + 1 < count ? separator : 0))
            return false;
        numbers[i] = (int)number;
        text = end + 1;
    }
    return true;
}

int rf_string_find_choice(const char *text, const char *const *choices) {
    for (int i = 0; choices[i]; i++)
        if (strcasecmp(text, choices[i]) == 0)
            return i;
    return -1;
}

void rf_string_list_append(struct string_list *list, const char *text) {
    LIST_PUSH(*list, rf_string_duplicate(text));
}

bool rf_string_list_contains(const struct string_list *list, const char *text) {
    LIST_FOR_EACH (item, *list)
        if (strcmp(*item, text) == 0)
            return true;
    return false;
}

size_t rf_string_list_resolve_index(const struct string_list *list, const char *name) {
    for (int ignore_case = 0; ignore_case < 2; ignore_case++)
        for (size_t i = 0; i < list->count; i++)
            if ((ignore_case ? strcasecmp : strcmp)(list->items[i], name) == 0)
                return i;
    double number = 0;
    if (!rf_string_parse_number_in_range(name, 1, (double)list->count, true, &number, &(struct rf_error){}))
        return SIZE_MAX;
    return (size_t)number - 1;
}

char *const *rf_string_list_get_argv(struct string_list *list) {
    LIST_PUSH(*list, nullptr);
    list->count--;
    return list->items;
}

static int compare_natural_order(const void *a, const void *b) {
    return strverscmp(*(char *const *)a, *(char *const *)b);
}

void rf_string_list_sort(struct string_list *list) {
    LIST_SORT(*list, compare_natural_order);
}

void rf_string_list_finish(struct string_list *list) {
    LIST_FOR_EACH (item, *list)
        free(*item);
    LIST_FREE(*list);
}

// Returns the case-insensitive Damerau-Levenshtein distance between the first MAX_LENGTH bytes of `a` and `b`.
static size_t compute_edit_distance(const char *a, const char *b) {
    constexpr size_t MAX_LENGTH = 48;
    size_t a_length = strnlen(a, MAX_LENGTH), b_length = strnlen(b, MAX_LENGTH),
           cost[MAX_LENGTH + 1][MAX_LENGTH + 1] = {{}};
    for (size_t i = 0; i <= a_length; i++)
        for (size_t j = 0; j <= b_length; j++) {
            size_t min_cost = i + j;
            if (i && j) {
                min_cost = cost[i - 1][j - 1] + (tolower((unsigned char)a[i - 1]) != tolower((unsigned char)b[j - 1]));
                min_cost = MIN(min_cost, 1 + MIN(cost[i - 1][j], cost[i][j - 1]));
            }
            if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1])
                min_cost = MIN(min_cost, cost[i - 2][j - 2] + 1);
            cost[i][j] = min_cost;
        }
    return cost[a_length][b_length];
}

void rf_suggestion_add_candidate(struct suggestion *suggestion, const char *name) {
    size_t distance = compute_edit_distance(suggestion->unknown_name, name), length = strlen(suggestion->candidates);
    if (!suggestion->candidate_count++ || distance < suggestion->best_distance) {
        suggestion->best_distance = distance;
        snprintf(suggestion->best_match, sizeof suggestion->best_match, "%s", name);
    }
    snprintf(suggestion->candidates + length, sizeof suggestion->candidates - length, "%s%s", length ? ", " : "", name);
}

void rf_suggestion_add_candidates(struct suggestion *suggestion, const char *const *names) {
    for (; *names; names++)
        rf_suggestion_add_candidate(suggestion, *names);
}

const char *rf_suggestion_format_message(struct suggestion *suggestion) {
    constexpr size_t MAX_LISTED_CANDIDATES = 12;
    if (!suggestion->candidate_count)
        return "there are none";
    if (suggestion->best_distance <= (strlen(suggestion->unknown_name) + 2) / 3)
        snprintf(suggestion->message, sizeof suggestion->message, "did you mean '%s'?", suggestion->best_match);
    else if (suggestion->candidate_count > MAX_LISTED_CANDIDATES)
        snprintf(suggestion->message, sizeof suggestion->message, "the nearest is '%s'", suggestion->best_match);
    else
        snprintf(suggestion->message, sizeof suggestion->message, "choose from: %s", suggestion->candidates);
    return suggestion->message;
}

void rf_string_remove_bom(struct byte_buffer *text) {
    size_t bom_length = (size_t)(rf_string_skip_bom(rf_string_from_buffer(text)) - rf_string_from_buffer(text));
    text->count -= bom_length;
    if (bom_length)
        memmove(text->items, text->items + bom_length, text->count + 1);
}

char *rf_string_fold_case(const char *text) {
    locale_t previous_locale = use_utf8_locale();
    struct byte_buffer folded = {};
    while (*text) {
        wchar_t character = 0;
        size_t length = mbrtowc(&character, text, strnlen(text, MB_LEN_MAX), &(mbstate_t){});
        bool is_valid = length <= MB_LEN_MAX;
        if (is_valid)
            rf_string_append_format(&folded, "%lc", towlower((wint_t)character));
        else
            rf_byte_buffer_append(&folded, text, 1);
        text += is_valid ? length : 1;
    }
    uselocale(previous_locale);
    rf_byte_buffer_append(&folded, "", 1);
    return (char *)folded.items;
}
