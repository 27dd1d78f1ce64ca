#include "model/xml_reader.h"

#include <expat.h>
#include <string.h>

#include "image/lazy_library.h"

#define EXPAT_FUNCTIONS(X)                                                                                             \
    X(XML_ErrorString)                                                                                                 \
    X(XML_GetCurrentLineNumber)                                                                                        \
    X(XML_GetErrorCode)                                                                                                \
    X(XML_Parse)                                                                                                       \
    X(XML_ParserCreate)                                                                                                \
    X(XML_ParserFree)                                                                                                  \
    X(XML_SetElementHandler)                                                                                           \
    X(XML_SetUserData)                                                                                                 \
    X(XML_StopParser)

struct expat_library {
    EXPAT_FUNCTIONS(LAZY_FUNCTION_MEMBER)
};

struct xml_reader {
    struct expat_library expat;
    XML_Parser parser;
    const struct xml_element_handler *handlers;
    void *context;
    LIST(const char *) open_names; // of the handled ancestors
    size_t skipped_depth;
    bool has_failed;
};

static const char *skip_namespace_prefix(const char *name) {
    const char *colon = strchr(name, ':');
    return colon ? colon + 1 : name;
}

const char *rf_xml_get_text(xml_attributes attributes, const char *name) {
    for (; *attributes; attributes += 2)
        if (strcmp(skip_namespace_prefix(*attributes), name) == 0)
            return attributes[1];
    return "";
}

static const struct xml_element_handler *find_handler(const struct xml_reader *reader, const char *name) {
    const char *parent_name = reader->open_names.count ? reader->open_names.items[reader->open_names.count - 1] : "";
    for (const struct xml_element_handler *handler = reader->handlers; handler->name; handler++)
        if (strcmp(handler->name, name) == 0 && strcmp(handler->parent_name, parent_name) == 0)
            return handler;
    return nullptr;
}

static void start_element(void *context, const char *name, const char **attributes) {
    struct xml_reader *reader = context;
    const struct xml_element_handler *handler =
        reader->skipped_depth ? nullptr : find_handler(reader, skip_namespace_prefix(name));
    if (!handler) {
        reader->skipped_depth++;
        return;
    }
    LIST_PUSH(reader->open_names, handler->name);
    if (handler->handle_element && !handler->handle_element(reader->context, attributes)) {
        reader->has_failed = true;
        reader->expat.XML_StopParser(reader->parser, XML_FALSE);
    }
}

static void end_element(void *context, const char *) {
    struct xml_reader *reader = context;
    if (reader->skipped_depth)
        reader->skipped_depth--;
    else
        reader->open_names.count--;
}

// Expat copies its input, so a large file is passed in blocks.
static bool parse_blocks(struct xml_reader *reader, const struct byte_buffer *file, struct rf_error *error) {
    constexpr size_t BLOCK_BYTES = 1 << 20;
    for (size_t offset = 0; offset <= file->count; offset += BLOCK_BYTES) {
        size_t size = MIN(file->count - offset, BLOCK_BYTES);
        if (reader->expat.XML_Parse(reader->parser, rf_string_from_buffer(file) + offset, (int)size,
                                    size < BLOCK_BYTES) == XML_STATUS_OK)
            continue;
        if (!reader->has_failed)
            rf_error_set(error, RF_ERROR_FILE_CORRUPT, "invalid XML: %s",
                         reader->expat.XML_ErrorString(reader->expat.XML_GetErrorCode(reader->parser)));
        return FAIL_WITH_CONTEXT(error, "line %lu", reader->expat.XML_GetCurrentLineNumber(reader->parser));
    }
    return true;
}

bool rf_xml_read_elements(const struct byte_buffer *file, const struct xml_element_handler *handlers, void *context,
                          struct rf_error *error) {
    static const char *const names[] = {EXPAT_FUNCTIONS(LAZY_FUNCTION_NAME) nullptr};
    struct xml_reader reader = {.handlers = handlers, .context = context};
    if (!rf_lazy_library_load("libexpat.so.1", "libexpat1", names, &reader.expat, error))
        return false;
    reader.parser = reader.expat.XML_ParserCreate(nullptr);
    if (!reader.parser)
        return FAIL(error, RF_ERROR_OUT_OF_MEMORY, "out of memory: cannot create an XML parser");
    reader.expat.XML_SetUserData(reader.parser, &reader);
    reader.expat.XML_SetElementHandler(reader.parser, start_element, end_element);
    bool ok = parse_blocks(&reader, file, error);
    reader.expat.XML_ParserFree(reader.parser);
    LIST_FREE(reader.open_names);
    return ok;
}
