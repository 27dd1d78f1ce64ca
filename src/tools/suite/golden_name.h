// Golden file names as UTF-8, for reports and commands. A valid UTF-8 name is its own encoding. Any other is "./" and
// the name, with '%' and each non-ASCII byte written as %XX. No golden's name begins with "./".
#pragma once

// The caller frees both results. rf_golden_name_decode accepts any string.
[[nodiscard]] char *rf_golden_name_encode(const char *file_name);
[[nodiscard]] char *rf_golden_name_decode(const char *text);
