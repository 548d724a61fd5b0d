#include "tests/intake/downloads.h"

#include <archive.h>
#include <archive_entry.h>
#include <locale.h>
#include <unistd.h>

static GBytes *contents_of(const char *given) {
    char *bytes;
    gsize size;
    if (given[0] != '@')
        return g_bytes_new(given, strlen(given));
    cr_assert(g_file_get_contents(given + 1, &bytes, &size, NULL));
    return g_bytes_new_take(bytes, size);
}

void write_archive(const char *path, const char *const *files) {
    setlocale(LC_CTYPE, "C.UTF-8");
    struct archive *archive = archive_write_new();
    cr_assert_eq(archive_write_set_format_filter_by_ext(archive, path), ARCHIVE_OK);
    cr_assert_eq(archive_write_open_filename(archive, path), ARCHIVE_OK);
    for (; *files; files += 2) {
        struct archive_entry *entry = archive_entry_new();
        bool is_link = g_str_has_prefix(files[1], "->");
        g_autoptr(GBytes) bytes = contents_of(is_link ? "" : files[1]);
        archive_entry_set_pathname(entry, files[0]);
        archive_entry_set_mode(entry, 0644 | (is_link                           ? AE_IFLNK
                                              : g_str_has_suffix(files[0], "/") ? AE_IFDIR
                                                                                : AE_IFREG));
        archive_entry_set_symlink(entry, is_link ? files[1] + 2 : NULL);
        archive_entry_set_size(entry, (la_int64_t)g_bytes_get_size(bytes));
        cr_assert_geq(archive_write_header(archive, entry), ARCHIVE_WARN);
        archive_write_data(archive, g_bytes_get_data(bytes, NULL), g_bytes_get_size(bytes));
        archive_entry_free(entry);
    }
    cr_assert_eq(archive_write_free(archive), ARCHIVE_OK);
    setlocale(LC_CTYPE, "C");
}

void write_folder(const char *path, const char *const *files) {
    for (; *files; files += 2) {
        g_autofree char *file = g_build_filename(path, files[0], NULL), *folder = g_path_get_dirname(file);
        g_autoptr(GBytes) bytes = contents_of(files[1]);
        g_mkdir_with_parents(folder, 0755);
        if (g_str_has_prefix(files[1], "->"))
            cr_assert_eq(symlink(files[1] + 2, file), 0);
        else if (!g_str_has_suffix(file, "/"))
            cr_assert(g_file_set_contents(file, g_bytes_get_data(bytes, NULL),
                                          (gssize)g_bytes_get_size(bytes), NULL));
    }
}

static char *table_of(const cJSON *plan) {
    static const char *const statuses[] = {
        [SOURCE_MISSING] = "missing", [SOURCE_UNSUITABLE] = "review", [SOURCE_UNREADABLE] = "error"};
    GString *table = g_string_new(NULL);
    const cJSON *result;
    cJSON_ArrayForEach(result, cJSON_GetObjectItem(plan, "results")) {
        const cJSON *problem = cJSON_GetObjectItem(result, "problem");
        g_string_append_printf(table, "%s %s: ", json_text_at(result, "student"),
                               json_text_at(result, "exercise"));
        if (problem)
            g_string_append_printf(table, "(%s) %s\n", statuses[json_int_at(problem, "code")],
                                   json_text_at(problem, "message"));
        else
            g_string_append_printf(table, "%s\n",
                                   json_text_at(cJSON_GetObjectItem(result, "submission"), "graded_file"));
    }
    return g_string_free(table, FALSE);
}

Planned plan_for(const char *download, Asked asked) {
    Course *course = course_read(asked.course ? asked.course : IN_PROJECT("assignments.json"),
                                 IN_PROJECT("exercises"), NULL);
    cr_assert_not_null(course);
    g_autoptr(GPtrArray) exercises = g_ptr_array_new();
    g_auto(GStrv) ids = g_strsplit(asked.exercises ? asked.exercises : "", ",", 0);
    for (char **id = ids; *id; id++)
        g_ptr_array_add(exercises, course_find(course, *id, NULL));
    if (asked.roster)
        write_file("roster.csv", asked.roster);
    if (asked.late_policy)
        write_file("late.json", g_strdelimit(g_strdup(asked.late_policy), "'", '"'));
    IntakeRequest request = {{download, "out", course, NULL, 2},
                             exercises,
                             asked.roster ? "roster.csv" : NULL,
                             asked.late_policy ? "late.json" : NULL,
                             asked.updates ? results_index_as_written("out", NULL) : NULL};
    GError *error = NULL;
    g_autoptr(Intake) intake = intake_read(&request, &error);
    cJSON *plan = intake ? intake_plan(intake, 1, &error) : NULL;
    if (plan && !intake_apply_late_policy(intake, plan, &error))
        plan = NULL;
    return (Planned){plan, error ? error->message : "", table_of(plan)};
}

char *json_at(const cJSON *document, const char *path) {
    g_auto(GStrv) steps = g_strsplit(path, ".", 0);
    for (char **step = steps; *step; step++)
        document = cJSON_IsArray(document)
                       ? cJSON_GetArrayItem(document, (int)g_ascii_strtoll(*step, NULL, 10))
                       : cJSON_GetObjectItem(document, *step);
    return document ? g_strdelimit(cJSON_PrintUnformatted(document), "\"", '\'') : "";
}

char *copied(Planned planned, int index, const char *name) {
    const cJSON *result = cJSON_GetArrayItem(cJSON_GetObjectItem(planned.plan, "results"), index);
    g_auto(GStrv) parts =
        g_strsplit(json_text_at(cJSON_GetObjectItem(result, "submission"), "source"), "/", 3);
    g_autofree char *path = g_build_filename("out", parts[0], parts[1], name, NULL);
    return read_file(path);
}

cJSON *checked_scores(void) {
    char *text = read_file("out/scores.json");
    cr_assert(matches_schema("scores", text) && matches_schema("result", text), "%s", text);
    return cJSON_Parse(text);
}
