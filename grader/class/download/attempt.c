#include "grader/class/download/attempt.h"

#include <string.h>

#include "grader/class/download/cuda_text.h"
#include "grader/class/download/notebook.h"
#include "grader/text/comparable.h"
#include "grader/text/json_values.h"
#include "harness/build/decoding.h"
#include "harness/build/source.h"

void identity_set(cJSON *identity, const char *field, const char *value) {
    if (!value || !*value)
        return;
    /* Escaped rather than replaced, so that two names in another encoding stay apart. */
    g_autofree char *valid = g_utf8_validate(value, -1, NULL) ? g_strdup(value) : g_strescape(value, NULL);
    json_set(identity, field, cJSON_CreateString(valid));
}

static void file_free(void *data) {
    File *file = data;
    g_free(file->own_path);
    g_free(file->attachment_id);
    g_free(file->excuse);
    g_free(file);
}

GPtrArray *files_new(void) {
    return g_ptr_array_new_with_free_func(file_free);
}

static Form form_of(const Item *item) {
    if (!item_is_notebook(item->path, item->within))
        return FORM_FILE;
    return g_str_has_prefix(item->path + item->within, "/" NOTEBOOK_DRAFTS) ? FORM_DRAFT : FORM_CELL;
}

File *files_add(GPtrArray *files, const Item *item, const char *path, const char *own_path) {
    bool is_junk = !item->problem && item_name_is_junk(basename(own_path));
    File *file = g_new(File, 1);
    *file = (File){.item = item,
                   .kind = is_junk ? ITEM_JUNK : item->kind,
                   .form = form_of(item),
                   .path = path,
                   .own_path = g_strdup(own_path),
                   .is_upload = item->within <= (size_t)(path - item->path)};
    g_ptr_array_add(files, file);
    return file;
}

char *files_listed(const GPtrArray *files) {
    enum { MOST_LISTED = 8 };
    GString *list = g_string_new(NULL);
    for (guint i = 0; i < MIN(files->len, MOST_LISTED); i++)
        g_string_append_printf(list, "%s%s", i ? ", " : "", ((File *)files->pdata[i])->path);
    if (files->len > MOST_LISTED)
        g_string_append_printf(list, " and %u more", files->len - MOST_LISTED);
    return g_string_free(list, FALSE);
}

GError *file_problem(const File *file) {
    return g_error_new(SOURCE_ERROR, file->item->problem->code, "%s %s", file->path,
                       file->item->problem->message);
}

GBytes *file_read(const File *file, GError **error) {
    char *text;
    gsize size;
    g_autoptr(GError) cause = NULL;
    if (file->item->problem)
        g_propagate_error(error, file_problem(file));
    else if (!file->item->stored ||
             (file->kind == ITEM_ARCHIVE && !item_is_notebook(file->path, strlen(file->path))))
        g_set_error(error, SOURCE_ERROR, SOURCE_UNSUITABLE, "%s is included, but is not named like a header",
                    file->path);
    else if (!g_file_get_contents(file->item->stored, &text, &size, &cause))
        g_set_error_literal(error, SOURCE_ERROR, SOURCE_UNREADABLE, cause->message);
    else
        return g_bytes_new_take(text, size);
    return NULL;
}

char *file_text(const File *file) {
    g_autoptr(GBytes) saved = file_read(file, NULL), decoded = saved ? decode_text(saved) : NULL;
    const char *text = decoded ? g_bytes_get_data(decoded, NULL) : NULL;
    return g_strdup(text ? text : "");
}

bool file_is_host_source(const File *file) {
    return file->kind == ITEM_TEXT &&
           g_regex_match_simple("\\.(c|cc|cpp|cxx)\\z", file->own_path, G_REGEX_RAW | G_REGEX_CASELESS, 0);
}

bool file_is_document(const File *file) {
    static const char *const endings[] = {".pdf", ".doc", ".docx", ".odt", ".rtf",
                                          ".md",  ".tex", ".txt",  NULL};
    g_autofree char *ending = item_ending(file->own_path);
    return file->kind != ITEM_SOURCE && g_strv_contains(endings, ending);
}

bool file_is_code(const File *file) {
    return (file->kind == ITEM_SOURCE || file->kind == ITEM_TEXT) && !file_is_document(file);
}

void file_look_for_source(File *file) {
    g_autofree char *ending = item_ending(file->own_path);
    if (!file_is_host_source(file) && (file->kind != ITEM_TEXT || strcmp(ending, ".txt") != 0))
        return;
    g_autofree char *text = file_text(file);
    if (cuda_text_is_source(text)) {
        file->kind = ITEM_SOURCE;
        file->form = FORM_MISNAMED;
    }
}

char *file_source_name(const File *file) {
    const char *name = basename(file->own_path), *dot = strrchr(name, '.');
    return file->form == FORM_MISNAMED && dot ? g_strdup_printf("%.*s.cu", (int)(dot - name), name)
                                              : g_strdup(name);
}

bool file_mentions(const File *file, const char *name) {
    g_autofree char *stem = g_strndup(name, strcspn(name, ".")), *letters = comparable_letters(stem),
                    *own = comparable_letters(basename(file->own_path));
    return *letters && strstr(own, letters);
}

static void attempt_free(void *data) {
    Attempt *attempt = data;
    g_free(attempt->id);
    cJSON_Delete(attempt->people);
    g_free(attempt->time);
    g_ptr_array_unref(attempt->files);
    g_free(attempt);
}

GPtrArray *attempts_new(void) {
    return g_ptr_array_new_with_free_func(attempt_free);
}

const char *attempt_id_field(Layout layout) {
    static const char *const id_fields[LAYOUT_COUNT] = {[LAYOUT_MOODLE] = "moodle_participant_id",
                                                        [LAYOUT_BRIGHTSPACE] = "brightspace_user_id",
                                                        [LAYOUT_CANVAS] = "canvas_user_id"};
    return id_fields[layout];
}

Attempt *attempts_add(GPtrArray *attempts, Layout layout, const DownloadName *name, const char *path) {
    Attempt *attempt = g_new(Attempt, 1);
    *attempt = (Attempt){.id = g_strdup(name->id),
                         .path = path,
                         .people = cJSON_CreateArray(),
                         .time = g_strdup(name->time),
                         .files = files_new()};
    cJSON *person = cJSON_CreateObject();
    identity_set(person, "key", name->id);
    identity_set(person, "name", name->name ? name->name : name->id);
    identity_set(person, "student_number", name->student_number);
    if (attempt_id_field(layout) && !name->id_is_name)
        identity_set(person, name->anonymous ? "canvas_anonymous_id" : attempt_id_field(layout), name->id);
    cJSON_AddItemToArray(attempt->people, person);
    g_ptr_array_add(attempts, attempt);
    return attempt;
}

File *attempt_sealed_file(const Attempt *attempt) {
    for (guint i = 0; i < attempt->files->len; i++) {
        File *file = attempt->files->pdata[i];
        if (file->item->problem && (file->kind == ITEM_ARCHIVE || file->kind == ITEM_FOLDER))
            return file;
    }
    return NULL;
}
