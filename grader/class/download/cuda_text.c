#include "grader/class/download/cuda_text.h"

#include <glib.h>

bool cuda_text_has_kernel(const char *text) {
    return g_regex_match_simple("\\b__global__\\b|\\w\\s*+<<<[^<;]{1,200}>>>", text, G_REGEX_RAW, 0);
}

bool cuda_text_has_main(const char *text) {
    return g_regex_match_simple("\\b(?:int|void)\\s++main\\s*+\\(", text, G_REGEX_RAW, 0);
}

/* A notebook's own lines may come first, where a cell was pasted into a file. */
bool cuda_text_is_source(const char *text) {
    return g_regex_match_simple(
               "\\A(?:\\xEF\\xBB\\xBF)?\\s*+(?:/[/*]|%%[a-z]|#\\s*+(?:include|define|pragma|if)|"
               "(?:__[a-z]+__|class|const|constexpr|double|enum|extern|float|inline|int|namespace|static|"
               "struct|template|"
               "typedef|using|void)\\b)",
               text, G_REGEX_RAW, 0) &&
           cuda_text_has_kernel(text);
}
