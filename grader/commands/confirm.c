/* cudagrade confirm RESULTS */
#include "grader/commands/command.h"

#include "grader/class/batch/work.h"
#include "grader/class/folder/class_results.h"
#include "grader/class/folder/directory.h"
#include "grader/class/folder/folder.h"
#include "grader/class/marks/confirmations.h"
#include "grader/output/pages/site.h"
#include "grader/text/terminal.h"

typedef struct {
    char *student, *exercise;
    gboolean all;
} ConfirmOptions;

static const OwnOption own_options[] = {
    {"student", "WHO", "Confirm this student's, by id, login, email or name",
     offsetof(ConfirmOptions, student)},
    {"exercise", "ID", "Confirm those for this exercise", offsetof(ConfirmOptions, exercise)},
    {"all", NULL, "Confirm every one (default: only list them)", offsetof(ConfirmOptions, all)},
    {0},
};

/* Prints every doubt, and returns the keys of those that are asked for. */
static GPtrArray *choose(const ClassResults *scores, const ConfirmOptions *own, const char *student) {
    GPtrArray *keys = g_ptr_array_new();
    unsigned count = 0;
    for (guint i = 0; i < scores->results->len; i++) {
        const Result *result = scores->results->pdata[i];
        bool is_asked = (own->all || student || own->exercise) &&
                        (!student || g_str_equal(student, result->student)) &&
                        (!own->exercise || g_str_equal(own->exercise, result->exercise));
        FOR_EACH(doubt, result->doubts) {
            bool confirms = is_asked && *doubt->key;
            terminal_print(terminal_on(stdout), confirms ? GREEN : YELLOW, "%s: ",
                           confirms      ? "confirmed"
                           : *doubt->key ? "to confirm"
                                         : "to change");
            terminal_print(terminal_on(stdout), PLAIN, "%s %s: %s\n", result->student, result->exercise,
                           doubt->message);
            if (confirms)
                g_ptr_array_add(keys, (void *)doubt->key);
        }
        count += result->doubts.count;
    }
    if (count == 0)
        terminal_print(terminal_on(stdout), PLAIN, "No override or mark needs attention\n");
    else if (keys->len == 0)
        terminal_print(terminal_on(stdout), PLAIN,
                       "Nothing was confirmed; --student WHO, --exercise ID or --all says which to keep\n");
    return keys;
}

static int confirm(const Options *options) {
    const ConfirmOptions *own = options->own;
    const char *folder = options->operands[0];
    g_autoptr(GError) error = NULL;
    g_autofree char *work = work_path(folder, NULL);
    if (g_file_test(work, G_FILE_TEST_IS_DIR) && work_lock(folder, (Shard){0}, NULL, &error) < 0)
        return command_fail(error);
    g_autoptr(ResultsIndex) index = results_index_open(folder, &error);
    if (!index)
        return command_fail(error);
    g_autoptr(ClassResults) scores = class_results_parse(index->scores);
    g_autoptr(Directory) directory = directory_new(scores->results);
    const char *student = own->student ? directory_find(directory, own->student, &error) : NULL;
    if (error)
        return command_fail(error);
    g_autoptr(GPtrArray) keys = choose(scores, own, student);
    if (keys->len > 0 && !(confirmations_add(folder, keys, &error) && site_write_results(folder, &error)))
        return command_fail(error);
    return EXIT_OK;
}

const Command command_confirm = {.name = "confirm",
                                 .operands = "RESULTS",
                                 .summary = "List the overrides and marks to check, or keep them",
                                 .run = confirm,
                                 .least_operands = 1,
                                 .most_operands = 1,
                                 .own_options = own_options,
                                 .own_size = sizeof(ConfirmOptions)};
