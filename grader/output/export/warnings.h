/* What the instructor should know of the overrides and marks in an export. */
#pragma once

#include "grader/output/export/formats.h"

/* Adds a notice for each doubt, and for each grade above the maximum. Call it once the export is written,
 * when the maximum is known. */
void export_add_warnings(Export *export, const Format *format);
