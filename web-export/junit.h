/* JUnit XML, as CI systems read it. The counts are kept here. */
#pragma once

#include <glib.h>

typedef enum {
    JUNIT_PASSED,
    JUNIT_FAILED,
    JUNIT_SKIPPED,
} JunitOutcome;

typedef struct Junit Junit;

Junit *junit_new(const char *name);
/* Starts a suite; the tests that follow belong to it. */
void junit_suite(Junit *junit, const char *name);
/* `message` is why it failed or was skipped; `output` is its system-out. Either may be NULL. */
void junit_test(Junit *junit, const char *class_name, const char *name, JunitOutcome outcome,
                const char *message, const char *output);
/* Frees `junit`, and gives the document. */
GString *junit_finish(Junit *junit);
