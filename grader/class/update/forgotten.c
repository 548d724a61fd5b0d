#include "grader/class/update/forgotten.h"

#include "grader/class/batch/plan.h"
#include "grader/class/folder/class_results.h"

static bool has_late_policy(const cJSON *scores) {
    return cJSON_IsObject(cJSON_GetObjectItem(cJSON_GetObjectItem(scores, "batch"), "late_policy"));
}

void forgotten_note(const cJSON *stored, cJSON *plan) {
    if (has_late_policy(stored) && !has_late_policy(plan))
        class_plan_add_notice(plan, "the last run had a late policy and this one has none, so nothing is "
                                    "taken for lateness; was --late-policy left out?");
    g_autoptr(cJSON) then = json_copy_members(cJSON_CreateObject(), stored, JSON_KEYS("batch")),
                     now = json_copy_members(cJSON_CreateObject(), plan, JSON_KEYS("batch"));
    g_autoptr(ClassResults) before = class_results_parse(then), after = class_results_parse(now);
    FOR_EACH(old, before->exercises) {
        FOR_EACH(exercise, after->exercises) {
            if (g_str_equal(old->id, exercise->id) && old->final_max_score != exercise->final_max_score)
                class_plan_add_notice(plan,
                                      "%s was out of %d in the last run, and is now out of %d; was it given "
                                      "the same --assignments?",
                                      old->id, old->final_max_score, exercise->final_max_score);
        }
    }
}
