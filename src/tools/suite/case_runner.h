// Runs one case: its properties, and then each of its frames against its golden. A case with `retries` that fails runs
// again, and only its last attempt is reported.
#pragma once

#include "suite/case_state.h"

// Fills a zeroed `outcome`, which the caller finishes after a failure too. Returns false on an error; a test failure is
// only an entry. With `writes_files`, writes the goldens and report images that the suite's request asks for.
[[nodiscard]] bool rf_case_run(struct suite_file *suite, size_t case_index, bool writes_files,
                               struct case_outcome *outcome, struct rf_error *error);
