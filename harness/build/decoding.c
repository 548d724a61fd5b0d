/* libmagic names the encoding by rule. Detectors that count letters misread a short file with one accent. */
#include "harness/build/decoding.h"

#include <magic.h>
#include <string.h>

/* iconv's name for libmagic's. As in a browser, ASCII and Latin-1 stand for Windows-1252, which extends them.
 */
static const char *iconv_name(const char *encoding) {
    static const char *const names[][2] = {
        {"us-ascii", "WINDOWS-1252"}, {"iso-8859-1", "WINDOWS-1252"}, {"unknown-8bit", "WINDOWS-1252"},
        {"utf-16le", "UTF-16"},       {"utf-16be", "UTF-16"},         {"utf-32le", "UTF-32"},
        {"utf-32be", "UTF-32"}};
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++)
        if (g_strcmp0(encoding, names[i][0]) == 0)
            return names[i][1];
    return "UTF-8";
}

GBytes *decode_text(GBytes *saved) {
    gsize size;
    const char *bytes = g_bytes_get_data(saved, &size);
    /* iconv keeps this mark, and makes three letters of it if someone has added a line in Windows-1252. */
    size_t mark = size >= 3 && memcmp(bytes, BYTE_ORDER_MARK, 3) == 0 ? 3 : 0;
    g_autoptr(GString) rest = g_string_new_len(size ? bytes + mark : "", (gssize)(size - mark));
    magic_t magic = magic_open(MAGIC_MIME_ENCODING | MAGIC_NO_CHECK_SOFT |
                               (MAGIC_NO_CHECK_BUILTIN & ~MAGIC_NO_CHECK_ENCODING));
    magic_load(magic, "/dev/null"); /* encodings need none of its database of file types */
    magic_setparam(magic, MAGIC_PARAM_ENCODING_MAX, &size);
    const char *encoding = iconv_name(magic_buffer(magic, rest->str, rest->len));
    magic_close(magic);
    char *text = g_convert(rest->str, (gssize)rest->len, "UTF-8", encoding, NULL, &size, NULL);
    return text ? g_bytes_new_take(text, size) : g_string_free_to_bytes(g_steal_pointer(&rest));
}
