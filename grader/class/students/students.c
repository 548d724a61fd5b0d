#include "grader/class/students/students.h"

#include <string.h>

#include "grader/class/students/roster_index.h"
#include "grader/class/students/zeros.h"
#include "grader/text/comparable.h"
#include "grader/text/json_values.h"
#include "harness/build/source.h"
#include "harness/findings/error.h"

typedef struct {
    Layout layout;
    const Roster *roster;
    const RosterIndex *index;
    GHashTable *name_owners; /* a name in the download -> its key, or NULL if two share it */
    GHashTable *by_person;   /* Person * -> Student * */
    GHashTable *strangers;   /* key -> Student *, for those who are not on the roster */
    GPtrArray *students;
    const char *slug; /* what the clones' names start with, or "" */
} Matcher;

/* Moodle's group ids overlap its participant ids, so an id alone could give a group's work to a stranger. */
static bool names_agree(const cJSON *claimed, const Person *person) {
    const char *listed = json_text_at(person->identity, "name"), *name = json_text_at(claimed, "name");
    if (strcmp(listed, json_text_at(person->identity, "key")) == 0 || strcmp(name, "Participant") == 0)
        return true;
    g_autoptr(GPtrArray) ours = comparable_words(listed), theirs = comparable_words(name);
    for (guint i = 0; i < ours->len; i++)
        if (*(char *)ours->pdata[i] &&
            g_ptr_array_find_with_equal_func(theirs, ours->pdata[i], g_str_equal, NULL))
            return true;
    return false;
}

/* Only when neither the roster nor the download has two of that name. */
static const Person *find_by_name(const Matcher *matcher, const cJSON *claimed) {
    g_autofree char *name = comparable_name(json_text_at(claimed, "name"));
    return g_hash_table_lookup(matcher->name_owners, name)
               ? roster_only_one_with(matcher->index, "name", name)
               : NULL;
}

/* By the ids that the download gives. A name serves only if the roster has no id to compare them with. */
static const Person *find_person(const Matcher *matcher, const cJSON *claimed) {
    static const struct {
        const char *name;
        bool is_lms_number;
    } fields[] = {{"canvas_user_id", true},
                  {"moodle_participant_id", true},
                  {"brightspace_user_id", true},
                  {"student_number", false},
                  {"email", false},
                  {"username", false}};
    bool has_listed_id = false, has_lms_number = false;
    for (size_t i = 0; i < G_N_ELEMENTS(fields); i++) {
        const char *value = json_text_at(claimed, fields[i].name);
        bool is_listed = roster_has_field(matcher->index, fields[i].name);
        const Person *person = roster_only_one_with(matcher->index, is_listed ? fields[i].name : "id", value);
        /* Canvas runs a name's words together, so they cannot be compared. */
        bool needs_name = fields[i].is_lms_number && matcher->layout != LAYOUT_CANVAS;
        if (person && (!needs_name || names_agree(claimed, person)))
            return person;
        has_listed_id |= is_listed && *value;
        has_lms_number |= fields[i].is_lms_number && *value;
    }
    const char *key = json_text_at(claimed, "key");
    const Person *person = has_lms_number ? NULL : roster_only_one_with(matcher->index, ANY_ID, key);
    if (!person && !has_lms_number && !has_listed_id)
        person = roster_only_one_with(matcher->index, "mailbox", key);
    return person || has_listed_id ? person : find_by_name(matcher, claimed);
}

static void student_free(void *data) {
    Student *student = data;
    g_free(student->key);
    cJSON_Delete(student->identity);
    g_ptr_array_unref(student->attempts);
    g_free(student->group);
    g_free(student->unmatched);
    g_free(student->mix_up);
    g_free(student);
}

static Student *student_new(const Matcher *matcher, const cJSON *identity, const Person *person) {
    Student *student = g_new(Student, 1);
    *student = (Student){.key = g_strdup(json_text_at(identity, "key")),
                         .identity = cJSON_Duplicate(identity, true),
                         .attempts = g_ptr_array_new(),
                         .person = person};
    cJSON_DeleteItemFromObject(student->identity, "key");
    g_ptr_array_add(matcher->students, student);
    return student;
}

static void give(Student *student, const Attempt *attempt, const char *group) {
    if (!g_ptr_array_find(student->attempts, attempt, NULL))
        g_ptr_array_add(student->attempts, (void *)attempt);
    if (group && !student->group)
        student->group = g_strdup(group);
}

/* The download's key stays, so that overrides hold with or without the roster. */
static void adopt_ids(Student *student, const cJSON *claimed) {
    if (student->attempts->len > 0)
        return;
    bool has_name = strcmp(json_text_at(student->identity, "name"), student->key) != 0;
    g_free(student->key);
    student->key = g_strdup(json_text_at(claimed, "key"));
    const cJSON *id;
    cJSON_ArrayForEach(id, claimed) {
        zeros_restore(student->identity, id->valuestring);
        if (strcmp(id->string, "name") == 0
                ? !has_name
                : strcmp(id->string, "key") != 0 && !cJSON_HasObjectItem(student->identity, id->string))
            identity_set(student->identity, id->string, id->valuestring);
    }
}

/* Moodle's work is matched by name as well as id, and saving as plain "CSV" can garble any name beyond ASCII.
 */
static void doubt_if_garbled(const Matcher *matcher, const cJSON *claimed) {
    const char *field = "moodle_participant_id";
    const Person *person = roster_only_one_with(matcher->index, field, json_text_at(claimed, field));
    const char *listed = person ? json_text_at(person->identity, "name") : "";
    if (strchr(listed, '?') || !g_str_is_ascii(listed))
        ((Student *)g_hash_table_lookup(matcher->by_person, person))->doubt =
            "work has this student's id but another name; if the roster's names are garbled, save it as "
            "\"CSV UTF-8\"";
}

static void give_to_stranger(const Matcher *matcher, const Attempt *attempt, const cJSON *claimed,
                             const char *group) {
    const char *name = json_text_at(claimed, "name");
    g_autofree char *key =
        g_strconcat(json_text_at(claimed, "key"), "/", matcher->layout == LAYOUT_MOODLE ? name : "", NULL);
    Student *student = g_hash_table_lookup(matcher->strangers, key);
    if (!student)
        g_hash_table_insert(matcher->strangers, g_steal_pointer(&key),
                            student = student_new(matcher, claimed, NULL));
    give(student, attempt, group);
    if (!matcher->roster || student->unmatched)
        return;
    const GPtrArray *namesakes = roster_people_with(matcher->index, "name", name);
    student->unmatched = g_strdup_printf(
        namesakes ? "no id tells which %s on the roster this is" : "%s is not on the roster", name);
    doubt_if_garbled(matcher, claimed);
    /* It may be a group's number, and must not reach the participant who has the same. */
    if (roster_has_field(matcher->index, "moodle_participant_id"))
        cJSON_DeleteItemFromObject(student->identity, "moodle_participant_id");
    for (guint i = 0; namesakes && i < namesakes->len; i++)
        ((Student *)g_hash_table_lookup(matcher->by_person, namesakes->pdata[i]))->doubt =
            "work under the same name could not be matched to the roster";
}

static bool give_to_all(const Matcher *matcher, const Attempt *attempt, const GPtrArray *people) {
    for (guint i = 0; people && i < people->len; i++) {
        const Person *person = people->pdata[i];
        Student *student = g_hash_table_lookup(matcher->by_person, person);
        if (people->len == 1 && !*person->group)
            adopt_ids(student, attempt->people->child);
        give(student, attempt, *person->group ? person->group : people->len > 1 ? attempt->id : NULL);
    }
    return people != NULL;
}

static const GPtrArray *login_or_team(const Matcher *matcher, const char *name) {
    const GPtrArray *members = roster_members_of(matcher->index, name);
    return members || !roster_only_one_with(matcher->index, ANY_ID, name)
               ? members
               : roster_people_with(matcher->index, ANY_ID, name);
}

/* A clone is called <slug>-<login or team>, and both parts may hold dashes. The slug is the start that
 * matches the most clones, so that lab-ann-lee is not taken for lee's. */
static char *find_slug(const Matcher *matcher, const GPtrArray *attempts) {
    g_autoptr(GHashTable) votes = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    GString *best = g_string_new(NULL);
    unsigned most = 0;
    for (guint i = 0; matcher->layout == LAYOUT_GIT && i < attempts->len; i++) {
        const char *id = ((Attempt *)attempts->pdata[i])->id;
        for (const char *dash = id; (dash = strchr(dash, '-'));) {
            if (!login_or_team(matcher, ++dash))
                continue;
            char *slug = g_strndup(id, dash - id);
            unsigned count = GPOINTER_TO_UINT(g_hash_table_lookup(votes, slug)) + 1;
            if (count > most || (count == most && strlen(slug) < best->len)) {
                most = count;
                g_string_assign(best, slug);
            }
            g_hash_table_insert(votes, slug, GUINT_TO_POINTER(count));
        }
    }
    return g_string_free(best, FALSE);
}

static bool give_by_ending(const Matcher *matcher, const Attempt *attempt) {
    if (*matcher->slug && g_str_has_prefix(attempt->id, matcher->slug))
        return give_to_all(matcher, attempt, login_or_team(matcher, attempt->id + strlen(matcher->slug)));
    for (const char *dash = attempt->id; (dash = strchr(dash, '-'));)
        if (give_to_all(matcher, attempt, login_or_team(matcher, ++dash)))
            return true;
    return false;
}

static char *joined_names(const cJSON *people) {
    GString *names = g_string_new(NULL);
    const cJSON *person;
    cJSON_ArrayForEach(person, people) {
        g_string_append_printf(names, "%s%s", names->len ? " & " : "", json_text_at(person, "name"));
    }
    return g_string_free(names, FALSE);
}

/* A folder called 7 is student 7's sooner than group 7's. */
static const GPtrArray *group_called(const Matcher *matcher, const cJSON *claimed) {
    const GPtrArray *members = roster_members_of(matcher->index, json_text_at(claimed, "name"));
    return members && !layout_is_lms(matcher->layout) && find_person(matcher, claimed) ? NULL : members;
}

static void match_attempt(const Matcher *matcher, const Attempt *attempt) {
    const cJSON *claimed = attempt->people->child;
    g_autofree char *group = claimed->next ? joined_names(attempt->people) : NULL;
    bool is_folder = !layout_is_lms(matcher->layout);
    if (!group &&
        ((is_folder &&
          give_to_all(matcher, attempt, roster_people_with(matcher->index, "repository", attempt->id))) ||
         give_to_all(matcher, attempt, group_called(matcher, claimed))))
        return;
    for (; claimed; claimed = claimed->next) {
        const Person *person = find_person(matcher, claimed);
        if (person) {
            Student *student = g_hash_table_lookup(matcher->by_person, person);
            adopt_ids(student, claimed);
            give(student, attempt, group ? group : *person->group ? person->group : NULL);
        } else if (matcher->layout != LAYOUT_GIT || !give_by_ending(matcher, attempt)) {
            give_to_stranger(matcher, attempt, claimed, group);
        }
    }
}

/* A member who handed in nothing shares the work of the one who did. */
static void credit_member(const Matcher *matcher, Student *student) {
    const GPtrArray *members = roster_people_with(matcher->index, "group", student->person->group);
    const Student *submitter = NULL;
    for (guint i = 0; members && i < members->len; i++) {
        const Student *member = g_hash_table_lookup(matcher->by_person, members->pdata[i]);
        if (member->attempts->len == 0)
            continue;
        if (submitter && submitter->attempts->pdata[0] != member->attempts->pdata[0]) {
            student->doubt = STUDENT_GROUP_DOUBT;
            return;
        }
        submitter = member;
    }
    for (guint i = 0; submitter && i < submitter->attempts->len; i++)
        give(student, submitter->attempts->pdata[i], student->person->group);
    student->is_borrowing = submitter != NULL;
}

/* Moodle's and Gradescope's downloads spell out group work, so there a group may be only a tutorial group. */
static void credit_group_members(const Matcher *matcher) {
    if (matcher->layout == LAYOUT_MOODLE || matcher->layout == LAYOUT_GRADESCOPE)
        return;
    for (guint i = 0; i < matcher->roster->people->len; i++) {
        Student *student = matcher->students->pdata[i];
        if (student->attempts->len == 0)
            credit_member(matcher, student);
    }
}

static void note_names_and_ids(const Matcher *matcher, const Attempt *attempt) {
    const cJSON *claimed;
    cJSON_ArrayForEach(claimed, attempt->people) {
        const char *key = json_text_at(claimed, "key");
        roster_index_expect(matcher->index, key);
        roster_index_expect(matcher->index, json_text_at(claimed, "student_number"));
        owners_note(matcher->name_owners, comparable_name(json_text_at(claimed, "name")), key);
    }
}

/* A namesake in a later download must not get the row of the student who was matched by that name before. */
static void note_stored_names(const Matcher *matcher, const cJSON *stored) {
    const char *field = attempt_id_field(matcher->layout);
    const cJSON *result;
    cJSON_ArrayForEach(result, cJSON_GetObjectItem(stored, "results")) {
        const cJSON *identity = cJSON_GetObjectItem(result, "identity");
        if (field && *json_text_at(identity, field) && cJSON_HasObjectItem(identity, "roster_row"))
            g_hash_table_insert(matcher->name_owners, comparable_name(json_text_at(identity, "name")),
                                (void *)json_text_at(identity, field));
    }
}

/* Where the download gives no name, the key stands in for it. */
static bool are_two_people(const cJSON *one, const cJSON *other) {
    const char *key = json_text_at(one, "key"), *name = json_text_at(one, "name"),
               *other_name = json_text_at(other, "name");
    return strcmp(key, json_text_at(other, "key")) != 0 ||
           (strcmp(name, other_name) != 0 && strcmp(name, key) != 0 && strcmp(other_name, key) != 0);
}

/* However they came together, the work of two people is never graded as one's. */
static char *find_mix_up(const Student *student) {
    for (guint i = 0; i < student->attempts->len; i++) {
        const Attempt *first = student->attempts->pdata[0], *attempt = student->attempts->pdata[i];
        if (attempt->is_owner_in_doubt)
            return g_strdup_printf("the numbers in the name of %s fit two students on the roster",
                                   attempt->path);
        if (are_two_people(first->people->child, attempt->people->child))
            return g_strdup_printf("%s and %s both seem to be this student's, but may be two people's work",
                                   first->path, attempt->path);
    }
    return NULL;
}

static int latest_first(const void *a, const void *b) {
    return g_strcmp0((*(Attempt *const *)b)->time, (*(Attempt *const *)a)->time);
}

static int by_key(const void *a, const void *b) {
    return strcmp((*(Student *const *)a)->key, (*(Student *const *)b)->key);
}

static int by_name(const void *a, const void *b) {
    int order = g_ascii_strcasecmp(json_text_at((*(Student *const *)a)->identity, "name"),
                                   json_text_at((*(Student *const *)b)->identity, "name"));
    return order ? order : by_key(a, b);
}

static void put_in_order(const Matcher *matcher) {
    g_autoptr(GHashTable) keys = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint i = 0; i < matcher->students->len; i++) {
        Student *student = matcher->students->pdata[i];
        g_ptr_array_sort(student->attempts, latest_first);
        while (g_hash_table_contains(keys, student->key)) {
            g_autofree char *taken = student->key;
            student->key = g_strconcat(taken, "+", NULL);
        }
        g_hash_table_add(keys, student->key);
    }
    g_ptr_array_sort(matcher->students, layout_is_lms(matcher->layout) ? by_name : by_key);
}

/* With the wrong roster the whole class would be `missing`. */
static bool anyone_matches(const Matcher *matcher, const Attempt *first, GError **error) {
    for (guint i = 0; i < matcher->roster->people->len; i++)
        if (((Student *)matcher->students->pdata[i])->attempts->len > 0)
            return true;
    return error_usage(error, "nobody in the %s download, such as %s, is in %s; %s",
                       layout_names[matcher->layout], first->path, matcher->roster->sheet->path,
                       cJSON_HasObjectItem(first->people->child, "canvas_anonymous_id")
                           ? "an anonymous download cannot be matched, so leave out --roster"
                       : matcher->roster->rounded_id ? matcher->roster->rounded_id
                                                     : "is it this assignment's roster?");
}

GPtrArray *students_gather(const Download *download, const Roster *roster, const cJSON *stored,
                           GError **error) {
    g_autoptr(RosterIndex) index = roster_index_new(roster);
    g_autoptr(GHashTable) by_person = g_hash_table_new(NULL, NULL);
    g_autoptr(GHashTable) name_owners = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GHashTable) strangers = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GPtrArray) students = g_ptr_array_new_with_free_func(student_free);
    Matcher matcher = {download->layout, roster, index, name_owners, by_person, strangers, students, ""};
    for (guint i = 0; roster && i < roster->people->len; i++) {
        const Person *person = roster->people->pdata[i];
        g_hash_table_insert(by_person, (void *)person, student_new(&matcher, person->identity, person));
    }
    const GPtrArray *attempts = download->attempts;
    g_autofree char *slug = find_slug(&matcher, attempts);
    matcher.slug = slug;
    note_stored_names(&matcher, stored);
    for (guint i = 0; i < attempts->len; i++)
        note_names_and_ids(&matcher, attempts->pdata[i]);
    for (guint i = 0; i < attempts->len; i++)
        match_attempt(&matcher, attempts->pdata[i]);
    if (roster && !stored && attempts->len > 0 && !anyone_matches(&matcher, attempts->pdata[0], error))
        return NULL;
    if (layout_is_lms(download->layout))
        zeros_restore_for_absent(students);
    if (roster)
        credit_group_members(&matcher);
    put_in_order(&matcher);
    for (guint i = 0; i < students->len; i++)
        ((Student *)students->pdata[i])->mix_up = find_mix_up(students->pdata[i]);
    return g_steal_pointer(&students);
}

GHashTable *students_listed(const Roster *roster, Layout layout) {
    GHashTable *names = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (guint i = 0; roster && i < roster->people->len; i++) {
        const Person *person = roster->people->pdata[i];
        const char *id =
            json_text_at(person->identity, layout == LAYOUT_CANVAS ? "canvas_user_id" : "username");
        g_hash_table_insert(names, comparable_id(*id ? id : person->id),
                            (void *)json_text_at(person->identity, "name"));
    }
    return names;
}

GError *student_absence(const Student *student) {
    return student->doubt ? g_error_new_literal(SOURCE_ERROR, SOURCE_UNSUITABLE, student->doubt)
                          : g_error_new_literal(SOURCE_ERROR, SOURCE_MISSING, "nothing was handed in");
}

bool student_handed_in_later(const Student *student, const Attempt *one, const Attempt *other) {
    const Attempt *last_listed = student->attempts->pdata[student->attempts->len - 1];
    return last_listed->time && strcmp(one->time, other->time) > 0;
}
