#include "grader/class/folder/summary.h"

#include <stdlib.h>
#include <string.h>

#include "grader/class/folder/concerns.h"
#include "grader/class/folder/contents.h"
#include "grader/class/marks/mark_sheets.h"

enum { BAR_WIDTH = 30, MAX_ROWS = 40, MAX_NAME_WIDTH = 40, COMMONEST_SHOWN = 5 };

void summary_show_progress(FILE *stream, unsigned done, unsigned total) {
    if (!terminal_is_interactive(stream))
        return;
    fputs("\r\033[K", stream);
    g_autofree char *filled = g_strnfill(BAR_WIDTH * done / total, '#');
    if (done < total)
        fprintf(stream, "grading [%-*s] %u / %u", BAR_WIDTH, filled, done, total);
    fflush(stream);
}

static int width_of(const char *text) {
    g_autofree char *harmless = terminal_harmless(text);
    return terminal_width_of(harmless);
}

/* With the id that an override would use. */
static char *student_shown(const Result *result) {
    const char *student = result->student;
    const char *name = result->identity.name;
    return !*name || strcmp(name, student) == 0 ? g_strdup(student)
                                                : g_strdup_printf("%s (%s)", name, student);
}

static char *exercise_shown(const Result *result) {
    return g_strdup(result->exercise);
}

static int column_width(const GPtrArray *results, char *(*shown)(const Result *)) {
    int widest = 0;
    for (guint i = 0; i < results->len; i++) {
        const Result *result = results->pdata[i];
        g_autofree char *text = shown(result);
        int width = width_of(text);
        widest = MAX(widest, MIN(width, MAX_NAME_WIDTH));
    }
    return widest;
}

static void print_adjustments(Terminal terminal, const Result *result) {
    bool is_set = result_is_overridden(result, OVERRIDE_FINAL);
    int days = result->late.days;
    g_autoptr(GString) steps = g_string_new(NULL);
    if (result->override.is_present)
        g_string_append_printf(steps,
                               is_set                                         ? ", overridden"
                               : result->override.kind == OVERRIDE_ADJUSTMENT ? ", adjusted by %+g"
                                                                              : ", scored %g by hand",
                               result->override.points);
    if (!is_set && days > 0)
        g_string_append_printf(steps, ", %d day%s late", days, plural(days));
    if (!is_set && result_counts_manual(result))
        g_string_append(steps, ", with marks");
    if (result_awaits_marks(result))
        terminal_print(terminal, YELLOW, "  awaits marks");
    else if (result->has_final_score && steps->len > 0)
        terminal_print(terminal, BLUE, "  %s: %g", steps->str + strlen(", "), result->final_score);
    if (result->has_final_score && result_counts_manual(result))
        terminal_print(terminal, BLUE, " / %d", result->final_max_score);
    if (!is_set && result->late.is_undated)
        terminal_print(terminal, YELLOW, "  %s, with no time given: no penalty",
                       result->submission.marked_late ? "late" : "perhaps late");
}

static void print_score(Terminal terminal, const Result *result) {
    terminal_print(terminal, result_is_perfect(result) ? GREEN : BOLD, "%3d / %d", result->score,
                   result->max_score);
    g_autoptr(GPtrArray) ids = result_mistakes(result);
    for (guint i = 0; i < ids->len; i++)
        terminal_print(terminal, PLAIN, "%s%s", i == 0 ? "  " : ", ", (char *)ids->pdata[i]);
    if (result_is_disputed(result))
        terminal_print(terminal, YELLOW, "  compute-sanitizer disagrees");
    if (result_passed_over(result))
        terminal_print(terminal, YELLOW, "  passed over: %s", result_passed_over(result));
    g_autofree char *usual = g_strconcat(result->exercise, ".cu", NULL);
    if (strcmp(result->file, usual) != 0)
        terminal_print(terminal, PLAIN, "  [%s]", result->file);
}

static void print_row(Terminal terminal, const Result *result, int student_width, int exercise_width) {
    g_autofree char *student = student_shown(result);
    terminal_print(terminal, PLAIN, "%s%*s  %-*s  ", student, MAX(student_width - width_of(student), 0), "",
                   exercise_width, result->exercise);
    if (result->status == OUTCOME_GRADED) {
        print_score(terminal, result);
    } else {
        terminal_print(terminal, YELLOW, "%s", result_status_name(result->status));
        terminal_print(terminal, PLAIN, ": %s", result->reason);
    }
    print_adjustments(terminal, result);
    terminal_print(terminal, PLAIN, "\n");
}

/* A large class is not listed, but whatever has no score, or a doubtful one, always is. */
static void print_rows(Terminal terminal, const GPtrArray *results) {
    bool lists_all = results->len <= MAX_ROWS;
    int student_width = column_width(results, student_shown),
        exercise_width = column_width(results, exercise_shown);
    for (guint i = 0; i < results->len; i++) {
        const Result *result = results->pdata[i];
        if (lists_all || result_is_disputed(result) || result_passed_over(result) ||
            result->late.is_undated || result->status != OUTCOME_GRADED)
            print_row(terminal, result, student_width, exercise_width);
    }
}

static void print_commonest(Terminal terminal, const GPtrArray *results) {
    unsigned counts[FINDING_COUNT] = {0};
    for (guint i = 0; i < results->len; i++) {
        const Result *result = results->pdata[i];
        g_autoptr(GPtrArray) ids = result_mistakes(result);
        for (int id = 0; id < FINDING_COUNT; id++)
            counts[id] += g_ptr_array_find_with_equal_func(ids, finding_id_name(id), g_str_equal, NULL);
    }
    int shown = 0;
    for (; shown < COMMONEST_SHOWN; shown++) {
        int commonest = 0;
        for (int id = 1; id < FINDING_COUNT; id++)
            commonest = counts[id] > counts[commonest] ? id : commonest;
        if (counts[commonest] == 0)
            break;
        terminal_print(terminal, PLAIN, "%s%s (%u)", shown == 0 ? "Commonest mistakes: " : ", ",
                       finding_id_name(commonest), counts[commonest]);
        counts[commonest] = 0;
    }
    if (shown > 0)
        terminal_print(terminal, PLAIN, "\n");
}

static void print_totals(Terminal terminal, const GPtrArray *results) {
    unsigned counts[OUTCOME_ERROR + 1] = {0}, full_marks = 0, by_hand = 0, unmarked = 0, doubts = 0;
    double shares = 0;
    for (guint i = 0; i < results->len; i++) {
        const Result *result = results->pdata[i];
        /* An override settles a result that had no score, so it is no longer left to do. */
        bool is_settled = result->override.is_present && result->override.kind != OVERRIDE_ADJUSTMENT &&
                          result->status != OUTCOME_GRADED;
        unmarked += result_awaits_marks(result);
        doubts += result->doubts.count;
        by_hand += is_settled;
        counts[result->status] += !is_settled;
        full_marks += result_is_perfect(result);
        shares += (double)result->score / result->max_score;
    }
    terminal_print(terminal, BOLD, "%u graded", counts[OUTCOME_GRADED]);
    if (counts[OUTCOME_GRADED] > 0)
        terminal_print(terminal, PLAIN, " (mean %.0f%%, %u with full marks)",
                       100 * shares / counts[OUTCOME_GRADED], full_marks);
    if (by_hand > 0)
        terminal_print(terminal, PLAIN, ", %u scored by hand", by_hand);
    terminal_print(terminal, PLAIN, ", %u to review, %u missing, %u error%s\n", counts[OUTCOME_NEEDS_REVIEW],
                   counts[OUTCOME_MISSING], counts[OUTCOME_ERROR], plural(counts[OUTCOME_ERROR]));
    if (unmarked > 0)
        terminal_print(terminal, YELLOW,
                       "%u of them %s no grade until the sheets in " MARKS_FOLDER "/ are filled in\n",
                       unmarked, unmarked == 1 ? "has" : "have");
    if (doubts > 0)
        terminal_print(terminal, YELLOW, "%u override%s or mark%s to check; " DOUBT_REMEDY "\n", doubts,
                       plural(doubts), plural(doubts));
}

static void print_entry(Terminal terminal, const char *label, const char *subject, const char *text) {
    terminal_print(terminal, YELLOW, "%s: ", label);
    terminal_print(terminal, PLAIN, "%s: %s\n", subject, text);
}

static void print_rest(Terminal terminal, const char *label, unsigned count, const char *key) {
    if (count > MAX_ROWS)
        terminal_print(terminal, PLAIN, "%s: %u more, under \"%s\" in scores.json\n", label, count - MAX_ROWS,
                       key);
}

static void print_files(Terminal terminal, ClassFiles files, const char *key, const char *label) {
    for (unsigned i = 0; i < MIN(files.count, MAX_ROWS); i++)
        print_entry(terminal, label, files.items[i].path, files.items[i].reason);
    print_rest(terminal, label, files.count, key);
}

static void print_moves(Terminal terminal, const ClassResults *scores) {
    for (unsigned i = 0; i < MIN(scores->moved.count, MAX_ROWS); i++) {
        const ClassMove *move = &scores->moved.items[i];
        g_autofree char *subject = g_strconcat(move->student, " ", move->exercise, NULL),
                        *text = class_move_describe(move, "->");
        print_entry(terminal, "moved", subject, text);
    }
    print_rest(terminal, "moved", scores->moved.count, "moved");
}

static void print_doubts(Terminal terminal, const GPtrArray *results) {
    unsigned count = 0;
    for (guint i = 0; i < results->len; i++) {
        const Result *result = results->pdata[i];
        FOR_EACH(doubt, result->doubts) {
            g_autofree char *student = student_shown(result),
                            *subject = g_strconcat(student, " ", result->exercise, NULL);
            if (count++ < MAX_ROWS)
                print_entry(terminal, "attention", subject, doubt->message);
        }
    }
    print_rest(terminal, "attention", count, "doubts");
}

/* Each may be a wrong grade, so none is left out. */
static void print_attempts(Terminal terminal, const GPtrArray *results) {
    for (guint i = 0; i < results->len; i++) {
        const Result *result = results->pdata[i];
        if (!result_attempt_concern(result))
            continue;
        g_autofree char *student = student_shown(result),
                        *subject = g_strconcat(student, " ", result->exercise, NULL);
        print_entry(terminal, "attempts", subject, result_attempt_concern(result));
    }
}

static void print_notices(Terminal terminal, TextList notices) {
    for (unsigned i = 0; i < MIN(notices.count, MAX_ROWS); i++) {
        terminal_print(terminal, YELLOW, "note: ");
        terminal_print(terminal, PLAIN, "%s\n", notices.items[i]);
    }
    print_rest(terminal, "note", notices.count, "notices");
}

static void print_download(Terminal terminal, const ClassResults *scores) {
    int junk = scores->junk_files;
    if (strcmp(scores->layout, "plain") != 0)
        terminal_print(terminal, PLAIN, "Read as a %s download\n", scores->layout);
    if (junk > 0)
        terminal_print(terminal, PLAIN, "Dropped %d hidden or system file%s\n", junk, plural(junk));
}

void summary_print(Terminal terminal, const ClassResults *scores) {
    print_rows(terminal, scores->results);
    print_files(terminal, scores->ignored, "ignored", "not graded");
    print_files(terminal, scores->unmatched, "unmatched", "unmatched");
    print_moves(terminal, scores);
    print_doubts(terminal, scores->results);
    print_attempts(terminal, scores->results);
    print_notices(terminal, scores->notices);
    terminal_print(terminal, PLAIN, "\n");
    print_download(terminal, scores);
    print_totals(terminal, scores->results);
    print_commonest(terminal, scores->results);
}
