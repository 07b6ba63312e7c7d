#include "options.h"

#include <ctype.h>
#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "harness.h"

static void join_choices(const Option *option, char *text, size_t size)
{
    size_t used = 0;

    text[0] = '\0';
    for (int i = 0; option->choices[i] && used < size; i++)
        used += (size_t)snprintf(text + used, size - used, i ? ", %s" : "%s", option->choices[i]);
}

static int parse_choice(const Option *option, const char *value)
{
    char choices[512];

    for (int i = 0; option->choices[i]; i++)
        if (strcasecmp(option->choices[i], value) == 0)
            return i;
    join_choices(option, choices, sizeof choices);
    harness_reject("--%s is '%s'; use one of %s", option->name, value, choices);
}

/* 0 for an unknown unit. */
static uint64_t unit_bytes(const char *unit)
{
    static const struct {
        const char *name;
        uint64_t bytes;
    } units[] = {{"", 1},          {"B", 1},           {"KB", 1000},
                 {"MB", 1000000},  {"GB", 1000000000}, {"KiB", 1 << 10},
                 {"MiB", 1 << 20}, {"GiB", 1 << 30}};

    unit += strspn(unit, " ");
    for (size_t i = 0; i < COUNT_OF(units); i++)
        if (strcasecmp(units[i].name, unit) == 0)
            return units[i].bytes;
    return 0;
}

static uint64_t parse_whole(const Option *option, const char *value)
{
    char *end;

    errno = 0;
    uint64_t number = strtoull(value, &end, 10);
    uint64_t unit = option->bytes ? unit_bytes(end) : *end == '\0';

    if (!isdigit((unsigned char)value[0]) || errno || !unit || number > option->max / unit ||
        number * unit < option->min)
        harness_reject("--%s is '%s'; use a whole number from %" PRIu64 " to %" PRIu64 "%s",
                       option->name, value, option->min, option->max,
                       option->bytes ? " bytes, which may end in KB, MB, GB, KiB, MiB or GiB" : "");
    return number * unit;
}

static double parse_number(const Option *option, const char *value)
{
    char *end;
    double number = strtod(value, &end);

    if (end == value || *end || !(number >= (double)option->min && number <= (double)option->max))
        harness_reject("--%s is '%s'; use a number from %" PRIu64 " to %" PRIu64, option->name,
                       value, option->min, option->max);
    return number;
}

void option_set(const Option *option, const char *value)
{
    if (option->choice)
        *option->choice = parse_choice(option, value);
    else if (option->count)
        *option->count = parse_whole(option, value);
    else if (option->bytes)
        *option->bytes = parse_whole(option, value);
    else if (option->number)
        *option->number = parse_number(option, value);
    else if (option->text)
        *option->text = value;
    else
        harness_reject("--%s takes no value", option->name);
}

static const Option *find_option(const Option *options, const char *argument)
{
    if (strncmp(argument, "--", 2) != 0)
        return NULL;

    const char *name = argument + 2;
    size_t length = strcspn(name, "=");

    for (const Option *option = options; option && option->name; option++)
        if (strlen(option->name) == length && strncmp(option->name, name, length) == 0)
            return option;
    return NULL;
}

bool options_parse(const Option *own, const Option *common, int argc, char **argv)
{
    for (int i = 1; i < argc; i++)
        if (strcmp(argv[i], "--help") == 0 || strcmp(argv[i], "-h") == 0)
            return false;

    for (int i = 1; i < argc; i++) {
        const Option *option = find_option(own, argv[i]);
        const char *equals = strchr(argv[i], '=');

        if (!option)
            option = find_option(common, argv[i]);
        if (!option)
            harness_reject("unknown option '%s'; --help lists the options", argv[i]);

        if (equals)
            option_set(option, equals + 1);
        else if (option->flag)
            *option->flag = true;
        else if (i + 1 < argc)
            option_set(option, argv[++i]);
        else
            harness_reject("--%s needs a value", option->name);
    }
    return true;
}

static const char *placeholder(const Option *option)
{
    if (option->flag)
        return "";
    if (option->choice)
        return " NAME";
    if (option->bytes)
        return " BYTES";
    return option->text ? " TEXT" : " N";
}

void options_print_help(const Option *options)
{
    for (const Option *option = options; option && option->name; option++) {
        printf("  --%s%s\n      %s\n", option->name, placeholder(option), option->help);
        if (option->choice) {
            char choices[512];

            join_choices(option, choices, sizeof choices);
            printf("      One of: %s. Default: %s.\n", choices, option->choices[*option->choice]);
        }
    }
}
