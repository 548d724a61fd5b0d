/* Sorts a download's files into who handed in what, and when. */
#pragma once

#include "grader/class/download/attempt.h"
#include "grader/class/download/listing.h"
#include "grader/course/course.h"

typedef struct {
    Listing *listing;
    Layout layout;
    char *wrapper;       /* see recognise.h */
    GPtrArray *attempts; /* Attempt * */
    GPtrArray *unowned;  /* File *: nobody's */
    unsigned junk_count;
} Download;

typedef struct {
    const char *path, *results_folder;
    const Course *course;
    const Layout *layout; /* NULL to recognise it */
    unsigned at_once;
} DownloadRequest;

/* Lists it and tells its layout. On failure, returns NULL with a CUDAGRADE_ERROR. */
Download *download_open(const DownloadRequest *request, GError **error);

/* Fills in the rest. Where a file's name can be read in several ways, `listed` helps: it has the name of each
 * student on the roster, by the comparable_id() of the id that this LMS would give. Fails with a
 * CUDAGRADE_ERROR. */
bool download_sort(Download *download, GHashTable *listed, GError **error);
void download_free(Download *download);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(Download, download_free)
