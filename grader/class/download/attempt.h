/* What one student or group handed in at one time. It points into the download's listing. */
#pragma once

#include <cJSON.h>

#include "grader/class/download/items.h"
#include "grader/class/download/names.h"

/* How a source came. */
typedef enum {
    FORM_FILE,
    FORM_CELL,    /* in a notebook */
    FORM_DRAFT,   /* in a notebook, where a later cell overwrites it */
    FORM_MISNAMED /* as a .txt, .c or .cpp file that reads like CUDA */
} Form;

typedef struct {
    const Item *item;
    ItemKind kind; /* the item's, unless the student's own name says junk or its text says source */
    Form form;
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
    bool is_owner_guessed;  /* the same, where no roster has either id */
    GPtrArray *files;       /* File * */
    const Item *receipt;    /* Blackboard's; may be NULL */
    bool has_pasted_kernel; /* in the receipt, which repeats what the student typed into the form */
} Attempt;

/* The field of an identity that holds the LMS's own number for a student, or NULL if it has none. */
const char *attempt_id_field(Layout layout);

/* The list owns the attempt, which has no files yet. */
Attempt *attempts_add(GPtrArray *attempts, Layout layout, const DownloadName *name, const char *path);
GPtrArray *attempts_new(void);

/* An archive or a folder of the attempt's that could not be opened, or NULL. */
File *attempt_sealed_file(const Attempt *attempt);

/* The list owns the file. `path` is the end of the item's. */
File *files_add(GPtrArray *files, const Item *item, const char *path, const char *own_path);
GPtrArray *files_new(void);

/* "a.cu, b.cu", cut short if there are many. The caller frees it. */
char *files_listed(const GPtrArray *files);

/* The problem of the file's item, which must have one, as a SOURCE_ERROR that names the file. */
GError *file_problem(const File *file);

/* Its bytes, with a NUL after them. On failure, returns NULL with a SOURCE_ERROR. */
GBytes *file_read(const File *file, GError **error);

/* Its text in UTF-8, or "" if it cannot be read. The caller frees it. */
char *file_text(const File *file);

/* Whether it ends as a file of C or C++ does. */
bool file_is_host_source(const File *file);

/* Whether it ends as a report does. */
bool file_is_document(const File *file);

/* Whether it is a source or a header, in CUDA, C or C++. */
bool file_is_code(const File *file);

/* Makes a source of it if it is a misnamed one. */
void file_look_for_source(File *file);

/* The last part of its own path, ending in .cu if it is misnamed. The caller frees it. */
char *file_source_name(const File *file);

/* Whether the letters and digits of `name`, up to any dot, are in the file's own name. */
bool file_mentions(const File *file, const char *name);

/* Replaces any value. NULL and "" are left out. */
void identity_set(cJSON *identity, const char *field, const char *value);
