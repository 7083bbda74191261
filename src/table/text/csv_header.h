// Settles, for all CSV files of a table together, whether each has a header and what its columns are called.
#pragma once

#include <memory>
#include <span>
#include <string>
#include <vector>

#include "table/text/csv_sniffer.h"

namespace croupier {

struct CsvNames {
  std::vector<std::string> names;  // distinct, even ignoring case
  int num_named = 0;               // those after these are padding, unless they hold values
};

struct CsvLayout {
  TextCoding coding;
  CsvSyntax syntax;
  int64_t begin = 0;                      // of the data
  std::shared_ptr<const CsvNames> names;  // null for a file without rows; files with one header share it
};

// Gives notice of each guess that a user might not expect, and fails where a guess could lose a row.
Result<std::vector<CsvLayout>> FindCsvLayouts(Job& job, std::span<const TableFile* const> files,
                                              const TextOptions& options, bool backslash_escapes,
                                              std::vector<std::string>& notices);

}  // namespace croupier
