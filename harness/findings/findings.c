#include "harness/findings/findings.h"

#include <stdarg.h>
#include <string.h>

/* Formats the enclosing function's variable arguments into a new string. */
#define FORMAT_INTO(target, format)                     \
    do {                                                \
        va_list arguments;                              \
        va_start(arguments, format);                    \
        (target) = g_strdup_vprintf(format, arguments); \
        va_end(arguments);                              \
    } while (0)

const char *const finding_id_names[] = {
#define X(id, spelling) spelling,
    FINDING_IDS(X)
#undef X
        NULL};

static void related_line_clear(void *related) {
    g_free(((RelatedLine *)related)->text);
}

static void finding_free(void *data) {
    Finding *finding = data;
    g_free(finding->message);
    g_free(finding->label);
    g_free(finding->hint);
    g_array_unref(finding->related);
    g_ptr_array_unref(finding->notes);
    g_free(finding);
}

static void advice_free(void *advice) {
    g_free(((Advice *)advice)->message);
    g_free(advice);
}

Findings *findings_new(void) {
    Findings *findings = g_new(Findings, 1);
    findings->mistakes = g_ptr_array_new_with_free_func(finding_free);
    findings->advice = g_ptr_array_new_with_free_func(advice_free);
    return findings;
}

void findings_free(Findings *findings) {
    if (!findings)
        return;
    g_ptr_array_unref(findings->mistakes);
    g_ptr_array_unref(findings->advice);
    g_free(findings);
}

Finding *findings_add(Findings *findings, FindingId id, Location location, const char *format, ...) {
    Finding *finding = g_new0(Finding, 1);
    finding->id = id;
    finding->location = location;
    FORMAT_INTO(finding->message, format);
    finding->related = g_array_new(FALSE, FALSE, sizeof(RelatedLine));
    g_array_set_clear_func(finding->related, related_line_clear);
    finding->notes = g_ptr_array_new_with_free_func(g_free);
    g_ptr_array_add(findings->mistakes, finding);
    return finding;
}

void findings_advise(Findings *findings, const char *id, Location location, const char *format, ...) {
    for (guint i = 0; i < findings->advice->len; i++) {
        const Advice *known = findings->advice->pdata[i];
        if (known->location == location && strcmp(known->id, id) == 0)
            return;
    }
    Advice *advice = g_new(Advice, 1);
    advice->id = id;
    advice->location = location;
    FORMAT_INTO(advice->message, format);
    g_ptr_array_add(findings->advice, advice);
}

Finding *findings_find(const Findings *findings, FindingId id, Location location) {
    for (guint i = 0; i < findings_count(findings); i++) {
        Finding *finding = findings_at(findings, i);
        if (finding->id == id && (location == FINDING_ANYWHERE || finding->location == location))
            return finding;
    }
    return NULL;
}

bool findings_have(const Findings *findings, bool (*test)(FindingId id)) {
    for (guint i = 0; i < findings_count(findings); i++)
        if (test(findings_at(findings, i)->id))
            return true;
    return false;
}

void findings_copy(Findings *to, const Finding *finding) {
    if (findings_find(to, finding->id, finding->location))
        return;
    Finding *copy = findings_add(to, finding->id, finding->location, "%s", finding->message);
    copy->cause = finding->cause;
    copy->thread = finding->thread;
    copy->is_in_kernel = finding->is_in_kernel;
    copy->is_null_pointer = finding->is_null_pointer;
    copy->follows_lost_data = finding->follows_lost_data;
    copy->label = g_strdup(finding->label);
    copy->hint = g_strdup(finding->hint);
    copy->allocation = finding->allocation;
    for (guint i = 0; i < finding->related->len; i++) {
        const RelatedLine *related = &g_array_index(finding->related, RelatedLine, i);
        finding_relate(copy, related->location, "%s", related->text);
    }
    for (guint i = 0; i < finding->notes->len; i++)
        finding_note(copy, "%s", (const char *)finding->notes->pdata[i]);
}

void findings_copy_advice(Findings *to, const Findings *from) {
    for (guint i = 0; i < from->advice->len; i++) {
        const Advice *advice = from->advice->pdata[i];
        findings_advise(to, advice->id, advice->location, "%s", advice->message);
    }
}

void findings_copy_all(Findings *to, const Findings *from) {
    for (guint i = 0; i < findings_count(from); i++)
        findings_copy(to, findings_at(from, i));
    findings_copy_advice(to, from);
}

void findings_merge(Findings *to, Findings *from) {
    while (from->mistakes->len > 0) {
        Finding *finding = g_ptr_array_steal_index(from->mistakes, 0);
        if (findings_find(to, finding->id, finding->location))
            finding_free(finding);
        else
            g_ptr_array_add(to->mistakes, finding);
    }
    findings_copy_advice(to, from);
    g_ptr_array_set_size(from->advice, 0);
}

void findings_remove(Findings *findings, FindingId id) {
    Finding *finding;
    while ((finding = findings_find(findings, id, FINDING_ANYWHERE)))
        g_ptr_array_remove(findings->mistakes, finding);
}

void findings_keep_only(Findings *findings, bool (*test)(FindingId id)) {
    for (guint i = findings_count(findings); i-- > 0;)
        if (!test(findings_at(findings, i)->id))
            g_ptr_array_remove_index(findings->mistakes, i);
}

void findings_remove_all(Findings *findings) {
    g_ptr_array_set_size(findings->mistakes, 0);
}

void findings_remove_advice_at(Findings *findings, Location location) {
    for (guint i = findings->advice->len; i-- > 0;)
        if (((Advice *)findings->advice->pdata[i])->location == location)
            g_ptr_array_remove_index(findings->advice, i);
}

void findings_remove_advice(Findings *findings, const char *id) {
    for (guint i = findings->advice->len; i-- > 0;)
        if (g_str_equal(((Advice *)findings->advice->pdata[i])->id, id))
            g_ptr_array_remove_index(findings->advice, i);
}

void finding_label(Finding *finding, const char *format, ...) {
    g_free(finding->label);
    FORMAT_INTO(finding->label, format);
}

void finding_hint(Finding *finding, const char *format, ...) {
    g_free(finding->hint);
    FORMAT_INTO(finding->hint, format);
}

void finding_note(Finding *finding, const char *format, ...) {
    char *note;
    FORMAT_INTO(note, format);
    g_ptr_array_add(finding->notes, note);
}

void finding_relate(Finding *finding, Location location, const char *format, ...) {
    if (location <= 0)
        return;
    RelatedLine related = {.location = location};
    FORMAT_INTO(related.text, format);
    g_array_append_val(finding->related, related);
}
