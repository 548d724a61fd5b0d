#include "grader/course/visible.h"

#include "grader/text/json_values.h"
#include "grader/text/terminal.h"

bool case_is_for_students(const Case *c) {
    return !c->is_hidden && !case_is_timed(c);
}

/* Its thresholds suit the measured case, and a right solution may miss them in another. */
static int efficiency_lost(const Exercise *exercise, CaseTest *is_kept) {
    return is_kept(&exercise->cases[exercise->thresholds.measured_case])
               ? 0
               : rubric_points_for(&exercise->rubric, CRITERION_EFFICIENCY);
}

bool visible_admit(const Exercise *exercise, CaseTest *is_kept) {
    int points = exercise_max_score(exercise) - efficiency_lost(exercise, is_kept);
    bool has_visible = false, drops_timed = false;
    for (const Case *c = exercise->cases; c < exercise->cases + exercise->case_count; c++) {
        points -= is_kept(c) ? 0 : c->points;
        has_visible |= is_kept(c);
        drops_timed |= !is_kept(c) && !c->is_hidden;
    }
    if (has_visible && points > 0)
        return true;
    terminal_print(terminal_on(stderr), YELLOW,
                   "cudagrade: %s is left out, because every case that it could be scored on is hidden%s\n",
                   exercise->id, drops_timed ? " or timed" : "");
    return false;
}

bool visible_keep_cases(cJSON *entry, const Exercise *exercise, CaseTest *is_kept) {
    bool has_dropped = false;
    for (unsigned i = exercise->case_count; i-- > 0;) {
        if (is_kept(&exercise->cases[i]))
            continue;
        cJSON_DeleteItemFromArray(cJSON_GetObjectItem(entry, "cases"), (int)i);
        has_dropped = true;
    }
    cJSON *rubric = cJSON_GetObjectItem(entry, "rubric");
    /* It would have to be the sum of the cases that are left. */
    if (has_dropped)
        cJSON_DeleteItemFromObject(rubric, criterion_kind_id(CRITERION_RESULT));
    if (!is_kept(&exercise->cases[exercise->thresholds.measured_case])) {
        cJSON_DeleteItemFromObject(entry, "efficiency");
        cJSON_DeleteItemFromObject(rubric, criterion_kind_id(CRITERION_EFFICIENCY));
    }
    return has_dropped;
}

void visible_name_support(cJSON *entry, const SourceSet *handout) {
    cJSON *support = cJSON_CreateArray();
    for (guint i = 0; i < handout->files->len; i++)
        if (source_set_at(handout, i)->is_staffs)
            cJSON_AddItemToArray(support, cJSON_CreateString(source_set_at(handout, i)->path));
    json_set(entry, "support", support);
}
