/* The worksheet's cell for comments, which holds ours beside whatever staff wrote.
 *
 * Moodle imports the cell as HTML, in place of the whole comment. It hands the comment out again with its
 * tags stripped and its entities decoded, so ours is known by its first and last words alone. */
#pragma once

#include "grader/output/gradebook.h"

/* Returns the HTML of `cell`, with `feedback` in place of our earlier comment, or else after the rest. The
 * caller frees it. `may_have_rest` tells whether the end of an earlier release's comment may have been kept.
 */
char *moodle_comment_renew(const char *cell, const char *feedback, const Gradebook *book,
                           bool *may_have_rest);
