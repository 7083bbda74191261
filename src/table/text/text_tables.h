// Surveys text files. A column's type follows from its values in all of them, so they are surveyed together.
#pragma once

#include <span>
#include <vector>

#include "table/read/file_reader.h"
#include "table/text/text_options.h"

namespace croupier {

// One survey for each file. Errors name the file.
Result<std::vector<FileSurvey>> SurveyCsvFiles(Job& job, std::span<const TableFile* const> files,
                                               const TextOptions& options);
Result<std::vector<FileSurvey>> SurveyJsonFiles(Job& job, std::span<const TableFile* const> files,
                                                const TextOptions& options);

// The inferred type, with a notice if a column that looks like numbers or dates has to stay text.
TypePtr InferAndExplain(Job& job, const std::string& column, const Evidence& evidence, bool narrow);

}  // namespace croupier
