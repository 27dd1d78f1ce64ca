#include "model/assimp_io.h"

#include <stdckdint.h>

#include "base/file.h"
#include "base/memory_stream.h"
#include "model/resolver.h"

struct memory_file {
    struct aiFile file;
    struct memory_stream stream;
    struct byte_buffer owned_content;
};

struct open_request {
    struct assimp_importer *assimp;
    const char *name;
    struct memory_file *file;
    bool is_found;
};

static struct memory_stream *get_stream(struct aiFile *file) {
    return &((struct memory_file *)file)->stream;
}

static size_t read_memory_file(struct aiFile *file, char *buffer, size_t size, size_t count) {
    size_t byte_count = 0;
    if (!size || ckd_mul(&byte_count, size, count))
        return 0;
    return rf_memory_stream_read(get_stream(file), buffer, byte_count) / size;
}

static size_t get_memory_file_offset(struct aiFile *file) {
    return get_stream(file)->offset;
}

static size_t get_memory_file_size(struct aiFile *file) {
    return get_stream(file)->content->count;
}

static enum aiReturn seek_memory_file(struct aiFile *file, size_t offset, enum aiOrigin origin) {
    int whence = origin == aiOrigin_CUR ? SEEK_CUR : origin == aiOrigin_END ? SEEK_END : SEEK_SET;
    return rf_memory_stream_seek(get_stream(file), offset, whence) ? aiReturn_SUCCESS : aiReturn_FAILURE;
}

// A missing file is not an error here: assimp decides whether the model needs it.
static bool read_referenced_file(struct open_request *request) {
    struct importer *importer = request->assimp->importer;
    char *name = rf_string_trim(rf_string_duplicate(request->name));
    char *path = rf_resolver_find_file(&importer->package, importer->path, name, false, nullptr);
    bool ok = true;
    if (path)
        ok = request->is_found =
            rf_package_read_file(&importer->package, path, &request->file->owned_content, importer->error);
    free(path);
    free(name);
    return ok;
}

static bool serve_open_request(void *context, struct rf_error *) {
    struct open_request *request = context;
    struct importer *importer = request->assimp->importer;
    request->file = rf_memory_alloc_zeroed(1, sizeof *request->file);
    request->file->file = (struct aiFile){.ReadProc = read_memory_file,
                                          .TellProc = get_memory_file_offset,
                                          .FileSizeProc = get_memory_file_size,
                                          .SeekProc = seek_memory_file};
    if (strcmp(request->name, rf_path_get_basename(importer->path)) == 0) {
        request->file->stream.content = &importer->file;
        request->is_found = true;
        return true;
    }
    request->file->stream.content = &request->file->owned_content;
    return read_referenced_file(request);
}

static void close_memory_file(struct aiFileIO *, struct aiFile *file) {
    LIST_FREE(((struct memory_file *)file)->owned_content);
    free(file);
}

static struct aiFile *open_memory_file(struct aiFileIO *io, const char *name, const char *) {
    struct assimp_importer *assimp = (struct assimp_importer *)io->UserData;
    struct open_request request = {.assimp = assimp, .name = name};
    // The guard keeps a failed allocation from unwinding through assimp's C++ frames.
    if (!rf_memory_run_guarded(serve_open_request, &request, assimp->importer->error))
        assimp->has_io_error = true;
    else if (request.is_found)
        return &request.file->file;
    if (request.file)
        close_memory_file(io, &request.file->file);
    return nullptr;
}

bool rf_assimp_read_scene(struct assimp_importer *assimp) {
    struct importer *importer = assimp->importer;
    struct aiFileIO io = {.OpenProc = open_memory_file, .CloseProc = close_memory_file, .UserData = (char *)assimp};
    assimp->reader = rf_assimp_reader_create(&io, importer->request.ignores_up_axis);
    if (!assimp->reader)
        return FAIL(importer->error, RF_ERROR_OUT_OF_MEMORY, "out of memory while creating the assimp importer");
    assimp->source = rf_assimp_reader_read_scene(assimp->reader, rf_path_get_basename(importer->path));
    LIST_FREE(importer->file);
    if (assimp->has_io_error)
        return false;
    if (!assimp->source)
        return FAIL(importer->error, RF_ERROR_FILE_CORRUPT, "assimp cannot read the model: %s",
                    rf_assimp_reader_get_error(assimp->reader));
    return true;
}
