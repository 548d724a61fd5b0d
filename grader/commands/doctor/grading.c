#include "grader/commands/doctor/grading.h"

#include <string.h>

#include "grader/commands/doctor/sample.h"
#include "grader/course/oracle_loader.h"
#include "grader/judge/echoes.h"
#include "grader/judge/running.h"
#include "harness/findings/error.h"

static void blame_first_finding(const Findings *findings, const char *otherwise, GError **error) {
    error_machine(error, "a correct program is found faulty: %.300s",
                  findings_count(findings) > 0 ? findings_at(findings, 0)->message : otherwise);
}

static void run_sample(const Program *program, const Exercise *exercise, GError **error) {
    Run *run = running_start(program, &(RunOptions){.limits = exercise->run_limits});
    g_autoptr(Findings) findings = echoes_drop(run, NULL);
    if (run->error)
        g_propagate_error(error, g_error_copy(run->error));
    else if (findings_count(findings) > 0 || strcmp(run->output[STREAM_OUT]->str, SAMPLE_RIGHT "\n") != 0)
        blame_first_finding(
            findings, run->output[run->output[STREAM_OUT]->len > 0 ? STREAM_OUT : STREAM_ERR]->str, error);
    run_free(run);
}

/* Under the exercise's limits. */
static void try_sample(const Toolchain *toolchain, const Exercise *exercise, const char *scratch,
                       GError **error) {
    SourceSet *source = source_set_from_text(SAMPLE_NAME, sample_source);
    Findings *findings = findings_new();
    SandboxLayers layers;
    Program *program = program_build(
        &(BuildRequest){
            .source = source, .toolchain = toolchain, .scratch = scratch, .limits = exercise->build_limits},
        findings, &layers, error);
    if (program)
        run_sample(program, exercise, error);
    else if (!*error)
        blame_first_finding(findings, "it does not build", error);
    program_free(program);
    findings_free(findings);
    source_set_free(source);
}

/* By what the compilers say, in the C locale. */
static const char *diagnose_grading(const char *complaint) {
    static const char *const signs[][2] = {
        {"unsupported (GNU|clang) version", "unsupported-host-compiler"},
        {"exception specification is incompatible", "unsupported-c-library"},
        {"cannot find \\S*(libasan|-lasan)|libasan\\S*: cannot open", "no-address-sanitizer"},
        {"No space left on device|Disk quota exceeded", "no-temporary-space"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(signs); i++)
        if (g_regex_match_simple(signs[i][0], complaint, G_REGEX_RAW, 0))
            return signs[i][1];
    return "grading-broken";
}

cJSON *grading_check(const Toolchain *toolchain, const char *data_folder, const char *scratch) {
    g_autofree char *path = g_build_filename(data_folder, COURSE_FILE_NAME, NULL);
    g_autofree char *exercises = g_build_filename(data_folder, "exercises", NULL);
    g_autoptr(GError) error = NULL;
    Course *course = course_read(path, exercises, &error);
    /* The fast build can work where nvcc itself, which explains every compile error, does not. */
    Toolchain without_plan = *toolchain;
    without_plan.plan = NULL;
    if (course && (!exercise_has_oracle(course->exercises) ||
                   oracle_load(course->exercises, toolchain, exercises, &error)))
        try_sample(&without_plan, course->exercises, scratch, &error);
    course_free(course);
    return error ? check_diagnosed("grading", diagnose_grading(error->message), "%s", error->message)
                 : check_passed("grading", "a small program builds and runs right under the checkers");
}
