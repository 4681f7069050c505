/* Works out what was meant by a key that no table has. */
#pragma once

#include "sim/document/settings.h"

/* `value` stands under the key, in a mapping called `what`. Returns false. */
bool refuse_unknown_key(const Doc *value, const char *what, const Setting *const *tables,
                        GError **error);
