/* One student's page. It is made from that student's record alone, and links to nothing outside itself. */
#pragma once

#include "grader/output/gradebook.h"

void student_page_append(GString *page, const Gradebook *book, const Record *record);
