/* A student chooses much of what the compiler prints. Any bytes may be its log, up to the first form feed,
 * and the source after it. No stand-in that it calls for may lie outside our folder for them. */
#include <string.h>

#include "harness/build/allowances.h"
#include "tests/fuzz/target.h"

static gboolean check_stand_in(void *path, void *text, void *unused) {
    (void)text, (void)unused;
    g_autofree char *whole = g_canonicalize_filename(path, "/build");
    g_assert_true(g_str_has_prefix(whole, "/build/" ALLOWANCES_ROOT "/"));
    return FALSE;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    g_autofree char *text = g_strndup(size ? (const char *)data : "", size),
                    *log = g_strndup(text, strcspn(text, "\f"));
    g_autoptr(SourceSet) source = source_set_from_text("mine.cu", text + strlen(log));
    g_autoptr(Findings) findings = findings_new();
    g_autoptr(GArray) errors = diagnostics_errors(log, source);
    diagnostics_advise(log, source, findings);
    if (errors->len > 0)
        diagnostics_explain(log, source, findings);
    g_assert_cmpuint(findings_count(findings), ==, errors->len > 0);

    g_autoptr(UserFlags) flags = user_flags_read(NULL, NULL);
    g_autoptr(Allowances) allowances = allowances_new(source);
    allowances_choose_target(allowances, source, flags);
    allowances_widen(allowances, log, source, flags);
    g_tree_foreach(allowances->stand_ins, check_stand_in, NULL);
    return 0;
}
