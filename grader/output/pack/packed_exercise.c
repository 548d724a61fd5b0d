#include "grader/output/pack/packed_exercise.h"

#include <string.h>

#include "grader/course/handout.h"
#include "grader/course/staff_files.h"
#include "grader/course/submission.h"
#include "grader/course/visible.h"
#include "grader/judge/declared/answer_key.h"
#include "grader/judge/declared/text_output.h"
#include "grader/text/json_values.h"
#include "harness/build/includes.h"
#include "harness/findings/error.h"

typedef struct {
    const Exercise *exercise;
    Audience audience;
    PackedExercise *packed;
    GError *failure; /* the first */
} Packing;

/* `inner` is a folder of the exercise's, or "". */
static void add_bytes(const Packing *packing, const char *inner, const char *path, GBytes *bytes) {
    g_hash_table_insert(packing->packed->files,
                        g_build_filename("exercises", packing->exercise->id, inner, path, NULL),
                        g_bytes_ref(bytes));
}

/* Accepts NULL. */
static void add_file(Packing *packing, const char *path) {
    g_autoptr(GBytes) bytes =
        path && !packing->failure ? staff_load(packing->exercise->folder, path, &packing->failure) : NULL;
    if (bytes)
        add_bytes(packing, "", path, bytes);
}

static void refuse_distant_headers(Packing *packing, const SourceFile *file) {
    g_autoptr(GArray) includes = includes_list(file->bytes);
    g_autofree char *folder = g_path_get_dirname(file->path);
    for (guint i = 0; i < includes->len && !packing->failure; i++) {
        const Include *include = &g_array_index(includes, Include, i);
        g_autofree char *path = includes_resolve(folder, include->name);
        if (!path && !include->is_bracketed && strcmp(include->name, "../oracle.h") != 0)
            error_usage(&packing->failure,
                        "%s includes a header from another folder; move it beside that file", file->origin);
    }
}

/* The file with the headers that it includes. */
static void add_source(Packing *packing, const char *name) {
    g_autofree char *path = g_build_filename(packing->exercise->folder, name, NULL);
    g_autoptr(SourceSet) source = packing->failure ? NULL : source_set_read(path, &packing->failure);
    for (guint i = 0; source && i < source->files->len; i++) {
        refuse_distant_headers(packing, source_set_at(source, i));
        add_bytes(packing, "", source_set_at(source, i)->path, source_set_at(source, i)->bytes);
    }
}

static void add_handout(Packing *packing) {
    g_autoptr(SourceSet) handout =
        packing->failure ? NULL : handout_read(packing->exercise, &packing->failure);
    for (guint i = 0; handout && i < handout->files->len; i++) {
        const SourceFile *file = source_set_at(handout, i);
        add_bytes(packing, file->is_staffs ? "" : "starter", file->path, file->bytes);
    }
    if (handout)
        visible_name_support(packing->packed->entry, handout);
}

static void add_reference(Packing *packing) {
    const Exercise *exercise = packing->exercise;
    g_autofree char *path = exercise_reference_path(exercise);
    if (packing->failure || !g_file_test(path, G_FILE_TEST_EXISTS))
        return;
    g_autoptr(SourceSet) reference = submission_read_one(exercise, path, &packing->failure);
    g_prefix_error(&packing->failure, "the reference %s cannot be used: ", path);
    for (guint i = 0; reference && i < reference->files->len; i++) {
        const SourceFile *file = source_set_at(reference, i);
        if (!file->is_staffs)
            g_hash_table_insert(packing->packed->files,
                                g_build_filename("reference", exercise->id, file->path, NULL),
                                g_bytes_ref(file->bytes));
    }
}

/* Writes into the case what only the reference could tell: its output, and which words of it are times. */
static void add_expected_output(const Packing *packing, const Task *task, cJSON *entry, int number) {
    const Expectation *own = &task->of->expect;
    if (!task->right_output)
        return;
    cJSON *expect = cJSON_HasObjectItem(entry, "expect") ? cJSON_GetObjectItem(entry, "expect")
                                                         : cJSON_AddObjectToObject(entry, "expect");
    if (!own->like) {
        g_autofree char *path = g_strdup_printf("cudagrade-expected/%d.out", number);
        add_bytes(packing, "", path, task->right_output);
        json_add_text(expect, "like", path);
    }
    g_autoptr(cJSON) words = cJSON_CreateArray();
    for (guint i = 0; task->times && i < task->times->len; i++)
        if (text_output_takes_any_number(own, task->times, i))
            cJSON_AddItemToArray(words, cJSON_CreateNumber(i + 1));
    if (words->child)
        json_set(expect, "any_words", g_steal_pointer(&words));
}

/* `number` is its place among those that are packed, from 1. */
static void add_case(Packing *packing, unsigned index, int number) {
    const Exercise *exercise = packing->exercise;
    const Case *c = &exercise->cases[index];
    cJSON *entry = cJSON_GetArrayItem(cJSON_GetObjectItem(packing->packed->entry, "cases"), number - 1);
    add_file(packing, c->input);
    add_file(packing, c->expect.like);
    for (char **path = c->files; path && *path; path++)
        add_file(packing, *path);
    if (cJSON_HasObjectItem(entry, "files"))
        json_set(entry, "files",
                 cJSON_CreateStringArray((const char *const *)c->files, (int)g_strv_length(c->files)));
    if (packing->audience != FOR_STUDENTS || !packed_exercise_needs_key(exercise))
        return;
    if (exercise->key->entries[index].is_too_large && case_expects_reference(c) && !packing->failure)
        error_usage(
            &packing->failure,
            "the case \"%s\" of %s is too large to run without a GPU; give it a `like`, or make it hidden",
            c->id, exercise->id);
    add_expected_output(packing, exercise->key->entries[index].task, entry, number);
}

static void add_declared(Packing *packing) {
    const Exercise *exercise = packing->exercise;
    bool is_whole = packing->audience == FOR_AUTOGRADER;
    add_handout(packing);
    if (!is_whole)
        visible_keep_cases(packing->packed->entry, exercise, case_is_for_students);
    int packed_count = 0;
    for (unsigned i = 0; i < exercise->case_count; i++)
        if (is_whole || case_is_for_students(&exercise->cases[i]))
            add_case(packing, i, ++packed_count);
    if (is_whole)
        add_reference(packing);
}

bool packed_exercise_needs_key(const Exercise *exercise) {
    for (const Case *c = exercise->cases;
         !exercise_has_oracle(exercise) && c < exercise->cases + exercise->case_count; c++)
        if (case_is_for_students(c) && (c->expect.like || case_expects_reference(c)))
            return true;
    return false;
}

PackedExercise *packed_exercise_new(const Exercise *exercise, Audience audience, GError **error) {
    g_autoptr(PackedExercise) packed = g_new(PackedExercise, 1);
    *packed = (PackedExercise){
        cJSON_Duplicate(exercise->entry, true),
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)g_bytes_unref)};
    Packing packing = {exercise, audience, packed, NULL};
    g_autofree char *task = g_build_filename(exercise->folder, "README.md", NULL);
    if (g_file_test(task, G_FILE_TEST_EXISTS))
        add_file(&packing, "README.md");
    if (exercise->is_declared)
        add_declared(&packing);
    else
        add_source(&packing, "starter.cu");
    if (exercise_has_oracle(exercise))
        add_source(&packing, "oracle.c");
    /* A course file is refused if an exercise has no folder, and a zip has none that is empty. */
    g_autoptr(GBytes) title = g_bytes_new(exercise->title, strlen(exercise->title));
    if (exercise->is_declared && !g_file_test(task, G_FILE_TEST_EXISTS))
        add_bytes(&packing, "", "README.md", title);
    if (packing.failure)
        g_propagate_error(error, packing.failure);
    return packing.failure ? NULL : g_steal_pointer(&packed);
}

void packed_exercise_free(PackedExercise *packed) {
    cJSON_Delete(packed->entry);
    g_hash_table_unref(packed->files);
    g_free(packed);
}
