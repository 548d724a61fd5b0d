#include "grader/course/rubric.h"

#include "grader/course/course.h"
#include "grader/course/section.h"
#include "grader/text/comparable.h"
#include "grader/text/json_values.h"

static const Criterion kinds[] = {
#define X(id, spelling, title) {CRITERION_##id, spelling, title, 0},
    CRITERION_KINDS(X)
#undef X
};

static int read_points(Section section, const Criterion *criterion, int case_points, bool has_thresholds) {
    JsonField field = section_setting(section, criterion->id);
    int points = (int)json_integer(field, 0, MAX_POINTS);
    bool is_settled =
        criterion->kind == CRITERION_RESULT || (criterion->kind == CRITERION_EFFICIENCY && !has_thresholds);
    if (case_points < 0 || !is_settled)
        return points;
    /* The defaults may well be meant for the course's inferred exercises. */
    int settled = criterion->kind == CRITERION_RESULT ? case_points : 0;
    if (json_member(section.own, criterion->id).value && points != settled)
        json_complain(field, "must be %d or be left out, because %s", settled,
                      settled ? "that is what the cases add up to"
                              : "the exercise has no thresholds under `efficiency`");
    return settled;
}

/* An id titles a column of the marks sheet, where only its letters and digits count. */
static const char *read_manual_id(JsonField field, GHashTable *taken) {
    const char *id =
        json_text(field, EXERCISE_ID_PATTERN, "lower-case words joined by hyphens, such as \"style\"");
    char *letters = comparable_letters(id);
    if (g_regex_match_simple("^(student|name|group|exercise|override)$|comments?$", letters, 0, 0))
        json_complain(field, "cannot be \"%s\", which means something else in the marks sheet", id);
    if (!g_hash_table_add(taken, letters))
        json_complain(field, "is \"%s\", which another criterion has already", id);
    return id;
}

static void read_manual(Rubric *rubric, JsonField list) {
    g_autoptr(GHashTable) taken = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (unsigned i = 0; i < rubric->count; i++)
        g_hash_table_add(taken, comparable_letters(rubric->criteria[i].id));
    rubric->manual_count = json_length(list, 0, MAX_MANUAL_CRITERIA);
    rubric->manual = g_new(ManualCriterion, rubric->manual_count);
    for (unsigned i = 0; i < rubric->manual_count; i++) {
        JsonField item = json_item(list, (int)i), title = json_member(item, "title");
        json_object_of(item, JSON_KEYS("id", "title", "points"));
        const char *id = read_manual_id(json_member(item, "id"), taken);
        rubric->manual[i] = (ManualCriterion){id, title.value ? json_text(title, "\\S", "some text") : id,
                                              (int)json_integer(json_member(item, "points"), 1, MAX_POINTS)};
    }
}

void rubric_read(Rubric *rubric, JsonField exercise, JsonField defaults, int case_points) {
#define X(id, spelling, title) spelling,
    Section section = section_open(exercise, defaults, "rubric",
                                   JSON_KEYS(CRITERION_KINDS(X) "partial_result", "needs_result", "manual"));
#undef X
    rubric->criteria = g_new(Criterion, G_N_ELEMENTS(kinds));
    for (size_t i = 0; i < G_N_ELEMENTS(kinds); i++) {
        Criterion criterion = kinds[i];
        criterion.points =
            read_points(section, &criterion, case_points, json_member(exercise, "efficiency").value != NULL);
        if (criterion.points > 0)
            rubric->criteria[rubric->count++] = criterion;
    }
    if (rubric->count == 0)
        json_complain(section.own.value ? section.own : section.defaults, "must give some points");
    read_manual(rubric, section_setting(section, "manual"));
    rubric->partial_result = json_boolean(section_setting(section, "partial_result"));
    rubric->needs_result = json_boolean(section_setting(section, "needs_result"));
}

void rubric_clear(Rubric *rubric) {
    g_free(rubric->criteria);
    g_free(rubric->manual);
}

int rubric_points_for(const Rubric *rubric, CriterionKind kind) {
    int points = 0;
    for (unsigned i = 0; i < rubric->count; i++)
        points += rubric->criteria[i].kind == kind ? rubric->criteria[i].points : 0;
    return points;
}

int rubric_total(const Rubric *rubric) {
    int points = 0;
    for (unsigned i = 0; i < rubric->count; i++)
        points += rubric->criteria[i].points;
    return points;
}

void rubric_add_manual(cJSON *object, const Rubric *rubric) {
    cJSON *list = rubric->manual_count > 0 ? cJSON_AddArrayToObject(object, "manual") : NULL;
    for (unsigned i = 0; i < rubric->manual_count; i++) {
        cJSON *criterion = json_append_object(list);
        json_add_text(criterion, "id", rubric->manual[i].id);
        json_add_text(criterion, "title", rubric->manual[i].title);
        cJSON_AddNumberToObject(criterion, "max_points", rubric->manual[i].points);
    }
}

const char *criterion_kind_id(CriterionKind kind) {
    return kinds[kind].id;
}
