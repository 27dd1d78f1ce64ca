// Allocation and growable lists. Release all memory with free().
// Sizes are validated where they enter, so exhaustion is a system error: a failed allocation does not return, and
// unwinds to rf_memory_run_guarded.
#pragma once

#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>

#include "base/error.h"

#define ARRAY_SIZE(array) (sizeof(array) / sizeof *(array))
#define MIN(a, b) ((a) < (b) ? (a) : (b))
#define MAX(a, b) ((a) > (b) ? (a) : (b))
// For qsort: -1 if a is less than b, 1 if it is greater, otherwise 0.
#define THREE_WAY_COMPARE(a, b) (((a) > (b)) - ((a) < (b)))
#define CLAMP(value, low, high) MIN(MAX(value, low), high)

// Compiles a function for AVX2 too, and dispatches at run time. The dispatcher would crash under ThreadSanitizer,
// because it runs before that runtime is initialized.
#if defined(__x86_64__) && !defined(__clang__) && !defined(__SANITIZE_THREAD__)
#define SIMD_TARGET_CLONES __attribute__((target_clones("avx2", "default")))
#else
#define SIMD_TARGET_CLONES
#endif

typedef bool guarded_fn(void *context, struct rf_error *error);

// Returns function(context, error). If an allocation fails during the call, on this thread, returns false at once with
// RF_ERROR_OUT_OF_MEMORY. The call runs in the "C" locale, so that the host's locale cannot affect number parsing and
// formatting. Calls nest, and the innermost recovers. Every library entry point, main function, thread and forked child
// needs one: without it, a failed allocation is an assertion failure.
//
// Recovery is a longjmp, which runs no cleanup attribute or C++ destructor. Memory and file descriptors that only the
// skipped frames reference are leaked, and an object that they were modifying may only be destroyed. So join threads,
// release locks and restore the host's state outside the call. `function` must not leave by a longjmp of its own.
[[nodiscard]] bool rf_memory_run_guarded(guarded_fn *function, void *context, struct rf_error *error);

[[nodiscard, gnu::returns_nonnull, gnu::malloc]] void *rf_memory_alloc_zeroed(size_t count, size_t size);
[[nodiscard, gnu::returns_nonnull]] void *rf_memory_realloc(void *memory, size_t count, size_t size);
// For a large, uninitialized block that is about to be filled: huge pages cause far fewer page faults.
[[nodiscard, gnu::returns_nonnull, gnu::malloc]] void *rf_memory_alloc_huge_pages(size_t size);
[[nodiscard, gnu::returns_nonnull, gnu::malloc]] void *rf_memory_duplicate(const void *source, size_t count,
                                                                           size_t size);
[[nodiscard, gnu::returns_nonnull]] void *rf_memory_grow(void *items, size_t *capacity, size_t required_count,
                                                         size_t size);

static inline void *rf_memory_reserve(void *items, size_t *capacity, size_t required_count, size_t size) {
    return items && required_count <= *capacity ? items : rf_memory_grow(items, capacity, required_count, size);
}

// A dynamic array. A zeroed list is empty. Growth invalidates pointers to the items.
#define LIST(type)                                                                                                     \
    struct {                                                                                                           \
        type *items;                                                                                                   \
        size_t count, capacity;                                                                                        \
    }
#define LIST_RESERVE(list, required_count)                                                                             \
    ((list).items = rf_memory_reserve((list).items, &(list).capacity, required_count, sizeof *(list).items))
#define LIST_ADD(list, ...)                                                                                            \
    (LIST_RESERVE(list, (list).count + 1), (list).items[(list).count] = (__VA_ARGS__), &(list).items[(list).count++])
#define LIST_PUSH(list, ...) ((void)LIST_ADD(list, __VA_ARGS__))
#define LIST_RESIZE(list, size) (LIST_RESERVE(list, size), (list).count = (size))
#define LIST_COPY(destination, source)                                                                                 \
    (LIST_RESIZE(destination, (source).count),                                                                         \
     rf_memory_move((destination).items, (source).items, (source).count * sizeof *(destination).items))
#define LIST_FREE(list) (free((list).items), (list).items = nullptr, (list).count = (list).capacity = 0)
#define LIST_SORT(list, compare)                                                                                       \
    ((list).count ? qsort((list).items, (list).count, sizeof *(list).items, compare) : (void)0)
#define LIST_FOR_EACH(item, list)                                                                                      \
    for (typeof(&*(list).items) item = (list).items; item && item < (list).items + (list).count; item++)

// memmove that accepts null pointers when `size` is 0.
void rf_memory_move(void *destination, const void *source, size_t size);

// A list of bytes. After any append, a zero byte follows the last one.
struct byte_buffer {
    uint8_t *items;
    size_t count, capacity;
};

void rf_byte_buffer_append(struct byte_buffer *buffer, const void *data, size_t size);
