#include "web-export/junit.h"

#include "web-export/markup.h"

/* An element whose counts are known only once its content is. */
typedef struct {
    char *name;
    GString *content;
    unsigned tests, failures, skipped;
} Group;

struct Junit {
    Group all, suite;
};

static Group group_new(const char *name)
{
    return (Group){.name = g_strdup(name), .content = g_string_new(NULL)};
}

static void write_group(GString *out, const char *element, Group *group)
{
    markup(out, "<%s name=\"%s\" tests=\"%u\" failures=\"%u\" errors=\"0\" skipped=\"%u\">\n",
           element, group->name, group->tests, group->failures, group->skipped);
    g_string_append(out, group->content->str);
    markup(out, "</%s>\n", element);
    g_free(group->name);
    g_string_free(group->content, TRUE);
}

static void end_suite(Junit *junit)
{
    if (!junit->suite.content)
        return;
    junit->all.tests += junit->suite.tests;
    junit->all.failures += junit->suite.failures;
    junit->all.skipped += junit->suite.skipped;
    write_group(junit->all.content, "testsuite", &junit->suite);
}

Junit *junit_new(const char *name)
{
    Junit *junit = g_new0(Junit, 1);

    junit->all = group_new(name);
    return junit;
}

void junit_suite(Junit *junit, const char *name)
{
    end_suite(junit);
    junit->suite = group_new(name);
}

void junit_test(Junit *junit, const char *class_name, const char *name, JunitOutcome outcome,
                const char *message, const char *output)
{
    GString *out = junit->suite.content;

    junit->suite.tests++;
    junit->suite.failures += outcome == JUNIT_FAILED;
    junit->suite.skipped += outcome == JUNIT_SKIPPED;
    markup(out, "  <testcase classname=\"%s\" name=\"%s\">", class_name, name);
    if (outcome != JUNIT_PASSED)
        markup(out, "<%s message=\"%s\"/>", outcome == JUNIT_FAILED ? "failure" : "skipped",
               message);
    if (output)
        markup(out, "<system-out>%s</system-out>", output);
    markup(out, "</testcase>\n");
}

GString *junit_finish(Junit *junit)
{
    GString *out = g_string_new("<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n");

    end_suite(junit);
    write_group(out, "testsuites", &junit->all);
    g_free(junit);
    return out;
}
