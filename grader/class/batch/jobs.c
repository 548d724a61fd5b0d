#include "grader/class/batch/jobs.h"

#include <string.h>

#include "grader/course/submission.h"
#include "grader/judge/cache/fingerprint.h"
#include "grader/judge/result/result_json.h"
#include "harness/findings/error.h"

typedef struct {
    Entry entry;
    char *fingerprint;
    char *key;            /* the same on every machine */
    unsigned users;       /* results whose latest attempt it is */
    bool is_new;          /* in this download, and not only in the folder that it updates */
    const char *saved_in; /* a results folder, or NULL */
    const cJSON *earlier; /* a brief in the last scores.json, or NULL */
} Job;

struct Jobs {
    const JobsRequest *request;
    GPtrArray *all;        /* Job *, in the same order for every shard */
    GHashTable *by_source; /* path within the results folder -> Job * */
    GHashTable *exercises; /* Exercise * -> its fingerprint */
};

static void job_free(void *data) {
    Job *job = data;
    g_free(job->entry.path);
    g_free(job->fingerprint);
    g_free(job->key);
    g_free(job);
}

static Job *add_job(Jobs *jobs, const char *exercise_id, const char *path, const char *setting,
                    GError **error) {
    Job *job = g_new0(Job, 1);
    g_ptr_array_add(jobs->all, job);
    g_hash_table_insert(jobs->by_source, g_strdup(path), job);
    job->entry.exercise = course_find(jobs->request->course, exercise_id, error);
    job->entry.path = g_build_filename(jobs->request->folders[0], path, NULL);
    SourceSet *source =
        job->entry.exercise ? submission_read_one(job->entry.exercise, job->entry.path, error) : NULL;
    if (!source)
        return NULL;
    const BatchOptions *batch = &jobs->request->batch;
    g_autofree char *options =
        g_strdup_printf("%" G_GUINT64_FORMAT " %d", batch->seed, batch->machine.cross_check);
    if (!g_hash_table_contains(jobs->exercises, job->entry.exercise))
        g_hash_table_insert(jobs->exercises, job->entry.exercise, fingerprint_exercise(job->entry.exercise));
    const char *exercise = g_hash_table_lookup(jobs->exercises, job->entry.exercise);
    job->fingerprint = fingerprint_submission(setting, exercise, source);
    job->key = fingerprint_submission(options, exercise, source);
    source_set_free(source);
    return job;
}

/* It belongs to the run that is being carried on, so even a timeout or a `needs-review` stands. */
static const char *find_saved(const JobsRequest *request, const Job *job) {
    for (char *const *folder = request->folders; *folder; folder++) {
        cJSON *result = work_read_result(*folder, job->key);
        bool on_gpu = strcmp(json_text_at(result, "device"), "gpu") == 0;
        bool stands =
            result && !result_has_status(result, OUTCOME_ERROR) &&
            (request->is_merge || strcmp(json_text_at(result, "fingerprint"), job->fingerprint) == 0) &&
            (on_gpu ? !request->batch.machine.cpu_by_choice : !request->needs_gpu);
        cJSON_Delete(result);
        if (stands)
            return *folder;
    }
    return NULL;
}

/* What is not sure to come out the same is graded again, unless the download does not hold it. */
static bool stands(const JobsRequest *request, const Job *job, const cJSON *brief) {
    return fingerprint_vouches_for(brief, &request->batch.machine) ||
           (!job->is_new && !result_has_status(brief, OUTCOME_ERROR));
}

static void find_earlier(const Jobs *jobs, GHashTable *by_fingerprint, const cJSON *brief) {
    Job *job = g_hash_table_lookup(by_fingerprint, json_text_at(brief, "fingerprint"));
    if (job && stands(jobs->request, job, brief))
        job->earlier = brief;
}

static void find_done(const Jobs *jobs) {
    const JobsRequest *request = jobs->request;
    g_autoptr(GHashTable) unsaved = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint i = 0; i < jobs->all->len; i++) {
        Job *job = jobs->all->pdata[i];
        job->saved_in = find_saved(request, job);
        if (!job->saved_in)
            g_hash_table_insert(unsaved, job->fingerprint, job);
    }
    const cJSON *results = request->earlier && !request->no_cache
                               ? cJSON_GetObjectItem(request->earlier->scores, "results")
                               : NULL;
    const cJSON *brief, *other;
    cJSON_ArrayForEach(brief, results) {
        find_earlier(jobs, unsaved, brief);
        cJSON_ArrayForEach(other, cJSON_GetObjectItem(brief, "other_attempts")) {
            find_earlier(jobs, unsaved, other);
        }
    }
}

/* The paths are hashes, so this also spreads the slow exercises over the shards. */
static int by_path(const void *a, const void *b) {
    return strcmp((*(Job *const *)a)->entry.path, (*(Job *const *)b)->entry.path);
}

static bool add_jobs_of(Jobs *jobs, const PlannedResult *result, const char *setting, GError **error) {
    for (unsigned i = 0; i < class_plan_count_compared(jobs->request->plan, result); i++) {
        const PlannedAttempt *attempt = planned_attempt(result, i);
        if (*attempt->problem || attempt->kept_result)
            continue;
        Job *job = g_hash_table_lookup(jobs->by_source, attempt->source);
        if (!job && !(job = add_job(jobs, result->exercise, attempt->source, setting, error)))
            return false;
        job->users += i == 0;
        job->is_new |= !attempt->is_stored;
    }
    return true;
}

Jobs *jobs_new(const JobsRequest *request, GError **error) {
    g_autoptr(Jobs) jobs = g_new(Jobs, 1);
    *jobs = (Jobs){request, g_ptr_array_new_with_free_func(job_free),
                   g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
                   g_hash_table_new_full(NULL, NULL, NULL, g_free)};
    g_autofree char *setting = fingerprint_setting(&request->batch.machine, request->batch.seed);
    for (guint i = 0; i < request->plan->results->len; i++)
        if (!add_jobs_of(jobs, request->plan->results->pdata[i], setting, error))
            return NULL;
    g_ptr_array_sort(jobs->all, by_path);
    find_done(jobs);
    return g_steal_pointer(&jobs);
}

void jobs_free(Jobs *jobs) {
    if (!jobs)
        return;
    g_ptr_array_unref(jobs->all);
    g_hash_table_unref(jobs->by_source);
    g_hash_table_unref(jobs->exercises);
    g_free(jobs);
}

static GPtrArray *jobs_of(const Jobs *jobs, Shard shard) {
    GPtrArray *share = g_ptr_array_new();
    for (guint i = shard.index ? shard.index - 1 : 0; i < jobs->all->len; i += MAX(shard.count, 1))
        g_ptr_array_add(share, jobs->all->pdata[i]);
    return share;
}

JobCounts jobs_count(const Jobs *jobs, Shard shard) {
    g_autoptr(GPtrArray) share = jobs_of(jobs, shard);
    JobCounts counts = {0};
    for (guint i = 0; i < share->len; i++) {
        const Job *job = share->pdata[i];
        counts.to_do += !job->saved_in && !job->earlier;
        counts.saved += job->saved_in != NULL;
        counts.unchanged += job->earlier ? job->users : 0;
        counts.outdated += job->earlier || job->is_new ? 0 : job->users;
    }
    return counts;
}

bool jobs_need(const Jobs *jobs, Shard shard, const Exercise *exercise) {
    g_autoptr(GPtrArray) share = jobs_of(jobs, shard);
    for (guint i = 0; i < share->len; i++) {
        const Job *job = share->pdata[i];
        if (job->entry.exercise == exercise && !job->saved_in && !job->earlier)
            return true;
    }
    return false;
}

typedef struct {
    const char *folder;
    GPtrArray *to_do;
    unsigned errors;
    GError *failure;
} Saver;

static bool save_result(void *data, unsigned number, cJSON *result) {
    Saver *saver = data;
    Job *job = saver->to_do->pdata[number];
    saver->errors += result_has_status(result, OUTCOME_ERROR);
    json_add_text(result, "fingerprint", job->fingerprint);
    if (!saver->failure && work_save_result(saver->folder, job->key, result, &saver->failure))
        job->saved_in = saver->folder;
    cJSON_Delete(result);
    return !saver->failure;
}

bool jobs_run(Jobs *jobs, Shard shard, unsigned *errors, GError **error) {
    g_autoptr(GPtrArray) share = jobs_of(jobs, shard), to_do = g_ptr_array_new();
    g_autofree Entry *entries = g_new(Entry, share->len);
    for (guint i = 0; i < share->len; i++) {
        Job *job = share->pdata[i];
        if (job->saved_in || job->earlier)
            continue;
        entries[to_do->len] = job->entry;
        g_ptr_array_add(to_do, job);
    }
    Saver saver = {jobs->request->folders[0], to_do, 0, NULL};
    batch_grade(entries, to_do->len, &jobs->request->batch, save_result, &saver);
    *errors = saver.errors;
    if (saver.failure)
        g_propagate_error(error, saver.failure);
    return !saver.failure;
}

static cJSON *ungraded(const Jobs *jobs, const PlannedResult *planned, int code, const char *reason,
                       GError **error) {
    const JobsRequest *request = jobs->request;
    const Exercise *exercise = course_find(request->course, planned->exercise, error);
    if (!exercise)
        return NULL;
    g_autoptr(GError) problem = g_error_new_literal(SOURCE_ERROR, code, reason);
    cJSON *result = result_of_error(
        problem, &(ResultContext){exercise, NULL, &request->batch.machine, request->batch.seed});
    cJSON_AddNullToObject(result, "fingerprint");
    return result;
}

/* Why a failed build may be down to the choice of files, or NULL. */
static char *doubt_about(const cJSON *result, const PlannedAttempt *attempt) {
    const cJSON *first = cJSON_GetArrayItem(cJSON_GetObjectItem(result, "findings"), 0);
    if (strcmp(json_text_at(first, "id"), finding_id_name(FINDING_COMPILE_ERROR)) != 0)
        return NULL;
    const char *message = json_text_at(first, "message"), *file = attempt->file,
               *companions = attempt->companions, *sealed = attempt->sealed;
    bool lacks_a_definition =
        strcasestr(message, "undefined reference") || strstr(message, "Unresolved extern");
    bool lacks_a_header = strstr(message, "No such file");
    if (*companions && lacks_a_definition)
        return g_strdup_printf(
            "%s does not link alone, and the rest of the program may be in %s; the build says: %s", file,
            companions, message);
    if (*sealed && (lacks_a_definition || lacks_a_header))
        return g_strdup_printf("%s does not build alone, and the rest may be in %s, which cannot be opened",
                               file, sealed);
    if (*attempt->misnamed)
        return g_strdup_printf(
            "%s was taken for the program, but may not be meant as one; the build says: %s",
            attempt->misnamed, message);
    return NULL;
}

cJSON *jobs_result(const Jobs *jobs, const PlannedResult *planned, const PlannedAttempt *attempt,
                   GError **error) {
    if (*attempt->problem)
        return ungraded(jobs, planned, attempt->problem_code, attempt->problem, error);
    if (attempt->kept_result)
        return cJSON_Duplicate(attempt->kept_result, true);
    const Job *job = g_hash_table_lookup(jobs->by_source, attempt->source);
    cJSON *result = job->saved_in ? work_read_result(job->saved_in, job->key)
                                  : results_index_whole(jobs->request->earlier, job->earlier);
    if (!result) {
        error_machine(error, "the saved result for %s is gone", job->entry.path);
        return NULL;
    }
    g_autofree char *doubt = doubt_about(result, attempt);
    if (!doubt)
        return result;
    cJSON_Delete(result);
    return ungraded(jobs, planned, SOURCE_UNSUITABLE, doubt, error);
}
