/* trim-headers FILE PREPARED
 *
 * Rewrites a preprocessed file without the headers' declarations that the program cannot reach. A name
 * reaches every declaration of that name, in any namespace, so no overload or specialisation is lost; and
 * what is kept reaches all that it names in turn. A member needs both its class and its own name. Each token
 * stays at its line and column.
 *
 * PREPARED holds headers, already preprocessed, that belong after the first line of FILE.
 *
 * It runs in the sandbox, where only the C library is sure to be found. */
#include <ctype.h>
#include <err.h>
#include <stdio.h>
#include <string.h>
#include <sys/param.h>
#include <sys/stat.h>

#include "harness/build/trim/library.h"
#include "harness/build/trim/overloads.h"
#include "harness/build/trim/trim.h"
#include "harness/build/trim/unlikely.h"

/* What the compilers look up by themselves, and what the launch stubs that they write call. */
static const char implicit_names[] =
    "size_t begin end initializer_list type_info exit memcpy memset malloc free dim3 uint3 threadIdx "
    "blockIdx blockDim gridDim warpSize cudaError_t cudaSuccess cudaStream_t cudaKernel_t "
    "cudaLaunchKernel __cudaPushCallConfiguration __cudaGetKernel __cudaLaunchKernel "
    "__cudaLaunchKernel_helper";

/* What they look up for `auto [a, b] = pair`. */
static const char names_for_auto[] = "tuple_size tuple_element get value type";

/* The host compiler gets definitions of these from files that the fast build leaves out. */
static const char full_build_names[] =
    "rsqrt rsqrtf rcbrt rcbrtf sinpi sinpif cospi cospif sincospi sincospif erfinv erfinvf erfcinv erfcinvf "
    "normcdf normcdff normcdfinv normcdfinvf erfcx erfcxf fatbinData";

static void need(Symbol *symbol);

static void need_all(const Token *token, const Token *end) {
    for (; token < end; token++)
        if (token->symbol)
            need(token->symbol);
}

/* A member waits until its name is needed, and an overload until its class is. */
static void keep(Declaration *declaration) {
    Symbol *name = declaration->name ? declaration->name : declaration->required_class;
    if (declaration->is_kept || declaration->is_dropped)
        return;
    if (name && !name->is_needed) {
        if (!declaration->is_waiting) {
            declaration->next_waiting = name->waiting;
            name->waiting = declaration;
        }
        declaration->is_waiting = true;
        return;
    }
    declaration->is_kept = true;
    const Token *token = declaration->first;
    for (Declaration *member = declaration->loses_body ? NULL : declaration->members; member;
         token = member->end, member = member->next) {
        need_all(token, member->first);
        keep(member);
    }
    need_all(token, declaration->loses_body ? declaration->body : declaration->end);
}

static void need(Symbol *symbol) {
    if (symbol->is_needed)
        return;
    symbol->is_needed = true;
    for (const Keyed *keyed = symbol->declarations; keyed; keyed = keyed->next)
        keep(keyed->declaration);
    for (Declaration *member = symbol->waiting; member; member = member->next_waiting)
        keep(member);
}

/* Takes no notice of strings or any other syntax, so nothing in the text can hide a name. */
static void for_each_word(const char *text, const char *end, void (*visit)(Symbol *)) {
    while (text < end) {
        size_t length = word_length(text);
        if (length > 0 && !isdigit((unsigned char)*text))
            visit(symbol_for(text, length));
        text += length ? length : 1;
    }
}

/* binding: "auto" {SPACE | "&" | "const" | "volatile"} "[". A line marker may hide one. */
static bool has_binding(const char *text, const char *end) {
    while ((text = memmem(text, (size_t)(end - text), "auto", strlen("auto")))) {
        text += strlen("auto");
        const char *next = text;
        for (size_t length = 1; length > 0; next += length)
            length = strncmp(next, "const", strlen("const")) == 0 ||
                             strncmp(next, "volatile", strlen("volatile")) == 0
                         ? word_length(next)
                         : strspn(next, " \t\r\n&");
        if (*next == '[' || *next == '#')
            return true;
    }
    return false;
}

static void refuse_if_needed(Symbol *symbol) {
    if (symbol->is_needed)
        errx(1, "%.*s needs the full build", (int)symbol->length, symbol->text);
}

static void write_blanked(const char *text, const char *end, FILE *out) {
    for (const char *line_end; (line_end = memchr(text, '\n', (size_t)(end - text))); text = line_end + 1) {
        const char *start = *text == '#' && directive_stands_alone(text) ? text : line_end;
        fwrite_unlocked(start, 1, (size_t)(line_end + 1 - start), out);
    }
    if (*end != '\n')
        fprintf(out, "%*s", (int)(end - text), "");
}

/* Returns where the text that is still to be written starts. */
static const char *write_headers(const char *text, const Declaration *declaration, FILE *out) {
    for (; declaration; declaration = declaration->next) {
        if (declaration->is_kept && !declaration->loses_body) {
            text = write_headers(text, declaration->members, out);
            continue;
        }
        const char *start = declaration->is_kept ? declaration->body->start : declaration->first->start;
        fwrite_unlocked(text, 1, (size_t)(start - text), out);
        if (declaration->is_kept) {
            fputc(';', out);
            start++;
        }
        text = declaration->end[-1].end;
        write_blanked(start, text, out);
    }
    return text;
}

static size_t size_of(const char *path) {
    struct stat status;
    if (stat(path, &status) != 0)
        err(1, "%s", path);
    return (size_t)status.st_size;
}

static void read_into(char *text, const char *path, size_t size) {
    FILE *in = fopen(path, "r");
    if (!in || fread(text, 1, size, in) != size || fclose(in) != 0)
        err(1, "%s", path);
}

/* The first line names the main file, so it stays first. */
static char *read_joined(const char *path, const char *prepared_path, size_t *size) {
    size_t file_size = size_of(path), prepared_size = size_of(prepared_path);
    *size = file_size + prepared_size;
    char *text = allocate(*size + 1, 1), *file = text + prepared_size;
    read_into(file, path, file_size);
    size_t first_line_size = MIN(strcspn(file, "\n") + 1, file_size);
    memmove(text, file, first_line_size);
    read_into(text + first_line_size, prepared_path, prepared_size);
    return text;
}

/* By way of -I, one of the program's files may take the place of a header. Only those have relative paths. */
static void refuse_own_files(const char *headers) {
    static const char entry[] = "\n# 1 \"", ours[] = "./cudagrade-";
    for (const char *path = headers; (path = strstr(path, entry));) {
        path += strlen(entry);
        size_t length = strcspn(path, "\"\n");
        if (*path != '/' && strncmp(path, ours, strlen(ours)) != 0 && strncmp(path + length, "\" 1", 3) == 0)
            errx(1, "%.*s needs the full build", (int)length, path);
    }
}

/* std::advance has two such tests, which hold only under the optimiser. Each makes nvcc's front end clear 64
 * MiB. */
static void settle_constant_tests(char *headers) {
    static const char test[] = "if (__builtin_constant_p(__n) &&",
                      settled[] = "if (false                     &&";
    _Static_assert(sizeof test == sizeof settled, "the columns stay");
    while ((headers = strstr(headers, test)))
        memcpy(headers, settled, sizeof settled - 1);
}

int main(int argc, char **argv) {
    if (argc != 3)
        errx(2, "usage: " TRIM_PROGRAM " FILE PREPARED");
    size_t size;
    char *headers = read_joined(argv[1], argv[2], &size),
         *boundary = strstr(headers, "\n" TRIM_BOUNDARY "\n");
    if (!boundary)
        errx(1, "%s does not say where its headers end", argv[1]);
    boundary[1] = '\0';
    refuse_own_files(headers);
    settle_constant_tests(headers);
    const char *program = boundary + strlen("\n" TRIM_BOUNDARY), *end = headers + size;

    Declaration *declarations = declarations_read(tokens_read(headers));
    overloads_find_required(declarations);
    library_drop_compiled(declarations);
    unlikely_drop(declarations, program, end);
    for (Declaration *declaration = declarations; declaration; declaration = declaration->next)
        if (declaration->is_essential)
            keep(declaration);
    for_each_word(implicit_names, strchr(implicit_names, '\0'), need);
    for_each_word(program, end, need);
    if (has_binding(headers, boundary) || has_binding(program, end))
        for_each_word(names_for_auto, strchr(names_for_auto, '\0'), need);
    for_each_word(full_build_names, strchr(full_build_names, '\0'), refuse_if_needed);

    FILE *out = fopen(argv[1], "w");
    if (!out)
        err(1, "%s", argv[1]);
    fputs(write_headers(headers, declarations, out), out);
    fwrite(program, 1, (size_t)(end - program), out);
    if (ferror(out) || fclose(out) != 0)
        err(1, "%s", argv[1]);
    return 0;
}
