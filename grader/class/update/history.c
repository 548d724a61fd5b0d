#include "grader/class/update/history.h"

#include <string.h>

#include "grader/class/download/moment.h"

typedef enum { EARLIER, SAME, LATER } Order;

/* In these, a file's path holds the time or a number. In the others, any time comes from the roster. */
static bool names_attempts(Layout layout) {
    return layout_is_lms(layout) && layout != LAYOUT_MOODLE;
}

/* Canvas numbers its files as they are uploaded, but a student may hand in an old one again. */
static Order order_in_canvas(const PlannedAttempt *planned, const PlannedAttempt *stored) {
    if (planned->canvas_attachment_id == stored->canvas_attachment_id)
        return SAME;
    return planned->canvas_attachment_id > stored->canvas_attachment_id ||
                   (planned->marked_late && !stored->marked_late)
               ? LATER
               : EARLIER;
}

static Order order_of(const PlannedAttempt *planned, const PlannedAttempt *stored, Layout layout) {
    if (planned->canvas_attachment_id && stored->canvas_attachment_id)
        return order_in_canvas(planned, stored);
    bool is_alike = planned_attempts_are_alike(planned, stored), is_named = names_attempts(layout);
    if (is_named && is_alike && strcmp(planned->path, stored->path) == 0)
        return SAME;
    if (!*planned->time || !*stored->time)
        return is_alike ? SAME : LATER;
    gint64 lead = moment_seconds(planned->time, NULL) - moment_seconds(stored->time, NULL);
    /* Staff may have settled a doubt among the attempt's files, or corrected its time in the roster. */
    if (lead == 0)
        return is_named || is_alike || !*stored->source ? SAME : LATER;
    return lead > 0 ? LATER : is_alike && !is_named ? SAME : EARLIER;
}

/* With a roster that was out of date, new work got the time of the attempt before it. Its true time must not
 * leave a copy of it behind that seems to have been on time. */
static bool corrects_time(const GPtrArray *history, const PlannedAttempt *planned) {
    const PlannedAttempt *latest = history->pdata[0], *before = history->len > 1 ? history->pdata[1] : NULL;
    return before && *latest->time && strcmp(latest->time, before->time) == 0 &&
           planned_attempts_are_alike(planned, latest);
}

/* An attempt that its path names is found wherever it lies, even behind one that has no time. */
static guint find_place(const GPtrArray *history, const PlannedAttempt *planned, Layout layout,
                        Order *order) {
    *order = SAME;
    if (!names_attempts(layout) && corrects_time(history, planned))
        return 0;
    for (guint i = 0; names_attempts(layout) && i < history->len; i++) {
        const PlannedAttempt *known = history->pdata[i];
        if (known->is_from_lms && order_of(planned, known, layout) == SAME)
            return i;
    }
    guint place = 0;
    while (place < history->len && (*order = order_of(planned, history->pdata[place], layout)) == EARLIER)
        place++;
    return place;
}

static GPtrArray *history_of(const PlannedResult *result) {
    GPtrArray *history = g_ptr_array_new();
    for (guint i = 0; i < result->attempts->len; i++)
        g_ptr_array_add(history, planned_attempt(result, i));
    return history;
}

/* The folder may know better when the same work came: from the late policy, or from the LMS where this is a
 * copy that was sent by email. */
static bool says_less(const PlannedAttempt *planned, const PlannedAttempt *stored) {
    return planned_attempts_are_alike(planned, stored) &&
           (stored->has_policys_time || (!*planned->time && *stored->time) ||
            (!planned->is_from_lms && stored->is_from_lms));
}

cJSON *history_merge(const PlannedResult *stored, const PlannedResult *planned, Layout layout) {
    g_autoptr(GPtrArray) history = history_of(stored);
    for (guint i = planned->attempts->len; i-- > 0;) {
        PlannedAttempt *attempt = planned_attempt(planned, i);
        Order order;
        guint place = find_place(history, attempt, layout, &order);
        if (order != SAME)
            g_ptr_array_insert(history, (gint)place, attempt);
        else if (!says_less(attempt, history->pdata[place]))
            history->pdata[place] = attempt;
    }
    cJSON *attempts = cJSON_CreateArray();
    for (guint i = 0; i < history->len; i++)
        if (!planned_attempt_is_missing(history->pdata[i]))
            cJSON_AddItemToArray(attempts, planned_attempt_copy(((PlannedAttempt *)history->pdata[i])->json));
    return attempts;
}

bool history_is_behind(const PlannedResult *stored, const PlannedResult *planned, Layout layout) {
    g_autoptr(GPtrArray) history = history_of(stored);
    Order order;
    return find_place(history, planned_attempt(planned, 0), layout, &order) > 0;
}

bool history_repeats(const PlannedResult *stored, const PlannedResult *planned) {
    const PlannedAttempt *latest = planned_attempt(planned, 0);
    for (guint i = 1; i < stored->attempts->len; i++) {
        const PlannedAttempt *replaced = planned_attempt(stored, i);
        if (planned_attempts_are_alike(latest, replaced) && strcmp(latest->path, replaced->path) == 0 &&
            strcmp(latest->time, replaced->time) == 0)
            return !planned_attempts_are_alike(latest, planned_attempt(stored, 0));
    }
    return false;
}

bool history_is_covered(const PlannedResult *stored, const PlannedResult *planned) {
    for (guint i = 0; i < stored->attempts->len; i++) {
        bool is_there = !*planned_attempt(stored, i)->source;
        for (guint j = 0; j < planned->attempts->len && !is_there; j++)
            is_there = planned_attempts_are_alike(planned_attempt(stored, i), planned_attempt(planned, j));
        if (!is_there)
            return false;
    }
    return true;
}
