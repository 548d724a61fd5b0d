#include "grader/class/download/names.h"

#include <string.h>

#include "grader/class/download/items.h"
#include "grader/class/download/match.h"
#include "grader/class/download/moment.h"
#include "grader/text/comparable.h"

const char *const layout_names[LAYOUT_COUNT + 1] = {
    [LAYOUT_PLAIN] = "plain",           [LAYOUT_GIT] = "git",
    [LAYOUT_GRADESCOPE] = "gradescope", [LAYOUT_MOODLE] = "moodle",
    [LAYOUT_BLACKBOARD] = "blackboard", [LAYOUT_BRIGHTSPACE] = "brightspace",
    [LAYOUT_CANVAS] = "canvas"};

bool layout_named(const char *name, Layout *layout) {
    for (Layout each = 0; each < LAYOUT_COUNT; each++) {
        if (g_ascii_strcasecmp(layout_names[each], name) == 0) {
            *layout = each;
            return true;
        }
    }
    return false;
}

#define FOLDER_PATTERN "(?<id>[^/]+)(?:/(?<file>.*))?"
#define DASH "(?:[ _]-[ _]|_)"
#define CANVAS_UPLOAD "(?<attachment>\\d+)_(?<file>.+)"
#define CANVAS_WORK "(?:" CANVAS_UPLOAD "|(?<file>(?:text|link)\\.html))"

static const char *const patterns[LAYOUT_COUNT] = {
    [LAYOUT_PLAIN] = FOLDER_PATTERN,
    [LAYOUT_GIT] = FOLDER_PATTERN,
    /* submission_550123/saxpy.cu */
    [LAYOUT_GRADESCOPE] = "(?<id>submission_\\d+)(?:/(?<file>.*))?",
    /* Ada Okafor_7731_assignsubmission_file/saxpy.cu, or _file_/saxpy.cu, or _file_saxpy.cu */
    [LAYOUT_MOODLE] =
        "(?<name>[^/]*?)_(?:(?<id>\\d+)_)?_?assignsubmission_[a-z0-9]+(?:(?:_?/|_)(?<file>.*))?",
    /* Lab 2_aokafor_attempt_2031-03-09-22-41-07_saxpy.cu. The word may be translated. */
    [LAYOUT_BLACKBOARD] =
        "(?<id>[^/]+?_[^/]+?)_[^/_\\d]+_(?<time>\\d{4}(?:-\\d\\d){5})(?:\\.txt|_(?<file>.+))",
    /* 30412-88157 - Ada Okafor - Mar 9, 2031 1041 PM - saxpy.cu, or PM/saxpy.cu */
    [LAYOUT_BRIGHTSPACE] =
        "(?<id>\\d+)-\\d+" DASH "(?<name>[^/]+?)(?:- |" DASH ")"
        "(?<time>(?:[A-Za-z]{3,9}\\.?[ _]\\d\\d?|\\d\\d?[ _][A-Za-z]{3,9}\\.?)[ "
        "_,]+\\d{4}[ _]+\\d\\d?[:_]?\\d\\d"
        "(?:(?:[ _]|\\xE2\\x80\\xAF)?[AaPp][Mm])?)(?:(?:" DASH "|/)(?<file>.*))?"
        /* A time in another language cannot be read, but it still parts the name from the file's. */
        "|(?<id>\\d+)-\\d+ - (?<name>[^/]+?) - (?<time>(?=[^/-]*20\\d\\d\\D[^/-]*\\d)(?:(?! - )[^/])+)(?:(?: "
        "- |/)(?<file>.*))?",
    /* okaforada_LATE_48213_9920417_saxpy.cu, LATE_anon_x7Bq2_9920417_saxpy.cu, okaforada_48213_text.html,
     * and from a quiz okafor_ada48213_question_555_9920417_saxpy.cu */
    [LAYOUT_CANVAS] = "(?<late>LATE_|late_)?(?<anonymous>anon)_(?<id>[A-Za-z0-9]+)_" CANVAS_WORK
                      "|(?<name>[^/]*?)(?:(?<late>_LATE|_late)?_(?<id>\\d+)_" CANVAS_WORK
                      "|(?<id>\\d+)_(?<quiz>question)_\\d+_" CANVAS_UPLOAD ")",
};

static bool has_group(const GMatchInfo *match, const char *name) {
    g_autofree char *text = match_group(match, name);
    return text != NULL;
}

/* Some Brightspace sites put a student number beside the name, and some write spaces as underscores. */
static void split_off_student_number(DownloadName *parsed) {
    g_auto(GStrv) words = g_strsplit_set(parsed->name, " _", 0);
    GString *name = g_string_new(NULL);
    for (char **word = words; *word; word++) {
        if (!parsed->student_number && g_regex_match_simple("\\d{4}", *word, G_REGEX_RAW, 0))
            parsed->student_number = g_strdup(*word);
        else if (**word && strcmp(*word, "-") != 0)
            g_string_append_printf(name, "%s%s", name->len ? " " : "", *word);
    }
    g_free(parsed->name);
    parsed->name = g_string_free(name, name->len == 0);
}

/* NAME.cu and NAME.zip belong to NAME. */
static void name_after_file(DownloadName *parsed, const char *path) {
    g_autofree char *top = parsed->id;
    parsed->id = item_stem(top);
    if (strcmp(parsed->id, top) != 0) {
        g_free(parsed->file);
        parsed->file = g_strdup(path);
    }
}

bool download_name_parse(Layout layout, const char *path, DownloadName *parsed) {
    static GRegex *compiled[LAYOUT_COUNT];
    if (!compiled[layout]) {
        g_autofree char *whole = g_strconcat("^(?:", patterns[layout], ")\\z", NULL);
        compiled[layout] = g_regex_new(whole, G_REGEX_RAW | G_REGEX_DOTALL | G_REGEX_DUPNAMES, 0, NULL);
    }
    *parsed = (DownloadName){0};
    g_autoptr(GMatchInfo) match = NULL;
    if (!g_regex_match(compiled[layout], path, 0, &match))
        return false;
    g_autofree char *time = match_group(match, "time");
    *parsed = (DownloadName){.id = match_group(match, "id"),
                             .name = match_group(match, "name"),
                             .attachment_id = match_group(match, "attachment"),
                             .time = time ? moment_parse(time, MOMENT_START) : NULL,
                             .file = match_group(match, "file"),
                             .late = has_group(match, "late"),
                             .anonymous = has_group(match, "anonymous"),
                             .from_quiz = has_group(match, "quiz")};
    parsed->id_is_name = !parsed->id;
    if (!parsed->id)
        parsed->id = g_strdup(parsed->name ? parsed->name : "");
    if (layout == LAYOUT_BRIGHTSPACE)
        split_off_student_number(parsed);
    if (!layout_is_lms(layout))
        name_after_file(parsed, path);
    if (*parsed->id && strcmp(parsed->id, "..") != 0)
        return true;
    download_name_clear(parsed);
    return false;
}

bool download_name_reread(const char *path, const DownloadName *earlier, DownloadName *parsed) {
    size_t known = earlier->name ? strlen(earlier->name) : 0;
    *parsed = (DownloadName){0};
    if (earlier->anonymous || earlier->late || !download_name_parse(LAYOUT_CANVAS, path + known + 1, parsed))
        return false;
    g_autofree char *rest = parsed->name;
    parsed->name = g_strdup_printf("%.*s%s", (int)known + 1, path, rest ? rest : "");
    /* Canvas takes the underscores from around a number within a name, so a student cannot put a classmate's
     * ids into the name of their file and have it read as that classmate's. */
    if (!parsed->anonymous && (parsed->from_quiz || !earlier->from_quiz) &&
        g_regex_match_simple("\\A[_\\d]+\\z", parsed->name + known, G_REGEX_RAW, 0) &&
        !g_regex_match_simple("_\\d{3,}_\\d+\\z", parsed->name, G_REGEX_RAW, 0))
        return true;
    download_name_clear(parsed);
    return false;
}

void download_name_clear(DownloadName *parsed) {
    g_free(parsed->id);
    g_free(parsed->name);
    g_free(parsed->student_number);
    g_free(parsed->attachment_id);
    g_free(parsed->time);
    g_free(parsed->file);
    *parsed = (DownloadName){0};
}

char *name_without_copy_mark(Layout layout, const char *name) {
    static GRegex *browser, *canvas;
    if (!browser) {
        browser = g_regex_new("(?<=.) ?\\(\\d+\\)(?=(\\.\\w+)*\\z)", G_REGEX_RAW, 0, NULL);
        canvas = g_regex_new(
            "(?<=.)-(\\d\\d?|[[:xdigit:]]{8}(-[[:xdigit:]]{4}){3}-[[:xdigit:]]{12})(?=(\\.\\w+)*\\z)",
            G_REGEX_RAW, 0, NULL);
    }
    g_autofree char *unmarked =
        layout == LAYOUT_CANVAS ? g_regex_replace_literal(canvas, name, -1, 0, "", 0, NULL) : NULL;
    char *restored = g_regex_replace_literal(browser, unmarked ? unmarked : name, -1, 0, "", 0, NULL);
    return restored ? restored : g_strdup(name);
}

Exercise *name_exercise(const Course *course, const char *name) {
    g_autofree char *plain = comparable_letters(name);
    Exercise *found = NULL;
    for (unsigned i = 0; i < course->exercise_count; i++) {
        g_autofree char *id = comparable_letters(course->exercises[i].id);
        if (strcmp(course->exercises[i].id, name) == 0 || (!found && strcmp(id, plain) == 0))
            found = &course->exercises[i];
    }
    return found;
}
