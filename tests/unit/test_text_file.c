/* Text is the same however it was saved. */
#include "grader/text/text_file.h"
#include "harness/build/source.h"
#include "tests/support/support.h"

TestSuite(text_file, .init = enter_folder, .fini = leave_folder);

static void save(const char *path, const char *text, const char *encoding) {
    gsize size;
    g_autofree char *bytes = g_convert(text, -1, encoding, "UTF-8", NULL, &size, NULL);
    cr_assert(bytes && g_file_set_contents(path, bytes, (gssize)size, NULL));
}

Test(text_file, one_accent_is_enough_to_tell_the_encoding) {
    const char *const texts[] = {"",
                                 "José",
                                 "Zoë,7\r\n",
                                 "O’Neil\n",
                                 "Šimon, 5 €\n",
                                 "wait…\n",
                                 "Weiß;Þóra\n",
                                 g_strconcat(g_strnfill(1 << 17, 'a'), "ñ\n", NULL)};
    const char *const encodings[] = {"UTF-8", "WINDOWS-1252", "UTF-16", "UTF-32"};
    for (size_t i = 0; i < G_N_ELEMENTS(texts); i++) {
        for (size_t k = 0; k < G_N_ELEMENTS(encodings); k++) {
            save("saved", texts[i], encodings[k]);
            cr_expect(g_strcmp0(text_file_read("saved", NULL), texts[i]) == 0, "%.20s in %s", texts[i],
                      encodings[k]);
        }
    }
    write_file("saved", "\uFEFFstudent\nJos\xE9\n");
    cr_expect_str_eq(text_file_read("saved", NULL), "student\nJosé\n");
    save("saved", "\uFEFF山田 🚀\n", "UTF-16BE");
    cr_expect_str_eq(text_file_read("saved", NULL), "山田 🚀\n");
}

Test(text_file, what_is_not_text_is_refused) {
    GError *error = NULL;
    save("unmarked", "name\n", "UTF-16LE");
    cr_assert_null(text_file_read("unmarked", &error));
    assert_contains(error->message, "save it as UTF-8");
}

Test(text_file, a_source_is_quoted_and_compiled_as_if_it_were_utf_8) {
    const char *text = "// Díaz\r\nputs(\"Résultat…\");\r\n", *const encodings[] = {"WINDOWS-1252", "UTF-16"};
    for (size_t i = 0; i < G_N_ELEMENTS(encodings); i++) {
        save("a.cu", text, encodings[i]);
        const SourceFile *file = source_set_at(source_set_read("a.cu", NULL), 0);
        cr_expect_str_eq(source_line(file, 2), "puts(\"Résultat…\");");
        cr_expect_str_eq(g_bytes_get_data(source_for_compiler(file->bytes), NULL), text);
    }
    write_file("café.h", "");
    save("b.cu", "#include \"café.h\"\n", "WINDOWS-1252");
    cr_expect_not_null(source_set_find(source_set_read("b.cu", NULL), "café.h"));
    const SourceFile *mixed = source_set_at(source_set_from_text("a.cu", "\uFEFFint a; // \xE9"), 0);
    cr_expect_str_eq(g_bytes_get_data(source_for_compiler(mixed->bytes), NULL), "int a; // é");
}
