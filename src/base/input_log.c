#include "base/input_log.h"

#include <assert.h>
#include <errno.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/file.h"
#include "base/hash.h"

// Unlike inotify, polling works across symbolic links, replaced directories and container mounts.
static constexpr useconds_t POLL_INTERVAL_MICROSECONDS = 15000;

struct log_entry {
    uint64_t stat_hash;
    char path[PATH_MAX];
};

static uint64_t compute_stat_hash(const char *path) {
    struct stat status;
    if (stat(path, &status) != 0)
        return 0;
    const int64_t fields[] = {(int64_t)status.st_ino, status.st_size, status.st_ctim.tv_sec, status.st_ctim.tv_nsec};
    return rf_hash_compute_u64(fields, sizeof fields, 0);
}

static struct log_entry make_entry(const char *path) {
    struct log_entry entry = {.stat_hash = compute_stat_hash(path)};
    snprintf(entry.path, sizeof entry.path, "%s", path);
    return entry;
}

int rf_input_log_create(struct rf_error *error) {
    int log_fd = memfd_create("inputs", MFD_CLOEXEC);
    if (log_fd > 0)
        return log_fd;
    rf_error_set(error, RF_ERROR_SYSTEM, "cannot watch files: %s", strerror(errno));
    return 0;
}

void rf_input_log_add_path(int log_fd, const char *path) {
    struct log_entry entry = make_entry(path);
    rf_file_write_all(log_fd, &entry, sizeof entry);
}

bool rf_input_log_is_empty(int log_fd) {
    return lseek(log_fd, 0, SEEK_END) <= 0;
}

static bool update_stat_hashes(struct log_entry *entries, size_t count) {
    bool changed = false;
    for (struct log_entry *entry = entries; entry < entries + count; entry++) {
        uint64_t stat_hash = compute_stat_hash(entry->path);
        changed |= stat_hash != entry->stat_hash;
        entry->stat_hash = stat_hash;
    }
    return changed;
}

void rf_input_log_wait_for_change(int log_fd, bool watch_directories) {
    LIST(struct log_entry) entries = {};
    lseek(log_fd, 0, SEEK_SET);
    for (struct log_entry entry; rf_file_read_all(log_fd, &entry, sizeof entry);) {
        char *directory = rf_path_get_directory(entry.path);
        LIST_PUSH(entries, entry);
        if (watch_directories)
            LIST_PUSH(entries, make_entry(directory));
        free(directory);
    }
    while (!update_stat_hashes(entries.items, entries.count))
        usleep(POLL_INTERVAL_MICROSECONDS);
    while (usleep(POLL_INTERVAL_MICROSECONDS) == 0 && update_stat_hashes(entries.items, entries.count))
        continue; // an editor may still be writing
    LIST_FREE(entries);
    lseek(log_fd, 0, SEEK_SET);
    [[maybe_unused]] int truncate_status = ftruncate(log_fd, 0);
    assert(truncate_status == 0);
}
