/* The files that a notebook's cells hold. */
#include "grader/class/download/notebook.h"

#include "tests/intake/downloads.h"

TestSuite(notebooks, .init = enter_folder, .fini = leave_folder);

#define ADD "__global__ void add(int *a) {}"
#define MAIN "\nint main() {}"

static char *notebook_of(const char *const *sources, bool as_lines) {
    g_autoptr(cJSON) notebook = cJSON_CreateObject();
    cJSON *cells = cJSON_AddArrayToObject(notebook, "cells");
    for (; *sources; sources++) {
        cJSON *cell = json_append_object(cells);
        GString *marked = g_string_new(*sources);
        g_string_replace(marked, "\n", "\n\f", 0);
        g_auto(GStrv) lines = g_strsplit(g_string_free(marked, FALSE), "\f", 0);
        json_add_text(cell, "cell_type", g_str_has_prefix(*sources, "# Title") ? "markdown" : "code");
        cJSON_AddItemToObject(
            cell, "source",
            as_lines ? cJSON_CreateStringArray((const char *const *)lines, (int)g_strv_length(lines))
                     : cJSON_CreateString(*sources));
    }
    return cJSON_Print(notebook);
}

/* "PATH=TEXT|" for each file. */
static void expect_files(const char *const *sources, const char *expected) {
    for (int as_lines = 0; as_lines < 2; as_lines++) {
        g_autofree char *text = notebook_of(sources, as_lines);
        g_autoptr(GPtrArray) files = notebook_files(text, strlen(text));
        g_autoptr(GString) found = g_string_new(NULL);
        for (guint i = 0; i < files->len; i++) {
            const NotebookFile *file = files->pdata[i];
            g_string_append_printf(found, "%s=%s|", file->path, file->text ? file->text->str : "?");
        }
        cr_expect_str_eq(found->str, expected, "%s", found->str);
    }
}

Test(notebooks, each_magic) {
    expect_files(ARGS("!nvidia-smi", "# Title\n" ADD, "%%writefile add.cu\none", "%%writefile -a add.cu\ntwo",
                      "%%time\nx = 1", "\n#@title Header\n%%file '/content/my lib/../a.h'\nh",
                      "%%writefile ../../b.h\nb"),
                 "add.cu=\none\ntwo|a.h=\nh|b.h=\nb|");
    expect_files(ARGS("%%cu\n" ADD, "%%cuda -c \"-O2 -G\"\ncudaFree", "%%cuda --name a.cu\na",
                      "%%cuda_group_save --group=shared -n \"u.h\"\nu"),
                 "cell-1.cu=\n" ADD "|cell-2.cu=\ncudaFree|a.cu=\na|shared/u.h=\nu|");
    expect_files(ARGS("%%cudagrade vector-add --seed 2\nv", "%%cudagrade run -DN=4\n" ADD),
                 "vector-add.cu=\nv|cell-2.cu=\n" ADD "|");
}

Test(notebooks, a_kernel_under_an_unknown_ending_is_not_lost) {
    expect_files(ARGS("%%writefile a.cuda\n" ADD, "%%writefile a.py\nk = '" ADD "'"),
                 "cell-1.cu=\n" ADD "|a.cuda=\n" ADD "|cell-2.cu=?|a.py=\nk = '" ADD "'|");
}

Test(notebooks, a_draft_is_replaced_but_another_program_is_kept) {
    expect_files(ARGS("%%writefile a.cu\nhello", "%%writefile a.cu\n" ADD, "%%writefile a.cu\n" ADD MAIN),
                 "a.cu=\n" ADD MAIN "|overwritten/cell-2/a.cu=\n" ADD "|");
    expect_files(ARGS("%%writefile a.cu\n" ADD, "%%writefile a.cu\n__global__ void mul() {}"),
                 "cell-1/a.cu=\n" ADD "|a.cu=\n__global__ void mul() {}|");
    expect_files(
        ARGS("%%cu\nint main() { puts(\"Hello, CUDA\"); }", "%%writefile cpu.cu" MAIN, "%%cu\n" ADD MAIN),
        "cell-3.cu=\n" ADD MAIN "|");
    expect_files(ARGS("%%cu" MAIN "for (;;)", "%%cu\n" ADD MAIN),
                 "cell-1.cu=" MAIN "for (;;)|cell-2.cu=\n" ADD MAIN "|");
    expect_files(ARGS("%%writefile main.cu" MAIN, "%%writefile add.cu\n" ADD),
                 "main.cu=" MAIN "|add.cu=\n" ADD "|");
}

Test(notebooks, a_program_without_a_magic_is_read_only_if_it_is_plain) {
    expect_files(ARGS(ADD MAIN, "code = r\"\"\"" ADD MAIN "\\n\"\"\"\nopen('a.cu', 'w').write(code)",
                      "code = '''" ADD MAIN "\\\\n\\\"'''"),
                 "cell-1.cu=" ADD MAIN "|cell-2.cu=" ADD MAIN "\\n|cell-3.cu=" ADD MAIN "\\n\"|");
    expect_files(ARGS("code = f'''" ADD MAIN "'''", "code = '''" ADD MAIN "''' % size",
                      "%%bash\ncat >a.cu <<END\n" ADD MAIN "\nEND"),
                 "cell-1.cu=?|cell-2.cu=?|cell-3.cu=?|");
}

Test(notebooks, a_cell_includes_what_another_wrote) {
    write_archive(
        "lab.zip",
        ARGS(
            "lab.ipynb",
            notebook_of(ARGS("%%cuda_group_save -g shared -n u.h\nheader", "%%cuda\n#include \"u.h\""), true),
            ".ipynb_checkpoints/lab-checkpoint.ipynb", notebook_of(ARGS("%%cuda\n" ADD), true)));
    write_folder("download", ARGS("a_1_11_lab.zip", "@lab.zip", "b_2_12_lab.ipynb",
                                  notebook_of(ARGS("%%cuda\n" ADD, "%%cuda\n" ADD MAIN), true)));
    Planned planned = plan_for("download", (Asked){.exercises = "vector-add"});
    assert_table(planned, "1 vector-add: a_1_11_lab.zip/lab.ipynb/cell-2.cu\n"
                          "2 vector-add: (review) several files could be the one to grade: "
                          "b_2_12_lab.ipynb/cell-1.cu, b_2_12_lab.ipynb/cell-2.cu\n");
    cr_assert_str_eq(copied(planned, 0, "u.h"), "\nheader");
}

Test(notebooks, an_example_is_not_graded_for_a_starter_in_another_cell) {
    char *starter = g_strconcat("%%cudagrade vector-add\n",
                                read_file(IN_PROJECT("exercises/vector-add/starter.cu")), NULL);
    write_folder("class", ARGS("a/lab.ipynb", notebook_of(ARGS("%%cuda\n" ADD MAIN, starter), true)));
    assert_table(plan_for("class", (Asked){.exercises = "vector-add"}),
                 "a vector-add: (review) a/lab.ipynb/vector-add.cu is the untouched starter, but "
                 "a/lab.ipynb/cell-1.cu could be meant instead\n");
}

Test(notebooks, a_program_that_a_later_cell_overwrites_is_not_lost_in_silence) {
    char *starter =
        g_strconcat("%%writefile a.cu\n", read_file(IN_PROJECT("exercises/vector-add/starter.cu")), NULL);
    char *work = g_strconcat(starter, "int mine;", NULL),
         *experiment = g_strconcat(starter, "int other;", NULL);
    write_folder("class", ARGS("a.ipynb", notebook_of(ARGS(work, experiment), true), "b.ipynb",
                               notebook_of(ARGS(work, starter), true), "c.ipynb",
                               notebook_of(ARGS(starter, work, work), true)));
    Planned planned = plan_for("class", (Asked){.exercises = "vector-add"});
    assert_table(planned, "a vector-add: a.ipynb/a.cu\n"
                          "b vector-add: (review) b.ipynb/a.cu is the untouched starter, but "
                          "b.ipynb/overwritten/cell-1/a.cu could be meant instead\n"
                          "c vector-add: c.ipynb/a.cu\n");
    assert_json(planned.plan, "results.0.submission.passed_over", "['a.ipynb/overwritten/cell-1/a.cu']");
    assert_json(planned.plan, "results.2.submission.passed_over", "");
}
