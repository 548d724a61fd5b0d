#include "grader/judge/result/trace_json.h"

#include <inttypes.h>
#include <string.h>

#include "grader/judge/result/result_json.h"
#include "grader/text/shell_words.h"

enum { MOST_NOTED_VALUES = 12 };

static void add_value(cJSON *object, const TracedValue *value) {
    json_add_text(object, "name", value->name);
    json_add_text(object, "text", value->text);
}

/* `values` has the numbers alone, for programs. `changes` has everything, as it is shown. */
static void add_values(cJSON *object, const GArray *values) {
    cJSON *numbers = cJSON_AddObjectToObject(object, "values"),
          *all = cJSON_AddArrayToObject(object, "changes");
    for (guint i = 0; i < values->len; i++) {
        const TracedValue *value = &g_array_index(values, TracedValue, i);
        add_value(json_append_object(all), value);
        if (value->is_number)
            cJSON_AddNumberToObject(numbers, value->name, value->number);
    }
}

static void add_access(cJSON *object, const TracedAccess *access) {
    static const char *const kinds[] = {
        [ACCESS_READ] = "read", [ACCESS_WRITE] = "write", [ACCESS_ATOMIC] = "atomic"};
    json_add_text(object, "kind", kinds[access->kind]);
    add_value(object, &access->element);
    if (access->element.is_number)
        cJSON_AddNumberToObject(object, "value", access->element.number);
    if (access->is_refused)
        cJSON_AddTrueToObject(object, "refused");
    if (access->is_unset)
        cJSON_AddTrueToObject(object, "unset");
}

static void add_count(cJSON *object, const char *key, uint64_t count) {
    if (count > 0)
        cJSON_AddNumberToObject(object, key, (double)count);
}

static void add_step(cJSON *object, const TracedStep *step, const SourceSet *source) {
    g_autofree char *quoted = step->folded ? NULL : result_quote_line(source, step->location);
    result_add_location(object, step->location);
    json_add_text(object, "source", quoted);
    add_count(object, "depth", step->depth);
    add_count(object, "folded", step->folded);
    add_count(object, "omitted", step->omitted);
    if (step->is_mistake)
        cJSON_AddTrueToObject(object, "mistake");
    add_values(object, step->values);
    cJSON *accesses = cJSON_AddArrayToObject(object, "accesses");
    for (guint i = 0; i < step->accesses->len; i++)
        add_access(json_append_object(accesses), &g_array_index(step->accesses, TracedAccess, i));
}

static void add_parts(cJSON *object, const char *key, const uint32_t parts[3]) {
    cJSON_AddItemToObject(object, key, cJSON_CreateDoubleArray((double[]){parts[0], parts[1], parts[2]}, 3));
}

static void add_way(cJSON *object, const ThreadTrace *trace, const SourceSet *source) {
    static const char *const ends[] = {[THREAD_NOT_LAUNCHED] = "not-launched",
                                       [THREAD_NOT_IN_GRID] = "not-in-grid",
                                       [THREAD_NOT_STARTED] = "not-started",
                                       [THREAD_STOPPED] = "stopped",
                                       [THREAD_LEFT] = "left",
                                       [THREAD_RETURNED] = "returned"};
    json_add_text(object, "end", ends[trace->end]);
    if (trace->end >= THREAD_NOT_IN_GRID) {
        json_add_text(object, "kernel", trace->kernel);
        add_parts(object, "grid_size", (uint32_t[]){trace->grid.x, trace->grid.y, trace->grid.z});
        add_parts(object, "block_size", (uint32_t[]){trace->block.x, trace->block.y, trace->block.z});
    }
    if (trace->end > THREAD_NOT_IN_GRID) {
        g_autofree char *name =
            launch_describe_thread(&(Launch){.grid = trace->grid, .block = trace->block}, trace->thread);
        json_add_text(object, "thread_name", name);
    }
    cJSON *steps = cJSON_AddArrayToObject(object, "steps");
    for (guint i = 0; i < trace->steps->len; i++)
        add_step(json_append_object(steps), &g_array_index(trace->steps, TracedStep, i), source);
}

void trace_add_to_result(cJSON *result, const ThreadTrace *trace, const SourceSet *source) {
    cJSON_AddNumberToObject(result, trace->end == THREAD_NOT_LAUNCHED ? "launches" : "launch", trace->launch);
    if (trace->end > THREAD_NOT_IN_GRID) {
        uint32_t parts[3];
        dim3_split_index(trace->grid, trace->thread / dim3_volume(trace->block), parts);
        add_parts(result, "block", parts);
        dim3_split_index(trace->block, trace->thread % dim3_volume(trace->block), parts);
        add_parts(result, "thread", parts);
    }
    add_way(result, trace, source);
}

/* "1:3", for thread 3 of block 1. */
static cJSON *short_name(const ThreadTrace *trace, uint64_t thread) {
    const uint64_t size = dim3_volume(trace->block);
    g_autofree char *name = g_strdup_printf("%" PRIu64 ":%" PRIu64, thread / size, thread % size);
    return cJSON_CreateString(name);
}

static void add_touchers(cJSON *object, const char *key, const Touchers *touchers, const ThreadTrace *trace) {
    cJSON *threads = cJSON_AddArrayToObject(object, key);
    for (unsigned i = 0; i < touchers->count; i++)
        cJSON_AddItemToArray(threads, short_name(trace, touchers->threads[i]));
    g_autofree char *more = g_strconcat("more_", key, NULL);
    if (touchers->has_more)
        cJSON_AddTrueToObject(object, more);
}

static bool is_idle_beyond_end(const ThreadTrace *trace, guint index) {
    const TouchedElement *element = &g_array_index(trace->elements, TouchedElement, index);
    return trace->first_index + index >= (int64_t)trace->array_length &&
           element->readers.count + element->writers.count == 0;
}

static void add_array(cJSON *array, const ThreadTrace *trace) {
    json_add_text(array, "name", trace->array);
    cJSON_AddNumberToObject(array, "length", (double)trace->array_length);
    cJSON_AddItemToObject(array, "own", short_name(trace, trace->thread));
    cJSON *elements = cJSON_AddArrayToObject(array, "elements");
    guint count = trace->elements->len;
    while (count > 0 && is_idle_beyond_end(trace, count - 1))
        count--;
    for (guint i = 0; i < count; i++) {
        const TouchedElement *element = &g_array_index(trace->elements, TouchedElement, i);
        cJSON *object = json_append_object(elements);
        cJSON_AddNumberToObject(object, "index", (double)(trace->first_index + i));
        add_touchers(object, "readers", &element->readers, trace);
        add_touchers(object, "writers", &element->writers, trace);
    }
}

/* Adds the values whose names, such as `i` or `p.x`, stand on the line. */
static void quote_values(const ThreadTrace *trace, const char *line, GPtrArray *quoted) {
    g_autoptr(GRegex) names =
        g_regex_new("//.*|/\\*.*?(?:\\*/|$)|\"(?:[^\"\\\\]|\\\\.)*+\"|(?:\\.|->)\\s*\\w+|(\\w+(?:\\.\\w+)*+)",
                    G_REGEX_RAW, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    for (bool found = line && g_regex_match(names, line, 0, &match); found;
         found = g_match_info_next(match, NULL)) {
        g_autofree char *name = g_match_info_fetch(match, 1);
        for (guint i = 0; i < trace->values_at_mistake->len && quoted->len < MOST_NOTED_VALUES; i++) {
            TracedValue *value = &g_array_index(trace->values_at_mistake, TracedValue, i);
            if (!value->is_pointer && g_strcmp0(value->name, name) == 0 &&
                !g_ptr_array_find(quoted, value, NULL))
                g_ptr_array_add(quoted, value);
        }
    }
}

static void add_values_on_line(cJSON *object, cJSON *notes, const Finding *finding, const ThreadTrace *trace,
                               const SourceSet *source) {
    g_autoptr(GPtrArray) quoted = g_ptr_array_new();
    quote_values(trace, source_set_text(source, finding->location), quoted);
    quote_values(trace, source_set_text(source, trace->condition), quoted);
    cJSON *numbers = cJSON_AddObjectToObject(object, "values");
    g_autoptr(GString) note = g_string_new("in that thread");
    for (guint i = 0; i < quoted->len; i++) {
        const TracedValue *value = quoted->pdata[i];
        g_string_append_printf(note, ", %s = %s", value->name, value->text);
        if (value->is_number)
            cJSON_AddNumberToObject(numbers, value->name, value->number);
    }
    if (quoted->len > 0)
        cJSON_InsertItemInArray(notes, 0, json_text_value(note->str));
}

void trace_add_to_finding(cJSON *object, const Finding *finding, const ThreadTrace *trace,
                          const SourceSet *source) {
    cJSON *own = cJSON_AddObjectToObject(object, "trace");
    cJSON_AddNumberToObject(own, "launch", finding->thread.launch);
    add_parts(own, "block", finding->thread.block);
    add_parts(own, "thread", finding->thread.thread);
    if (trace->steps->len == 0)
        return;
    add_values_on_line(own, cJSON_GetObjectItem(object, "notes"), finding, trace, source);
    add_way(own, trace, source);
    if (trace->array)
        add_array(cJSON_AddObjectToObject(own, "array"), trace);
}

/* " --block 1,2", without the zeros that it would end in. */
static void append_index(GString *command, const cJSON *trace, const char *key) {
    double parts[3];
    for (int axis = 0; axis < 3; axis++)
        parts[axis] = cJSON_GetNumberValue(cJSON_GetArrayItem(cJSON_GetObjectItem(trace, key), axis));
    g_string_append_printf(command, " --%s %.0f", key, parts[0]);
    for (int axis = 1; axis < (parts[2] > 0 ? 3 : parts[1] > 0 ? 2 : 1); axis++)
        g_string_append_printf(command, ",%.0f", parts[axis]);
}

void trace_name_program(cJSON *result, const char *program, const char *arguments) {
    const cJSON *finding;
    cJSON_ArrayForEach(finding, cJSON_GetObjectItem(result, "findings")) {
        cJSON *trace = cJSON_GetObjectItem(finding, "trace");
        if (!trace)
            continue;
        g_autoptr(GString) command = g_string_append(g_string_new("cudagrade trace"), program);
        if (*json_text_at(finding, "case"))
            shell_append_words(command, (char *[]){"--exercise", (char *)json_text_at(result, "exercise"),
                                                   "--case", (char *)json_text_at(finding, "case"), NULL});
        append_index(command, trace, "block");
        append_index(command, trace, "thread");
        if (json_int_at(trace, "launch") > 1)
            g_string_append_printf(command, " --launch %d", json_int_at(trace, "launch"));
        json_set(trace, "command", json_text_value(g_string_append(command, arguments)->str));
    }
}

void trace_name_files(cJSON *result, const SourceSet *source) {
    g_autoptr(GString) files = g_string_new(NULL);
    for (guint i = 0; i < source->files->len; i++) {
        const SourceFile *file = source_set_at(source, i);
        if (i == 0 || (source->names_files && !file->is_staffs))
            shell_append_path(files, file->name);
    }
    trace_name_program(result, files->str, "");
}
