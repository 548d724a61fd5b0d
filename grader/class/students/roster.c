#include "grader/class/students/roster.h"

#include <string.h>

#include "grader/class/download/attempt.h"
#include "grader/class/download/moment.h"
#include "grader/text/comparable.h"
#include "grader/text/json_values.h"
#include "harness/findings/error.h"

/* constant, identity field or NULL, titles. The first that a row fills, down to ID, is its key. */
#define COLUMNS(X)                                                                    \
    X(CANVAS_ID, "canvas_user_id", "canvasuserid|canvasid")                           \
    X(MOODLE_ID, "moodle_participant_id", "moodleparticipantid|participantid")        \
    X(BRIGHTSPACE_ID, "brightspace_user_id", "brightspaceuserid")                     \
    X(GITHUB, "github_username", "githubusername|github")                             \
    X(USERNAME, "username", "username|sisloginid|loginid|login")                      \
    X(EMAIL, "email", "email|emailaddress")                                           \
    X(NUMBER, "student_number",                                                       \
      "sisuserid|orgdefinedid|idnumber|studentid|studentnumber|sid|rosteridentifier") \
    X(ID, NULL, "id|userid|identifier")                                               \
    X(LTI_ID, "lti_user_id", "ltiuserid")                                             \
    X(SECTION, "section", "section|sections")                                         \
    X(NAME, "name", "fullname|name|studentname|student")                              \
    X(FIRST_NAME, NULL, "firstname|givenname")                                        \
    X(LAST_NAME, NULL, "lastname|surname|familyname")                                 \
    X(GROUP, NULL, "group|groupname|team")                                            \
    X(REPOSITORY, NULL, "studentrepositoryname|repository")                           \
    X(SUBMITTED, NULL, "lastmodifiedsubmission|submissiontimestamp|submissiontime|submittedat")

typedef enum {
#define X(constant, field, titles) COLUMN_##constant,
    COLUMNS(X)
#undef X
        COLUMN_COUNT
} Column;

static const struct {
    const char *field, *titles;
} columns[] = {
#define X(constant, field, titles) {field, titles},
    COLUMNS(X)
#undef X
};

typedef struct {
    Roster *roster;
    int at[COLUMN_COUNT];
    GHashTable *by_key; /* a key's comparable_spelling() -> Person * */
} Reader;

static bool has(GStrv header, const char *titles) {
    return sheet_column(header, titles) >= 0;
}

static bool is_header(GStrv cells, GStrv next) {
    (void)next;
    for (Column column = 0; column <= COLUMN_ID; column++)
        if (has(cells, columns[column].titles))
            return true;
    return has(cells, columns[COLUMN_NAME].titles) || has(cells, columns[COLUMN_LAST_NAME].titles);
}

/* "Participant 7731", in any language. Returns where the number starts, or NULL. */
static const char *participant_number(const char *cell) {
    return g_regex_match_simple("^[^0-9]+[0-9]+$", cell, 0, 0) ? cell + strcspn(cell, "0123456789") : NULL;
}

/* Moodle translates its titles, so the worksheet is known by its first row. */
static bool is_worksheet_header(GStrv cells, GStrv next) {
    return g_strv_length(cells) >= 3 && !strpbrk(cells[0], "0123456789") && next &&
           participant_number(next[0]) && g_strv_contains((const char **)next, "-");
}

static bool is_header_for_moodle(GStrv cells, GStrv next) {
    return is_header(cells, next) || is_worksheet_header(cells, next);
}

static const char *kind_of(const Sheet *sheet, Layout layout) {
    GStrv header = sheet->header,
          first = sheet->rows->len ? g_array_index(sheet->rows, SheetRow, 0).cells : NULL;
    if (has(header, "id") &&
        (has(header, "sisuserid|sisloginid") || (has(header, "student") && has(header, "section"))))
        return "canvas";
    if ((has(header, "identifier") && has(header, "grade|fullname")) ||
        (layout == LAYOUT_MOODLE && is_worksheet_header(header, first)))
        return "moodle";
    if (has(header, "orgdefinedid|endoflineindicator"))
        return "brightspace";
    if (has(header, "username") && has(header, "lastaccess|availability|studentid") &&
        has(header, "lastname"))
        return "blackboard";
    if (has(header, "sid") && has(header, "email"))
        return "gradescope";
    return has(header, "githubusername") ? "classroom" : "plain";
}

/* In a translated worksheet, the name follows the identifier unless marking is blind, which hides the email.
 */
static void find_worksheet_columns(Reader *reader) {
    const Sheet *sheet = reader->roster->sheet;
    int *at = reader->at, identifier = sheet_column(sheet->header, "identifier");
    at[COLUMN_MOODLE_ID] = MAX(identifier, 0);
    at[COLUMN_ID] = -1;
    if (identifier >= 0)
        return;
    GStrv first = g_array_index(sheet->rows, SheetRow, 0).cells;
    for (int column = 2; first[column] && at[COLUMN_EMAIL] < 0; column++)
        if (strchr(first[column], '@'))
            at[COLUMN_EMAIL] = column;
    if (at[COLUMN_NAME] < 0 && at[COLUMN_EMAIL] >= 2)
        at[COLUMN_NAME] = 1;
}

static void find_columns(Reader *reader) {
    for (Column column = 0; column < COLUMN_COUNT; column++)
        reader->at[column] = sheet_column(reader->roster->sheet->header, columns[column].titles);
    if (strcmp(reader->roster->kind, "canvas") == 0) {
        reader->at[COLUMN_CANVAS_ID] = reader->at[COLUMN_ID];
        reader->at[COLUMN_ID] = -1;
    }
    if (strcmp(reader->roster->kind, "moodle") == 0)
        find_worksheet_columns(reader);
}

static const char *cell_of(const Reader *reader, const SheetRow *row, Column column) {
    const char *cell = sheet_cell(row, reader->at[column]);
    /* Brightspace's # and a spreadsheet's ' keep an id from being read as a number. */
    cell += column <= COLUMN_ID ? strspn(cell, "#'") : 0;
    if (column == COLUMN_MOODLE_ID)
        return cell + strcspn(cell, "0123456789");
    bool is_no_group = column == COLUMN_GROUP && g_regex_match_simple("^(0|none|no group|#?n/a|na|null|tbd)$",
                                                                      cell, G_REGEX_CASELESS, 0);
    return is_no_group || strcmp(cell, "-") == 0 ? "" : cell;
}

/* Returns COLUMN_COUNT for a row that is not a student. */
static Column key_column(const Reader *reader, const SheetRow *row) {
    bool has_ids = false;
    for (Column column = 0; column <= COLUMN_ID; column++) {
        has_ids |= reader->at[column] >= 0;
        if (*cell_of(reader, row, column))
            return column;
    }
    return has_ids ? COLUMN_COUNT : COLUMN_NAME;
}

static void person_free(void *person) {
    cJSON_Delete(((Person *)person)->identity);
    g_free(((Person *)person)->id);
    g_free(person);
}

/* What a student's identity gets from a column. A rounded id is left out, since it may be anybody's. */
static char *value_of(const Reader *reader, const SheetRow *row, Column column) {
    const char *cell = cell_of(reader, row, column);
    if (column > COLUMN_LTI_ID)
        return g_strdup(cell);
    if (!id_is_rounded(cell)) /* an LMS's own number starts with no zero */
        return column <= COLUMN_BRIGHTSPACE_ID ? comparable_id(cell) : id_as_typed(cell);
    if (!reader->roster->rounded_id)
        reader->roster->rounded_id =
            g_strdup_printf("line %d has \"%s\" for %s, and such ids are not used; " ROUNDED_ID_ADVICE,
                            row->line, cell, reader->roster->sheet->header[reader->at[column]]);
    return g_strdup("");
}

static Person *person_new(const Reader *reader, guint index, Column key) {
    const SheetRow *row = &g_array_index(reader->roster->sheet->rows, SheetRow, index);
    Person *person = g_new(Person, 1);
    *person = (Person){row,
                       cJSON_CreateObject(),
                       value_of(reader, row, COLUMN_ID),
                       cell_of(reader, row, COLUMN_GROUP),
                       basename(cell_of(reader, row, COLUMN_REPOSITORY)),
                       cell_of(reader, row, COLUMN_SUBMITTED)};
    g_autofree char *both_names =
        g_strjoin(" ", cell_of(reader, row, COLUMN_FIRST_NAME), cell_of(reader, row, COLUMN_LAST_NAME), NULL);
    identity_set(person->identity, "name", g_strstrip(both_names));
    identity_set(person->identity, "student_number", person->id);
    for (Column column = 0; column < COLUMN_COUNT; column++) {
        g_autofree char *value = value_of(reader, row, column);
        if (columns[column].field)
            identity_set(person->identity, columns[column].field, value);
    }
    identity_set(person->identity, "key",
                 columns[key].field ? json_text_at(person->identity, columns[key].field) : person->id);
    if (!cJSON_HasObjectItem(person->identity, "name"))
        identity_set(person->identity, "name", json_text_at(person->identity, "key"));
    cJSON_AddNumberToObject(person->identity, "roster_row", index);
    return person;
}

/* Points Possible, and Manual Posting or Muted, which has no name. */
static bool is_canvas_heading(const Reader *reader, const SheetRow *row) {
    return strcmp(reader->roster->kind, "canvas") == 0 &&
           (!*cell_of(reader, row, COLUMN_NAME) || has(row->cells, "pointspossible"));
}

static bool read_row(const Reader *reader, guint index, GError **error) {
    const Sheet *sheet = reader->roster->sheet;
    const SheetRow *row = &g_array_index(sheet->rows, SheetRow, index);
    Column key = key_column(reader, row);
    if (key == COLUMN_COUNT) {
        if (!is_canvas_heading(reader, row))
            g_array_append_val(reader->roster->others, row->line);
        return true;
    }
    const char *cell = cell_of(reader, row, key);
    g_autofree char *number = comparable_id(cell);
    if (id_is_rounded(cell))
        return sheet_complain(sheet, row->line, error, "\"%s\" is not an id; " ROUNDED_ID_ADVICE, cell);
    if (key <= COLUMN_BRIGHTSPACE_ID && number[strspn(number, "0123456789")])
        return sheet_complain(sheet, row->line, error,
                              "\"%s\" is not an id; if a spreadsheet changed it, export the roster again",
                              cell);
    Person *person = person_new(reader, index, key);
    g_autofree char *id = comparable_spelling(json_text_at(person->identity, "key"));
    const Person *twin = g_hash_table_lookup(reader->by_key, id);
    if (!twin) {
        g_hash_table_insert(reader->by_key, g_steal_pointer(&id), person);
        g_ptr_array_add(reader->roster->people, person);
        return true;
    }
    /* One student may be listed in two sections. */
    bool is_same =
        strcmp(json_text_at(twin->identity, "name"), json_text_at(person->identity, "name")) == 0 &&
        key != COLUMN_NAME;
    person_free(person);
    return is_same || sheet_complain(sheet, row->line, error, "the student on line %d is also \"%s\"",
                                     twin->row->line, id);
}

/* Takes the sheet. */
static Roster *roster_of_sheet(Sheet *sheet, Layout layout, GError **error) {
    g_autoptr(Roster) roster = g_new(Roster, 1);
    *roster = (Roster){sheet, kind_of(sheet, layout), g_ptr_array_new_with_free_func(person_free),
                       g_array_new(FALSE, FALSE, sizeof(int)), NULL};
    g_autoptr(GHashTable) by_key = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    Reader reader = {.roster = roster, .by_key = by_key};
    find_columns(&reader);
    for (guint i = 0; i < sheet->rows->len; i++)
        if (!read_row(&reader, i, error))
            return NULL;
    if (roster->people->len > 0)
        return g_steal_pointer(&roster);
    error_usage(error, "%s lists no student", sheet->path);
    return NULL;
}

Roster *roster_read(const char *path, Layout layout, GError **error) {
    Sheet *sheet = sheet_read(path, layout == LAYOUT_MOODLE ? is_header_for_moodle : is_header,
                              "an ID, Identifier, Username, Email or Name column", error);
    return sheet ? roster_of_sheet(sheet, layout, error) : NULL;
}

static GStrv cells_of(const cJSON *texts, int count) {
    GStrv cells = g_new0(char *, count + 1);
    for (int i = 0; i < count; i++) {
        const char *text = cJSON_GetStringValue(cJSON_GetArrayItem(texts, i));
        cells[i] = g_strdup(text ? text : "");
    }
    return cells;
}

Roster *roster_from_json(const cJSON *json, GError **error) {
    const cJSON *header = cJSON_GetObjectItem(json, "header"), *cells;
    int width = cJSON_GetArraySize(header);
    Sheet *sheet = sheet_new("the stored roster");
    sheet->header = cells_of(header, width);
    cJSON_ArrayForEach(cells, cJSON_GetObjectItem(json, "rows")) {
        SheetRow row = {cells_of(cells, width), (int)sheet->rows->len + 2};
        g_array_append_val(sheet->rows, row);
    }
    Roster *roster = roster_of_sheet(
        sheet, strcmp(json_text_at(json, "kind"), "moodle") == 0 ? LAYOUT_MOODLE : LAYOUT_PLAIN, error);
    /* Its rows with no id were listed when its file was read. */
    if (roster)
        g_array_set_size(roster->others, 0);
    return roster;
}

void roster_free(Roster *roster) {
    if (!roster)
        return;
    g_ptr_array_unref(roster->people);
    g_array_unref(roster->others);
    g_free(roster->rounded_id);
    sheet_free(roster->sheet);
    g_free(roster);
}

char *roster_unreadable_time(const Roster *roster) {
    for (guint i = 0; roster && i < roster->people->len; i++) {
        const Person *person = roster->people->pdata[i];
        /* A remark such as "not submitted" is no time at all. */
        const char *problem =
            strpbrk(person->submitted, "123456789") ? moment_problem(person->submitted) : NULL;
        if (problem)
            return g_strdup_printf("%s, line %d has \"%s\", which %s", roster->sheet->path, person->row->line,
                                   person->submitted, problem);
    }
    return NULL;
}

static cJSON *texts(GStrv cells) {
    return cJSON_CreateStringArray((const char **)cells, (int)g_strv_length(cells));
}

cJSON *roster_to_json(const Roster *roster) {
    if (!roster)
        return cJSON_CreateNull();
    cJSON *object = cJSON_CreateObject();
    json_add_text(object, "kind", roster->kind);
    cJSON_AddItemToObject(object, "header", texts(roster->sheet->header));
    cJSON *rows = cJSON_AddArrayToObject(object, "rows");
    for (guint i = 0; i < roster->sheet->rows->len; i++)
        cJSON_AddItemToArray(rows, texts(g_array_index(roster->sheet->rows, SheetRow, i).cells));
    return object;
}
