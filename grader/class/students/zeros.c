#include "grader/class/students/zeros.h"

#include <string.h>

#include "grader/text/comparable.h"
#include "grader/text/json_values.h"

static const char *const fields[] = {"username", "student_number", "github_username"};

void zeros_restore(cJSON *identity, const char *spelling) {
    g_autofree char *number = comparable_id(spelling);
    for (size_t i = 0; *spelling == '0' && i < G_N_ELEMENTS(fields); i++) {
        const char *listed = json_text_at(identity, fields[i]);
        g_autofree char *listed_number = comparable_id(listed);
        if (strcmp(listed_number, number) == 0 && strlen(listed) < strlen(spelling))
            identity_set(identity, fields[i], spelling);
    }
}

/* 0 unless it is a number. */
static size_t digits_in(const char *id) {
    size_t digits = strspn(id, "0123456789");
    return id[digits] ? 0 : digits;
}

/* 0 if the download does not show it. */
static size_t true_length(const GPtrArray *students, const char *field) {
    size_t length = 0;
    bool has_lost_zeros = false;
    for (guint i = 0; i < students->len; i++) {
        const Student *student = students->pdata[i];
        const char *listed = student->person ? json_text_at(student->person->identity, field) : "";
        size_t digits = digits_in(json_text_at(student->identity, field));
        if (*listed == '0')
            return 0;
        if (!*listed || digits == 0 || student->attempts->len == 0)
            continue;
        if (length > 0 && length != digits)
            return 0;
        length = digits;
        has_lost_zeros |= digits > strlen(listed);
    }
    return has_lost_zeros ? length : 0;
}

void zeros_restore_for_absent(const GPtrArray *students) {
    for (size_t i = 0; i < G_N_ELEMENTS(fields); i++) {
        size_t length = true_length(students, fields[i]);
        for (guint j = 0; j < students->len; j++) {
            Student *student = students->pdata[j];
            const char *id = json_text_at(student->identity, fields[i]);
            if (student->attempts->len > 0 || digits_in(id) == 0 || digits_in(id) >= length)
                continue;
            g_autofree char *zeros = g_strnfill(length - strlen(id), '0'),
                            *whole = g_strconcat(zeros, id, NULL);
            identity_set(student->identity, fields[i], whole);
            student->padded_id = json_text_at(student->identity, fields[i]);
        }
    }
}
