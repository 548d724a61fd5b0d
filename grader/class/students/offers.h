/* Ranks the files that could be the one that an exercise wants, for both kinds of exercise. */
#pragma once

#include "grader/class/students/assignment.h"

typedef struct {
    File *file;
    const Attempt *attempt;
    int fit;          /* how well its path fits; more is better */
    bool is_named;    /* it has the name that is wanted, or the exercise's */
    bool is_doubtful; /* by itself it would be left to a person */
    bool is_starter;  /* offers_best() finds that out */
} Offer;

GArray *offers_new(void);

/* Adds the best files to `best`, and returns the offer of the first, or NULL if there is none. An untouched
 * starter gives way to any file that could be the student's own. A misnamed source gives way to any .cu file,
 * and a notebook's cell to one that is named as well as it is. Of several copies of one program, the first is
 * taken. */
const Offer *offers_best(const Question *question, GArray *offers, GPtrArray *best);

/* Whether it lies where a course keeps its starters or its solutions. */
bool offer_is_in_staffs_folder(const File *file);
