// Writes zip archives for tests.
#pragma once

// `entries` holds pairs of an entry name and the path of the file to store under it, and ends with nullptr.
void write_archive(const char *path, const char *const *entries);
