#include "grader/output/export/warnings.h"

#include "grader/class/folder/concerns.h"

static void warn_of_extra_credit(Export *export, const Format *format, const Record *record) {
    double points = gradebook_scale(export->book, record_score(record)),
           maximum = gradebook_maximum(export->book);
    if (!format->extra_credit || record_standing(record) != STANDING_SCORED || points <= maximum)
        return;
    g_autofree char *who = record_label(record);
    export_notice(export, "extra credit: %s has %g of %g; %s", who, points, maximum, format->extra_credit);
}

static unsigned warn_of_doubts(Export *export, const Record *record) {
    unsigned count = 0;
    g_autofree char *who = record_label(record);
    for (guint i = 0; i < record->results->len; i++) {
        const Result *result = record->results->pdata[i];
        FOR_EACH(doubt, result->doubts)
            export_notice(export, "attention: %s %s: %s", who, result->exercise, doubt->message);
        count += result->doubts.count;
    }
    return count;
}

void export_add_warnings(Export *export, const Format *format) {
    const GPtrArray *records = export->book->records;
    for (guint i = 0; i < records->len; i++)
        warn_of_extra_credit(export, format, records->pdata[i]);
    unsigned doubts = 0;
    for (guint i = 0; i < records->len; i++)
        doubts += warn_of_doubts(export, records->pdata[i]);
    if (doubts > 0)
        export_notice(export, "check those before you upload; " DOUBT_REMEDY);
}
