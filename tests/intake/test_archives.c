/* Archives that are damaged, sealed, too large, or that name places outside themselves. */
#include <archive.h>
#include <archive_entry.h>
#include <unistd.h>

#include "tests/intake/downloads.h"

TestSuite(archives, .init = enter_folder, .fini = leave_folder);

/* Beside a student whose work is sound. */
static Planned plan_with(const char *archive) {
    g_autofree char *name = g_strconcat("bad_1_11_", archive, NULL),
                    *contents = g_strconcat("@", archive, NULL);
    write_archive("download.zip", ARGS(name, contents, "good_2_12_vector-add.cu", "a"));
    Planned planned = plan_for("download.zip", (Asked){0});
    assert_contains(planned.table, "2 vector-add: good_2_12_vector-add.cu\n");
    return planned;
}

/* With `size` zeros in each of `count` files. */
static void write_zeros(const char *path, const char *password, const char *name, int count, size_t size) {
    struct archive *archive = archive_write_new();
    archive_write_set_format_zip(archive);
    archive_write_set_options(archive, password ? "zip:encryption=zipcrypt" : "zip:compression-level=1");
    if (password)
        archive_write_set_passphrase(archive, password);
    cr_assert_eq(archive_write_open_filename(archive, path), ARCHIVE_OK);
    g_autofree char *zeros = g_malloc0(size + 1);
    for (int i = 0; i < count; i++) {
        struct archive_entry *entry = archive_entry_new();
        g_autofree char *numbered = g_strdup_printf("%d/%s", i, name);
        archive_entry_set_pathname(entry, numbered);
        archive_entry_set_mode(entry, AE_IFREG | 0644);
        archive_entry_set_size(entry, (la_int64_t)size);
        archive_write_header(archive, entry);
        archive_write_data(archive, zeros, size);
        archive_entry_free(entry);
    }
    cr_assert_eq(archive_write_free(archive), ARCHIVE_OK);
}

static void patch(const char *path, const char *old, const char *new) {
    char *bytes;
    gsize size;
    cr_assert(g_file_get_contents(path, &bytes, &size, NULL));
    for (char *at = bytes; (at = memmem(at, size - (at - bytes), old, strlen(old))); at++)
        for (size_t i = 0; new[i]; i++)
            at[i] = new[i];
    cr_assert(g_file_set_contents(path, bytes, (gssize)size, NULL));
    g_free(bytes);
}

Test(archives, one_cut_short) {
    write_archive("lab.zip", ARGS("vector-add.cu", "a", "other.txt", "b"));
    cr_assert_eq(truncate("lab.zip", 100), 0);
    assert_contains(plan_with("lab.zip").table, "1 vector-add: (review) bad_1_11_lab.zip is damaged");
    cr_assert_eq(truncate("download.zip", 300), 0);
    assert_contains(plan_for("download.zip", (Asked){0}).refusal, "download.zip is damaged");
}

Test(archives, one_encrypted) {
    write_zeros("lab.zip", "secret", "vector-add.cu", 1, 10);
    assert_contains(plan_with("lab.zip").table, "1 vector-add: (review) bad_1_11_lab.zip is encrypted");
}

Test(archives, past_each_limit) {
    write_zeros("large.zip", NULL, "data.bin", 9, 32 << 20);
    assert_contains(plan_with("large.zip").table, "(review) bad_1_11_large.zip unpacks to more than 256 MiB");
    write_zeros("many.zip", NULL, "a.bin", 5100, 0);
    assert_contains(plan_with("many.zip").table, "(review) bad_1_11_many.zip holds more than 5000 files");
    write_zeros("source.zip", NULL, "vector-add.cu", 1, 2 << 20);
    assert_contains(plan_with("source.zip").table,
                    "(review) bad_1_11_source.zip/0/vector-add.cu is larger than 1 MiB");

    write_archive("long.zip", ARGS(g_strconcat(g_strnfill(2000, 'x'), ".cu", NULL), "a"));
    assert_contains(plan_with("long.zip").table, "xx has a path of over 1024 bytes");

    write_archive("deep.zip", ARGS("vector-add.cu", "a"));
    for (int depth = 2; depth <= 5; depth++) {
        cr_assert_eq(rename("deep.zip", "inner.zip"), 0);
        write_archive("deep.zip", ARGS("in.zip", "@inner.zip"));
        assert_contains(plan_with("deep.zip").table,
                        depth < 5 ? "in.zip/vector-add.cu\n" : "in.zip lies within 4 other archives");
    }
}

Test(archives, junk_counts_towards_no_limit) {
    write_zeros("large.zip", NULL, ".vs/ipch/kernel.ipch", 9, 32 << 20);
    assert_contains(plan_with("large.zip").table, "only bad_1_11_large.zip, bad_1_11_large.zip/0/.vs, ");
    write_zeros("many.zip", NULL, ".DS_Store", 51000, 0);
    assert_lacks(plan_with("many.zip").table, "holds more than");
}

/* The archive ends after the header that makes the claim, so it would be called damaged if it were read on.
 */
Test(archives, junk_that_would_take_too_long_to_pass_is_refused_at_once) {
    struct archive *archive = archive_write_new();
    archive_write_set_format_gnutar(archive);
    archive_write_set_bytes_per_block(archive, 0);
    cr_assert_eq(archive_write_open_filename(archive, "lab.tar"), ARCHIVE_OK);
    struct archive_entry *entry = archive_entry_new();
    archive_entry_set_pathname(entry, ".git/pack");
    archive_entry_set_mode(entry, AE_IFREG | 0644);
    archive_entry_set_size(entry, (la_int64_t)17 << 30);
    cr_assert_eq(archive_write_header(archive, entry), ARCHIVE_OK);
    archive_write_fail(archive);
    assert_contains(plan_with("lab.tar").table, "lab.tar holds more than 16 GiB of hidden files");
}

Test(archives, links_and_paths_that_leave) {
    write_file("secret.cu", "secret");
    g_autofree char *link = g_strconcat("->", g_get_current_dir(), "/secret.cu", NULL);
    write_archive("link.tar", ARGS("vector-add.cu", link));
    assert_contains(plan_with("link.tar").table, "(review) bad_1_11_link.tar/vector-add.cu is a link");
    write_archive("up.tar", ARGS("../../vector-add.cu", "secret"));
    assert_contains(plan_with("up.tar").table,
                    "(review) bad_1_11_up.tar/../../vector-add.cu has a path that leaves");
    write_archive("class.tar", ARGS("../up.cu", "secret", "a/vector-add.cu", "a", "b/vector-add.cu", "b"));
    Planned planned = plan_for("class.tar", (Asked){.exercises = "vector-add"});
    assert_table(planned, "a vector-add: a/vector-add.cu\nb vector-add: b/vector-add.cu\n");
    assert_json(planned.plan, "ignored",
                "[{'path':'../up.cu','reason':'it has a path that leaves the folder'}]");
    cr_assert_str_eq(run_prepared(ARGS("grep", "-rl", "--include=*.cu", "secret", "."), NULL).out,
                     "./secret.cu\n");
}

Test(archives, a_sound_source_beside_a_damaged_archive_is_graded) {
    write_folder("download", ARGS("a_1_11_vector-add.cu", "a", "a_1_12_pictures.rar", "not an archive"));
    Planned planned = plan_for("download", (Asked){0});
    assert_table(planned, "1 vector-add: a_1_11_vector-add.cu\n");
    assert_contains(json_at(planned.plan, "ignored"), "'a_1_12_pictures.rar','reason':'it is damaged");
}

Test(archives, names_from_windows_and_macos) {
    write_archive("class.zip",
                  ARGS("ZoQ\\vector-add.cu", "a", "ReneQQ/vector-add.cu", "#include \"caf\xC3\xA9.h\"",
                       "ReneQQ/cafeQQ.h", "header", "__MACOSX/ReneQQ/._vector-add.cu", "junk"));
    patch("class.zip", "ZoQ", "Zo\x89");
    patch("class.zip", "QQ", "\xCC\x81");
    Planned planned = plan_for("class.zip", (Asked){0});
    assert_table(planned,
                 "Rene\xCC\x81 vector-add: Rene\xCC\x81/vector-add.cu\nZoë vector-add: Zoë/vector-add.cu\n");
    cr_assert_str_eq(copied(planned, 0, "café.h"), "header");
}
