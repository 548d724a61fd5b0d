/* Everything in a download, whether a folder or an archive, as one flat list in which a student's archive is
 * like a folder. Nothing is ever written under a name that the download chose, and links are not followed. */
#pragma once

#include <glib.h>
#include <stdbool.h>

typedef enum {
    ITEM_SOURCE,
    ITEM_TEXT, /* could be a header, or the LMS's record of who handed in what */
    ITEM_ARCHIVE,
    ITEM_OTHER,
    ITEM_FOLDER,
    ITEM_GIT /* a .git */
} ItemKind;

typedef struct {
    char *path;
    size_t within; /* how much of `path` is the archive that holds it; 0 for the download itself */
    ItemKind kind;
    char *stored;    /* where its bytes are; NULL if they are of no use */
    GError *problem; /* a SOURCE_ERROR that completes "PATH ...", or NULL */
} Item;

typedef struct {
    GPtrArray *items; /* Item *, by path */
    unsigned junk_count;
    bool is_archive;
    char *spool;
} Listing;

/* Leaves out `results_folder`. On failure, returns NULL with a CUDAGRADE_ERROR. */
Listing *listing_read(const char *path, const char *results_folder, unsigned at_once, GError **error);
void listing_free(Listing *listing);

/* Takes the path. The list owns the item. */
Item *items_add(GPtrArray *items, char *path, size_t within, ItemKind kind);
GPtrArray *items_new(void);
void item_refuse(Item *item, const char *format, ...) G_GNUC_PRINTF(2, 3);

ItemKind item_kind_of(const char *name);

/* The name without the ending of a source or an archive. */
char *item_stem(const char *name);

/* Whether a system or a tool, rather than the student, made the file or folder of this name. */
bool is_junk_name(const char *name);

/* Points into the path. */
const char *last_part(const char *path);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(Listing, listing_free)
