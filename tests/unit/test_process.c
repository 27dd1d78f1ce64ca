// Child processes, the worker pool, the watchdog, the claim table and the resource limits.
#include <math.h>
#include <signal.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/claim_table.h"
#include "process/cgroup.h"
#include "process/process.h"
#include "process/resource_limits.h"
#include "process/temporary_directory.h"
#include "process/worker_pool.h"
#include "support.h"

// Returns the result of rf_process_run.
static char *run_shell(const char *script, double timeout_seconds, struct byte_buffer *output) {
    struct process_request request = {.argv = (char *const *)(const char *[]){"sh", "-c", script, nullptr},
                                      .environment_overrides = (const char *[]){"ADDED=1", "SOURCE", nullptr},
                                      .timeout_seconds = timeout_seconds};
    return rf_process_run(&request, output);
}

TEST(process_gets_its_environment_and_returns_its_output_tail) {
    struct byte_buffer output = {};
    assert_null(run_shell("seq 1000; echo $ADDED ${SOURCE-unset} >&2", 600, &output));
    assert_int_equal(output.count, 800);
    assert_non_null(strstr(rf_string_from_buffer(&output), "1000\n1 unset\n"));
    LIST_FREE(output);
}

TEST(process_failures_are_described) {
    struct byte_buffer output = {};
    assert_owned_string(run_shell("exit 7", 600, &output), "exited with status 7");
    assert_owned_string(run_shell("kill -TERM $$", 600, &output), "crashed (Terminated)");
    assert_owned_string(run_shell("sleep 600", 0.1, &output), "timed out after 0.1 s");
    LIST_FREE(output);
}

TEST(descendants_do_not_outlive_the_process) {
    struct byte_buffer output = {};
    assert_null(run_shell("setsid sleep 600 & echo $!", 600, &output));
    run_command("test ! -e /proc/%ld", strtol(rf_string_from_buffer(&output), nullptr, 10));
    LIST_FREE(output);
}

static bool is_marker_missing(void *) {
    return !rf_path_exists("marker");
}

TEST(poll_callback_ends_the_program) {
    struct byte_buffer output = {};
    int exit_status = 0;
    struct process_request request = {
        .argv = (char *const *)(const char *[]){"sh", "-c", "echo started; touch marker; sleep 600", nullptr},
        .environment_overrides = (const char *[]){nullptr},
        .timeout_seconds = 600,
        .exit_status = &exit_status,
        .on_poll = is_marker_missing,
        .watched_fd = -1};
    free(rf_process_run(&request, &output));
    assert_int_equal(exit_status, -1);
    assert_non_null(strstr(rf_string_from_buffer(&output), "started"));
    LIST_FREE(output);
}

TEST(descendants_can_clean_up_before_they_are_killed) {
    struct byte_buffer output = {};
    assert_null(run_shell("(trap 'sleep 0.1; rm lock; exit' TERM; touch lock; while :; do sleep 0.01; done) & "
                          "until test -e lock; do sleep 0.01; done",
                          600, &output));
    assert_false(rf_path_exists("lock"));
    LIST_FREE(output);
}

TEST(temporary_directory_is_removed_when_its_creator_is_killed) {
    run_command("mkdir parent");
    pid_t child = fork();
    if (child == 0) {
        struct temporary_directory directory;
        struct rf_error error;
        setenv("TMPDIR", "parent", 1);
        if (rf_temporary_directory_init(&directory, "test", &error) &&
            rf_file_write(rf_path_join(directory.path, "nested/file"), "x", 1, &error))
            raise(SIGKILL);
        _exit(1);
    }
    int status = 0;
    assert_int_equal(waitpid(child, &status, 0), child);
    assert_true(WIFSIGNALED(status));
    run_command("for i in $(seq 600); do rmdir parent && exit; sleep 0.05; done; exit 1");
}

// The result of each task of run_faulty_task.
static const enum rf_error_code EXPECTED_CODES[] = {
    RF_OK, RF_ERROR_SYNTAX, RF_ERROR_SHADER, RF_ERROR_TIMEOUT, RF_ERROR_OUT_OF_MEMORY, RF_ERROR_SUBPROCESS, RF_OK,
};

static bool run_faulty_task(void *, size_t task_index, struct watchdog *watchdog, struct byte_buffer *result,
                            struct rf_error *error) {
    switch (EXPECTED_CODES[task_index]) {
    case RF_ERROR_SYNTAX:
        return FAIL(error, RF_ERROR_SYNTAX, "a reported failure");
    case RF_ERROR_SHADER:
        rf_watchdog_arm(watchdog, 600, RF_ERROR_SHADER, "a crashing task");
        raise(SIGUSR2);
        break;
    case RF_ERROR_TIMEOUT:
        rf_watchdog_arm(watchdog, 0.01, RF_ERROR_SHADER, "a hanging task");
        pause();
        break;
    case RF_ERROR_OUT_OF_MEMORY:
        LIST_RESERVE(*result, (size_t)1 << 62);
        break;
    case RF_ERROR_SUBPROCESS:
        _exit(5);
    default:
        rf_byte_buffer_append(result, &task_index, sizeof task_index);
    }
    return true;
}

static bool check_result(void *context, size_t task_index, const struct byte_buffer *result,
                         const struct rf_error *failure, struct rf_error *error) {
    size_t *result_count = context;
    enum rf_error_code code = failure ? failure->code : RF_OK;
    if (task_index != *result_count || code != EXPECTED_CODES[task_index])
        return FAIL(error, RF_ERROR_INVALID_ARGUMENT, "result %zu is from task %zu, with code %d", *result_count,
                    task_index, code);
    if (!failure && memcmp(result->items, &task_index, sizeof task_index) != 0)
        return FAIL(error, RF_ERROR_INVALID_ARGUMENT, "task %zu has the wrong output", task_index);
    ++*result_count;
    return true;
}

TEST(pool_delivers_in_order_and_isolates_failures) {
    for (int worker_count = 1; worker_count <= 3; worker_count += 2) {
        size_t result_count = 0;
        struct rf_error error;
        struct pool_desc desc = {.task_count = ARRAY_SIZE(EXPECTED_CODES),
                                 .worker_count = worker_count,
                                 .context = &result_count,
                                 .run_task = run_faulty_task,
                                 .collect_result = check_result};
        assert_success(rf_pool_run_tasks(&desc, &error), &error);
        assert_int_equal(result_count, ARRAY_SIZE(EXPECTED_CODES));
    }
}

static constexpr uint64_t JOB_HASH = 0x1234;

static bool claim_job(void *table, size_t, struct watchdog *, struct byte_buffer *result, struct rf_error *) {
    bool is_acquired = rf_claim_table_try_acquire(table, JOB_HASH);
    rf_claim_table_mark_done(table, JOB_HASH);
    rf_string_append_format(result, "%d", is_acquired);
    return true;
}

TEST(only_one_process_claims_a_job) {
    struct claim_table *table = rf_claim_table_create();
    struct byte_buffer results = {};
    struct rf_error error;
    assert_non_null(table);
    for (int i = 0; i < 2; i++)
        assert_success(rf_pool_run_single_task(claim_job, table, &results, &error), &error);
    assert_string_equal(rf_string_from_buffer(&results), "10");
    rf_claim_table_wait_for_work(table);
    rf_claim_table_wait_until_done(table, JOB_HASH);
    assert_true(rf_claim_table_try_acquire(table, JOB_HASH + 2));
    rf_claim_table_destroy(table);
    LIST_FREE(results);
}

TEST(worker_count_is_limited_by_cores_and_memory) {
    assert_in_range(rf_system_get_core_count(), 1, (uint64_t)sysconf(_SC_NPROCESSORS_CONF));
    assert_int_equal(rf_system_get_max_worker_count(1), rf_system_get_core_count());
    assert_int_equal(rf_system_get_max_worker_count(SIZE_MAX), 1);
}

static void expect_cgroup_limits(double core_count, double memory_bytes) {
    struct cgroup_limits limits = rf_cgroup_read_limits(".");
    assert_true(limits.core_count == core_count);
    assert_true(limits.memory_bytes == memory_bytes);
}

// As under Slurm: each v1 hierarchy has its own path, and the v2 path is unrelated.
TEST(cgroup_v1_limits_are_read_from_their_own_hierarchies) {
    expect_cgroup_limits(INFINITY, INFINITY);
    write_text("cgroup", "9:cpuset:/other\n7:memory:/slurm/job/step\n3:cpu,cpuacct:/batch\n0::/system.slice\n");
    write_text("mountinfo", "20 1 0:20 / unified rw shared:4 - cgroup2 cgroup2 rw\n"
                            "21 1 0:21 / set rw - cgroup cgroup rw,cpuset\n"
                            "22 1 0:22 / memory\\040tree rw shared:5 master:1 - cgroup cgroup rw,memory\n"
                            "23 1 0:23 / cpu rw - cgroup cgroup rw,cpu,cpuacct\nmalformed - line\n");
    write_text("memory tree/memory.limit_in_bytes", "9223372036854771712\n");
    write_text("memory tree/system.slice/memory.limit_in_bytes", "1000\n");
    write_text("memory tree/slurm/job/memory.limit_in_bytes", "5000\n");
    write_text("memory tree/slurm/job/step/memory.limit_in_bytes", "7000\n");
    write_text("cpu/cpu.cfs_quota_us", "-1\n");
    write_text("cpu/batch/cpu.cfs_quota_us", "250000\n");
    write_text("cpu/batch/cpu.cfs_period_us", "100000\n");
    expect_cgroup_limits(2.5, 5000);
}

TEST(cgroup_v2_limits_are_read_from_a_mounted_subtree) {
    write_text("cgroup", "0::/pod\\x2d1/job\n");
    write_text("mountinfo", "20 1 0:20 /pod\\134x2d1 tree rw - cgroup2 cgroup2 rw,nsdelegate\n");
    write_text("tree/cpu.max", "300000 100000\n");
    write_text("tree/memory.max", "9000\n");
    write_text("tree/job/cpu.max", "max 100000\n");
    write_text("tree/job/memory.max", "max\n");
    write_text("tree/job/memory.high", "6000\n");
    expect_cgroup_limits(3, 6000);
    write_text("cgroup", "0::/pod\\x2d1\n");
    expect_cgroup_limits(3, 9000);
}

TEST_MAIN(TEST_ENTRY(process_gets_its_environment_and_returns_its_output_tail),
          TEST_ENTRY(process_failures_are_described), TEST_ENTRY(descendants_do_not_outlive_the_process),
          TEST_ENTRY(poll_callback_ends_the_program), TEST_ENTRY(descendants_can_clean_up_before_they_are_killed),
          TEST_ENTRY(temporary_directory_is_removed_when_its_creator_is_killed),
          TEST_ENTRY(pool_delivers_in_order_and_isolates_failures), TEST_ENTRY(only_one_process_claims_a_job),
          TEST_ENTRY(worker_count_is_limited_by_cores_and_memory),
          TEST_ENTRY(cgroup_v1_limits_are_read_from_their_own_hierarchies),
          TEST_ENTRY(cgroup_v2_limits_are_read_from_a_mounted_subtree))
