#include "grader/commands/options.h"

#include <string.h>

#include "harness/build/user_flags.h"

enum { DEFAULT_SEED = 1, MAX_JOBS = 256 };

static bool check_values(const Command *command, Options *options, const char *seed, const char *jobs) {
    uint64_t job_count = MIN(g_get_num_processors(), MAX_JOBS);
    /* Up to 15 digits survive any JSON reader. */
    if (!command_read_number("--seed", seed, 0, 999999999999999, &options->seed) ||
        !command_read_number("--jobs", jobs, 1, MAX_JOBS, &job_count))
        return false;
    options->jobs = (unsigned)job_count;
    options->seed_was_given = seed != NULL;
    guint count = g_strv_length(options->operands);
    if (options->device && !g_strv_contains((const char *[]){"auto", "cpu", "gpu", NULL}, options->device))
        command_bad_usage("--device takes auto, cpu or gpu, not \"%s\"", options->device);
    else if (options->format && !g_strv_contains((const char *[]){"text", "gcc", NULL}, options->format))
        command_bad_usage("--format takes text or gcc, not \"%s\"", options->format);
    else if (options->format && options->json)
        command_bad_usage("give --json or --format, but not both");
    else if (count < command->least_operands || count > command->most_operands)
        command_bad_usage("usage: cudagrade %s %s", command->name, command->operands);
    else
        return true;
    return false;
}

static bool is_option(const char *word, const char *name) {
    return g_str_has_prefix(word, "--") && strlen(name) == strcspn(word + 2, "=") &&
           g_str_has_prefix(word + 2, name);
}

/* How many words make up one of our own options, or 0 if this is none. */
static int own_word_count(const char *word, const Command *command, const GOptionEntry *entries) {
    int with_value = strchr(word, '=') ? 1 : 2;
    for (const OwnOption *own = command->own_options; own && own->name; own++)
        if (is_option(word, own->name))
            return own->placeholder ? with_value : 1;
    for (; entries->long_name; entries++)
        if (is_option(word, entries->long_name))
            return entries->arg == G_OPTION_ARG_NONE ? 1 : with_value;
    return word[0] != '-' || g_regex_match_simple("^-(?:[h?]?$|-help)", word, G_REGEX_RAW, 0);
}

/* Takes nvcc's flags out of the command line, since they follow other rules than ours. */
static GStrv take_compiler_flags(const Command *command, const GOptionEntry *entries, int *argc,
                                 char **argv) {
    g_autoptr(GStrvBuilder) flags = g_strv_builder_new();
    int kept = 1;
    for (int i = 1; i < *argc;) {
        int own = own_word_count(argv[i], command, entries);
        int theirs =
            own ? 0 : user_flags_word_count((char *[]){argv[i], i + 1 < *argc ? argv[i + 1] : NULL, NULL});
        bool is_ours = own || (!theirs && g_str_has_prefix(argv[i], "--"));
        for (int end = MIN(i + MAX(own + theirs, 1), *argc); i < end; i++)
            if (is_ours)
                argv[kept++] = argv[i];
            else
                g_strv_builder_add(flags, argv[i]);
    }
    *argc = kept;
    return g_strv_builder_end(flags);
}

static bool parse(const Command *command, int argc, char **argv, Options *options) {
    g_autofree char *seed = NULL, *jobs = NULL;
    const struct {
        unsigned group;
        GOptionEntry entry;
    } all[] = {
        {TAKES_JSON,
         {"json", 0, 0, G_OPTION_ARG_NONE, &options->json, "Print the result alone, as JSON", NULL}},
        {TAKES_FORMAT,
         {"format", 0, 0, G_OPTION_ARG_FILENAME, &options->format, "text (the default), or gcc for an editor",
          "FORMAT"}},
        {TAKES_JOBS,
         {"jobs", 0, 0, G_OPTION_ARG_FILENAME, &jobs, "Files at once (default: one for each core)", "N"}},
        {TAKES_COURSE,
         {"assignments", 0, 0, G_OPTION_ARG_FILENAME, &options->assignments,
          "A course file other than the built-in one", "FILE"}},
        {TAKES_SEED,
         {"seed", 0, 0, G_OPTION_ARG_FILENAME, &seed,
          "Chooses the trials' inputs (default: 1, or a results folder's last)", "N"}},
        {TAKES_DEVICE,
         {"device", 0, 0, G_OPTION_ARG_FILENAME, &options->device, "auto (the default), cpu or gpu",
          "DEVICE"}},
        {TAKES_DEVICE,
         {"cross-check", 0, 0, G_OPTION_ARG_NONE, &options->cross_check,
          "Also run it under compute-sanitizer; this opens the GPU to it", NULL}},
        {TAKES_DEVICE,
         {"no-cache", 0, 0, G_OPTION_ARG_NONE, &options->no_cache, "Reuse nothing from earlier runs", NULL}},
        {TAKES_PROGRAM,
         {"input", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &options->input_paths,
          "Let the program read a file or folder; may be repeated", "PATH"}},
        {UINT_MAX, {G_OPTION_REMAINING, 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &options->operands, NULL, NULL}},
    };
    GOptionEntry entries[G_N_ELEMENTS(all) + 1] = {0};
    for (size_t i = 0, count = 0; i < G_N_ELEMENTS(all); i++)
        if (all[i].group == UINT_MAX || (all[i].group & command->takes))
            entries[count++] = all[i].entry;
    for (GOptionEntry *entry = entries; command->unlisted && entry->long_name; entry++)
        if (g_strv_contains(command->unlisted, entry->long_name))
            entry->flags |= G_OPTION_FLAG_HIDDEN;

    g_autofree char *name = g_strconcat("cudagrade ", command->name, NULL);
    g_set_prgname(name);
    g_autoptr(GOptionContext) context = g_option_context_new(command->operands);
    g_option_context_set_summary(context, command->summary);
    for (const OwnOption *own = command->own_options; own && own->name; own++) {
        GOptionEntry entry = {own->name,
                              0,
                              0,
                              own->placeholder ? G_OPTION_ARG_FILENAME : G_OPTION_ARG_NONE,
                              (char *)options->own + own->offset,
                              own->description,
                              own->placeholder};
        g_option_context_add_main_entries(context, (GOptionEntry[]){entry, {0}}, NULL);
    }
    g_option_context_add_main_entries(context, entries, NULL);
    if (command->takes & TAKES_PROGRAM)
        options->compiler_flags = take_compiler_flags(command, entries, &argc, argv);
    g_autoptr(GError) error = NULL;
    if (!g_option_context_parse(context, &argc, &argv, &error)) {
        command_bad_usage("%s; see `%s --help`", error->message, name);
        return false;
    }
    if (!options->operands)
        options->operands = g_new0(char *, 1);
    return check_values(command, options, seed, jobs);
}

bool options_parse(const Command *command, int argc, char **argv, Options *options) {
    *options = (Options){.seed = DEFAULT_SEED, .own = g_malloc0(command->own_size)};
    for (int i = 1; i < argc && (command->takes & TAKES_PROGRAM); i++) {
        if (strcmp(argv[i], "--") == 0) {
            options->program_arguments = argv + i + 1;
            argc = i;
        }
    }
    return parse(command, argc, argv, options);
}

void options_clear(const Command *command, Options *options) {
    g_strfreev(options->operands);
    g_strfreev(options->compiler_flags);
    g_strfreev(options->input_paths);
    g_free(options->assignments);
    g_free(options->device);
    g_free(options->format);
    for (const OwnOption *own = command->own_options; own && own->name; own++)
        if (own->placeholder)
            g_free(G_STRUCT_MEMBER(char *, options->own, own->offset));
    g_free(options->own);
}
