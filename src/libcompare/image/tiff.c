#include "image/tiff.h"

#include "base/memory_stream.h"
#include "image/metadata.h"
#include "image/orientation.h"
#include "image/tiff_page.h"

struct page_list {
    struct image *items; // owned
    size_t count, capacity;
};

bool rf_tiff_has_signature(const struct byte_buffer *file) {
    return file->count > 8 && (memcmp(file->items, "II*", 4) == 0 || memcmp(file->items, "MM\0*", 4) == 0 ||
                               memcmp(file->items, "II+", 4) == 0 || memcmp(file->items, "MM\0+", 4) == 0);
}

static tmsize_t read_bytes(thandle_t stream, void *destination, tmsize_t size) {
    return (tmsize_t)rf_memory_stream_read(stream, destination, (size_t)size);
}

static toff_t seek_stream(thandle_t stream, toff_t offset, int origin) {
    return rf_memory_stream_seek(stream, offset, origin) ? ((struct memory_stream *)stream)->offset : (toff_t)-1;
}

static toff_t get_file_size(thandle_t stream) {
    return ((struct memory_stream *)stream)->content->count;
}

static int close_stream(thandle_t) {
    return 0;
}

// Returning 1 keeps the message from libtiff's global handlers, which print and belong to the host program.
[[gnu::format(printf, 4, 0)]] static int record_error(TIFF *, void *context, const char *, const char *format,
                                                      va_list arguments) {
    struct tiff_reader *reader = context;
    vsnprintf(reader->message, sizeof reader->message, format, arguments);
    return 1;
}

// The JPEG and fax codecs only warn about corrupt data.
[[gnu::format(printf, 4, 0)]] static int record_warning(TIFF *tiff, void *context, const char *module,
                                                        const char *format, va_list arguments) {
    struct tiff_reader *reader = context;
    if (!module || (strcmp(module, "JPEGLib") != 0 && strncmp(module, "Fax", 3) != 0))
        return 1;
    reader->has_lost_pixels = true;
    return record_error(tiff, context, module, format, arguments);
}

static bool open_file(struct tiff_reader *reader, struct memory_stream *stream) {
    static const char *const names[] = {TIFF_FUNCTIONS(LAZY_FUNCTION_NAME) nullptr};
    if (!rf_lazy_library_load("libtiff.so.6", "libtiff6", names, &reader->library, reader->error))
        return false;
    TIFFOpenOptions *options = reader->library.TIFFOpenOptionsAlloc();
    if (!options)
        return FAIL(reader->error, RF_ERROR_OUT_OF_MEMORY, "out of memory: cannot create a TIFF decoder");
    reader->library.TIFFOpenOptionsSetErrorHandlerExtR(options, record_error, reader);
    reader->library.TIFFOpenOptionsSetWarningHandlerExtR(options, record_warning, reader);
    reader->tiff = reader->library.TIFFClientOpenExt("TIFF", "rm", stream, read_bytes, read_bytes, seek_stream,
                                                     close_stream, get_file_size, nullptr, nullptr, options);
    reader->library.TIFFOpenOptionsFree(options);
    if (!reader->tiff)
        return FAIL(reader->error, RF_ERROR_FILE_CORRUPT, "the TIFF header is truncated or corrupt (%s)",
                    reader->message);
    return true;
}

// Returns 0 if the page lacks the tag.
static float get_float(const struct tiff_reader *reader, uint32_t tag) {
    float value = 0;
    reader->library.TIFFGetField(reader->tiff, tag, &value);
    return value;
}

static void read_color_tags(const struct tiff_reader *reader, struct image *page) {
    uint32_t size = 0;
    void *data = nullptr, *curves[3] = {};
    if (reader->library.TIFFGetField(reader->tiff, TIFFTAG_ICCPROFILE, &size, &data))
        rf_image_add_digest(page, ATTRIBUTE_COLOR_TAG, "ICC", data, size);
    if (reader->library.TIFFGetField(reader->tiff, TIFFTAG_WHITEPOINT, &data))
        rf_image_add_digest(page, ATTRIBUTE_COLOR_TAG, "WhitePoint", data, 2 * sizeof(float));
    if (reader->library.TIFFGetField(reader->tiff, TIFFTAG_PRIMARYCHROMATICITIES, &data))
        rf_image_add_digest(page, ATTRIBUTE_COLOR_TAG, "PrimaryChromaticities", data, 6 * sizeof(float));
    if (page->type != RF_SAMPLE_F32 &&
        reader->library.TIFFGetField(reader->tiff, TIFFTAG_TRANSFERFUNCTION, &curves[0], &curves[1], &curves[2]))
        for (size_t c = 0; c < ARRAY_SIZE(curves) && curves[c]; c++)
            rf_image_add_digest(page, ATTRIBUTE_COLOR_TAG, "TransferFunction", curves[c],
                                sizeof(uint16_t) << rf_tiff_get_u16(reader, TIFFTAG_BITSPERSAMPLE));
}

static bool read_page(struct tiff_reader *reader, const struct byte_buffer *file, struct image *page) {
    if (!rf_tiff_page_decode(reader, page))
        return false;
    rf_image_apply_orientation(page, rf_orientation_from_exif(rf_tiff_get_u16(reader, TIFFTAG_ORIENTATION)));
    read_color_tags(reader, page);
    float x_resolution = get_float(reader, TIFFTAG_XRESOLUTION), y_resolution = get_float(reader, TIFFTAG_YRESOLUTION);
    float x = get_float(reader, TIFFTAG_XPOSITION), y = get_float(reader, TIFFTAG_YPOSITION);
    rf_image_add_pixel_aspect(page, y_resolution, x_resolution);
    if (x != 0 || y != 0)
        rf_image_add_attribute(page, ATTRIBUTE_EXACT, "offset", "(%g, %g)", x * (x_resolution > 0 ? x_resolution : 1),
                               y * (y_resolution > 0 ? y_resolution : 1));
    if (reader->library.TIFFGetField(reader->tiff, TIFFTAG_SUBIFD, &(uint16_t){}, &(uint64_t *){}))
        rf_image_add_digest(page, ATTRIBUTE_EXACT, "file with SubIFD images", file->items, file->count);
    return true;
}

// Returns the size and format that hold every page, without pixels.
static struct image compute_common_format(const struct page_list *pages) {
    struct image format = {};
    LIST_FOR_EACH (page, *pages)
        format = (struct image){.width = MAX(format.width, page->width),
                                .height = MAX(format.height, page->height),
                                .channel_count = MAX(format.channel_count, page->channel_count),
                                .type = MAX(format.type, page->type)};
    return format;
}

static bool read_pages(struct tiff_reader *reader, const struct byte_buffer *file, size_t max_page_count,
                       struct page_list *pages) {
    while (true) {
        if (!read_page(reader, file, LIST_ADD(*pages, (struct image){})))
            return false;
        struct image format = compute_common_format(pages);
        if (!rf_image_check_stack_size(format.width, format.height, (int)pages->count, reader->error))
            return false;
        if (pages->count == max_page_count || reader->library.TIFFLastDirectory(reader->tiff))
            return true;
        if (!reader->library.TIFFReadDirectory(reader->tiff))
            return FAIL(reader->error, RF_ERROR_FILE_CORRUPT,
                        "the header of TIFF page %zu is truncated or corrupt (%s)", pages->count + 1, reader->message);
    }
}

// A smaller page is padded with zeros, and its layer's name has its size.
static void copy_page(struct image *stack, int page_index, int layer_height, struct image *page) {
    char name[64];
    bool is_padded = page->width < stack->width || page->height < layer_height;
    snprintf(name, sizeof name, is_padded ? "page %d (%dx%d)" : "page %d", page_index + 1, page->width, page->height);
    rf_image_add_layer(stack, name, false);
    LIST_FOR_EACH (attribute, rf_image_ensure_metadata(page)->attributes)
        rf_image_add_attribute(stack, attribute->kind, attribute->name, "%s on page %d", attribute->value,
                               page_index + 1);
    rf_image_convert_sample_type(page, stack->type);
    rf_image_set_channel_count(page, stack->channel_count);
    for (int y = 0; y < page->height; y++)
        memcpy(rf_image_get_pixel(stack, 0, page_index * layer_height + y), rf_image_get_pixel(page, 0, y),
               (size_t)page->width * rf_image_get_bytes_per_pixel(page));
}

static void stack_pages(struct page_list *pages, struct image *image) {
    if (pages->count == 1) {
        *image = pages->items[--pages->count];
        return;
    }
    *image = compute_common_format(pages);
    int layer_height = image->height;
    image->height *= (int)pages->count;
    image->pixels = rf_memory_alloc_zeroed(rf_image_get_pixel_count(image), rf_image_get_bytes_per_pixel(image));
    for (size_t i = 0; i < pages->count; i++)
        copy_page(image, (int)i, layer_height, &pages->items[i]);
}

static bool decode_file(const struct byte_buffer *file, size_t max_page_count, struct image *image,
                        struct rf_error *error) {
    struct memory_stream stream = {.content = file};
    struct tiff_reader reader = {.error = error};
    struct page_list pages = {};
    *image = (struct image){};
    if (!open_file(&reader, &stream))
        return false;
    bool ok = read_pages(&reader, file, max_page_count, &pages);
    reader.library.TIFFClose(reader.tiff);
    if (ok)
        stack_pages(&pages, image);
    LIST_FOR_EACH (page, pages)
        rf_image_finish(page);
    LIST_FREE(pages);
    return ok;
}

bool rf_tiff_decode(const struct byte_buffer *file, struct image *image, struct rf_error *error) {
    return decode_file(file, 1, image, error);
}

bool rf_tiff_decode_pages(const struct byte_buffer *file, struct image *image, struct rf_error *error) {
    return decode_file(file, SIZE_MAX, image, error);
}
