#include "grader/class/students/offers.h"

#include <string.h>

#include "grader/class/students/starters.h"

GArray *offers_new(void) {
    return g_array_new(FALSE, FALSE, sizeof(Offer));
}

bool offer_is_in_staffs_folder(const File *file) {
    return g_regex_match_simple("(?:^|/)(?:starter|reference)/", file->own_path, G_REGEX_RAW, 0);
}

/* A student who has done nothing must not be graded on an example that came with the course's repository. */
static bool may_replace_starter(const Question *question, const Offer *offer) {
    return !offer->is_starter && !offer->is_doubtful && !offer_is_in_staffs_folder(offer->file) &&
           !starters_have_other_file_named(question, offer->file) &&
           !g_regex_match_simple("(?:^|/)(?:example|sample|demo|test)s?/", offer->file->own_path,
                                 G_REGEX_RAW | G_REGEX_CASELESS, 0);
}

static bool share_a_notebook(const File *one, const File *other) {
    const Item *a = one->item, *b = other->item;
    return a->within == b->within && strncmp(a->path, b->path, a->within) == 0;
}

/* Then the untouched file may be the work after all, by way of what it includes. */
static bool has_edited_rest_of_starter(const Question *question, const Attempt *attempt) {
    for (guint i = 0; i < attempt->files->len; i++) {
        const File *file = attempt->files->pdata[i];
        if ((file->kind == ITEM_SOURCE || file->kind == ITEM_TEXT) &&
            starters_have_other_file_named(question, file) && !starters_hold(question, file))
            return true;
    }
    return false;
}

/* Returns whether there is something to take a starter's place. A notebook that came with the starter in one
 * cell may have come with an example in the next. */
static bool mark_starters(const Question *question, GArray *offers) {
    const File *starter_cell = NULL;
    bool has_starter = false;
    for (guint i = 0; offers->len > 1 && i < offers->len; i++) {
        Offer *offer = &g_array_index(offers, Offer, i);
        offer->is_starter = starters_hold(question, offer->file);
        has_starter |= offer->is_starter;
        if (offer->is_starter && offer->file->form == FORM_CELL)
            starter_cell = offer->file;
        if (offer->is_starter && !offer->file->excuse)
            offer->file->excuse =
                g_strconcat("it is the untouched starter of ", question->exercise->id, NULL);
    }
    for (guint i = 0; has_starter && i < offers->len; i++) {
        const Offer *offer = &g_array_index(offers, Offer, i);
        if (may_replace_starter(question, offer) &&
            !(starter_cell && share_a_notebook(starter_cell, offer->file)))
            return !has_edited_rest_of_starter(question, offer->attempt);
    }
    return false;
}

static int compare_offers(const Offer *a, const Offer *b) {
    int differences[] = {(b->file->form == FORM_DRAFT) - (a->file->form == FORM_DRAFT),
                         (b->file->form == FORM_MISNAMED) - (a->file->form == FORM_MISNAMED),
                         a->is_named - b->is_named,
                         (b->file->form == FORM_CELL) - (a->file->form == FORM_CELL),
                         a->fit - b->fit,
                         b->is_starter - a->is_starter};
    for (size_t i = 0; i < G_N_ELEMENTS(differences); i++)
        if (differences[i] != 0)
            return differences[i];
    return 0;
}

/* Two copies of a source may each lie beside headers of their own, so any other code leaves the doubt. */
static bool holds_only_copies_of(const Question *question, const Offer *offer) {
    for (guint i = 0; i < offer->attempt->files->len; i++) {
        const File *file = offer->attempt->files->pdata[i];
        if (file_is_code(file) && !starters_compare_equal(file, offer->file) &&
            !starters_hold(question, file))
            return false;
    }
    return true;
}

const Offer *offers_best(const Question *question, GArray *offers, GPtrArray *best) {
    bool has_replacement = mark_starters(question, offers), are_copies = true;
    const Offer *first = NULL;
    for (guint i = 0; i < offers->len; i++) {
        const Offer *offer = &g_array_index(offers, Offer, i);
        if (offer->is_starter && has_replacement)
            continue;
        int order = first ? compare_offers(offer, first) : 1;
        if (order > 0) {
            first = offer;
            g_ptr_array_set_size(best, 0);
        }
        /* One copy of the starter is as good as another. */
        if (order > 0 || (order == 0 && !offer->is_starter)) {
            g_ptr_array_add(best, offer->file);
            are_copies = order > 0 || (are_copies && offer->attempt == first->attempt &&
                                       starters_compare_equal(offer->file, first->file));
        }
    }
    if (first && best->len > 1 && are_copies && holds_only_copies_of(question, first))
        g_ptr_array_set_size(best, 1);
    return first;
}
