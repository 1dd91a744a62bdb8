/* What the Go side may ask of Fluent Bit. None of its headers is used. */
#ifndef KLOG_HOST_H
#define KLOG_HOST_H

#include <stddef.h>
#include <stdint.h>

struct host_filter;  /* a filter instance */
struct host_metrics; /* its cmetrics context */
struct host_metric;  /* a counter or gauge in that */

enum { HOST_LOG_ERROR = 1, HOST_LOG_WARN = 2, HOST_LOG_INFO = 3 };

/* host.c */

/* Returns NULL if the host is laid out as we expect, or else what differs. */
const char *host_check(struct host_filter *filter, const char *plugin_name);

/* These need a filter that has passed host_check. */
char *host_filter_name(struct host_filter *filter);
int host_filter_log_level(struct host_filter *filter);
void host_filter_set_context(struct host_filter *filter, uintptr_t context);
/* Returns 0 after the last property. */
int host_filter_property(struct host_filter *filter, int index, char **key, char **value);
/* Returns NULL if the host has no metrics. */
struct host_metrics *host_filter_metrics(struct host_filter *filter);

/* A metric has one to four labels; the unused ones are NULL. */
struct host_metric *host_metric_create(struct host_metrics *metrics, int is_gauge, char *name, char *help,
                                       char *key1, char *key2, char *key3, char *key4);
void host_metric_set(struct host_metric *metric, int is_gauge, double value,
                     char *label1, char *label2, char *label3, char *label4);

void host_log(int level, const char *message);
void host_free_string(char *string);
/* Unlike cgo's C.malloc, it returns NULL when memory is short. */
char *host_allocate(size_t size);

/* guards.c */

void guard_signals(void);
void guard_allow_forks(void);

#endif
