/* The parts of a result that show what the program did: its calls, its output, and its efficiency counts. */
#include "grader/judge/result/result_json.h"

enum { MAX_TIMELINE_ROWS = 64, MAX_COUNTED_LINES = 200 };

static void add_count(cJSON *object, const char *key, uint64_t count) {
    cJSON_AddNumberToObject(object, key, (double)count);
}

static char *describe_call(const CallRecord *call) {
    if (call->blocks > 0)
        return g_strdup_printf("%s: %" G_GUINT64_FORMAT " block%s of %" G_GUINT64_FORMAT " thread%s",
                               call->kernel, call->blocks, plural(call->blocks), call->threads,
                               plural(call->threads));
    return call->size_bytes > 0
               ? g_strdup_printf("%" G_GUINT64_FORMAT " byte%s", call->size_bytes, plural(call->size_bytes))
               : NULL;
}

cJSON *timeline_to_json(const GArray *calls) {
    static const char *const kinds[] = {
        [CALL_OTHER] = "other",   [CALL_ALLOCATE] = "allocate", [CALL_COPY] = "copy",
        [CALL_LAUNCH] = "launch", [CALL_WAIT] = "wait",         [CALL_FREE] = "free"};
    cJSON *timeline = cJSON_CreateObject(), *rows = cJSON_AddArrayToObject(timeline, "calls"), *row = NULL;
    const CallRecord *shown = NULL;
    unsigned omitted = 0;
    for (guint i = 0; i < calls->len; i++) {
        const CallRecord *call = &g_array_index(calls, CallRecord, i);
        /* The compiler's own calls, such as those that register kernels. */
        if (call->kind != CALL_LAUNCH && g_str_has_prefix(call->name, "__"))
            continue;
        if (shown && omitted == 0 && call->site == shown->site && call->size_bytes == shown->size_bytes &&
            call->blocks == shown->blocks && call->threads == shown->threads) {
            cJSON_SetNumberHelper(cJSON_GetObjectItem(row, "repeats"), json_int_at(row, "repeats") + 1);
        } else if (cJSON_GetArraySize(rows) == MAX_TIMELINE_ROWS) {
            omitted++;
        } else {
            shown = call;
            row = json_append_object(rows);
            g_autofree char *detail = describe_call(call);
            json_add_text(row, "name", call->kind == CALL_LAUNCH ? "cudaLaunchKernel" : call->name);
            json_add_text(row, "kind", kinds[call->kind]);
            result_add_location(row, call->shown_location);
            json_add_text(row, "detail", detail);
            add_count(row, "repeats", 1);
        }
    }
    add_count(timeline, "omitted", omitted);
    return timeline;
}

static void add_list(cJSON *object, const char *key, const double *numbers, int count) {
    cJSON_AddItemToObject(object, key, cJSON_CreateDoubleArray(numbers, count));
}

cJSON *output_map_to_json(const OutputMap *map, const char *name) {
    static const char letters[] = {[ELEMENT_RIGHT] = 'r', [ELEMENT_UNWRITTEN] = 'u', [ELEMENT_WRONG] = 'w'};
    g_autoptr(GString) states = g_string_new(NULL), writers = g_string_new(NULL);
    for (size_t i = 0; i < map->cell_count; i++) {
        g_string_append_c(states, letters[map->states[i]]);
        if (map->writers[i] == MAP_NO_WRITER)
            g_string_append(writers, " -");
        else
            g_string_append_printf(writers, " %" G_GUINT64_FORMAT, map->writers[i]);
    }
    cJSON *object = cJSON_CreateObject();
    json_add_text(object, "name", name);
    add_list(object, "shape", (double[]){(double)map->rows, (double)map->columns}, 2);
    add_list(object, "cell", (double[]){(double)map->cell_rows, (double)map->cell_columns}, 2);
    json_add_text(object, "states", states->str);
    json_add_text(object, "writers", writers->str + 1);
    add_list(object, "grid", (double[]){map->grid.x, map->grid.y, map->grid.z}, 3);
    add_list(object, "block", (double[]){map->block.x, map->block.y, map->block.z}, 3);
    json_add_text(object, "inputs", map->own_inputs ? "own" : "trial");
    cJSON *strays = cJSON_AddArrayToObject(object, "out_of_bounds");
    for (unsigned i = 0; i < map->stray_count; i++) {
        cJSON *stray = json_append_object(strays);
        cJSON_AddNumberToObject(stray, "index", (double)map->strays[i].index);
        add_count(stray, "thread", map->strays[i].thread);
        result_add_location(stray, map->strays[i].location);
    }
    return object;
}

/* key, member */
#define COUNTS(X)                                           \
    X("load_requests", global_loads.requests)               \
    X("load_sectors", global_loads.sectors)                 \
    X("load_fewest_sectors", global_loads.fewest_sectors)   \
    X("store_requests", global_stores.requests)             \
    X("store_sectors", global_stores.sectors)               \
    X("store_fewest_sectors", global_stores.fewest_sectors) \
    X("global_atomics", global_atomics)                     \
    X("branches", branches)                                 \
    X("divergent_branches", divergent_branches)             \
    X("threads", threads)                                   \
    X("idle_threads", idle_threads)

static void add_count_if_any(cJSON *object, const char *key, uint64_t count) {
    if (count > 0)
        add_count(object, key, count);
}

cJSON *efficiency_to_json(const GArray *lines) {
    cJSON *rows = cJSON_CreateArray();
    for (guint i = 0; i < lines->len && cJSON_GetArraySize(rows) < MAX_COUNTED_LINES; i++) {
        const EfficiencyLine *line = &g_array_index(lines, EfficiencyLine, i);
        const SharedTraffic *loads = &line->counts.shared_loads, *stores = &line->counts.shared_stores;
        cJSON *row = cJSON_CreateObject();
        result_add_location(row, line->location);
        int location_fields = cJSON_GetArraySize(row);
#define X(key, member) add_count_if_any(row, key, line->counts.member);
        COUNTS(X)
#undef X
        add_count_if_any(row, "shared_requests", loads->requests + stores->requests);
        add_count_if_any(row, "bank_conflicts",
                         loads->wavefronts + stores->wavefronts - loads->fewest_wavefronts -
                             stores->fewest_wavefronts);
        if (line->location > 0 && cJSON_GetArraySize(row) > location_fields)
            cJSON_AddItemToArray(rows, row);
        else
            cJSON_Delete(row);
    }
    return rows;
}
