// Spark 2, and later versions in legacy mode, count days before 1582 in the Julian calendar and know no time
// zone changes before 1900. Spark moves such values when it reads them, so that they print as they were
// written; so do we.
#pragma once

#include <span>
#include <string>

#include "columns/batch_stream.h"

namespace croupier {

class ParquetFooter;

// For a date column that is not encoded.
Column RebaseDates(const arrow::ArrayData& dates);

// Whether reading the file may move a value.
bool UsesOldCalendar(const ParquetFooter& footer);

// The schema without the footer entries that would make a reader of our output move the values again.
SchemaPtr WithoutCalendarMarks(const SchemaPtr& schema);

// `rows` holds these columns of the file. `session_zone` serves if the footer names no time zone.
Result<StreamPtr> RebaseOldCalendar(StreamPtr rows, const ParquetFooter& footer, std::span<const int> columns,
                                    const std::string& session_zone);

}  // namespace croupier
