// What the libFuzzer targets share.
#pragma once

#include <string>
#include <string_view>

#include "base/status.h"
#include "columns/batch.h"

namespace croupier::fuzzing {

// `times` copies of comma-separated JSON values.
Column Repeated(const TypePtr& type, std::string_view values, int times);

// Adds a valid input to the corpus that CROUPIER_FUZZ_SEEDS names, if it names one.
void SaveSeed(const std::string& input);

// Aborts unless the column has this type and length and later kernels could trust its layout.
void CheckColumn(const Column& column, const arrow::DataType& type, int64_t length);

}  // namespace croupier::fuzzing
