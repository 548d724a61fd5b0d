#include "grader/commands/doctor/cards.h"

#include <string.h>
#include <unistd.h>

#include "grader/commands/doctor/child.h"
#include "grader/judge/result/result_json.h"

typedef struct {
    int ordinal, toolkit_version;
} Request;

static void open_and_tell(const void *data, int fd) {
    const Request *request = data;
    GpuHealth health = gpu_open(request->ordinal, request->toolkit_version);
    _exit(write(fd, &health, sizeof health) != sizeof health);
}

static GpuHealth open_in_child(int ordinal, int toolkit_version) {
    g_auto(Child) child =
        child_call(open_and_tell, &(Request){ordinal, toolkit_version}, GPU_OPENING_SECONDS);
    GpuHealth health = {.cause = CAUSE_BROKEN};
    if (child.output->len == sizeof health)
        memcpy(&health, child.output->str, sizeof health);
    else
        g_snprintf(health.problem, sizeof health.problem, "the NVIDIA driver %s when asked for GPU %d",
                   child.mishap ? child.mishap : "gave up", ordinal);
    return health;
}

GArray *cards_open(int toolkit_version) {
    GArray *cards = g_array_new(FALSE, FALSE, sizeof(GpuHealth));
    for (int ordinal = 0, count = 1; ordinal < count; ordinal++) {
        GpuHealth health = open_in_child(ordinal, toolkit_version);
        g_array_append_val(cards, health);
        count = MAX(count, health.device_count);
    }
    return cards;
}

static cJSON *check_card(const GpuHealth *card, guint ordinal) {
    if (gpu_is_healthy(card))
        return check_passed(
            "gpu", "GPU %u (%s) computes right; compute capability %d.%d, %u MiB free, driver for CUDA %d.%d",
            ordinal, card->name, card->capability / 10, card->capability % 10,
            (unsigned)(card->free_bytes >> 20), card->driver_version / 1000,
            card->driver_version % 1000 / 10);
    if (*card->name)
        return check_diagnosed("gpu", gpu_cause_name(card->cause), "GPU %u (%s): %s", ordinal, card->name,
                               card->problem);
    return check_diagnosed("gpu", gpu_cause_name(card->cause), "%s", card->problem);
}

static cJSON *check_managed_memory(const GpuHealth *card, guint ordinal) {
    return card->has_managed_memory ? check_passed("managed-memory", "GPU %u supports it", ordinal)
                                    : check_diagnosed("managed-memory", "no-managed-memory",
                                                      "GPU %u does not support it", ordinal);
}

void cards_add_checks(cJSON *checks, const GArray *cards) {
    for (guint ordinal = 0; ordinal < cards->len; ordinal++) {
        const GpuHealth *card = &g_array_index(cards, GpuHealth, ordinal);
        cJSON_AddItemToArray(checks, check_card(card, ordinal));
        if (*card->name)
            cJSON_AddItemToArray(checks, check_managed_memory(card, ordinal));
    }
}

static void add_version(cJSON *object, const char *key, int major, int minor) {
    g_autofree char *text = g_strdup_printf("%d.%d", major, minor);
    json_add_text(object, key, text);
}

/* Memory is known only once a context has been made. */
static void add_megabytes(cJSON *object, const char *key, const GpuHealth *card, uint64_t bytes) {
    json_add_number_if(object, key, card->total_bytes > 0, (double)(bytes >> 20));
}

cJSON *cards_to_json(const GArray *cards) {
    cJSON *list = cJSON_CreateArray();
    for (guint ordinal = 0; ordinal < cards->len; ordinal++) {
        const GpuHealth *card = &g_array_index(cards, GpuHealth, ordinal);
        if (!*card->name)
            continue;
        cJSON *object = json_append_object(list);
        cJSON_AddNumberToObject(object, "number", ordinal);
        json_add_text(object, "name", card->name);
        json_add_text(object, "diagnosis", gpu_is_healthy(card) ? NULL : gpu_cause_name(card->cause));
        add_version(object, "compute_capability", card->capability / 10, card->capability % 10);
        add_version(object, "driver_cuda_version", card->driver_version / 1000,
                    card->driver_version % 1000 / 10);
        cJSON_AddBoolToObject(object, "managed_memory", card->has_managed_memory);
        add_megabytes(object, "free_mb", card, card->free_bytes);
        add_megabytes(object, "total_mb", card, card->total_bytes);
    }
    return list;
}
