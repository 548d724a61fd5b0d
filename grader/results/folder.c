#include "grader/results/folder.h"

#include <string.h>

#include "grader/report/result_json.h"
#include "grader/results/overrides.h"
#include "harness/findings/error.h"

typedef struct {
    const char *start, *at, *end;
} Text;

static const char *const brief_members[] = {
    "student", "exercise",    "status",   "reason",     "score", "max_score", "file",        "seed",
    "device",  "fingerprint", "identity", "submission", "late",  "override",  "final_score", NULL};

void json_set(cJSON *object, const char *key, cJSON *value) {
    if (cJSON_GetObjectItemCaseSensitive(object, key))
        cJSON_ReplaceItemInObjectCaseSensitive(object, key, value);
    else
        cJSON_AddItemToObject(object, key, value);
}

cJSON *json_copy_members(cJSON *to, const cJSON *from, const char *const *keys) {
    for (; *keys; keys++)
        if (cJSON_HasObjectItem(from, *keys))
            json_set(to, *keys, cJSON_Duplicate(cJSON_GetObjectItem(from, *keys), true));
    return to;
}

cJSON *result_brief(const cJSON *result) {
    cJSON *brief = json_copy_members(cJSON_CreateObject(), result, brief_members);
    cJSON *findings = cJSON_AddArrayToObject(brief, "findings");
    const cJSON *finding, *cross_check = cJSON_GetObjectItem(result, "cross_check");
    cJSON_ArrayForEach(finding, cJSON_GetObjectItem(result, "findings")) {
        cJSON_AddItemToArray(findings,
                             json_copy_members(cJSON_CreateObject(), finding, (const char *[]){"id", NULL}));
    }
    if (cross_check)
        cJSON_AddItemToObject(
            brief, "cross_check",
            json_copy_members(cJSON_CreateObject(), cross_check, (const char *[]){"verdict", NULL}));
    return brief;
}

static bool skip(Text *text, char mark) {
    while (text->at < text->end && g_ascii_isspace(*text->at))
        text->at++;
    bool found = text->at < text->end && *text->at == mark;
    text->at += found;
    return found;
}

static cJSON *parse_value(Text *text) {
    return cJSON_ParseWithLengthOpts(text->at, text->end - text->at, &text->at, false);
}

/* results = '[' (result (',' result)*)? ']' */
static cJSON *parse_briefs(Text *text) {
    cJSON *briefs = skip(text, '[') ? cJSON_CreateArray() : NULL;
    for (; briefs && !skip(text, ']'); skip(text, ',')) {
        double offset = (double)(text->at - text->start);
        cJSON *result = parse_value(text);
        if (result) {
            cJSON *brief = result_brief(result);
            cJSON_AddNumberToObject(brief, "offset", offset);
            cJSON_AddItemToArray(briefs, brief);
        } else {
            g_clear_pointer(&briefs, cJSON_Delete);
        }
        cJSON_Delete(result);
    }
    return briefs;
}

/* scores = '{' key ':' value (',' key ':' value)* '}' */
static cJSON *parse_briefly(Text *text) {
    cJSON *scores = skip(text, '{') ? cJSON_CreateObject() : NULL;
    for (; scores && !skip(text, '}'); skip(text, ',')) {
        cJSON *key = parse_value(text), *value = NULL;
        if (cJSON_IsString(key) && skip(text, ':'))
            value = strcmp(key->valuestring, "results") == 0 ? parse_briefs(text) : parse_value(text);
        if (value)
            cJSON_AddItemToObject(scores, key->valuestring, value);
        else
            g_clear_pointer(&scores, cJSON_Delete);
        cJSON_Delete(key);
    }
    return scores;
}

static void migrate_result(cJSON *result) {
    json_add_text(cJSON_AddObjectToObject(result, "identity"), "name", json_text_at(result, "student"));
    cJSON *submission =
        cJSON_Parse("{\"group\": null, \"submitted_at\": null, \"marked_late\": false, "
                    "\"attempts\": 1, \"uploads\": [], \"candidates\": [], \"source\": null}");
    json_add_text(submission, "graded_file", cJSON_GetStringValue(cJSON_GetObjectItem(result, "file")));
    cJSON_AddItemToObject(result, "submission", submission);
    cJSON_AddNullToObject(result, "late");
    json_set(result, "final_score", cJSON_Duplicate(cJSON_GetObjectItem(result, "score"), false));
}

/* Release 0.1.0 graded only plain folders, and wrote only `format`, `results` and `ignored`. */
static void migrate(cJSON *scores) {
    cJSON *results = cJSON_GetObjectItem(scores, "results"), *result;
    cJSON *batch = cJSON_Parse("{\"layout\": \"plain\", \"late_policy\": null, \"junk_files\": 0}");
    cJSON_AddNumberToObject(batch, "seed", json_number_at(results->child, "seed"));
    cJSON *exercises = cJSON_AddArrayToObject(batch, "exercises");
    g_autoptr(GHashTable) listed = g_hash_table_new(g_str_hash, g_str_equal);
    cJSON_ArrayForEach(result, results) {
        migrate_result(result);
        const char *id = json_text_at(result, "exercise");
        if (!g_hash_table_add(listed, (void *)id))
            continue;
        cJSON *exercise =
            json_copy_members(cJSON_CreateObject(), result, (const char *[]){"max_score", NULL});
        json_add_text(exercise, "id", id);
        json_add_text(exercise, "title", id);
        cJSON_AddItemToArray(exercises, exercise);
    }
    cJSON_AddItemToObject(scores, "batch", batch);
    cJSON_AddNullToObject(scores, "roster");
    cJSON_AddArrayToObject(scores, "unmatched");
    cJSON_AddArrayToObject(scores, "moved");
}

static bool holds_results(const cJSON *scores) {
    const cJSON *results = cJSON_GetObjectItem(scores, "results"), *result;
    cJSON_ArrayForEach(result, results) {
        if (!cJSON_IsString(cJSON_GetObjectItem(result, "student")) || json_int_at(result, "max_score") < 1)
            return false;
    }
    return cJSON_IsArray(results);
}

static Text text_of(GMappedFile *file, size_t offset) {
    const char *start = g_mapped_file_get_length(file) > 0 ? g_mapped_file_get_contents(file) : "";
    return (Text){start, start + offset, start + g_mapped_file_get_length(file)};
}

static ResultsIndex *open_with(const char *folder, cJSON *(*parse)(Text *), GError **error) {
    g_autofree char *path = g_build_filename(folder, "scores.json", NULL);
    g_autoptr(GError) cause = NULL;
    g_autoptr(ResultsIndex) index = g_new0(ResultsIndex, 1);
    index->file = g_mapped_file_new(path, FALSE, &cause);
    if (!index->file) {
        g_set_error(error, CUDAGRADE_ERROR, ERROR_USAGE, "%s is not a folder that `grade` has finished: %s",
                    folder, cause->message);
        return NULL;
    }
    Text text = text_of(index->file, 0);
    index->scores = parse(&text);
    int format = json_int_at(index->scores, "format");
    if (format != RESULT_FORMAT || !holds_results(index->scores)) {
        g_set_error(error, CUDAGRADE_ERROR, ERROR_USAGE,
                    format > RESULT_FORMAT ? "%s was written by a later release of cudagrade"
                                           : "%s is damaged; run `grade` again",
                    path);
        return NULL;
    }
    if (!cJSON_HasObjectItem(index->scores, "batch"))
        migrate(index->scores);
    return g_steal_pointer(&index);
}

static ResultsIndex *with_overrides(ResultsIndex *index, const char *folder, GError **error) {
    if (index && !overrides_apply(folder, cJSON_GetObjectItem(index->scores, "results"), error))
        g_clear_pointer(&index, results_index_free);
    return index;
}

cJSON *results_open(const char *folder, GError **error) {
    g_autoptr(ResultsIndex) index = with_overrides(open_with(folder, parse_value, error), folder, error);
    return index ? g_steal_pointer(&index->scores) : NULL;
}

ResultsIndex *results_index_as_written(const char *folder, GError **error) {
    return open_with(folder, parse_briefly, error);
}

ResultsIndex *results_index_open(const char *folder, GError **error) {
    return with_overrides(results_index_as_written(folder, error), folder, error);
}

void results_index_free(ResultsIndex *index) {
    if (!index)
        return;
    cJSON_Delete(index->scores);
    g_clear_pointer(&index->file, g_mapped_file_unref);
    g_free(index);
}

cJSON *results_index_whole(const ResultsIndex *index, const cJSON *brief) {
    Text text = text_of(index->file, (size_t)json_number_at(brief, "offset"));
    cJSON *result = parse_value(&text);
    for (const char *const *key = brief_members; *key; key++)
        if (cJSON_HasObjectItem(brief, *key))
            json_set(result, *key, cJSON_Duplicate(cJSON_GetObjectItem(brief, *key), true));
    return result;
}
