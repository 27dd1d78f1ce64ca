#include "archive_writer.h"

#include <zip.h>

#include "support.h"

void write_archive(const char *path, const char *const *entries) {
    zip_t *archive = zip_open(path, ZIP_CREATE | ZIP_TRUNCATE, nullptr);
    for (; *entries; entries += 2)
        assert_true(zip_file_add(archive, entries[0], zip_source_file(archive, entries[1], 0, 0), 0) >= 0);
    assert_int_equal(zip_close(archive), 0);
}
