/* The picture of the output array: which elements are right, wrong or never written, and by which thread. */
#pragma once

#include <cJSON.h>
#include <glib.h>

/* Appends nothing where the result has no map. */
void output_picture_append(GString *page, const cJSON *map, unsigned section);
