#include "harness/ptx/source_types.h"

#include <inttypes.h>

#include "harness/ptx/dwarf.h"

enum { ENCODING_BOOLEAN = 2, ENCODING_FLOAT = 4, ENCODING_SIGNED, ENCODING_SIGNED_CHAR };
enum { ENCODING_UNSIGNED = 7, ENCODING_UNSIGNED_CHAR };
enum { MOST_MEMBERS = 1 << 10 };

/* How far the search has come. */
typedef struct {
    const Dwarf *dwarf;
    uint64_t type;
    int64_t offset;
    GString *path;
} Descent;

static bool take_index(Descent *descent, uint64_t stride_bytes) {
    if (stride_bytes == 0 || stride_bytes > MAX_TYPE_BYTES)
        return false;
    const int64_t stride = (int64_t)stride_bytes, rest = descent->offset % stride;
    if (descent->path)
        g_string_append_printf(descent->path, "[%" PRId64 "]", descent->offset / stride - (rest < 0));
    descent->offset = rest < 0 ? rest + stride : rest;
    return true;
}

static bool enter_array(Descent *descent, const Entry *array, Bytes children) {
    uint64_t counts[MAX_DIMENSIONS];
    int dimensions = 0;
    for (Entry range; (range = dwarf_read_entry(descent->dwarf, &children)).tag == TAG_SUBRANGE;) {
        if (dimensions == MAX_DIMENSIONS)
            return false;
        counts[dimensions++] = MIN(range.count, MAX_TYPE_BYTES);
    }
    descent->type = array->type;
    for (int i = 0; i < dimensions; i++) {
        uint64_t stride_bytes = dwarf_type_bytes(descent->dwarf, array->type);
        for (int j = i + 1; j < dimensions && stride_bytes <= MAX_TYPE_BYTES; j++)
            stride_bytes *= counts[j];
        if (!take_index(descent, stride_bytes))
            return false;
    }
    return dimensions > 0;
}

static bool enter_member(Descent *descent, Bytes children) {
    for (int depth = 1, left = MOST_MEMBERS; depth > 0 && left > 0; left--) {
        const Entry member = dwarf_read_entry(descent->dwarf, &children);
        uint64_t start = 0;
        const bool is_field = depth == 1 && member.bit_size == 0 && dwarf_read_member_offset(&member, &start);
        const uint64_t inside = (uint64_t)descent->offset - start;
        if (is_field && inside < dwarf_type_bytes(descent->dwarf, member.type)) {
            if (descent->path && dwarf_member_name(&member))
                g_string_append_printf(descent->path, ".%s", member.name);
            descent->type = member.type;
            descent->offset = (int64_t)inside;
            return true;
        }
        depth += member.tag == 0 ? -1 : member.has_children;
    }
    return false;
}

static Scalar scalar_of(const Dwarf *dwarf, const Entry *entry) {
    static const ScalarKind kinds[] = {
        [ENCODING_BOOLEAN] = SCALAR_UNSIGNED,  [ENCODING_FLOAT] = SCALAR_FLOAT,
        [ENCODING_SIGNED] = SCALAR_SIGNED,     [ENCODING_SIGNED_CHAR] = SCALAR_SIGNED,
        [ENCODING_UNSIGNED] = SCALAR_UNSIGNED, [ENCODING_UNSIGNED_CHAR] = SCALAR_UNSIGNED};
    if (entry->tag == TAG_POINTER)
        return (Scalar){SCALAR_POINTER, POINTER_BYTES, {dwarf, entry->type}};
    const uint64_t size = entry->size_bytes;
    ScalarKind kind = SCALAR_UNKNOWN;
    if (entry->tag == TAG_BASE && entry->encoding < G_N_ELEMENTS(kinds))
        kind = kinds[entry->encoding];
    else if (entry->tag == TAG_ENUMERATION && size >= sizeof(int))
        kind = SCALAR_SIGNED;
    const bool fits = size == 4 || size == 8 || ((size == 1 || size == 2) && kind != SCALAR_FLOAT);
    return fits ? (Scalar){.kind = kind, .size_bytes = (uint32_t)size} : (Scalar){0};
}

static Scalar descend(Descent descent) {
    for (int depth = 0; depth < MAX_TYPE_DEPTH; depth++) {
        Bytes children;
        const Entry entry = dwarf_plain_type(descent.dwarf, descent.type, &children);
        if (!entry.has_children || entry.tag == TAG_ENUMERATION)
            return descent.offset == 0 ? scalar_of(descent.dwarf, &entry) : (Scalar){0};
        if (!(entry.tag == TAG_ARRAY ? enter_array(&descent, &entry, children)
                                     : enter_member(&descent, children)))
            break;
    }
    return (Scalar){0};
}

Scalar source_type_scalar_at(PtxSourceType type, int64_t offset, GString *path) {
    return type.dwarf ? descend((Descent){type.dwarf, type.entry, offset, path}) : (Scalar){0};
}

Scalar source_type_scalar_among(PtxSourceType element, int64_t offset, GString *path) {
    Descent descent = {element.dwarf, element.entry, offset, path};
    return element.dwarf && take_index(&descent, dwarf_type_bytes(element.dwarf, element.entry))
               ? descend(descent)
               : (Scalar){0};
}
