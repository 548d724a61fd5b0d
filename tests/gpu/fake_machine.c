#include "tests/gpu/fake_machine.h"

#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "harness/gpu/health.h"

int machine_setting(const char *name, int usual) {
    const char *text = getenv(name);
    return text ? (int)strtol(text, NULL, 10) : usual;
}

static bool is_steered(int card) {
    return machine_setting("FAKE_GPU_ONLY_CARD", card) == card;
}

int machine_card_setting(int card, const char *name, int usual) {
    return is_steered(card) ? machine_setting(name, usual) : usual;
}

void machine_log(const char *event, int card, const char *kernel) {
    const char *path = getenv("FAKE_GPU_LOG");
    FILE *log = path ? fopen(path, "ae") : NULL;
    if (!log)
        return;
    fprintf(log, "%s %d %d%s%s\n", event, getpid(), card, kernel ? " " : "", kernel ? kernel : "");
    fclose(log);
}

/* As in NVIDIA's driver, the list ends at its first entry that is no card. */
int machine_select_cards(int visible[MACHINE_MAX_CARDS]) {
    int count = MIN(machine_setting("FAKE_GPU_COUNT", 1), MACHINE_MAX_CARDS);
    const char *list = getenv("CUDA_VISIBLE_DEVICES");
    g_auto(GStrv) entries = list ? g_strsplit(list, ",", 0) : NULL;
    for (int i = 0; i < count; i++) {
        guint64 card = i;
        if (entries && !(entries[i] && g_ascii_string_to_unsigned(entries[i], 10, 0, count - 1, &card, NULL)))
            return i;
        visible[i] = (int)card;
    }
    return count;
}

const char *machine_fault(int card, const char *kernel) {
    const char *fault = getenv("FAKE_GPU_FAULT"), *marker = getenv("FAKE_GPU_FAULT_ONCE");
    bool spared =
        g_str_equal(kernel, GPU_SELF_TEST_KERNEL) && !machine_setting("FAKE_GPU_FAULT_SELF_TEST", 0);
    if (!fault || spared || !is_steered(card))
        return "";
    if (!marker)
        return fault;
    int fd = open(marker, O_WRONLY | O_CREAT | O_EXCL, 0644);
    if (fd < 0)
        return "";
    close(fd);
    return fault;
}
