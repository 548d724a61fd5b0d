#include "grader/class/marks/doubts.h"

#include <string.h>

#define USUAL_EXTRA_CREDIT 1.2 /* times the maximum */

/* Takes the text. With no key, it lasts until its cause is mended. */
static void add_doubt(cJSON *doubts, const char *id, const StaffEntry *entry, const char *key, char *text) {
    g_autofree char *owned = text;
    g_autofree char *message =
        entry ? g_strdup_printf("%s (%s, line %d)", text, basename(entry->sheet->path), entry->line)
              : g_strdup(text);
    cJSON *doubt = json_append_object(doubts);
    json_add_text(doubt, "id", id);
    json_add_text(doubt, "message", message);
    json_add_text(doubt, "key", key);
}

void doubt_if_stale(cJSON *doubts, const StaffEntry *entry, const Basis *basis, const char *name, int out_of,
                    bool is_held) {
    bool has_changed = basis->is_other_work || basis->is_in_old_row;
    if (!has_changed && basis->out_of == out_of)
        return;
    GString *text = g_string_new(NULL);
    g_string_printf(text, "%s, `%s`, is stale, because ", name, entry->typed);
    if (has_changed)
        g_string_append_printf(text, "the student's work has changed since %s%s",
                               basis->is_other_work ? "it was given" : "its sheet was written",
                               basis->out_of != out_of ? ", and " : "");
    if (basis->out_of != out_of)
        g_string_append_printf(text, "%s out of %d and the rubric's total for it is now %d",
                               entry->titled_out_of == basis->out_of ? "its column is titled"
                                                                     : "it was given",
                               basis->out_of, out_of);
    g_string_append(text, is_held ? "; there is no grade until you change it" : "; it still counts");
    add_doubt(doubts, "stale", entry, is_held ? NULL : basis->key, g_string_free(text, FALSE));
}

/* A spreadsheet saves +5 as 5. */
static bool may_have_lost_sign(const Basis *basis, const Result *result) {
    double points = result->override.points;
    return basis->was_signed || (result->status == OUTCOME_GRADED && result->score > 0 && points > 0 &&
                                 (4 * points <= result->final_max_score || 2 * points <= result->score));
}

/* Returns NULL if there is nothing to say. */
static char *suspicion(const StaffEntry *entry, const Basis *basis, const Result *result) {
    const char *typed = entry->typed + strspn(entry->typed, "='");
    bool is_bare = entry->amount.form == AMOUNT_BARE;
    if (is_bare && may_have_lost_sign(basis, result))
        return g_strdup_printf(
            "the override `%s` sets the whole score to %g, but it %s, and spreadsheets drop "
            "that sign; write `add %s` or `final %s`",
            typed, result->final_score, basis->was_signed ? "once had a +" : "may have had a +", typed,
            typed);
    if (is_bare && result->manual.count > 0 && result->final_score > 0)
        return g_strdup_printf(
            "the override `%s` sets the whole score, out of %d, so marks add nothing to it; "
            "write `final %s` or `automatic %s`",
            typed, result->final_max_score, typed, typed);
    if (result->final_score > USUAL_EXTRA_CREDIT * result->final_max_score)
        return g_strdup_printf("the override `%s` gives %g of %d, which is a lot of extra credit", typed,
                               result->final_score, result->final_max_score);
    return NULL;
}

void doubt_override(cJSON *doubts, const StaffEntry *entry, const Basis *basis, const Result *result) {
    if (result->override.kind == OVERRIDE_ADJUSTMENT && result->status != OUTCOME_GRADED) {
        add_doubt(
            doubts, "unused", entry, NULL,
            g_strdup_printf("the override `%s` has no score to adjust, because the result is %s; give a "
                            "whole score in its place",
                            entry->typed, result_status_name(result->status)));
        return;
    }
    char *text = basis->is_confirmed ? NULL : suspicion(entry, basis, result);
    if (text)
        add_doubt(doubts, "suspicious", entry, basis->key, text);
}

void doubt_unused_marks(cJSON *doubts, const Result *result) {
    double points = 0;
    FOR_EACH(criterion, result->manual)
        points += criterion->points;
    if (points > 0 && result->status == OUTCOME_MISSING && !result->override.is_present)
        add_doubt(doubts, "unused", NULL, NULL,
                  g_strdup_printf("marks of %g do not count, because the program is missing; the override "
                                  "`automatic 0` makes them count",
                                  points));
}
