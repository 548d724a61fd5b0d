/* One case, ready to be put to a program: what it is started with, and what must come out. */
#pragma once

#include "grader/judge/declared/function_data.h"

typedef struct {
    const Exercise *exercise;
    const Case *of;
    GBytes *input;
    GHashTable *files;
    FunctionData *function; /* NULL for a program */
    GBytes *right_output;   /* a program's: its `like` or, once that has run, the reference's; or NULL */
    GArray *times;          /* see text_output_find_times(); may be NULL */
    const GpuPool *pool;    /* for launches that are too large to simulate; may be NULL */
} Task;

/* On failure, returns NULL with an ERROR_MACHINE for the author. */
Task *task_new(const Exercise *exercise, const Case *c, uint64_t seed, GError **error);
void task_free(Task *task);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Task, task_free)

/* They borrow from the task. */
RunOptions task_run_options(const Task *task, const char *scratch);

/* Of its files and its stdin. */
uint64_t task_input_bytes(const Task *task);

/* The limit for a further run that may never end, where the ordinary one made so many calls. */
static inline uint64_t task_room_for_calls(uint64_t calls) {
    return 2 * calls + 100;
}

/* Runs it again under `options` that may keep a loop from ending, so it gets little more room than the calls
 * and steps of its ordinary run. Sets `error` only for a fault of the machine. The caller frees the run. */
Run *task_run_disturbed(const Program *program, RunOptions options, uint64_t calls, uint64_t kernel_steps,
                        GError **error);

/* The file or the stdout that a program's case is about; NULL if it wrote no such file. The caller unrefs it.
 */
GBytes *task_output_of(const Task *task, const Run *run);

Comparison task_compare(const Task *task, const Run *run);
