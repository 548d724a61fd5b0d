#include "grader/judge/declared/task.h"

#include <string.h>

#include "grader/course/function_driver.h"
#include "grader/course/staff_files.h"
#include "grader/judge/declared/text_output.h"
#include "grader/judge/running.h"
#include "harness/findings/error.h"

enum { SPARE_STEPS = 1000000 };

static bool load_program_case(Task *task, GError **error) {
    const Case *c = task->of;
    const char *folder = task->exercise->folder;
    for (char **path = c->files; *path; path++) {
        GBytes *bytes = staff_load(folder, *path, error);
        if (!bytes)
            return false;
        g_hash_table_insert(task->files, *path, bytes);
    }
    return (!c->input || (task->input = staff_load(folder, c->input, error))) &&
           (!c->expect.like || (task->right_output = staff_load(folder, c->expect.like, error)));
}

Task *task_new(const Exercise *exercise, const Case *c, uint64_t seed, GError **error) {
    g_autoptr(Task) task = g_new(Task, 1);
    *task =
        (Task){.exercise = exercise,
               .of = c,
               .files = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, (GDestroyNotify)g_bytes_unref)};
    if (!exercise->function)
        return load_program_case(task, error) ? g_steal_pointer(&task) : NULL;
    task->function = function_data_new(exercise, c, seed, error);
    if (!task->function)
        return NULL;
    g_hash_table_insert(task->files, FUNCTION_INPUT_FILE, function_data_input_file(task->function));
    return g_steal_pointer(&task);
}

void task_free(Task *task) {
    if (!task)
        return;
    g_bytes_unref(task->input);
    g_hash_table_unref(task->files);
    function_data_free(task->function);
    g_bytes_unref(task->right_output);
    g_clear_pointer(&task->times, g_array_unref);
    g_free(task);
}

uint64_t task_input_bytes(const Task *task) {
    uint64_t total = task->input ? g_bytes_get_size(task->input) : 0;
    GHashTableIter files;
    g_hash_table_iter_init(&files, task->files);
    for (void *bytes; g_hash_table_iter_next(&files, NULL, &bytes);)
        total += g_bytes_get_size(bytes);
    return total;
}

RunOptions task_run_options(const Task *task, const char *scratch) {
    RunOptions options = {
        .limits = task->exercise->run_limits,
        .invocation = {.arguments = task->of->arguments,
                       .input = task->input,
                       .files = task->files,
                       .output_file = task->function ? FUNCTION_OUTPUT_FILE : task->of->expect.file},
        .scratch = scratch,
        .pool = task->pool,
        .uncredited_libraries = task->exercise->uncredited_libraries,
        .tolerates_unset = true};
    /* What our own driver writes is not the student's. */
    if (task->function)
        options.limits.output_mb += (function_data_output_bytes(task->function) + MEBIBYTE - 1) / MEBIBYTE;
    return options;
}

Run *task_run_disturbed(const Program *program, RunOptions options, uint64_t calls, uint64_t kernel_steps,
                        GError **error) {
    options.limits.cuda_calls = task_room_for_calls(calls);
    options.limits.kernel_steps = 2 * kernel_steps + SPARE_STEPS;
    Run *run = running_start(program, &options);
    if (error_is_machines(run->error))
        *error = g_error_copy(run->error);
    return run;
}

GBytes *task_output_of(const Task *task, const Run *run) {
    if (task->of->expect.file)
        return run->output_file ? g_bytes_ref(run->output_file) : NULL;
    return g_bytes_new(run->output[STREAM_OUT]->str, run->output[STREAM_OUT]->len);
}

/* NULL if the text is blank. */
static char *last_line(const char *text, size_t length) {
    while (length > 0 && g_ascii_isspace(text[length - 1]))
        length--;
    const char *line_end = length ? memrchr(text, '\n', length) : NULL,
               *start = line_end ? line_end + 1 : text;
    return length ? comparison_quote(start, (size_t)(text + length - start)) : NULL;
}

static bool holds(const char *text, size_t length, const char *part) {
    return length > 0 && memmem(text, length, part, strlen(part));
}

static Comparison compare_output(const Task *task, const Run *run) {
    const Expectation *expect = &task->of->expect;
    if (task->function)
        return function_data_compare(task->function, run->output_file);
    g_autoptr(GBytes) output = task_output_of(task, run);
    if (!output)
        return comparison_wrong("the program writes no %s", expect->file);
    const char *name = expect->file ? expect->file : "the output";
    gsize size;
    const char *text = g_bytes_get_data(output, &size);
    const GString *errors = run->output[STREAM_ERR];
    if (expect->says && !holds(text, size, expect->says) &&
        (expect->file || !holds(errors->str, errors->len, expect->says))) {
        g_autofree char *last = last_line(text, size);
        last = last ? last : last_line(errors->str, errors->len);
        return comparison_differs(g_strdup_printf("the end of %s", name),
                                  g_strdup_printf("the words \"%s\"", expect->says),
                                  last ? g_strdup_printf("\"%s\"", last) : g_strdup("nothing"), 0, 1);
    }
    return task->right_output ? text_output_compare(expect, name, task->right_output, task->times, output)
                              : comparison_right();
}

static char *describe_failure(const Run *run) {
    g_autofree char *complaint = last_line(run->output[STREAM_ERR]->str, run->output[STREAM_ERR]->len);
    g_autofree char *ending = run->end == RUN_EXITED    ? g_strdup_printf("exits with status %d", run->status)
                              : run->end == RUN_ABORTED ? g_strdup("aborts")
                              : run->end == RUN_CUT_SHORT ? g_strdup("is stopped at a limit")
                                                          : g_strdup("crashes");
    return g_strdup_printf("the program %s%s%s", ending, complaint ? ", after saying: " : "",
                           complaint ? complaint : "");
}

Comparison task_compare(const Task *task, const Run *run) {
    Comparison comparison = compare_output(task, run);
    if (run->end == RUN_EXITED && run->status == 0)
        return comparison;
    g_autofree char *failure = describe_failure(run);
    /* A driver that finds a wrong answer says where, and then fails. */
    if (run->end != RUN_EXITED || !comparison.where) {
        comparison_clear(&comparison);
        return comparison_wrong("%s", failure);
    }
    g_autofree char *difference = comparison.reason;
    comparison.reason = g_strdup_printf("%s; %s", difference, failure);
    return comparison;
}
