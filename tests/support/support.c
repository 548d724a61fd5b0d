#include "tests/support/support.h"

#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "harness/sandbox/scratch.h"

static char *folder;

void enter_folder(void) {
    folder = scratch_new(NULL);
    cr_assert(folder && chmod(folder, 0755) == 0 && chdir(folder) == 0 && mkdir("tmp", 0755) == 0);
    g_autofree char *temporary = g_build_filename(folder, "tmp", NULL);
    g_setenv("TMPDIR", temporary, TRUE);
    g_setenv("XDG_CACHE_HOME", g_canonicalize_filename("cache", NULL), TRUE);
}

void leave_folder(void) {
    scratch_remove(folder);
}

void write_file(const char *path, const char *text) {
    g_autofree char *parent = g_path_get_dirname(path);
    cr_assert(g_mkdir_with_parents(parent, 0755) == 0 && g_file_set_contents(path, text, -1, NULL), "%s",
              path);
}

char *read_file(const char *path) {
    char *text = NULL;
    cr_assert(g_file_get_contents(path, &text, NULL, NULL), "cannot read %s", path);
    return text;
}

char *replaced(const char *text, const char *old, const char *new) {
    GString *result = g_string_new(text);
    cr_assert_eq(g_string_replace(result, old, new, 0), 1, "\"%s\" is not there exactly once", old);
    return g_string_free(result, FALSE);
}

void edit_file(const char *path, const char *old, const char *new) {
    write_file(path, replaced(read_file(path), old, new));
}

char *vector_add_with(const char *top, const char *start) {
    return g_strdup_printf(
        "#include <stdio.h>\n"
        "#include <stdlib.h>\n"
        "%s\n"
        "#define OK(call) if (call) { puts(\"CUDA failed\"); return 1; }\n"
        "__global__ void add(int *a, int *b, int *c) { int i = threadIdx.x; c[i] = a[i] + b[i]; }\n"
        "int main() {\n"
        "    %s\n"
        "    int host[30] = {5, 4, 3, 2, 1, 9, 8, 7, 6, 5, 10, 20, 30}, *d;\n"
        "    OK(cudaMalloc(&d, sizeof host));\n"
        "    OK(cudaMemcpy(d, host, sizeof host, cudaMemcpyHostToDevice));\n"
        "    add<<<1, 10>>>(d, d + 10, d + 20);\n"
        "    OK(cudaGetLastError());\n"
        "    OK(cudaMemcpy(host, d, sizeof host, cudaMemcpyDeviceToHost));\n"
        "    printf(\"%%d\\n\", host[20]);\n"
        "    cudaFree(d);\n"
        "}\n",
        top, start);
}

Ran run_prepared(const char *const *argv, void (*prepare)(void *)) {
    Ran ran = {0};
    int status;
    cr_assert(g_spawn_sync(NULL, (char **)argv, NULL, G_SPAWN_SEARCH_PATH, prepare, NULL, &ran.out, &ran.err,
                           &status, NULL),
              "cannot run %s", argv[0]);
    ran.code = WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
    size_t notice = g_str_has_prefix(ran.err, "cudagrade: using the CPU") ? strcspn(ran.err, "\n") + 1 : 0;
    ran.device_notice = g_strndup(ran.err, notice);
    ran.err += notice;
    ran.json = cJSON_ParseWithOpts(ran.out, NULL, true);
    return ran;
}

Ran cudagrade(const char *const *arguments) {
    g_autoptr(GPtrArray) argv = g_ptr_array_new();
    g_ptr_array_add(argv, CUDAGRADE);
    do
        g_ptr_array_add(argv, (void *)*arguments);
    while (*arguments++);
    return run_prepared((const char *const *)argv->pdata, NULL);
}

Ran check_text(const char *exercise, const char *text) {
    write_file("mine.cu", text);
    return cudagrade(ARGS("check", exercise, "mine.cu", "--json"));
}

char *findings_of(const cJSON *result, bool with_lines) {
    GString *list = g_string_new(NULL);
    const cJSON *finding;
    cJSON_ArrayForEach(finding, cJSON_GetObjectItem(result, "findings")) {
        g_string_append_printf(list, "%s%s", list->len ? " " : "", json_text_at(finding, "id"));
        if (with_lines)
            g_string_append_printf(list, "@%d", json_int_at(finding, "line"));
    }
    return g_string_free(list, FALSE);
}

bool result_has_full_marks(const cJSON *result) {
    return result_is_perfect(result_parse(result));
}

int points_for(const cJSON *result, const char *criterion) {
    const cJSON *item;
    cJSON_ArrayForEach(item, cJSON_GetObjectItem(result, "criteria")) {
        if (strcmp(json_text_at(item, "id"), criterion) == 0)
            return json_int_at(item, "points");
    }
    return -1;
}

bool matches_schema(const char *schema, const char *json) {
    write_file("instance.json", json);
    g_autofree char *path = g_strdup_printf(IN_PROJECT("schemas/%s.schema.json"), schema);
    Ran ran = run_prepared(ARGS("/usr/bin/python3", "-m", "jsonschema", "-i", "instance.json", path), NULL);
    assert_lacks(ran.err, "No module named");
    return ran.code == 0;
}

void assert_full_marks(Ran ran) {
    cr_assert(ran.code == 0 && result_has_full_marks(ran.json), "%s%s", ran.out, ran.err);
    cr_assert_str_empty(findings_of(ran.json, true));
}

void assert_refused(Ran ran, int code, const char *cause) {
    cr_assert_eq(ran.code, code, "exit code %d: %s%s", ran.code, ran.out, ran.err);
    assert_contains(ran.err, cause);
    cr_assert_eq(strchr(ran.err, '\n'), strrchr(ran.err, '\n'), "more than one line: %s", ran.err);
}

void assert_no_scratch_left(void) {
    g_autoptr(GDir) temporary = g_dir_open("tmp", 0, NULL);
    cr_assert_null(g_dir_read_name(temporary));
}

Ran check_edited(const char *exercise, const char *const *edits) {
    GString *text = g_string_new(read_file(g_strdup_printf(IN_PROJECT("reference/%s.cu"), exercise)));
    for (; *edits; edits += 2)
        cr_assert_gt(g_string_replace(text, edits[0], edits[1], 0), 0, "no \"%s\" in %s", edits[0], exercise);
    return check_text(exercise, text->str);
}

void assert_told(Ran ran, const char *finding, const char *words) {
    cr_assert_str_eq(findings_of(ran.json, false), finding, "%s", ran.out);
    assert_contains(ran.out, words);
}

void assert_no_dead_links(const char *folder) {
    char **pages = g_strsplit(
        g_strchomp(run_prepared(ARGS("find", folder, "-name", "*.md", "!", "-path", "*/assets/*"), NULL).out),
        "\n", 0);
    cr_assert(*pages, "%s has no pages", folder);
    for (; *pages; pages++) {
        /* The targets are at the odd places. */
        char **parts = g_regex_split_simple("\\]\\(([^)#:]+)[#)]", read_file(*pages), 0, 0);
        for (guint i = 1; i < g_strv_length(parts); i += 2)
            cr_assert(
                g_file_test(g_build_filename(g_path_get_dirname(*pages), parts[i], NULL), G_FILE_TEST_EXISTS),
                "%s links to %s", *pages, parts[i]);
    }
}
