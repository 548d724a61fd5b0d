#include "grader/class/batch/scores.h"

#include <errno.h>
#include <stdio.h>
#include <unistd.h>

#include "grader/class/batch/moves.h"
#include "grader/class/marks/final_scores.h"
#include "grader/class/students/late.h"
#include "grader/text/json_values.h"
#include "harness/findings/error.h"

static bool add_scores(const Jobs *jobs, const JobsRequest *request, GError **error) {
    cJSON *planned;
    cJSON_ArrayForEach(planned, cJSON_GetObjectItem(request->plan, "results")) {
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
    return final_scores_settle(request->folders[0], request->plan,
                               request->earlier ? request->earlier->scores : NULL, error);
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
        json_copy_members(
            result, planned,
            (const char *[]){"file", "student", "identity", "submission", "late", FINAL_SCORE_MEMBERS, NULL});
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
        error_machine(error, "cannot write %s: %s", path, g_strerror(errno));
    unlink(draft);
    return false;
}

/* A run may replace scores.json and then be killed, or fail at the pages. The next must list its moves again.
 */
static bool add_moves(const JobsRequest *request, GError **error) {
    g_autoptr(cJSON) baseline = work_read_baseline(request->folders[0]);
    if (!baseline) {
        baseline = moves_baseline(request->earlier ? request->earlier->scores : NULL);
        if (!work_save_baseline(request->folders[0], baseline, error))
            return false;
    }
    json_set(request->plan, "moved", moves_between(baseline, request->plan));
    return true;
}

bool scores_write(const Jobs *jobs, const JobsRequest *request, GError **error) {
    const char *folder = request->folders[0];
    return add_scores(jobs, request, error) && add_moves(request, error) &&
           write_file(folder, jobs, request->plan, error);
}
