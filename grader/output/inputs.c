#include "grader/output/inputs.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>

#include "grader/class/folder/contents.h"
#include "grader/class/folder/folder.h"
#include "grader/judge/result/result_json.h"
#include "harness/findings/error.h"

enum { MAX_RESULT_BYTES = 64 << 20 };

static bool read_folder(Gradebook *book, const char *folder, GError **error) {
    cJSON *scores = results_open(folder, error);
    return scores && gradebook_add_class(book, scores, folder, error);
}

/* As a stream, so that a pipe serves too. */
static cJSON *read_json(const char *path, GError **error) {
    FILE *file = strcmp(path, "-") == 0 ? stdin : fopen(path, "r");
    if (!file) {
        error_usage(error, "cannot read %s: %s", path, g_strerror(errno));
        return NULL;
    }
    g_autofree char *text = g_malloc(MAX_RESULT_BYTES);
    size_t size = fread(text, 1, MAX_RESULT_BYTES, file);
    if (file != stdin)
        fclose(file);
    cJSON *json = size < MAX_RESULT_BYTES ? cJSON_ParseWithLength(text, size) : NULL;
    if (!json)
        error_usage(error, "%s is %s; `export` takes a results folder, or what `check --json` printed", path,
                    size == 0                  ? "empty"
                    : size == MAX_RESULT_BYTES ? "over 64 MiB"
                                               : "not JSON in UTF-8");
    return json;
}

static bool is_result(const cJSON *json) {
    const cJSON *score = cJSON_GetObjectItem(json, "score");
    return *json_text_at(json, "exercise") && *json_text_at(json, "status") &&
           json_int_at(json, "max_score") > 0 &&
           (result_has_status(json, OUTCOME_GRADED) ? cJSON_IsNumber(score) : cJSON_IsNull(score));
}

bool gradebook_read(Gradebook *book, const char *path, GError **error) {
    g_autofree char *folder = g_path_get_dirname(path), *name = g_path_get_basename(path);
    if (g_file_test(path, G_FILE_TEST_IS_DIR))
        return read_folder(book, path, error);
    if (strcmp(name, SCORES_FILE) == 0)
        return read_folder(book, folder, error);
    cJSON *json = read_json(path, error);
    if (!json)
        return false;
    int format = json_int_at(json, "format");
    if (format == RESULT_FORMAT && is_result(json))
        return gradebook_add_checked(book, json, folder, error);
    cJSON_Delete(json);
    return error_usage(error,
                       format > RESULT_FORMAT ? "%s was written by a later release of cudagrade"
                                              : "%s is not a result of `check --json`",
                       path);
}
