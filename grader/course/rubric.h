/* What an exercise gives points for. */
#pragma once

#include "grader/text/json_fields.h"

enum { MAX_POINTS = 10000, MAX_MANUAL_CRITERIA = 20 };

/* What the judge can measure: id, spelling, title */
#define CRITERION_KINDS(X)                                \
    X(BUILDS, "builds", "Builds")                         \
    X(RESULT, "result", "Correct result")                 \
    X(MEMORY_SAFETY, "memory-safety", "Memory safety")    \
    X(ERROR_HANDLING, "error-handling", "Error handling") \
    X(CLEANUP, "cleanup", "Cleanup")                      \
    X(EFFICIENCY, "efficiency", "Efficiency")

typedef enum {
#define X(id, spelling, title) CRITERION_##id,
    CRITERION_KINDS(X)
#undef X
} CriterionKind;

typedef struct {
    CriterionKind kind;
    const char *id, *title;
    int points;
} Criterion;

/* One that a person marks. The judge knows nothing of it. */
typedef struct {
    const char *id, *title;
    int points;
} ManualCriterion;

typedef struct {
    Criterion *criteria; /* those that have points, in the order in which they are shown */
    unsigned count;
    ManualCriterion *manual;
    unsigned manual_count;
    bool partial_result; /* a wrong result earns by its share of right elements */
    bool needs_result;   /* the other criteria count only when some case has passed */
} Rubric;

/* `case_points` is the sum over a declared exercise's cases, and -1 for an inferred exercise. */
void rubric_read(Rubric *rubric, JsonField exercise, JsonField defaults, int case_points);
void rubric_clear(Rubric *rubric);

int rubric_points_for(const Rubric *rubric, CriterionKind kind);

/* Without the manual criteria. */
int rubric_total(const Rubric *rubric);

/* Adds `manual`, with the id, title and max_points of each, if there are any. */
void rubric_add_manual(cJSON *object, const Rubric *rubric);

const char *criterion_kind_id(CriterionKind kind);
