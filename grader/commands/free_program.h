/* A program with no exercise, as `run` and `trace` take it from the command line. */
#pragma once

#include "grader/commands/command.h"
#include "grader/commands/run_inputs.h"
#include "grader/judge/result/result.h"
#include "grader/judge/result/result_json.h"

typedef struct {
    SourceSet *source;
    GStrv flags;
    RunInputs inputs;
    BuildRequest request; /* these two borrow the rest */
    RunOptions options;
} FreeProgram;

/* `limits` and `save_folder` may be NULL. Release `program` even after a failure. */
bool free_program_gather(const Options *options, const char *limits, const char *save_folder,
                         FreeProgram *program, GError **error);
void free_program_clear(FreeProgram *program);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(FreeProgram, free_program_clear)

/* Has a worker come to an outcome, and returns it as a result. The caller deletes that. */
cJSON *free_program_judge(Outcome *(*judge)(const Submission *submission, void *data), void *data,
                          const SourceSet *source, const ResultContext *context);

/* Prints why the result is not graded, and returns the exit code. */
int free_program_fail(const Result *result);
