/* cudagrade new EXERCISE [PATH] */
#include "grader/commands/command.h"

#include <errno.h>
#include <string.h>

#include "grader/course/handout.h"
#include "grader/text/shell_words.h"
#include "grader/text/terminal.h"
#include "harness/findings/error.h"

static bool write_new_file(const char *path, GBytes *bytes, GError **error) {
    FILE *file = fopen(path, "wx");
    gsize size;
    const void *data = g_bytes_get_data(bytes, &size);
    bool written = file && (size == 0 || fwrite(data, size, 1, file) == 1);
    if (file && fclose(file) == 0 && written)
        return true;
    error_usage(error, "cannot write %s: %s", path, g_strerror(errno));
    if (file)
        remove(path);
    return false;
}

/* Where the handout goes. */
typedef struct {
    const Exercise *exercise;
    char *folder;     /* stands for the one where all is laid; it is "" or ends with a slash */
    const char *file; /* the student's name for the one file to hand in, or NULL */
} Destination;

static void destination_clear(Destination *destination) {
    g_free(destination->folder);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Destination, destination_clear)

static Destination destination_of(const Exercise *exercise, const char *operand) {
    if (!operand)
        return (Destination){exercise, g_strdup(""), NULL};
    if (exercise->is_declared &&
        (exercise->submit[1] || g_str_has_suffix(operand, "/") || g_file_test(operand, G_FILE_TEST_IS_DIR)))
        return (Destination){exercise, g_build_filename(operand, "/", NULL), NULL};
    /* With another name, the file still needs the folders that the exercise puts it in. */
    const char *wanted = exercise->submit[0];
    g_autofree char *inner = g_strndup(wanted, basename(wanted) - wanted);
    char *folder = g_strndup(operand, basename(operand) - operand);
    if (g_str_has_suffix(folder, inner))
        folder[strlen(folder) - strlen(inner)] = '\0';
    return (Destination){exercise, folder, basename(operand)};
}

static bool is_handed_in(const Destination *destination, const char *laid) {
    return g_strv_contains((const char *const *)destination->exercise->submit, laid);
}

static char *path_for(const Destination *destination, const char *laid) {
    const char *name =
        destination->file && is_handed_in(destination, laid) ? destination->file : basename(laid);
    return g_strdup_printf("%s%.*s%s", destination->folder, (int)(basename(laid) - laid), laid, name);
}

/* So that a refusal leaves nothing half written. */
static bool check_room(const Destination *destination, const SourceSet *handout, GError **error) {
    for (guint i = 0; i < handout->files->len; i++) {
        const char *laid = source_set_at(handout, i)->path;
        g_autofree char *path = path_for(destination, laid);
        if (is_handed_in(destination, laid) && g_file_test(path, G_FILE_TEST_EXISTS))
            return error_usage(error,
                               "%s already exists, and is left as it is; name another %s after the exercise",
                               path, destination->exercise->submit[1] ? "folder" : "file");
    }
    return true;
}

/* Exercises may share a header or a driver, so one that is there already stays. */
static bool write_handout(const Destination *destination, const SourceSet *handout, GPtrArray *written,
                          GError **error) {
    for (guint i = 0; i < handout->files->len; i++) {
        const SourceFile *file = source_set_at(handout, i);
        g_autofree char *path = path_for(destination, file->path), *parent = g_path_get_dirname(path),
                        *present = NULL;
        gsize size;
        if (!is_handed_in(destination, file->path) && g_file_get_contents(path, &present, &size, NULL)) {
            g_autoptr(GBytes) bytes = g_bytes_new_static(present, size);
            if (destination->exercise->is_declared && !g_bytes_equal(bytes, file->bytes))
                terminal_print(terminal_on(stderr), YELLOW,
                               "cudagrade: %s is not the exercise's, but is left as it is\n", path);
            continue;
        }
        if (destination->exercise->is_declared || i > 0)
            g_mkdir_with_parents(parent, 0777);
        if (!write_new_file(path, file->bytes, error))
            return false;
        g_ptr_array_add(written, g_steal_pointer(&path));
    }
    return true;
}

static void print_written(const Exercise *exercise, const GPtrArray *written) {
    enum { MOST_NAMED = 6 };
    guint named = MIN(written->len, exercise->is_declared ? MOST_NAMED : 1);
    g_autoptr(GString) list = g_string_new(named ? NULL : "nothing");
    for (guint i = 0; i < named; i++)
        g_string_append_printf(list, "%s%s", i ? ", " : "", (char *)written->pdata[i]);
    if (exercise->is_declared && written->len > named)
        g_string_append_printf(list, " and %u more", written->len - named);
    g_autofree char *folder = realpath(exercise->folder, NULL);
    terminal_print(terminal_on(stdout), PLAIN, "Wrote %s. The task is in %s/README.md\n", list->str, folder);
}

/* The flags' paths start at the destination's folder. */
static void print_nvcc_line(const Destination *destination, const SourceSet *handout) {
    Destination inside = {destination->exercise, "", destination->file};
    g_autoptr(GString) line = g_string_new(NULL);
    for (char **flag = destination->exercise->flags; *flag; flag++)
        shell_append_word(line, *flag);
    for (guint i = 0; i < handout->files->len; i++) {
        g_autofree char *path = path_for(&inside, source_set_at(handout, i)->path);
        if (source_set_at(handout, i)->is_compiled)
            shell_append_word(line, path);
    }
    terminal_print(terminal_on(stdout), PLAIN, "To build it yourself%s%s: nvcc%s\n",
                   *destination->folder ? " in " : "", destination->folder, line->str);
}

static void print_next_steps(const Options *options, const Destination *destination,
                             const SourceSet *handout) {
    const Exercise *exercise = destination->exercise;
    g_autoptr(GString) files = g_string_new(NULL);
    bool is_whole = true;
    for (char **laid = exercise->submit; *laid; laid++) {
        g_autofree char *path = path_for(destination, *laid);
        shell_append_word(files, path);
        if (source_set_find(handout, *laid))
            continue;
        terminal_print(terminal_on(stdout), PLAIN, "There is no starter for %s; write it yourself.\n", path);
        is_whole = false;
    }
    if (exercise->is_declared && !exercise->function && is_whole)
        print_nvcc_line(destination, handout);
    g_autofree char *course = command_course_option(options);
    terminal_print(terminal_on(stdout), PLAIN, "To see how you are doing: cudagrade check %s%s%s\n",
                   exercise->id, files->str, course);
}

static int write_starter(const Options *options) {
    g_autoptr(GError) error = NULL;
    g_autoptr(Course) course = command_open_course(options, &error);
    const Exercise *exercise = command_find_exercise(options, course, options->operands[0], &error);
    g_autoptr(SourceSet) handout = exercise ? handout_read(exercise, &error) : NULL;
    if (!handout)
        return command_fail(error);
    g_auto(Destination) destination = destination_of(exercise, options->operands[1]);
    g_autoptr(GPtrArray) written = g_ptr_array_new_with_free_func(g_free);
    if (!check_room(&destination, handout, &error) || !write_handout(&destination, handout, written, &error))
        return command_fail(error);
    print_written(exercise, written);
    print_next_steps(options, &destination, handout);
    return EXIT_OK;
}

const Command command_new = {.name = "new",
                             .operands = "EXERCISE [PATH]",
                             .summary = "Write an exercise's starter, never over a file",
                             .run = write_starter,
                             .least_operands = 1,
                             .most_operands = 2,
                             .takes = TAKES_COURSE};
