#include "grader/course/section.h"

static const char our_defaults[] =
    "{\"rubric\": {\"builds\": 10, \"result\": 40, \"memory-safety\": 20, \"error-handling\": 20,"
    "              \"cleanup\": 10, \"efficiency\": 0, \"partial_result\": false, \"needs_result\": false,"
    "              \"manual\": []},"
    " \"trials\": {\"random\": 2, \"edge\": 4, \"failure_sites\": 32},"
    " \"limits\": {\"compile_cpu_seconds\": 120, \"compile_memory_mb\": 2048, \"host_steps\": 2000000000,"
    "              \"cpu_seconds\": 30, \"memory_mb\": 2048, \"device_memory_mb\": 1024, \"output_mb\": 16,"
    "              \"cuda_calls\": 100000, \"thread_steps\": 20000000, \"kernel_steps\": 1000000000,"
    "              \"gpu_seconds\": 20, \"gpus\": 1}}";

Section section_open(JsonField exercise, JsonField defaults, const char *name, const char *const *keys) {
    static const cJSON *ours;
    if (!ours)
        ours = cJSON_Parse(our_defaults);
    Section section = {json_member(exercise, name), json_member(defaults, name),
                       json_member((JsonField){ours, "defaults", exercise.problem}, name)};
    if (section.defaults.value)
        json_object_of(section.defaults, keys);
    if (section.own.value)
        json_object_of(section.own, keys);
    return section;
}

JsonField section_setting(Section section, const char *key) {
    JsonField own = json_member(section.own, key), defaults = json_member(section.defaults, key);
    return own.value ? own : defaults.value ? defaults : json_member(section.ours, key);
}
