// C interface to Assimp::Importer. assimp's own C API keeps the last error in a global, which concurrent imports would
// corrupt. A reader holds its own scene and error, and installs no logger, so separate readers work from separate
// threads.
#pragma once

#include <assimp/cfileio.h>

#ifdef __cplusplus
extern "C" {
#endif

struct aiScene;
struct assimp_reader;

// The reader opens every file through `file_io`, which it copies. Returns nullptr if memory is exhausted.
[[nodiscard]] struct assimp_reader *rf_assimp_reader_create(const struct aiFileIO *file_io, bool ignores_up_axis);
// Accepts nullptr.
void rf_assimp_reader_destroy(struct assimp_reader *reader);
// Returns the triangulated and validated scene, which `reader` owns, or nullptr on error.
[[nodiscard]] const struct aiScene *rf_assimp_reader_read_scene(struct assimp_reader *reader, const char *file_name);
// Returns assimp's message for the last error, which `reader` owns.
const char *rf_assimp_reader_get_error(const struct assimp_reader *reader);

#ifdef __cplusplus
}
#endif
