// Calls into library.lua, which expands a suite's declarations into cases and evaluates their properties. Case indices
// start at 0. The caller passes zeroed outputs, and finishes them after a failure too.
#pragma once

#include "suite/shot_library.h"
#include "suite/test_case.h"

// Runs the built-in library and then the suite file at `path`, and appends the declared cases.
[[nodiscard]] bool rf_suite_script_load(struct shot_library *library, const char *path, struct test_case_list *cases,
                                        struct rf_error *error);
[[nodiscard]] bool rf_suite_script_get_setup(struct shot_library *library, size_t case_index, struct case_setup *setup,
                                             struct rf_error *error);
// Sets `*failure_reason`, which the caller frees, to the message of the first property that fails, or to nullptr.
[[nodiscard]] bool rf_suite_script_check_properties(struct shot_library *library, size_t case_index,
                                                    char **failure_reason, struct rf_error *error);
// Loads the scenes of the selected `cases`, and appends their mutations.
[[nodiscard]] bool rf_suite_script_list_mutations(struct shot_library *library, const struct test_case_list *cases,
                                                  struct mutation_list *mutations, struct rf_error *error);
// Applies `mutation` to all later setups and properties, instead of the previous mutation.
[[nodiscard]] bool rf_suite_script_apply_mutation(struct shot_library *library, const struct mutation *mutation,
                                                  struct rf_error *error);
