#include "grader/class/update/enrolment.h"

#include <string.h>

#include "grader/text/comparable.h"

/* A download spells an id as the LMS does, which a roster from a spreadsheet may not. A student who has only
 * a folder's name is called by it, and that does not replace a real name. */
static cJSON *joined_identity(const Member *stored, const Member *planned, bool is_from_lms) {
    cJSON *identity = cJSON_Duplicate((stored ? stored : planned)->identity, true);
    cJSON_DeleteItemFromObject(identity, "roster_row");
    const cJSON *field;
    cJSON_ArrayForEach(field, (planned ? planned->identity : NULL)) {
        const char *text = cJSON_IsString(field) ? field->valuestring : "";
        g_autofree char *known = comparable_id(json_text_at(identity, field->string)),
                        *given = comparable_id(text);
        bool is_name = strcmp(field->string, "name") == 0;
        bool says_less =
            is_name ? strcmp(text, planned->key) == 0 || (!identity_is_on_roster(planned->identity) &&
                                                          stored && identity_is_on_roster(stored->identity))
                    : *known && strcmp(known, given) == 0 && !is_from_lms;
        if (!says_less)
            json_set(identity, field->string, cJSON_Duplicate(field, true));
    }
    return identity;
}

static void enrolled_clear(void *data) {
    g_free(((Enrolled *)data)->key);
    cJSON_Delete(((Enrolled *)data)->identity);
}

/* Those who have handed in keep their keys, and so their pages. Anyone else gets the LMS's id with their
 * first work, as they would in a whole regrade. */
static bool keeps_key(const Pairing *pairing, const Member *stored) {
    return stored && (member_handed_in(stored) || !member_handed_in(stored->partner) ||
                      !layout_is_lms(pairing->planned.layout));
}

static void enrol(GArray *class, const Pairing *pairing, const Member *stored, const Member *planned,
                  GHashTable *keys) {
    GString *key = g_string_new((keeps_key(pairing, stored) ? stored : planned)->key);
    while (g_hash_table_contains(keys, key->str))
        g_string_append_c(key, '+');
    bool is_from_lms = layout_is_lms(pairing->planned.layout) && member_handed_in(planned);
    Enrolled student = {stored, planned, g_string_free(key, FALSE),
                        joined_identity(stored, planned, is_from_lms)};
    g_hash_table_add(keys, student.key);
    g_array_append_val(class, student);
}

static int by_key(const void *a, const void *b) {
    return strcmp(((const Enrolled *)a)->key, ((const Enrolled *)b)->key);
}

static int by_name(const void *a, const void *b) {
    int order = g_ascii_strcasecmp(json_text_at(((const Enrolled *)a)->identity, "name"),
                                   json_text_at(((const Enrolled *)b)->identity, "name"));
    return order ? order : by_key(a, b);
}

GArray *enrolment_of(const Pairing *pairing, Layout layout) {
    GArray *class = g_array_new(FALSE, FALSE, sizeof(Enrolled));
    g_array_set_clear_func(class, enrolled_clear);
    g_autoptr(GHashTable) keys = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint i = 0; i < pairing->stored.members->len; i++) {
        const Member *stored = pairing->stored.members->pdata[i];
        if (keeps_key(pairing, stored))
            enrol(class, pairing, stored, stored->partner, keys);
    }
    for (guint i = 0; i < pairing->planned.members->len; i++) {
        const Member *planned = pairing->planned.members->pdata[i];
        if (!keeps_key(pairing, planned->partner))
            enrol(class, pairing, planned->partner, planned, keys);
    }
    g_array_sort(class, layout_is_lms(layout) ? by_name : by_key);
    return class;
}
