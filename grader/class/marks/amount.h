/* Points as staff type them, and as spreadsheets save them again. */
#pragma once

#include <stdbool.h>

typedef enum {
    AMOUNT_BARE,       /* 85 */
    AMOUNT_ADJUSTMENT, /* +5, -5, add 5, subtract 5 */
    AMOUNT_FINAL,      /* final 85 */
    AMOUNT_AUTOMATIC   /* automatic 85 */
} AmountForm;

typedef struct {
    AmountForm form;
    double number; /* negative only in an adjustment */
    bool is_percentage;
} Amount;

/* Takes UTF-8. Refuses 1.234 and 1,234, whose mark could separate thousands. */
bool amount_parse(const char *text, Amount *amount);

/* To two decimals. */
double amount_points(Amount amount, int maximum);
