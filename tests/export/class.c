#include "tests/export/class.h"

#include <glob.h>

static const struct {
    const char *name, *status;
    int lost; /* on memory safety */
} students[] = {{"Éva 李 Sample", "graded", 0},      {HOSTILE "\x01\xE2\x80\xAE\xE2\x80\xAC", "graded", 20},
                {"Sample Three", "needs-review", 0}, {"Sample Four", "error", 0},
                {"Sample Five", "missing", 0},       {"Sample_6", "needs-review", 0},
                {"Sample Seven", "graded", 40}};

cJSON *json_of(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    char *text = g_strdelimit(g_strdup_vprintf(format, arguments), "'", '"');
    va_end(arguments);
    cJSON *parsed = cJSON_Parse(text);
    cr_assert(parsed, "%s", text);
    return parsed;
}

static char *source_of(int student) {
    return g_strdup_printf("/* work of\n   10%d */ int n;\nc[i] = 1; // %s\nadd<<<2, 3>>>(c);\n", student + 1,
                           student == HOSTILE_LATE ? HOSTILE : "plain");
}

static void add_mistake(cJSON *result, int student) {
    cJSON *finding = json_of("{'id': '%s', 'line': 3, 'criterion': 'memory-safety', 'label': 'writes here', "
                             "'hint': 'check `i`', 'notes': ['a note'], 'source': 'c[i] = 1;', 'related': "
                             "[{'line': 4, 'message': 'launched here', 'source': 'add<<<2, 3>>>(c);'}]}",
                             student == HOSTILE_LATE ? "out-of-bounds" : "race");
    json_add_text(finding, "message",
                  student == HOSTILE_LATE ? "bad `" HOSTILE "`\x01\xEF\xBF\xBF" : "a race");
    cJSON_AddItemToArray(cJSON_GetObjectItem(result, "findings"), finding);
    json_set(result, "advice",
             json_of("[{'id': 'idle', 'line': 4, 'message': 'threads idle', 'source': ''}]"));
    json_set(
        result, "timeline",
        json_of("{'calls': [{'name': 'cudaMalloc', 'kind': 'allocate', 'line': 2, 'detail': '20 bytes', "
                "'repeats': 3}, {'name': 'cudaLaunchKernel', 'kind': 'launch', 'line': 4, 'detail': null, "
                "'repeats': 1}], 'omitted': 7}"));
    json_set(
        result, "output_map",
        json_of("{'name': 'c', 'shape': [1, 5], 'cell': [1, 1], 'states': 'rrwur', 'writers': '0 1 2 - 4', "
                "'grid': [2, 1, 1], 'block': [3, 1, 1], 'inputs': 'own', "
                "'out_of_bounds': [{'index': 5, 'thread': 5, 'line': 3}]}"));
}

static cJSON *checked(int student, const char *exercise) {
    int lost = students[student].lost;
    cJSON *result =
        json_of("{'format': 1, 'exercise': '%s', 'status': '%s', 'score': null, 'max_score': 100, "
                "'reason': 'reason 10%d', 'criteria': [], 'findings': [], 'advice': []}",
                exercise, students[student].status, student + 1);
    json_add_text(result, "file", student == HOSTILE_LATE ? "<img src=x>.cu" : "mine.cu");
    json_add_text(result, "source_sha256",
                  g_compute_checksum_for_string(G_CHECKSUM_SHA256, source_of(student), -1));
    if (!result_has_status(result, OUTCOME_GRADED))
        return result;
    json_set(result, "score", cJSON_CreateNumber(100 - lost));
    json_set(result, "reason", cJSON_CreateNull());
    json_set(result, "criteria",
             json_of("[{'id': 'result', 'title': 'Correct result', 'status': 'passed', 'points': 60, "
                     "'max_points': 60}, {'id': 'memory-safety', 'title': 'Memory safety', 'status': '%s', "
                     "'points': %d, 'max_points': 40}]",
                     lost ? "failed" : "passed", 40 - lost));
    if (lost)
        add_mistake(result, student);
    return result;
}

void write_result(const char *path, int student, const char *exercise) {
    write_file(path, cJSON_Print(checked(student, exercise)));
}

static cJSON *submission_of(int student) {
    int key = 101 + student;
    write_file(g_strdup_printf("results/sources/%d/mine.cu", key), source_of(student));
    return json_of(
        "{'group': null, 'submitted_at': null, 'marked_late': false, 'attempts': 1, 'candidates': [], "
        "'uploads': [{'path': 'x', 'name': '%s', 'canvas_attachment_id': '9%d'}], "
        "'graded_file': 'mine.cu', 'source': 'sources/%d/mine.cu'}",
        student == FULL_MARKS ? "lab.ZIP" : "mine.cu", key, key);
}

static cJSON *graded(int student, const char *exercise, int first_row) {
    int key = 101 + student;
    cJSON *result = checked(student, exercise);
    cJSON *identity = json_of("{'canvas_user_id': '%d', 'moodle_participant_id': '%d', 'username': 'u%d', "
                              "'student_number': '00%d', 'section': 'A'}",
                              key, key, key, key);
    json_add_text(identity, "name", students[student].name);
    if (first_row >= 0 && student != UNMATCHED)
        cJSON_AddNumberToObject(identity, "roster_row", first_row + student);
    json_set(result, "student", json_of("'%d'", key));
    json_set(result, "identity", identity);
    json_set(result, "submission", student == ABSENT ? cJSON_CreateNull() : submission_of(student));
    json_set(result, "late",
             json_of(student == HOSTILE_LATE ? "{'deadline': '', 'days': 1, 'percent': 8, 'penalty': 8}"
                                             : "null"));
    json_set(result, "override", cJSON_CreateNull());
    json_set(result, "final_score", cJSON_CreateNull()); /* reading works it out */
    return result;
}

static cJSON *cells(const char *row, int key) {
    GString *text = g_string_new(row);
    g_string_replace(text, "ID#", g_strdup_printf("%d", key), 0);
    char **parts = g_strsplit(text->str, ";", 0);
    return cJSON_CreateStringArray((const char *const *)parts, (int)g_strv_length(parts));
}

static cJSON *roster_of(const char *kind, const char *header, const char *extra_row, const char *row) {
    cJSON *roster = json_of("{'kind': '%s'}", kind), *rows = cJSON_AddArrayToObject(roster, "rows");
    json_set(roster, "header", cells(header, 0));
    if (extra_row)
        cJSON_AddItemToArray(rows, cells(extra_row, 0));
    for (int student = 0; student < UNMATCHED; student++)
        cJSON_AddItemToArray(rows, cells(row, 101 + student));
    return roster;
}

void write_class(const char *kind, const char *header, const char *extra_row, const char *row) {
    cJSON *scores = json_of(
        "{'format': 1, 'batch': {'layout': 'plain', 'seed': 1, 'late_policy': null, 'junk_files': 0, "
        "'exercises': [{'id': 'vector-add', 'title': 'Add two arrays', 'max_score': 100}]}, 'results': [], "
        "'ignored': [{'path': '<img src=y>.pdf', 'reason': 'not a .cu file'}], "
        "'unmatched': [{'student': '107', 'path': 'stranger.cu', 'reason': 'no such id'}], "
        "'moved': [{'student': '101', 'exercise': 'vector-add', 'from': null, 'to': 100}]}");
    json_set(scores, "roster", kind ? roster_of(kind, header, extra_row, row) : cJSON_CreateNull());
    for (int student = 0; student < STUDENT_COUNT; student++)
        cJSON_AddItemToArray(cJSON_GetObjectItem(scores, "results"),
                             graded(student, "vector-add", kind ? extra_row != NULL : -1));
    write_file("results/scores.json", cJSON_Print(scores));
    write_file("results/overrides.csv",
               "student,exercise,score,reason\n106,vector-add,75,<b>read by eye</b>\n");
}

void set_in_scores(const char *path, cJSON *value) {
    cJSON *scores = cJSON_Parse(read_file("results/scores.json")), *parent = scores;
    char **steps = g_strsplit(path, "/", 0);
    for (; steps[1]; steps++)
        parent = cJSON_IsArray(parent) ? cJSON_GetArrayItem(parent, (int)g_ascii_strtoll(*steps, NULL, 10))
                                       : cJSON_GetObjectItem(parent, *steps);
    cr_assert(parent, "no %s", path);
    if (cJSON_IsArray(parent))
        cJSON_ReplaceItemInArray(parent, (int)g_ascii_strtoll(*steps, NULL, 10), value);
    else
        json_set(parent, *steps, value);
    write_file("results/scores.json", cJSON_Print(scores));
}

void add_full_marks(int student, const char *exercise) {
    char *text = read_file("results/scores.json");
    cJSON *scores = cJSON_Parse(text), *results = cJSON_GetObjectItem(scores, "results");
    cJSON *result = cJSON_Duplicate(cJSON_GetArrayItem(results, student), true), *member;
    cJSON_ArrayForEach(member, checked(FULL_MARKS, exercise))
        json_set(result, member->string, cJSON_Duplicate(member, true));
    json_set(result, "late", cJSON_CreateNull());
    cJSON_AddItemToArray(results, result);
    if (!strstr(text, exercise))
        cJSON_AddItemToArray(cJSON_GetObjectItem(cJSON_GetObjectItem(scores, "batch"), "exercises"),
                             json_of("{'id': '%s', 'title': 'Another', 'max_score': 100}", exercise));
    write_file("results/scores.json", cJSON_Print(scores));
}

Ran succeeded(Ran ran) {
    cr_assert_eq(ran.code, 0, "exit code %d: %s%s", ran.code, ran.out, ran.err);
    return ran;
}

char *output_of(const char *const *argv) {
    return succeeded(run_prepared(argv, NULL)).out;
}

char *path_matching(const char *pattern) {
    glob_t found;
    cr_assert(glob(pattern, 0, NULL, &found) == 0 && found.gl_pathc == 1, "not one match for %s", pattern);
    return found.gl_pathv[0];
}
