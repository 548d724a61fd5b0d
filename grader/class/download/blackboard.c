#include "grader/class/download/blackboard.h"

#include <string.h>

#include "grader/class/download/cuda_text.h"
#include "grader/class/download/match.h"
#include "grader/text/comparable.h"
#include "grader/text/json_values.h"

#define LINE_END " *(?=[\r\n]|\\z)"

/* Name: Ada Okafor (aokafor). The label is translated. A group has no username, but its name may end in
 * brackets, and then so does the id in its files' names. */
static void read_name(Attempt *attempt, const char *receipt) {
    g_autoptr(GRegex) line =
        g_regex_new("\\A[^:\r\n]*: *(?<name>[^\r\n]*?)(?: \\((?<username>[^()\r\n]+)\\))?" LINE_END,
                    G_REGEX_RAW, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    if (!g_regex_match(line, receipt, 0, &match))
        return;
    g_autofree char *name = match_group(match, "name"), *username = match_group(match, "username");
    if (username && g_str_has_suffix(attempt->id, ")"))
        return;
    identity_set(attempt->people->child, "name", name);
    identity_set(attempt->people->child, "username", username);
}

/* Original filename: my kernel.cu, and then Filename: what it is called in the download. */
static void restore_file_names(Attempt *attempt, const char *receipt) {
    g_autoptr(GRegex) pair = g_regex_new(
        "Original filename: *(?<original>[^\r\n/]+?) *\\R\\s*Filename: *(?<stored>[^\r\n]+?)" LINE_END,
        G_REGEX_RAW, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    for (g_regex_match(pair, receipt, 0, &match); g_match_info_matches(match);
         g_match_info_next(match, NULL)) {
        g_autofree char *original = match_group(match, "original"), *stored = match_group(match, "stored");
        for (guint i = 0; i < attempt->files->len; i++) {
            File *file = attempt->files->pdata[i];
            if (strcmp(file->path, stored) == 0 && file->kind != ITEM_ARCHIVE) {
                g_free(file->own_path);
                file->own_path = g_strdup(original);
            }
        }
    }
}

/* The length of "<assignment>_": as a receipt shows it, or else all that the names share. */
static size_t assignment_length(const GPtrArray *attempts) {
    const char *first = ((Attempt *)attempts->pdata[0])->id;
    size_t shared = strlen(first);
    for (guint i = 0; i < attempts->len; i++) {
        const Attempt *attempt = attempts->pdata[i];
        const char *username = json_text_at(attempt->people->child, "username");
        if (*username && g_str_has_suffix(attempt->id, username))
            shared = MIN(shared, strlen(attempt->id) - strlen(username));
        while (strncmp(first, attempt->id, shared) != 0)
            shared--;
    }
    while (shared > 0 && first[shared - 1] != '_')
        shared--;
    return shared;
}

/* Usernames may start alike, as m_lim and m_roy do, and a download may hold only one. So the assignment's
 * name is cut shorter if that leaves as many usernames that are on the roster. */
static size_t fit_to_roster(const GPtrArray *attempts, size_t longest, GHashTable *listed) {
    const char *first = ((Attempt *)attempts->pdata[0])->id;
    size_t best = longest;
    unsigned most = 1;
    for (size_t length = longest; length > 0; length--) {
        unsigned count = 0;
        for (guint i = 0; first[length - 1] == '_' && i < attempts->len; i++) {
            g_autofree char *username = comparable_id(((Attempt *)attempts->pdata[i])->id + length);
            count += g_hash_table_contains(listed, username);
        }
        if (count >= most) {
            most = count;
            best = length;
        }
    }
    return best;
}

void blackboard_read_receipts(GPtrArray *attempts, GHashTable *listed) {
    for (guint i = 0; i < attempts->len; i++) {
        Attempt *attempt = attempts->pdata[i];
        cJSON_DeleteItemFromObject(attempt->people->child, "name");
        if (!attempt->receipt)
            continue;
        g_autofree char *receipt = file_text(&(File){.item = attempt->receipt, .path = attempt->path});
        read_name(attempt, receipt);
        restore_file_names(attempt, receipt);
        attempt->has_pasted_kernel = cuda_text_has_kernel(receipt);
    }
    size_t skipped = fit_to_roster(attempts, assignment_length(attempts), listed);
    for (guint i = 0; i < attempts->len; i++) {
        const Attempt *attempt = attempts->pdata[i];
        cJSON *person = attempt->people->child;
        if (!cJSON_HasObjectItem(person, "username"))
            identity_set(person, "username", attempt->id + skipped);
        identity_set(person, "key", json_text_at(person, "username"));
        if (!cJSON_HasObjectItem(person, "name"))
            identity_set(person, "name", json_text_at(person, "key"));
    }
}
