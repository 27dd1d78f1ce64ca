#include "suite/revision.h"

#include <string.h>

#include "base/cleanup.h"
#include "base/file.h"
#include "process/process.h"

static constexpr double GIT_TIMEOUT_SECONDS = 3600;

struct git_repository {
    const char *directory;
    const char *index_variable; // GIT_INDEX_FILE=..., which names a temporary index
};

static bool run_git(const struct git_repository *repository, const char *const *arguments, struct byte_buffer *output,
                    struct rf_error *error) {
    // A split index or a file system monitor would write into the repository.
    static const char *const prefix[] = {
        "git", "-c", "core.splitIndex=false", "-c", "core.fsmonitor=false", "-c", "core.hooksPath=/dev/null"};
    [[gnu::cleanup(rf_string_list_finish)]] struct string_list argv = {};
    for (size_t i = 0; i < ARRAY_SIZE(prefix); i++)
        rf_string_list_append(&argv, prefix[i]);
    for (const char *const *argument = arguments; *argument; argument++)
        rf_string_list_append(&argv, *argument);
    // A Git hook exports GIT_DIR, relative to another directory.
    const char *const overrides[] = {"GIT_DIR", "GIT_WORK_TREE", repository->index_variable, nullptr};
    int exit_status = 0;
    const struct process_request request = {.argv = rf_string_list_get_argv(&argv),
                                            .environment_overrides = overrides,
                                            .timeout_seconds = GIT_TIMEOUT_SECONDS,
                                            .working_directory = repository->directory,
                                            .max_output_bytes = SIZE_MAX,
                                            .exit_status = &exit_status};
    LIST_FREE(*output);
    AUTO_STRING char *failure = rf_process_run(&request, output);
    if (output->count && output->items[output->count - 1] == '\n')
        output->items[--output->count] = 0;
    if (!failure)
        return true;
    return FAIL(error, exit_status < 0 ? RF_ERROR_SUBPROCESS : RF_ERROR_INVALID_ARGUMENT, "git %s in %s %s%s%s",
                arguments[0], repository->directory, failure, output->count ? ": " : "", rf_string_from_buffer(output));
}

static bool export_tree(const struct git_repository *repository, const char *revision, const char *destination,
                        struct rf_error *error);

// `record` is "MODE OBJECT STAGE\tPATH". A submodule that is not initialized stays empty, as in the working tree.
static bool export_submodule(const struct git_repository *repository, const char *record, const char *destination,
                             struct rf_error *error) {
    static constexpr char SUBMODULE_MODE[] = "160000 ";
    if (strncmp(record, SUBMODULE_MODE, strlen(SUBMODULE_MODE)) != 0 || !strchr(record, '\t'))
        return true;
    const char *object = record + strlen(SUBMODULE_MODE), *name = strchr(record, '\t') + 1;
    AUTO_STRING char *commit = rf_string_format("%.*s", (int)strcspn(object, " "), object);
    AUTO_STRING char *directory = rf_path_join(repository->directory, name);
    AUTO_STRING char *git_path = rf_path_join(directory, ".git");
    AUTO_STRING char *subdirectory = rf_path_join(destination, name);
    if (!rf_path_exists(git_path))
        return true;
    return export_tree(&(struct git_repository){.directory = directory, .index_variable = repository->index_variable},
                       commit, subdirectory, error);
}

// Unlike `git archive`, checkout-index ignores the export-ignore attribute, and so gives what a checkout would.
static bool export_tree(const struct git_repository *repository, const char *revision, const char *destination,
                        struct rf_error *error) {
    AUTO_BUFFER struct byte_buffer output = {};
    AUTO_STRING char *prefix_flag = rf_string_format("--prefix=%s/", destination);
    if (!run_git(repository, (const char *[]){"read-tree", "--no-recurse-submodules", "--", revision, nullptr}, &output,
                 error))
        return false;
    if (!run_git(repository, (const char *[]){"checkout-index", "--all", prefix_flag, nullptr}, &output, error))
        return false;
    if (!run_git(repository, (const char *[]){"ls-files", "--stage", "-z", nullptr}, &output, error))
        return false;
    const char *records = rf_string_from_buffer(&output);
    for (size_t offset = 0; offset < output.count; offset += strlen(records + offset) + 1)
        if (!export_submodule(repository, records + offset, destination, error))
            return false;
    return true;
}

char *rf_revision_export(const char *directory, const char *revision, const char *destination, struct rf_error *error) {
    AUTO_STRING char *index_variable = rf_string_format("GIT_INDEX_FILE=%s.index", destination);
    AUTO_BUFFER struct byte_buffer root = {};
    struct git_repository repository = {.directory = directory, .index_variable = index_variable};
    if (!run_git(&repository, (const char *[]){"rev-parse", "--show-toplevel", nullptr}, &root, error))
        return nullptr;
    const char *last_line = strrchr(rf_string_from_buffer(&root), '\n'); // warnings may precede it
    repository.directory = last_line ? last_line + 1 : rf_string_from_buffer(&root);
    if (!export_tree(&repository, revision, destination, error))
        return nullptr;
    AUTO_STRING char *relative_path = rf_path_make_relative(repository.directory, directory);
    AUTO_STRING char *copy = rf_path_join(destination, relative_path ? relative_path : "");
    return rf_create_directories(copy, error) ? rf_string_duplicate(copy) : nullptr;
}
