/* Guards against what Fluent Bit does that the Go runtime cannot survive. */
#define _GNU_SOURCE
#include "host.h"

#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <unistd.h>

/*
 * Go turns a nil dereference into a panic through its SIGSEGV handler, and
 * passes faults in C code on to the host's. Fluent Bit installs all its handlers
 * again on every reload, SIGHUP and SIGCONT, over Go's.
 */
static struct sigaction go_segv, go_fpe;
static atomic_int go_handlers_known;
static pthread_mutex_t signals_lock = PTHREAD_MUTEX_INITIALIZER;

/* A handler must not run on a goroutine's small stack. Go sets this flag at load. */
static void keep_off_goroutine_stacks(void)
{
    static const int handled_by_host[] = {SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGCONT};
    for (size_t i = 0; i < sizeof handled_by_host / sizeof *handled_by_host; i++) {
        struct sigaction action;
        if (sigaction(handled_by_host[i], NULL, &action) == 0 && action.sa_handler != SIG_DFL &&
            action.sa_handler != SIG_IGN) {
            action.sa_flags |= SA_ONSTACK;
            sigaction(handled_by_host[i], &action, NULL);
        }
    }
}

/* Costs one system call, and is called before every entry into Go. */
void guard_signals(void)
{
    const int go_flags = SA_ONSTACK | SA_SIGINFO; /* the host uses neither */
    struct sigaction current;
    sigaction(SIGSEGV, NULL, &current);
    if (go_handlers_known && current.sa_sigaction == go_segv.sa_sigaction) {
        return;
    }
    pthread_mutex_lock(&signals_lock);
    if (go_handlers_known) {
        sigaction(SIGSEGV, &go_segv, NULL);
        sigaction(SIGFPE, &go_fpe, NULL);
        keep_off_goroutine_stacks();
    } else if ((current.sa_flags & go_flags) == go_flags) {
        go_segv = current;
        sigaction(SIGFPE, NULL, &go_fpe);
        go_handlers_known = 1;
    }
    pthread_mutex_unlock(&signals_lock);
}

/*
 * `daemon on` forks between loading plugins and starting them. The child has
 * none of Go's threads and would hang, with standard error already closed.
 */
static pthread_t loading_thread;
static atomic_int forks_allowed;

static void refuse_daemon(void)
{
    static const char message[] =
        "[error] [klog] `daemon on` cannot be used with this plugin: Go does not survive the fork. "
        "Run Fluent Bit in the foreground, under systemd or in a container.\n";
    if (!forks_allowed && pthread_equal(pthread_self(), loading_thread)) {
        (void)!write(STDERR_FILENO, message, sizeof message - 1);
        _exit(1);
    }
}

void guard_allow_forks(void)
{
    forks_allowed = 1;
}

__attribute__((constructor)) static void arm_guards(void)
{
    guard_signals(); /* learns Go's handlers, if its constructor has run */
    loading_thread = pthread_self();
    pthread_atfork(refuse_daemon, NULL, NULL);
}
