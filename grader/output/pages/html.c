#include "grader/output/pages/html.h"

extern const char asset_page_css[], asset_cases_css[];

static char *script_policy(const char *script) {
    if (!script)
        return g_strdup("");
    g_autoptr(GChecksum) checksum = g_checksum_new(G_CHECKSUM_SHA256);
    guint8 digest[32];
    gsize size = sizeof digest;
    g_checksum_update(checksum, (const guchar *)script, -1);
    g_checksum_get_digest(checksum, digest, &size);
    g_autofree char *hash = g_base64_encode(digest, size);
    return g_strdup_printf("; script-src 'sha256-%s'", hash);
}

void html_begin(GString *page, const char *title, const char *style, bool shows_cases, const char *script) {
    g_autofree char *policy = script_policy(script);
    markup_append(page,
                  "<!DOCTYPE html>\n<html lang=\"en\">\n<head>\n<meta charset=\"utf-8\">\n"
                  "<meta http-equiv=\"Content-Security-Policy\" "
                  "content=\"default-src 'none'; style-src 'unsafe-inline'%s\">\n"
                  "<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n"
                  "<title>%s</title>\n",
                  policy, title);
    g_string_append_printf(page, "<style>\n%s%s%s</style>\n</head>\n<body>\n<main>\n", asset_page_css, style,
                           shows_cases ? asset_cases_css : "");
}

void html_end(GString *page, const char *script) {
    g_string_append(page, "</main>\n<footer>Graded by cudagrade</footer>\n");
    if (script)
        g_string_append_printf(page, "<script>%s</script>\n", script);
    g_string_append(page, "</body>\n</html>\n");
}

void html_message(GString *page, const char *text) {
    g_auto(GStrv) pieces = g_strsplit(text, "`", 0);
    for (int i = 0; pieces[i]; i++) {
        if (i % 2 && pieces[i + 1])
            markup_append(page, "<code>%s</code>", pieces[i]);
        else
            markup_append(page, "%s%s", i % 2 ? "`" : "", pieces[i]);
    }
}

const char *html_band(double points, double maximum) {
    return points >= maximum ? "good" : 2 * points >= maximum ? "fair" : "poor";
}

void html_score(GString *page, const Result *result) {
    double score = result->final_score, maximum = result->final_max_score;
    const char *standing = standing_name(result_standing(result));
    if (result_standing(result) == STANDING_SCORED)
        markup_append(page, "<span class=\"pill %s\">%g / %g</span>", html_band(score, maximum), score,
                      maximum);
    else
        markup_append(page, "<span class=\"pill %s\">%s</span>", standing, standing);
}
