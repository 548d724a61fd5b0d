#include "harness/build/excuses.h"

#include <string.h>

#include "harness/build/absent_headers.h"
#include "harness/findings/error.h"

typedef struct {
    const char *pattern; /* for a diagnostic_subject() */
    const char *reason;  /* follows "the program uses"; \1 is the pattern's first group */
} Excuse;

#define NEWER ", which needs a newer GPU or other compiler flags than cudagrade models"

/* clang-format off */
static const Excuse anywhere[] = {
    {"undefined reference to `((?:cuda|cu|cublas|curand|cufftw?|cusparse|cusolver|cudnn|cutensor|cupti|nccl|npp[is]?|nvml|nvrtc|"
     "nvjpeg|nvtx|gl(?:ut?|ew|fw)?|MPI)[A-Z_]\\w*)'",
     "\\1, from a library that cudagrade does not model"},
    {"^Undefined reference to '(_*cuda\\w+)'", "\\1" NEWER},
    {"^(?:Feature|Instruction|Modifier) ('.+') (?:requires|not supported on) \\.target", "\\1" NEWER},
    {"^#error.*\\b((?:sm|compute)_\\d+a?)", "code for \\1" NEWER},
    {"^texture is not a template|^surface is not a template|" UNKNOWN_NAME("cuda(?:Bind|Unbind)(?:Texture|Surface)\\w*"),
     "texture or surface references, which CUDA 12 removed; cudaCreateTextureObject replaces them"},
    {UNKNOWN_NAME("cuda(?:ConfigureCall|SetupArgument|Launch|LaunchCooperativeKernelMultiDevice)"),
     "\\1, which CUDA has removed; cudaLaunchKernel and cudaLaunchCooperativeKernel replace it"},
    {UNKNOWN_NAME("cuda(?:SetDoubleFor(?:Device|Host)|ProfilerInitialize)"),
     "\\1, which CUDA has removed; the call can be deleted"},
    {UNKNOWN_NAME("(cuda(?:Graph|Stream|Signal|Wait)\\w+)_v[23]"), "\\1, which CUDA 13 removed; \\2 replaces it"},
    {"^(?:too (?:few|many) arguments|argument of type|cannot convert|no instance of overloaded).*\n.*\\b(cudaGraph\\w+|"
     "cudaStream\\w*Capture\\w+|cuCtxCreate)\\b", "\\1, whose parameters differ between releases of CUDA"},
    {"^class \"cudaPointerAttributes\" has no member \"(memoryType|isManaged)\"",
     "\\1, which CUDA 11 removed; the field `type` replaces it"},
    {"^(?:no suitable conversion function from \"cudaMemLocation\"|.*\"cudaMemLocation\\w*\" is undefined)",
     "cudaMemLocation as CUDA 13 has it, and this machine has CUDA 12"},
    {"^namespace \"(thrust|cub)\" has no member \"(identity|(?:unary|binary)_function|Sum|Max|Min|Equality|LaneId|WarpId|"
     "\\w+InputIterator)\"", "\\1::\\2, which CUDA 13 removed; cuda::std and thrust's iterators have its replacement"},
    {UNKNOWN_NAME("(?:_\\w+|gets|v?sn?printf|freopen|strnc(?:py|at)|strerror|memmove|(?:c|gm|asc)time|rand|qsort|getenv)_s"),
     "\\1, which only Visual Studio has"},
    {"^(?:declaration is incompatible with|invalid redeclaration of).*\"(?:.*\\b)?(index|rindex|random|link|read|write|gamma|"
     "select|sleep|[jy][01n]|u(?:int|long|short)|key_t|id_t|timezone)\\b.* of /usr/include/",
     "the name \\1, which is free on some systems but taken on this one; rename it"},
};

/* Visual Studio accepts these. */
static const Excuse from_windows[] = {
    {"^address of label extension|\n.*goto \\* ?&&", "a jump past a variable's initialisation"},
    {"^initial value of reference to non-const must be an lvalue|^cannot bind non-const lvalue reference",
     "a reference to a temporary value"},
    
    {"^no instance of overloaded function \"(atomic\\w+|(?:std::)?m(?:in|ax))\".*\\b(?:u?int64_t|size_t|(?<!long )long(?! long))\\b",
     "\\1 with integer types that are the same on Windows and differ here"},
    {"^no instance of constructor \"std::exception::exception\"", "std::exception with a message"},
    {"^(?:expression must be an lvalue|taking address of (?:rvalue|temporary)).*\n.*&\\s*\\w+\\(", "the address of a temporary value"},
    {UNKNOWN_NAME("_[a-z]\\w+|\\w+_s|itoa|ltoa|strrev|strlwr|strupr|CLK_TCK|__FUNCSIG__|__debugbreak|__rdtsc"), "\\1"},
};

/* Without relocatable code a kernel has no children to wait for, so the call was a mistake in every release. */
static const Excuse waiting_for_children =
    {"^calling a __host__ function\\(\"cudaDeviceSynchronize\"\\) from a __(?:global|device)__|__cudaDeviceSynchronizeDeprecationAvoidance",
     "cudaDeviceSynchronize in a kernel, which CUDA 12 removed; put what follows it into another kernel, and launch that into "
     "cudaStreamTailLaunch, which waits for the children"};
/* clang-format on */

/* With one source only headers are brought along, since a source file beside it may be another student's. */
static const Excuse second_source = {"(?i)^(?!/|\\.\\./)(.+\\.(?:cu|c|cc|cpp|inc)): No such file",
                                     "\\1, but a submission is one source file and its headers"};

static const Excuse absent_library = {"(?m)^\\S*ld: cannot find (-l[\\w.+-]+)",
                                      "\\1, a library that is not installed on this machine"};

/* These return whether they set `error`. */
static bool excuse_by(const Excuse *excuse, const char *subject, const char *ending, GError **error) {
    g_autoptr(GRegex) regex = g_regex_new(excuse->pattern, G_REGEX_RAW, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    if (!g_regex_match(regex, subject, 0, &match))
        return false;
    g_autofree char *reason = g_match_info_expand_references(match, excuse->reason, NULL);
    return !error_unmodelled(error, "the program uses %s%s", reason, ending);
}

static bool excuse_by_tables(const Diagnostic *first, const SourceSet *source, bool is_from_windows,
                             GError **error) {
    g_autofree char *subject = diagnostic_subject(first);
    for (size_t i = 0; i < G_N_ELEMENTS(anywhere); i++)
        if (excuse_by(&anywhere[i], subject, "", error))
            return true;
    for (size_t i = 0; is_from_windows && i < G_N_ELEMENTS(from_windows); i++)
        if (excuse_by(&from_windows[i], subject, ", which only Visual Studio accepts", error))
            return true;
    return !source->names_files && !source->is_users_own && excuse_by(&second_source, subject, "", error);
}

static bool excuse_header(const char *name, const Diagnostic *consequence, const SourceSet *source,
                          GError **error) {
    g_autofree char *detail =
        consequence ? g_strdup_printf(" (without it: %s)", consequence->message) : g_strdup("");
    return !error_unmodelled(error, "the program uses %s, which cudagrade cannot find%s%s", name, detail,
                             source->is_users_own ? "; if you have it, name its folder with -I" : "");
}

static bool excuse_by_headers(const Diagnostic *first, const SourceSet *source, const Allowances *allowances,
                              GError **error) {
    g_autoptr(AbsentHeader) absent = absent_header_of(first);
    if (absent)
        return absent->is_our_limit && excuse_header(absent->name, NULL, source, error);
    for (guint i = allowances->headers->len; i-- > 0;) {
        const AbsentHeader *header = allowances->headers->pdata[i];
        if (header->lacked && g_regex_match_simple(header->lacked, first->message, G_REGEX_RAW, 0))
            return excuse_header(header->name, first, source, error);
    }
    return false;
}

static bool any_file_matches(const SourceSet *source, const char *pattern) {
    for (guint i = 0; i < source->files->len; i++)
        if (g_regex_match_simple(pattern, source_text(source_set_at(source, i)), G_REGEX_RAW, 0))
            return true;
    return false;
}

/* The compiler knew a C function or a namespace that none of the program's files declares, so an installed
 * header does.  */
static bool excuse_unlinked_library(const Diagnostic *first, const SourceSet *source, GError **error) {
    g_autoptr(GRegex) regex = g_regex_new(
        "^undefined reference to `(?!main'|std::|__)((\\w+)(?:::[\\w:~]+|(?=')))", G_REGEX_RAW, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    if (!g_regex_match(regex, first->message, 0, &match))
        return false;
    g_autofree char *name = g_match_info_fetch(match, 1), *outermost = g_match_info_fetch(match, 2);
    g_autofree char *declaration = g_strdup_printf(
        strstr(name, "::")
            ? "\\b(?:namespace|class|struct)\\s+%1$s\\b"
            : "\\b(?!return\\b|else\\b)\\w++[ \\t*&]++%1$s\\b|\\bextern\\b[^;(]{0,200}\\b%1$s\\b",
        outermost);
    if (any_file_matches(source, declaration))
        return false;
    return !error_unmodelled(error, "the program uses %s, from a library that it was not linked with%s", name,
                             source->is_users_own ? "; name that with -l" : "");
}

bool excuses_find(const char *log, const Recipe *recipe, GError **error) {
    const SourceSet *source = recipe->request->source;
    const Allowances *allowances = recipe->allowances;
    if (excuse_by(&absent_library, log, "", error))
        return true;
    g_autoptr(GArray) errors = diagnostics_errors(log, source);
    if (errors->len == 0) {
        g_autofree char *complaint = diagnostics_shorten(log);
        return !error_unmodelled(error, "the build failed without naming a mistake: %s",
                                 g_strstrip(complaint));
    }
    const Diagnostic *first = &g_array_index(errors, Diagnostic, 0);
    if (first->is_about_stand_in)
        return !error_unmodelled(error,
                                 "the program was written for another compiler or toolkit, and does not "
                                 "build with cudagrade's stand-ins for that: %s",
                                 first->message);
    return (recipe_is_relocatable(recipe) && excuse_by(&waiting_for_children, first->message, "", error)) ||
           excuse_by_tables(first, source, allowances->is_from_windows, error) ||
           excuse_by_headers(first, source, allowances, error) ||
           excuse_unlinked_library(first, source, error);
}
