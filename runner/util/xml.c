#include "runner/util/xml.h"

#include <libxml/parser.h>
#include <string.h>

G_DEFINE_AUTOPTR_CLEANUP_FUNC(xmlParserCtxt, xmlFreeParserCtxt)

/* libxml2 2.12 made the handler's argument const. */
#if LIBXML_VERSION >= 21200
typedef const xmlError Fault;
#else
typedef xmlError Fault;
#endif

typedef struct {
    const char *name;
    GError *first;
} Faults;

void xml_set_fault(GError **error, const char *name, const xmlError *fault)
{
    g_autofree char *cause = g_strdup(fault->message ? fault->message : "malformed XML");

    g_strdelimit(g_strstrip(cause), "\n", ' ');
    if (fault->domain == XML_FROM_I18N) /* decoding runs ahead of the parser, and knows no line */
        error_set(error, RUNNER_ERROR_INPUT, "%s: it is not in the encoding that it declares: %s",
                  name, cause);
    else
        error_set(error, RUNNER_ERROR_INPUT, "%s:%d: %s", name, fault->line, cause);
}

static void keep_first_fault(void *parser, Fault *fault)
{
    Faults *faults = ((xmlParserCtxt *)parser)->_private;

    if (faults->first || fault->level != XML_ERR_FATAL)
        return;
    xml_set_fault(&faults->first, faults->name, fault);
}

// NOLINTBEGIN(readability-non-const-parameter): libxml2 fixes the signature
static void refuse_entity(void *context, const xmlChar *name, int type G_GNUC_UNUSED,
                          const xmlChar *public_id G_GNUC_UNUSED,
                          const xmlChar *system_id G_GNUC_UNUSED, xmlChar *content G_GNUC_UNUSED)
{
    xmlParserCtxt *parser = context;
    Faults *faults = parser->_private;

    if (!faults->first)
        error_set(&faults->first, RUNNER_ERROR_INPUT,
                  "%s:%d: it declares the entity '%s'; entities are not allowed", faults->name,
                  parser->input->line, (const char *)name);
    xmlStopParser(parser);
}
// NOLINTEND(readability-non-const-parameter)

/* An editor that saves in another encoding adds a byte-order mark and leaves the declaration as it
 * was, so the mark wins. In three bytes libxml2 can find nothing but a mark. */
int xml_options(const void *data, size_t size)
{
    bool marked = xmlDetectCharEncoding(data, (int)MIN(size, 3)) != XML_CHAR_ENCODING_NONE;

    return XML_PARSE_NONET | (marked ? XML_PARSE_IGNORE_ENC : 0);
}

xmlDoc *xml_parse(const void *data, size_t size, const char *name, GError **error)
{
    const int options = xml_options(data, size) | XML_PARSE_NOERROR | XML_PARSE_NOWARNING |
                        XML_PARSE_BIG_LINES | XML_PARSE_COMPACT | XML_PARSE_NOCDATA;
    g_autoptr(xmlParserCtxt) parser = xmlNewParserCtxt();
    Faults faults = {.name = name};

    if (size == 0) {
        error_set(error, RUNNER_ERROR_INPUT, "%s is empty", name);
        return NULL;
    }
    parser->_private = &faults;
    parser->sax->serror = keep_first_fault;
    parser->sax->entityDecl = refuse_entity;
    /* Faults of decoding come without a parser. This handler is the calling thread's own. */
    xmlSetStructuredErrorFunc(parser, keep_first_fault);
    g_autoptr(xmlDoc) document = xmlCtxtReadMemory(parser, data, (int)size, name, NULL, options);
    xmlSetStructuredErrorFunc(NULL, NULL);
    if (faults.first)
        g_propagate_error(error, faults.first);
    else if (!document || !xmlDocGetRootElement(document))
        error_set(error, RUNNER_ERROR_INPUT, "%s: malformed XML", name);
    else
        return g_steal_pointer(&document);
    return NULL;
}

static xmlNode *first_named(xmlNode *node, const char *name)
{
    while (node && (node->type != XML_ELEMENT_NODE || strcmp((const char *)node->name, name) != 0))
        node = node->next;
    return node;
}

xmlNode *xml_child(const xmlNode *parent, const char *name)
{
    return parent ? first_named(parent->children, name) : NULL;
}

xmlNode *xml_next(const xmlNode *element)
{
    return element ? first_named(element->next, (const char *)element->name) : NULL;
}

char *xml_text(const xmlNode *parent, const char *name)
{
    const xmlNode *element = xml_child(parent, name);

    if (!element)
        return NULL;
    xmlChar *content = xmlNodeGetContent(element);
    char *text = g_strdup(content ? (const char *)content : "");
    xmlFree(content);
    return text;
}

static const char *escape_for(char letter)
{
    if (letter == '\r') /* a parser would make it a newline */
        return "&#13;";
    if ((unsigned char)letter < 0x20 && letter != '\n' && letter != '\t')
        return "\xEF\xBF\xBD";
    return xml_entity(letter);
}

void xml_append_escaped(GString *out, const char *text)
{
    for (const char *at = text; *at; at++) {
        const char *escape = escape_for(*at);
        if (escape) {
            g_string_append(out, escape);
        } else if (at[0] == '\xEF' && at[1] == '\xBF' && (at[2] == '\xBE' || at[2] == '\xBF')) {
            g_string_append(out, "\xEF\xBF\xBD");
            at += 2;
        } else {
            g_string_append_c(out, *at);
        }
    }
}
