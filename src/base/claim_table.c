#include "base/claim_table.h"

#include <semaphore.h>
#include <stdatomic.h>
#include <stddef.h>
#include <sys/mman.h>
#include <unistd.h>

#include "base/system.h"

static constexpr size_t SLOT_COUNT = 4096;

struct slot {
    _Atomic uint64_t key; // 0 for an unused slot
    atomic_bool is_claimed, is_done;
};

struct claim_table {
    sem_t work_available;
    struct slot slots[SLOT_COUNT];
};

struct claim_table *rf_claim_table_create(void) {
    struct claim_table *table = mmap(nullptr, sizeof *table, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (table == MAP_FAILED)
        return nullptr;
    if (sem_init(&table->work_available, true, 0) != 0) {
        rf_claim_table_destroy(table);
        return nullptr;
    }
    return table;
}

void rf_claim_table_destroy(struct claim_table *table) {
    if (table)
        munmap(table, sizeof *table);
}

// In a full table, a new job gets the slot of another, so it appears claimed and each process runs it on demand.
static struct slot *find_or_insert_slot(struct claim_table *table, uint64_t job_hash) {
    struct slot *slot = nullptr;
    for (size_t i = 0; i < SLOT_COUNT; i++) {
        uint64_t existing_key = 0;
        slot = &table->slots[(job_hash + i) % SLOT_COUNT];
        if (atomic_compare_exchange_strong(&slot->key, &existing_key, job_hash | 1) || existing_key == (job_hash | 1))
            break;
    }
    return slot;
}

bool rf_claim_table_try_acquire(struct claim_table *table, uint64_t job_hash) {
    sem_post(&table->work_available);
    return !atomic_exchange(&find_or_insert_slot(table, job_hash)->is_claimed, true);
}

void rf_claim_table_mark_done(struct claim_table *table, uint64_t job_hash) {
    find_or_insert_slot(table, job_hash)->is_done = true;
}

void rf_claim_table_wait_until_done(struct claim_table *table, uint64_t job_hash) {
    constexpr double TIMEOUT_SECONDS = 3;
    constexpr useconds_t POLL_INTERVAL_MICROSECONDS = 500;
    struct slot *slot = find_or_insert_slot(table, job_hash);
    for (double deadline = rf_system_get_monotonic_seconds() + TIMEOUT_SECONDS;
         !slot->is_done && rf_system_get_monotonic_seconds() < deadline;)
        usleep(POLL_INTERVAL_MICROSECONDS);
    slot->is_done = true;
}

void rf_claim_table_wait_for_work(struct claim_table *table) {
    sem_wait(&table->work_available);
    sem_post(&table->work_available);
}

void rf_claim_table_reset_wait(struct claim_table *table) {
    while (sem_trywait(&table->work_available) == 0)
        continue;
}
