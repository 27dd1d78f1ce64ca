// image-diff --accept CHECKSUM:NAME, which replaces an expected file only by the very file that was compared. The
// checksum is 16 hexadecimal digits, or "missing" to delete an expected file that has no actual file.
#pragma once

#include "report/pair_job.h"
#include "report/results.h"

// Gives `entry` the command that accepts the pair called `name`. `actual_checksum` is nullptr if there is no actual
// file.
void rf_pair_accept_set_command(struct result_entry *entry, const struct pairs_request *request, const char *name,
                                const uint64_t *actual_checksum);
// Applies request->accepted_files, and adds an entry for each. It checks all before it changes any, and fails with
// RF_ERROR_STALE_INPUT for an actual file that has changed, and with RF_ERROR_NOT_PERMITTED for one that contains NaN.
[[nodiscard]] bool rf_pair_accept_files(const struct pair_job *job, struct results *results, struct rf_error *error);
