// The engine's options from a dict of texts, keyed by their Python names. Other keys are passed over.
#pragma once

#include "api/operations.h"
#include "native/module.h"

namespace croupier::python {

// Empty if the key is missing.
std::string TextIn(const nb::dict& options, const char* key);
std::vector<std::string> TextsOf(nb::handle texts);

// Paths under "inputs", or a Table under "table", and the read options.
TableInput TableInputIn(const nb::dict& options);
JobOptions JobOptionsIn(const nb::dict& options);
WriteOptions WriteOptionsIn(const nb::dict& options);

}  // namespace croupier::python
