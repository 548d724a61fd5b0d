#include "grader/course/thresholds.h"

#include <math.h>
#include <string.h>

#include "grader/course/fields.h"

#define MEASURE_KEY(id, spelling, least, most) spelling,
#define TECHNIQUE_KEY(id, spelling) spelling,
#define KEYS_WITH_CASES "case", "parallelism", "overlap", "downloads_per_input"

/* It is not hidden, since the findings on it are shown. */
static unsigned read_case(JsonField section, const Case *cases, unsigned count) {
    JsonField field = json_member(section, "case");
    const char *id = field.value ? json_text(field, ".", "the id of a case") : NULL;
    for (unsigned i = count; i-- > 0;)
        if (!cases[i].is_hidden && (!id || g_strcmp0(id, cases[i].id) == 0))
            return i;
    if (id)
        json_complain(field, "is \"%s\", but the exercise has no such case that is not hidden", id);
    else
        json_complain(section, "needs a case that is not hidden");
    return 0;
}

static bool asks_anything(const Thresholds *thresholds) {
    bool does = thresholds->least_parallelism > 0 || thresholds->least_overlap > 0 ||
                isfinite(thresholds->most_downloads);
    for (int i = 0; i < MEASURE_COUNT; i++)
        does |= isfinite(thresholds->most[i]);
    for (int i = 0; i < TECHNIQUE_END; i++)
        does |= thresholds->needs[i];
    return does;
}

Thresholds thresholds_read(JsonField section, int points, const Case *cases, unsigned case_count,
                           bool knows_inputs) {
    if (section.value)
        json_object_of(section, JSON_KEYS(MEASURES(MEASURE_KEY) TECHNIQUES(TECHNIQUE_KEY) KEYS_WITH_CASES));
    if (!cases)
        fields_refuse(section, JSON_KEYS(KEYS_WITH_CASES), "needs the exercise to have `cases`");
    if (!knows_inputs)
        fields_refuse(section, JSON_KEYS("loads_per_input", "atomics_per_input", "downloads_per_input"),
                      "needs a `function`, since the size of a program's inputs is not known");
    Thresholds thresholds = {.least_parallelism = field_number(section, "parallelism", 1, 1e9, 0),
                             .least_overlap = field_number(section, "overlap", 0, 0.66, 0),
                             .most_downloads =
                                 field_number(section, "downloads_per_input", 0, 1e6, INFINITY)};
#define X(id, spelling, least, greatest) \
    thresholds.most[MEASURE_##id] = field_number(section, spelling, least, greatest, INFINITY);
    MEASURES(X)
#undef X
#define X(id, spelling) thresholds.needs[TECHNIQUE_##id] = field_flag(section, spelling);
    TECHNIQUES(X)
#undef X
    if (points > 0 && !asks_anything(&thresholds))
        json_complain(section, "must set a threshold, since the rubric gives points for efficiency");
    if (cases && section.value)
        thresholds.measured_case = read_case(section, cases, case_count);
    return thresholds;
}
