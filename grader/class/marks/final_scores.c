#include "grader/class/marks/final_scores.h"

#include <math.h>

#include "grader/class/marks/confirmations.h"
#include "grader/class/marks/doubts.h"
#include "grader/class/marks/mark_sheets.h"
#include "grader/class/marks/overrides.h"

enum { MOST_TIMES_MAXIMUM = 2 }; /* an override beyond this is a slip of the finger */

static double rounded(double points) {
    return round(100 * points) / 100;
}

double final_score_earned(const Result *result) {
    double earned =
        result_is_overridden(result, OVERRIDE_AUTOMATIC) ? result->override.points : result->score;
    for (unsigned i = 0; result_counts_manual(result) && i < result->manual.count; i++)
        earned += result->manual.items[i].points;
    return rounded(earned);
}

double final_score_penalty(double percent, int maximum, double earned) {
    return MIN(round(percent * maximum) / 100, earned);
}

void final_score_compute(Result *result) {
    const ResultOverride *override = &result->override;
    bool is_complete = result_is_overridden(result, OVERRIDE_AUTOMATIC) || result->status == OUTCOME_GRADED;
    for (unsigned i = 0; result_counts_manual(result) && i < result->manual.count; i++)
        is_complete &= result->manual.items[i].is_marked;
    double earned = final_score_earned(result);
    result->late.penalty = final_score_penalty(result->late.percent, result->final_max_score, earned);
    earned +=
        (result_is_overridden(result, OVERRIDE_ADJUSTMENT) ? override->points : 0) - result->late.penalty;
    bool is_set = result_is_overridden(result, OVERRIDE_FINAL);
    result->has_final_score = is_set || is_complete;
    result->final_score = is_set ? override->points : is_complete ? rounded(MAX(earned, 0)) : 0;
}

/* One result, while it is being settled. */
typedef struct {
    Result result; /* a shallow copy */
    cJSON *written_for, *doubts;
    GHashTable *confirmed;
} Settlement;

static Basis note_basis(Settlement *settlement, const StaffEntry *entry, const char *about, int out_of) {
    Basis basis = basis_of(entry, about, &settlement->result, out_of, settlement->confirmed);
    cJSON_AddItemToObject(settlement->written_for, about, basis.json);
    return basis;
}

static bool settle_mark(Settlement *settlement, ResultManual *criterion, const StaffEntry *entry,
                        GError **error) {
    criterion->comment = entry->text ? entry->text : "";
    if (!entry->typed)
        return true;
    int out_of = criterion->max_points;
    Basis basis = note_basis(settlement, entry, criterion->id, out_of);
    g_autofree char *name = g_strconcat("the mark for ", criterion->id, NULL);
    double points = amount_points(entry->amount, out_of);
    if (points > MAX(out_of, basis.out_of))
        return sheet_complain(entry->sheet, entry->line, error,
                              "%s must be from 0 to %d, not \"%s\"; an override gives extra credit", name,
                              out_of, entry->typed);
    criterion->is_marked = points <= out_of;
    criterion->points = criterion->is_marked ? points : 0;
    doubt_if_stale(settlement->doubts, entry, &basis, name, out_of, !criterion->is_marked);
    return true;
}

static bool fits(Amount amount, int out_of) {
    return fabs(amount_points(amount, out_of)) <=
           (amount.form == AMOUNT_ADJUSTMENT ? 1 : MOST_TIMES_MAXIMUM) * (double)out_of;
}

static bool settle_override(Settlement *settlement, const StaffEntry *entry, GError **error) {
    Result *result = &settlement->result;
    AmountForm form = entry->amount.form;
    int out_of = form == AMOUNT_AUTOMATIC ? result->max_score : result->final_max_score;
    Basis basis = note_basis(settlement, entry, BASIS_OF_OVERRIDE, out_of);
    if (!fits(entry->amount, MAX(out_of, basis.out_of)))
        return sheet_complain(
            entry->sheet, entry->line, error,
            "\"%s\" is too much for a score from 0 to %d; an override may adjust it by up to "
            "%d, or set it to at most %d",
            entry->typed, out_of, out_of, MOST_TIMES_MAXIMUM * out_of);
    bool is_held = !fits(entry->amount, out_of);
    result->override = (ResultOverride){!is_held,
                                        form == AMOUNT_ADJUSTMENT  ? OVERRIDE_ADJUSTMENT
                                        : form == AMOUNT_AUTOMATIC ? OVERRIDE_AUTOMATIC
                                                                   : OVERRIDE_FINAL,
                                        amount_points(entry->amount, out_of), entry->text};
    final_score_compute(result);
    result->has_final_score &= !is_held;
    doubt_if_stale(settlement->doubts, entry, &basis, "the override", out_of, is_held);
    if (!is_held)
        doubt_override(settlement->doubts, entry, &basis, result);
    return true;
}

static cJSON *override_to_json(const Result *result) {
    const ResultOverride *override = &result->override;
    if (!override->is_present)
        return cJSON_CreateNull();
    cJSON *json = cJSON_CreateObject();
    json_add_number_if(json, "score", result->has_final_score, result->final_score);
    json_add_text(json, "reason", override->reason);
    if (override->kind != OVERRIDE_FINAL)
        cJSON_AddNumberToObject(json, result_override_member(override->kind), override->points);
    return json;
}

static void add_scores(cJSON *members, const Result *result) {
    cJSON *manual = cJSON_AddArrayToObject(members, "manual");
    FOR_EACH(criterion, result->manual) {
        cJSON *json = json_append_object(manual);
        json_add_text(json, "id", criterion->id);
        json_add_text(json, "title", criterion->title);
        cJSON_AddNumberToObject(json, "max_points", criterion->max_points);
        json_add_number_if(json, "points", criterion->is_marked, criterion->points);
        json_add_text(json, "comment", *criterion->comment ? criterion->comment : NULL);
    }
    cJSON_AddItemToObject(members, "override", override_to_json(result));
    json_add_number_if(members, "final_score", result->has_final_score, result->final_score);
    cJSON_AddNumberToObject(members, "final_max_score", result->final_max_score);
    cJSON_AddNumberToObject(members, "penalty", result->late.penalty);
}

/* Returns the result's new members, and the `penalty`; or NULL. */
static cJSON *settle(const ResultEntries *own, GHashTable *confirmed, GError **error) {
    unsigned count = own->exercise->manual.count;
    g_autofree ResultManual *manual = g_memdup2(own->exercise->manual.items, count * sizeof *manual);
    g_autoptr(cJSON) members = cJSON_CreateObject();
    Settlement settlement = {*own->result, cJSON_AddObjectToObject(members, "written_for"),
                             cJSON_AddArrayToObject(members, "doubts"), confirmed};
    Result *result = &settlement.result;
    result->manual = (ResultManuals){manual, count};
    result->final_max_score = class_final_max_score(result->max_score, result->manual);
    result->override.is_present = false;
    for (unsigned i = 0; i < count; i++)
        if (!settle_mark(&settlement, &manual[i], &own->marks[i], error))
            return NULL;
    final_score_compute(result);
    if (own->override.typed && !settle_override(&settlement, &own->override, error))
        return NULL;
    doubt_unused_marks(settlement.doubts, result);
    add_scores(members, result);
    return g_steal_pointer(&members);
}

/* Nothing is changed yet, because the earlier results may point into the same document. */
static cJSON *settle_all(const char *folder, const ClassResults *scores, const ClassResults *earlier,
                         GError **error) {
    g_autoptr(StaffEntries) entries = staff_entries_new(scores, earlier);
    if (!overrides_read(folder, entries, error) || !mark_sheets_read(folder, entries, error))
        return NULL;
    g_autoptr(GHashTable) confirmed = confirmations_read(folder);
    g_autoptr(cJSON) all = cJSON_CreateArray();
    for (unsigned i = 0; i < entries->count; i++)
        if (!cJSON_AddItemToArray(all, settle(&entries->all[i], confirmed, error)))
            return NULL;
    return g_steal_pointer(&all);
}

bool final_scores_settle(const char *folder, cJSON *scores, const cJSON *earlier, GError **error) {
    g_autoptr(ClassResults) parsed = class_results_parse(scores);
    g_autoptr(ClassResults) before = earlier == scores ? NULL : class_results_parse(earlier);
    g_autoptr(cJSON) all = settle_all(folder, parsed, before ? before : parsed, error);
    if (!all)
        return false;
    cJSON *result;
    cJSON_ArrayForEach(result, cJSON_GetObjectItem(scores, "results")) {
        g_autoptr(cJSON) members = cJSON_DetachItemFromArray(all, 0);
        json_copy_members(result, members, JSON_KEYS(FINAL_SCORE_MEMBERS));
        if (cJSON_IsObject(cJSON_GetObjectItem(result, "late")))
            json_copy_members(cJSON_GetObjectItem(result, "late"), members, JSON_KEYS("penalty"));
    }
    return true;
}
