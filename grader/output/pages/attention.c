#include "grader/output/pages/attention.h"

#include "grader/class/folder/concerns.h"
#include "grader/output/pages/html.h"

enum { MAX_UNFOLDED_ITEMS = 5 };

/* Returns what to say of a result, or NULL if it is not of that kind. */
typedef const char *Concern(const Result *result);

static const char *reason_if(const Result *result, Standing standing) {
    return result_standing(result) == standing ? result->reason : NULL;
}

static const char *failed(const Result *result) {
    return reason_if(result, STANDING_ERROR);
}

static const char *undecided(const Result *result) {
    return reason_if(result, STANDING_NEEDS_REVIEW);
}

static const char *unmarked(const Result *result) {
    return result_awaits_marks(result) ? "" : NULL;
}

static const char *missing(const Result *result) {
    return reason_if(result, STANDING_MISSING);
}

static const char *disputed(const Result *result) {

    return !result_is_disputed(result) ? NULL
           : result->cross_check.verdict == CROSS_ONLY_CUDAGRADE
               ? "it misses a mistake that cudagrade found"
               : "it sees a mistake that cudagrade does not";
}

static const char *late_by_unknown_time(const Result *result) {
    return result->late.is_undated && !result_is_overridden(result, OVERRIDE_FINAL)
               ? "the download does not say when it was handed in"
               : NULL;
}

static void begin_entry(GString *items, const Gradebook *book, const char *student) {
    const Record *record = g_hash_table_lookup(book->records_by_key, student);
    markup_append(items, "<li><bdi>%s</bdi> ", record ? record->name : student);
}

static unsigned append_files(GString *items, const Gradebook *book, ClassFiles files) {
    FOR_EACH(file, files) {
        begin_entry(items, book, file->student);
        markup_append(items, "<code><bdi>%s</bdi></code> ", file->path);
        html_message(items, file->reason);
        g_string_append(items, "</li>\n");
    }
    return files.count;
}

/* Appends one of the lists in scores.json, and returns its length. */
typedef unsigned ListWriter(GString *items, const Gradebook *book, const ClassResults *scores);

static unsigned append_unmatched(GString *items, const Gradebook *book, const ClassResults *scores) {
    return append_files(items, book, scores->unmatched);
}

static unsigned append_ignored(GString *items, const Gradebook *book, const ClassResults *scores) {
    return append_files(items, book, scores->ignored);
}

static unsigned append_doubts(GString *items, const Gradebook *book, const ClassResults *scores) {
    unsigned count = 0;
    for (guint i = 0; i < scores->results->len; i++) {
        const Result *result = scores->results->pdata[i];
        FOR_EACH(doubt, result->doubts) {
            begin_entry(items, book, result->student);
            markup_append(items, "<small>%s</small> ", result->exercise);
            html_message(items, doubt->message);
            g_string_append(items, "</li>\n");
        }
        count += result->doubts.count;
    }
    return count;
}

static unsigned append_moved(GString *items, const Gradebook *book, const ClassResults *scores) {
    FOR_EACH(move, scores->moved) {
        g_autofree char *change = class_move_describe(move, "→");
        begin_entry(items, book, move->student);
        markup_append(items, "<small>%s</small> %s</li>\n", move->exercise, change);
    }
    return scores->moved.count;
}

static unsigned append_notices(GString *items, const Gradebook *book, const ClassResults *scores) {
    (void)book;
    FOR_EACH(notice, scores->notices)
        markup_append(items, "<li>%s</li>\n", *notice);
    return scores->notices.count;
}

typedef struct {
    const char *style, *title, *remedy;
    Concern *concern;        /* for a group of results */
    ListWriter *append_list; /* for any other */
} Group;

static const Group groups[] = {
    {"error", "The grader failed", "No score. Mend the cause, and run the same command again.", failed, NULL},
    {"needs-review", "To review", "No score until you give one in overrides.csv.", undecided, NULL},
    {"needs-review", "Overrides and marks to check", "Change the row, or keep it with cudagrade confirm.",
     NULL, append_doubts},
    {"awaiting-marks", "Awaiting marks", "No score until the sheets in marks/ are filled in.", unmarked,
     NULL},
    {"fair", "Notes on this run", "", NULL, append_notices},
    {"fair", "Other attempts", "The late policy chooses the latest attempt or the best.",
     result_attempt_concern, NULL},
    {"fair", "Not on the roster", "Graded, but left out of the grade sheets.", NULL, append_unmatched},
    {"fair", "Possibly late", "Nothing was taken.", late_by_unknown_time, NULL},
    {"fair", "Other work was passed over", "The score is for an earlier attempt, or for another file.",
     result_passed_over, NULL},
    {"fair", "compute-sanitizer disagrees", "The score stands.", disputed, NULL},
    {"missing", "Scores that moved", "Since the run before.", NULL, append_moved},
    {"missing", "Missing",
     "A student who handed in nothing gets no grade, unless you export with --zero-missing.", missing, NULL},
    {"missing", "Files that were not graded", "", NULL, append_ignored},
};

static int append_results(GString *items, const GArray *rows, Concern *concern) {
    int count = 0;
    for (guint i = 0; i < rows->len; i++) {
        const ClassRow *row = &g_array_index(rows, ClassRow, i);
        const char *text = concern(row->result);
        if (!text)
            continue;
        count++;
        class_row_append_link(g_string_append(items, "<li>"), row);
        markup_append(items, " <small>%s</small> ", row->result->exercise);
        html_message(items, text);
        g_string_append(items, "</li>\n");
    }
    return count;
}

static int append_lists(GString *items, const Gradebook *book, ListWriter *append_list) {
    unsigned count = 0;
    for (guint i = 0; i < book->classes->len; i++)
        count += append_list(items, book, book->classes->pdata[i]);
    return (int)count;
}

void attention_append(GString *page, const Gradebook *book, const GArray *rows) {
    g_string_append(page, "<div class=\"card\" id=\"attention\"><h3>Needs your attention</h3>\n");
    int total = 0;
    for (const Group *group = groups; group < groups + G_N_ELEMENTS(groups); group++) {
        g_autoptr(GString) items = g_string_new(NULL);
        int count = group->concern ? append_results(items, rows, group->concern)
                                   : append_lists(items, book, group->append_list);
        total += count;
        if (count == 0)
            continue;
        markup_append(
            page,
            "<details%s><summary><span class=\"pill %s\">%d</span> <b>%s</b> <small>%s</small></summary>",
            count <= MAX_UNFOLDED_ITEMS ? " open" : "", group->style, count, group->title, group->remedy);
        g_string_append_printf(page, "<ul>\n%s</ul></details>\n", items->str);
    }
    g_string_append(page, total ? "</div>\n" : "<p>Nothing: every submission has a score.</p></div>\n");
}
