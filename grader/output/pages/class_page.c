#include "grader/output/pages/class_page.h"

#include <string.h>

#include "grader/class/folder/concerns.h"
#include "grader/output/pages/attention.h"
#include "grader/output/pages/html.h"
#include "grader/output/pages/identical.h"
#include "grader/output/wording.h"

extern const char asset_class_css[], asset_class_js[];

enum { FULL_MARKS_BIN = 10, COMMONEST_SHOWN = 7 };

typedef struct {
    const char *id;
    GPtrArray *rows; /* ClassRow: who made it */
} Mistake;

static bool is_scored(const ClassRow *row) {
    return result_standing(row->result) == STANDING_SCORED;
}

static double percent_of(const ClassRow *row) {
    return 100 * row->result->final_score / MAX(row->result->final_max_score, 1);
}

static int bin_of(const ClassRow *row) {
    return (int)CLAMP(percent_of(row) / 10, 0, FULL_MARKS_BIN);
}

static int by_frequency(const void *left, const void *right) {
    const Mistake *a = left, *b = right;
    return a->rows->len != b->rows->len ? (int)b->rows->len - (int)a->rows->len : strcmp(a->id, b->id);
}

static void mistake_clear(void *mistake) {
    g_ptr_array_unref(((Mistake *)mistake)->rows);
}

static GArray *count_mistakes(const GArray *rows) {
    GArray *mistakes = g_array_new(FALSE, FALSE, sizeof(Mistake));
    g_array_set_clear_func(mistakes, mistake_clear);
    g_autoptr(GHashTable) rows_by_id = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint i = 0; i < rows->len; i++) {
        ClassRow *row = &g_array_index(rows, ClassRow, i);
        g_autoptr(GPtrArray) ids = result_mistakes(row->result);
        for (guint j = 0; j < ids->len; j++) {
            GPtrArray *makers = g_hash_table_lookup(rows_by_id, ids->pdata[j]);
            if (!makers) {
                makers = g_ptr_array_new();
                g_hash_table_insert(rows_by_id, ids->pdata[j], makers);
                g_array_append_val(mistakes, ((Mistake){ids->pdata[j], makers}));
            }
            g_ptr_array_add(makers, row);
        }
    }
    g_array_sort(mistakes, by_frequency);
    return mistakes;
}

static int by_value(const void *left, const void *right) {
    double a = *(const double *)left, b = *(const double *)right;
    return (a > b) - (a < b);
}

static void append_figure(GString *page, const char *style, double value, const char *unit,
                          const char *label) {
    markup_append(page, "<li class=\"%s\"><b>%.0f%s</b> %s</li>", style, value, unit, label);
}

static void append_figures(GString *page, const Gradebook *book, const GArray *rows) {
    g_autoptr(GArray) percents = g_array_new(FALSE, FALSE, sizeof(double));
    unsigned counts[STANDING_ERROR + 1] = {0};
    double sum = 0;
    for (guint i = 0; i < rows->len; i++) {
        const ClassRow *row = &g_array_index(rows, ClassRow, i);
        double percent = percent_of(row);
        counts[result_standing(row->result)]++;
        sum += percent;
        if (is_scored(row))
            g_array_append_val(percents, percent);
    }
    g_array_sort(percents, by_value);
    guint scored = percents->len,
          unscored = counts[STANDING_AWAITING_MARKS] + counts[STANDING_NEEDS_REVIEW] + counts[STANDING_ERROR];
    g_string_append(page, "<ul class=\"figures\">");
    append_figure(page, "", book->records->len, "", book->records->len == 1 ? "student" : "students");
    append_figure(page, "", scored, "", "graded");
    if (scored > 0) {
        const double *sorted = &g_array_index(percents, double, 0);
        append_figure(page, "", sum / scored, "%", "mean");
        append_figure(page, "", (sorted[(scored - 1) / 2] + sorted[scored / 2]) / 2, "%", "median");
    }
    append_figure(page, unscored ? "needs-review" : "", unscored, "", "awaiting a score");
    append_figure(page, "", counts[STANDING_MISSING], "", "missing");
    g_string_append(page, "</ul>\n");
}

static char *bin_name(int bin) {
    return bin == FULL_MARKS_BIN ? g_strdup("100%") : g_strdup_printf("%d–%d%%", 10 * bin, 10 * bin + 9);
}

static void append_distribution(GString *page, const GArray *rows) {
    unsigned counts[FULL_MARKS_BIN + 1] = {0}, most = 1;
    for (guint i = 0; i < rows->len; i++) {
        const ClassRow *row = &g_array_index(rows, ClassRow, i);
        counts[bin_of(row)] += is_scored(row);
        most = MAX(most, counts[bin_of(row)]);
    }
    g_string_append(page,
                    "<div class=\"card\"><h3>Scores <small>per cent; choose a bar to list it</small></h3>"
                    "<div id=\"distribution\">\n");
    for (int bin = 0; bin <= FULL_MARKS_BIN; bin++) {
        g_autofree char *name = bin_name(bin);
        markup_append(page,
                      "<button class=\"%s\" data-filter=\"bin\" value=\"%d\" title=\"%s\"><b>%u</b>"
                      "<i style=\"--share:%.3f\"></i><small>%d%s</small></button>\n",
                      html_band(bin, FULL_MARKS_BIN), bin, name, counts[bin], (double)counts[bin] / most,
                      10 * bin, bin == FULL_MARKS_BIN ? "" : "+");
    }
    g_string_append(page, "</div></div>\n");
}

static void append_mistake(GString *page, const Gradebook *book, const Mistake *mistake, guint most) {
    markup_append(page,
                  "<details><summary><code>%s</code><span class=\"bar\"><i style=\"width:%u%%\"></i></span>"
                  "<b>%u</b></summary><p>",
                  mistake->id, 100 * mistake->rows->len / most, mistake->rows->len);
    for (guint i = 0; i < mistake->rows->len; i++) {
        const ClassRow *row = mistake->rows->pdata[i];
        class_row_append_link(g_string_append(page, i ? ", " : ""), row);
        if (book->exercises->len > 1)
            markup_append(page, " <small>%s</small>", row->result->exercise);
    }
    g_string_append(page, "</p></details>\n");
}

static void append_commonest(GString *page, const Gradebook *book, const GArray *mistakes) {
    g_string_append(page, "<div class=\"card\" id=\"commonest\"><h3>Commonest mistakes "
                          "<small>open one to see who made it</small></h3>\n");
    for (guint i = 0; i < MIN(mistakes->len, COMMONEST_SHOWN); i++)
        append_mistake(page, book, &g_array_index(mistakes, Mistake, i),
                       g_array_index(mistakes, Mistake, 0).rows->len);
    g_string_append(page, mistakes->len ? "</div>\n" : "<p>None.</p></div>\n");
}

static void begin_menu(GString *page, const char *field, const char *any) {
    markup_append(page, "<select name=\"%s\" aria-label=\"%s\"><option value=\"\">%s</option>", field, any,
                  any);
}

static void append_filters(GString *page, const Gradebook *book, const GArray *mistakes) {
    g_string_append(page, "<form id=\"filters\"><input name=\"search\" type=\"search\" aria-label=\"Search\" "
                          "placeholder=\"Name, id or group\">");
    begin_menu(page, "exercise", "Any exercise");
    for (guint i = 0; i < book->exercises->len; i++)
        markup_append(page, "<option>%s</option>", gradebook_exercise_at(book, i)->id);
    begin_menu(g_string_append(page, "</select>"), "status", "Any status");
    for (Standing standing = 0; standing <= STANDING_ERROR; standing++)
        markup_append(page, "<option>%s</option>", standing_name(standing));
    g_string_append(page, "<option>late</option><option>override</option>");
    begin_menu(g_string_append(page, "</select>"), "mistake", "Any mistake");
    for (guint i = 0; i < mistakes->len; i++)
        markup_append(page, "<option>%s</option>", g_array_index(mistakes, Mistake, i).id);
    begin_menu(g_string_append(page, "</select>"), "bin", "Any score");
    for (int bin = FULL_MARKS_BIN; bin >= 0; bin--) {
        g_autofree char *name = bin_name(bin);
        markup_append(page, "<option value=\"%d\">%s</option>", bin, name);
    }
    g_string_append(page, "</select><button type=\"reset\">Clear</button><output></output></form>\n");
}

static void append_student_cell(GString *page, const ClassRow *row) {
    const Record *record = row->record;
    const char *group = row->result->submission.group;
    markup_append(page, "<td data-sort=\"%s\">", record->name);
    class_row_append_link(page, row);
    markup_append(page, " <small><bdi>%s</bdi> <bdi>%s</bdi></small></td>",
                  strcmp(record->key, record->name) == 0 ? "" : record->key, group);
}

static void append_number_cell(GString *page, bool present, double order) {
    if (present)
        markup_append(page, "<td data-sort=\"%g\">", order);
    else
        g_string_append(page, "<td data-sort=\"\">");
}

static void append_score_cells(GString *page, const ClassRow *row, bool is_late) {
    const ResultLateness *late = &row->result->late;
    const ResultOverride *override = &row->result->override;
    bool has_raw = row->result->status == OUTCOME_GRADED;
    append_number_cell(page, has_raw, row->result->score);
    if (has_raw)
        markup_append(page, "%d", row->result->score);
    FOR_EACH(criterion, row->result->manual) {
        g_autofree char *points = wording_of_manual_points(criterion);
        markup_append(page, "<br><small>%s %s</small>", criterion->id, points);
    }
    append_number_cell(g_string_append(page, "</td>"), is_late, late->days);
    if (late->days > 0)
        markup_append(page, "−%g <small>%d d</small>", late->penalty, late->days);
    else if (is_late)
        g_string_append(page, "<small>late</small>");
    append_number_cell(g_string_append(page, "</td>"), is_scored(row), percent_of(row));
    html_score(page, row->result);
    if (result_is_overridden(row->result, OVERRIDE_ADJUSTMENT))
        markup_append(page, " <small>override %+g: %s</small>", override->points, override->reason);
    else if (override->is_present)
        markup_append(page, " <small>override: %s</small>", override->reason);
    g_string_append(page, "</td>");
}

static void append_row(GString *page, const ClassRow *row) {
    const Result *result = row->result;
    const ResultIdentity *identity = row->record->identity;
    const ResultSubmission *submission = &result->submission;
    g_autoptr(GPtrArray) ids = result_mistakes(result);
    g_ptr_array_add(ids, NULL);
    g_autofree char *mistakes = g_strjoinv(" ", (char **)ids->pdata);
    bool is_late = result->late.is_present || submission->marked_late;
    markup_append(page,
                  "<tr data-exercise=\"%s\" data-status=\"%s%s%s\" data-mistake=\"%s\" data-bin=\"%d\" "
                  "data-ids=\"%s %s %s\">",
                  result->exercise, standing_name(result_standing(result)), is_late ? " late" : "",
                  result->override.is_present ? " override" : "", mistakes, is_scored(row) ? bin_of(row) : -1,
                  identity->username, identity->email, identity->student_number);
    append_student_cell(page, row);
    markup_append(page, "<td>%s</td>", result->exercise);
    append_score_cells(page, row, is_late);
    g_string_append(page, "<td>");
    for (char **id = (char **)ids->pdata; *id; id++)
        markup_append(page, "<code>%s</code> ", *id);
    markup_append(page, "</td><td><small><bdi>%s</bdi></small></td></tr>\n", submission->graded_file);
}

static void append_table(GString *page, const GArray *rows) {
    g_string_append(page,
                    "<div class=\"scroller\"><table><thead><tr><th><button>Student</button></th>"
                    "<th><button>Exercise</button></th><th data-numbers><button>Raw</button></th>"
                    "<th data-numbers><button>Late</button></th><th data-numbers><button>Score</button></th>"
                    "<th><button>Mistakes</button></th><th><button>Graded file</button></th></tr></thead>\n"
                    "<tbody>\n");
    for (guint i = 0; i < rows->len; i++)
        append_row(page, &g_array_index(rows, ClassRow, i));
    g_string_append(page, "</tbody></table></div>\n");
}

void class_page_append(GString *page, const Gradebook *book, const PassCounts *passes) {
    g_autoptr(GArray) rows = class_rows(book);
    g_autoptr(GArray) mistakes = count_mistakes(rows);
    g_autofree char *title =
        book->exercises->len == 1
            ? g_strdup(gradebook_exercise_title(book, gradebook_exercise_at(book, 0)->id))
            : g_strdup_printf("%u exercises", book->exercises->len);
    html_begin(page, "Class results", asset_class_css, !pass_counts_are_empty(passes), asset_class_js);
    markup_append(
        page,
        "<header><div><p class=\"eyebrow\">Class results, for staff only</p><h1>%s</h1></div></header>\n",
        title);
    append_figures(page, book, rows);
    attention_append(page, book, rows);
    g_string_append(page, "<div class=\"pair\">\n");
    append_distribution(page, rows);
    append_commonest(page, book, mistakes);
    g_string_append(page, "</div>\n");
    pass_counts_append(page, passes, book);
    identical_append(page, book);
    g_string_append(page, "<div class=\"card\" id=\"submissions\"><h3>Submissions</h3>\n");
    append_filters(page, book, mistakes);
    append_table(page, rows);
    g_string_append(page, "</div>\n");
    html_end(page, asset_class_js);
}
