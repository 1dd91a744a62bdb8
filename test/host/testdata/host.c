/*
 * A stand-in for Fluent Bit: it loads the library with dlopen and calls the filter
 * as Fluent Bit does.
 *
 *     cc -rdynamic -o host host.c -ldl
 *     host LIBRARY TAG [OPTION=VALUE]... <chunk >filtered
 *
 * Standard input is one msgpack chunk. The log, the filter's answer ("modified"
 * or "untouched") and the metrics go to standard error. The status is 1 if the
 * library does not load or the filter does not start.
 *
 * -DREGISTRATION_SIZE=N and -DEXTRA_WORD make hosts that the filter must refuse.
 */
#include <dlfcn.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#ifndef REGISTRATION_SIZE
#define REGISTRATION_SIZE 88
#endif

struct link {
    struct link *previous, *next;
};

struct property {
    char *key, *value;
    struct link link;
};

struct metric {
    char name[100];
};

struct instance;

struct plugin {
    int event_type, flags;
    char *name, *description;
    void *config_map;
    int (*pre_run)(struct instance *, void *, void *);
    int (*init)(struct instance *, void *, void *);
    int (*filter)(void *, size_t, char *, int, void **, size_t *, struct instance *, void *, void *, void *);
    int (*exit)(void *, void *);
    void *rest[3];
};

struct instance {
    int event_type, id, log_level, log_suppress_interval;
    char name[32];
    void *alias, *match, *match_regex, *processor, *context, *data;
#ifdef EXTRA_WORD
    uintptr_t extra;
#endif
    struct plugin *plugin;
    struct link properties;
    void *config_map;
    struct link siblings;
    void *metrics;
    void **first_counter;
};

/* What Fluent Bit exports. */

char filter_grep_plugin[REGISTRATION_SIZE] = {1};

void flb_filter_set_context(struct instance *instance, void *context)
{
    instance->context = context;
}

char *flb_filter_name(struct instance *instance)
{
    return instance->name;
}

void flb_log_print(int level, const char *file, int line, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    fprintf(stderr, "log %d: ", level);
    vfprintf(stderr, format, arguments);
    fputc('\n', stderr);
    va_end(arguments);
}

struct metric *cmt_counter_create(void *context, char *space, char *subsystem, char *name, char *help, int count, char **keys)
{
    struct metric *metric = malloc(sizeof *metric);
    snprintf(metric->name, sizeof metric->name, "%s_%s_%s", space, subsystem, name);
    return metric;
}

int cmt_counter_set(struct metric *metric, uint64_t time, double value, int count, char **labels)
{
    if (value != 0) {
        fprintf(stderr, "metric %s", metric->name);
        for (int i = 0; i < count; i++) {
            fprintf(stderr, " %s", labels[i]);
        }
        fprintf(stderr, " = %g\n", value);
    }
    return 0;
}

__typeof__(cmt_counter_create) cmt_gauge_create __attribute__((alias("cmt_counter_create")));
__typeof__(cmt_counter_set) cmt_gauge_set __attribute__((alias("cmt_counter_set")));

static void add_property(struct link *list, char *setting)
{
    struct property *property = malloc(sizeof *property);
    property->key = strsep(&setting, "=");
    property->value = setting;
    property->link = (struct link){list->previous, list};
    list->previous->next = &property->link;
    list->previous = &property->link;
}

static char *read_input(size_t *size)
{
    char *data = NULL;
    size_t got;
    *size = 0;
    do {
        data = realloc(data, *size + BUFSIZ);
        *size += got = fread(data + *size, 1, BUFSIZ, stdin);
    } while (got > 0);
    return data;
}

int main(int argc, char **argv)
{
    if (argc < 3) {
        fputs("usage: host LIBRARY TAG [OPTION=VALUE]... <chunk >filtered\n", stderr);
        return 2;
    }
    void *library = dlopen(argv[1], RTLD_LAZY);
    void *registration = library ? dlsym(library, "filter_klog_plugin") : NULL;
    if (!registration) {
        fprintf(stderr, "%s\n", dlerror());
        return 1;
    }
    struct plugin plugin;
    memcpy(&plugin, registration, sizeof plugin);

    struct instance instance = {.log_level = 3, .name = "klog.0", .plugin = &plugin};
    void *counter[10] = {[8] = &instance};
    instance.metrics = &instance;
    instance.first_counter = counter;
    instance.properties = (struct link){&instance.properties, &instance.properties};
    for (int i = 3; i < argc; i++) {
        add_property(&instance.properties, argv[i]);
    }
    if (plugin.pre_run(&instance, NULL, NULL) != 0 || plugin.init(&instance, NULL, NULL) != 0) {
        return 1;
    }

    size_t size, out_size = 0;
    char *chunk = read_input(&size);
    void *out = NULL;
    int answer = plugin.filter(chunk, size, argv[2], strlen(argv[2]), &out, &out_size, &instance, NULL, instance.context, NULL);
    if (answer == 1) {
        fputs("modified\n", stderr);
        fwrite(out, 1, out_size, stdout);
        free(out);
    } else if (answer == 2) {
        fputs("untouched\n", stderr);
        fwrite(chunk, 1, size, stdout);
    }
    return plugin.exit(instance.context, NULL);
}
