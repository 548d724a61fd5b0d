/* The JSON form of an outcome, which schemas/result.schema.json describes. Every other format derives
 * from it. */
#pragma once

#include "grader/judge/judge.h"
#include "grader/judge/result/result.h"

#define RESULT_FORMAT 1

/* What a result records besides the outcome. */
typedef struct {
    const Exercise *exercise; /* NULL for a program that was only run */
    const char *path;         /* NULL when there is no file */
    const Machine *machine;
    uint64_t seed;
} ResultContext;

cJSON *result_to_json(const Outcome *outcome, const ResultContext *context);

/* A result with no score, for a submission that was never judged. */
cJSON *result_of_error(const GError *error, const ResultContext *context);

/* Adds `line`, and `file` where the location has one. */
void result_add_location(cJSON *object, Location location);

/* The start of the line there, or NULL. The caller frees it. */
char *result_quote_line(const SourceSet *source, Location location);

/* The parts of a result that concern the GPU. */
void result_add_hardware(cJSON *result, const Outcome *outcome);

/* The parts that show what the program did. */
cJSON *timeline_to_json(const GArray *calls);
cJSON *output_map_to_json(const OutputMap *map, const char *name);
cJSON *efficiency_to_json(const GArray *lines);

bool result_has_status(const cJSON *result, OutcomeStatus status);
