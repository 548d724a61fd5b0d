/* Makes downloads, and shows what intake makes of them without grading anything. */
#pragma once

#include "grader/class/students/intake.h"
#include "tests/support/support.h"

/* `files` are pairs of a name and its contents. Contents "@PATH" are that file's, and "->TARGET" is a link.
 * The archive's ending chooses its format. */
void write_archive(const char *path, const char *const *files);
void write_folder(const char *path, const char *const *files);

typedef struct {
    const char *exercises, *roster, *late_policy;
    const char *course; /* its file; NULL for the built-in one */
    bool updates;       /* out/scores.json */
} Asked;

typedef struct {
    cJSON *plan;
    char *refusal; /* when there is no plan */
    char *table;   /* a line for each result: "student exercise: the graded file, or (status) reason" */
} Planned;

/* With out/ as the results folder. */
Planned plan_for(const char *download, Asked asked);

/* A value as JSON, with ' for ", by a path like "results.0.identity.name"; "" if it is absent. */
char *json_at(const cJSON *document, const char *path);

#define assert_json(document, path, expected) \
    cr_assert_str_eq(json_at(document, path), expected, "%s is %s", path, json_at(document, path))
#define assert_table(planned, expected) \
    cr_assert_str_eq((planned).table, expected, "\n%s%s", (planned).table, (planned).refusal)

/* A file in the copy of result `index`. */
char *copied(Planned planned, int index, const char *name);

/* out/scores.json, held to both schemas. */
cJSON *checked_scores(void);
