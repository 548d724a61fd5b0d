#include "harness/build/allowances.h"

#include <string.h>

#include "harness/build/absent_headers.h"
#include "harness/build/includes.h"

enum { MAX_ABSENT_HEADERS = 24, MAX_ADVICE = 8 };

extern const char asset_cuda_12_calls_h[], asset_cuda_12_graphs_h[], asset_cuda_12_properties_h[],
    asset_float_math_h[], asset_microsoft_c_h[], asset_microsoft_clock_h[], asset_microsoft_headers_h[],
    asset_old_warp_calls_h[], asset_own_atomic_add_h[], asset_unchecked_goto_h[], asset_void_main_h[];

typedef struct {
    const char *pattern;     /* for a diagnostic_subject() */
    const char *id, *advice; /* \1 is the pattern's first group */
    const char *header;      /* the text of one to put in front of the unit, or NULL */
    const char *flag;        /* as a user would give it, or NULL */
    bool is_for_all_units;
    bool is_only_from_windows;
} Remedy;

#define REMOVED "removed-from-cuda"
#define NOT_PORTABLE "not-portable"
#define NEEDS_FLAG "needs-flag"
#define NEEDS(option) NEEDS_FLAG, "this compiles only if nvcc is given " option, .flag = option
#define NO_FIELD(names) "cudaDeviceProp['\"] has no member (?:named )?['\"](" names ")['\"]"

/* clang-format off */
static const Remedy remedies[] = {
    {UNKNOWN_NAME("cudaThreadExit"), REMOVED,
     "CUDA 13 removed cudaThreadExit; call cudaDeviceReset, which does the same", .header = asset_cuda_12_calls_h},
    {UNKNOWN_NAME("cudaThread(Synchronize|[GS]etLimit|[GS]etCacheConfig)"), REMOVED,
     "CUDA 13 removed \\1; call cudaDevice\\2, which does the same", .header = asset_cuda_12_calls_h},
    {UNKNOWN_NAME("(cudaEventElapsedTime|cudaMemPrefetchAsync|cudaMemAdvise)_v2"), REMOVED,
     "CUDA 13 removed \\1; call \\2, which now does the same", .header = asset_cuda_12_calls_h},
    {"cudaMemLocation.*\n.*cudaMemAdvise", REMOVED,
     "since CUDA 13, cudaMemAdvise takes `cudaMemLocation{cudaMemLocationTypeDevice, device}` in place of the "
     "device's number", .header = asset_cuda_12_calls_h},
    {"(?:from \".*\" to \"|convert '.*' to ')cudaMemLocation(?!.*\n.*cudaMemAdvise)", REMOVED,
     "since CUDA 13, cudaMemPrefetchAsync takes `cudaMemLocation{cudaMemLocationTypeDevice, device}, 0` in "
     "place of the device's number", .header = asset_cuda_12_calls_h},
    {"^(?:too few arguments|argument of type.*cudaGraphEdgeData).*\n.*\\b(cudaGraph(?:(?:Add|Remove|NodeGet)Dependencies|GetEdges|"
     "NodeGetDependentNodes|AddNode)|cudaStream(?:GetCaptureInfo|UpdateCaptureDependencies))\\b", REMOVED,
     "since CUDA 13, \\1 takes one more argument, for edge data; put NULL in front of the count", .header = asset_cuda_12_graphs_h},
    {UNKNOWN_NAME("cudaStreamGetCaptureInfo_v2"), REMOVED,
     "CUDA 13 removed \\1; call cudaStreamGetCaptureInfo, with NULL in front of the count", .header = asset_cuda_12_graphs_h},
#define FIELD(name, replacement) \
    {NO_FIELD(name), REMOVED, "CUDA 13 removed \\1 from cudaDeviceProp; " replacement, \
     .header = asset_cuda_12_properties_h, .is_for_all_units = true}
#define ATTRIBUTE(name, attribute) FIELD(name, "ask cudaDeviceGetAttribute for cudaDevAttr" attribute)
    ATTRIBUTE("clockRate", "ClockRate"),
    ATTRIBUTE("memoryClockRate", "MemoryClockRate"),
    ATTRIBUTE("computeMode", "ComputeMode"),
    ATTRIBUTE("kernelExecTimeoutEnabled", "KernelExecTimeout"),
    ATTRIBUTE("singleToDoublePrecisionPerfRatio", "SingleToDoublePrecisionPerfRatio"),
    FIELD("deviceOverlap", "read asyncEngineCount"),
    FIELD("maxTexture1DLinear", "call cudaDeviceGetTexture1DLinearMaxWidth"),
    FIELD("cooperativeMultiDeviceLaunch", "such launches are gone too"),

    {UNKNOWN_NAME("__shfl(?:_up|_down|_xor)?"), REMOVED,
     "\\1 exists only for GPUs before compute capability 7.0; call \\1_sync, with a mask of the lanes first",
     .header = asset_old_warp_calls_h},
    {"^Instruction '(shfl|vote)' without '\\.sync'", REMOVED,
     "__shfl, __any, __all and __ballot exist only for GPUs before compute capability 7.0; call those that end "
     "in _sync, with a mask of the lanes first", .header = asset_old_warp_calls_h},
    {"^function \"atomicAdd\\(double \\*, double\\)\" has already been defined", NOT_PORTABLE,
     "GPUs since compute capability 6.0 have an atomicAdd for doubles; delete this one",
     .header = asset_own_atomic_add_h},

    {"^'::main' must return 'int'\n(?!.*\\b(?!void\\b)\\w+\\s+main\\b)", NOT_PORTABLE,
     "only Visual Studio accepts `void main`; write `int main`", .header = asset_void_main_h},
    {UNKNOWN_NAME("(?:[fs]?printf|[fs]?scanf|fopen|fread|memcpy|str(?:cpy|cat|tok)|localtime)_s|errno_t|rsize_t|"
                  "_(?:countof|snprintf|strdup|strn?icmp|isnan|finite|aligned_malloc|aligned_free|_min|_max)|stricmp"),
     NOT_PORTABLE, "\\1 exists only in Visual Studio", .header = asset_microsoft_c_h},
    {"\n.*\\b(__(?:int(?:8|16|32|64)|cdecl|stdcall|fastcall|forceinline|declspec))\\b", NOT_PORTABLE,
     "\\1 exists only in Visual Studio", .header = asset_microsoft_c_h},
    {"from ['\"].*system_clock.* to .*['\"]std::chrono::.*steady_clock", NOT_PORTABLE,
     "high_resolution_clock is the same as steady_clock only in Visual Studio; use one of them throughout",
     .header = asset_microsoft_clock_h},
    {"(?|" UNKNOWN_NAME("(?:FLT|DBL|U?INT(?:\\d+)?|U?L?LONG|U?SHRT|SIZE)_(?:MAX|MIN|EPSILON)|u?int(?:\\d+|ptr)_t|"
                  "is(?:alpha|digit|space)|to(?:upper|lower)") "|^namespace \"std\" has no member "
     "\"(numeric_limits|(?:unique|shared)_ptr|make_(?:unique|shared)|mem(?:set|cpy|cmp)|str(?:len|cmp)|(?:runtime|logic)_error)\")", NOT_PORTABLE,
     "\\1 needs an #include of its own, except in Visual Studio", .header = asset_microsoft_headers_h,
     .is_only_from_windows = true},
    {"^(?|namespace \"std\" has no member \"|')((?:a?(?:cos|sin|tan)h?|atan2|ceil|exp|fabs|floor|fmod|frexp|ldexp|"
     "log|log10|modf|pow|sqrt)f)(?:\"|' is not a member of 'std')", NOT_PORTABLE,
     "some compilers lack std::\\1; write \\1", .header = asset_float_math_h},

    {"^(?:transfer of control bypasses initialization|jump to label).*\n(?!.*\\bswitch\\b)", NOT_PORTABLE,
     "only Visual Studio lets a goto pass a variable's initialisation; declare the variable above this line",
     .header = asset_unchecked_goto_h, .is_only_from_windows = true},
    {"^(return-statement with no value|extra qualification|taking address of (?:rvalue|temporary)).*\\[-fpermissive\\]",
     NOT_PORTABLE, "only Visual Studio accepts this (\\1)", .flag = "-Xcompiler=-fpermissive", .is_only_from_windows = true},

    {"^kernel launch from __device__ or __global__ functions requires separate compilation|Unresolved extern function '__cudaCDP2",
     NEEDS("-rdc=true"), .is_for_all_units = true},
    {"requires --extended-lambda", NEEDS("--extended-lambda")},
    {"'--expt-relaxed-constexpr' can be used", NEEDS("--expt-relaxed-constexpr")},
    {"^undefined reference to `omp_", NEEDS("-Xcompiler=-fopenmp")},
    {UNKNOWN_NAME("concept|requires|consteval|constinit|char8_t") "|^\"auto\" is not allowed here|"
     "\n.*\\b(?:std::(?:span|numbers|ranges|views|bit_cast|bit_ceil|popcount|has_single_bit|midpoint|lerp|ssize|"
     "source_location|integral|floating_point|same_as|jthread)\\b|\\w\\.(?:contains|starts_with|ends_with)\\()",
     NEEDS("-std=c++20"), .is_for_all_units = true},
    {"^(?:\"|reference to ')(?:data|size|empty|byte|sample|clamp|gcd|lcm|reduce|beta)['\"] is ambiguous|"
     "dynamic exception specification", NEEDS("-std=c++14"), .is_for_all_units = true},
};
/* clang-format on */

static bool any_students_file_matches(const SourceSet *source, const char *pattern) {
    g_autoptr(GRegex) regex = g_regex_new(pattern, G_REGEX_RAW, 0, NULL);
    for (guint i = 0; i < source->files->len; i++) {
        const SourceFile *file = source_set_at(source, i);
        if (!file->is_staffs && g_regex_match(regex, source_text(file), 0, NULL))
            return true;
    }
    return false;
}

/* Its line ends, the header that a new CUDA project starts with, what keeps a console open, and Microsoft's
 * own names. */
static const char signs_of_windows[] = "\r\n|device_launch_parameters\\.h|\\bsystem ?\\( ?\"(?i:pause|cls)|"
                                       "_CRT_SECURE_NO|#pragma (?:warning|comment) "
                                       "?\\(|(?i:windows|conio|stdafx|tchar)\\.h|\\b(?:printf|scanf)_s\\b";

/* These build for the usual GPU, but then the code is left out with nothing in its place, or the program
 * refuses to run. A whole function that is left out is optional, or else the build fails. */
#define ONLY_FOR(architectures, majors)                                   \
    "#[ \t]*if[^\n]{0,80}__CUDA_ARCH__ ?(?:" architectures ")\\b"         \
    "(?:[^#_]++|_(?!_device__)|#(?![ \t]*(?:if|el|endif)))*+#[ \t]*endif" \
    "|[mM]ajor ?(?:" majors ")\\b"
static const char only_for_ampere[] = ONLY_FOR(">= ?800|> ?750", "< ?8|<= ?7");
static const char only_after_ampere[] = ONLY_FOR(">= ?(?!800)[89]\\d\\d|> ?8\\d\\d", "< ?9|<= ?8");

/* For the usual GPU these are plain copies, which would hide a missing wait. */
static const char better_on_ampere[] = "memcpy_async\\b";

/* In an error, or the code that it is about. */
static const char added_by_ampere[] =
    "__reduce_\\w+_sync|wmma|fragment|tf32|bfloat16|mbarrier|\\.target sm_80";

static int compare_paths(const void *a, const void *b, void *unused) {
    (void)unused;
    return strcmp(a, b);
}

Allowances *allowances_new(const SourceSet *source) {
    Allowances *allowances = g_new(Allowances, 1);
    *allowances = (Allowances){.stand_ins = g_tree_new_full(compare_paths, NULL, g_free, g_free),
                               .compile = g_ptr_array_new_with_free_func(g_free),
                               .link = g_ptr_array_new_with_free_func(g_free),
                               .headers = g_ptr_array_new_with_free_func((GDestroyNotify)absent_header_free),
                               .capability = LEAST_CAPABILITY,
                               .is_from_windows = any_students_file_matches(source, signs_of_windows),
                               .advice = findings_new()};
    return allowances;
}

void allowances_choose_target(Allowances *allowances, const SourceSet *source, const UserFlags *flags) {
    int needed = LEAST_CAPABILITY;
    if (any_students_file_matches(source, only_after_ampere))
        needed = GREATEST_CAPABILITY;
    else if (any_students_file_matches(source, only_for_ampere) ||
             (!flags->capability && any_students_file_matches(source, better_on_ampere)))
        needed = AMPERE_CAPABILITY;
    allowances->capability = MAX(needed, flags->capability);
}

void allowances_free(Allowances *allowances) {
    if (!allowances)
        return;
    g_tree_unref(allowances->stand_ins);
    g_ptr_array_unref(allowances->compile);
    g_ptr_array_unref(allowances->link);
    g_ptr_array_unref(allowances->headers);
    findings_free(allowances->advice);
    g_free(allowances);
}

/* Returns whether it is new. */
static bool add_once(GPtrArray *flags, const char *flag) {
    if (g_ptr_array_find_with_equal_func(flags, flag, g_str_equal, NULL))
        return false;
    g_ptr_array_add(flags, g_strdup(flag));
    return true;
}

static void advise(Allowances *allowances, const char *id, Location location, const char *text) {
    const GPtrArray *given = allowances->advice->advice;
    for (guint i = 0; i < given->len; i++)
        if (g_str_equal(((const Advice *)given->pdata[i])->message, text))
            return;
    if (given->len < MAX_ADVICE && !location_is_staffs(location))
        findings_advise(allowances->advice, id, location, "%s", text);
}

static bool put_in_front(Allowances *allowances, const char *header) {
    g_autofree char *path = g_strdup_printf(ALLOWANCES_ROOT "/cudagrade-%x.h", g_str_hash(header));
    g_autofree char *flag = g_strconcat("--pre-include=", path, NULL);
    g_tree_insert(allowances->stand_ins, g_strdup(path),
                  g_strconcat("#pragma GCC system_header\n", header, NULL));
    return add_once(allowances->compile, flag);
}

static bool names_standard(const GPtrArray *flags) {
    for (guint i = 0; i < flags->len; i++)
        if (g_str_has_prefix(flags->pdata[i], "-std="))
            return true;
    return false;
}

static bool add_flag(Allowances *allowances, const char *flag, const UserFlags *given) {
    if (g_str_has_prefix(flag, "-std=") &&
        (names_standard(given->compile) || names_standard(allowances->compile)))
        return false;
    g_autoptr(UserFlags) read = user_flags_read((char *[]){(char *)flag, NULL}, NULL);
    for (guint i = 0; i < read->link->len; i++)
        add_once(allowances->link, read->link->pdata[i]);
    allowances->is_relocatable |= read->is_relocatable;
    return add_once(allowances->compile, read->is_relocatable ? flag : read->compile->pdata[0]);
}

static Allowed try_remedy(Allowances *allowances, const Remedy *remedy, const GArray *errors,
                          const UserFlags *flags) {
    if (remedy->is_only_from_windows && !allowances->is_from_windows)
        return ALLOWED_NOTHING;
    g_autoptr(GRegex) regex = g_regex_new(remedy->pattern, G_REGEX_RAW, 0, NULL);
    Allowed allowed = ALLOWED_NOTHING;
    for (guint i = 0; i < errors->len; i++) {
        const Diagnostic *error = &g_array_index(errors, Diagnostic, i);
        g_autofree char *subject = diagnostic_subject(error);
        g_autoptr(GMatchInfo) match = NULL;
        if (!g_regex_match(regex, subject, 0, &match))
            continue;
        if (remedy->header ? put_in_front(allowances, remedy->header)
                           : add_flag(allowances, remedy->flag, flags))
            allowed = remedy->is_for_all_units || error->is_from_linker ? ALLOWED_FOR_ALL : ALLOWED_FOR_UNIT;
        g_autofree char *advice = g_match_info_expand_references(match, remedy->advice, NULL);
        if (allowed || remedy->header)
            advise(allowances, remedy->id, error->location, advice);
    }
    return allowed;
}

/* The preprocessor stops at the first header that it lacks. */
static bool stand_in_for(Allowances *allowances, AbsentHeader *header, Location location) {
    g_autofree char *path = includes_resolve(ALLOWANCES_FOLDER, header->name);
    if (!header->stand_in || allowances->headers->len == MAX_ABSENT_HEADERS || !path ||
        !g_str_has_prefix(path, ALLOWANCES_ROOT "/") || g_tree_lookup(allowances->stand_ins, path)) {
        absent_header_free(header);
        return false;
    }
    g_tree_insert(allowances->stand_ins, g_steal_pointer(&path), g_strdup(header->stand_in));
    /* "../x.h" is found from a folder only if that exists. */
    g_tree_insert(allowances->stand_ins, g_strdup(ALLOWANCES_FOLDER "/.cudagrade"), g_strdup(""));
    add_once(allowances->compile, "-Xcompiler=-idirafter," ALLOWANCES_FOLDER);
    g_ptr_array_add(allowances->headers, header);
    advise(allowances, NOT_PORTABLE, location, header->advice);
    return true;
}

/* No list could name all that a newer GPU adds, so the compiler is asked. */
static bool might_need_newer_gpu(const Diagnostic *first) {
    return !first->is_from_linker && !first->is_from_host_compiler &&
           !g_str_has_prefix(first->message, "expected a ");
}

Allowed allowances_widen(Allowances *allowances, const char *log, const SourceSet *source,
                         const UserFlags *flags) {
    g_autoptr(GArray) errors = diagnostics_errors(log, source);
    if (errors->len == 0)
        return ALLOWED_NOTHING;
    const Diagnostic *first = &g_array_index(errors, Diagnostic, 0);
    AbsentHeader *header = absent_header_of(first);
    if (header)
        return stand_in_for(allowances, header, first->location) ? ALLOWED_FOR_UNIT : ALLOWED_NOTHING;
    Allowed allowed = ALLOWED_NOTHING;
    for (size_t i = 0; i < G_N_ELEMENTS(remedies); i++) {
        Allowed more = try_remedy(allowances, &remedies[i], errors, flags);
        allowed = MAX(allowed, more);
    }
    if (allowed || allowances->capability == GREATEST_CAPABILITY || !might_need_newer_gpu(first))
        return allowed;
    /* The lower target runs on more cards. */
    g_autofree char *subject = diagnostic_subject(first);
    const bool tries_ampere = allowances->capability < AMPERE_CAPABILITY &&
                              g_regex_match_simple(added_by_ampere, subject, G_REGEX_RAW, 0);
    allowances->capability = tries_ampere ? AMPERE_CAPABILITY : GREATEST_CAPABILITY;
    advise(allowances, NEEDS_FLAG, first->location,
           "this needs a GPU that is newer than compute capability 7.5, and nvcc's -arch for it");
    /* Device code is linked only with that for the same target. */
    return flags->is_relocatable || allowances->is_relocatable ? ALLOWED_FOR_ALL : ALLOWED_FOR_UNIT;
}
