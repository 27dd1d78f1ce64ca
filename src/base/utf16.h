// Reads UTF-16 text, as spreadsheets, PowerShell and XML writers produce it.
#pragma once

#include "base/memory.h"

// Converts `text` to UTF-8 if it is valid UTF-16 of either byte order, and otherwise leaves it unchanged.
void rf_utf16_convert_text(struct byte_buffer *text);
