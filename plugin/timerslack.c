/*
 * Each call into Go wakes the runtime's monitor thread, which then polls every
 * 20 microseconds until the call is over. That is 7% of Fluent Bit's CPU from
 * tail to the null output. So Go's threads get a timer slack, which lets the
 * kernel stretch their short sleeps. Fluent Bit's keep theirs.
 * The price is that a garbage collection can take that much longer. The filter
 * hardly ever collects; klog_forward does every few chunks at full speed.
 *
 * A thread inherits its slack, and Go starts its first thread in a constructor
 * that runs between these two.
 */
#include <sys/prctl.h>

enum { GO_SLACK_NANOSECONDS = 10 * 1000 * 1000 };

static int host_slack;

__attribute__((constructor(101))) static void before_go_starts(void)
{
    host_slack = prctl(PR_GET_TIMERSLACK, 0, 0, 0, 0);
    if (host_slack > 0 && host_slack < GO_SLACK_NANOSECONDS) {
        prctl(PR_SET_TIMERSLACK, (unsigned long)GO_SLACK_NANOSECONDS, 0, 0, 0);
    }
}

__attribute__((constructor)) static void after_go_starts(void)
{
    if (host_slack > 0) {
        prctl(PR_SET_TIMERSLACK, (unsigned long)host_slack, 0, 0, 0);
    }
}
