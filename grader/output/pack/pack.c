#include "grader/output/pack/pack.h"

#include <string.h>

#include "grader/course/rules.h"
#include "grader/output/export/zip.h"
#include "grader/output/pack/editor_tasks.h"
#include "grader/output/pack/packed_exercise.h"
#include "harness/findings/error.h"

extern const char asset_setup_sh[], asset_run_autograder[], asset_student_kit_md[], asset_devcontainer_json[];

#define RULES_PATH "exercises/" RULES_FILE_NAME

/* What building and `explain` need. */
static const char *const program_paths[] = {
    "CMakeLists.txt", "LICENSE", "quickstart",         "harness",
    "grader",         "schemas", "exercises/oracle.h", "docs/findings"};

/* The part of the manual that is for students. */
static const char *const page_paths[] = {"docs/students.md",   "docs/run.md",         "docs/trace.md",
                                         "docs/editors.md",    "docs/scoring.md",     "docs/doctor.md",
                                         "docs/efficiency.md", "docs/course-file.md", NULL};

typedef struct {
    Zip *zip;
    const char *root; /* the folder in the zip that receives the program */
    Audience audience;
    GError *failure; /* the first */
} Packer;

static void add_bytes(const Packer *packer, const char *name, const char *bytes, size_t size) {
    g_autofree char *path = g_build_filename(packer->root, name, NULL);
    zip_add(packer->zip, path, bytes, size, size > 1 && memcmp(bytes, "#!", 2) == 0);
}

static void add_text(const Packer *packer, const char *name, const char *text) {
    add_bytes(packer, name, text, strlen(text));
}

static void add_file(Packer *packer, const char *name, const char *path) {
    g_autofree char *bytes = NULL;
    gsize size;
    if (!packer->failure && g_file_get_contents(path, &bytes, &size, &packer->failure))
        add_bytes(packer, name, bytes, size);
}

/* A stray .cu file might be a solution, and a link might lead to one. */
static void add_tree(Packer *packer, const char *checkout, const char *name) {
    g_autofree char *path = g_build_filename(checkout, name, NULL);
    g_autoptr(GDir) folder = g_dir_open(path, 0, NULL);
    if (!folder)
        add_file(packer, name, path);
    for (const char *entry; folder && (entry = g_dir_read_name(folder));) {
        g_autofree char *inner = g_build_filename(name, entry, NULL),
                        *full = g_build_filename(path, entry, NULL);
        if (entry[0] != '.' && !g_str_has_suffix(entry, ".cu") && !g_file_test(full, G_FILE_TEST_IS_SYMLINK))
            add_tree(packer, checkout, inner);
    }
}

static char *read_page(Packer *packer, const char *checkout, const char *name) {
    g_autofree char *path = g_build_filename(checkout, name, NULL);
    char *text;
    return !packer->failure && g_file_get_contents(path, &text, NULL, &packer->failure) ? text : g_strdup("");
}

static gboolean keep_link_if_packed(const GMatchInfo *link, GString *page, G_GNUC_UNUSED void *unused) {
    g_autofree char *target = g_match_info_fetch(link, 2), *path = g_canonicalize_filename(target, "/docs");
    bool is_packed = g_strv_contains(page_paths, path + 1) || g_str_equal(path + 1, RULES_PATH);
    g_autofree char *kept = g_match_info_fetch(link, is_packed ? 0 : 1);
    g_string_append(page, kept);
    return FALSE;
}

/* Of a link to anything else, only the words stay. */
static void add_pages(Packer *packer, const char *checkout) {
    g_autoptr(GRegex) link =
        g_regex_new("\\[([^][]+)\\]\\(([\\w./-]+\\.\\w+)(?:#[\\w-]*)?\\)", G_REGEX_RAW, 0, NULL);
    for (const char *const *name = page_paths; *name; name++) {
        g_autofree char *whole = read_page(packer, checkout, *name),
                        *page = g_regex_replace_eval(link, whole, -1, 0, 0, keep_link_if_packed, NULL, NULL);
        add_text(packer, *name, page);
    }
}

/* Their list of exercises is left out, unless the pack has every one of them. */
static void add_rules(Packer *packer, const PackRequest *request) {
    g_autofree char *page = read_page(packer, request->checkout, RULES_PATH),
                    *rules = rules_without_list(page);
    g_autoptr(GString) unpacked = g_string_new(page);
    for (guint i = 0; i < request->exercises->len; i++) {
        g_autofree char *link =
            g_strdup_printf("(%s/README.md)", ((const Exercise *)request->exercises->pdata[i])->id);
        g_string_replace(unpacked, link, "", 0);
    }
    add_text(packer, RULES_PATH, strstr(unpacked->str, "/README.md)") ? rules : page);
}

static void add_exercise(Packer *packer, const Exercise *exercise, cJSON *entries) {
    g_autoptr(PackedExercise) packed =
        packer->failure ? NULL : packed_exercise_new(exercise, packer->audience, &packer->failure);
    if (!packed)
        return;
    cJSON_AddItemToArray(entries, g_steal_pointer(&packed->entry));
    GHashTableIter next;
    void *path, *bytes;
    for (g_hash_table_iter_init(&next, packed->files); g_hash_table_iter_next(&next, &path, &bytes);)
        add_bytes(packer, path, g_bytes_get_data(bytes, NULL), g_bytes_get_size(bytes));
}

/* The chosen exercises become the copy's built-in course. */
static void add_course(Packer *packer, const PackRequest *request) {
    cJSON *course = cJSON_Duplicate(request->course->document, true), *entries = cJSON_CreateArray();
    for (guint i = 0; i < request->exercises->len; i++)
        add_exercise(packer, request->exercises->pdata[i], entries);
    cJSON_ReplaceItemInObject(course, "exercises", entries);
    cJSON_DeleteItemFromObject(course, "$schema");
    g_autofree char *text = cJSON_Print(course);
    cJSON_Delete(course);
    add_text(packer, COURSE_FILE_NAME, text);
    add_rules(packer, request);
}

static bool add_program_and_finish(Packer *packer, const PackRequest *request, GError **error) {
    for (size_t i = 0; i < G_N_ELEMENTS(program_paths); i++)
        add_tree(packer, request->checkout, program_paths[i]);
    add_pages(packer, request->checkout);
    add_course(packer, request);
    bool finished = zip_finish(packer->zip, packer->failure ? NULL : error);
    g_autoptr(GError) failure = packer->failure;
    return failure ? error_usage(error, "%s", failure->message) : finished;
}

static char *settings_for(const PackRequest *request) {
    g_autoptr(GString) ids = g_string_new(NULL);
    for (guint i = 0; i < request->exercises->len; i++) {
        const Exercise *exercise = request->exercises->pdata[i];
        g_string_append_printf(ids, "%s%s", i ? "," : "", exercise->id);
    }
    g_autofree char *quoted = g_shell_quote(ids->str);
    return g_strdup_printf("EXERCISES=%s\nPOINTS=%.10g\nSEED=%" G_GUINT64_FORMAT "\n", quoted,
                           request->points, request->seed);
}

bool pack_gradescope(const PackRequest *request, GString *out, GError **error) {
    Packer packer = {zip_new(out), "", FOR_AUTOGRADER, NULL};
    g_autofree char *settings = settings_for(request);
    add_text(&packer, "setup.sh", asset_setup_sh);
    add_text(&packer, "run_autograder", asset_run_autograder);
    add_text(&packer, "settings", settings);
    packer.root = "cudagrade";
    return add_program_and_finish(&packer, request, error);
}

bool pack_student(const PackRequest *request, GString *out, GError **error) {
    Packer packer = {zip_new(out), "cudagrade-kit", FOR_STUDENTS, NULL};
    g_autoptr(GString) readme = g_string_new(asset_student_kit_md);
    const Exercise *first = request->exercises->pdata[0];
    g_autofree char *files = g_strjoinv(" ", first->submit);
    g_string_replace(readme, "@EXERCISE@", first->id, 0);
    g_string_replace(readme, "@FILES@", files, 0);
    add_text(&packer, "README.md", readme->str);
    g_autofree char *tasks = editor_tasks_for(request->exercises);
    add_text(&packer, ".vscode/tasks.json", tasks);
    add_text(&packer, ".devcontainer/devcontainer.json", asset_devcontainer_json);
    return add_program_and_finish(&packer, request, error);
}
