/* What the commands share. */
#pragma once

#include "grader/judge/judge.h"
#include "grader/text/json_values.h"

typedef enum { EXIT_OK, EXIT_POINTS_LOST, EXIT_BAD_USAGE, EXIT_UNDECIDED } ExitCode;

/* What the command line said. */
typedef struct {
    char **operands;
    char **program_arguments; /* after "--" */
    char **compiler_flags;    /* nvcc's, unchecked */
    char **input_paths;
    char *assignments, *device, *format;
    uint64_t seed;
    bool seed_was_given;
    unsigned jobs;
    gboolean json, no_cache, cross_check;
    void *own; /* the command's own struct of options */
} Options;

static inline bool options_suit_editor(const Options *options) {
    return g_strcmp0(options->format, "gcc") == 0;
}

/* Groups of options that several commands take. */
enum {
    TAKES_COURSE = 1,
    TAKES_DEVICE = 2,
    TAKES_SEED = 4,
    TAKES_JSON = 8,
    TAKES_JOBS = 16,
    TAKES_PROGRAM = 32,
    TAKES_FORMAT = 64,
};

/* An option of one command. With a placeholder it fills a `char *` member; without one, a `gboolean`. */
typedef struct {
    const char *name, *placeholder, *description;
    size_t offset;
} OwnOption;

typedef struct {
    const char *name, *operands, *summary;
    int (*run)(const Options *options);
    unsigned least_operands, most_operands, takes;
    const OwnOption *own_options; /* ends with an empty one; may be NULL */
    size_t own_size;
    const char *const *unlisted; /* options in `takes` that --help leaves out; may be NULL */
} Command;

extern const Command command_check, command_grade, command_merge, command_confirm, command_export,
    command_pack, command_run, command_trace, command_list, command_new, command_explain, command_author,
    command_verify, command_doctor, command_serve;

/* Leaves `number` alone when `text` is NULL. Prints the complaint itself. */
bool command_read_number(const char *option, const char *text, uint64_t least, uint64_t most,
                         uint64_t *number);

/* Prints the error as one message, and returns the exit code for it. */
int command_fail(const GError *error);
int command_bad_usage(const char *format, ...) G_GNUC_PRINTF(1, 2);

void command_print_json(const cJSON *json);

/* Makes a result name the program as the command line did: in its `path`, and in its findings' `trace`
 * commands. `paths` are among the operands, and `own_words` go after them. */
void command_name_program(cJSON *result, const Options *options, const SourceSet *source, char *const *paths,
                          const char *own_words);

/* For a command line that we suggest: " --assignments FILE", or "". */
char *command_course_option(const Options *options);

/* A file or folder that comes with cudagrade. The caller frees the path. */
char *command_data_path(const char *name);

Course *command_open_course(const Options *options, GError **error);

/* A NULL course has none, and leaves its own error. */
Exercise *command_find_exercise(const Options *options, const Course *course, const char *id, GError **error);

Toolchain *command_find_toolchain(GError **error);

/* Gives the machine a GPU as the options ask, for `jobs` files at once. With --device auto it cannot fail,
 * and says so when it settles for the CPU. */
bool command_choose_device(const Options *options, Machine *machine, unsigned jobs, GError **error);
void command_release_machine(Machine *machine);

bool command_prepare(Exercise *exercise, const Machine *machine, uint64_t seed, bool uses_cache,
                     GError **error);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Machine, command_release_machine)
