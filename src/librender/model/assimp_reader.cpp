#include "model/assimp_reader.h"

#include <assimp/IOStream.hpp>
#include <assimp/IOSystem.hpp>
#include <assimp/Importer.hpp>
#include <assimp/config.h>
#include <assimp/postprocess.h>
#include <memory>

namespace {

// assimp may delete a stream without calling IOSystem::Close, so the destructor closes the file.
class callback_stream final : public Assimp::IOStream {
  public:
    callback_stream(aiFileIO *file_io, aiFile *file) : file_io_(file_io), file_(file) {}
    ~callback_stream() override {
        file_io_->CloseProc(file_io_, file_);
    }
    size_t Read(void *buffer, size_t size, size_t count) override {
        return file_->ReadProc(file_, static_cast<char *>(buffer), size, count);
    }
    size_t Write(const void *, size_t, size_t) override {
        return 0;
    }
    aiReturn Seek(size_t offset, aiOrigin origin) override {
        return file_->SeekProc(file_, offset, origin);
    }
    [[nodiscard]] size_t Tell() const override {
        return file_->TellProc(file_);
    }
    [[nodiscard]] size_t FileSize() const override {
        return file_->FileSizeProc(file_);
    }
    void Flush() override {}

  private:
    aiFileIO *file_io_;
    aiFile *file_;
};

class callback_io_system final : public Assimp::IOSystem {
  public:
    explicit callback_io_system(aiFileIO *file_io) : file_io_(file_io) {}
    bool Exists(const char *name) const override {
        aiFile *file = file_io_->OpenProc(file_io_, name, "rb");
        if (!file)
            return false;
        file_io_->CloseProc(file_io_, file);
        return true;
    }
    [[nodiscard]] char getOsSeparator() const override {
        return '/';
    }
    Assimp::IOStream *Open(const char *name, const char *mode) override {
        aiFile *file = file_io_->OpenProc(file_io_, name, mode);
        return file ? new callback_stream(file_io_, file) : nullptr;
    }
    void Close(Assimp::IOStream *stream) override {
        delete stream;
    }
    // The inherited implementations call mkdir, chdir and remove.
    bool CreateDirectory(const std::string &) override {
        return false;
    }
    bool ChangeDirectory(const std::string &) override {
        return false;
    }
    bool DeleteFile(const std::string &) override {
        return false;
    }

  private:
    aiFileIO *file_io_;
};

} // namespace

struct assimp_reader {
    aiFileIO file_io;
    Assimp::Importer importer;
};

assimp_reader *rf_assimp_reader_create(const aiFileIO *file_io, bool ignores_up_axis) try {
    auto reader = std::make_unique<assimp_reader>();
    reader->file_io = *file_io;
    Assimp::Importer &importer = reader->importer;
    importer.SetIOHandler(new callback_io_system(&reader->file_io)); // takes ownership
    importer.SetPropertyBool(AI_CONFIG_IMPORT_NO_SKELETON_MESHES, true);
    importer.SetPropertyBool(AI_CONFIG_IMPORT_COLLADA_IGNORE_UP_DIRECTION, ignores_up_axis);
    importer.SetPropertyBool(AI_CONFIG_IMPORT_FBX_PRESERVE_PIVOTS, false); // one aiNode for each FBX node
    importer.SetPropertyBool(AI_CONFIG_IMPORT_FBX_READ_ANIMATIONS, false);
    return reader.release();
} catch (const std::exception &) {
    return nullptr;
}

void rf_assimp_reader_destroy(assimp_reader *reader) {
    delete reader;
}

const aiScene *rf_assimp_reader_read_scene(assimp_reader *reader, const char *file_name) try {
    return reader->importer.ReadFile(file_name,
                                     aiProcess_Triangulate | aiProcess_SortByPType | aiProcess_ValidateDataStructure);
} catch (...) { // no exception may unwind through C frames
    return nullptr;
}

const char *rf_assimp_reader_get_error(const assimp_reader *reader) {
    return reader->importer.GetErrorString();
}
