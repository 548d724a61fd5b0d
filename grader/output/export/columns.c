#include "grader/output/export/columns.h"

#include <string.h>

#include "grader/text/comparable.h"
#include "harness/findings/error.h"

/* A title has the groups `name`, `id` and `points`, where the LMS shows them. */
static const struct {
    const char *kind, *title_pattern, *example;
} systems[] = {
    [LMS_CANVAS] = {"canvas", "^(?<name>.*?)\\s*\\((?<id>\\d+)\\)$", "Lab 2 (60314)"},
    [LMS_MOODLE] = {"moodle", NULL, NULL},
    /* A computed column has "up to" before its points. */
    [LMS_BLACKBOARD] = {"blackboard",
                        "^(?<name>.*?)\\s*\\[[^[:]*:\\s*(?<points>\\d[\\d.,]*)[^[]*\\]\\s*\\|(?<id>\\d+)$",
                        "Lab 2 [Total Pts: 20 Score] |70211"},
    [LMS_BRIGHTSPACE] = {"brightspace",
                         "^(?<name>.*?) Points Grade(\\s*<(.*MaxPoints:(?<points>[\\d.,]+))?.*>)?$",
                         "Lab 2 Points Grade"},
};

static bool are_alike(const char *one, const char *other) {
    g_autofree char *a = comparable_letters(one), *b = comparable_letters(other);
    return *a && strcmp(a, b) == 0;
}

static int cell_like(TextList row, const char *text) {
    for (int i = 0; i < (int)row.count; i++)
        if (are_alike(text_list_at(row, i), text))
            return i;
    return -1;
}

int column_titled(const ClassRoster *roster, const char *title) {
    return cell_like(roster->header, title);
}

double column_points_in(const char *text) {
    g_autoptr(GString) number = g_string_new(text);
    if (g_regex_match_simple("^\\d{1,3}(,\\d{3})+\\.\\d+$", text, G_REGEX_RAW, 0))
        g_string_replace(number, ",", "", 0);
    else if (!g_regex_match_simple("^\\d{1,6}(\\.\\d+|,\\d\\d?|,\\d{4,})?$", text, G_REGEX_RAW, 0))
        return 0;
    return g_ascii_strtod(g_strdelimit(number->str, ",", '.'), NULL);
}

/* NULL unless it is the title of an assignment. */
static char *title_part(Lms lms, const char *title, const char *group) {
    g_autoptr(GRegex) pattern =
        g_regex_new(systems[lms].title_pattern, G_REGEX_RAW | G_REGEX_CASELESS, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    if (!g_regex_match(pattern, title, 0, &match))
        return NULL;
    char *part = g_match_info_fetch_named(match, group);
    return part ? part : g_strdup("");
}

static bool is_meant(const Export *export, Lms lms, const char *title) {
    g_autofree char *name = title_part(lms, title, "name"), *id = title_part(lms, title, "id");
    if (export->column)
        return strcmp(export->column, title) == 0 || (*id && strcmp(export->column, id) == 0) ||
               g_ascii_strcasecmp(export->column, name) == 0;
    const Gradebook *book = export->book;
    return book->exercises->len == 1 && (are_alike(name, gradebook_exercise_at(book, 0)->id) ||
                                         are_alike(name, gradebook_exercise_at(book, 0)->title));
}

static bool find_assignment(const Export *export, Lms lms, int *index, GError **error) {
    TextList header = export->book->roster->header;
    g_autoptr(GString) titles = g_string_new(NULL);
    int assignments = 0, meant = 0;
    for (int i = 0; i < (int)header.count; i++) {
        g_autofree char *name = title_part(lms, text_list_at(header, i), "name");
        if (!name)
            continue;
        g_string_append_printf(titles, "%s\"%s\"", assignments++ ? ", " : "", text_list_at(header, i));
        bool matches = is_meant(export, lms, text_list_at(header, i));
        meant += matches;
        if (matches || meant == 0)
            *index = i;
    }
    if (meant == 1 || (assignments == 1 && !export->column))
        return true;
    if (assignments == 0)
        return error_usage(error, "the roster has no assignment's column; make the assignment in the LMS, "
                                  "export its gradebook again, and give that to `grade --roster`");
    if (export->column)
        return error_usage(error, "--column \"%s\" names %s of the roster's assignments: %s", export->column,
                           meant ? "several" : "none", titles->str);
    return error_usage(error, "choose the assignment with --column; the roster has %s", titles->str);
}

static double canvas_points(const ClassRoster *roster, int index) {
    FOR_EACH(row, roster->rows) {
        if (cell_like(*row, "Points Possible") >= 0)
            return column_points_in(text_list_at(*row, index));
    }
    return 0;
}

static const char *first_row_cell(const ClassRoster *roster, int index) {
    return roster->rows.count > 0 ? text_list_at(roster->rows.items[0], index) : "";
}

static bool holds_one_decimal_throughout(const ClassRoster *roster, int index) {
    const char *first = first_row_cell(roster, index);
    FOR_EACH(row, roster->rows) {
        if (strcmp(text_list_at(*row, index), first) != 0)
            return false;
    }
    return column_points_in(first) > 0 && strpbrk(first, ".,");
}

/* Titles are translated, but the grade always stands just before its maximum. */
static bool find_moodle_grade(const Export *export, int *index, GError **error) {
    const ClassRoster *roster = export->book->roster;
    *index = column_titled(roster, export->column ? export->column : "Grade");
    for (int i = (int)roster->header.count - 1; i > 1 && *index < 0 && !export->column; i--)
        if (holds_one_decimal_throughout(roster, i))
            *index = i - 1;
    return *index >= 0 ||
           error_usage(error, "cannot find the worksheet's column for the grade; give its title to --column");
}

static bool check_given_title(const Export *export, Lms lms, GError **error) {
    if (lms == LMS_MOODLE)
        return error_usage(error, "Moodle takes only its own worksheet back; download it from the "
                                  "assignment, and give it to `grade --roster`");
    g_autofree char *name = export->column ? title_part(lms, export->column, "name") : NULL;
    return name || (export->column && lms != LMS_BLACKBOARD) ||
           error_usage(error,
                       "give the LMS's gradebook to `grade --roster`, or the column's whole title, as in "
                       "--column \"%s\"",
                       systems[lms].example);
}

static double points_of(const ClassRoster *roster, Lms lms, Column column) {
    if (lms == LMS_MOODLE) {
        int titled = column_titled(roster, "Maximum grade");
        return column_points_in(first_row_cell(roster, titled >= 0 ? titled : column.index + 1));
    }
    if (lms == LMS_CANVAS)
        return canvas_points(roster, column.index);
    g_autofree char *points = title_part(lms, column.title, "points");
    return points ? column_points_in(points) : 0;
}

static bool find_column(const Export *export, Lms lms, Column *column, GError **error) {
    const ClassRoster *roster = export->book->roster;
    *column = (Column){export->column, -1, 0};
    if (strcmp(roster->kind, systems[lms].kind) != 0)
        return check_given_title(export, lms, error);
    bool found = lms == LMS_MOODLE ? find_moodle_grade(export, &column->index, error)
                                   : find_assignment(export, lms, &column->index, error);
    column->title = text_list_at(roster->header, column->index);
    return found;
}

bool column_choose(Export *export, Lms lms, Column *column, GError **error) {
    Gradebook *book = export->book;
    if (!export_check_class(export, error))
        return false;
    if (!find_column(export, lms, column, error))
        return false;
    double points = column->points = points_of(book->roster, lms, *column);
    if (points > 0 && book->points > points)
        return error_usage(error, "--points is %g, but \"%s\" is worth only %g", book->points, column->title,
                           points);
    if (book->points == 0)
        book->points = points;
    return book->points > 0 ||
           error_usage(error, "how many points is \"%s\" worth? Say with --points N", column->title);
}
