/* One grammar finds the fields, and GLib checks the calendar and the zone. The libraries that read free text
 * (GNU's, NSPR's and dateutil) guess at 03/04/2031 or skip a zone in silence, and a guess costs a student a
 * day. */
#include "grader/class/download/moment.h"

#include <string.h>

#include "grader/class/download/match.h"

#define GAP "[ _,]+"
#define WEEKDAY "(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*\\.?" GAP "(?:the )?)?"
#define DAY "(?<day>\\d\\d?)(?:st|nd|rd|th)?"
#define MONTH "(?<month>[a-z]{3,9})\\.?"
#define YEAR "(?<year>\\d{4})"
#define DATE                                                                                        \
    WEEKDAY "(?:" YEAR "[-/.](?<month>\\d\\d?)[-/.]" DAY "|" YEAR "[-/ ]" MONTH "[-/ ]" DAY "|" DAY \
            "\\.?[ _/-](?:of )?" MONTH "[ _,/-]+" YEAR "|" MONTH "[ _,-]+" DAY "[ _,-]+" YEAR       \
            "|(?<one>\\d\\d?)[-/.](?<other>\\d\\d?)[-/.]" YEAR ")"
#define HALF "[ _]?(?<half>[ap])\\.?m\\.?"
#define TIME                                                                                           \
    "(?:(?<hour>\\d\\d?)(?<mark>[:._h-]?)(?<minute>\\d\\d)(?:\\k<mark>(?<second>\\d\\d)(?:\\.\\d+)?)?" \
    "(?:" HALF ")?|(?<hour>\\d\\d?)" HALF "|(?:(?<hour>12)(?::00)? )?(?<noon>noon))"
#define ZONE                                                        \
    "(?: ?\\(?(?:(?:utc|gmt)? ?(?<offset>[+-]\\d\\d?(?::?\\d\\d)?)" \
    "|(?<zone>[a-z]+(?:/[\\w-]+)+|z|utc|aoe|[a-z]{1,3}t))\\)?)?"
#define BETWEEN "(?:T|-|" GAP "(?:(?:at|by|on|@|-|\xE2\x80\x93) )?)"
/* The last is the form of C's asctime, which `date` and Git print. */
#define MOMENT                                                           \
    "^\\s*(?:" DATE "(?:" BETWEEN TIME ZONE ")?|" TIME ZONE BETWEEN DATE \
    "|" WEEKDAY MONTH GAP DAY GAP TIME ZONE " " YEAR ZONE ")\\s*\\z"

/* CST and IST are not here, because each names several zones. */
static const char *const zone_names[][2] = {{"Z", "+00"},
                                            {"UTC", "+00"},
                                            {"GMT", "+00"},
                                            {"AoE", "-12"},
                                            {"EST", "-05"},
                                            {"EDT", "-04"},
                                            {"CDT", "-05"},
                                            {"MST", "-07"},
                                            {"MDT", "-06"},
                                            {"PST", "-08"},
                                            {"PDT", "-07"},
                                            {"BST", "+01"},
                                            {"WET", "+00"},
                                            {"WEST", "+01"},
                                            {"CET", "+01"},
                                            {"CEST", "+02"},
                                            {"EET", "+02"},
                                            {"EEST", "+03"},
                                            {"HKT", "+08"},
                                            {"SGT", "+08"},
                                            {"JST", "+09"},
                                            {"KST", "+09"},
                                            {"AEST", "+10"},
                                            {"AEDT", "+11"},
                                            {"NZST", "+12"},
                                            {"NZDT", "+13"},
                                            {"ET", "America/New_York"},
                                            {"CT", "America/Chicago"},
                                            {"MT", "America/Denver"},
                                            {"PT", "America/Los_Angeles"}};

static const char unknown_form[] =
    "must be a date and time like \"2031-03-09 23:59\" or \"9 March 2031 11:59 pm\"",
                  unknown_zone[] =
                      "has a time zone that is unknown or has several meanings; write an offset like "
                      "-06:00, or a name like America/Chicago",
                  two_days[] = "could be either of two days; put the year first, as in 2031-03-09, or spell "
                               "out the month",
                  no_such_time[] = "is not a day and time that exists";

static int number_in(const GMatchInfo *match, const char *name, int otherwise) {
    g_autofree char *text = match_group(match, name);
    return text ? (int)g_ascii_strtoll(text, NULL, 10) : otherwise;
}

static int month_in(const GMatchInfo *match, int otherwise) {
    static const char *const names[] = {"january",   "february", "march",    "april",
                                        "may",       "june",     "july",     "august",
                                        "september", "october",  "november", "december"};
    g_autofree char *text = match_group(match, "month");
    for (int month = 0; text && month < (int)G_N_ELEMENTS(names); month++)
        if (g_ascii_strncasecmp(names[month], text, strlen(text)) == 0)
            return month + 1;
    return number_in(match, "month", otherwise);
}

/* Negative if there is no time of day. */
static int hour_in(const GMatchInfo *match) {
    g_autofree char *half = match_group(match, "half"), *noon = match_group(match, "noon");
    int hour = number_in(match, "hour", noon ? 12 : -1);
    return half && hour <= 12 ? hour % 12 + (g_ascii_tolower(*half) == 'p' ? 12 : 0) : hour;
}

static GTimeZone *zone_named(const char *name) {
    for (size_t i = 0; i < G_N_ELEMENTS(zone_names); i++)
        if (g_ascii_strcasecmp(name, zone_names[i][0]) == 0)
            return g_time_zone_new_identifier(zone_names[i][1]);
    return strchr(name, '/') ? g_time_zone_new_identifier(name) : NULL;
}

/* GLib wants two digits for the hours. */
static GTimeZone *zone_at(const char *offset) {
    bool is_short = strspn(offset + 1, "0123456789") % 2;
    g_autofree char *padded = g_strdup_printf("%c%s%s", *offset, is_short ? "0" : "", offset + 1);
    return g_time_zone_new_identifier(padded);
}

/* Returns the problem, or NULL after setting `moment`. */
static const char *read_fields(const GMatchInfo *match, MomentEdge edge, char **moment) {
    /* With the year last, only a number above 12 shows which is the day. */
    int one = number_in(match, "one", 0), other = number_in(match, "other", 0);
    if (one != other && MAX(one, other) <= 12)
        return two_days;
    int month = month_in(match, MIN(one, other)), day = number_in(match, "day", MAX(one, other));
    if (month == 0)
        return unknown_form;
    g_autofree char *name = match_group(match, "zone"), *offset = match_group(match, "offset");
    g_autoptr(GTimeZone) zone = offset ? zone_at(offset) : zone_named(name ? name : "UTC");
    if (!zone)
        return unknown_zone;
    int hour = hour_in(match), last = edge == MOMENT_END ? 59 : 0;
    g_autoptr(GDateTime) time =
        g_date_time_new(zone, number_in(match, "year", 0), month, day,
                        hour >= 0 ? hour
                        : last    ? 23
                                  : 0,
                        number_in(match, "minute", hour >= 0 ? 0 : last), number_in(match, "second", last));
    if (!time)
        return no_such_time;
    *moment = g_date_time_format(time, name || offset ? "%C%y-%m-%dT%H:%M:%S%:z" : "%C%y-%m-%dT%H:%M:%S");
    return NULL;
}

static const char *read_moment(const char *text, MomentEdge edge, char **moment) {
    static GRegex *pattern;
    if (!pattern)
        pattern = g_regex_new(MOMENT, G_REGEX_RAW | G_REGEX_CASELESS | G_REGEX_DUPNAMES, 0, NULL);
    /* Newer systems put a narrow no-break space before PM. */
    g_autofree char *valid = g_utf8_make_valid(text, -1),
                    *plain = g_utf8_normalize(valid, -1, G_NORMALIZE_ALL);
    g_autoptr(GMatchInfo) match = NULL;
    return g_regex_match(pattern, plain, 0, &match) ? read_fields(match, edge, moment) : unknown_form;
}

char *moment_parse(const char *text, MomentEdge edge) {
    char *moment = NULL;
    read_moment(text, edge, &moment);
    return moment;
}

const char *moment_problem(const char *text) {
    g_autofree char *moment = NULL;
    return read_moment(text, MOMENT_START, &moment);
}

bool moment_has_offset(const char *moment) {
    return strlen(moment) > strlen("2031-03-09T22:41:07");
}

gint64 moment_seconds(const char *moment, GTimeZone *zone) {
    g_autoptr(GTimeZone) utc = g_time_zone_new_utc();
    g_autoptr(GDateTime) time = g_date_time_new_from_iso8601(moment, zone ? zone : utc);
    return time ? g_date_time_to_unix(time) : 0;
}
