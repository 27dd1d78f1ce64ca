#include "process/script_host.h"

#include <signal.h>
#include <stdio.h>
#include <unistd.h>

#include "script/script.h"

static void print_line(void *, const char *line) {
    fprintf(stderr, "%s\n", line);
}

static void handle_timer_signal(int, siginfo_t *info, void *) {
    rf_script_enable_hook(info->si_value.sival_ptr);
}

static bool create_timer(struct script *script, timer_t *timer) {
    const struct sigaction action = {.sa_sigaction = handle_timer_signal, .sa_flags = SA_SIGINFO | SA_RESTART};
    // _tid is sigev_notify_thread_id, a macro that older glibc versions lack.
    struct sigevent event = {.sigev_notify = SIGEV_THREAD_ID,
                             .sigev_signo = SIGVTALRM,
                             .sigev_value.sival_ptr = script,
                             ._sigev_un._tid = gettid()};
    if (sigaction(SIGVTALRM, &action, nullptr) != 0)
        return false;
    return timer_create(CLOCK_THREAD_CPUTIME_ID, &event, timer) == 0;
}

const struct script_host rf_tool_script_host = {.print = print_line, .create_timer = create_timer};
