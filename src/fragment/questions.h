// What an outside scheduler asks of the engine between tasks. Questions and answers are JSON.
#pragma once

#include <string>
#include <string_view>

#include "base/status.h"

namespace croupier {

// {"check": fragment, "output": types}  fails unless the fragment opens and gives these types
// {"advise": ...}                       applies an adaptive rule: see advice.h
// {"forget": id}                        frees a broadcast table
// {"resident": bytes}                   bounds the memory that the engine keeps for reuse
Result<std::string> Answer(std::string_view question);

}  // namespace croupier
