/* Blackboard's receipts. In a file's name, nothing marks where the assignment ends and the username begins.
 */
#pragma once

#include "grader/class/download/attempt.h"

/* Names each attempt's student, and gives its files their own names back. There must be an attempt. `listed`
 * is as for download_sort(). */
void blackboard_read_receipts(GPtrArray *attempts, GHashTable *listed);
