#include "model/resolver.h"

#include <string.h>

#include "base/file.h"
#include "scene/input.h"

// Supported image formats, from the most to the least likely to be the original.
static const char *const image_extensions[] = {"png",  "tga",  "tif", "tiff", "bmp", "webp", "jpg",
                                               "jpeg", "avif", "exr", "hdr",  "gif", "psd",  nullptr};

char *rf_resolver_normalize_name(const char *name) {
    char *utf8_name = rf_string_convert_legacy_text(name), *folded = rf_string_fold_case(utf8_name),
         *normalized = rf_string_remove_accents(folded);
    free(utf8_name);
    free(folded);
    rf_string_replace_char(normalized, ' ', '_');
    return normalized;
}

// Rank of a file name against a normalized name. Lower is better.
static constexpr int MATCH_EXACT = 0;
static constexpr int MATCH_OTHER_EXTENSION = 1; // plus the index in image_extensions
static constexpr int MATCH_NONE = 100;

static int rank_match(const char *expected, const char *name, bool is_image) {
    char *normalized = rf_resolver_normalize_name(name);
    int extension_index = is_image ? rf_string_find_choice(rf_path_get_extension(normalized), image_extensions) : -1,
        rank = MATCH_NONE;
    size_t stem_length = strlen(normalized) - strlen(rf_path_get_extension(normalized)); // includes the dot
    if (strcmp(normalized, expected) == 0)
        rank = !is_image || extension_index >= 0 ? MATCH_EXACT : MATCH_NONE - 1;
    else if (extension_index >= 0 && strncmp(normalized, expected, stem_length - 1) == 0 &&
             (!expected[stem_length - 1] || expected + stem_length == rf_path_get_extension(expected)))
        rank = MATCH_OTHER_EXTENSION + extension_index;
    free(normalized);
    return rank;
}

// Returns the path of `component` within `directory`, or nullptr.
static char *resolve_path_component(const struct package *package, const char *directory, const char *component) {
    if (strcmp(component, "..") == 0)
        return rf_path_is_directory(directory) ? rf_path_join(directory, component) : rf_path_get_directory(directory);
    if (!*component || strcmp(component, ".") == 0)
        return rf_string_duplicate(directory);
    struct string_list names = {};
    char *expected = rf_resolver_normalize_name(component), *found = nullptr;
    rf_package_list_directory(package, directory, &names);
    bool has_exact_match = rf_string_list_contains(&names, component);
    LIST_FOR_EACH (name, names)
        if (!found &&
            (has_exact_match ? strcmp(*name, component) == 0 : rank_match(expected, *name, false) == MATCH_EXACT))
            found = rf_path_join(directory, *name);
    rf_string_list_finish(&names);
    free(expected);
    return found;
}

static char *resolve_directory(const struct package *package, const char *base_directory, const char *relative_path) {
    char *components = rf_string_duplicate(relative_path),
         *directory = rf_string_duplicate(*relative_path == '/' ? "/" : base_directory);
    for (char *rest = components; rest && directory;) {
        char *next = resolve_path_component(package, directory, strsep(&rest, "/"));
        free(directory);
        directory = next;
    }
    free(components);
    return directory;
}

struct file_search {
    const struct package *package;
    const char *model_path;
    char *normalized_name; // base name only
    bool is_image, prefers_common_suffix;
    struct string_list *searched_directories;
    char *normalized_path; // with directories
    char *best_path;
    int best_rank;
    size_t best_suffix_length; // measure_common_suffix of `normalized_path` and `best_path`
};

// Returns the length of the common suffix of the directory parts of two paths.
static size_t measure_common_suffix(const char *normalized_path, const char *path) {
    char *normalized = rf_resolver_normalize_name(path);
    const char *a = rf_path_get_basename(normalized_path), *b = rf_path_get_basename(normalized);
    size_t suffix_length = 0;
    for (; a > normalized_path && b > normalized && a[-1] == b[-1]; a--, b--)
        suffix_length++;
    free(normalized);
    return suffix_length;
}

static void evaluate_candidate(struct file_search *search, const char *path) {
    int rank = rank_match(search->normalized_name, rf_path_get_basename(path), search->is_image);
    size_t suffix_length = rank < MATCH_NONE ? measure_common_suffix(search->normalized_path, path) : 0;
    if ((rank < search->best_rank ||
         (rank == search->best_rank && suffix_length > search->best_suffix_length && search->prefers_common_suffix)) &&
        rf_package_has_file(search->package, path)) {
        search->best_suffix_length = suffix_length;
        free(search->best_path);
        search->best_path = rf_string_duplicate(path);
        search->best_rank = rank;
    }
}

static void search_directory(struct file_search *search, const char *relative_path) {
    char *base_directory = rf_path_get_directory(search->model_path),
         *directory = search->best_rank == MATCH_EXACT
                          ? nullptr
                          : resolve_directory(search->package, base_directory, relative_path);
    char *display_path =
        *relative_path ? rf_path_join(base_directory, relative_path) : rf_string_duplicate(base_directory);
    struct string_list names = {};
    if (search->searched_directories && !rf_string_list_contains(search->searched_directories, display_path))
        rf_string_list_append(search->searched_directories, display_path);
    if (directory)
        rf_package_list_directory(search->package, directory, &names);
    LIST_FOR_EACH (name, names) {
        char *path = rf_path_join(directory, *name);
        evaluate_candidate(search, path);
        free(path);
    }
    rf_string_list_finish(&names);
    free(display_path);
    free(directory);
    free(base_directory);
}

// Exporters write paths from the author's machine, and any suffix of such a path may exist in the download.
static void search_fallback_directories(struct file_search *search, char *name) {
    static const char *const common_directories[] = {"textures", "texture",   "tex",         "images",
                                                     "maps",     "materials", "../textures", "../images"};
    const char *model_name = rf_path_get_basename(search->model_path);
    // FBX tools extract embedded textures to MODEL.fbm.
    char *fbm_directory =
        rf_string_format("%.*sfbm", (int)(rf_path_get_extension(model_name) - model_name), model_name);
    name[MAX(rf_path_get_basename(name) - name, 1) - 1] = 0;
    for (const char *suffix = name; *suffix; suffix += strcspn(suffix, "/"), suffix += *suffix == '/')
        search_directory(search, suffix);
    search_directory(search, "");
    struct string_list *saved_directories = search->searched_directories;
    search->searched_directories = nullptr; // too many to list in an error
    for (const char *suffix = name; *suffix; suffix += strcspn(suffix, "/"), suffix += *suffix == '/')
        for (int parent_depth = 0; parent_depth < 2; parent_depth++) {
            char *relative_path = rf_string_format("%stextures/%s", parent_depth ? "../" : "", suffix);
            search_directory(search, relative_path);
            free(relative_path);
        }
    search->searched_directories = saved_directories;
    for (size_t i = 0; i < ARRAY_SIZE(common_directories); i++)
        search_directory(search, common_directories[i]);
    if (rf_path_has_extension(model_name, "fbx"))
        search_directory(search, fbm_directory);
    // Without an exact match so far, the file whose directories best match the requested path wins.
    search->prefers_common_suffix = search->best_rank != MATCH_EXACT;
    LIST_FOR_EACH (file, search->package->files)
        evaluate_candidate(search, file->path);
    free(fbm_directory);
}

char *rf_resolver_find_file(const struct package *package, const char *model_path, const char *name, bool is_image,
                            struct string_list *searched_directories) {
    static const char scheme[] = "file://";
    name += strncmp(name, scheme, strlen(scheme)) == 0 ? strlen(scheme) : 0;
    char *posix_name = rf_string_duplicate(name);
    rf_string_replace_char(posix_name, '\\', '/');
    char *literal_path = rf_path_resolve_sibling(model_path, posix_name);
    struct file_search search = {.package = package,
                                 .model_path = model_path,
                                 .normalized_name = rf_resolver_normalize_name(rf_path_get_basename(posix_name)),
                                 .is_image = is_image,
                                 .searched_directories = searched_directories,
                                 .normalized_path = rf_resolver_normalize_name(posix_name),
                                 .best_rank = MATCH_NONE};
    evaluate_candidate(&search, literal_path);
    if (search.best_rank != MATCH_EXACT)
        search_fallback_directories(&search, posix_name);
    if (!search.best_path && package->scene)
        rf_input_watch_path(package->scene, literal_path);
    free(search.normalized_name);
    free(search.normalized_path);
    free(literal_path);
    free(posix_name);
    return search.best_path;
}
