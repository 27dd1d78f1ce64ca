// Streams the elements of an XML document through Expat, which is loaded on first use. Names are matched without their
// namespace prefixes.
#pragma once

#include "base/string_utils.h"

// Pairs of a name and a value, followed by nullptr. They are valid only during a handler's call.
typedef const char *const *xml_attributes;

struct xml_element_handler {
    const char *parent_name, *name; // the root's parent is ""
    // May be nullptr. Sets the reader's error if it returns false.
    bool (*handle_element)(void *context, xml_attributes attributes);
};

// Calls the matching one of `handlers`, which end with a zeroed row, for each element. Skips any other element with
// its descendants. Errors have the line number.
[[nodiscard]] bool rf_xml_read_elements(const struct byte_buffer *file, const struct xml_element_handler *handlers,
                                        void *context, struct rf_error *error);
// Returns "" if the attribute is absent.
const char *rf_xml_get_text(xml_attributes attributes, const char *name);
