#include "grader/course/course.h"

#include <string.h>

#include "grader/course/declared.h"
#include "grader/course/fields.h"
#include "grader/course/section.h"
#include "grader/text/json_fields.h"
#include "grader/text/spelling.h"
#include "harness/findings/error.h"

enum { FORMAT = 1, MAX_EXERCISES = 1000, MAX_TRIALS = 1000, MAX_WEEK = 99 };

/* key, field, greatest value */
#define LIMITS(X)                                                \
    X("compile_cpu_seconds", build_limits->cpu_seconds, 3600)    \
    X("compile_memory_mb", build_limits->memory_mb, 1 << 20)     \
    X("host_steps", run_limits->host_steps, 1000000000000)       \
    X("cpu_seconds", run_limits->cpu_seconds, 3600)              \
    X("memory_mb", run_limits->memory_mb, 1 << 20)               \
    X("device_memory_mb", run_limits->device_memory_mb, 1 << 16) \
    X("output_mb", run_limits->output_mb, 1024)                  \
    X("cuda_calls", run_limits->cuda_calls, 100000000)           \
    X("thread_steps", run_limits->thread_steps, 1000000000000)   \
    X("kernel_steps", run_limits->kernel_steps, 1000000000000)   \
    X("gpu_seconds", run_limits->gpu_seconds, 600)               \
    X("gpus", run_limits->gpus, RUN_MAX_GPUS)

#define KEY(key, field, most) key,
static const char *const limit_keys[] = {LIMITS(KEY) NULL};

static void read_trials(Trials *trials, Section section) {
    trials->random = (unsigned)json_integer(section_setting(section, "random"), 2, MAX_TRIALS);
    trials->edge = (unsigned)json_integer(section_setting(section, "edge"), 0, MAX_TRIALS);
    trials->failure_sites = (unsigned)json_integer(section_setting(section, "failure_sites"), 4, MAX_TRIALS);
    JsonField shapes = section_setting(section, "shapes");
    trials->shape_count = shapes.value ? (unsigned)json_length(shapes, 0, MAX_SHAPES) : 0;
    for (unsigned i = 0; i < trials->shape_count; i++) {
        JsonField shape = json_item(shapes, (int)i);
        json_length(shape, 2, 2);
        trials->shapes[i].blocks = (uint32_t)json_integer(json_item(shape, 0), 1, 65535);
        trials->shapes[i].threads = (uint32_t)json_integer(json_item(shape, 1), 1, 1024);
    }
}

static void read_limit(uint64_t *limit, JsonField field, int64_t most) {
    if (field.value || *limit == 0)
        *limit = (uint64_t)json_integer(field, 1, most);
}

/* One that already has a value may be absent. */
static void read_limits(BuildLimits *build_limits, RunLimits *run_limits, Section limits) {
#define READ(key, field, most) read_limit(&(field), section_setting(limits, key), most);
    LIMITS(READ)
}

static void read_libraries(Exercise *exercise, JsonField entry, JsonField defaults) {
    enum { FORBIDDEN, AUXILIARY, CREDITED };
#define X(id, spelling, name) spelling,
    const char *const *keys = (const char *const[]){LIBRARIES(X) NULL};
#undef X
    Section section = section_open(entry, defaults, "libraries", keys);
    for (Library library = 0; library < LIBRARY_COUNT; library++) {
        JsonField field = section_setting(section, keys[library]);
        int rule =
            field.value ? json_choice(field, JSON_KEYS("forbidden", "auxiliary", "credited")) : AUXILIARY;
        if (rule == CREDITED && !exercise->is_declared && library != LIBRARY_THRUST)
            json_complain(field, "can be \"credited\" only in an exercise with `cases`");
        exercise->forbidden_libraries |= rule == FORBIDDEN ? library_bit(library) : 0;
        exercise->uncredited_libraries |= rule == CREDITED ? 0 : library_bit(library);
    }
}

static void read_sections(Exercise *exercise, JsonField entry, JsonField defaults) {
    read_libraries(exercise, entry, defaults);
    read_trials(&exercise->trials, section_open(entry, defaults, "trials",
                                                JSON_KEYS("random", "edge", "failure_sites", "shapes")));
    read_limits(&exercise->build_limits, &exercise->run_limits,
                section_open(entry, defaults, "limits", limit_keys));
}

static void read_inferred(Exercise *exercise, JsonField entry, JsonField defaults) {
    fields_refuse(entry, JSON_KEYS("submit", "support", "flags", "function", "outputs"),
                  "needs the exercise to have `cases`");
    json_object_of(entry, JSON_KEYS("id", "title", "week", "size", "dimensions", "inputs", "output",
                                    "elementwise", "memory", "threads", "efficiency", "rubric", "trials",
                                    "limits", "libraries", "cases"));
    arrays_read(&exercise->arrays, entry);
    exercise->size = exercise->arrays.output.count;
    JsonField memory = json_member(entry, "memory"), threads = json_member(entry, "threads");
    exercise->elementwise = field_flag(entry, "elementwise");
    if (exercise->elementwise && !exercise->arrays.resizable)
        json_complain(json_member(entry, "elementwise"), "needs one-dimensional arrays, all of one size");
    exercise->needs_managed_memory = memory.value && json_choice(memory, JSON_KEYS("any", "managed"));
    if (threads.value)
        exercise->threads =
            json_choice(threads, JSON_KEYS("any", "several", "one-per-element", "fewer-than-elements"));
    rubric_read(&exercise->rubric, entry, defaults, -1);
    exercise->cases = g_new(Case, 1);
    exercise->cases[exercise->case_count++] =
        (Case){.id = exercise->id, .points = rubric_points_for(&exercise->rubric, CRITERION_RESULT)};
}

static void find_folder(Exercise *exercise, JsonField id, const char *course_path, const char *built_in) {
    g_autofree char *course_folder = g_path_get_dirname(course_path);
    g_autofree char *own = g_build_filename(course_folder, "exercises", exercise->id, NULL);
    g_autofree char *ours = g_build_filename(built_in, exercise->id, NULL), *real_ours = realpath(ours, NULL);
    exercise->folder = g_strdup(g_file_test(own, G_FILE_TEST_IS_DIR) ? own : ours);
    g_autofree char *real = realpath(exercise->folder, NULL);
    exercise->is_built_in = g_strcmp0(real, real_ours) == 0;
    /* An instructor who only resizes one of our exercises needs solutions of the new size. One who gives it
     * cases may have changed what a solution is. */
    g_autofree char *solutions = g_strdup_printf("%s/reference/%s.cu", course_folder, exercise->id),
                    *solution_folder = g_strndup(solutions, strlen(solutions) - strlen(".cu"));
    bool is_as_we_made_it = !exercise->is_declared || (g_str_equal(exercise->folder, own) &&
                                                       !g_file_test(solution_folder, G_FILE_TEST_EXISTS));
    exercise->is_reference_built_in =
        real && exercise->is_built_in && is_as_we_made_it && !g_file_test(solutions, G_FILE_TEST_EXISTS);
    exercise->reference_folder = exercise->is_reference_built_in
                                     ? g_canonicalize_filename("../../reference", real)
                                     : g_path_get_dirname(solutions);
    if (!g_file_test(exercise->folder, G_FILE_TEST_IS_DIR))
        json_complain(id, "has no folder: %s does not exist", own);
}

static void read_exercise(Exercise *exercise, JsonField entry, JsonField defaults, const char *path,
                          const char *built_in) {
    JsonField id = json_member(entry, "id");
    if (!cJSON_IsObject(entry.value))
        json_complain(entry, "must be an object");
    exercise->id = json_text(id, EXERCISE_ID_PATTERN, EXERCISE_ID_MEANING);
    exercise->entry = entry.value;
    exercise->defaults = defaults.value;
    exercise->is_declared = json_member(entry, "cases").value != NULL;
    exercise->submit = g_new0(char *, 2);
    exercise->submit[0] = g_strconcat(exercise->id, ".cu", NULL);
    if (!exercise->is_declared)
        read_inferred(exercise, entry, defaults);
    read_sections(exercise, entry, defaults);
    find_folder(exercise, id, path, built_in);
    if (exercise->is_declared)
        rubric_read(&exercise->rubric, entry, defaults, declared_read(exercise, entry));
    exercise->thresholds = thresholds_read(
        json_member(entry, "efficiency"), rubric_points_for(&exercise->rubric, CRITERION_EFFICIENCY),
        exercise->is_declared ? exercise->cases : NULL, exercise->case_count, exercise_has_oracle(exercise));
    JsonField week = json_member(entry, "week");
    exercise->week = week.value ? (unsigned)json_integer(week, 1, MAX_WEEK) : 0;
    exercise->title = json_text(json_member(entry, "title"), ".", "some text");
}

static void read_course(Course *course, JsonField top, const char *path, const char *built_in) {
    JsonField format = json_member(top, "format");
    double version = cJSON_GetNumberValue(format.value);
    if (version != FORMAT)
        json_complain(format,
                      version > FORMAT ? "is from a newer cudagrade; this one reads format %d"
                                       : "must be the number %d",
                      FORMAT);
    json_object_of(top, JSON_KEYS("format", "defaults", "exercises", "$schema"));
    JsonField defaults = json_member(top, "defaults"), exercises = json_member(top, "exercises");
    if (defaults.value)
        json_object_of(defaults, JSON_KEYS("rubric", "trials", "limits", "libraries"));
    course->exercise_count = (unsigned)json_length(exercises, 1, MAX_EXERCISES);
    course->exercises = g_new0(Exercise, course->exercise_count);
    for (unsigned i = 0; i < course->exercise_count && !*top.problem; i++) {
        JsonField entry = json_item(exercises, (int)i), id = json_member(entry, "id");
        Exercise *exercise = &course->exercises[i];
        read_exercise(exercise, entry, defaults, path, built_in);
        for (unsigned earlier = 0; earlier < i; earlier++)
            if (strcmp(course->exercises[earlier].id, exercise->id) == 0)
                json_complain(id, "repeats \"%s\"", exercise->id);
    }
}

Course *course_read(const char *path, const char *built_in_exercises, GError **error) {
    cJSON *document = json_read_document(path, error);
    return document ? course_of_document(document, path, built_in_exercises, error) : NULL;
}

Course *course_of_document(cJSON *document, const char *path, const char *built_in_exercises,
                           GError **error) {
    g_autofree char *problem = NULL;
    Course *course = g_new0(Course, 1);
    course->document = document;
    read_course(course, (JsonField){document, "", &problem}, path, built_in_exercises);
    if (!problem)
        return course;
    error_usage(error, "%s: %s", path, problem);
    course_free(course);
    return NULL;
}

static void exercise_clear(Exercise *exercise) {
    if (exercise->key)
        exercise->free_key(exercise->key);
    g_free(exercise->folder);
    g_free(exercise->reference_folder);
    g_strfreev(exercise->submit);
    g_strfreev(exercise->support);
    g_strfreev(exercise->flags);
    function_free(exercise->function);
    cases_free(exercise->cases, exercise->case_count);
    rubric_clear(&exercise->rubric);
}

void course_free(Course *course) {
    if (!course)
        return;
    for (unsigned i = 0; i < course->exercise_count; i++)
        exercise_clear(&course->exercises[i]);
    g_free(course->exercises);
    cJSON_Delete(course->document);
    g_free(course);
}

Exercise *course_find(const Course *course, const char *id, GError **error) {
    g_autofree const char **ids = g_new0(const char *, course->exercise_count + 1);
    for (unsigned i = 0; i < course->exercise_count; i++) {
        if (strcmp(course->exercises[i].id, id) == 0)
            return &course->exercises[i];
        ids[i] = course->exercises[i].id;
    }
    error_usage(error, "there is no exercise \"%s\"; did you mean \"%s\"? `cudagrade list` shows them all",
                id, spelling_nearest(id, ids));
    return NULL;
}

int exercise_max_score(const Exercise *exercise) {
    return rubric_total(&exercise->rubric);
}

static char *folder_or_file(const char *parent, const char *name) {
    g_autofree char *folder = g_build_filename(parent, name, NULL);
    return g_strconcat(folder, g_file_test(folder, G_FILE_TEST_IS_DIR) ? "" : ".cu", NULL);
}

char *exercise_reference_path(const Exercise *exercise) {
    return folder_or_file(exercise->reference_folder, exercise->id);
}

char *exercise_starter_path(const Exercise *exercise) {
    return folder_or_file(exercise->folder, "starter");
}

bool course_set_limits(const char *settings, BuildLimits *build_limits, RunLimits *run_limits,
                       GError **error) {
    g_auto(GStrv) items = g_strsplit(settings, ",", 0);
    cJSON *object = cJSON_CreateObject();
    for (char **item = items; *item; item++) {
        g_auto(GStrv) sides = g_strsplit(*item, "=", 2);
        cJSON *value = sides[0] && sides[1] ? cJSON_ParseWithOpts(sides[1], NULL, true) : NULL;
        cJSON_AddItemToObject(object, sides[0] ? g_strstrip(sides[0]) : "",
                              value ? value : cJSON_CreateNull());
    }
    g_autofree char *problem = NULL;
    JsonField field = {object, "", &problem};
    json_object_of(field, limit_keys);
    read_limits(build_limits, run_limits, (Section){field, field, field});
    cJSON_Delete(object);
    if (problem)
        error_usage(error, "--limits: %s", problem);
    return !problem;
}

void course_explain_step_limit(GError *error) {
    error_append(error, "; the instructor can raise `kernel_steps` under `limits` in the course file");
}
