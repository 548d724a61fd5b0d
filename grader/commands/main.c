/* Finds the command, and hands over to it. */
#include <errno.h>
#include <fcntl.h>
#include <locale.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "grader/commands/options.h"
#include "grader/text/spelling.h"

static const Command *const commands[] = {&command_check,  &command_grade,  &command_merge, &command_confirm,
                                          &command_export, &command_pack,   &command_run,   &command_trace,
                                          &command_serve,  &command_list,   &command_new,   &command_explain,
                                          &command_author, &command_verify, &command_doctor};

static void print_help(FILE *stream) {
    fputs("cudagrade grades beginners' CUDA programs. It needs no GPU.\n\n"
          "Usage: cudagrade COMMAND [OPTIONS]\n\n",
          stream);
    for (size_t i = 0; i < G_N_ELEMENTS(commands); i++)
        fprintf(stream, "  %-8s%-16s  %s\n", commands[i]->name, commands[i]->operands, commands[i]->summary);
    fputs("\n  cudagrade COMMAND --help  Show a command's options\n"
          "  cudagrade --version       Show the version\n\n"
          "`check` exits with 0 for full marks, 1 for points lost, 2 for bad usage,\n"
          "and 3 when it could not decide.\n",
          stream);
}

static int run_command(const Command *command, int argc, char **argv) {
    Options options;
    int code = options_parse(command, argc, argv, &options) ? command->run(&options) : EXIT_BAD_USAGE;
    options_clear(command, &options);
    return code;
}

static int dispatch(int argc, char **argv) {
    if (argc < 2) {
        print_help(stderr);
        return EXIT_BAD_USAGE;
    }
    if (argc == 3 && strcmp(argv[1], "help") == 0)
        return dispatch(3, (char *[]){argv[0], argv[2], "--help", NULL});
    if (g_strv_contains((const char *[]){"--help", "-h", "help", NULL}, argv[1])) {
        print_help(stdout);
        return EXIT_OK;
    }
    if (strcmp(argv[1], "--version") == 0) {
        puts("cudagrade " CUDAGRADE_VERSION);
        return EXIT_OK;
    }
    const char *names[G_N_ELEMENTS(commands) + 1] = {NULL};
    for (size_t i = 0; i < G_N_ELEMENTS(commands); i++) {
        if (strcmp(commands[i]->name, argv[1]) == 0)
            return run_command(commands[i], argc - 1, argv + 1);
        names[i] = commands[i]->name;
    }
    return command_bad_usage("there is no command \"%s\"; did you mean \"%s\"? See `cudagrade --help`",
                             argv[1], spelling_nearest(argv[1], names));
}

int main(int argc, char **argv) {
    /* Were one of the first three descriptors closed, some pipe of ours would take its place. */
    int spare;
    while ((spare = open("/dev/null", O_RDWR)) >= 0 && spare <= STDERR_FILENO)
        continue;
    close(spare);
    signal(SIGCHLD, SIG_DFL); /* if inherited as ignored, no child could be waited for */
    setlocale(LC_CTYPE, "");
    int code = dispatch(argc, argv);
    if (fflush(stdout) == 0 && !ferror(stdout))
        return code;
    fprintf(stderr, "cudagrade: cannot write the output: %s\n", g_strerror(errno));
    return EXIT_UNDECIDED;
}
