#include "harness/build/plan.h"

#include <stdbool.h>
#include <string.h>

#define PREFIX "#$ "

static const char *const signs[STAGE_COUNT] = {
    [STAGE_HOST_PREPROCESS] = "-o \"" PLAN_STEM ".cpp4.ii\"",
    [STAGE_HOST_FRONT_END] = PREFIX "cudafe++ ",
    [STAGE_DEVICE_PREPROCESS] = "-o \"" PLAN_STEM ".cpp1.ii\"",
    [STAGE_DEVICE_COMPILE] = "-o \"" PLAN_STEM ".ptx\"",
    [STAGE_DEVICE_ASSEMBLE] = PREFIX "ptxas ",
    [STAGE_EMBED] = "--embedded-fatbin=\"" PLAN_STEM ".fatbin.c\"",
    [STAGE_HOST_COMPILE] = "-o \"" PLAN_STEM ".o\"",
    [STAGE_LINK] = "-Wl,--start-group",
};

/* line: "#$ " (NAME "=" VALUE | COMMAND) */
static bool read_line(Plan *plan, const char *line) {
    if (!g_str_has_prefix(line, PREFIX))
        return !*line;
    const char *text = line + strlen(PREFIX);
    size_t word = strcspn(text, "= ");
    if (text[word] == '=') {
        g_autofree char *name = g_strndup(text, word);
        plan->environment = g_environ_setenv(plan->environment, name, text + word + 1, TRUE);
        return true;
    }
    for (int stage = 0; stage < STAGE_COUNT; stage++)
        if (strstr(line, signs[stage]) && !plan->commands[stage]) {
            plan->commands[stage] = g_strdup(text);
            return true;
        }
    return false;
}

Plan *plan_read(const char *dry_run, GStrv environment) {
    Plan *plan = g_new0(Plan, 1);
    plan->environment = g_strdupv(environment);
    g_auto(GStrv) lines = g_strsplit(dry_run, "\n", 0);
    bool is_familiar = true;
    for (char **line = lines; *line; line++)
        is_familiar &= read_line(plan, *line);
    for (int stage = 0; stage < STAGE_COUNT; stage++)
        is_familiar &= plan->commands[stage] != NULL;
    if (is_familiar)
        return plan;
    plan_free(plan);
    return NULL;
}

void plan_free(Plan *plan) {
    if (!plan)
        return;
    for (int stage = 0; stage < STAGE_COUNT; stage++)
        g_free(plan->commands[stage]);
    g_strfreev(plan->environment);
    g_free(plan);
}
