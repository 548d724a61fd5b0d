/* cudagrade pack gradescope|student */
#include "grader/commands/command.h"

#include <string.h>

#include "grader/commands/assignment_options.h"
#include "grader/course/visible.h"
#include "grader/output/pack/pack.h"
#include "grader/output/pack/packed_exercise.h"
#include "grader/output/saving.h"
#include "grader/text/terminal.h"
#include "harness/findings/error.h"

typedef struct {
    char *out, *exercise, *points;
} PackOptions;

static const OwnOption own_options[] = {
    {"out", "FILE", "The zip (default: autograder.zip or cudagrade-kit.zip)", offsetof(PackOptions, out)},
    {"exercise", "ID,...", "The exercises to pack", offsetof(PackOptions, exercise)},
    {"points", "N", "Gradescope's autograder points (default: the exercises' own)",
     offsetof(PackOptions, points)},
    {0},
};

/* The build's data folder links into the source. */
static char *find_checkout(GError **error) {
    g_autofree char *link = command_data_path(COURSE_FILE_NAME), *course = realpath(link, NULL);
    g_autofree char *folder = g_path_get_dirname(course ? course : link);
    g_autofree char *sign = g_build_filename(folder, "harness", "CMakeLists.txt", NULL);
    if (g_file_test(sign, G_FILE_TEST_EXISTS))
        return g_steal_pointer(&folder);
    error_usage(error, "`pack` needs cudagrade's source; run it from its checkout or an installed tree");
    return NULL;
}

static bool prepare_for_kit(Exercise *exercise, uint64_t seed, GError **error) {
    if (!packed_exercise_needs_key(exercise))
        return true;
    g_autoptr(Toolchain) toolchain = command_find_toolchain(error);
    return toolchain && command_prepare(exercise, &(Machine){.toolchain = toolchain}, seed, true, error);
}

/* Drops the exercises that a kit could not grade. */
static bool prepare_kit(const PackRequest *request, GError **error) {
    for (guint i = 0; i < request->exercises->len;) {
        Exercise *exercise = request->exercises->pdata[i];
        if (!visible_admit(exercise, case_is_for_students)) {
            g_ptr_array_remove_index(request->exercises, i);
        } else if (prepare_for_kit(exercise, request->seed, error)) {
            i++;
        } else {
            return false;
        }
    }
    return request->exercises->len > 0 ||
           error_usage(error, "no exercise is left for the kit; make a case visible");
}

static void say_what_next(const PackRequest *request, const char *path, bool for_gradescope) {
    Terminal terminal = terminal_on(stdout);
    terminal_print(terminal, PLAIN, "Wrote %s with ", path);
    bool has_declared = false;
    int manual_points = 0;
    for (guint i = 0; i < request->exercises->len; i++) {
        const Exercise *exercise = request->exercises->pdata[i];
        terminal_print(terminal, PLAIN, "%s%s", i ? ", " : "", exercise->id);
        has_declared |= exercise->is_declared;
        for (unsigned j = 0; j < exercise->rubric.manual_count; j++)
            manual_points += exercise->rubric.manual[j].points;
    }
    terminal_print(terminal, PLAIN, "%s\n",
                   !has_declared    ? " and no solutions."
                   : for_gradescope ? ". It holds any references and hidden cases, so keep it from students."
                                    : " and no solutions or hidden cases.");
    if (for_gradescope)
        terminal_print(terminal, PLAIN, "On Gradescope, set Autograder Points to %g and upload it.\n",
                       request->points);
    if (for_gradescope && manual_points > 0)
        terminal_print(
            terminal, PLAIN,
            "It leaves out the %d points that a person marks; enable Manual Grading there for those.\n",
            manual_points);
}

static int pack(const Options *options) {
    const PackOptions *own = options->own;
    bool for_gradescope = strcmp(options->operands[0], "gradescope") == 0;
    if (!for_gradescope && strcmp(options->operands[0], "student") != 0)
        return command_bad_usage("`pack` makes gradescope or student, not \"%s\"", options->operands[0]);
    if (!for_gradescope && (own->points || options->seed_was_given))
        return command_bad_usage("--points and --seed are for `pack gradescope`");

    g_autoptr(GError) error = NULL;
    double points;
    if (!assignment_option_points(own->points, &points, &error))
        return command_fail(error);
    g_autofree char *checkout = find_checkout(&error);
    g_autoptr(Course) course = checkout ? command_open_course(options, &error) : NULL;
    g_autoptr(GPtrArray) exercises =
        course ? assignment_option_exercises(course, own->exercise, &error) : NULL;
    if (!exercises)
        return command_fail(error);
    for (unsigned i = 0; !own->exercise && i < course->exercise_count; i++)
        g_ptr_array_add(exercises, &course->exercises[i]);
    if (for_gradescope && !own->exercise && exercises->len > 1)
        return command_bad_usage("say which exercises make the assignment, as in --exercise %s",
                                 course->exercises[0].id);

    PackRequest request = {checkout, course, exercises, points, options->seed};
    for (guint i = 0; !own->points && i < exercises->len; i++)
        request.points += exercise_max_score(exercises->pdata[i]);
    const char *path = own->out ? own->out : for_gradescope ? "autograder.zip" : "cudagrade-kit.zip";
    g_autoptr(GString) zip = g_string_new(NULL);
    if ((!for_gradescope && !prepare_kit(&request, &error)) ||
        !(for_gradescope ? pack_gradescope : pack_student)(&request, zip, &error) ||
        !output_save(path, zip, &error))
        return command_fail(error);
    say_what_next(&request, path, for_gradescope);
    return EXIT_OK;
}

const Command command_pack = {.name = "pack",
                              .operands = "KIND",
                              .summary = "Write a zip: a gradescope autograder, or a student kit",
                              .run = pack,
                              .least_operands = 1,
                              .most_operands = 1,
                              .takes = TAKES_COURSE | TAKES_SEED,
                              .own_options = own_options,
                              .own_size = sizeof(PackOptions)};
