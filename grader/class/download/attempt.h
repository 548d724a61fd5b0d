/* What one student or group handed in at one time. It points into the download's listing. */
#pragma once

#include <cJSON.h>

#include "grader/class/download/items.h"
#include "grader/class/download/names.h"

typedef struct {
    const Item *item;
    ItemKind kind;       /* the item's, or junk if the student's own name for it is */
    const char *path;    /* in the download, without the folders that wrap it all */
    char *own_path;      /* as the student named it */
    char *attachment_id; /* Canvas's */
    bool is_upload;      /* as opposed to something in a student's archive */
    bool is_loose;       /* a plain folder's NAME.cu */
    bool accounted_for;  /* it has been used, or listed as ignored */
    char *excuse;        /* why it is left out, where a declared exercise knows; or NULL */
} File;

/* One attempt by one student or group. */
typedef struct {
    char *id;
    const char *path; /* of its first file or folder */
    cJSON *people;    /* identities, each with a "key"; several for a group that the download spells out */
    char *time;       /* see moment_parse(); may be NULL */
    bool marked_late;
    bool is_owner_in_doubt; /* its name could as well be read as another student's */
    GPtrArray *files;       /* File * */
    const Item *receipt;    /* Blackboard's; may be NULL */
} Attempt;

/* The list owns the attempt, which has no files yet. */
Attempt *attempts_add(GPtrArray *attempts, Layout layout, const DownloadName *name, const char *path);
GPtrArray *attempts_new(void);

/* The list owns the file. `path` is the end of the item's. */
File *files_add(GPtrArray *files, const Item *item, const char *path, const char *own_path);
GPtrArray *files_new(void);

/* "a.cu, b.cu", cut short if there are many. The caller frees it. */
char *files_listed(const GPtrArray *files);

/* The problem of the file's item, which must have one, as a SOURCE_ERROR that names the file. */
GError *file_problem(const File *file);

/* Its bytes, with a NUL after them. On failure, returns NULL with a SOURCE_ERROR. */
GBytes *file_read(const File *file, GError **error);

/* Replaces any value. NULL and "" are left out. */
void identity_set(cJSON *identity, const char *field, const char *value);
