#include "grader/class/batch/slurm.h"

#include <string.h>

#include "grader/class/batch/work.h"
#include "grader/text/shell_words.h"
#include "harness/build/toolchain.h"
#include "harness/findings/error.h"

/* `ending` is shell text. Slurm may not confine a job to its cores, so cudagrade is told how many it has. */
static bool write_script(const char *path, char *command, char *const *arguments, const char *ending,
                         GError **error) {
    g_autofree char *here = g_get_current_dir(), *program = g_file_read_link("/proc/self/exe", error);
    if (!program)
        return false;
    g_autoptr(GString) script = g_string_new("#!/bin/sh\ncd");
    shell_append_word(script, here);
    g_string_append(script, " || exit\nexec");
    shell_append_words(script, (char *[]){program, command, NULL});
    g_string_append_printf(script, " --jobs \"${SLURM_CPUS_PER_TASK:-1}\"%s", ending);
    shell_append_words(script, arguments);
    g_string_append_c(script, '\n');
    return g_file_set_contents(path, script->str, -1, error);
}

/* Runs in the logs' folder, whose path could hold a % that Slurm would expand in --output. Returns the job's
 * id. Under --wait, sbatch exits as the job did, so a failure may still come with an id. */
static char *sbatch(const SlurmRequest *request, const char *logs, const char *const *own, bool *job_failed,
                    GError **error) {
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    for (const char *const *word =
             (const char *[]){"sbatch", "--parsable", "--open-mode=append", "--job-name=cudagrade", NULL};
         *word; word++)
        g_strv_builder_add(builder, *word);
    for (char *const *word = request->sbatch_options; *word; word++)
        g_strv_builder_add(builder, *word);
    for (; *own; own++)
        g_strv_builder_add(builder, *own);
    g_auto(GStrv) argv = g_strv_builder_end(builder);
    g_autofree char *out = NULL, *err = NULL;
    int status;
    if (!g_spawn_sync(logs, argv, NULL, G_SPAWN_SEARCH_PATH | SPAWN_FLAGS_FOR_TOOLS, NULL, NULL, &out, &err,
                      &status, error)) {
        g_prefix_error(error, "--slurm needs Slurm's sbatch: ");
        return NULL;
    }
    /* The last line is ID or ID;CLUSTER. A site's wrapper may print others. */
    const char *line = strrchr(g_strstrip(out), '\n') ? strrchr(out, '\n') + 1 : out;
    *job_failed = status != 0;
    if (g_regex_match_simple("^\\d+(;|$)", line, G_REGEX_RAW, 0))
        return g_strndup(line, strspn(line, "0123456789"));
    error_machine(error, "sbatch gave no job id: %s", g_strdelimit(g_strstrip(*err ? err : out), "\n", ' '));
    return NULL;
}

bool slurm_submit(const SlurmRequest *request, SlurmJobs *jobs, GError **error) {
    g_autofree char *logs = work_path(request->folder, "slurm");
    g_autofree char *shard = g_build_filename(logs, "shard.sh", NULL),
                    *merge = g_build_filename(logs, "merge.sh", NULL);
    g_autofree char *share = g_strdup_printf(" --shard \"$SLURM_ARRAY_TASK_ID/%u\"", request->shard_count);
    g_autofree char *array = g_strdup_printf("--array=1-%u", request->shard_count);
    g_autofree char *folder = g_canonicalize_filename(request->folder, NULL);
    bool shard_failed; /* the merge makes up for it */
    g_mkdir_with_parents(logs, 0777);
    if (!write_script(shard, "grade", request->grade_arguments, share, error) ||
        !write_script(merge, "merge", (char *[]){folder, NULL}, "", error) ||
        !(jobs->array =
              sbatch(request, logs, (const char *[]){array, "--output=shard-%A_%a.log", "shard.sh", NULL},
                     &shard_failed, error)))
        return false;
    /* With afterok, one failed shard would leave the merge pending for ever. */
    g_autofree char *dependency = g_strconcat("--dependency=afterany:", jobs->array, NULL);
    jobs->merge =
        sbatch(request, logs, (const char *[]){dependency, "--output=merge-%j.log", "merge.sh", NULL},
               &jobs->merge_failed, error);
    if (!jobs->merge)
        g_prefix_error(
            error,
            "the shards are queued as job %s, but run `cudagrade merge` yourself after them: ", jobs->array);
    return jobs->merge != NULL;
}

void slurm_jobs_clear(SlurmJobs *jobs) {
    g_free(jobs->array);
    g_free(jobs->merge);
}
