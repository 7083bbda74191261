#pragma once

#include <string>

#include "report/findings/diagnosis.h"

namespace croupier::report {

// One HTML document that has no script and loads nothing.
std::string RenderPage(const Diagnosis& diagnosis);

}  // namespace croupier::report
