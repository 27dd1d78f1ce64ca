// Decides which files of a directory are compared.
#pragma once

// Returns nullptr for an image or a video. For any other file, returns a static string that says why it is skipped.
const char *rf_file_kind_find_skip_reason(const char *path);
