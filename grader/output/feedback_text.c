#include "grader/output/feedback_text.h"

#include <math.h>
#include <string.h>

#include "grader/class/marks/final_scores.h"
#include "grader/output/feedback.h"
#include "grader/output/feedback_cases.h"
#include "grader/output/wording.h"

typedef struct {
    Terminal terminal;
    char *text;
    size_t size;
} Capture;

static Terminal capture_start(Capture *capture) {
    capture->terminal = (Terminal){.stream = open_memstream(&capture->text, &capture->size)};
    return capture->terminal;
}

static char *capture_finish(Capture *capture) {
    fclose(capture->terminal.stream);
    return g_strchomp(capture->text);
}

const char *text_of_standing(Standing standing) {
    return standing == STANDING_ERROR
               ? "The grader failed, so there is no score yet. This is not a zero, and "
                 "not your fault: tell the course staff."
           : standing == STANDING_NEEDS_REVIEW
               ? "A person has to look at this, so there is no score yet. This is not a zero."
           : standing == STANDING_AWAITING_MARKS ? "The course staff have not finished marking this, so "
                                                   "there is no score yet. This is not a zero."
                                                 : "Nothing that could be graded was handed in.";
}

char *text_of_adjustment(const Result *result) {
    const ResultLateness *late = &result->late;
    const ResultOverride *override = &result->override;
    if (result_is_overridden(result, OVERRIDE_FINAL))
        return g_strdup_printf("The instructor set the score to %g: %s", override->points, override->reason);
    bool is_replaced = result_is_overridden(result, OVERRIDE_AUTOMATIC);
    g_autoptr(GString) text = g_string_new(NULL);
    if (late->penalty > 0 && result->has_final_score)
        g_string_append_printf(text, "%d day%s late: %g%% (%g points) is taken from %g. ", late->days,
                               plural((uint64_t)late->days), late->percent, late->penalty,
                               final_score_earned(result));
    if (is_replaced)
        g_string_append_printf(text, "The instructor scored the program %g / %d: %s", override->points,
                               result->max_score, override->reason);
    else if (override->is_present && result->status == OUTCOME_GRADED)
        g_string_append_printf(text, "The instructor %s %g point%s: %s",
                               override->points < 0 ? "took off" : "added", fabs(override->points),
                               fabs(override->points) == 1 ? "" : "s", override->reason);
    return text->len > 0 ? g_strchomp(g_strdup(text->str)) : NULL;
}

const char *text_of_attempt(const Result *result) {
    return !result->has_later_attempt ? NULL
           : result->status == OUTCOME_GRADED
               ? "An earlier attempt counts, because it is worth more than your latest."
               : "This is an earlier attempt, which may be worth more than your latest.";
}

static void print_total(Terminal terminal, const Gradebook *book, const Record *record) {
    Standing standing = record_standing(record);
    if (standing == STANDING_SCORED)
        terminal_print(terminal, PLAIN, "Score: %g / %g\n", gradebook_scale(book, record_score(record)),
                       gradebook_maximum(book));
    else
        terminal_print(terminal, PLAIN, "%s\n", text_of_standing(standing));
}

/* An LMS may show this text as HTML, and the student chose the file's name. */
static void print_plain_location(Terminal terminal, ResultLocation at) {
    g_autofree char *location = wording_of_location(at);
    terminal_print(terminal, PLAIN, " at %s",
                   g_strcanon(location, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS " ./-", '_'));
}

static void print_score(Terminal terminal, const Result *result) {
    terminal_print(terminal, PLAIN, "%s: ", result->exercise);
    if (result_standing(result) == STANDING_SCORED)
        terminal_print(terminal, PLAIN, "%g / %d", result->final_score, result->final_max_score);
    else
        terminal_print(terminal, PLAIN, "%s", standing_name(result_standing(result)));
    FOR_EACH(finding, result->findings) {
        terminal_print(terminal, PLAIN, "; %s", finding->id);
        if (finding->remark.at.line > 0)
            print_plain_location(terminal, finding->remark.at);
    }
    terminal_print(terminal, PLAIN, "\n");
}

static void print_standing(Terminal terminal, const Result *result) {
    g_autofree char *adjustment = text_of_adjustment(result);
    terminal_print(terminal, PLAIN, "\n");
    print_score(terminal, result);
    if (text_of_attempt(result))
        terminal_paragraph(terminal, PLAIN, 0, text_of_attempt(result));
    if (adjustment)
        terminal_paragraph(terminal, PLAIN, 0, adjustment);
    else if (result_standing(result) != STANDING_SCORED && *result->reason)
        terminal_paragraph(terminal, PLAIN, 0, result->reason);
    feedback_print_manual(terminal, result);
}

static bool is_listed(const Result *result, const char *criterion_id) {
    FOR_EACH(criterion, result->criteria) {
        if (strcmp(criterion->id, criterion_id) == 0)
            return true;
    }
    return false;
}

/* With no criterion, prints the advice and the findings that cost no points. */
static void print_findings(Terminal terminal, const Result *result, const ResultCriterion *criterion) {
    FOR_EACH(finding, result->findings) {
        if (criterion ? strcmp(finding->criterion, criterion->id) == 0
                      : !is_listed(result, finding->criterion))
            feedback_print_finding(terminal, result, finding);
    }
    if (!criterion)
        feedback_print_advice(terminal, result);
}

char *text_of_scores(const Gradebook *book, const Record *record) {
    Capture capture;
    Terminal terminal = capture_start(&capture);
    print_total(terminal, book, record);
    for (guint i = 0; i < record->results->len; i++) {
        print_score(terminal, record->results->pdata[i]);
        feedback_print_manual(terminal, record->results->pdata[i]);
    }
    /* Staff may write vector<int>, and with a space after it a < opens no tag. */
    g_autofree char *text = capture_finish(&capture);
    g_autoptr(GRegex) tag = g_regex_new("<(?=[[:alpha:]/!?])", G_REGEX_RAW, 0, NULL);
    return g_regex_replace_literal(tag, text, -1, 0, "< ", 0, NULL);
}

char *text_of_overview(const Gradebook *book, const Record *record) {
    Capture capture;
    Terminal terminal = capture_start(&capture);
    print_total(terminal, book, record);
    for (guint i = 0; i < record->results->len; i++) {
        print_standing(terminal, record->results->pdata[i]);
        print_findings(terminal, record->results->pdata[i], NULL);
    }
    return capture_finish(&capture);
}

char *text_of_criterion(const Result *result, const ResultCriterion *criterion) {
    Capture capture;
    Terminal terminal = capture_start(&capture);
    if (*criterion->mark.reason)
        terminal_print(terminal, PLAIN, "%s\n\n", criterion->mark.reason);
    print_findings(terminal, result, criterion);
    return capture_finish(&capture);
}

/* Some formats show no text for a test that passed, so a finding goes with a case that did not. */
static const ResultCase *case_to_explain(const Result *result, const ResultFinding *finding) {
    const ResultCase *own = result_case_of(result, finding);
    if (own && own->mark.status != RESULT_PASSED)
        return own;
    FOR_EACH(test, result->cases) {
        if (test->mark.status != RESULT_PASSED)
            return test;
    }
    return own ? own : result->cases.items;
}

char *text_of_case(const Result *result, const ResultCase *test) {
    Capture capture;
    Terminal terminal = capture_start(&capture);
    feedback_print_failure(terminal, test, 0);
    if (result_case_is_explained(test))
        terminal_print(terminal, PLAIN, "\n");
    FOR_EACH(finding, result->findings) {
        if (strcmp(finding->criterion, criterion_kind_id(CRITERION_RESULT)) == 0 &&
            case_to_explain(result, finding) == test)
            feedback_print_finding(terminal, result, finding);
    }
    return capture_finish(&capture);
}

char *text_of_everything(const Gradebook *book, const Record *record) {
    Capture capture;
    Terminal terminal = capture_start(&capture);
    print_total(terminal, book, record);
    for (guint i = 0; i < record->results->len; i++) {
        const Result *result = record->results->pdata[i];
        print_standing(terminal, result);
        terminal_print(terminal, PLAIN, "\n");
        feedback_print_findings(terminal, result);
        if (result->status == OUTCOME_GRADED)
            feedback_print_score(terminal, result);
    }
    return capture_finish(&capture);
}

char *text_clipped(char *text, size_t most_bytes) {
    if (strlen(text) <= most_bytes)
        return text;
    g_autofree char *whole = text;
    *g_utf8_prev_char(whole + most_bytes + 1) = '\0';
    return g_strconcat(whole, "\n[The rest is left out. `cudagrade check` shows it all.]", NULL);
}
