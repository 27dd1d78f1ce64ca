#include "image/exr_module.h"

#include <IexBaseExc.h>
#include <ImfChannelList.h>
#include <ImfFrameBuffer.h>
#include <ImfHeader.h>
#include <ImfIO.h>
#include <ImfInputPart.h>
#include <ImfMultiPartInputFile.h>
#include <ImfTiledInputPart.h>
#include <cstdio>
#include <cstring>

namespace {

class memory_stream final : public Imf::IStream {
  public:
    memory_stream(const void *data, size_t size)
        : Imf::IStream("memory"), bytes(static_cast<const char *>(data)), byte_count(size) {}

    bool read(char destination[], int count) override {
        if (count < 0 || offset > byte_count || static_cast<size_t>(count) > byte_count - offset)
            throw Iex::InputExc("unexpected end of file");
        std::memcpy(destination, bytes + offset, static_cast<size_t>(count));
        offset += static_cast<size_t>(count);
        return offset < byte_count;
    }

    uint64_t tellg() override {
        return offset;
    }

    void seekg(uint64_t position) override {
        offset = position;
    }

  private:
    const char *bytes;
    uint64_t byte_count, offset = 0;
};

Imf::FrameBuffer create_frame_buffer(const exr_module_request &request, const Imf::Header &header) {
    Imf::FrameBuffer frame_buffer;
    void *const *destination = request.destinations;
    for (auto channel = header.channels().begin(); channel != header.channels().end(); ++channel)
        frame_buffer.insert(channel.name(),
                            Imf::Slice::Make(channel.channel().type == Imf::UINT ? Imf::UINT : Imf::FLOAT,
                                             *destination++, header.dataWindow(), request.pixel_stride,
                                             request.row_stride));
    return frame_buffer;
}

void read_level(const exr_module_request &request) {
    memory_stream stream(request.file, request.file_size);
    Imf::MultiPartInputFile file(stream, /*numThreads=*/0, /*reconstructChunkOffsetTable=*/false);
    const Imf::Header &header = file.header(request.part_index);
    if (header.hasTileDescription()) {
        Imf::TiledInputPart part(file, request.part_index);
        part.setFrameBuffer(create_frame_buffer(request, header));
        part.readTiles(0, part.numXTiles(request.level_x) - 1, 0, part.numYTiles(request.level_y) - 1, request.level_x,
                       request.level_y);
        return;
    }
    Imf::InputPart part(file, request.part_index);
    part.setFrameBuffer(create_frame_buffer(request, header));
    part.readPixels(header.dataWindow().min.y, header.dataWindow().max.y);
}

} // namespace

bool rf_exr_module_read_level(const exr_module_request *request, rf_error *error) {
    try {
        read_level(*request);
        return true;
    } catch (const std::bad_alloc &) {
        *error = {.code = RF_ERROR_OUT_OF_MEMORY, .message = "out of memory"};
    } catch (const std::exception &exception) {
        error->code = RF_ERROR_FILE_CORRUPT;
        std::snprintf(error->message, sizeof error->message, "the file is truncated or corrupt (%s)", exception.what());
    }
    return false;
}
