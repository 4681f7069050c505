/* Documents from and to YAML text, through libyaml. */
#pragma once

#include "sim/document/doc.h"

Document *document_read(const char *path, GError **error);

/* The same, but the file does not count among the inputs. */
Document *document_peek(const char *path, GError **error);

/* The tree is made in `owner`. If the text comes from no file, `label` is every value's place. */
Doc *doc_parse(Document *owner, const Source *source, const Place *label, GError **error);

/* A list of the documents in the text, without the empty ones. */
Doc *doc_parse_all(Document *owner, const Source *source, GError **error);

char *doc_to_yaml(const Doc *root);
