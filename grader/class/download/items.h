/* One file or folder of a download, and what its name says about its kind. */
#pragma once

#include <glib.h>
#include <stdbool.h>

#define ITEM_LINK_PROBLEM "is a link, and links are not followed"
#define ITEM_DEVICE_PROBLEM "is a device or a pipe"

enum { ITEM_MAX_ARCHIVE_MB = 256 };

typedef enum {
    ITEM_SOURCE,
    ITEM_TEXT,    /* could be a header, or the LMS's record of who handed in what */
    ITEM_ARCHIVE, /* or a notebook, whose cells are its files */
    ITEM_OTHER,
    ITEM_FOLDER,
    ITEM_JUNK /* see item_name_is_junk(); what such a folder holds is not listed */
} ItemKind;

typedef struct {
    char *path;
    size_t within; /* how much of `path` is the archive that holds it; 0 for the download itself */
    ItemKind kind;
    gint64 size_bytes; /* as its folder or archive says */
    char *stored;      /* where its bytes are; NULL if they are of no use */
    GError *problem;   /* a SOURCE_ERROR that completes "PATH ...", or NULL */
} Item;

/* Takes the path. The list owns the item. */
Item *items_add(GPtrArray *items, char *path, size_t within, ItemKind kind);
GPtrArray *items_new(void);
void item_refuse(Item *item, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* Refuses the item if it is too large for its kind. */
bool item_size_is_allowed(Item *item, gint64 size_bytes);

ItemKind item_kind_of(const char *name);

/* By the first `length` bytes of the path. */
bool item_is_notebook(const char *path, size_t length);

/* The name without the ending of a source or an archive. The caller frees it. */
char *item_stem(const char *name);

/* The last dot and what follows it, in lower case; "" if there is none. The caller frees it. */
char *item_ending(const char *path);

/* Whether its bytes may be needed: by its kind, because an exercise asks for a file that ends as it does, or
 * because it is small and a program may have been pasted into it. */
bool item_is_of_use(const Item *item, GHashTable *asked_endings);

/* Whether a system or a tool, rather than the student, made the file or folder of this name. */
bool item_name_is_junk(const char *name);

/* A roster or a note that lies beside the students' work cannot be. `path` is the item's, from the folder
 * that holds the class, or NULL if it lies outside. */
bool item_could_be_work(const Item *item, const char *path);
