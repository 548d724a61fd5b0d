/* Canvas's names can be read in more than one way. team_1_48213_9001_add.cu may be user 48213's file add.cu,
 * handed in for the group team_1, or user 1's file 9001_add.cu. In a quiz's download, nothing parts a name
 * that ends in a digit from the id. The roster and the rest of the download tell which is meant. */
#pragma once

#include "grader/class/download/names.h"

typedef struct {
    const char *path;
    DownloadName name; /* empty if the file is nobody's */
    bool is_in_doubt;  /* another reading names somebody else on the roster, and is as likely */
    bool is_guessed;   /* another reading is as likely, and the roster has the id of neither */
} NamedFile;

/* Gives each of the files its likeliest reading. `users` is the `listed` of download_sort(). */
void canvas_settle_names(NamedFile *files, size_t count, GHashTable *users);
