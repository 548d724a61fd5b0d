#include "grader/serve/catalogue.h"

#include "grader/course/handout.h"
#include "grader/text/json_values.h"
#include "grader/text/text_file.h"

/* The staff's files are only there to be read, and a course's library or data may be large. */
enum { MAX_STAFF_FILES = 20, MAX_STAFF_FILE_BYTES = 128 << 10 };

static void add_document(cJSON *object, const char *key, const char *folder, const char *name) {
    g_autofree char *path = folder ? g_strdup_printf("%s/%s.md", folder, name) : NULL;
    g_autofree char *text = path ? text_file_read(path, NULL) : NULL;
    json_add_text(object, key, text ? text : "");
}

static bool is_readable_text(const SourceFile *file) {
    gsize size = g_bytes_get_size(file->bytes);
    return size <= MAX_STAFF_FILE_BYTES && g_utf8_validate_len(source_text(file), size, NULL);
}

static void add_handout(cJSON *object, const SourceSet *handout) {
    cJSON *starter = cJSON_AddArrayToObject(object, "starter"),
          *support = cJSON_AddArrayToObject(object, "support");
    for (guint i = 0; i < handout->files->len; i++) {
        const SourceFile *file = source_set_at(handout, i);
        if (file->is_staffs && (!is_readable_text(file) || cJSON_GetArraySize(support) == MAX_STAFF_FILES))
            continue;
        cJSON *shown = json_append_object(file->is_staffs ? support : starter);
        json_add_text(shown, "name", file->path);
        json_add_text(shown, "text", source_text(file));
    }
}

cJSON *catalogue_of(const Course *course, GError **error) {
    g_autoptr(cJSON) catalogue = cJSON_CreateArray();
    for (const Exercise *exercise = course->exercises; exercise < course->exercises + course->exercise_count;
         exercise++) {
        g_autoptr(SourceSet) handout = handout_read(exercise, error);
        if (!handout)
            return NULL;
        cJSON *object = json_append_object(catalogue);
        json_add_text(object, "id", exercise->id);
        json_add_text(object, "title", exercise->title);
        json_add_number_if(object, "week", exercise->week > 0, exercise->week);
        cJSON_AddNumberToObject(object, "max_score", exercise_max_score(exercise));
        json_set(object, "submit",
                 cJSON_CreateStringArray((const char *const *)exercise->submit,
                                         (int)g_strv_length(exercise->submit)));
        g_autofree char *parent = g_path_get_dirname(exercise->folder);
        add_document(object, "task", exercise->folder, "README");
        add_document(object, "rules", exercise->is_built_in ? parent : NULL, "README");
        add_handout(object, handout);
    }
    return g_steal_pointer(&catalogue);
}

cJSON *catalogue_of_findings(const char *folder) {
    cJSON *pages = cJSON_CreateObject();
    for (const char *const *id = finding_id_names; *id; id++)
        add_document(pages, *id, folder, *id);
    return pages;
}
