#include "grader/class/download/canvas.h"

#include <string.h>

#include "grader/text/comparable.h"

/* The most digits of a group's number: on its own, and where several groups share the rest of the name. */
enum { LONE_NUMBER_DIGITS = 2, SERIES_NUMBER_DIGITS = 4, MAX_READINGS = 8 };

typedef struct {
    GHashTable *users;
    GArray *attachments;   /* double: sorted ids, from the names that can be read in only one way */
    GHashTable *namesakes; /* a name -> how many owners have it at first reading */
} Evidence;

static bool read_on(const char *path, DownloadName *name) {
    DownloadName next;
    if (!download_name_reread(path, name, &next))
        return false;
    download_name_clear(name);
    *name = next;
    return true;
}

static bool has_next_reading(const NamedFile *file) {
    g_auto(DownloadName) next = {0};
    return download_name_reread(file->path, &file->name, &next);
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

/* As compare_readings(), for the likeliest of the file's later readings. Canvas itself takes the first
 * reading, so that stands unless something speaks for another. */
static int weigh_later_readings(const Evidence *evidence, const NamedFile *file) {
    int order = -1;
    g_auto(DownloadName) later = {0};
    bool has_more = download_name_reread(file->path, &file->name, &later);
    for (int count = 1; has_more && count < MAX_READINGS; count++, has_more = read_on(file->path, &later)) {
        int own = compare_readings(evidence, &file->name, &later);
        order = MAX(order, own);
    }
    return order;
}

static const char *name_of(const NamedFile *file) {
    return file->name.name ? file->name.name : "";
}

/* Returns a GPtrArray of NamedFile * for each id and name, as they are read so far. */
static GHashTable *owners_of(const GPtrArray *files) {
    GHashTable *owners =
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)g_ptr_array_unref);
    for (guint i = 0; i < files->len; i++) {
        NamedFile *file = files->pdata[i];
        g_autofree char *key = g_strconcat(file->name.id, "/", name_of(file), NULL);
        if (!g_hash_table_contains(owners, key))
            g_hash_table_insert(owners, g_strdup(key), g_ptr_array_new());
        g_ptr_array_add(g_hash_table_lookup(owners, key), file);
    }
    return owners;
}

/* One owner's files all move on to their next reading, or none does. Those that move may then prove to have
 * several owners. */
static void settle(void *key, void *owner, void *evidence) {
    (void)key;
    const GPtrArray *files = owner;
    for (guint i = 0; i < files->len; i++)
        if (!has_next_reading(files->pdata[i]))
            return;
    int order = weigh_later_readings(evidence, files->pdata[0]);
    for (guint i = 0; i < files->len; i++) {
        NamedFile *file = files->pdata[i];
        bool is_listed = standing_of(evidence, &file->name) >= LISTED;
        file->is_in_doubt = order == 0 && is_listed;
        file->is_guessed = order == 0 && !is_listed;
        if (order > 0)
            read_on(file->path, &file->name);
    }
    if (order <= 0)
        return;
    g_autoptr(GHashTable) owners = owners_of(files);
    g_hash_table_foreach(owners, settle, evidence);
}

static void count_namesake(void *key, void *owner, void *namesakes) {
    (void)key;
    const char *name = name_of(((GPtrArray *)owner)->pdata[0]);
    g_hash_table_insert(namesakes, g_strdup(name),
                        GUINT_TO_POINTER(GPOINTER_TO_UINT(g_hash_table_lookup(namesakes, name)) + 1));
}

void canvas_settle_names(NamedFile *files, size_t count, GHashTable *users) {
    g_autoptr(GPtrArray) owned = g_ptr_array_new();
    g_autoptr(GArray) attachments = g_array_new(FALSE, FALSE, sizeof(double));
    for (NamedFile *file = files; file < files + count; file++) {
        if (file->name.id)
            g_ptr_array_add(owned, file);
        if (file->name.attachment_id && !strchr(file->path, '/') && !has_next_reading(file))
            g_array_append_vals(attachments, &(double){g_ascii_strtod(file->name.attachment_id, NULL)}, 1);
    }
    g_array_sort(attachments, by_value);
    g_autoptr(GHashTable) owners = owners_of(owned),
                          namesakes = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_hash_table_foreach(owners, count_namesake, namesakes);
    g_hash_table_foreach(owners, settle, &(Evidence){users, attachments, namesakes});
}
