#include "grader/class/folder/folder.h"

#include <string.h>

#include "grader/class/batch/plan.h"
#include "grader/class/folder/contents.h"
#include "grader/class/folder/migration.h"
#include "grader/class/marks/final_scores.h"
#include "grader/judge/result/result_json.h"
#include "harness/findings/error.h"

typedef struct {
    const char *start, *at, *end;
} Text;

static const char *const brief_members[] = {"student",
                                            "exercise",
                                            "status",
                                            "reason",
                                            "score",
                                            "max_score",
                                            "file",
                                            "seed",
                                            "device",
                                            "fingerprint",
                                            "identity",
                                            "submission",
                                            "late",
                                            DOUBTFUL_FILE_MEMBERS,
                                            "is_later",
                                            "attempt_note",
                                            FINAL_SCORE_MEMBERS,
                                            NULL};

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

/* Each brief says where its whole result lies. */
static cJSON *located_brief(const cJSON *result, double offset) {
    cJSON *brief = result_brief(result);
    cJSON_AddNumberToObject(brief, "offset", offset);
    const cJSON *others = cJSON_GetObjectItem(result, "other_attempts"), *other;
    cJSON *briefs = others ? cJSON_AddArrayToObject(brief, "other_attempts") : NULL;
    int place = 0;
    cJSON_ArrayForEach(other, others) {
        cJSON *inner = result_brief(other);
        cJSON_AddNumberToObject(inner, "offset", offset);
        cJSON_AddNumberToObject(inner, "place", place++);
        cJSON_AddItemToArray(briefs, inner);
    }
    return brief;
}

/* results = '[' (result (',' result)*)? ']' */
static cJSON *parse_briefs(Text *text) {
    cJSON *briefs = skip(text, '[') ? cJSON_CreateArray() : NULL;
    for (; briefs && !skip(text, ']'); skip(text, ',')) {
        double offset = (double)(text->at - text->start);
        cJSON *result = parse_value(text);
        if (result)
            cJSON_AddItemToArray(briefs, located_brief(result, offset));
        else
            g_clear_pointer(&briefs, cJSON_Delete);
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
    g_autofree char *path = g_build_filename(folder, SCORES_FILE, NULL);
    g_autoptr(GError) cause = NULL;
    g_autoptr(ResultsIndex) index = g_new0(ResultsIndex, 1);
    index->file = g_mapped_file_new(path, FALSE, &cause);
    if (!index->file) {
        error_usage(error, "%s is not a folder that `grade` has finished: %s", folder, cause->message);
        return NULL;
    }
    Text text = text_of(index->file, 0);
    index->scores = parse(&text);
    int format = json_int_at(index->scores, "format");
    if (format != RESULT_FORMAT || !holds_results(index->scores)) {
        error_usage(error,
                    format > RESULT_FORMAT ? "%s was written by a later release of cudagrade"
                                           : "%s is damaged; run `grade` again",
                    path);
        return NULL;
    }
    migration_apply(index->scores);
    return g_steal_pointer(&index);
}

static ResultsIndex *settled(ResultsIndex *index, const char *folder, GError **error) {
    if (index && !final_scores_settle(folder, index->scores, index->scores, error))
        g_clear_pointer(&index, results_index_free);
    return index;
}

cJSON *results_open(const char *folder, GError **error) {
    g_autoptr(ResultsIndex) index = settled(open_with(folder, parse_value, error), folder, error);
    return index ? g_steal_pointer(&index->scores) : NULL;
}

ResultsIndex *results_index_as_written(const char *folder, GError **error) {
    return open_with(folder, parse_briefly, error);
}

ResultsIndex *results_index_open(const char *folder, GError **error) {
    return settled(results_index_as_written(folder, error), folder, error);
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
    if (!cJSON_HasObjectItem(brief, "place"))
        return json_copy_members(result, brief, brief_members);
    cJSON *other =
        cJSON_DetachItemFromArray(cJSON_GetObjectItem(result, "other_attempts"), json_int_at(brief, "place"));
    cJSON_Delete(result);
    return other;
}
