#include "grader/class/batch/moves.h"

#include "grader/text/json_values.h"

cJSON *moves_baseline(const cJSON *scores) {
    cJSON *baseline = json_copy_members(cJSON_CreateObject(), scores, (const char *[]){"batch", NULL});
    cJSON *results = cJSON_AddArrayToObject(baseline, "results");
    const cJSON *result;
    cJSON_ArrayForEach(result, cJSON_GetObjectItem(scores, "results")) {
        json_copy_members(json_append_object(results), result,
                          (const char *[]){"student", "exercise", "final_score", NULL});
    }
    return baseline;
}

char *moves_key_of(const cJSON *result) {
    return g_strconcat(json_text_at(result, "exercise"), " ", json_text_at(result, "student"), NULL);
}

bool moves_has_exercise(const cJSON *scores, const char *id) {
    const cJSON *exercise;
    cJSON_ArrayForEach(exercise, cJSON_GetObjectItem(cJSON_GetObjectItem(scores, "batch"), "exercises")) {
        if (g_str_equal(json_text_at(exercise, "id"), id))
            return true;
    }
    return false;
}

static cJSON *final_score_of(const cJSON *result) {
    const cJSON *score = cJSON_GetObjectItem(result, "final_score");
    return cJSON_IsNumber(score) ? cJSON_CreateNumber(score->valuedouble) : cJSON_CreateNull();
}

/* Either may be NULL. */
static void note_move(cJSON *moved, const cJSON *before, const cJSON *after) {
    cJSON *move = cJSON_CreateObject(), *from = final_score_of(before), *to = final_score_of(after);
    json_copy_members(move, after ? after : before, (const char *[]){"student", "exercise", NULL});
    cJSON_AddItemToObject(move, "from", from);
    cJSON_AddItemToObject(move, "to", to);
    if (cJSON_Compare(from, to, true))
        cJSON_Delete(move);
    else
        cJSON_AddItemToArray(moved, move);
}

cJSON *moves_between(const cJSON *baseline, const cJSON *scores) {
    cJSON *moved = cJSON_CreateArray();
    g_autoptr(GHashTable) unpaired = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    const cJSON *result;
    cJSON_ArrayForEach(result, cJSON_GetObjectItem(baseline, "results")) {
        g_hash_table_insert(unpaired, moves_key_of(result), (void *)result);
    }
    cJSON_ArrayForEach(result, cJSON_GetObjectItem(scores, "results")) {
        g_autofree char *pair = moves_key_of(result);
        if (moves_has_exercise(baseline, json_text_at(result, "exercise")))
            note_move(moved, g_hash_table_lookup(unpaired, pair), result);
        g_hash_table_remove(unpaired, pair);
    }
    cJSON_ArrayForEach(result, cJSON_GetObjectItem(baseline, "results")) {
        g_autofree char *pair = moves_key_of(result);
        if (g_hash_table_contains(unpaired, pair) &&
            moves_has_exercise(scores, json_text_at(result, "exercise")))
            note_move(moved, result, NULL);
    }
    return moved;
}
