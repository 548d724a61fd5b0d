/* A made-up results folder with one student of each kind, so that exports are tested without grading. */
#pragma once

#include <stdio.h>

#include "tests/support/support.h"

/* A formula, and the end of every element, string and section that it might stand in. */
#define HOSTILE "=1+1,\"'></title></script></pre>]]><img src=x onerror=alert(1)>&amp;%s"

/* Their keys are 101 to 107. */
enum {
    FULL_MARKS,   /* "Éva 李 Sample" */
    HOSTILE_LATE, /* 80 less 8; HOSTILE is in its name, file, source and finding */
    TO_REVIEW,
    FAILED,
    ABSENT,
    OVERRIDDEN, /* needs-review, set to 75 */
    UNMATCHED,  /* 60, and not on the roster */
    STUDENT_COUNT
};

/* Parses the text, with ' for ". */
cJSON *json_of(const char *format, ...) G_GNUC_PRINTF(1, 2);

/* Writes one of those as `check --json` would. */
void write_result(const char *path, int student, const char *exercise);

/* Writes results/, for vector-add. The roster's rows are `extra_row` if there is one, then `row` for each
 * student with ID# for their key; cells are parted by semicolons. With no `kind` there is no roster. */
void write_class(const char *kind, const char *header, const char *extra_row, const char *row);

/* Sets what lies at a path such as "results/0/late" in results/scores.json. */
void set_in_scores(const char *path, cJSON *value);

/* Adds a result with full marks to results/. */
void add_full_marks(int student, const char *exercise);

/* Runs a tool that must succeed, and returns what it printed. */
char *output_of(const char *const *argv);

/* The one file that matches. */
char *path_matching(const char *pattern);

/* Runs `cudagrade export`, which must succeed. */
#define EXPORT(...) succeeded(cudagrade(ARGS("export", __VA_ARGS__)))
Ran succeeded(Ran ran);
