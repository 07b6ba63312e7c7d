/* libxml2, always with no network, no DTD and no entities. It does all the decoding. */
#pragma once

#include <libxml/tree.h>
#include <libxml/xmlerror.h>

#include "runner/util/error.h"

G_DEFINE_AUTOPTR_CLEANUP_FUNC(xmlDoc, xmlFreeDoc)

/* A malformed document is RUNNER_ERROR_INPUT, as "NAME:LINE: cause". */
xmlDoc *xml_parse(const void *data, size_t size, const char *name, GError **error);
/* Sets that error from what libxml2 reported. */
void xml_set_fault(GError **error, const char *name, const xmlError *fault);
/* The parser options that every reader of `data` needs. */
int xml_options(const void *data, size_t size);

/* The first child element of that name, and the next sibling of the same name. Accept NULL. */
xmlNode *xml_child(const xmlNode *parent, const char *name);
xmlNode *xml_next(const xmlNode *element);

#define XML_FOR_EACH(element, parent, name)                                                        \
    for (xmlNode * (element) = xml_child(parent, name); (element); (element) = xml_next(element))

/* A child's text as written; NULL if there is no such child. Free with g_free. */
char *xml_text(const xmlNode *parent, const char *name);

/* What stands for a character that is markup in XML or HTML; NULL for any other. */
static inline const char *xml_entity(char letter)
{
    switch (letter) {
    case '&':
        return "&amp;";
    case '<':
        return "&lt;";
    case '>':
        return "&gt;";
    case '"':
        return "&quot;";
    case '\'':
        return "&#39;";
    default:
        return NULL;
    }
}

/* Appends text for an element or attribute. Characters that XML 1.0 forbids become U+FFFD. */
void xml_append_escaped(GString *out, const char *text);
