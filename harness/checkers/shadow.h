/* The race checker's memory of the last accesses to each byte, for one launch.
 *
 * A page is divided into granules as wide as the narrowest access that it has seen, so it is exact to the
 * byte without costing a stamp per byte. Each of a page's arrays exists only once it is needed. */
#pragma once

#include "harness/checkers/stamp.h"

enum { SHADOW_PAGE_BYTES = 4096 };

/* Of accesses that may go on side by side, the earliest and the latest are kept. Whoever comes next cannot
 * have made both. */
typedef enum {
    PLAIN_WRITE,
    FIRST_PLAIN_WRITE, /* of the same value; it means nothing unless PLAIN_WRITE is redundant */
    STRONG_WRITE,
    FIRST_STRONG_WRITE,
    FIRST_READ,
    SECOND_READ,
    STAMP_ROLES,
} StampRole;

/* What a page's arrays hold. It only ever changes to FORM_FULL. */
typedef enum {
    FORM_UNUSED,
    FORM_SINGLE, /* the stamp of the only granule that has been used */
    FORM_ROWS,   /* for each 32 granules, lane 0's stamp: the lanes of a full warp took one each, in order */
    FORM_FULL,   /* a stamp for each granule */
} PageForm;

typedef struct {
    Stamp *stamps[STAMP_ROLES]; /* or NULL */
    uint16_t size_bytes;
    uint16_t single_granule;
    uint8_t granule_shift;
    uint8_t form; /* PageForm */
} ShadowPage;

typedef struct Shadow Shadow;

Shadow *shadow_new(void);
void shadow_free(Shadow *shadow);

/* The pages of an access's place. Each running block has its own for shared memory, and inherits the stamps
 * of the block that ran in its slot before. */
ShadowPage *shadow_pages(Shadow *shadow, const Access *access);

/* Makes the page that holds `offset` fit for that access. It takes the wanted form if it can, and else the
 * full one. */
void shadow_page_fit(Shadow *shadow, ShadowPage *page, const Access *access, uint64_t offset,
                     PageForm wanted);

/* Gives the page its array for that role. */
Stamp *shadow_page_add_stamps(ShadowPage *page, StampRole role);

static inline Stamp *shadow_stamps(ShadowPage *page, StampRole role) {
    return page->stamps[role] ? page->stamps[role] : shadow_page_add_stamps(page, role);
}

static inline Stamp shadow_stamp_at(const ShadowPage *page, StampRole role, size_t index) {
    return page->stamps[role] ? page->stamps[role][index] : 0;
}
