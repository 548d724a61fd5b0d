#include "harness/build/blame.h"

#include <string.h>

#include "harness/build/diagnostics.h"
#include "harness/build/excuses.h"
#include "harness/findings/error.h"
#include "harness/sandbox/scratch.h"

enum { MAX_QUOTED_BYTES = 600 };

static const char known_good[] =
    "#include <iostream>\n#include <vector>\n"
    "__global__ void set(int *p) { *p = 1; }\n"
    "int main() { set<<<1, 1>>>(std::vector<int>(1).data()); std::cout << 1; }\n";

/* Not in an indented line, which quotes the source. */
static const char shortage[] = "^(?! )(?!.*#error)(?:Killed|.*(?:No space left on device|Disk quota exceeded|"
                               "catastrophic error: out of memory))";

void blame_machine(const Sandbox *tool, const char *what, GError **error) {
    const GString *log = tool->output[STREAM_ERR];
    g_autofree char *quoted = g_utf8_make_valid(log->str, (gssize)strnlen(log->str, MAX_QUOTED_BYTES));
    error_machine(error, "%s: %s", what,
                  tool->end == SANDBOX_EXITED ? g_strstrip(quoted) : "it was stopped before it finished");
}

static bool is_outside_stop(const Sandbox *tool) {
    return tool->end == SANDBOX_STARVED || tool->end == SANDBOX_SIGNALLED;
}

bool blame_suspects_shortage(const Compilation *failed) {
    SandboxEnd end = failed->compiler->end;
    return end == SANDBOX_BLOCKED ||
           (end == SANDBOX_EXITED &&
            g_regex_match_simple(shortage, compilation_log(failed), G_REGEX_RAW | G_REGEX_MULTILINE, 0));
}

static bool machine_can_build(const Compilation *failed, GError **error) {
    g_autoptr(SourceSet) source = source_set_from_text("known-good.cu", known_good);
    const BuildRequest *theirs = failed->recipe->request;
    BuildRequest request = {.source = source,
                            .toolchain = theirs->toolchain,
                            .scratch = theirs->scratch,
                            .limits = theirs->limits};
    g_autoptr(Allowances) none = allowances_new(source);
    g_autoptr(Recipe) recipe = recipe_new(&request, none, NULL);
    g_auto(Compilation) trial = {.recipe = recipe, .unit = recipe_unit(recipe, 0)};
    /* An error anywhere else could lie in a part of the toolkit that the fast build leaves out. */
    if (diagnostics_start_in_source(compilation_log(failed), theirs->source) && compilation_try_fast(&trial))
        return true;
    if (!compilation_run_full(&trial, error))
        return false;
    if (compilation_tool_succeeded(trial.compiler))
        return true;
    blame_machine(trial.compiler, "this machine cannot build even a correct CUDA program", error);
    return false;
}

static char *limit_met(SandboxEnd end, BuildLimits limits) {
    switch (end) {
    case SANDBOX_OUT_OF_CPU:
        return g_strdup_printf("took more than the limit of %" G_GUINT64_FORMAT " s of processor time",
                               limits.cpu_seconds);
    case SANDBOX_OUT_OF_MEMORY:
        return g_strdup_printf("took more than the limit of %" G_GUINT64_FORMAT " MiB of memory",
                               limits.memory_mb);
    case SANDBOX_TOO_MANY_THREADS:
        return g_strdup_printf("took more than the limit of %d threads", SANDBOX_MAX_THREADS);
    case SANDBOX_TOO_MUCH_OUTPUT:
        return g_strdup_printf("printed more than the limit of %" G_GUINT64_FORMAT " MiB",
                               COMPILATION_OUTPUT_BYTES / MEBIBYTE);
    default:
        return g_strdup_printf("wrote more than the limit of %" G_GUINT64_FORMAT " MiB",
                               COMPILATION_FILE_BYTES / MEBIBYTE);
    }
}

void blame_failed_build(const Compilation *failed, Findings *findings, GError **error) {
    const BuildRequest *request = failed->recipe->request;
    const Sandbox *compiler = failed->compiler;
    if (is_outside_stop(compiler) || scratch_is_full(failed->folder)) {
        blame_machine(compiler, "the machine ran short while compiling", error);
        return;
    }
    if (!machine_can_build(failed, error))
        return;
    if (blame_suspects_shortage(failed)) {
        error_unmodelled(error, "the compiler twice %s, although other files build here",
                         compiler->end == SANDBOX_BLOCKED ? "waited past the limit for input that never came"
                                                          : "reported a lack of disk space or memory");
    } else if (failed->unit->is_staffs_alone &&
               !diagnostics_start_in_source(compilation_log(failed), request->source)) {
        g_autofree char *what =
            g_strdup_printf("the staff's file %s does not compile", failed->unit->file->name);
        blame_machine(compiler, what, error);
    } else if (compiler->end == SANDBOX_EXITED) {
        if (!excuses_find(compilation_log(failed), failed->recipe, error))
            diagnostics_explain(compilation_log(failed), request->source, findings);
    } else {
        g_autofree char *limit = limit_met(compiler->end, request->limits);
        finding_hint(findings_add(findings, FINDING_RESOURCE_LIMIT, 0, "compiling %s", limit),
                     "look for a huge array with an initialiser, or a macro or template that expands "
                     "without end");
    }
}
