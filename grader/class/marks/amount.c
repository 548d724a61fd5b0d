#include "grader/class/marks/amount.h"

#include <glib.h>
#include <math.h>
#include <string.h>

#include "grader/text/comparable.h"

static const struct {
    const char *text;
    AmountForm form;
    int sign;
} prefixes[] = {
    {"", AMOUNT_BARE, 1},           {"+", AMOUNT_ADJUSTMENT, 1},         {"add", AMOUNT_ADJUSTMENT, 1},
    {"plus", AMOUNT_ADJUSTMENT, 1}, {"-", AMOUNT_ADJUSTMENT, -1},        {"−", AMOUNT_ADJUSTMENT, -1},
    {"–", AMOUNT_ADJUSTMENT, -1},   {"subtract", AMOUNT_ADJUSTMENT, -1}, {"minus", AMOUNT_ADJUSTMENT, -1},
    {"final", AMOUNT_FINAL, 1},     {"automatic", AMOUNT_AUTOMATIC, 1}};

/* amount = ('=' | "'")? prefix number '%'? */
bool amount_parse(const char *text, Amount *amount) {
    static GRegex *pattern;
    if (!pattern)
        pattern =
            g_regex_new("^[=']? *([^0-9. ]*) "
                        "*(?![1-9]\\.[0-9]{3}\\z)([0-9]+\\.?[0-9]*|\\.[0-9]+)(e[+-]?[0-9]{1,2})? *%?\\z",
                        0, 0, NULL);
    g_autofree char *plain = g_strdelimit(comparable_text(text), ",", '.');
    g_autoptr(GMatchInfo) match = NULL;
    int start;
    if (!g_regex_match(pattern, plain, 0, &match) || !g_match_info_fetch_pos(match, 2, &start, NULL))
        return false;
    g_autofree char *prefix = g_match_info_fetch(match, 1);
    double number = g_ascii_strtod(plain + start, NULL);
    for (size_t i = 0; i < G_N_ELEMENTS(prefixes) && number < INT_MAX; i++) {
        if (strcmp(prefixes[i].text, prefix) == 0) {
            *amount = (Amount){prefixes[i].form, number > 0 ? prefixes[i].sign * number : 0,
                               g_str_has_suffix(plain, "%")};
            return true;
        }
    }
    return false;
}

double amount_points(Amount amount, int maximum) {
    return round(amount.number * (amount.is_percentage ? maximum : 100)) / 100;
}
