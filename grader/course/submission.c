#include "grader/course/submission.h"

#include <string.h>

#include "grader/course/function_driver.h"
#include "grader/course/staff_files.h"
#include "harness/build/user_flags.h"

enum { MAX_DEPTH = 4, MAX_ENTRIES = 20000, MAX_NAMES_SHOWN = 6 };

/* A file that could be one of those asked for. */
typedef struct {
    char *origin;
    const char *name; /* the end of `origin`, from the folder that was given */
    bool was_named;
} Offer;

typedef struct {
    GArray *offers;
    char *base; /* the folder that the student's names start at */
    unsigned entries;
} Offers;

static void offer_clear(void *offer) {
    g_free(((Offer *)offer)->origin);
}

static void offers_clear(Offers *offers) {
    g_array_unref(offers->offers);
    g_free(offers->base);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Offers, offers_clear)

static const Offer *offer_at(const Offers *offers, guint index) {
    return &g_array_index(offers->offers, Offer, index);
}

static void offer_folder(Offers *offers, const char *top, const char *inner, int depth) {
    g_autofree char *folder = g_build_filename(top, inner, NULL);
    g_autoptr(GDir) entries = g_dir_open(folder, 0, NULL);
    g_autoptr(GPtrArray) folders = g_ptr_array_new_with_free_func(g_free);
    for (const char *entry;
         entries && offers->entries++ < MAX_ENTRIES && (entry = g_dir_read_name(entries));) {
        g_autofree char *name = g_build_filename(inner, entry, NULL),
                        *origin = g_build_filename(top, name, NULL);
        if (entry[0] == '.' || strcmp(entry, "__MACOSX") == 0 || g_file_test(origin, G_FILE_TEST_IS_SYMLINK))
            continue;
        if (g_file_test(origin, G_FILE_TEST_IS_DIR)) {
            g_ptr_array_add(folders, g_steal_pointer(&name));
            continue;
        }
        Offer offer = {.name = origin + strlen(origin) - strlen(name)};
        offer.origin = g_steal_pointer(&origin);
        g_array_append_val(offers->offers, offer);
    }
    for (guint i = 0; i < folders->len && depth < MAX_DEPTH; i++)
        offer_folder(offers, top, folders->pdata[i], depth + 1);
}

static int compare_offers(const void *a, const void *b) {
    return strcmp(((const Offer *)a)->origin, ((const Offer *)b)->origin);
}

static Offers offers_of(const char *const *paths) {
    Offers offers = {.offers = g_array_new(FALSE, FALSE, sizeof(Offer))};
    g_array_set_clear_func(offers.offers, offer_clear);
    g_autofree char *first = g_canonicalize_filename(*paths, NULL);
    offers.base = g_file_test(first, G_FILE_TEST_IS_DIR) ? g_strdup(first) : g_path_get_dirname(first);
    for (; *paths; paths++) {
        if (g_file_test(*paths, G_FILE_TEST_IS_DIR)) {
            offer_folder(&offers, *paths, "", 0);
            continue;
        }
        Offer offer = {.origin = g_strdup(*paths), .was_named = true};
        offer.name = basename(offer.origin);
        g_array_append_val(offers.offers, offer);
    }
    g_array_sort(offers.offers, compare_offers);
    return offers;
}

static bool has_base_name(char *const *paths, const char *name) {
    for (; paths && *paths; paths++)
        if (g_ascii_strcasecmp(basename(*paths), basename(name)) == 0)
            return true;
    return false;
}

typedef enum { FITS_NOT, FITS_BY_ENDING, FITS_BY_NAME, FITS_BY_PATH_END, FITS_BY_PATH } Fit;

static Fit fit_of(const Exercise *exercise, const Offers *offers, const Offer *offer, const char *wanted) {
    g_autofree char *path_end = g_strconcat("/", wanted, NULL);
    const char *ending = strrchr(wanted, '.');
    if (strcmp(offer->name, wanted) == 0)
        return FITS_BY_PATH;
    if (g_str_has_suffix(offer->origin, path_end))
        return FITS_BY_PATH_END;
    if (g_ascii_strcasecmp(basename(offer->name), basename(wanted)) == 0)
        return FITS_BY_NAME;
    bool is_alone = offer->was_named && offers->offers->len == 1;
    bool ends_alike = ending && g_str_has_suffix(offer->name, ending);
    return !exercise->submit[1] && (is_alone || ends_alike) && !has_base_name(exercise->support, offer->name)
               ? FITS_BY_ENDING
               : FITS_NOT;
}

static const Offer *choose(const Exercise *exercise, const Offers *offers, const char *wanted,
                           GError **error) {
    const Offer *best = NULL;
    Fit best_fit = FITS_BY_ENDING;
    unsigned rivals = 0;
    g_autoptr(GString) names = g_string_new(NULL);
    for (guint i = 0; i < offers->offers->len; i++) {
        Fit fit = fit_of(exercise, offers, offer_at(offers, i), wanted);
        if (fit < best_fit)
            continue;
        if (fit > best_fit)
            rivals = 0, g_string_truncate(names, 0);
        best = offer_at(offers, i);
        best_fit = fit;
        g_autofree char *name = g_filename_display_name(best->name);
        if (rivals++ < MAX_NAMES_SHOWN)
            g_string_append_printf(names, "%s%s", names->len ? ", " : "", name);
    }
    if (rivals == 1)
        return best;
    g_autofree char *expected = g_strjoinv(", ", exercise->submit);
    if (rivals == 0)
        g_set_error(error, SOURCE_ERROR, SOURCE_MISSING, "there is no %s; %s expects the file%s %s", wanted,
                    exercise->id, exercise->submit[1] ? "s" : "", expected);
    else
        g_set_error(error, SOURCE_ERROR, SOURCE_UNSUITABLE, "%s expects %s, which could be any of %s",
                    exercise->id, wanted, names->str);
    return NULL;
}

static bool add_staff_files(SourceSet *set, const Exercise *exercise, GError **error) {
    for (char **path = exercise->support; *path; path++) {
        g_autoptr(GBytes) bytes = staff_load(exercise->folder, *path, error);
        if (!bytes)
            return false;
        source_set_add(set, *path, bytes, true);
    }
    if (exercise->function)
        function_driver_add(set, exercise->function, exercise->submit[0]);
    return true;
}

static void name_as_student_did(SourceSet *set, const char *base) {
    g_autofree char *prefix = g_build_filename(base, "/", NULL);
    for (guint i = 0; i < set->files->len; i++) {
        SourceFile *file = source_set_at(set, i);
        if (file->is_staffs)
            continue;
        g_autofree char *whole = g_canonicalize_filename(file->origin, NULL);
        g_free(file->name);
        file->name =
            g_filename_display_name(g_str_has_prefix(whole, prefix) ? whole + strlen(prefix) : file->path);
    }
}

SourceSet *submission_read(const Exercise *exercise, const char *const *paths, GError **error) {
    g_auto(Offers) offers = offers_of(paths);
    /* Reading it says best what is wrong with a path that leads nowhere. */
    for (const char *const *path = paths; *path; path++)
        if (!g_file_test(*path, G_FILE_TEST_EXISTS))
            return source_set_read(*path, error);
    g_autoptr(SourceSet) set = source_set_new(true);
    for (char **wanted = exercise->submit; *wanted; wanted++) {
        const Offer *offer = choose(exercise, &offers, *wanted, error);
        if (offer && offer->was_named && g_str_has_suffix(offer->name, ".ipynb") &&
            !g_str_has_suffix(*wanted, ".ipynb")) {
            g_autofree char *name = g_filename_display_name(offer->name);
            g_set_error(error, SOURCE_ERROR, SOURCE_UNSUITABLE,
                        "%s is a notebook; give the .cu file that its cell writes, or start the cell with "
                        "%%%%cudagrade %s",
                        name, exercise->id);
            return NULL;
        }
        if (offer && !exercise->is_declared)
            return source_set_read(offer->origin, error);
        if (!offer || !source_set_add_from(set, *wanted, offer->origin, error))
            return NULL;
    }
    g_auto(GStrv) include_folders = user_flags_include_folders(exercise->flags);
    if (!add_staff_files(set, exercise, error) || !source_set_follow_includes(set, include_folders, error))
        return NULL;
    name_as_student_did(set, offers.base);
    return g_steal_pointer(&set);
}
