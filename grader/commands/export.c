/* cudagrade export FORMAT RESULTS... */
#include "grader/commands/command.h"

#include <errno.h>
#include <string.h>

#include "grader/class/batch/work.h"
#include "grader/class/update/replaced.h"
#include "grader/commands/assignment_options.h"
#include "grader/output/destination.h"
#include "grader/output/export/warnings.h"
#include "grader/output/inputs.h"
#include "grader/output/saving.h"
#include "grader/text/terminal.h"
#include "harness/findings/error.h"

typedef struct {
    char *out, *exercise, *student, *points, *column, *user_id;
    gboolean zero_missing, automatic_only;
} ExportOptions;

static const OwnOption own_options[] = {
    {"out", "PATH", "The file, or a folder for a file a student (default: standard output)",
     offsetof(ExportOptions, out)},
    {"exercise", "ID,...", "The exercises that make the assignment (default: all)",
     offsetof(ExportOptions, exercise)},
    {"student", "WHO", "Only this student, by id, login, email or name", offsetof(ExportOptions, student)},
    {"points", "N", "Scale to this maximum (default: the gradebook's)", offsetof(ExportOptions, points)},
    {"column", "TITLE", "The assignment in the LMS's gradebook", offsetof(ExportOptions, column)},
    {"user-id", "ID", "The student's id, for lti", offsetof(ExportOptions, user_id)},
    {"zero-missing", NULL, "Give 0 to those who handed in nothing", offsetof(ExportOptions, zero_missing)},
    {"automatic-only", NULL, "Leave out the criteria that a person marks",
     offsetof(ExportOptions, automatic_only)},
    {0},
};

static const Format *find_format(const char *name, GError **error) {
    g_autoptr(GString) names = g_string_new(NULL);
    for (const Format *format = export_formats; format->name; format++) {
        if (g_ascii_strcasecmp(format->name, name) == 0)
            return format;
        g_string_append_printf(names, "%s%s", names->len ? ", " : "", format->name);
    }
    error_usage(error, "there is no format \"%s\"; the formats are %s", name, names->str);
    return NULL;
}

static bool prepare_book(Gradebook *book, const Format *format, const Options *options, GError **error) {
    const ExportOptions *own = options->own;
    if (!assignment_option_points(own->points, &book->points, error))
        return false;
    for (char **path = options->operands + 1; *path; path++)
        if (!gradebook_read(book, *path, error))
            return false;
    if (book->records->len == 0)
        return error_usage(error, "%s holds no results", options->operands[1]);
    if (own->exercise ? !gradebook_keep_exercises(book, own->exercise, error)
                      : format->totals && !gradebook_check_exercises_belong_together(book, error))
        return false;
    if (own->student && !gradebook_keep_student(book, own->student, error))
        return false;
    if (own->automatic_only && !gradebook_keep_automatic(book, error))
        return false;
    if (own->user_id && book->records->len > 1)
        return error_usage(error, "--user-id is one student's; choose that student with --student");
    if (format->totals || own->exercise || own->points || !book->is_class)
        gradebook_make_assignment(book);
    return true;
}

static bool write_one_file(Export *export, const Format *format, const char *path, GError **error) {
    if (!path && strcmp(format->extension, "zip") == 0)
        return error_usage(error, "`export %s` needs --out FILE.zip", format->name);
    g_autoptr(GString) content = g_string_new(NULL);
    if ((format->write_class && !format->write_class(export, content, error)) ||
        (format->write_student &&
         !format->write_student(export, export->book->records->pdata[0], content, error)))
        return false;
    export->students_written += format->write_student && content->len > 0;
    if (export->students_written == 0)
        return true;
    if (path)
        return output_save(path, content, error);
    if (fputs(content->str, stdout) >= 0 && fflush(stdout) == 0)
        return true;
    error_machine(error, "cannot write the output: %s", g_strerror(errno));
    clearerr(stdout);
    return false;
}

static bool write_file_for_each(Export *export, const Format *format, const char *folder, GError **error) {
    const GPtrArray *records = export->book->records;
    if (!folder)
        return error_usage(error, "`export %s` writes a file for each student; give --out DIR%s",
                           format->name, format->write_student ? ", or --student WHO" : "");
    if (format->write_folder)
        return format->write_folder(export, folder, error);
    for (guint i = 0; i < records->len; i++) {
        g_autoptr(GString) content = g_string_new(NULL);
        g_autofree char *stem = record_file_stem(records->pdata[i]);
        g_autofree char *path = g_strdup_printf("%s/%s.%s", folder, stem, format->extension);
        if (!format->write_student(export, records->pdata[i], content, error) ||
            (content->len > 0 && !output_save(path, content, error)))
            return false;
        /* An earlier export's grade must not be sent again. */
        if (content->len == 0)
            remove(path);
        export->students_written += content->len > 0;
    }
    return true;
}

static void note_state_of(char *const *folders, GPtrArray *notices) {
    for (; *folders; folders++) {
        replaced_add_reminders(*folders, notices);
        g_autoptr(ClassPlan) plan = work_read_plan(*folders);
        if (plan)
            g_ptr_array_add(
                notices,
                g_strdup_printf("the last `grade` into %s has not finished, so these scores may be old",
                                *folders));
    }
}

static void report(const Export *export, const Format *format, const char *out) {
    const Gradebook *book = export->book;
    Terminal terminal = terminal_on(stderr);
    for (guint i = 0; i < export->notices->len; i++)
        terminal_print(terminal, YELLOW, "%s\n", (char *)export->notices->pdata[i]);
    if (!book->is_class || export->students_written == 0)
        return;
    terminal_print(terminal, PLAIN, "Wrote %u of %u student%s", export->students_written, book->records->len,
                   plural(book->records->len));
    if (out)
        terminal_print(terminal, PLAIN, " to %s", out);
    for (guint i = 0; format->totals && i < book->exercises->len; i++)
        terminal_print(terminal, PLAIN, "%s%s", i ? " + " : ": ", gradebook_exercise_at(book, i)->id);
    if (format->totals)
        terminal_print(terminal, PLAIN, ", out of %g", gradebook_maximum(book));
    if (export->column_filled)
        terminal_print(terminal, PLAIN, ", in the column \"%s\"", export->column_filled);
    terminal_print(terminal, PLAIN, "\n");
}

static int export_results(const Options *options) {
    const ExportOptions *own = options->own;
    g_autoptr(GError) error = NULL;
    g_autoptr(Gradebook) book = gradebook_new();
    const Format *format = find_format(options->operands[0], &error);
    if (own->out && !*own->out)
        return command_bad_usage("--out needs a path");
    if (!format || !prepare_book(book, format, options, &error) ||
        (own->out && !destination_check(own->out, options->operands + 1, book, &error)))
        return command_fail(error);

    g_autoptr(GPtrArray) notices = g_ptr_array_new_with_free_func(g_free);
    note_state_of(options->operands + 1, notices);
    Export export = {book, own->column, own->user_id, own->zero_missing, notices, 0, NULL};
    bool is_for_each = format->write_student ? book->is_class && !own->student : !format->write_class;
    if (!(is_for_each ? write_file_for_each : write_one_file)(&export, format, own->out, &error))
        return command_fail(error);
    export_add_warnings(&export, format);
    report(&export, format, own->out);
    return export.students_written > 0
               ? EXIT_OK
               : command_bad_usage("every student was left out, so nothing was written");
}

const Command command_export = {.name = "export",
                                .operands = "FORMAT RESULTS",
                                .summary = "Write grades, feedback or pages for an LMS",
                                .run = export_results,
                                .least_operands = 2,
                                .most_operands = UINT_MAX,
                                .own_options = own_options,
                                .own_size = sizeof(ExportOptions)};
