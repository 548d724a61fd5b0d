/* Sorts a download's files into who handed in what, and when. */
#pragma once

#include <cJSON.h>

#include "grader/course/course.h"
#include "grader/download/items.h"
#include "grader/download/names.h"

typedef struct {
    const Item *item;
    const char *path;    /* in the download, without the folders that wrap it all */
    char *own_path;      /* as the student named it */
    char *attachment_id; /* Canvas's */
    bool is_upload;      /* as opposed to something in a student's archive */
    bool is_loose;       /* a plain folder's NAME.cu */
    bool accounted_for;  /* it has been used, or listed as ignored */
} File;

/* One attempt by one student or group. */
typedef struct {
    char *id;
    const char *path; /* of its first file or folder */
    cJSON *people;    /* identities, each with a "key"; several for a group that the download spells out */
    char *time;       /* see moment_parse(); may be NULL */
    bool marked_late;
    GPtrArray *files;    /* File * */
    const Item *receipt; /* Blackboard's; may be NULL */
} Attempt;

typedef struct {
    Listing *listing;
    Layout layout;
    GPtrArray *attempts; /* Attempt * */
    GPtrArray *unowned;  /* File *: nobody's */
} Download;

typedef struct {
    const char *path, *results_folder;
    const Course *course;
    const Layout *layout; /* NULL to recognise it */
    unsigned at_once;
} DownloadRequest;

/* On failure, returns NULL with a CUDAGRADE_ERROR. */
Download *download_read(const DownloadRequest *request, GError **error);
void download_free(Download *download);

/* The exercise of this name, or NULL: vector-add, vector_add and VectorAdd are all the same. */
Exercise *exercise_called(const Course *course, const char *name);

/* Replaces any value. NULL and "" are left out. */
void identity_set(cJSON *identity, const char *field, const char *value);

/* Each names the attempts' people, and more, from the LMS's own records. */
void blackboard_read_receipts(GPtrArray *attempts);
bool gradescope_read_metadata(const Item *metadata, GPtrArray *attempts, GError **error);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(Download, download_free)

/* The names of the folders that the metadata describes. The array frees them. */
GPtrArray *gradescope_listed_folders(const Item *metadata);
