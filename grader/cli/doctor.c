/* cudagrade doctor */
#include "grader/cli/command.h"

#include "grader/doctor/doctor.h"

static int doctor(const Options *options) {
    g_autofree char *data_folder = command_data_path("");
    g_autoptr(cJSON) report = doctor_examine(data_folder);
    if (options->json) {
        g_autofree char *text = cJSON_Print(report);
        puts(text);
    } else {
        doctor_print(terminal_on(stdout), report);
    }
    return doctor_says_works(report, "grading") ? EXIT_OK : EXIT_UNDECIDED;
}

const Command command_doctor = {.name = "doctor",
                                .operands = "",
                                .summary = "Say whether this machine can grade, and run CUDA",
                                .run = doctor,
                                .least_operands = 0,
                                .most_operands = 0,
                                .takes = TAKES_JSON};
