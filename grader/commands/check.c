/* cudagrade check EXERCISE PATH... */
#include "grader/commands/command.h"

#include "grader/class/batch/batch.h"
#include "grader/course/submission.h"
#include "grader/judge/cache/cache.h"
#include "grader/judge/result/result_json.h"
#include "grader/output/editor_format.h"
#include "grader/output/feedback.h"
#include "grader/output/feedback_measures.h"
#include "grader/output/pages/check_page.h"
#include "grader/output/saving.h"
#include "harness/findings/progress.h"

typedef struct {
    gboolean time;
    char *page;
} CheckOptions;

static const OwnOption own_options[] = {
    {"time", NULL, "Time the optimised kernel on the GPU", offsetof(CheckOptions, time)},
    {"page", "OUT.html", "Also write the feedback page", offsetof(CheckOptions, page)},
    {0},
};

static const CheckOptions *own(const Options *options) {
    return options->own;
}

/* Whatever reads the JSON gets a result even when nothing could be graded. */
static int give_up(const Options *options, const ResultContext *context, const GError *error) {
    g_autoptr(cJSON) result = result_of_error(error, context);
    if (options->json)
        command_print_json(result);
    return command_fail(error);
}

static void warn_if_unconfined(const Result *result) {
    SandboxLayers active = 0;
    FOR_EACH(layer, result->sandbox) {
        for (int i = 0; i < LAYER_COUNT; i++)
            active |= (unsigned)g_str_equal(*layer, sandbox_layer_name(i)) << i;
    }
    if (active && !sandbox_confines_files(active))
        fputs("cudagrade: this machine has neither Landlock nor namespaces, so the program could reach your "
              "files\n",
              stderr);
}

/* At the size at which the student's kernel was timed. A student's copy of the course has no reference. */
static void time_reference(cJSON *timing, Entry entry, BatchOptions options) {
    g_autofree char *path = entry.path = exercise_reference_path(entry.exercise);
    int elements = json_int_at(timing, "elements");
    if (elements == 0 || !g_file_test(path, G_FILE_TEST_EXISTS))
        return;
    entry.source = NULL;
    options.machine.cross_check = false;
    options.machine.timing = (size_t)elements == entry.exercise->size ? TIME_AS_LAUNCHED : TIME_AT_FULL_SIZE;
    g_autoptr(cJSON) result = batch_grade_one(&entry, &options);
    if (json_int_at(cJSON_GetObjectItem(result, "timing"), "elements") == elements)
        cJSON_AddItemToObject(timing, "reference", cJSON_DetachItemFromObject(result, "timing"));
}

/* Returns NULL with `error` set if nothing could be graded. */
static cJSON *recall_or_grade(const Options *options, Exercise *exercise, const SourceSet *source,
                              Machine *machine, GError **error) {
    Entry entry = {.exercise = exercise, .path = options->operands[1], .source = source};
    ResultContext context = {exercise, entry.path, machine, options->seed};
    /* Whoever asks for a measurement on the card wants a new one. */
    bool uses_cache = !options->no_cache && !options->cross_check && !own(options)->time;
    g_autoptr(Cache) cache = uses_cache ? cache_open(&context, source, options->device) : NULL;
    /* A card is slow to start, and what it graded stands without it, unless it is insisted on. */
    cJSON *result = g_strcmp0(options->device, "gpu") != 0 ? cache_recall(cache) : NULL;
    if (result && g_str_equal(json_text_at(result, "device"), "gpu"))
        return result;
    cJSON_Delete(result);
    if (!command_choose_device(options, machine, 1, error))
        return NULL;
    result = cache_recall(cache);
    if (result || !command_prepare(exercise, machine, options->seed, !options->no_cache, error))
        return result;

    BatchOptions batch = {*machine, options->seed, 1, NULL};
    result = batch_grade_one(&entry, &batch);
    cache_keep(cache, result);
    if (own(options)->time)
        time_reference(cJSON_GetObjectItem(result, "timing"), entry, batch);
    return result;
}

static bool save_page(const char *path, const cJSON *result, const Exercise *exercise,
                      const SourceSet *source, GError **error) {
    const SourceFile *first = source_set_at(source, 0);
    g_autofree char *origin = g_canonicalize_filename(first->origin, NULL);
    g_autofree char *folder = g_str_has_suffix(origin, first->name)
                                  ? g_strndup(origin, strlen(origin) - strlen(first->name))
                                  : g_path_get_dirname(origin);
    g_autoptr(GString) page = g_string_new(NULL);
    check_page_append(page, result, exercise->title, folder);
    return output_save(path, page, error);
}

static int check(const Options *options) {
    /* Were the name left out, the page would replace the student's source. */
    if (own(options)->page && !g_str_has_suffix(own(options)->page, ".html"))
        return command_bad_usage("--page takes a name that ends in .html, not \"%s\"", own(options)->page);
    g_autoptr(GError) error = NULL;
    g_autoptr(Course) course = command_open_course(options, &error);
    Exercise *exercise = command_find_exercise(options, course, options->operands[0], &error);
    if (!exercise)
        return command_fail(error);

    const char *path = options->operands[1];
    g_autoptr(SourceSet) source =
        submission_read(exercise, (const char *const *)&options->operands[1], &error);
    g_auto(Machine) machine = {.toolchain = source ? command_find_toolchain(&error) : NULL,
                               .timing = own(options)->time ? TIME_AT_FULL_SIZE : TIME_NOTHING};
    progress_start();
    g_autoptr(cJSON) result =
        machine.toolchain ? recall_or_grade(options, exercise, source, &machine, &error) : NULL;
    progress_stop();
    if (!result)
        return give_up(options, &(ResultContext){exercise, path, &machine, options->seed}, error);

    g_autofree char *trace_words = exercise->is_declared ? command_course_option(options) : g_strdup("");
    command_name_program(result, options, source, &options->operands[1], trace_words);
    g_autoptr(Result) parsed = result_parse(result);
    warn_if_unconfined(parsed);
    if (options->json) {
        command_print_json(result);
    } else {
        if (options_suit_editor(options))
            editor_format_print(stdout, parsed, source);
        else
            feedback_print_findings(terminal_on(stdout), parsed);
        feedback_print_score(terminal_on(stdout), parsed);
        feedback_print_manual(terminal_on(stdout), parsed);
        feedback_print_hardware(terminal_on(stdout), parsed);
    }
    if (own(options)->page && !save_page(own(options)->page, result, exercise, source, &error))
        return command_fail(error);
    if (parsed->status != OUTCOME_GRADED)
        return EXIT_UNDECIDED;
    return result_is_perfect(parsed) ? EXIT_OK : EXIT_POINTS_LOST;
}

const Command command_check = {.name = "check",
                               .operands = "EXERCISE PATH...",
                               .summary = "Grade your files, and explain each mistake",
                               .run = check,
                               .least_operands = 2,
                               .most_operands = UINT_MAX,
                               .takes = TAKES_COURSE | TAKES_DEVICE | TAKES_SEED | TAKES_JSON | TAKES_FORMAT,
                               .own_options = own_options,
                               .own_size = sizeof(CheckOptions)};
