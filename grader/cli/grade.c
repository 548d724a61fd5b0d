/* cudagrade grade FOLDER --out DIR */
#include "grader/cli/command.h"

#include <errno.h>
#include <unistd.h>

#include "grader/batch/batch.h"
#include "grader/report/result_json.h"
#include "grader/report/summary.h"
#include "harness/findings/error.h"

typedef struct {
    char *out;
    char *exercise;
    gboolean allow_unconfined;
} GradeOptions;

static const OwnOption own_options[] = {
    {"out", "DIR", "The folder for the results", offsetof(GradeOptions, out)},
    {"exercise", "ID", "Grade only this, and accept NAME.cu", offsetof(GradeOptions, exercise)},
    {"allow-unconfined", NULL, "Grade even if files cannot be protected",
     offsetof(GradeOptions, allow_unconfined)},
    {0},
};

static const GradeOptions *own(const Options *options) {
    return options->own;
}

G_DEFINE_AUTOPTR_CLEANUP_FUNC(Intake, intake_free)

static int complain_of_nothing(const Options *options, const Intake *intake) {
    const Ignored *first = intake->ignored->len > 0 ? &g_array_index(intake->ignored, Ignored, 0) : NULL;
    g_autofree char *example =
        first ? g_strdup_printf(" (%s: %s)", first->path, first->reason) : g_strdup("");
    return command_bad_usage("found nothing to grade in %s%s; it should hold NAME/EXERCISE.cu or, with "
                             "--exercise, NAME.cu",
                             options->operands[0], example);
}

/* Before any work is done. */
static bool can_write(const char *path, GError **error) {
    g_autofree char *trial = g_strconcat(path, ".XXXXXX", NULL);
    bool is_folder = g_file_test(path, G_FILE_TEST_IS_DIR);
    int fd = is_folder ? -1 : g_mkstemp(trial);
    if (fd < 0) {
        g_set_error(error, CUDAGRADE_ERROR, ERROR_USAGE, "cannot write %s: %s", path,
                    g_strerror(is_folder ? EISDIR : errno));
        return false;
    }
    close(fd);
    unlink(trial);
    return true;
}

static bool prepare_output(const char *folder, const char *scores_path, GError **error) {
    if (g_mkdir_with_parents(folder, 0777) == 0)
        return can_write(scores_path, error);
    g_set_error(error, CUDAGRADE_ERROR, ERROR_USAGE, "cannot make the output folder %s: %s", folder,
                g_strerror(errno));
    return false;
}

static bool prepare_machine(const Options *options, const Intake *intake, const Toolchain *toolchain,
                            GError **error) {
    SandboxLayers layers = 0;
    if (!program_probe_sandbox(toolchain, &layers, error))
        return false;
    if (!sandbox_confines_files(layers) && !own(options)->allow_unconfined) {
        g_set_error_literal(
            error, CUDAGRADE_ERROR, ERROR_MACHINE,
            "this machine has neither Landlock nor namespaces, so a submission could read and change "
            "your files; in a container that holds nothing else, add --allow-unconfined");
        return false;
    }
    for (guint i = 0; i < intake->entries->len; i++)
        if (!command_load_oracle(g_array_index(intake->entries, Entry, i).exercise, toolchain, error))
            return false;
    return true;
}

static void show_progress(unsigned done, unsigned total) {
    summary_show_progress(stderr, done, total);
}

static cJSON *grade_all(const Options *options, const Intake *intake, const Machine *machine,
                        const char *scores_path, unsigned *reused) {
    BatchOptions batch = {*machine, options->seed, options->jobs, show_progress};
    cJSON *scores = cJSON_CreateObject();
    cJSON_AddNumberToObject(scores, "format", RESULT_FORMAT);
    cJSON_AddItemToObject(
        scores, "results",
        batch_grade_class(intake->entries, &batch, options->no_cache ? NULL : scores_path, reused));
    cJSON *all_ignored = cJSON_AddArrayToObject(scores, "ignored");
    for (guint i = 0; i < intake->ignored->len; i++) {
        const Ignored *ignored = &g_array_index(intake->ignored, Ignored, i);
        cJSON *object = cJSON_CreateObject();
        json_add_text(object, "path", ignored->path);
        json_add_text(object, "reason", ignored->reason);
        cJSON_AddItemToArray(all_ignored, object);
    }
    return scores;
}

static bool has_errors(const cJSON *scores) {
    const cJSON *result;
    cJSON_ArrayForEach(result, cJSON_GetObjectItem(scores, "results")) {
        if (result_has_status(result, OUTCOME_ERROR))
            return true;
    }
    return false;
}

static int grade(const Options *options) {
    if (!own(options)->out || !*own(options)->out)
        return command_bad_usage("`grade` needs --out DIR, the folder for the results");
    g_autoptr(GError) error = NULL;
    g_autoptr(Course) course = command_open_course(options, &error);
    Exercise *only =
        course && own(options)->exercise ? course_find(course, own(options)->exercise, &error) : NULL;
    g_autoptr(Intake) intake =
        error ? NULL : intake_read(options->operands[0], course, only, own(options)->out, &error);
    if (!intake)
        return command_fail(error);
    if (intake->entries->len == 0)
        return complain_of_nothing(options, intake);

    g_autofree char *scores_path = g_build_filename(own(options)->out, "scores.json", NULL);
    g_auto(Machine) machine = {.toolchain = command_find_toolchain(&error)};
    if (!machine.toolchain || !prepare_machine(options, intake, machine.toolchain, &error) ||
        !prepare_output(own(options)->out, scores_path, &error) ||
        !command_choose_device(options, &machine, MIN(options->jobs, intake->entries->len), &error))
        return command_fail(error);

    unsigned reused;
    g_autoptr(cJSON) scores = grade_all(options, intake, &machine, scores_path, &reused);
    bool saved = json_save(scores, scores_path, &error);
    summary_print(terminal_on(stdout), scores);
    if (!saved)
        return command_fail(error);
    if (reused > 0)
        terminal_print(terminal_on(stdout), PLAIN,
                       "%u unchanged result%s kept from the last run; --no-cache grades all again\n", reused,
                       reused == 1 ? " was" : "s were");
    terminal_print(terminal_on(stdout), PLAIN, "Scores are in %s\n", scores_path);
    return has_errors(scores) ? EXIT_UNDECIDED : EXIT_OK;
}

const Command command_grade = {.name = "grade",
                               .operands = "FOLDER --out DIR",
                               .summary = "Grade a class, and write DIR/scores.json",
                               .run = grade,
                               .least_operands = 1,
                               .most_operands = 1,
                               .takes = TAKES_COURSE | TAKES_DEVICE | TAKES_SEED | TAKES_JOBS,
                               .own_options = own_options,
                               .own_size = sizeof(GradeOptions)};
