// A lock-free table in shared memory that distributes jobs among forked processes, so that each job runs once.
// A job is identified by a 64-bit hash.
#pragma once

#include <stdint.h>

struct claim_table;

// The table is shared with the processes that are forked afterwards. Returns nullptr if it cannot be mapped.
[[nodiscard]] struct claim_table *rf_claim_table_create(void);
// Accepts nullptr.
void rf_claim_table_destroy(struct claim_table *table);
// Returns true if no process has claimed the job. The caller must then run it, and call rf_claim_table_mark_done.
[[nodiscard]] bool rf_claim_table_try_acquire(struct claim_table *table, uint64_t job_hash);
void rf_claim_table_mark_done(struct claim_table *table, uint64_t job_hash);
// Times out after 3 s, because the process that claimed the job may have crashed.
void rf_claim_table_wait_until_done(struct claim_table *table, uint64_t job_hash);
// Blocks an idle process until any process has called rf_claim_table_try_acquire.
void rf_claim_table_wait_for_work(struct claim_table *table);
// Makes rf_claim_table_wait_for_work block again, until the next such call.
void rf_claim_table_reset_wait(struct claim_table *table);
