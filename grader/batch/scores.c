#include "grader/batch/scores.h"

#include <errno.h>
#include <stdio.h>
#include <unistd.h>

#include "grader/intake/late.h"
#include "grader/results/overrides.h"
#include "grader/text/json_values.h"
#include "harness/findings/error.h"

static bool add_scores(const Jobs *jobs, const char *folder, cJSON *results, GError **error) {
    cJSON *planned;
    cJSON_ArrayForEach(planned, results) {
        cJSON *result = jobs_result(jobs, planned, error);
        if (!result)
            return false;
        cJSON *brief = result_brief(result);
        json_copy_members(planned, brief,
                          (const char *[]){"status", "reason", "score", "findings", "cross_check", NULL});
        late_set_penalty(planned);
        cJSON_Delete(brief);
        cJSON_Delete(result);
    }
    return overrides_apply(folder, results, error);
}

static char *pair_of(const cJSON *result) {
    return g_strconcat(json_text_at(result, "exercise"), " ", json_text_at(result, "student"), NULL);
}

static bool has_exercise(const cJSON *scores, const cJSON *result) {
    const cJSON *exercise;
    cJSON_ArrayForEach(exercise, cJSON_GetObjectItem(cJSON_GetObjectItem(scores, "batch"), "exercises")) {
        if (g_str_equal(json_text_at(exercise, "id"), json_text_at(result, "exercise")))
            return true;
    }
    return false;
}

static cJSON *final_score_of(const cJSON *result) {
    const cJSON *score = cJSON_GetObjectItem(result, "final_score");
    return cJSON_IsNumber(score) ? cJSON_CreateNumber(score->valuedouble) : cJSON_CreateNull();
}

/* Either may be NULL. */
static void note_move(cJSON *moved, const cJSON *before, const cJSON *after) {
    cJSON *move = cJSON_CreateObject(), *from = final_score_of(before), *to = final_score_of(after);
    json_copy_members(move, after ? after : before, (const char *[]){"student", "exercise", NULL});
    cJSON_AddItemToObject(move, "from", from);
    cJSON_AddItemToObject(move, "to", to);
    if (cJSON_Compare(from, to, true))
        cJSON_Delete(move);
    else
        cJSON_AddItemToArray(moved, move);
}

/* Of the exercises that both have. `earlier` may be NULL. */
static cJSON *moves_between(const cJSON *earlier, const cJSON *scores) {
    cJSON *moved = cJSON_CreateArray();
    g_autoptr(GHashTable) unpaired = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    const cJSON *result;
    cJSON_ArrayForEach(result, cJSON_GetObjectItem(earlier, "results")) {
        g_hash_table_insert(unpaired, pair_of(result), (void *)result);
    }
    cJSON_ArrayForEach(result, cJSON_GetObjectItem(scores, "results")) {
        g_autofree char *pair = pair_of(result);
        if (has_exercise(earlier, result))
            note_move(moved, g_hash_table_lookup(unpaired, pair), result);
        g_hash_table_remove(unpaired, pair);
    }
    cJSON_ArrayForEach(result, cJSON_GetObjectItem(earlier, "results")) {
        g_autofree char *pair = pair_of(result);
        if (g_hash_table_contains(unpaired, pair) && has_exercise(scores, result))
            note_move(moved, result, NULL);
    }
    return moved;
}

static void print_value(FILE *file, const cJSON *value) {
    g_autofree char *text = cJSON_PrintUnformatted(value);
    fputs(text, file);
}

static bool print_scores(FILE *file, const Jobs *jobs, const cJSON *plan, GError **error) {
    fputs("{", file);
    for (const char *const *key =
             (const char *[]){"format", "batch", "roster", "ignored", "unmatched", "moved", NULL};
         *key; key++) {
        fprintf(file, "\"%s\": ", *key);
        print_value(file, cJSON_GetObjectItem(plan, *key));
        fputs(",\n", file);
    }
    fputs("\"results\": [\n", file);
    const cJSON *planned;
    cJSON_ArrayForEach(planned, cJSON_GetObjectItem(plan, "results")) {
        cJSON *result = jobs_result(jobs, planned, error);
        if (!result)
            return false;
        json_copy_members(result, planned,
                          (const char *[]){"file", "student", "identity", "submission", "late", "override",
                                           "final_score", NULL});
        print_value(file, result);
        fputs(planned->next ? ",\n" : "\n", file);
        cJSON_Delete(result);
    }
    fputs("]}\n", file);
    return true;
}

static bool write_file(const char *folder, const Jobs *jobs, const cJSON *plan, GError **error) {
    g_autofree char *draft = work_path(folder, "scores.draft"),
                    *path = g_build_filename(folder, "scores.json", NULL);
    FILE *file = fopen(draft, "we");
    bool printed = file && print_scores(file, jobs, plan, error);
    bool flushed = printed && fflush(file) == 0 && !ferror(file) && fsync(fileno(file)) == 0;
    if (file && fclose(file) == 0 && flushed && rename(draft, path) == 0)
        return true;
    if (printed || !file)
        g_set_error(error, CUDAGRADE_ERROR, ERROR_MACHINE, "cannot write %s: %s", path, g_strerror(errno));
    unlink(draft);
    return false;
}

bool scores_write(const Jobs *jobs, const JobsRequest *request, GError **error) {
    if (!add_scores(jobs, request->folders[0], cJSON_GetObjectItem(request->plan, "results"), error))
        return false;
    json_set(request->plan, "moved",
             moves_between(request->earlier ? request->earlier->scores : NULL, request->plan));
    return write_file(request->folders[0], jobs, request->plan, error);
}
