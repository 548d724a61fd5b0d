/* Who runs cudagrade, and which of the sandbox's layers the machine seems to offer. */
#pragma once

#include "tests/support/hide_layers.h"
#include "tests/support/support.h"

/* This bit, and those of hide_layers(). With none, it is root on a machine that has everything. */
enum { ORDINARY_USER = 1, SETTING_COUNT = 8 };
typedef unsigned Setting;

#define FIRST_SETTING 0U
#define ONLY(setting) (1U << (setting))
#define ALL_SETTINGS (ONLY(SETTING_COUNT) - 1)

#define TEST_IN_SETTING(suite, name, usual, label, setting)                                    \
    Test(suite, name##_##label, .init = enter_folder, .fini = leave_folder, .timeout = 1800) { \
        setting_prepare(setting, usual);                                                       \
        suite##_##name(setting);                                                               \
    }

/* Defines a test for each setting. Without HOLDS_IN_FULL, only those in `usual`, a set of ONLY()s, run. */
#define TEST_IN_SETTINGS(suite, name, usual)                                                                 \
    static void suite##_##name(Setting setting);                                                             \
    TEST_IN_SETTING(suite, name, usual, as_root, FIRST_SETTING)                                              \
    TEST_IN_SETTING(suite, name, usual, as_user, ORDINARY_USER)                                              \
    TEST_IN_SETTING(suite, name, usual, as_root_without_namespaces, NO_NAMESPACES)                           \
    TEST_IN_SETTING(suite, name, usual, as_user_without_namespaces, ORDINARY_USER | NO_NAMESPACES)           \
    TEST_IN_SETTING(suite, name, usual, as_root_without_landlock, NO_LANDLOCK)                               \
    TEST_IN_SETTING(suite, name, usual, as_user_without_landlock, ORDINARY_USER | NO_LANDLOCK)               \
    TEST_IN_SETTING(suite, name, usual, as_root_without_either, NO_NAMESPACES | NO_LANDLOCK)                 \
    TEST_IN_SETTING(suite, name, usual, as_user_without_either, ORDINARY_USER | NO_NAMESPACES | NO_LANDLOCK) \
    static void suite##_##name(Setting setting)

/* With HOLDS_IN_FULL, for each user on a machine that has everything. */
bool setting_takes_costly_cases(void);

/* Installs the program as PROGRAM, where any user can reach it, or skips the test if the setting is not
 * wanted or cannot be had here. The test also becomes the parent of any process that is left behind. */
void setting_prepare(Setting setting, unsigned usual);
#define PROGRAM "./installed/cudagrade"

bool setting_confines_files(Setting setting);

/* Gives the test's folder to the setting's user, so that only the sandbox protects what is in it. */
void setting_hand_over(Setting setting);

/* For a child process. It takes a pointer to a Setting. */
void setting_enter(void *chosen);

/* Hands the folder over, and runs a command in the setting. */
Ran setting_run(Setting setting, const char *const *argv);

void assert_nothing_left(void);
