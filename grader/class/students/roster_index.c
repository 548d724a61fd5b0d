#include "grader/class/students/roster_index.h"

#include <string.h>

#include "grader/text/comparable.h"
#include "grader/text/json_values.h"

struct RosterIndex {
    GHashTable *people; /* "field value", and "field=spelling" for an id -> GPtrArray of Person * */
    GHashTable *fields; /* those that anyone has */
    GHashTable
        *spellings; /* the comparable_id() of an id in the download -> its spelling, or NULL if it has two */
};

/* Marks count, because "Team 1.2" and "Team 12" are two groups, and so are two that differ in an emoji. */
static char *comparable_group(const char *group) {
    return g_strdelimit(comparable_id(group), "_-", ' ');
}

static bool is_id(const char *field) {
    return strcmp(field, "name") != 0 && !g_str_has_suffix(field, "group");
}

static char *index_key(const char *field, const char *value) {
    g_autofree char *comparable = is_id(field)                  ? comparable_id(value)
                                  : strcmp(field, "name") == 0  ? comparable_name(value)
                                  : strcmp(field, "group") == 0 ? comparable_group(value)
                                                                : comparable_letters(value);
    return *comparable ? g_strjoin(" ", field, comparable, NULL) : NULL;
}

static char *exact_key(const char *field, const char *id) {
    g_autofree char *spelling = comparable_spelling(id);
    return *spelling ? g_strjoin("=", field, spelling, NULL) : NULL;
}

static const GPtrArray *people_at(const RosterIndex *index, const char *key) {
    return key ? g_hash_table_lookup(index->people, key) : NULL;
}

void roster_index_expect(const RosterIndex *index, const char *id) {
    char *number = comparable_id(id);
    g_autofree char *spelling = comparable_spelling(id);
    void *earlier;
    bool has_two = g_hash_table_lookup_extended(index->spellings, number, NULL, &earlier) &&
                   g_strcmp0(earlier, spelling) != 0;
    g_hash_table_insert(index->spellings, number, has_two ? NULL : g_steal_pointer(&spelling));
}

static bool has_two_spellings(const RosterIndex *index, const char *id) {
    g_autofree char *number = comparable_id(id);
    void *spelling;
    return g_hash_table_lookup_extended(index->spellings, number, NULL, &spelling) && !spelling;
}

/* 007 is the roster's 7 only if the roster has no 007, and the download no 7. */
const GPtrArray *roster_people_with(const RosterIndex *index, const char *field, const char *value) {
    g_autofree char *exact = is_id(field) ? exact_key(field, value) : NULL, *key = index_key(field, value);
    return people_at(index,
                     exact && (people_at(index, exact) || has_two_spellings(index, value)) ? exact : key);
}

const Person *roster_only_one_with(const RosterIndex *index, const char *field, const char *value) {
    const GPtrArray *people = roster_people_with(index, field, value);
    return people && people->len == 1 ? people->pdata[0] : NULL;
}

const GPtrArray *roster_members_of(const RosterIndex *index, const char *group) {
    const GPtrArray *members = roster_people_with(index, "group", group),
                    *alike = roster_people_with(index, "bare group", group);
    if (members || !alike)
        return members;
    members = roster_people_with(index, "group", ((Person *)alike->pdata[0])->group);
    return members->len == alike->len ? members : NULL;
}

static void add_at(const RosterIndex *index, const char *key, const Person *person) {
    GPtrArray *people = g_hash_table_lookup(index->people, key);
    if (!people)
        g_hash_table_insert(index->people, g_strdup(key), people = g_ptr_array_new());
    if (people->len == 0 || people->pdata[people->len - 1] != person)
        g_ptr_array_add(people, (void *)person);
}

static void add_to_index(const RosterIndex *index, const char *field, const char *value,
                         const Person *person) {
    g_autofree char *key = index_key(field, value), *exact = is_id(field) ? exact_key(field, value) : NULL;
    if (!key)
        return;
    add_at(index, key, person);
    if (exact)
        add_at(index, exact, person);
    g_hash_table_add(index->fields, (void *)field);
}

static void index_person(const RosterIndex *index, const Person *person) {
    const cJSON *id;
    cJSON_ArrayForEach(id, person->identity) {
        if (!cJSON_IsString(id) || strcmp(id->string, "section") == 0)
            continue;
        add_to_index(index, id->string, id->valuestring, person);
        if (strcmp(id->string, "name") != 0)
            add_to_index(index, ANY_ID, id->valuestring, person);
    }
    const char *email = json_text_at(person->identity, "email");
    g_autofree char *mailbox = g_strndup(email, strcspn(email, "@"));
    add_to_index(index, "mailbox", mailbox, person);
    add_to_index(index, "id", person->id, person);
    add_to_index(index, "group", person->group, person);
    add_to_index(index, "bare group", person->group, person);
    add_to_index(index, "repository", person->repository, person);
}

bool roster_has_field(const RosterIndex *index, const char *field) {
    return g_hash_table_contains(index->fields, field);
}

RosterIndex *roster_index_new(const Roster *roster) {
    RosterIndex *index = g_new(RosterIndex, 1);
    index->people = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)g_ptr_array_unref);
    index->fields = g_hash_table_new(g_str_hash, g_str_equal);
    index->spellings = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    for (guint i = 0; roster && i < roster->people->len; i++)
        index_person(index, roster->people->pdata[i]);
    return index;
}

void roster_index_free(RosterIndex *index) {
    if (!index)
        return;
    g_hash_table_unref(index->people);
    g_hash_table_unref(index->fields);
    g_hash_table_unref(index->spellings);
    g_free(index);
}
