#include "harness/ptx/dwarf.h"

#include <string.h>

enum { MAX_ATTRIBUTES = 32, MAX_STRING_LENGTH = 1 << 14, UNIT_HEADER_BYTES = 11 };

enum { AT_LOCATION = 0x02, AT_NAME = 0x03, AT_BYTE_SIZE = 0x0B, AT_ORIGIN = 0x31, AT_COUNT = 0x37 };
enum { AT_MEMBER_LOCATION = 0x38, AT_FILE = 0x3A, AT_LINE = 0x3B, AT_TYPE = 0x49, AT_MANGLED_NAME = 0x2007 };
enum { AT_BIT_SIZE = 0x0D, AT_LOW_PC = 0x11, AT_HIGH_PC, AT_CONSTANT = 0x1C, AT_ENCODING = 0x3E };
enum { FORM_ADDR = 1, FORM_BLOCK2 = 3, FORM_BLOCK4, FORM_DATA2, FORM_DATA4, FORM_DATA8, FORM_STRING };
enum { FORM_BLOCK = 9, FORM_BLOCK1, FORM_DATA1, FORM_FLAG, FORM_SDATA, FORM_STRP, FORM_UDATA };
enum { FORM_REF_ADDR = 16, FORM_REF4 = 19, FORM_FLAG_PRESENT = 25 };

struct Dwarf {
    GByteArray *entries, *abbreviations;
    GHashTable *places; /* an abbreviation's code, to its place in that section */
};

static Bytes bytes_from(const GByteArray *section, uint64_t offset) {
    return (Bytes){section->data + MIN(offset, section->len), section->data + section->len, false};
}

Bytes dwarf_read_block(Bytes *bytes, uint64_t length) {
    bytes->has_failed |= length > (uint64_t)(bytes->end - bytes->next);
    Bytes block = {bytes->next, bytes->next + (bytes->has_failed ? 0 : length), false};
    bytes->next = block.end;
    return block;
}

uint64_t dwarf_read_fixed(Bytes *bytes, unsigned size_bytes) {
    Bytes block = dwarf_read_block(bytes, size_bytes);
    uint64_t value = 0;
    if (block.next < block.end)
        memcpy(&value, block.next, size_bytes);
    return value;
}

uint64_t dwarf_read_leb128(Bytes *bytes) {
    uint64_t value = 0;
    for (unsigned shift = 0; shift < 64; shift += 7) {
        uint64_t byte = dwarf_read_fixed(bytes, 1);
        value |= (byte & 0x7F) << shift;
        if (byte < 0x80)
            break;
    }
    return value;
}

static uint64_t read_signed_leb128(Bytes *bytes) {
    const uint8_t *start = bytes->next;
    const uint64_t value = dwarf_read_leb128(bytes), bits = 7 * (uint64_t)(bytes->next - start);
    return bits > 0 && bits < 64 && value >> (bits - 1) ? value | UINT64_MAX << bits : value;
}

/* location := OPERATOR_ADDRESS ADDRESS [OPERATOR_PLUS OFFSET] */
bool dwarf_read_address(Bytes location, uint64_t *symbol, uint64_t *offset) {
    if (!location.next || dwarf_read_fixed(&location, 1) != OPERATOR_ADDRESS)
        return false;
    *symbol = dwarf_read_fixed(&location, 8);
    *offset = 0;
    if (location.next < location.end && *location.next == OPERATOR_PLUS) {
        location.next++;
        *offset = dwarf_read_leb128(&location);
    }
    return !location.has_failed && location.next == location.end;
}

/* member-location := OPERATOR_PLUS OFFSET */
bool dwarf_read_member_offset(const Entry *member, uint64_t *offset) {
    Bytes location = member->location;
    if ((member->tag != TAG_MEMBER && member->tag != TAG_BASE_CLASS) || !location.next ||
        dwarf_read_fixed(&location, 1) != OPERATOR_PLUS)
        return false;
    *offset = dwarf_read_leb128(&location);
    return true;
}

const char *dwarf_member_name(const Entry *member) {
    return member->name && !g_str_has_prefix(member->name, "__b_") ? member->name : NULL;
}

/* A string or a block goes in *block. */
static uint64_t read_form(Bytes *bytes, uint64_t form, Bytes *block) {
    static const uint8_t fixed_bytes[] = {
        [FORM_ADDR] = 8,  [FORM_BLOCK2] = 2, [FORM_BLOCK4] = 4,   [FORM_DATA2] = 2,
        [FORM_DATA4] = 4, [FORM_DATA8] = 8,  [FORM_BLOCK1] = 1,   [FORM_DATA1] = 1,
        [FORM_FLAG] = 1,  [FORM_STRP] = 4,   [FORM_REF_ADDR] = 4, [FORM_REF4] = 4,
    };
    uint64_t value = 0;
    if (form < G_N_ELEMENTS(fixed_bytes) && fixed_bytes[form])
        value = dwarf_read_fixed(bytes, fixed_bytes[form]);
    else if (form == FORM_SDATA)
        value = read_signed_leb128(bytes);
    else if (form == FORM_BLOCK || form == FORM_UDATA)
        value = dwarf_read_leb128(bytes);
    else if (form == FORM_STRING)
        value = strnlen((const char *)bytes->next, MIN(bytes->end - bytes->next, MAX_STRING_LENGTH)) + 1;
    else
        bytes->has_failed |= form != FORM_FLAG_PRESENT;
    if (form == FORM_BLOCK2 || form == FORM_BLOCK4 || (form >= FORM_STRING && form <= FORM_BLOCK1))
        *block = dwarf_read_block(bytes, value);
    return value;
}

/* entry := CODE value*, as the code's abbreviation says: TAG HAS_CHILDREN (ATTRIBUTE FORM)* 0 0 */
Entry dwarf_read_entry(const Dwarf *dwarf, Bytes *bytes) {
    uint64_t code = dwarf_read_leb128(bytes);
    size_t offset = GPOINTER_TO_SIZE(g_hash_table_lookup(dwarf->places, GSIZE_TO_POINTER(code)));
    if (offset == 0) {
        bytes->has_failed |= code != 0;
        return (Entry){0};
    }
    Bytes abbreviation = bytes_from(dwarf->abbreviations, offset);
    Entry entry = {.tag = dwarf_read_leb128(&abbreviation)};
    entry.has_children = dwarf_read_fixed(&abbreviation, 1);
    uint64_t *const numbers[] = {[AT_BYTE_SIZE] = &entry.size_bytes,
                                 [AT_ORIGIN] = &entry.origin,
                                 [AT_LOCATION] = &entry.location_list,
                                 [AT_BIT_SIZE] = &entry.bit_size,
                                 [AT_LOW_PC] = &entry.low_pc,
                                 [AT_HIGH_PC] = &entry.high_pc,
                                 [AT_CONSTANT] = &entry.constant,
                                 [AT_ENCODING] = &entry.encoding,
                                 [AT_COUNT] = &entry.count,
                                 [AT_FILE] = &entry.file,
                                 [AT_LINE] = &entry.line,
                                 [AT_TYPE] = &entry.type};
    for (int count = 0; count < MAX_ATTRIBUTES && !bytes->has_failed; count++) {
        uint64_t attribute = dwarf_read_leb128(&abbreviation), form = dwarf_read_leb128(&abbreviation);
        if (attribute == 0)
            return entry;
        Bytes block = {0};
        uint64_t value = read_form(bytes, form, &block);
        const bool is_text = form == FORM_STRING && block.next < block.end && !block.end[-1] &&
                             g_utf8_validate((const char *)block.next, -1, NULL);
        entry.has_location_list |= attribute == AT_LOCATION && !block.next;
        entry.has_constant |= attribute == AT_CONSTANT && (form == FORM_SDATA || form == FORM_UDATA);
        if ((attribute == AT_LOCATION && block.next) || attribute == AT_MEMBER_LOCATION)
            entry.location = block;
        else if ((attribute == AT_NAME || attribute == AT_MANGLED_NAME) && is_text)
            *(attribute == AT_NAME ? &entry.name : &entry.mangled_name) = (const char *)block.next;
        else if (attribute < G_N_ELEMENTS(numbers) && numbers[attribute] && !block.next)
            *numbers[attribute] = value;
    }
    bytes->has_failed = true;
    return (Entry){0};
}

uint64_t dwarf_read_element_count(const Dwarf *dwarf, Bytes *children) {
    uint64_t count = 1;
    for (int dimension = 0; dimension < MAX_DIMENSIONS; dimension++) {
        Entry range = dwarf_read_entry(dwarf, children);
        if (range.tag != TAG_SUBRANGE)
            return dimension > 0 ? count : 0;
        count *= MIN(range.count, MAX_TYPE_BYTES);
        if (count > MAX_TYPE_BYTES)
            break;
    }
    return 0;
}

Entry dwarf_plain_type(const Dwarf *dwarf, uint64_t type, Bytes *children) {
    for (int depth = 0; depth < MAX_TYPE_DEPTH && type != 0; depth++) {
        *children = dwarf_entry_at(dwarf, type);
        const Entry entry = dwarf_read_entry(dwarf, children);
        if (entry.tag != TAG_TYPEDEF && entry.tag != TAG_CONST && entry.tag != TAG_VOLATILE &&
            entry.tag != TAG_RESTRICT)
            return entry;
        type = entry.type;
    }
    return (Entry){0};
}

uint64_t dwarf_type_bytes(const Dwarf *dwarf, uint64_t type) {
    uint64_t count = 1;
    for (int depth = 0; depth < MAX_TYPE_DEPTH && count <= MAX_TYPE_BYTES; depth++) {
        Bytes children;
        const Entry entry = dwarf_plain_type(dwarf, type, &children);
        if (entry.tag == TAG_POINTER || entry.tag == TAG_REFERENCE)
            return count * POINTER_BYTES;
        if (entry.tag != TAG_ARRAY)
            return count * MIN(entry.size_bytes, MAX_TYPE_BYTES);
        count *= dwarf_read_element_count(dwarf, &children);
        type = entry.type;
    }
    return 0;
}

static void index_abbreviations(Dwarf *dwarf) {
    const GByteArray *section = dwarf->abbreviations;
    Bytes bytes = bytes_from(section, 0);
    for (uint64_t code; (code = dwarf_read_leb128(&bytes));) {
        g_hash_table_insert(dwarf->places, GSIZE_TO_POINTER(code),
                            GSIZE_TO_POINTER(bytes.next - section->data));
        dwarf_read_leb128(&bytes);
        dwarf_read_fixed(&bytes, 1);
        for (uint64_t attribute = 1; attribute != 0; dwarf_read_leb128(&bytes))
            attribute = dwarf_read_leb128(&bytes);
    }
}

static GByteArray *copy_of(const GByteArray *section) {
    return g_byte_array_append(g_byte_array_new(), section->data, section->len);
}

Dwarf *dwarf_new(const GByteArray *entries, const GByteArray *abbreviations) {
    Dwarf *dwarf = g_new(Dwarf, 1);
    *dwarf = (Dwarf){copy_of(entries), copy_of(abbreviations), g_hash_table_new(NULL, NULL)};
    index_abbreviations(dwarf);
    return dwarf;
}

void dwarf_free(void *data) {
    Dwarf *dwarf = data;
    g_byte_array_unref(dwarf->entries);
    g_byte_array_unref(dwarf->abbreviations);
    g_hash_table_unref(dwarf->places);
    g_free(dwarf);
}

Bytes dwarf_entry_at(const Dwarf *dwarf, uint64_t offset) {
    return bytes_from(dwarf->entries, offset);
}

Bytes dwarf_first_entry(const Dwarf *dwarf) {
    return bytes_from(dwarf->entries, UNIT_HEADER_BYTES);
}
