#include "grader/class/download/notebook.h"

#include <string.h>

#include "grader/class/download/cuda_text.h"
#include "grader/class/download/items.h"
#include "grader/class/download/match.h"
#include "grader/text/json_values.h"

typedef struct {
    NotebookFile file;
    unsigned cell; /* the one that started it, counted from 1 */
    bool is_named;
} Written;

typedef struct {
    GPtrArray *files;    /* Written * */
    GHashTable *by_path; /* the same */
    unsigned cell;
} Reader;

static void written_free(void *data) {
    Written *written = data;
    g_free(written->file.path);
    if (written->file.text)
        g_string_free(written->file.text, TRUE);
    g_free(written);
}

/* Takes `path`. If a file has it already, a folder named after the cell goes in front. */
static void put_at(Reader *reader, Written *written, char *path) {
    while (g_hash_table_contains(reader->by_path, path)) {
        g_autofree char *taken = path;
        path = g_strdup_printf("cell-%u/%s", written->cell, taken);
    }
    written->file.path = path;
    g_hash_table_insert(reader->by_path, path, written);
}

/* `path` and `text` may each be NULL. */
static void add_file(Reader *reader, const char *path, const char *text) {
    Written *written = g_new(Written, 1);
    *written = (Written){{NULL, text ? g_string_new(text) : NULL}, reader->cell, path != NULL};
    put_at(reader, written, path ? g_strdup(path) : g_strdup_printf("cell-%u.cu", reader->cell));
    g_ptr_array_add(reader->files, written);
}

static GHashTable *kernel_names(const char *text) {
    GHashTable *names = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GRegex) kernel =
        g_regex_new("\\b__global__\\b[^;{]{0,200}?\\b(?!__)(\\w++)\\s*+\\(", G_REGEX_RAW, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    for (g_regex_match(kernel, text, 0, &match); g_match_info_matches(match); g_match_info_next(match, NULL))
        g_hash_table_add(names, g_match_info_fetch(match, 1));
    return names;
}

static gboolean is_not_in(void *name, void *value, void *names) {
    (void)value;
    return !g_hash_table_contains(names, name);
}

/* People use one name both for the drafts of a program and for one program after another. */
static bool is_draft_of(const char *earlier, const char *later) {
    g_autoptr(GHashTable) before = kernel_names(earlier), after = kernel_names(later);
    return !g_hash_table_find(before, is_not_in, after);
}

/* The cell that overwrites it may be only an experiment, such as "now take out the bounds check". */
static void keep_draft(Reader *reader, Written *written) {
    g_autofree char *path = g_strdup_printf(NOTEBOOK_DRAFTS "cell-%u/%s", written->cell, written->file.path);
    if (item_kind_of(path) == ITEM_SOURCE && cuda_text_has_kernel(written->file.text->str))
        add_file(reader, path, written->file.text->str);
    written->cell = reader->cell;
}

/* Such as /content/lab/add.cu, which is where Colab runs. NULL if nothing is left of it. */
static char *relative_path(const char *name) {
    g_autofree char *rooted = g_strconcat("/", name + strspn(name, "/"), NULL),
                    *whole = g_canonicalize_filename(rooted, "/");
    return whole[1] ? g_strdup(whole + (g_str_has_prefix(whole, "/content/") ? strlen("/content/") : 1))
                    : NULL;
}

/* A kernel in a file that nothing would take for a source gets a nameless file too. `name` may be NULL. */
static void write_file(Reader *reader, const char *name, const char *text, bool appends) {
    g_autofree char *path = name ? relative_path(name) : NULL;
    if (path && item_kind_of(path) == ITEM_OTHER && cuda_text_has_kernel(text))
        add_file(reader, NULL, cuda_text_is_source(text) ? text : NULL);
    Written *earlier = path ? g_hash_table_lookup(reader->by_path, path) : NULL;
    bool is_rewritten = earlier && earlier->is_named;
    if (is_rewritten && (appends || is_draft_of(earlier->file.text->str, text))) {
        if (!appends)
            keep_draft(reader, earlier);
        g_string_append(g_string_truncate(earlier->file.text, appends ? earlier->file.text->len : 0), text);
        return;
    }
    if (is_rewritten)
        g_hash_table_remove(reader->by_path, path);
    add_file(reader, path, text);
    if (is_rewritten)
        put_at(reader, earlier, earlier->file.path);
}

/* The value of -n or --name, say, or NULL. */
static const char *option_of(char *const *words, const char *brief, const char *full) {
    for (; *words; words++) {
        if (strcmp(*words, brief) == 0 || strcmp(*words, full) == 0)
            return words[1];
        if (g_str_has_prefix(*words, full) && (*words)[strlen(full)] == '=')
            return *words + strlen(full) + 1;
    }
    return NULL;
}

/* %%writefile [-a] NAME, which IPython also calls %%file */
static void read_writefile(Reader *reader, char *const *words, const char *body) {
    const char *name = NULL;
    bool appends = false;
    for (; *words; words++) {
        bool is_flag = strcmp(*words, "-a") == 0 || strcmp(*words, "--append") == 0;
        appends |= is_flag;
        name = name || is_flag ? name : *words;
    }
    write_file(reader, name, body, appends);
}

/* nvcc4jupyter's %%cu, %%cuda [-n NAME] and %%cuda_group_save -n NAME -g GROUP */
static void read_cuda(Reader *reader, char *const *words, const char *body) {
    const char *name = option_of(words, "-n", "--name"), *group = option_of(words, "-g", "--group");
    g_autofree char *path = name ? g_strconcat(group ? group : "", "/", name, NULL) : NULL;
    write_file(reader, path, body, false);
}

/* %%cudagrade EXERCISE, %%cudagrade run or %%cudagrade trace */
static void read_cudagrade(Reader *reader, char *const *words, const char *body) {
    bool is_graded = *words && strcmp(*words, "run") != 0 && strcmp(*words, "trace") != 0;
    g_autofree char *name = is_graded ? g_strconcat(*words, ".cu", NULL) : NULL;
    write_file(reader, name, body, false);
}

static const struct {
    const char *name;
    void (*read)(Reader *reader, char *const *words, const char *body);
} magics[] = {{"writefile", read_writefile}, {"file", read_writefile},       {"cu", read_cuda},
              {"cuda", read_cuda},           {"cuda_group_save", read_cuda}, {"cudagrade", read_cudagrade}};

/* cell = (blank line | comment line)* "%%" magic word* newline body
 * The body keeps the line's end, so that its line numbers are those that the notebook shows. */
static bool read_magic(Reader *reader, const char *cell) {
    g_autoptr(GRegex) start =
        g_regex_new("\\A(?:\\s++|(?:#|//)[^\\n]*+)*+%%(?<line>[^\\r\\n]++)", G_REGEX_RAW, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    if (!g_regex_match(start, cell, 0, &match))
        return false;
    g_autofree char *line = match_group(match, "line");
    g_auto(GStrv) words = NULL;
    int end;
    g_match_info_fetch_pos(match, 0, NULL, &end);
    for (size_t i = 0; i < G_N_ELEMENTS(magics) && (words || g_shell_parse_argv(line, NULL, &words, NULL));
         i++) {
        if (strcmp(words[0], magics[i].name) == 0) {
            magics[i].read(reader, words + 1, cell + end);
            return true;
        }
    }
    return false;
}

/* What Python makes of a string that is not raw, or NULL if it has an escape that programs seldom do. */
static char *unescaped(const char *literal) {
    static const char letters[] = "\\'\"nt", meanings[] = "\\'\"\n\t";
    g_autoptr(GString) text = g_string_new(NULL);
    for (const char *at = literal; *at; at++) {
        if (*at != '\\') {
            g_string_append_c(text, *at);
            continue;
        }
        const char *letter = *++at ? strchr(letters, *at) : NULL;
        if (letter)
            g_string_append_c(text, meanings[letter - letters]);
        else if (*at != '\n')
            return NULL;
    }
    return g_string_free(g_steal_pointer(&text), FALSE);
}

/* A whole program in NAME = """...""", which the cell goes on to save. Returns NULL unless it is the only
 * kernel there and Python has no more to do to it. */
static char *program_in_string(const char *cell) {
    g_autoptr(GRegex) assignment = g_regex_new(
        "\\w\\s*+=\\s*+(?<raw>[rR])?(?<quote>\"\"\"|''')(?<text>.*?)\\k<quote>[ \\t]*+(?=[\\r\\n]|\\z)",
        G_REGEX_RAW | G_REGEX_DOTALL, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    if (!g_regex_match(assignment, cell, 0, &match))
        return NULL;
    g_autofree char *raw = match_group(match, "raw"), *text = match_group(match, "text"),
                    *quote = match_group(match, "quote");
    int end;
    g_match_info_fetch_pos(match, 0, NULL, &end);
    if (!text || strstr(text, quote) || !cuda_text_is_source(text) || !cuda_text_has_main(text) ||
        cuda_text_has_kernel(cell + end) || strstr(cell + end, ".format(") || strstr(cell + end, ".replace("))
        return NULL;
    return raw ? g_steal_pointer(&text) : unescaped(text);
}

static void read_cell(Reader *reader, const char *cell) {
    if (read_magic(reader, cell) || !cuda_text_has_kernel(cell))
        return;
    bool is_bare =
        cuda_text_is_source(cell) && cuda_text_has_main(cell) && cell[strspn(cell, " \t\r\n")] != '%';
    g_autofree char *program = is_bare ? g_strdup(cell) : program_in_string(cell);
    add_file(reader, NULL, program);
}

/* A cell's `source` is one string, or a list of its lines. */
static char *source_of(const cJSON *cell) {
    GString *text = g_string_new(json_text_at(cell, "source"));
    const cJSON *line;
    cJSON_ArrayForEach(line, cJSON_GetObjectItem(cell, "source")) {
        g_string_append(text, cJSON_IsString(line) ? line->valuestring : "");
    }
    return g_string_free(text, FALSE);
}

static bool uses_the_gpu(const char *text) {
    return cuda_text_has_kernel(text) ||
           g_regex_match_simple("\\bcuda[A-Z]|cublas|thrust|#\\s*+include\\s*+\"", text, G_REGEX_RAW, 0);
}

static bool is_program(const NotebookFile *file) {
    return file->text && item_kind_of(file->path) == ITEM_SOURCE && cuda_text_has_main(file->text->str);
}

/* Many notebooks have a "Hello, world" that only tries the compiler. One with a loop may be a wrong answer.
 */
static bool is_trial(const NotebookFile *file) {
    return is_program(file) && !uses_the_gpu(file->text->str) &&
           !g_regex_match_simple("\\b(?:for|while)\\s*+\\(", file->text->str, G_REGEX_RAW, 0);
}

static void drop_trials(GPtrArray *files) {
    bool has_gpu_program = false;
    for (guint i = 0; i < files->len && !has_gpu_program; i++) {
        const NotebookFile *file = files->pdata[i];
        has_gpu_program = is_program(file) && uses_the_gpu(file->text->str);
    }
    for (guint i = files->len; has_gpu_program && i-- > 0;)
        if (is_trial(files->pdata[i]))
            g_ptr_array_remove_index(files, i);
}

GPtrArray *notebook_files(const char *text, size_t size) {
    g_autoptr(cJSON) notebook = cJSON_ParseWithLength(text, size);
    const cJSON *cells = cJSON_GetObjectItem(notebook, "cells"), *cell;
    if (!cJSON_IsArray(cells))
        return NULL;
    g_autoptr(GHashTable) by_path = g_hash_table_new(g_str_hash, g_str_equal);
    Reader reader = {g_ptr_array_new_with_free_func(written_free), by_path, 0};
    cJSON_ArrayForEach(cell, cells) {
        reader.cell++;
        g_autofree char *source = source_of(cell);
        if (strcmp(json_text_at(cell, "cell_type"), "code") == 0)
            read_cell(&reader, source);
    }
    drop_trials(reader.files);
    return reader.files;
}
