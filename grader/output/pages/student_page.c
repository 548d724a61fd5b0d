#include "grader/output/pages/student_page.h"

#include "grader/output/feedback_text.h"
#include "grader/output/pages/case_list.h"
#include "grader/output/pages/html.h"
#include "grader/output/pages/output_picture.h"
#include "grader/output/pages/source_view.h"
#include "grader/output/wording.h"

extern const char asset_student_css[];

static void append_header(GString *page, const Gradebook *book, const Record *record) {
    markup_append(page, "<header><div><p class=\"eyebrow\">CUDA feedback</p><h1><bdi>%s</bdi></h1></div>",
                  *record->name ? record->name : "Your program");
    if (book->is_assignment && record_standing(record) == STANDING_SCORED)
        markup_append(page, "<p class=\"total\"><b>%g</b> / %g</p>",
                      gradebook_scale(book, record_score(record)), gradebook_maximum(book));
    g_string_append(page, "</header>\n");
}

static void append_notices(GString *page, const Result *result) {
    g_autofree char *adjustment = text_of_adjustment(result);
    if (result_standing(result) != STANDING_SCORED) {
        markup_append(page, "<p class=\"notice\"><b>%s</b><br>", text_of_standing(result_standing(result)));
        html_message(page, result_awaits_marks(result) ? "" : result->reason);
        g_string_append(page, "</p>\n");
    }
    if (text_of_attempt(result))
        markup_append(page, "<p class=\"notice\">%s</p>\n", text_of_attempt(result));
    if (adjustment)
        markup_append(page, "<p class=\"notice\">%s</p>\n", adjustment);
    g_autofree char *rest = wording_of_uncounted_manual(result);
    if (rest)
        markup_append(page, "<p class=\"notice\">%s</p>\n", rest);
}

static void append_criteria(GString *page, const Result *result) {
    g_string_append(page, "<ul class=\"criteria\">\n");
    FOR_EACH(criterion, result->criteria) {
        int points = criterion->mark.points, maximum = criterion->mark.max_points;
        markup_append(page,
                      "<li class=\"%s\"><span>%s</span><b>%d / %d</b>"
                      "<div class=\"bar\"><i style=\"width:%.0f%%\"></i></div><small>",
                      criterion->mark.status == RESULT_SKIPPED ? "missing" : html_band(points, maximum),
                      criterion->title, points, maximum, 100.0 * points / MAX(maximum, 1));
        html_message(page, criterion->mark.reason);
        g_string_append(page, "</small></li>\n");
    }
    g_string_append(page, "</ul>\n");
}

static void append_manual(GString *page, const Result *result) {
    g_string_append(page, "<ul class=\"criteria\">\n");
    FOR_EACH(criterion, result->manual) {
        g_autofree char *points = wording_of_manual_points(criterion);
        markup_append(page,
                      "<li class=\"%s\"><span>%s <small>marked by staff</small></span><b>%s</b>"
                      "<div class=\"bar\"><i style=\"width:%.0f%%\"></i></div><div class=\"comment\">",
                      criterion->is_marked ? html_band(criterion->points, criterion->max_points)
                                           : "awaiting-marks",
                      criterion->title, points, 100 * criterion->points / MAX(criterion->max_points, 1));
        html_message(page, criterion->comment);
        g_string_append(page, "</div></li>\n");
    }
    g_string_append(page, "</ul>\n");
}

static void append_mistakes(GString *page, const Result *result, unsigned section) {
    if (result->findings.count == 0)
        return;
    g_string_append(page,
                    "<div class=\"card\"><h3>What to mend, in this order</h3><ol class=\"mistakes\">\n");
    int number = 0;
    FOR_EACH(finding, result->findings) {
        markup_append(page, "<li><a href=\"#e%u-finding%d\">", section, ++number);
        html_message(page, finding->remark.message);
        g_string_append(page, "</a>");
        g_autofree char *location = wording_of_location(finding->remark.at);
        if (finding->remark.at.line > 0)
            markup_append(page, " <small>%s</small>", location);
        g_string_append(page, "</li>\n");
    }
    g_string_append(page, "</ol></div>\n");
}

static bool has_finding_at(const Result *result, ResultLocation at) {
    FOR_EACH(finding, result->findings) {
        if (at.line > 0 && finding->remark.at.line == at.line &&
            g_str_equal(finding->remark.at.file, at.file))
            return true;
    }
    return false;
}

static void append_timeline(GString *page, const Listings *listings) {
    const Result *result = listings->result;
    if (result->calls.count == 0)
        return;
    g_string_append(page, "<div class=\"card\"><h3>Your CUDA calls, in order</h3><ol class=\"timeline\">\n");
    FOR_EACH(call, result->calls) {
        int repeats = call->repeats;
        markup_append(page, "<li class=\"%s%s\"><div><code>%s</code>", call->kind,
                      has_finding_at(result, call->at) ? " faulty" : "", call->name);
        if (repeats > 1)
            markup_append(page, " <b>× %d</b>", repeats);
        markup_append(page, " <small>%s</small></div>", call->detail);
        if (call->at.line > 0)
            listings_append_link(page, listings, call->at);
        g_string_append(page, "</li>\n");
    }
    g_string_append(page, "</ol>");
    if (result->calls_omitted > 0)
        markup_append(page, "<p><small>%d more are not shown.</small></p>", result->calls_omitted);
    g_string_append(page, "</div>\n");
}

static void append_result(GString *page, const Gradebook *book, const Result *result, unsigned section) {
    const char *exercise = result->exercise, *title = gradebook_exercise_title(book, exercise);
    markup_append(page, "<section id=\"%s\"><h2><span>%s <small>%s</small></span>", exercise, title,
                  g_str_equal(title, exercise) ? "" : exercise);
    html_score(page, result);
    g_string_append(page, "</h2>\n");
    append_notices(page, result);
    if (result->status == OUTCOME_GRADED)
        append_criteria(page, result);
    if (result_counts_manual(result))
        append_manual(page, result);
    if (result_shows_cases(result))
        case_list_append(page, result);
    g_autoptr(Listings) listings = listings_new(result, section);
    g_string_append(page, "<div class=\"columns\"><div>\n");
    append_mistakes(page, result, section);
    source_view_append(page, listings);
    g_string_append(page, "</div><aside>");
    output_picture_append(page, &result->output_map, section);
    append_timeline(page, listings);
    g_string_append(page, "</aside></div></section>\n");
}

void student_page_append(GString *page, const Gradebook *book, const Record *record) {
    g_autofree char *title = g_strconcat("CUDA feedback", *record->name ? " for " : "", record->name, NULL);
    bool has_cases = false;
    for (guint i = 0; i < record->results->len; i++)
        has_cases |= ((const Result *)record->results->pdata[i])->cases.count > 0;
    html_begin(page, title, asset_student_css, has_cases, NULL);
    append_header(page, book, record);
    for (guint i = 0; i < record->results->len; i++)
        append_result(page, book, record->results->pdata[i], i);
    html_end(page, NULL);
}
