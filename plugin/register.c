/*
 * The native filter. Fluent Bit derives the symbol filter_klog_plugin from the
 * file name flb-filter_klog.so, and copies the structure.
 */
#include <stdio.h>
#include <stdlib.h>

#include "_cgo_export.h"
#include "host.h"

enum { FILTER_MODIFIED = 1, FILTER_UNTOUCHED = 2 };

static const char plugin_name[] = "klog";

static int is_recognised(struct host_filter *filter)
{
    guard_allow_forks();
    const char *difference = host_check(filter, plugin_name);
    if (!difference) {
        return 1;
    }
    char message[400];
    snprintf(message, sizeof message,
             "[filter:klog] this Fluent Bit is not recognised: %s. Use Fluent Bit 3.2 to 5.1, or the "
             "klog_forward output in this library, which needs only the supported Go interface.",
             difference);
    host_log(HOST_LOG_ERROR, message);
    return 0;
}

/*
 * A hot reload calls this before it stops the old pipeline, which then survives
 * a bad option. A failure in init would end Fluent Bit.
 * Hosts before 2.2 have no pre-run and call this as init, so they are told too.
 */
static int pre_run(struct host_filter *filter, void *config, void *data)
{
    if (!is_recognised(filter)) {
        return -1;
    }
    guard_signals();
    return klogFilterCheck(filter);
}

static int init(struct host_filter *filter, void *config, void *data)
{
    if (!is_recognised(filter)) {
        return -1;
    }
    guard_signals();
    return klogFilterInit(filter);
}

static int filter(char *chunk, size_t size, char *tag, int tag_size, char **out, size_t *out_size,
                  struct host_filter *instance, void *input, uintptr_t context, void *config)
{
    if (!context) { /* a processor with `active false` is called without init */
        return FILTER_UNTOUCHED;
    }
    guard_signals();

    /* Go writes straight into the buffer that the host will free. It moves to a
     * larger one if need be; pages that it does not reach cost nothing. */
    size_t room = 4 * size + 1024;
    char *buffer = malloc(room);
    char *result = klogFilterChunk(context, chunk, size, tag, tag_size, buffer, buffer ? room : 0, out_size);
    if (result != buffer) {
        free(buffer);
    }
    if (!result) {
        return FILTER_UNTOUCHED;
    }
    *out = result;
    return FILTER_MODIFIED;
}

static int exit_filter(uintptr_t context, void *config)
{
    guard_signals();
    klogFilterExit(context);
    return 0;
}

struct {
    int event_type; /* 0 for logs */
    int flags;
    const char *name, *description;
    const void *config_map; /* none: the size of its entries differs between hosts */
    __typeof__(pre_run) *pre_run;
    __typeof__(init) *init;
    __typeof__(filter) *filter;
    __typeof__(exit_filter) *exit;
    void *rest[24]; /* the host copies as much as its own structure has */
} filter_klog_plugin = {
    .name = plugin_name,
    .description = "Parse Kubernetes klog and add leader-election state",
    .pre_run = pre_run,
    .init = init,
    .filter = filter,
    .exit = exit_filter,
};
