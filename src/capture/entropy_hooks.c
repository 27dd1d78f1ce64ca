// Replaces the sources of entropy with functions of the seed: random bytes, the random devices and the process ID.
#undef _FORTIFY_SOURCE // its inline wrappers would conflict with these definitions
#undef _FILE_OFFSET_BITS
#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/random.h>
#include <unistd.h>

#include "capture/settings.h"
#include "capture/virtual_clock.h"

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): libc's parameter names are reserved

// Above the kernel's limit of 2^22, so that no real process has the virtual ID.
static constexpr pid_t MIN_VIRTUAL_PID = 5'000'000;
static constexpr size_t RANDOM_DEVICE_BYTES = 4 << 20;
static constexpr size_t MAX_PATH_BYTES = 4096;

static bool has_real_pid;

// SplitMix64. The pacing thread has its own stream, so that other threads cannot change what it reads.
static uint64_t generate_random_word(void) {
    static _Atomic uint64_t counters[2];
    uint64_t stream = rf_clock_is_pacing_thread() ? 0 : 1;
    uint64_t index = ++counters[stream] + ((uint64_t)rf_capture_get_settings()->seed << 33) + (stream << 32);
    uint64_t word = index * 0x9E3779B97F4A7C15U;
    word = (word ^ word >> 30) * 0xBF58476D1CE4E5B9U;
    word = (word ^ word >> 27) * 0x94D049BB133111EBU;
    return word ^ word >> 31;
}

static void fill_random_bytes(void *buffer, size_t size) {
    for (size_t offset = 0; offset < size; offset += sizeof(uint64_t)) {
        uint64_t word = generate_random_word();
        memcpy((char *)buffer + offset, &word, size - offset < sizeof word ? size - offset : sizeof word);
    }
}

EXPORT ssize_t getrandom(void *buffer, size_t size, unsigned flags) {
    if (IS_CALLED_BY_DRIVER())
        return NEXT(getrandom)(buffer, size, flags);
    fill_random_bytes(buffer, size);
    return (ssize_t)size;
}

EXPORT int getentropy(void *buffer, size_t size) {
    if (IS_CALLED_BY_DRIVER())
        return NEXT(getentropy)(buffer, size);
    fill_random_bytes(buffer, size);
    return 0;
}

EXPORT void arc4random_buf(void *buffer, size_t size) {
    fill_random_bytes(buffer, size);
}

EXPORT uint32_t arc4random(void) {
    return (uint32_t)generate_random_word();
}

EXPORT uint32_t arc4random_uniform(uint32_t limit) {
    return limit ? (uint32_t)(generate_random_word() % limit) : 0;
}

// libstdc++'s std::random_device::_M_getval, which uses the CPU's RDSEED instruction.
// NOLINTNEXTLINE(misc-use-internal-linkage): the dynamic loader resolves it
EXPORT unsigned rf_entropy_read_random_device(void *) __asm__("_ZNSt13random_device9_M_getvalEv");
unsigned rf_entropy_read_random_device(void *) {
    return (unsigned)generate_random_word();
}

static pid_t get_virtual_pid(void) {
    return MIN_VIRTUAL_PID + (pid_t)(rf_capture_get_settings()->seed % 1'000'000'000);
}

static void select_real_pid(void) {
    has_real_pid = true;
}

// A forked child needs an ID that differs from its parent's, and a script names its temporary files with $$.
[[gnu::constructor]] static void select_pid(void) {
    char path[MAX_PATH_BYTES] = "";
    const char *name = NEXT(readlink)("/proc/self/exe", path, sizeof path - 1) > 0 ? strrchr(path, '/') : nullptr;
    for (const char *const *shell = (const char *const[]){"/sh", "/dash", "/bash", "/zsh", nullptr}; *shell; shell++)
        if (name && strcmp(name, *shell) == 0)
            select_real_pid();
    pthread_atfork(nullptr, nullptr, select_real_pid);
}

EXPORT pid_t getpid(void) {
    return has_real_pid || IS_CALLED_BY_DRIVER() ? NEXT(getpid)() : get_virtual_pid();
}

EXPORT int kill(pid_t pid, int signal_number) {
    return NEXT(kill)(pid == get_virtual_pid() ? NEXT(getpid)() : pid, signal_number);
}

// Returns `path`, or its equivalent in `buffer` if it is under the virtual process ID in /proc.
static const char *translate_path(const char *path, char buffer[static MAX_PATH_BYTES]) {
    char *suffix = nullptr;
    if (!path || strncmp(path, "/proc/", 6) != 0 || strtol(path + 6, &suffix, 10) != get_virtual_pid())
        return path;
    snprintf(buffer, MAX_PATH_BYTES, "/proc/self%s", suffix);
    return buffer;
}

EXPORT ssize_t readlink(const char *restrict path, char *restrict target, size_t size) {
    char buffer[MAX_PATH_BYTES];
    return NEXT(readlink)(translate_path(path, buffer), target, size);
}

static bool is_random_device(const char *path) {
    return path && (strcmp(path, "/dev/urandom") == 0 || strcmp(path, "/dev/random") == 0);
}

// Returns a file of random bytes, because stdio reads without calling any function that can be replaced.
static int open_random_device(int flags) {
    int descriptor = memfd_create("urandom", flags & O_CLOEXEC ? MFD_CLOEXEC : 0);
    if (descriptor < 0)
        return -1;
    void *bytes = ftruncate(descriptor, RANDOM_DEVICE_BYTES) == 0
                      ? mmap(nullptr, RANDOM_DEVICE_BYTES, PROT_WRITE, MAP_SHARED, descriptor, 0)
                      : MAP_FAILED;
    if (bytes == MAP_FAILED) {
        close(descriptor);
        return -1;
    }
    fill_random_bytes(bytes, RANDOM_DEVICE_BYTES);
    munmap(bytes, RANDOM_DEVICE_BYTES);
    return descriptor;
}

// `arguments` holds the mode, if `flags` requires one.
static int open_file(bool is_driver, int directory_fd, const char *path, int flags, va_list arguments) {
    char buffer[MAX_PATH_BYTES];
    mode_t mode = flags & O_CREAT || (flags & O_TMPFILE) == O_TMPFILE ? va_arg(arguments, mode_t) : 0;
    if (!is_driver && is_random_device(path))
        return open_random_device(flags);
    return NEXT(openat64)(directory_fd, translate_path(path, buffer), flags, mode);
}

EXPORT int open(const char *path, int flags, ...) {
    va_list arguments;
    va_start(arguments, flags);
    int descriptor = open_file(IS_CALLED_BY_DRIVER(), AT_FDCWD, path, flags, arguments);
    va_end(arguments);
    return descriptor;
}

EXPORT int openat(int directory_fd, const char *path, int flags, ...) {
    va_list arguments;
    va_start(arguments, flags);
    int descriptor = open_file(IS_CALLED_BY_DRIVER(), directory_fd, path, flags, arguments);
    va_end(arguments);
    return descriptor;
}

EXPORT FILE *fopen(const char *restrict path, const char *restrict mode) {
    char buffer[MAX_PATH_BYTES];
    if (IS_CALLED_BY_DRIVER() || !is_random_device(path))
        return NEXT(fopen64)(translate_path(path, buffer), mode);
    int descriptor = open_random_device(O_CLOEXEC);
    return descriptor < 0 ? nullptr : fdopen(descriptor, mode);
}

// What open compiles to under _FORTIFY_SOURCE, if the flags are not constant.
// NOLINTNEXTLINE(misc-use-internal-linkage): the dynamic loader resolves it
EXPORT int rf_entropy_open_checked(const char *path, int flags) __asm__("__open_2");
int rf_entropy_open_checked(const char *path, int flags) {
    return (IS_CALLED_BY_DRIVER() ? NEXT(open) : open)(path, flags, 0);
}

EXPORT [[gnu::alias("__open_2")]] int rf_entropy_open64_checked(const char *path, int flags) __asm__("__open64_2");
EXPORT [[gnu::alias("open")]] int open64(const char *path, int flags, ...);
EXPORT [[gnu::alias("openat")]] int openat64(int directory_fd, const char *path, int flags, ...);
EXPORT [[gnu::alias("fopen"), gnu::malloc]] FILE *fopen64(const char *restrict path, const char *restrict mode);

// NOLINTEND(readability-inconsistent-declaration-parameter-name)
