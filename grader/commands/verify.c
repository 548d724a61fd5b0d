/* cudagrade verify [EXERCISE...] */
#include "grader/commands/command.h"

#include "grader/commands/author/change.h"
#include "grader/commands/author/expectations.h"
#include "grader/commands/author/proofs.h"
#include "grader/judge/inferred/replay/oracle_audit.h"
#include "grader/judge/result/result_json.h"
#include "grader/judge/workers.h"
#include "grader/text/terminal.h"
#include <string.h>

#include "harness/findings/progress.h"

typedef struct {
    const Machine *machine;
    uint64_t seed;
    GArray *proofs;
    GPtrArray *results; /* cJSON *, by proof */
    guint shown;
    unsigned failures;
    bool uses_cache, undecided;
} Verification;

static const Proof *proof_at(const Verification *verification, unsigned number) {
    return &g_array_index(verification->proofs, Proof, number);
}

static ResultContext context_of(const Verification *verification, unsigned number) {
    const Proof *proof = proof_at(verification, number);
    return (ResultContext){proof->exercise, proof->path, verification->machine, verification->seed};
}

static cJSON *grade_proof(void *data, unsigned number, const char *scratch) {
    ResultContext context = context_of(data, number);
    g_autoptr(GError) error = NULL;
    g_autoptr(SourceSet) source = proof_read(proof_at(data, number), &error);
    if (!source)
        return result_of_error(error, &context);
    Submission submission = {source, context.machine, scratch, number};
    g_autoptr(Outcome) outcome = judge_staff_program(&submission, context.exercise, context.seed);
    return result_to_json(outcome, &context);
}

static void show_failure(Verification *verification, const char *subject, const char *complaint) {
    terminal_print(terminal_on(stdout), RED, "  FAILED  ");
    terminal_print(terminal_on(stdout), PLAIN, "%s %s\n", subject, complaint);
    verification->failures++;
}

static void show_remark(const char *subject, const char *remark) {
    terminal_print(terminal_on(stdout), YELLOW, "  note    ");
    terminal_print(terminal_on(stdout), PLAIN, "%s %s\n", subject, remark);
}

static void show_staff_findings(const Result *result) {
    for (unsigned i = 0; i < result->staff_findings.count; i++) {
        const ResultFinding *finding = &result->staff_findings.items[i];
        const ResultRemark *remark = &finding->remark;
        g_autofree char *place = g_strdup_printf("%s:%d:", remark->at.file, remark->at.line),
                        *text = g_strdup_printf("%s in the staff's code, which costs students nothing: %s",
                                                finding->id, remark->message);
        show_remark(place, text);
    }
}

static void show_proof(Verification *verification, const Proof *proof, const cJSON *json) {
    g_autoptr(Result) result = result_parse(json);
    static const char *const kinds[] = {[PROOF_REFERENCE] = "reference",
                                        [PROOF_STARTER] = "starter",
                                        [PROOF_RIGHT] = "right",
                                        [PROOF_WRONG] = "wrong"};
    Terminal terminal = terminal_on(stdout);
    if (proof == proof_at(verification, 0) || proof[-1].exercise != proof->exercise)
        terminal_print(terminal, BOLD, "%s\n", proof->exercise->id);
    g_autofree char *complaint = proof_judge(proof, result), *found = expectations_list_findings(result);
    verification->undecided |= result->status == OUTCOME_ERROR;
    if (proof->kind == PROOF_REFERENCE)
        show_staff_findings(result);
    if (complaint) {
        show_failure(verification, proof->path, complaint);
        return;
    }
    if (proof_awaits_gpu(result)) {
        show_remark(basename(proof->path),
                    "is as it should be so far, but only a GPU can verify its points for speed");
        return;
    }
    terminal_print(terminal, GREEN, "  ok      ");
    terminal_print(terminal, PLAIN, "%-9s %3d  %s%s%s\n", kinds[proof->kind], result->score,
                   basename(proof->path), proof->kind == PROOF_WRONG ? ": " : "",
                   proof->kind == PROOF_WRONG ? found : "");
}

/* Results come in any order, and are shown in the course's. */
static void keep_result(void *data, unsigned number, cJSON *result, const GError *error) {
    Verification *verification = data;
    GPtrArray *results = verification->results;
    ResultContext context = context_of(verification, number);
    results->pdata[number] = result ? result : result_of_error(error, &context);
    for (; verification->shown < results->len && results->pdata[verification->shown]; verification->shown++)
        show_proof(verification, proof_at(verification, verification->shown),
                   results->pdata[verification->shown]);
    fflush(stdout);
}

/* A change that does not apply is the author's to mend, and no fault of the machine. */
static void drop_unusable_changes(Verification *verification, guint first) {
    for (guint i = first; i < verification->proofs->len;) {
        const Proof *proof = proof_at(verification, i);
        g_autoptr(GError) error = NULL;
        if (g_str_has_suffix(proof->path, CHANGE_ENDING))
            source_set_free(proof_read(proof, &error));
        if (!error) {
            i++;
            continue;
        }
        g_autofree char *subject = g_strconcat(proof->path, ":", NULL);
        show_failure(verification, subject, error->message);
        g_array_remove_index(verification->proofs, i);
    }
}

static void prepare_exercise(Verification *verification, Exercise *exercise) {
    g_autoptr(GError) error = NULL;
    g_autofree char *subject = g_strconcat(exercise->id, ":", NULL);
    g_autoptr(GPtrArray) remarks = g_ptr_array_new_with_free_func(g_free);
    guint first = verification->proofs->len;
    if (!command_prepare(exercise, verification->machine, verification->seed, verification->uses_cache,
                         &error) ||
        (!exercise->is_declared && !oracle_audit_strictly(exercise, verification->seed, &error)) ||
        !proofs_collect(verification->proofs, exercise, remarks, &error))
        show_failure(verification, subject, error->message);
    for (guint i = 0; i < remarks->len && !error; i++)
        show_remark(subject, remarks->pdata[i]);
    drop_unusable_changes(verification, first);
}

static int verify_course(const Options *options, Course *course, const Machine *machine) {
    g_autoptr(GArray) proofs = proofs_new();
    g_autoptr(GPtrArray) results = g_ptr_array_new_with_free_func((GDestroyNotify)cJSON_Delete);
    Verification verification = {.machine = machine,
                                 .seed = options->seed,
                                 .uses_cache = !options->no_cache,
                                 .proofs = proofs,
                                 .results = results};
    unsigned exercises = 0;
    for (unsigned i = 0; i < course->exercise_count; i++) {
        if (*options->operands &&
            !g_strv_contains((const char *const *)options->operands, course->exercises[i].id))
            continue;
        prepare_exercise(&verification, &course->exercises[i]);
        exercises++;
    }
    g_ptr_array_set_size(results, (int)proofs->len);
    workers_run(&(Workload){.work = grade_proof,
                            .done = keep_result,
                            .context = &verification,
                            .job_count = proofs->len,
                            .at_once = options->jobs});
    if (verification.failures == 0)
        terminal_print(terminal_on(stdout), GREEN, "Verified %u exercise%s, with %u programs\n", exercises,
                       plural(exercises), proofs->len);
    else
        terminal_print(terminal_on(stdout), RED, "Not verified: %u failure%s\n", verification.failures,
                       plural(verification.failures));
    return verification.undecided ? EXIT_UNDECIDED : verification.failures > 0 ? EXIT_POINTS_LOST : EXIT_OK;
}

static int verify(const Options *given) {
    /* As for `author`: an instructor in a course folder means that course. */
    Options options = *given;
    if (!options.assignments && g_file_test(COURSE_FILE_NAME, G_FILE_TEST_EXISTS))
        options.assignments = COURSE_FILE_NAME;
    g_autoptr(GError) error = NULL;
    g_autoptr(Course) course = command_open_course(&options, &error);
    for (char **id = options.operands; *id && !error; id++)
        course_find(course, *id, &error);
    g_auto(Machine) machine = {.toolchain = error ? NULL : command_find_toolchain(&error)};
    if (!machine.toolchain || !command_choose_device(&options, &machine, options.jobs, &error))
        return command_fail(error);
    terminal_print(terminal_on(stdout), PLAIN, "Verifying %s\n",
                   options.assignments ? options.assignments : "the built-in course");
    progress_start();
    int code = verify_course(&options, course, &machine);
    progress_stop();
    return code;
}

const Command command_verify = {.name = "verify",
                                .operands = "[EXERCISE...]",
                                .summary = "Prove a course with its right and wrong solutions",
                                .run = verify,
                                .most_operands = UINT_MAX,
                                .takes = TAKES_COURSE | TAKES_DEVICE | TAKES_SEED | TAKES_JOBS};
