#include "base/memory.h"

#include <assert.h>
#include <locale.h>
#include <setjmp.h>
#include <stdckdint.h>
#include <string.h>
#include <sys/mman.h>

static constexpr size_t HUGE_PAGE_BYTES = 2 << 20;

struct recovery_point {
    jmp_buf jump_buffer;
    struct rf_error *error;
};

// The innermost rf_memory_run_guarded call of this thread.
static thread_local struct recovery_point *current_recovery_point;

static bool call_with_recovery_point(guarded_fn *function, void *context, struct recovery_point *point) {
    if (setjmp(point->jump_buffer))
        return false;
    return function(context, point->error);
}

bool rf_memory_run_guarded(guarded_fn *function, void *context, struct rf_error *error) {
    // glibc returns a static object for the "C" locale, so this call neither allocates nor fails.
    locale_t c_locale = newlocale(LC_ALL_MASK, "C", nullptr);
    locale_t previous_locale = uselocale(c_locale);
    struct recovery_point point = {.error = error}, *outer_point = current_recovery_point;
    current_recovery_point = &point;
    bool ok = call_with_recovery_point(function, context, &point);
    current_recovery_point = outer_point;
    uselocale(previous_locale);
    freelocale(c_locale);
    return ok;
}

static void *check_allocation(void *memory, size_t count, size_t size) {
    if (memory)
        return memory;
    assert(current_recovery_point && "out of memory outside rf_memory_run_guarded");
    rf_error_set(current_recovery_point->error, RF_ERROR_OUT_OF_MEMORY, "out of memory: cannot allocate %.0f bytes",
                 (double)count * (double)size);
    longjmp(current_recovery_point->jump_buffer, 1);
}

void *rf_memory_alloc_zeroed(size_t count, size_t size) {
    return check_allocation(calloc(MAX(count, 1), size), count, size);
}

void *rf_memory_realloc(void *memory, size_t count, size_t size) {
    return check_allocation(reallocarray(memory, MAX(count, 1), size), count, size);
}

static void *alloc_huge_pages(size_t size) {
    if (size < HUGE_PAGE_BYTES)
        return malloc(MAX(size, 1));
    size_t padded_size = 0;
    if (ckd_add(&padded_size, size, -size % HUGE_PAGE_BYTES))
        return nullptr;
    void *memory = aligned_alloc(HUGE_PAGE_BYTES, padded_size);
    if (memory)
        madvise(memory, padded_size, MADV_HUGEPAGE);
    return memory;
}

void *rf_memory_alloc_huge_pages(size_t size) {
    return check_allocation(alloc_huge_pages(size), size, 1);
}

void *rf_memory_duplicate(const void *source, size_t count, size_t size) {
    void *copy = rf_memory_realloc(nullptr, count, size);
    rf_memory_move(copy, source, count * size);
    return copy;
}

void *rf_memory_grow(void *items, size_t *capacity, size_t required_count, size_t size) {
    size_t new_capacity = MAX(required_count, 2 * *capacity);
    items = rf_memory_realloc(items, new_capacity, size);
    *capacity = new_capacity; // only now, so that the list stays valid if the allocation fails
    return items;
}

void rf_memory_move(void *destination, const void *source, size_t size) {
    if (size)
        memmove(destination, source, size);
}

void rf_byte_buffer_append(struct byte_buffer *buffer, const void *data, size_t size) {
    LIST_RESERVE(*buffer, buffer->count + size + 1);
    rf_memory_move(buffer->items + buffer->count, data, size);
    buffer->count += size;
    buffer->items[buffer->count] = 0;
}
