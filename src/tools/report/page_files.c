#include "report/page_files.h"

#include <string.h>

#include "base/base64.h"
#include "base/cleanup.h"

struct page_file {
    const char *name;
    const void *text;
};

// clang-format off
static const struct page_file verbatim_files[] = {
    {.name = "page.html", .text = (const unsigned char[]){
#embed "page/page.html" suffix(, 0)
    }},
    {.name = "page.css", .text = (const unsigned char[]){
#embed "page/page.css" suffix(, 0)
    }},
    {.name = "grid.css", .text = (const unsigned char[]){
#embed "page/grid.css" suffix(, 0)
    }},
    {.name = "viewer.css", .text = (const unsigned char[]){
#embed "page/viewer.css" suffix(, 0)
    }},
    {.name = "sample_receiver.js", .text = (const unsigned char[]){
#embed "page/sample_receiver.js" suffix(, 0)
    }},
};

static const struct page_file modules[] = {
    {.name = "accept_selection.js", .text = (const unsigned char[]){
#embed "page/accept_selection.js" suffix(, 0)
    }},
    {.name = "commands.js", .text = (const unsigned char[]){
#embed "page/commands.js" suffix(, 0)
    }},
    {.name = "controls.js", .text = (const unsigned char[]){
#embed "page/controls.js" suffix(, 0)
    }},
    {.name = "detail.js", .text = (const unsigned char[]){
#embed "page/detail.js" suffix(, 0)
    }},
    {.name = "elements.js", .text = (const unsigned char[]){
#embed "page/elements.js" suffix(, 0)
    }},
    {.name = "filter.js", .text = (const unsigned char[]){
#embed "page/filter.js" suffix(, 0)
    }},
    {.name = "format.js", .text = (const unsigned char[]){
#embed "page/format.js" suffix(, 0)
    }},
    {.name = "grid.js", .text = (const unsigned char[]){
#embed "page/grid.js" suffix(, 0)
    }},
    {.name = "keyboard_input.js", .text = (const unsigned char[]){
#embed "page/keyboard_input.js" suffix(, 0)
    }},
    {.name = "magnifier.js", .text = (const unsigned char[]){
#embed "page/magnifier.js" suffix(, 0)
    }},
    {.name = "main.js", .text = (const unsigned char[]){
#embed "page/main.js" suffix(, 0)
    }},
    {.name = "navigation.js", .text = (const unsigned char[]){
#embed "page/navigation.js" suffix(, 0)
    }},
    {.name = "pixels.js", .text = (const unsigned char[]){
#embed "page/pixels.js" suffix(, 0)
    }},
    {.name = "pointer_input.js", .text = (const unsigned char[]){
#embed "page/pointer_input.js" suffix(, 0)
    }},
    {.name = "results.js", .text = (const unsigned char[]){
#embed "page/results.js" suffix(, 0)
    }},
    {.name = "samples.js", .text = (const unsigned char[]){
#embed "page/samples.js" suffix(, 0)
    }},
    {.name = "sequences.js", .text = (const unsigned char[]){
#embed "page/sequences.js" suffix(, 0)
    }},
    {.name = "stage.js", .text = (const unsigned char[]){
#embed "page/stage.js" suffix(, 0)
    }},
    {.name = "summary.js", .text = (const unsigned char[]){
#embed "page/summary.js" suffix(, 0)
    }},
    {.name = "thumbnails.js", .text = (const unsigned char[]){
#embed "page/thumbnails.js" suffix(, 0)
    }},
    {.name = "viewer.js", .text = (const unsigned char[]){
#embed "page/viewer.js" suffix(, 0)
    }},
};
// clang-format on

const char *rf_page_get_file(const char *name) {
    size_t index = 0;
    while (strcmp(verbatim_files[index].name, name) != 0)
        index++;
    return verbatim_files[index].text;
}

void rf_page_append_import_map(struct byte_buffer *text) {
    rf_string_append_format(text, "{\"imports\": {");
    for (size_t i = 0; i < ARRAY_SIZE(modules); i++) {
        AUTO_BUFFER struct byte_buffer source = {};
        rf_byte_buffer_append(&source, modules[i].text, strlen(modules[i].text));
        rf_string_append_format(text, "%s\n\"page/%s\": \"data:text/javascript;base64,", i ? "," : "", modules[i].name);
        rf_base64_encode(text, &source);
        rf_string_append_format(text, "\"");
    }
    rf_string_append_format(text, "}}");
}
