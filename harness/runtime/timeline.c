#include "harness/runtime/timeline.h"

#include "harness/runtime/ordering.h"

typedef struct {
    Ticket ticket;
    uint64_t end;
} Turn;

struct Timeline {
    GArray *turns[ENGINE_COUNT]; /* Turn: each ends no sooner than the one before */
    uint64_t total, end;
};

Timeline *timeline_new(void) {
    Timeline *timeline = g_new0(Timeline, 1);
    for (int i = 0; i < ENGINE_COUNT; i++)
        timeline->turns[i] = g_array_new(FALSE, FALSE, sizeof(Turn));
    return timeline;
}

void timeline_free(Timeline *timeline) {
    for (int i = 0; timeline && i < ENGINE_COUNT; i++)
        g_array_unref(timeline->turns[i]);
    g_free(timeline);
}

void timeline_add(Timeline *timeline, const Ordering *ordering, Engine engine, Ticket ticket,
                  uint64_t bytes) {
    if (!timeline)
        return;
    GArray *own = timeline->turns[engine];
    uint64_t start = own->len > 0 ? g_array_index(own, Turn, own->len - 1).end : 0;
    for (int other = 0; other < ENGINE_COUNT; other++) {
        const Turn *turns = (const Turn *)timeline->turns[other]->data;
        for (guint i = timeline->turns[other]->len; i-- > 0 && turns[i].end > start;)
            if (ordering_precedes(ordering, turns[i].ticket, ticket))
                start = turns[i].end;
    }
    uint64_t duration = engine == ENGINE_KERNELS ? bytes / 2 : bytes;
    g_array_append_val(own, ((Turn){ticket, start + duration}));
    timeline->total += duration;
    timeline->end = MAX(timeline->end, start + duration);
}

double timeline_overlap(const Timeline *timeline) {
    return timeline->total > 0 ? 1 - (double)timeline->end / (double)timeline->total : 0;
}
