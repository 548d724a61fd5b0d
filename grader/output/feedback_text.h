/* Feedback as plain text, worded as `check` prints it. The caller frees each. */
#pragma once

#include "grader/output/gradebook.h"

/* Scores, the ids of findings, and the staff's marks and comments. Nothing in it can be taken for markup. */
char *text_of_scores(const Gradebook *book, const Record *record);

/* The scores, why any is absent or adjusted, and what belongs to no criterion. */
char *text_of_overview(const Gradebook *book, const Record *record);

/* Why a criterion lost points, with its findings. */
char *text_of_criterion(const Result *result, const ResultCriterion *criterion);

/* Why a case failed, with its findings about the result. */
char *text_of_case(const Result *result, const ResultCase *test);

char *text_of_everything(const Gradebook *book, const Record *record);

/* What lateness or an override did to the score, in a sentence or two; NULL if nothing. */
char *text_of_adjustment(const Result *result);

/* Says so if the attempt that is shown is not the latest. Otherwise NULL. */
const char *text_of_attempt(const Result *result);

/* What a standing with no score means for the student. */
const char *text_of_standing(Standing standing);

/* Takes the text, and returns it cut to about that size. */
char *text_clipped(char *text, size_t most_bytes);
