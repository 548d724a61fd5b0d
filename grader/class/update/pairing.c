#include "grader/class/update/pairing.h"

#include <string.h>

#include "grader/class/folder/directory.h"
#include "grader/text/comparable.h"

/* The surest come first. */
static const char *const id_fields[] = {"canvas_user_id",      "moodle_participant_id",
                                        "brightspace_user_id", "canvas_anonymous_id",
                                        "github_username",     "username",
                                        "student_number",      "email"};

static void member_free(void *member) {
    g_ptr_array_unref(((Member *)member)->results);
    g_free(member);
}

static void read_side(Side *side) {
    side->results = planned_results_parse(side->json);
    side->members = g_ptr_array_new_with_free_func(member_free);
    Member *member = NULL;
    for (guint i = 0; i < side->results->len; i++) {
        PlannedResult *result = side->results->pdata[i];
        if (!member || strcmp(member->key, result->student) != 0) {
            member = g_new(Member, 1);
            *member = (Member){result->student, cJSON_GetObjectItem(result->json, "identity"),
                               g_ptr_array_new(), NULL};
            g_ptr_array_add(side->members, member);
        }
        g_ptr_array_add(member->results, result);
    }
}

/* Each gives the text that two members are paired by, or NULL. */
typedef char *PairingMark(const Member *member, const char *field);

static char *id_of(const Member *member, const char *field) {
    const char *id = json_text_at(member->identity, field);
    return *id ? comparable_id(id) : NULL;
}

static char *name_of(const Member *member) {
    return comparable_name(json_text_at(member->identity, "name"));
}

/* Where two students have one id, as a Moodle group and a participant may, one's key ends in +. */
static char *key_and_name_of(const Member *member, const char *field) {
    (void)field;
    g_autofree char *name = name_of(member);
    size_t length = strlen(member->key);
    while (length > 0 && member->key[length - 1] == '+')
        length--;
    return g_strdup_printf("%.*s\n%s", (int)length, member->key, name);
}

static char *key_of(const Member *member, const char *field) {
    (void)field;
    return g_strdup(member->key);
}

static bool has_ids(const Member *member) {
    for (size_t i = 0; i < G_N_ELEMENTS(id_fields); i++)
        if (cJSON_HasObjectItem(member->identity, id_fields[i]))
            return true;
    return false;
}

/* A roster of names alone has no name twice. Its students have no ids but those that a download gave. */
static char *listed_name_of(const Member *member, const char *field) {
    (void)field;
    return identity_is_on_roster(member->identity) ? name_of(member) : NULL;
}

/* The surest id that both have decides. */
static bool are_two_people(const Pairing *pairing, const Member *stored, const Member *planned) {
    g_autofree char *stored_name = name_of(stored), *planned_name = name_of(planned);
    bool names_differ = strcmp(stored_name, planned_name) != 0;
    /* Only Moodle's worksheet tells a group's id from a participant's. */
    if (names_differ && pairing->planned.layout == LAYOUT_MOODLE &&
        !(identity_is_on_roster(stored->identity) && identity_is_on_roster(planned->identity)))
        return true;
    for (size_t i = 0; i < G_N_ELEMENTS(id_fields); i++) {
        g_autofree char *one = id_of(stored, id_fields[i]), *other = id_of(planned, id_fields[i]);
        if (one && other)
            return strcmp(one, other) != 0;
    }
    return false;
}

static void pair(const Pairing *pairing, Member *stored, Member *planned) {
    if (!stored || !planned || stored->partner || planned->partner ||
        are_two_people(pairing, stored, planned))
        return;
    stored->partner = planned;
    planned->partner = stored;
}

/* Maps the mark of each member who has no partner to that member, or to NULL if several share it. */
static GHashTable *index_unpaired(const Side *side, PairingMark *mark, const char *field) {
    GHashTable *index = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (guint i = 0; i < side->members->len; i++) {
        Member *member = side->members->pdata[i];
        char *text = member->partner ? NULL : mark(member, field);
        if (text)
            g_hash_table_insert(index, text, g_hash_table_contains(index, text) ? NULL : member);
    }
    return index;
}

static void pair_by(const Pairing *pairing, PairingMark *mark, const char *field) {
    g_autoptr(GHashTable) stored = index_unpaired(&pairing->stored, mark, field),
                          planned = index_unpaired(&pairing->planned, mark, field);
    GHashTableIter iterator;
    g_hash_table_iter_init(&iterator, planned);
    for (void *text, *member; g_hash_table_iter_next(&iterator, &text, &member);)
        pair(pairing, g_hash_table_lookup(stored, text), member);
}

static bool is_only_a_folder(const Side *side, const Member *member) {
    return !layout_is_lms(side->layout) && !has_ids(member) && !identity_is_on_roster(member->identity);
}

/* A folder that a person named may have any of the student's ids, or their name, as an override may. */
static void pair_folders(const Pairing *pairing, const Side *folders, const Side *known) {
    g_autoptr(GHashTable) unpaired = index_unpaired(known, key_of, NULL);
    if (g_hash_table_size(unpaired) == 0)
        return;
    g_autoptr(GPtrArray) results = results_parse(known->json);
    g_autoptr(Directory) directory = directory_new(results);
    for (guint i = 0; i < folders->members->len; i++) {
        Member *folder = folders->members->pdata[i];
        const char *key =
            is_only_a_folder(folders, folder) ? directory_find(directory, folder->key, NULL) : NULL;
        Member *owner = key ? g_hash_table_lookup(unpaired, key) : NULL;
        if (owner && !is_only_a_folder(known, owner))
            pair(pairing, known == &pairing->stored ? owner : folder,
                 known == &pairing->stored ? folder : owner);
    }
}

Pairing pairing_of(Side stored, Side planned) {
    Pairing pairing = {stored, planned};
    read_side(&pairing.stored);
    read_side(&pairing.planned);
    pair_by(&pairing, key_and_name_of, NULL);
    for (size_t i = 0; i < G_N_ELEMENTS(id_fields); i++)
        pair_by(&pairing, id_of, id_fields[i]);
    pair_by(&pairing, key_of, NULL);
    pair_by(&pairing, listed_name_of, NULL);
    pair_folders(&pairing, &pairing.planned, &pairing.stored);
    pair_folders(&pairing, &pairing.stored, &pairing.planned);
    return pairing;
}

static void side_clear(Side *side) {
    g_clear_pointer(&side->members, g_ptr_array_unref);
    g_clear_pointer(&side->results, g_ptr_array_unref);
}

void pairing_clear(Pairing *pairing) {
    side_clear(&pairing->stored);
    side_clear(&pairing->planned);
}

const PlannedResult *member_result(const Member *member, const char *exercise) {
    for (guint i = 0; member && i < member->results->len; i++)
        if (strcmp(((const PlannedResult *)member->results->pdata[i])->exercise, exercise) == 0)
            return member->results->pdata[i];
    return NULL;
}

bool member_handed_in(const Member *member) {
    for (guint i = 0; member && i < member->results->len; i++)
        if (planned_attempt(member->results->pdata[i], 0)->is_handed_in)
            return true;
    return false;
}
