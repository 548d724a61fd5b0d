/* Lists the pointers within a value, by the type that the source gives it. */
#include <string.h>

#include "harness/ptx/dwarf.h"

enum { MOST_ENTRIES_READ = 1 << 14 };

/* A part of the value that is still to be looked into is kept as a PtxPointer whose target is its own type.
 */
typedef struct {
    const Dwarf *dwarf;
    GArray *parts;
    int entries_left;
} Listing;

static void pointer_clear(void *pointer) {
    g_free(((PtxPointer *)pointer)->path);
}

static GArray *pointers_new(void) {
    GArray *pointers = g_array_new(FALSE, FALSE, sizeof(PtxPointer));
    g_array_set_clear_func(pointers, pointer_clear);
    return pointers;
}

static void add_part(Listing *listing, char *path, uint64_t offset, uint64_t type) {
    enum { LONGEST_PATH = 200 };
    const PtxPointer part = {.path = path, .offset = offset, .target = {listing->dwarf, type}};
    if (strlen(path) <= LONGEST_PATH)
        g_array_append_val(listing->parts, part);
    else
        g_free(path);
}

static bool may_hold_pointers(const Dwarf *dwarf, uint64_t type) {
    const Entry entry = dwarf_plain_type(dwarf, type, &(Bytes){0});
    return entry.tag == TAG_POINTER || entry.has_children;
}

/* An array of several dimensions is counted as one of a single dimension. */
static void add_elements(Listing *listing, PtxPointer array, const Entry *entry, Bytes children) {
    enum { MOST_ELEMENTS = 256 };
    const uint64_t count = dwarf_read_element_count(listing->dwarf, &children);
    const uint64_t size_bytes =
        may_hold_pointers(listing->dwarf, entry->type) ? dwarf_type_bytes(listing->dwarf, entry->type) : 0;
    for (uint64_t i = 0; size_bytes > 0 && i < MIN(count, MOST_ELEMENTS) && listing->entries_left-- > 0; i++)
        add_part(listing, g_strdup_printf("%s[%" G_GUINT64_FORMAT "]", array.path, i),
                 array.offset + i * size_bytes, entry->type);
}

static void add_members(Listing *listing, PtxPointer whole, Bytes children) {
    for (int depth = 1; depth > 0 && listing->entries_left-- > 0;) {
        const Entry entry = dwarf_read_entry(listing->dwarf, &children);
        const char *name = dwarf_member_name(&entry);
        uint64_t offset;
        if (depth == 1 && dwarf_read_member_offset(&entry, &offset))
            add_part(listing, name ? g_strconcat(whole.path, ".", name, NULL) : g_strdup(whole.path),
                     whole.offset + offset, entry.type);
        depth += entry.tag == 0 ? -1 : entry.has_children;
    }
}

GArray *ptx_pointers_in(PtxSourceType type) {
    GArray *pointers = pointers_new();
    Listing listing = {type.dwarf, pointers_new(), MOST_ENTRIES_READ};
    if (type.dwarf)
        add_part(&listing, g_strdup(""), 0, type.entry);
    for (guint i = 0; i < listing.parts->len; i++) {
        const PtxPointer part = g_array_index(listing.parts, PtxPointer, i);
        Bytes children;
        const Entry entry = dwarf_plain_type(type.dwarf, part.target.entry, &children);
        if (entry.tag == TAG_POINTER || entry.tag == TAG_REFERENCE) {
            const PtxPointer pointer = {
                g_strdup(part.path),
                part.offset,
                {type.dwarf, entry.type},
                may_hold_pointers(type.dwarf, entry.type) ? dwarf_type_bytes(type.dwarf, entry.type) : 0};
            g_array_append_val(pointers, pointer);
        } else if (entry.tag == TAG_ARRAY) {
            add_elements(&listing, part, &entry, children);
        } else if ((entry.tag == TAG_STRUCT || entry.tag == TAG_CLASS || entry.tag == TAG_UNION) &&
                   entry.has_children) {
            add_members(&listing, part, children);
        }
    }
    g_array_unref(listing.parts);
    return pointers;
}
