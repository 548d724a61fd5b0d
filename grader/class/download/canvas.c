#include "grader/class/download/canvas.h"

#include <string.h>

#include "grader/text/comparable.h"

/* The most digits of a group's number: on its own, and where several groups share the rest of the name. */
enum { LONE_NUMBER_DIGITS = 2, SERIES_NUMBER_DIGITS = 4, MAX_READINGS = 5 };

/* The files whose names start alike, which must all be read alike. */
typedef struct {
    GPtrArray *files;  /* NamedFile * */
    unsigned readings; /* how many they all have */
} Owner;

typedef struct {
    GHashTable *users;
    GArray *attachments;   /* double: sorted ids, from the names that can be read in only one way */
    GHashTable *namesakes; /* a name -> how many owners have it at first reading */
} Evidence;

static void owner_free(void *data) {
    g_ptr_array_unref(((Owner *)data)->files);
    g_free(data);
}

static bool read_on(const char *path, DownloadName *name) {
    DownloadName next;
    if (!download_name_reread(path, name, &next))
        return false;
    download_name_clear(name);
    *name = next;
    return true;
}

static unsigned count_readings(const char *path) {
    g_auto(DownloadName) name = {0};
    unsigned count = download_name_parse(LAYOUT_CANVAS, path, &name);
    while (count < MAX_READINGS && read_on(path, &name))
        count++;
    return count;
}

static DownloadName reading_of(const char *path, unsigned number) {
    DownloadName name;
    download_name_parse(LAYOUT_CANVAS, path, &name);
    while (number-- > 0)
        read_on(path, &name);
    return name;
}

/* Canvas runs a name's words together, in an order that the roster need not share, and a quiz's download
 * drops all that is not ASCII. */
static bool is_called(const DownloadName *reading, const char *listed) {
    g_autofree char *ours = comparable_letters(reading->name ? reading->name : ""),
                    *theirs = comparable_letters(listed);
    int surplus[UCHAR_MAX + 1] = {0};
    for (const char *at = ours; *at; at++)
        surplus[(guchar)*at]++;
    for (const char *at = theirs; *at; at++)
        surplus[(guchar)*at] -= !reading->from_quiz || g_ascii_isalnum(*at);
    return memcmp(surplus, (int[UCHAR_MAX + 1]){0}, sizeof surplus) == 0;
}

typedef enum { IMPOSSIBLE, UNLISTED, LISTED, LISTED_BY_THAT_NAME } Standing;

static Standing standing_of(const Evidence *evidence, const DownloadName *reading) {
    if (reading->id[0] == '0' || (reading->attachment_id && reading->attachment_id[0] == '0'))
        return IMPOSSIBLE;
    const char *listed = g_hash_table_lookup(evidence->users, reading->id);
    return !listed ? UNLISTED : is_called(reading, listed) ? LISTED_BY_THAT_NAME : LISTED;
}

static int by_value(const void *a, const void *b) {
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

/* Canvas numbers uploads as they come, so those for one assignment have ids that lie close together. */
static bool fits_the_other_uploads(const Evidence *evidence, const DownloadName *reading) {
    if (!reading->attachment_id || evidence->attachments->len == 0)
        return false;
    double id = g_ascii_strtod(reading->attachment_id, NULL),
           middle = g_array_index(evidence->attachments, double, evidence->attachments->len / 2);
    return id > 0.9 * middle && id < 1.1 * middle;
}

static bool looks_like_a_numbered_group(const Evidence *evidence, const DownloadName *first,
                                        const DownloadName *second) {
    bool is_series =
        first->name && GPOINTER_TO_UINT(g_hash_table_lookup(evidence->namesakes, first->name)) > 1;
    size_t digits = strlen(first->id);
    return digits <= (is_series ? SERIES_NUMBER_DIGITS : LONE_NUMBER_DIGITS) && strlen(second->id) > digits &&
           (!second->attachment_id || strlen(second->attachment_id) > LONE_NUMBER_DIGITS);
}

/* Positive if the later reading is the likelier, negative if the earlier is, and 0 if nothing tells. */
static int compare_readings(const Evidence *evidence, const DownloadName *earlier,
                            const DownloadName *later) {
    Standing first = standing_of(evidence, earlier), second = standing_of(evidence, later);
    /* The end of a stranger's id may well be a student's. */
    if (later->from_quiz)
        return second == LISTED_BY_THAT_NAME && first != LISTED_BY_THAT_NAME ? 1 : -1;
    if (first != second)
        return (int)second - (int)first;
    int fit = fits_the_other_uploads(evidence, later) - fits_the_other_uploads(evidence, earlier);
    return fit != 0 ? fit : looks_like_a_numbered_group(evidence, earlier, later);
}

/* Canvas itself takes the first reading, so that one stands unless something speaks for another. */
static void settle(const Evidence *evidence, const Owner *owner) {
    const char *path = ((NamedFile *)owner->files->pdata[0])->path;
    unsigned best = 0;
    bool is_in_doubt = false;
    for (unsigned number = 1; number < owner->readings; number++) {
        g_auto(DownloadName) earlier = reading_of(path, best), later = reading_of(path, number);
        int order = compare_readings(evidence, &earlier, &later);
        if (order > 0)
            best = number;
        if (order >= 0)
            is_in_doubt = order == 0 && standing_of(evidence, &later) >= LISTED;
    }
    for (guint i = 0; i < owner->files->len; i++) {
        NamedFile *file = owner->files->pdata[i];
        file->is_in_doubt = is_in_doubt;
        for (unsigned number = 0; number < best; number++)
            read_on(file->path, &file->name);
    }
}

static Owner *owner_of(GHashTable *owners, GHashTable *namesakes, const DownloadName *name) {
    const char *called = name->name ? name->name : "";
    g_autofree char *key = g_strconcat(name->id, "/", called, NULL);
    Owner *owner = g_hash_table_lookup(owners, key);
    if (owner)
        return owner;
    owner = g_new(Owner, 1);
    *owner = (Owner){g_ptr_array_new(), MAX_READINGS};
    g_hash_table_insert(owners, g_steal_pointer(&key), owner);
    g_hash_table_insert(namesakes, g_strdup(called),
                        GUINT_TO_POINTER(GPOINTER_TO_UINT(g_hash_table_lookup(namesakes, called)) + 1));
    return owner;
}

void canvas_settle_names(NamedFile *files, size_t count, GHashTable *users) {
    g_autoptr(GHashTable) owners = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, owner_free),
                          namesakes = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GArray) attachments = g_array_new(FALSE, FALSE, sizeof(double));
    for (NamedFile *file = files; file < files + count; file++) {
        if (!file->name.id)
            continue;
        Owner *owner = owner_of(owners, namesakes, &file->name);
        g_ptr_array_add(owner->files, file);
        /* What an archive holds is read as the archive is. */
        if (strchr(file->path, '/') && owner->files->len > 1)
            continue;
        unsigned readings = count_readings(file->path);
        owner->readings = MIN(owner->readings, readings);
        if (readings == 1 && file->name.attachment_id)
            g_array_append_vals(attachments, &(double){g_ascii_strtod(file->name.attachment_id, NULL)}, 1);
    }
    g_array_sort(attachments, by_value);
    GHashTableIter each;
    g_hash_table_iter_init(&each, owners);
    for (void *owner; g_hash_table_iter_next(&each, NULL, &owner);)
        settle(&(Evidence){users, attachments, namesakes}, owner);
}
