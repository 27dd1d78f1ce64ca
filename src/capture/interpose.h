// Symbol interposition: access to the functions that the hooks replace, and the classification of a hook's caller.
#pragma once

#define EXPORT [[gnu::visibility("default")]]

// Evaluates to the definition of the libc function `name` that this library hides.
#define NEXT(name)                                                                                                     \
    ({                                                                                                                 \
        static void *_Atomic cached_address;                                                                           \
        (typeof(name) *)rf_interpose_find_next(&cached_address, #name);                                                \
    })

// In a hook: true if the caller must get the real clock and real entropy.
#define IS_CALLED_BY_DRIVER() rf_interpose_is_driver_address(__builtin_return_address(0))

typedef void *dlsym_fn(void *handle, const char *name);

dlsym_fn *rf_interpose_get_real_dlsym(void);
void *rf_interpose_find_next(void *_Atomic *cached_address, const char *name);
// Returns true for code in a graphics, X11, audio or D-Bus library. Their calls depend on caches and on other
// processes, so they would make the virtual clock and the entropy stream differ between runs.
bool rf_interpose_is_driver_address(void *address);
