/* What the tests share: a temporary folder, and running the built program as a user would. */
#pragma once

#include <criterion/criterion.h>
#include <string.h>

#include "grader/judge/result/result_json.h"

#define ARGS(...) ((const char *const[]){__VA_ARGS__, NULL})
#define IN_PROJECT(path) PROJECT_DIR "/" path

#define assert_contains(text, part) cr_assert(strstr(text, part), "no \"%s\" in:\n%s", part, text)
#define assert_lacks(text, part) cr_assert_not(strstr(text, part), "\"%s\" in:\n%s", part, text)

/* Each test runs in a process of its own, so none of this is freed. */

/* A suite's .init and .fini: the test works in a fresh folder, whose tmp/ is TMPDIR. */
void enter_folder(void);
void leave_folder(void);

/* Makes any folders on the way. */
void write_file(const char *path, const char *text);
char *read_file(const char *path);

/* The text with the one occurrence of `old` replaced. */
char *replaced(const char *text, const char *old, const char *new);
void edit_file(const char *path, const char *old, const char *new);

/* A correct vector-add with `top` before it and `start` as the first statements of main. */
char *vector_add_with(const char *top, const char *start);

typedef struct {
    int code;
    char *out, *err;
    char *device_notice; /* the line on settling for the CPU, or ""; it is not in `err` */
    cJSON *json;         /* `out`, if it is JSON */
} Ran;

/* `prepare` runs in the child, before exec; it may be NULL. */
Ran run_prepared(const char *const *argv, void (*prepare)(void *));
Ran cudagrade(const char *const *arguments);

/* Writes the text to a file and runs `check --json` on it. */
Ran check_text(const char *exercise, const char *text);

/* Checks the reference solution after `edits`, which are pairs: every occurrence of the first becomes the
 * second. */
Ran check_edited(const char *exercise, const char *const *edits);

/* "leak@16 race@9", or "leak race" without the lines. */
char *findings_of(const cJSON *result, bool with_lines);
bool result_has_full_marks(const cJSON *result);
int points_for(const cJSON *result, const char *criterion);

/* `schema` is "result" or "assignments". */
bool matches_schema(const char *schema, const char *json);

void assert_full_marks(Ran ran);
void assert_told(Ran ran, const char *finding, const char *words);
void assert_refused(Ran ran, int code, const char *cause);
void assert_no_scratch_left(void);

/* Every link in the Markdown pages below the folder leads to a file. Templates are left out. */
void assert_no_dead_links(const char *folder);
