/* scores.json as its readers see it. As in a Result, whatever the JSON lacks is "", 0 or an empty list. */
#pragma once

#include "grader/judge/result/result.h"

typedef struct {
    const char *name, *text;
} CodeFile;

typedef struct {
    const char *id, *title;
    int max_score, final_max_score; /* without and with the points of `manual` */
    ResultManuals manual;
    bool has_starter; /* if only one with no files; earlier releases stored none */
    LIST_OF(CodeFile) starter;
} ClassExercise;

typedef struct {
    const cJSON *json; /* NULL when the class has no roster */
    const char *kind;
    TextList header;
    LIST_OF(TextList) rows;
} ClassRoster;

/* A file that was not graded, or whose owner is not on the roster. */
typedef struct {
    const char *student, *path, *reason;
} ClassFile;

typedef LIST_OF(ClassFile) ClassFiles;

/* A final score that differs from the last run's. NAN stands for no score. */
typedef struct {
    const char *student, *exercise;
    double from, to;
} ClassMove;

typedef struct {
    GPtrArray *pool;
    const char *layout;
    int junk_files;
    LIST_OF(ClassExercise) exercises;
    ClassRoster roster;
    GPtrArray *results; /* Result */
    ClassFiles ignored, unmatched;
    LIST_OF(ClassMove) moved;
    TextList notices;
} ClassResults;

/* Never fails. The JSON must outlive what is returned. */
ClassResults *class_results_parse(const cJSON *json);
void class_results_free(ClassResults *scores);

/* With the points that a person marks. */
int class_final_max_score(int max_score, ResultManuals manual);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ClassResults, class_results_free)

/* "85.5 -> no score", with that arrow. The caller frees it. */
char *class_move_describe(const ClassMove *move, const char *arrow);
