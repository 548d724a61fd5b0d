/* Advice on printing GPU memory that nothing has written. Copying it back is common and harmless, as with
 * padding, so the advice needs its poison to show in the output too. */
#include "harness/runtime/runtime.h"

#include <math.h>
#include <string.h>

#include "harness/runtime/words.h"

enum { MAX_NOTED = 64, MAX_NUMBER_BYTES = 40 };

/* The first whole word that is unwritten, or the span's end. */
static uint64_t find_unwritten(const Allocation *allocation, Span span) {
    for (uint64_t at = span.start + -span.start % sizeof(uint32_t); at < span.end; at += SHIM_CHUNK_BYTES) {
        uint8_t bytes[SHIM_CHUNK_BYTES];
        uint64_t size = MIN(span.end - at, sizeof bytes);
        allocation_read(allocation, at, bytes, size);
        const size_t found = words_find(bytes, size, MEMORY_POISON_WORD, MEMORY_POISON_WORD);
        if (found < size)
            return at + found;
    }
    return span.end;
}

void unwritten_note(Runtime *runtime, const Allocation *allocation, Span span, Location location) {
    GArray *noted = runtime->unwritten;
    if (runtime->options->rehearsal || noted->len == MAX_NOTED)
        return;
    for (guint i = 0; i < noted->len; i++)
        if (g_array_index(noted, Unwritten, i).location == location)
            return;
    uint64_t address = find_unwritten(allocation, span);
    /* The host could look at shared memory all along. */
    size_t printed_bytes =
        is_shared_with_host(allocation) ? 0 : runtime->host.sandbox->output[STREAM_OUT]->len;
    if (address < span.end)
        g_array_append_vals(
            noted, &(Unwritten){allocation, location, address - allocation->address, printed_bytes}, 1);
}

/* Whether the number is the value, to as many places as it has. */
static bool shows(const char *number, double value) {
    const char *point = strchr(number, '.'), *exponent = strpbrk(number, "eE");
    double places = point ? (double)strspn(point + 1, G_CSET_DIGITS) : 0;
    double unit = pow(10, (exponent ? g_ascii_strtod(exponent + 1, NULL) : 0) - places);
    return point && fabs(g_ascii_strtod(number, NULL) - value) <= unit / 2;
}

static bool is_poison(const char *word) {
    const uint64_t pair = MEMORY_POISON_PAIR;
    float as_float;
    double as_double;
    memcpy(&as_float, &pair, sizeof as_float);
    memcpy(&as_double, &pair, sizeof as_double);
    if (word[0] != '-')
        return g_ascii_strtoull(word, NULL, 10) == MEMORY_POISON_WORD ||
               g_ascii_strtoull(word, NULL, 10) == pair ||
               (uint32_t)g_ascii_strtoull(word, NULL, 16) == MEMORY_POISON_WORD;
    int64_t whole = g_ascii_strtoll(word, NULL, 10);
    return whole == (int32_t)pair || whole == (int64_t)pair || whole == (int16_t)(pair >> 16) ||
           shows(word, as_float) || shows(word, as_double);
}

/* A sign inside a number follows an exponent's letter; any other starts the next number. */
static size_t number_length(const char *text) {
    size_t length = *text == '-';
    for (;; length++) {
        length += strspn(text + length, G_CSET_DIGITS ".abcdefxABCDEF");
        if (length < 2 || !g_ascii_isdigit(text[length - 2]) || g_ascii_tolower(text[length - 1]) != 'e' ||
            (text[length] != '-' && text[length] != '+'))
            return length;
    }
}

/* The last word of the output that is the poison in some type. Returns where it starts, or NULL. */
static const char *find_printed(const GString *output, char word[MAX_NUMBER_BYTES]) {
    const char *found = NULL;
    for (const char *at = output->str; at < output->str + output->len;) {
        size_t length = number_length(at);
        char candidate[MAX_NUMBER_BYTES] = "";
        if (length > 3 && length < sizeof candidate)
            memcpy(candidate, at, length);
        if (*candidate && is_poison(candidate)) {
            found = at;
            g_strlcpy(word, candidate, MAX_NUMBER_BYTES);
        }
        at += MAX(length, 1);
    }
    return found;
}

void unwritten_advise(Runtime *runtime) {
    const Run *run = runtime->run;
    if (findings_count(run->findings) > 0 || run->end != RUN_EXITED)
        return;
    const GPtrArray *allocations = memory_allocations(run->memory);
    for (guint i = 0; i < allocations->len; i++) {
        const Allocation *allocation = allocations->pdata[i];
        if (!allocation->freed && is_shared_with_host(allocation))
            unwritten_note(runtime, allocation, span_of_allocation(allocation), allocation->location);
    }
    const GString *output = runtime->host.sandbox->output[STREAM_OUT];
    char word[MAX_NUMBER_BYTES];
    const char *printed = runtime->unwritten->len > 0 ? find_printed(output, word) : NULL;
    /* The latest copy before it is the likeliest source, and any copy is likelier than shared memory. */
    const Unwritten *source = NULL;
    for (guint i = 0; printed && i < runtime->unwritten->len; i++) {
        const Unwritten *noted = &g_array_index(runtime->unwritten, Unwritten, i);
        if (output->str + noted->printed_bytes <= printed &&
            (!source || !is_shared_with_host(noted->allocation)))
            source = noted;
    }
    if (!source)
        return;
    g_autofree char *name = allocation_describe(source->allocation);
    findings_advise(
        run->findings, "prints-unwritten", source->location,
        "the program prints %s, which is what memory holds here when it has never been written, as byte " U64
        " of %s has not; on a GPU it could be anything. Launch enough threads to write every element, or "
        "print only those that are written",
        word, source->offset, name);
}
