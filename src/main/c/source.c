/* The fields of the SOURCE line. An explicit LAGGARD_ variable always wins over what a scheduler set. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "tap.h"

enum { MAX_VALUE = 256, MAX_LABELS = 16 };

const char *variable(const char *name) {
    const char *value = getenv(name);
    return value && *value ? value : NULL;
}

static const char *either(const char *first, const char *second) {
    return first ? first : second;
}

static size_t capped(size_t length) {
    return length < MAX_VALUE ? length : MAX_VALUE;
}

static void string_field(struct text *text, const char *name, const char *value) {
    if (value) {
        text_format(text, ",\"%s\":", name);
        text_quote(text, value, capped(strlen(value)));
    }
}

/* The value of a list item that is all digits, or -1. */
static long whole(const char *value) {
    size_t digits = value ? strspn(value, "0123456789") : 0;
    return digits > 0 && digits < 10 && (value[digits] == '\0' || value[digits] == ',') ? atol(value) : -1;
}

static void number_field(struct text *text, const char *name, long value) {
    if (value >= 0) {
        text_format(text, ",\"%s\":%ld", name, value);
    }
}

static const char *torchrun_id(void) {
    const char *id = variable("TORCHELASTIC_RUN_ID");
    return id && strcmp(id, "none") != 0 ? id : NULL;
}

static void workload_field(struct text *text) {
    const char *choices[][2] = {{"", variable("LAGGARD_WORKLOAD")},
                                {"slurm-", variable("SLURM_JOB_ID")},
                                {"ray-", variable("RAY_CLUSTER_NAME")},
                                {"torchrun-", torchrun_id()}};
    for (size_t i = 0; i < sizeof choices / sizeof *choices; i++) {
        if (choices[i][1]) {
            char name[MAX_VALUE + 1];
            snprintf(name, sizeof name, "%s%s", choices[i][0], choices[i][1]);
            string_field(text, "workload", name);
            return;
        }
    }
}

static const char *platform(void) {
    if (variable("SLURM_JOB_ID")) {
        return "slurm";
    }
    if (variable("KUBERNETES_SERVICE_HOST")) {
        return "kubernetes";
    }
    return variable("RAY_JOB_ID") || variable("RAY_CLUSTER_NAME") ? "ray" : NULL;
}

/* The last task of an array has the array's own job id, so only this names it alone. */
static void array_field(struct text *text) {
    long job = whole(variable("SLURM_ARRAY_JOB_ID")), task = whole(variable("SLURM_ARRAY_TASK_ID"));
    if (job >= 0 && task >= 0) {
        text_format(text, ",\"array_task\":\"%ld_%ld\"", job, task);
    }
}

static void job_fields(struct text *text) {
    const char *slurm_job = variable("SLURM_JOB_ID");
    const char *cluster = either(variable("SLURM_CLUSTER_NAME"), variable("RAY_CLUSTER_NAME"));
    const char *job = either(slurm_job, either(variable("RAY_JOB_ID"), torchrun_id()));
    const char *attempt =
        slurm_job ? either(variable("SLURM_RESTART_COUNT"), "0") : variable("TORCHELASTIC_RESTART_COUNT");
    string_field(text, "host", either(variable("LAGGARD_HOST"), variable("SLURMD_NODENAME")));
    string_field(text, "platform", either(variable("LAGGARD_PLATFORM"), platform()));
    string_field(text, "cluster", either(variable("LAGGARD_CLUSTER"), cluster));
    string_field(text, "job", either(variable("LAGGARD_JOB"), job));
    string_field(text, "attempt", either(variable("LAGGARD_ATTEMPT"), attempt));
    string_field(text, "job_name", either(variable("LAGGARD_JOB_NAME"), variable("SLURM_JOB_NAME")));
    string_field(text, "user", either(variable("LAGGARD_USER"), variable("SLURM_JOB_USER")));
    string_field(text, "partition", either(variable("LAGGARD_PARTITION"), variable("SLURM_JOB_PARTITION")));
    array_field(text);
    string_field(text, "pod", variable("LAGGARD_POD"));
    string_field(text, "namespace", variable("LAGGARD_NAMESPACE"));
    string_field(text, "container", variable("LAGGARD_CONTAINER"));
    string_field(text, "ray_job_id", variable("RAY_JOB_ID"));
    string_field(text, "ray_submission_id", variable("LAGGARD_RAY_SUBMISSION_ID"));
}

/* A launcher inside a Slurm task knows more than Slurm does. Rank and size must come from the same one. */
static void rank_fields(struct text *text) {
    static const char *const launchers[][2] = {{"LAGGARD_GLOBAL_RANK", "LAGGARD_WORLD_SIZE"},
                                               {"RANK", "WORLD_SIZE"},
                                               {"OMPI_COMM_WORLD_RANK", "OMPI_COMM_WORLD_SIZE"},
                                               {"SLURM_PROCID", "SLURM_STEP_NUM_TASKS"}};
    for (size_t i = 0; i < sizeof launchers / sizeof *launchers; i++) {
        long rank = whole(variable(launchers[i][0]));
        if (rank >= 0) {
            long size = whole(variable(launchers[i][1]));
            number_field(text, "global_rank", rank);
            number_field(text, "world_size", size > rank ? size : -1);
            return;
        }
    }
}

/* By convention a process takes the visible device whose place is its local rank. */
static long gpu(void) {
    if (variable("LAGGARD_GPU")) {
        return whole(variable("LAGGARD_GPU"));
    }
    const char *visible = variable("CUDA_VISIBLE_DEVICES");
    if (visible && !strchr(visible, ',')) {
        return whole(visible);
    }
    long local = whole(either(variable("LOCAL_RANK"), variable("OMPI_COMM_WORLD_LOCAL_RANK")));
    if (local < 0 || !visible) {
        return local;
    }
    for (; local > 0 && visible; local--) {
        visible = strchr(visible, ',');
        visible = visible ? visible + 1 : NULL;
    }
    return whole(visible);
}

static void labels_field(struct text *text) {
    int count = 0;
    for (const char *at = either(variable("LAGGARD_LABELS"), ""); *at && count < MAX_LABELS; at += *at == ',') {
        size_t length = strcspn(at, ","), key = strcspn(at, "=,");
        if (key > 0 && key < length) {
            text_format(text, "%s", count++ == 0 ? ",\"labels\":{" : ",");
            text_quote(text, at, capped(key));
            text_format(text, ":");
            text_quote(text, at + key + 1, capped(length - key - 1));
        }
        at += length;
    }
    if (count > 0) {
        text_format(text, "}");
    }
}

void source_fields(struct text *text) {
    workload_field(text);
    job_fields(text);
    rank_fields(text);
    number_field(text, "gpu", gpu());
    labels_field(text);
}
