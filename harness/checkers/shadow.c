#include "harness/checkers/shadow.h"

typedef struct {
    uint64_t address;
    uint32_t slot;
    ShadowPage *pages;
} PlaceShadow;

enum { RECENT_PLACES = 16 };

struct Shadow {
    GHashTable *places; /* a set of PlaceShadow */
    const PlaceShadow *recent[RECENT_PLACES];
    GPtrArray *used_pages; /* so that freeing need not visit the others */
};

static guint place_hash(const void *key) {
    const PlaceShadow *place = key;
    return (guint)((place->address + place->slot) * 0x9E3779B97F4A7C15ULL >> 40);
}

static gboolean place_equal(const void *first, const void *second) {
    const PlaceShadow *a = first, *b = second;
    return a->address == b->address && a->slot == b->slot;
}

static void place_free(void *data) {
    PlaceShadow *place = data;
    g_free(place->pages);
    g_free(place);
}

static void page_clear(void *data) {
    ShadowPage *page = data;
    for (int role = 0; role < STAMP_ROLES; role++)
        g_free(page->stamps[role]);
}

Shadow *shadow_new(void) {
    Shadow *shadow = g_new0(Shadow, 1);
    shadow->places = g_hash_table_new_full(place_hash, place_equal, place_free, NULL);
    shadow->used_pages = g_ptr_array_new_with_free_func(page_clear);
    return shadow;
}

void shadow_free(Shadow *shadow) {
    if (!shadow)
        return;
    g_ptr_array_unref(shadow->used_pages);
    g_hash_table_unref(shadow->places);
    g_free(shadow);
}

ShadowPage *shadow_pages(Shadow *shadow, const Access *access) {
    PlaceShadow key = {access->place.address, access->place.kind == PLACE_GLOBAL ? 0 : access->warp.slot,
                       NULL};
    const PlaceShadow **recent = &shadow->recent[place_hash(&key) % RECENT_PLACES];
    if (!*recent || !place_equal(*recent, &key))
        *recent = g_hash_table_lookup(shadow->places, &key);
    if (!*recent) {
        key.pages = g_new0(ShadowPage, access->place.size_bytes / SHADOW_PAGE_BYTES + 1);
        PlaceShadow *place = g_memdup2(&key, sizeof key);
        g_hash_table_add(shadow->places, place);
        *recent = place;
    }
    return (*recent)->pages;
}

static size_t granule_count(const ShadowPage *page) {
    return ((page->size_bytes - 1U) >> page->granule_shift) + 1;
}

Stamp *shadow_page_add_stamps(ShadowPage *page, StampRole role) {
    const size_t count = granule_count(page);
    page->stamps[role] = g_new0(Stamp, page->form == FORM_SINGLE ? 1
                                       : page->form == FORM_ROWS ? (count + WARP_SIZE - 1) / WARP_SIZE
                                                                 : count);
    return page->stamps[role];
}

static Stamp stamp_of_granule(const ShadowPage *page, StampRole role, size_t granule) {
    const Stamp *stamps = page->stamps[role];
    if (page->form == FORM_SINGLE)
        return granule == page->single_granule ? stamps[0] : 0;
    if (page->form == FORM_FULL)
        return stamps[granule];
    return stamps[granule / WARP_SIZE] ? stamp_of_lane(stamps[granule / WARP_SIZE], granule % WARP_SIZE) : 0;
}

static void make_full(ShadowPage *page, uint8_t granule_shift) {
    ShadowPage old = *page;
    page->form = FORM_FULL;
    page->granule_shift = granule_shift;
    const size_t count = granule_count(page);
    for (StampRole role = 0; role < STAMP_ROLES; role++) {
        if (!old.stamps[role])
            continue;
        Stamp *stamps = shadow_page_add_stamps(page, role);
        for (size_t i = 0; i < count; i++)
            stamps[i] = stamp_of_granule(&old, role, i >> (old.granule_shift - granule_shift));
    }
    page_clear(&old);
}

void shadow_page_fit(Shadow *shadow, ShadowPage *page, const Access *access, uint64_t offset,
                     PageForm wanted) {
    const uint8_t shift = (uint8_t)__builtin_ctz(access->size_bytes);
    const uint16_t granule = (uint16_t)(offset % SHADOW_PAGE_BYTES >> shift);
    if (page->form == FORM_UNUSED) {
        uint64_t rest = access->place.size_bytes - (offset - offset % SHADOW_PAGE_BYTES);
        *page = (ShadowPage){.size_bytes = (uint16_t)MIN(rest, SHADOW_PAGE_BYTES),
                             .single_granule = granule,
                             .granule_shift = shift,
                             .form = (uint8_t)wanted};
        g_ptr_array_add(shadow->used_pages, page);
    }
    const bool fits = page->form == FORM_FULL ? shift >= page->granule_shift
                                              : page->form == wanted && shift == page->granule_shift &&
                                                    (wanted == FORM_ROWS || granule == page->single_granule);
    if (!fits)
        make_full(page, MIN(shift, page->granule_shift));
}
