// Strings, error messages, Base64, hashes and the JSON wrappers.
#include <math.h>
#include <string.h>

#include "base/base64.h"
#include "base/hash.h"
#include "process/exit_status.h"
#include "support.h"

TEST(error_context_keeps_the_code) {
    struct rf_error error;
    rf_error_set(&error, RF_ERROR_SYNTAX, "line %d", 3);
    assert_error_code(FAIL_WITH_CONTEXT(&error, "%s", "a.lua"), &error, RF_ERROR_SYNTAX);
    assert_string_equal(error.message, "a.lua: line 3");
    assert_int_equal(rf_error_get_exit_status(RF_OK), 0);
    assert_int_equal(rf_error_get_exit_status(RF_ERROR_TIMEOUT), 2);
    assert_int_equal(rf_error_get_exit_status(RF_ERROR_OUT_OF_MEMORY), 3);
}

TEST(numbers_are_validated) {
    static const struct {
        const char *text;
        bool is_integer;
        enum rf_error_code code;
    } cases[] = {
        {"1.5", false, RF_OK},
        {"1e1", true, RF_OK},
        {"1.5", true, RF_ERROR_INVALID_ARGUMENT},
        {"", false, RF_ERROR_INVALID_ARGUMENT},
        {"1x", false, RF_ERROR_INVALID_ARGUMENT},
        {"nan", false, RF_ERROR_INVALID_ARGUMENT},
        {"-1", false, RF_ERROR_OUT_OF_RANGE},
        {"11", true, RF_ERROR_OUT_OF_RANGE},
    };
    for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
        struct rf_error error;
        double number = 0;
        bool ok = rf_string_parse_number_in_range(cases[i].text, 0, 10, cases[i].is_integer, &number, &error);
        assert_error_code(ok, &error, cases[i].code);
    }
    int size[2];
    assert_true(rf_string_parse_integers("64X36", 'x', 2, size));
    assert_memory_equal(size, ((int[]){64, 36}), sizeof size);
    assert_false(rf_string_parse_integers("64x-1", 'x', 2, size));
    assert_false(rf_string_parse_integers("64x36x1", 'x', 2, size));
}

TEST(unicode_is_normalized) {
    assert_owned_string(rf_string_fold_case("ÉЖa\xFFZ\xC3"), "éжa\xFFz\xC3");
    assert_owned_string(rf_string_remove_accents("é e\u0301"), "e e");
    assert_owned_string(rf_string_remove_accents("é木"), "é木");
    assert_string_equal(rf_string_skip_bom("\uFEFFx"), "x");
    assert_string_equal(rf_string_trim((char[]){" \"a b\"\r\n"}), "a b");
}

TEST(shell_arguments_are_quoted) {
    struct byte_buffer text = {};
    rf_string_append_shell_argument(&text, "--out=a/b.png");
    rf_string_append_shell_argument(&text, "");
    rf_string_append_shell_argument(&text, "it's $x");
    assert_string_equal(rf_string_from_buffer(&text), "--out=a/b.png '' 'it'\\''s $x'");
    LIST_FREE(text);
}

TEST(list_items_resolve_by_name_or_index) {
    struct string_list list = {};
    rf_string_list_append(&list, "Walk");
    rf_string_list_append(&list, "walk");
    assert_int_equal(rf_string_list_resolve_index(&list, "walk"), 1);
    assert_int_equal(rf_string_list_resolve_index(&list, "WALK"), 0);
    assert_int_equal(rf_string_list_resolve_index(&list, "2"), 1);
    assert_int_equal(rf_string_list_resolve_index(&list, "3"), SIZE_MAX);
    assert_int_equal(rf_string_list_resolve_index(&list, "1.5"), SIZE_MAX);
    assert_null(rf_string_list_get_argv(&list)[2]);
    rf_string_list_finish(&list);
}

TEST(suggestion_names_the_closest_candidate_or_all) {
    const char *const names[] = {"width", "height", nullptr};
    struct suggestion typo = {.unknown_name = "heigth"}, unrelated = {.unknown_name = "xyz"};
    rf_suggestion_add_candidates(&typo, names);
    rf_suggestion_add_candidates(&unrelated, names);
    assert_non_null(strstr(rf_suggestion_format_message(&typo), "'height'"));
    assert_non_null(strstr(rf_suggestion_format_message(&unrelated), "width, height"));
}

TEST(base64_matches_rfc_4648) {
    static const char *const encodings[] = {"", "Zg==", "Zm8=", "Zm9v", "Zm9vYg==", "Zm9vYmE=", "Zm9vYmFy"};
    uint8_t input[] = "foobar", decoded[8];
    size_t decoded_size = 0;
    for (size_t size = 0; size < ARRAY_SIZE(encodings); size++) {
        struct byte_buffer text = {};
        rf_base64_encode(&text, &(struct byte_buffer){.items = input, .count = size});
        rf_byte_buffer_append(&text, "", 0);
        assert_string_equal(rf_string_from_buffer(&text), encodings[size]);
        assert_true(rf_base64_decode(encodings[size], decoded, &decoded_size));
        assert_int_equal(decoded_size, size);
        assert_memory_equal(decoded, input, size);
        LIST_FREE(text);
    }
    assert_false(rf_base64_decode("Zm*v", decoded, &decoded_size));
}

TEST(hashes_match_their_reference_values) {
    uint64_t random_state = 0;
    struct digest digest = rf_hash_compute_digest("", 0);
    assert_string_equal(digest.hex, "99aa06d3014798d86001c324468d497f");
    assert_int_equal(rf_hash_compute_u64("", 0, 0), 0x2D06800538D394C2);
    assert_int_equal(rf_random_generate_u64(&random_state), 0xE220A8397B1DCDAF);
}

TEST(json_accepts_invalid_utf8_and_nan) {
    json_t *object = json_object();
    struct byte_buffer text = {};
    rf_json_set_member(object, "a\xFF", rf_json_create_number(NAN));
    rf_json_set_member(object, "b", rf_json_create_string("\xFFz"));
    rf_json_serialize(&text, object, JSON_COMPACT);
    assert_string_equal(rf_string_from_buffer(&text), "{\"a?\":null,\"b\":\"?z\"}\n");
    json_t *parsed = rf_json_parse(&text);
    assert_string_equal(rf_json_get_string_member(parsed, "b"), "?z");
    assert_string_equal(rf_json_get_string_member(parsed, "a?"), "");
    json_decref(parsed);
    json_decref(object);
    LIST_FREE(text);
}

TEST_MAIN(TEST_ENTRY(error_context_keeps_the_code), TEST_ENTRY(numbers_are_validated),
          TEST_ENTRY(unicode_is_normalized), TEST_ENTRY(shell_arguments_are_quoted),
          TEST_ENTRY(list_items_resolve_by_name_or_index), TEST_ENTRY(suggestion_names_the_closest_candidate_or_all),
          TEST_ENTRY(base64_matches_rfc_4648), TEST_ENTRY(hashes_match_their_reference_values),
          TEST_ENTRY(json_accepts_invalid_utf8_and_nan))
