#include "grader/output/pages/identical.h"

#include <string.h>

#include "grader/class/folder/stored_code.h"
#include "grader/output/escaping.h"
#include "grader/output/pages/rows.h"
#include "grader/output/uploads.h"
#include "grader/text/code_tokens.h"
#include "grader/text/comparable.h"

/* The digest of a submission that has no code but the starter's. */
#define NOTHING_OF_ITS_OWN ""

typedef enum { SET_OF_STRANGERS, SET_OF_ONE_GROUP, SET_OF_STARTERS, SET_KINDS } SetKind;

static const struct {
    const char *title, *remark;
} headings[SET_KINDS] = {
    {"The same code", "Each line is one set. Short right answers are often alike, so this proves nothing."},
    {"The same code, within one group", "Each member has an upload of their own."},
    {"Nothing but the starter", "These students added no code to it."},
};

typedef struct {
    GString *items;
    unsigned count;
} Listed;

static GHashTable *digests_of_starter(const ClassExercise *exercise) {
    GHashTable *digests = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    FOR_EACH(file, exercise->starter) {
        char *digest = code_digest(file->text);
        if (digest)
            g_hash_table_add(digests, digest);
    }
    return digests;
}

/* The files' names do not count, nor do the starter's own files. NULL if the copy is gone. */
static char *digest_of_copy(const Result *result, GHashTable *starter) {
    g_autoptr(GArray) files = stored_code_of(result);
    g_autoptr(GPtrArray) digests = g_ptr_array_new_with_free_func(g_free);
    for (guint i = 0; i < files->len; i++) {
        g_autofree char *digest = code_digest(g_array_index(files, CodeFile, i).text);
        if (digest && !g_hash_table_contains(starter, digest))
            g_ptr_array_add(digests, g_steal_pointer(&digest));
    }
    g_ptr_array_sort(digests, texts_in_order);
    g_ptr_array_add(digests, NULL);
    return files->len > 0 ? g_strjoinv("", (char **)digests->pdata) : NULL;
}

static bool is_of_one_group(const GPtrArray *set) {
    const char *group = ((const Upload *)set->pdata[0])->result->submission.group;
    for (guint i = 1; i < set->len; i++)
        if (strcmp(((const Upload *)set->pdata[i])->result->submission.group, group) != 0)
            return false;
    return *group;
}

static void append_upload(GString *items, const Upload *upload) {
    for (guint i = 0; i < upload->records->len; i++)
        class_row_append_link(g_string_append(items, i ? " &amp; " : ""),
                              &(ClassRow){upload->records->pdata[i], upload->result});
    if (*upload->result->submission.group)
        markup_append(items, " <small>(<bdi>%s</bdi>)</small>", upload->result->submission.group);
}

static void append_set(Listed *listed, const GPtrArray *set, const ClassExercise *exercise) {
    listed->count += set->len;
    markup_append(listed->items, "<li><small>%s</small> ", exercise->id);
    for (guint i = 0; i < set->len; i++)
        append_upload(g_string_append(listed->items, i ? ", " : ""), set->pdata[i]);
    if (!exercise->has_starter)
        g_string_append(listed->items,
                        " <small>It may be the starter; run <code>grade</code> again to tell.</small>");
    g_string_append(listed->items, "</li>\n");
}

static void list_exercise(Listed listed[SET_KINDS], const Gradebook *book, const ClassExercise *exercise) {
    g_autoptr(GPtrArray) uploads = uploads_of_exercise(book, exercise->id);
    g_autoptr(GHashTable) starter = digests_of_starter(exercise);
    g_autoptr(GPtrArray) sets = g_ptr_array_new_with_free_func((GDestroyNotify)g_ptr_array_unref);
    g_autoptr(GHashTable) sets_by_digest = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (guint i = 0; i < uploads->len; i++) {
        g_autofree char *digest = digest_of_copy(((const Upload *)uploads->pdata[i])->result, starter);
        if (!digest)
            continue;
        GPtrArray *set = g_hash_table_lookup(sets_by_digest, digest);
        if (!set) {
            g_ptr_array_add(sets, set = g_ptr_array_new());
            g_hash_table_insert(sets_by_digest, g_steal_pointer(&digest), set);
        }
        g_ptr_array_add(set, uploads->pdata[i]);
    }
    const GPtrArray *starters = g_hash_table_lookup(sets_by_digest, NOTHING_OF_ITS_OWN);
    for (guint i = 0; i < sets->len; i++) {
        const GPtrArray *set = sets->pdata[i];
        SetKind kind = set == starters        ? SET_OF_STARTERS
                       : is_of_one_group(set) ? SET_OF_ONE_GROUP
                                              : SET_OF_STRANGERS;
        if (set->len > 1)
            append_set(&listed[kind], set, exercise);
    }
}

void identical_append(GString *page, const Gradebook *book) {
    Listed listed[SET_KINDS];
    for (SetKind kind = 0; kind < SET_KINDS; kind++)
        listed[kind] = (Listed){g_string_new(NULL), 0};
    for (guint i = 0; i < book->exercises->len; i++)
        list_exercise(listed, book, gradebook_exercise_at(book, i));
    g_autoptr(GString) lists = g_string_new(NULL);
    for (SetKind kind = 0; kind < SET_KINDS; kind++) {
        g_autoptr(GString) items = listed[kind].items;
        if (listed[kind].count == 0)
            continue;
        markup_append(lists, "<details%s><summary><span class=\"pill\">%u</span> <b>%s</b> <small>%s</small>",
                      kind == SET_OF_STRANGERS ? " open" : "", listed[kind].count, headings[kind].title,
                      headings[kind].remark);
        g_string_append_printf(lists, "</summary><ul>\n%s</ul></details>\n", items->str);
    }
    if (lists->len > 0)
        g_string_append_printf(page,
                               "<div class=\"card\" id=\"identical\"><h3>Identical submissions <small>apart "
                               "from comments and spacing; no score is changed</small></h3>\n%s</div>\n",
                               lists->str);
}
