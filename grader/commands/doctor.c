/* cudagrade doctor */
#include "grader/commands/command.h"

#include "grader/commands/doctor/doctor.h"
#include "grader/course/oracle_loader.h"
#include "harness/build/prepared.h"

typedef struct {
    gboolean prepare;
} DoctorOptions;

static const OwnOption own_options[] = {
    {"prepare", NULL, "Only prepare headers and oracles, as the build does, so that checks are quicker",
     offsetof(DoctorOptions, prepare)},
    {0},
};

static int prepare(const Options *options) {
    g_autoptr(GError) error = NULL;
    g_autoptr(Toolchain) toolchain = command_find_toolchain(&error);
    g_autoptr(Course) course = toolchain ? command_open_course(options, &error) : NULL;
    if (course && toolchain->plan && !prepared_is_current(toolchain))
        prepared_write(toolchain, &error);
    g_autofree char *include_folder = command_data_path("exercises");
    for (unsigned i = 0; course && !error && i < course->exercise_count; i++)
        if (exercise_has_oracle(&course->exercises[i]))
            oracle_prepare(&course->exercises[i], toolchain, include_folder, &error);
    return error ? command_fail(error) : EXIT_OK;
}

static int doctor(const Options *options) {
    if (((const DoctorOptions *)options->own)->prepare)
        return prepare(options);
    g_autofree char *data_folder = command_data_path("");
    g_autoptr(cJSON) report = doctor_examine(data_folder);
    if (options->json)
        command_print_json(report);
    else
        doctor_print(terminal_on(stdout), report);
    return doctor_says_works(report, "grading") ? EXIT_OK : EXIT_UNDECIDED;
}

const Command command_doctor = {.name = "doctor",
                                .operands = "",
                                .summary = "Say whether this machine can grade, and run CUDA",
                                .run = doctor,
                                .least_operands = 0,
                                .most_operands = 0,
                                .takes = TAKES_JSON,
                                .own_options = own_options,
                                .own_size = sizeof(DoctorOptions)};
