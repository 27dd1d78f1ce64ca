#include "capture/preload.h"

#include <fcntl.h>
#include <link.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/cleanup.h"
#include "base/file.h"

static constexpr char LIBRARY_NAME[] = "librender-frames-capture.so";
static constexpr char VULKAN_LAYER_NAME[] = "VK_LAYER_RENDERFRAMES_capture";

int rf_preload_open_directory(struct rf_error *error) {
    // Relative to a tool in the build directory, to a test there, and to an installed tool; then the configured path.
    static const char *const directories[] = {"src/capture", "../src/capture", RELATIVE_CAPTURE_DIRECTORY,
                                              INSTALLED_CAPTURE_DIRECTORY};
    AUTO_STRING char *executable = realpath("/proc/self/exe", nullptr);
    for (size_t i = 0; executable && i < ARRAY_SIZE(directories); i++) {
        AUTO_STRING char *path = rf_path_resolve_sibling(executable, directories[i]);
        int directory_fd = open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
        if (directory_fd < 0)
            continue;
        if (faccessat(directory_fd, LIBRARY_NAME, R_OK, 0) == 0)
            return directory_fd;
        close(directory_fd);
    }
    rf_error_set(error, RF_ERROR_SYSTEM, "%s is not in %s or in the build directory; install render-frames again",
                 LIBRARY_NAME, INSTALLED_CAPTURE_DIRECTORY);
    return -1;
}

// Returns "" if the variable is not set.
static const char *get_effective_value(const char *const *overrides, const char *name) {
    const char *value = getenv(name);
    size_t length = strlen(name);
    for (; *overrides; overrides++)
        if (strcspn(*overrides, "=") == length && strncmp(*overrides, name, length) == 0)
            value = (*overrides)[length] ? *overrides + length + 1 : nullptr;
    return value ? value : "";
}

static void prepend_list_item(const char *name, const char *item, const char *const *overrides,
                              struct string_list *variables) {
    const char *list = get_effective_value(overrides, name);
    LIST_PUSH(*variables, rf_string_format("%s=%s%s%s", name, item, *list ? ":" : "", list));
}

void rf_preload_append_variables(int directory_fd, const char *const *overrides, struct string_list *variables) {
    // These lists cannot hold a path with a space or a colon, which the directory's real path may have.
    AUTO_STRING char *directory = rf_string_format("/proc/%d/fd/%d", getpid(), directory_fd);
    AUTO_STRING char *library = rf_path_join(directory, LIBRARY_NAME);
    prepend_list_item("LD_PRELOAD", library, overrides, variables);
    // The Vulkan loader ignores the second variable if the first is set.
    prepend_list_item(*get_effective_value(overrides, "VK_LAYER_PATH") ? "VK_LAYER_PATH" : "VK_ADD_LAYER_PATH",
                      directory, overrides, variables);
    prepend_list_item("VK_INSTANCE_LAYERS", VULKAN_LAYER_NAME, overrides, variables);
    // AddressSanitizer otherwise requires its runtime to be the first library.
    prepend_list_item("ASAN_OPTIONS", "verify_asan_link_order=0", overrides, variables);
}

// Returns nullptr if there is no such executable file.
static char *find_program(const char *program, const char *working_directory) {
    const char *search_path = getenv("PATH");
    AUTO_STRING char *directories = rf_string_duplicate(strchr(program, '/') || !search_path ? "." : search_path);
    for (char *remainder = directories, *directory; (directory = strsep(&remainder, ":"));) {
        AUTO_STRING char *relative_path = rf_path_join(directory, program);
        char *path = rf_path_join(working_directory ? working_directory : ".", relative_path);
        if (access(path, X_OK) == 0 && !rf_path_is_directory(path))
            return path;
        free(path);
    }
    return nullptr;
}

struct elf_prefix {
    ElfW(Ehdr) header;
    ElfW(Phdr) segments[64];
};

static bool read_elf_prefix(const char *path, struct elf_prefix *elf) {
    return rf_file_read_prefix(path, elf, sizeof *elf) >= sizeof elf->header &&
           memcmp(elf->header.e_ident, ELFMAG, SELFMAG) == 0;
}

// Returns false if the program headers do not directly follow the file header, where every linker puts them.
static bool is_statically_linked(const struct elf_prefix *elf) {
    if (elf->header.e_phoff != sizeof elf->header || elf->header.e_phnum > ARRAY_SIZE(elf->segments))
        return false;
    for (int i = 0; i < elf->header.e_phnum; i++)
        if (elf->segments[i].p_type == PT_INTERP)
            return false;
    return true;
}

char *rf_preload_check_program(const char *program, const char *working_directory) {
    AUTO_STRING char *path = find_program(program, working_directory);
    struct stat status;
    if (!path || stat(path, &status) != 0)
        return nullptr;
    if (status.st_mode & (S_ISUID | S_ISGID))
        return rf_string_format("is %s, so the dynamic loader would not preload the capture library; capture a copy "
                                "without that permission bit",
                                status.st_mode & S_ISUID ? "setuid" : "setgid");
    struct elf_prefix elf = {}, own_elf = {};
    if (!read_elf_prefix(path, &elf) || !read_elf_prefix("/proc/self/exe", &own_elf))
        return nullptr;
    if (elf.header.e_machine != own_elf.header.e_machine ||
        elf.header.e_ident[EI_CLASS] != own_elf.header.e_ident[EI_CLASS])
        return rf_string_duplicate("is built for another architecture than the capture library; rebuild it");
    if (is_statically_linked(&elf) && strncmp(rf_path_get_basename(path), "ld-linux", strlen("ld-linux")) != 0)
        return rf_string_duplicate("is statically linked, so it cannot load the capture library; link it dynamically");
    return nullptr;
}
