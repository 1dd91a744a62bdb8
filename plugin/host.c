/*
 * Access to Fluent Bit's internals. Its functions are looked up at run time, so
 * that the library also loads in a host that lacks them and can say so.
 */
#define _GNU_SOURCE
#include "host.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <link.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

struct link {
    struct link *previous, *next;
};

struct property {
    char *key, *value;
    struct link link;
};

/* The start of a filter instance. */
struct instance_head {
    int event_type, id, log_level;
};

/* An instance from its context on. Build options change where that is. */
struct instance_tail {
    uintptr_t context;
    void *data;
    char **plugin; /* two ints, then the name */
    struct link properties;
    void *config_map;
    struct link siblings;
    struct host_metrics *metrics;
};

enum { FIRST_CONTEXT_WORD = 6, LAST_CONTEXT_WORD = 14, MOST_PROPERTIES = 4096 };

typedef struct host_metric *create_metric(struct host_metrics *, char *, char *, char *, char *, int, char **);
typedef int set_metric(struct host_metric *, uint64_t, double, int, char **);

static struct {
    void (*set_context)(struct host_filter *, uintptr_t);
    char *(*filter_name)(struct host_filter *);
    void (*log_print)(int, const char *, int, const char *, ...);
    create_metric *create[2]; /* counter, gauge */
    set_metric *set[2];
    int context_word;
} host;

__attribute__((constructor)) static void find_functions(void)
{
    host.set_context = dlsym(RTLD_DEFAULT, "flb_filter_set_context");
    host.filter_name = dlsym(RTLD_DEFAULT, "flb_filter_name");
    host.log_print = dlsym(RTLD_DEFAULT, "flb_log_print");
    host.create[0] = dlsym(RTLD_DEFAULT, "cmt_counter_create");
    host.create[1] = dlsym(RTLD_DEFAULT, "cmt_gauge_create");
    host.set[0] = dlsym(RTLD_DEFAULT, "cmt_counter_set");
    host.set[1] = dlsym(RTLD_DEFAULT, "cmt_gauge_set");
}

/* Returns the size of a built-in filter's registration, or 0 if none is found. */
static size_t registration_size(void)
{
    static const char *const built_in[] = {
        "filter_grep_plugin", "filter_kubernetes_plugin", "filter_modify_plugin", "filter_parser_plugin",
    };
    for (size_t i = 0; i < sizeof built_in / sizeof *built_in; i++) {
        void *address = dlsym(RTLD_DEFAULT, built_in[i]);
        Dl_info info;
        ElfW(Sym) *symbol = NULL;
        if (address && dladdr1(address, &info, (void **)&symbol, RTLD_DL_SYMENT) && symbol) {
            return symbol->st_size;
        }
    }
    return 0;
}

/* Has the kernel try a pointer that may be none: write fails where we would crash. */
static int is_readable(const void *address, size_t size)
{
    int ends[2];
    if (pipe2(ends, O_CLOEXEC) != 0) {
        return 0;
    }
    int readable = write(ends[1], address, size) == (ssize_t)size;
    close(ends[0]);
    close(ends[1]);
    return readable;
}

/* Finds the context by setting a marker there. Returns 0 on failure. */
static int find_context_word(struct host_filter *filter)
{
    const uintptr_t marker = (uintptr_t)&host;
    int found = 0;
    host.set_context(filter, marker);
    for (int word = FIRST_CONTEXT_WORD; word <= LAST_CONTEXT_WORD && !found; word++) {
        if (((uintptr_t *)filter)[word] == marker) {
            found = word;
        }
    }
    host.set_context(filter, 0);
    return found;
}

static struct instance_tail *tail_of(struct host_filter *filter)
{
    return (struct instance_tail *)((uintptr_t *)filter + host.context_word);
}

static struct property *property_of(struct link *link)
{
    return (struct property *)((char *)link - offsetof(struct property, link));
}

static int is_property_list(struct link *head)
{
    struct link *link = head;
    for (int count = 0; count < MOST_PROPERTIES; count++) {
        struct link *next = link->next;
        if (next == head) {
            return head->previous == link;
        }
        struct property *property = property_of(next);
        if (!is_readable(property, sizeof *property) || next->previous != link ||
            !is_readable(property->key, 1) || (property->value && !is_readable(property->value, 1))) {
            return 0;
        }
        link = next;
    }
    return 0;
}

const char *host_check(struct host_filter *filter, const char *plugin_name)
{
    if (!host.set_context || !host.filter_name) {
        return "it does not export its filter functions";
    }
    size_t size = registration_size();
    if (size != 88 && size != 80) { /* from 3.2, and from 2.2 */
        return "its filter interface has an unknown size";
    }
    host.context_word = find_context_word(filter);
    if (!host.context_word) {
        return "a filter's context is not where it should be";
    }
    struct instance_tail *tail = tail_of(filter);
    if (!is_readable(tail->plugin, 2 * sizeof(char *)) || tail->plugin[1] != plugin_name) {
        return "a filter's plugin is not where it should be";
    }
    if (!is_property_list(&tail->properties) || tail->config_map) {
        return "a filter's properties are not where they should be";
    }
    return NULL;
}

char *host_filter_name(struct host_filter *filter)
{
    return host.filter_name(filter);
}

int host_filter_log_level(struct host_filter *filter)
{
    int level = ((struct instance_head *)filter)->log_level;
    return level < 0 ? HOST_LOG_INFO : level;
}

void host_filter_set_context(struct host_filter *filter, uintptr_t context)
{
    host.set_context(filter, context);
}

int host_filter_property(struct host_filter *filter, int index, char **key, char **value)
{
    struct link *head = &tail_of(filter)->properties;
    for (struct link *link = head->next; link != head; link = link->next) {
        if (index-- == 0) {
            *key = property_of(link)->key;
            *value = property_of(link)->value;
            return 1;
        }
    }
    return 0;
}

struct host_metrics *host_filter_metrics(struct host_filter *filter)
{
    enum { COUNTER_WORDS = 10 };
    struct instance_tail *tail = tail_of(filter);
    if (!host.create[0] || !host.create[1] || !host.set[0] || !host.set[1] || !tail->metrics) {
        return NULL;
    }
    /* The host's own first counter comes next, and points back to its context. */
    void **counter = *(void ***)(tail + 1);
    for (int word = 0; word < COUNTER_WORDS && is_readable(counter + word, sizeof *counter); word++) {
        if (counter[word] == tail->metrics) {
            return tail->metrics;
        }
    }
    return NULL;
}

struct host_metric *host_metric_create(struct host_metrics *metrics, int is_gauge, char *name, char *help,
                                       char *key1, char *key2, char *key3, char *key4)
{
    char *keys[] = {key1, key2, key3, key4};
    return host.create[is_gauge](metrics, "fluentbit", "filter", name, help, 1 + !!key2 + !!key3 + !!key4, keys);
}

void host_metric_set(struct host_metric *metric, int is_gauge, double value,
                     char *label1, char *label2, char *label3, char *label4)
{
    char *labels[] = {label1, label2, label3, label4};
    struct timespec now;
    clock_gettime(CLOCK_REALTIME, &now);
    host.set[is_gauge](metric, now.tv_sec * 1000000000ULL + now.tv_nsec, value, 1 + !!label2 + !!label3 + !!label4, labels);
}

void host_log(int level, const char *message)
{
    if (host.log_print) {
        host.log_print(level, NULL, 0, "%s", message);
    } else {
        fprintf(stderr, "%s\n", message);
    }
}

void host_free_string(char *string)
{
    free(string);
}

char *host_allocate(size_t size)
{
    return malloc(size);
}
