// Allocation, lists, memory streams, and recovery from failed allocations.
#include <locale.h>
#include <pthread.h>
#include <string.h>
#include <unistd.h>

#include "base/memory_stream.h"
#include "support.h"

// Larger than any address space.
static constexpr size_t HUGE_SIZE = (size_t)1 << 62;

static bool allocate_too_much(void *, struct rf_error *) {
    free(rf_memory_alloc_zeroed(HUGE_SIZE, 1));
    return true;
}

static bool grow_too_much(void *context, struct rf_error *) {
    LIST_RESERVE(*(struct byte_buffer *)context, HUGE_SIZE);
    return true;
}

TEST(failed_allocation_unwinds_with_its_size) {
    struct rf_error error;
    assert_error_code(rf_memory_run_guarded(allocate_too_much, nullptr, &error), &error, RF_ERROR_OUT_OF_MEMORY);
    assert_error_mentions(&error, "4611686018427387904");
}

TEST(failed_growth_leaves_the_list_valid) {
    struct byte_buffer buffer = {};
    struct rf_error error;
    rf_byte_buffer_append(&buffer, "abc", 3);
    size_t capacity = buffer.capacity;
    assert_error_code(rf_memory_run_guarded(grow_too_much, &buffer, &error), &error, RF_ERROR_OUT_OF_MEMORY);
    assert_int_equal(buffer.capacity, capacity);
    assert_string_equal(rf_string_from_buffer(&buffer), "abc");
    LIST_FREE(buffer);
}

static bool recover_and_fail_again(void *inner_error, struct rf_error *error) {
    if (rf_memory_run_guarded(allocate_too_much, nullptr, inner_error))
        return true;
    return allocate_too_much(nullptr, error);
}

TEST(guards_nest) {
    struct rf_error inner_error = {}, error;
    assert_error_code(rf_memory_run_guarded(recover_and_fail_again, &inner_error, &error), &error,
                      RF_ERROR_OUT_OF_MEMORY);
    assert_int_equal(inner_error.code, RF_ERROR_OUT_OF_MEMORY);
}

static void *run_failing_thread(void *error) {
    return rf_memory_run_guarded(allocate_too_much, nullptr, error) ? nullptr : error;
}

static bool start_failing_thread(void *thread_error, struct rf_error *) {
    pthread_t thread;
    if (pthread_create(&thread, nullptr, run_failing_thread, thread_error) != 0)
        return false;
    return pthread_join(thread, nullptr) == 0;
}

TEST(each_thread_has_a_separate_recovery_point) {
    struct rf_error thread_error = {}, error = {};
    assert_success(rf_memory_run_guarded(start_failing_thread, &thread_error, &error), &error);
    assert_int_equal(thread_error.code, RF_ERROR_OUT_OF_MEMORY);
}

static bool allocate_huge_pages(void *size, struct rf_error *) {
    free(rf_memory_alloc_huge_pages(*(size_t *)size));
    return true;
}

TEST(failed_huge_page_allocation_unwinds) {
    size_t sizes[] = {HUGE_SIZE, SIZE_MAX - 3}; // the second overflows when padded
    struct rf_error error;
    for (size_t i = 0; i < ARRAY_SIZE(sizes); i++)
        assert_error_code(rf_memory_run_guarded(allocate_huge_pages, &sizes[i], &error), &error,
                          RF_ERROR_OUT_OF_MEMORY);
}

static bool double_number(void *text, struct rf_error *error) {
    double number = 0;
    if (!rf_string_parse_number_in_range("1.25", 0, 2, false, &number, error))
        return false;
    rf_string_append_format(text, "%g", 2 * number);
    return true;
}

TEST(guard_ignores_and_restores_the_host_locale) {
    char *directory = get_current_dir_name();
    run_command("localedef -i de_DE -f ISO-8859-1 ./decimal-comma");
    setenv("LOCPATH", directory, true);
    assert_non_null(setlocale(LC_NUMERIC, "decimal-comma"));
    struct byte_buffer text = {};
    struct rf_error error;
    assert_success(rf_memory_run_guarded(double_number, &text, &error), &error);
    rf_string_append_format(&text, " %g", 2.5);
    setlocale(LC_NUMERIC, "C");
    unsetenv("LOCPATH");
    assert_string_equal(rf_string_from_buffer(&text), "2.5 2,5");
    LIST_FREE(text);
    free(directory);
}

TEST(lists_grow_and_copy) {
    LIST(int) numbers = {}, copy = {};
    for (int i = 0; i < 100; i++)
        LIST_PUSH(numbers, i);
    LIST_COPY(copy, numbers);
    LIST_FREE(numbers);
    int sum = 0;
    LIST_FOR_EACH (number, copy)
        sum += *number;
    assert_int_equal(sum, 4950);
    assert_int_equal(numbers.count, 0);
    LIST_FREE(copy);
}

TEST(memory_stream_stays_within_its_buffer) {
    uint8_t bytes[] = {1, 2, 3, 4}, output[8];
    struct byte_buffer content = {.items = bytes, .count = sizeof bytes};
    struct memory_stream stream = {.content = &content};
    assert_true(rf_memory_stream_seek(&stream, (size_t)-3, SEEK_END));
    assert_false(rf_memory_stream_seek(&stream, 4, SEEK_CUR));
    assert_int_equal(rf_memory_stream_read(&stream, output, sizeof output), 3);
    assert_memory_equal(output, bytes + 1, 3);
    assert_int_equal(rf_memory_stream_read(&stream, output, sizeof output), 0);
}

TEST_MAIN(TEST_ENTRY(failed_allocation_unwinds_with_its_size), TEST_ENTRY(failed_growth_leaves_the_list_valid),
          TEST_ENTRY(guards_nest), TEST_ENTRY(each_thread_has_a_separate_recovery_point),
          TEST_ENTRY(failed_huge_page_allocation_unwinds), TEST_ENTRY(guard_ignores_and_restores_the_host_locale),
          TEST_ENTRY(lists_grow_and_copy), TEST_ENTRY(memory_stream_stays_within_its_buffer))
