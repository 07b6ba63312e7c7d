#include "runner/util/progress.h"

void progress_note(const Progress *progress, const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    if (progress)
        progress->note(progress->data, text);
}

void progress_status(const Progress *progress, const char *text, double fraction, double left_s)
{
    if (progress)
        progress->status(progress->data, text, fraction, left_s);
}

bool progress_consent(const Progress *progress, const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    g_autofree char *question = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    return progress && progress->consent(progress->data, question);
}
