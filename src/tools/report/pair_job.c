#include "report/pair_job.h"

#include "base/file.h"

bool rf_pair_job_has_output_file(const struct pair_job *job) {
    return !job->compares_directories && rf_path_has_extension(job->request->output_path, "png");
}

char *rf_pair_job_format_difference_path(const struct pair_job *job, const char *name) {
    if (rf_pair_job_has_output_file(job))
        return rf_string_duplicate(job->request->output_path);
    return rf_string_format("%s/%s%s", job->request->output_path, name,
                            rf_path_has_extension(name, "png") ? "" : ".png");
}

char *rf_pair_job_format_input_path(const struct pair_job *job, const char *root, const char *name) {
    return job->compares_directories ? rf_path_join(root, name) : rf_string_duplicate(root);
}
