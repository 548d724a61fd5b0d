/* The names in a results folder, which docs/results-folder.md describes. */
#pragma once

#define SCORES_FILE "scores.json"
#define OVERRIDES_STEM "overrides"
#define OVERRIDES_FILE OVERRIDES_STEM ".csv"
#define CONFIRMED_FILE "confirmed.txt"
#define MARKS_FOLDER "marks"
#define SOURCES_FOLDER "sources"
#define REPLACED_FOLDER "replaced"
#define WORK_FOLDER "work"
#define LOCK_FILE "lock" /* in WORK_FOLDER */
#define CLASS_PAGE_FILE "index.html"
#define STUDENT_PAGES_FOLDER "pages"

/* All that `grade` or `export` reads. */
#define RESULTS_KEPT_NAMES                                                                             \
    SCORES_FILE, OVERRIDES_FILE, OVERRIDES_STEM ".xlsx", CONFIRMED_FILE, MARKS_FOLDER, SOURCES_FOLDER, \
        REPLACED_FOLDER, WORK_FOLDER

#define RESULTS_ALL_NAMES RESULTS_KEPT_NAMES, CLASS_PAGE_FILE, STUDENT_PAGES_FOLDER
