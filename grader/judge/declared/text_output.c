#include "grader/judge/declared/text_output.h"

#include <stdlib.h>
#include <string.h>

#include "harness/build/decoding.h"

/* The words of a text, one after the other. */
typedef struct {
    char *text;       /* a copy, with the lines that are ignored blanked */
    const char *word; /* NULL past the last */
    size_t length;
    size_t line, number; /* the word's line, and its place there; both from 1 */
} Words;

static void words_clear(Words *words) {
    g_free(words->text);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Words, words_clear)

static void words_next(Words *words) {
    if (!words->word)
        return;
    const char *at = words->word + words->length;
    for (; g_ascii_isspace(*at); at++)
        if (*at == '\n')
            words->line++, words->number = 0;
    words->word = *at ? at : NULL;
    words->length = strcspn(at, " \t\r\n\f");
    words->number++;
}

static void blank_ignored_lines(char *text, const GRegex *ignore) {
    for (char *line = text; *line;) {
        size_t length = strcspn(line, "\r\n");
        if (g_regex_match_full(ignore, line, (gssize)length, 0, 0, NULL, NULL))
            memset(line, ' ', length);
        line += length + strspn(line + length, "\r\n");
    }
}

static Words words_of(GBytes *bytes, const Expectation *expect) {
    gsize size = 0;
    const char *data = bytes ? g_bytes_get_data(bytes, &size) : NULL;
    Words words = {.text = g_utf8_make_valid(data ? data : "", (gssize)size), .line = 1};
    if (expect->ignore)
        blank_ignored_lines(words.text, expect->ignore);
    words.word = words.text + (g_str_has_prefix(words.text, BYTE_ORDER_MARK) ? strlen(BYTE_ORDER_MARK) : 0);
    words_next(&words);
    return words;
}

/* Reads a number that starts at `at`, unless that is the middle of a name. Returns its length, or 0. */
static size_t number_at(const Words *words, size_t at, long double *value) {
    const char *start = words->word + at, *digits = start + (*start == '-' || *start == '+');
    if (at >= words->length || (at > 0 && (g_ascii_isalnum(start[-1]) || start[-1] == '_')))
        return 0;
    bool is_spelt = g_ascii_strncasecmp(digits, "nan", 3) == 0 || g_ascii_strncasecmp(digits, "inf", 3) == 0;
    if (!is_spelt && !g_ascii_isdigit(digits[*digits == '.']))
        return 0;
    char *end;
    *value = strtold(start, &end);
    return is_spelt && g_ascii_isalnum(*end) ? 0 : (size_t)(end - start);
}

/* Numbers count as numbers within a word too, as in "x=1.50,". */
static bool words_agree(const Expectation *expect, const Words *right, const Words *actual, bool is_time,
                        bool *has_number) {
    size_t i = 0, k = 0;
    bool agree = true;
    while (i < right->length) {
        long double expected = 0, value = 0;
        size_t length = number_at(right, i, &expected);
        size_t actual_length = agree && length ? number_at(actual, k, &value) : 0;
        *has_number |= length > 0;
        agree =
            agree && (length ? actual_length && (is_time || comparison_is_close(expect, expected, value, 0))
                             : k < actual->length && right->word[i] == actual->word[k]);
        i += MAX(length, 1);
        k += MAX(actual_length, 1);
    }
    return agree && k == actual->length;
}

static char *quote_word(const Words *words) {
    return words->word ? comparison_quote(words->word, words->length) : g_strdup("the end of the output");
}

static bool is_marked(const GArray *marks, guint index) {
    return marks && index < marks->len && g_array_index(marks, gboolean, index);
}

bool text_output_takes_any_number(const Expectation *expect, const GArray *times, guint word) {
    return is_marked(times, word) || is_marked(expect->any_words, word);
}

static Comparison compare_words(const Expectation *expect, const char *name, Words *right,
                                const GArray *times, Words *actual) {
    /* Where there are numbers, the labels around them earn no share. */
    size_t counts[2] = {0}, right_counts[2] = {0}, surplus = 0;
    char *where = NULL, *expected = NULL, *got = NULL;
    for (guint index = 0; right->word || actual->word; words_next(right), words_next(actual), index++) {
        bool is_time = text_output_takes_any_number(expect, times, index);
        bool has_number = false;
        Words none = {.word = ""};
        bool agree =
            right->word && words_agree(expect, right, actual->word ? actual : &none, is_time, &has_number);
        surplus += !right->word;
        counts[has_number && !is_time] += right->word != NULL;
        right_counts[has_number && !is_time] += agree;
        if (agree || where)
            continue;
        const Words *placed = actual->word ? actual : right;
        where = g_strdup_printf("line %zu, word %zu of %s", placed->line, placed->number, name);
        expected = is_time && has_number ? g_strdup("any number") : quote_word(right);
        got = quote_word(actual);
    }
    if (!where)
        return comparison_right();
    size_t kind = counts[1] > 0, count = counts[kind] + surplus;
    return comparison_differs(where, expected, got, MIN(right_counts[kind], count - 1), count);
}

static char *quote_byte(const uint8_t *bytes, size_t size, size_t index) {
    return index < size ? g_strdup_printf("%u", bytes[index]) : g_strdup("the end of the output");
}

static Comparison compare_bytes(const Expectation *expect, const char *name, GBytes *right, GBytes *actual) {
    gsize right_size, size;
    const uint8_t *expected = g_bytes_get_data(right, &right_size), *got = g_bytes_get_data(actual, &size);
    size_t common = MIN(right_size, size), first = common, right_count = 0;
    for (size_t i = common; i-- > 0;) {
        bool agree = comparison_is_close(expect, expected[i], got[i], 0);
        right_count += agree;
        first = agree ? first : i;
    }
    if (right_count == MAX(right_size, size))
        return comparison_right();
    return comparison_differs(g_strdup_printf("byte %zu of %s", first, name),
                              quote_byte(expected, right_size, first), quote_byte(got, size, first),
                              right_count, MAX(right_size, size));
}

static bool is_text(GBytes *bytes) {
    gsize size;
    const char *data = g_bytes_get_data(bytes, &size);
    for (gsize i = 0; i < size; i++)
        if (g_ascii_iscntrl(data[i]) && !strchr("\t\n\f\r\033", data[i] ? data[i] : 1))
            return false;
    return true;
}

Comparison text_output_compare(const Expectation *expect, const char *name, GBytes *right,
                               const GArray *times, GBytes *actual) {
    if (!is_text(right))
        return compare_bytes(expect, name, right, actual);
    g_auto(Words) right_words = words_of(right, expect), actual_words = words_of(actual, expect);
    return compare_words(expect, name, &right_words, times, &actual_words);
}

GArray *text_output_find_times(const Expectation *expect, GBytes *output, GBytes *other_output) {
    g_auto(Words) one = words_of(output, expect), other = words_of(other_output, expect);
    g_autoptr(GArray) times = g_array_new(FALSE, FALSE, sizeof(gboolean));
    for (; one.word && other.word; words_next(&one), words_next(&other)) {
        gboolean differs = one.length != other.length || memcmp(one.word, other.word, one.length) != 0;
        g_array_append_val(times, differs);
    }
    return one.word || other.word ? NULL : g_steal_pointer(&times);
}
