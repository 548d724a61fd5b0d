#include "harness/tracer/thread_trace.h"

enum { MOST_VALUES = 128 };

static void traced_value_clear(void *data) {
    TracedValue *value = data;
    g_clear_pointer(&value->name, g_free);
    g_clear_pointer(&value->text, g_free);
}

GArray *traced_values_new(void) {
    GArray *values = g_array_new(FALSE, FALSE, sizeof(TracedValue));
    g_array_set_clear_func(values, traced_value_clear);
    return values;
}

bool traced_values_put(GArray *values, TracedValue value) {
    for (guint i = 0; i < values->len; i++) {
        TracedValue *known = &g_array_index(values, TracedValue, i);
        if (g_str_equal(known->name, value.name)) {
            traced_value_clear(known);
            *known = value;
            return true;
        }
    }
    if (values->len == MOST_VALUES) {
        traced_value_clear(&value);
        return false;
    }
    g_array_append_val(values, value);
    return true;
}

static void traced_access_clear(void *data) {
    traced_value_clear(&((TracedAccess *)data)->element);
}

TracedStep traced_step_new(Location location, unsigned depth) {
    GArray *accesses = g_array_new(FALSE, FALSE, sizeof(TracedAccess));
    g_array_set_clear_func(accesses, traced_access_clear);
    return (TracedStep){
        .location = location, .depth = depth, .values = traced_values_new(), .accesses = accesses};
}

void traced_step_clear(void *data) {
    TracedStep *step = data;
    g_clear_pointer(&step->values, g_array_unref);
    g_clear_pointer(&step->accesses, g_array_unref);
}

ThreadTrace *thread_trace_new(void) {
    ThreadTrace *trace = g_new0(ThreadTrace, 1);
    trace->steps = g_array_new(FALSE, FALSE, sizeof(TracedStep));
    g_array_set_clear_func(trace->steps, traced_step_clear);
    trace->values_at_mistake = traced_values_new();
    trace->elements = g_array_new(FALSE, TRUE, sizeof(TouchedElement));
    return trace;
}

void thread_trace_free(ThreadTrace *trace) {
    if (!trace)
        return;
    g_free(trace->kernel);
    g_free(trace->array);
    g_array_unref(trace->steps);
    g_array_unref(trace->values_at_mistake);
    g_array_unref(trace->elements);
    g_free(trace);
}
