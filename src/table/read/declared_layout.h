// What a table's files say about their own buckets and order.
#pragma once

#include <arrow/type_fwd.h>

#include <optional>
#include <string_view>

#include "table/write/layout.h"

namespace croupier {

// From the footer entries in a schema's metadata. Empty if they declare nothing.
Result<DeclaredLayout> DeclaredLayoutOf(const arrow::Schema& schema);

// The bucket of a file named as Spark names them, "part-00000-ID_00007.c000.parquet". Unlike BucketIdOf it
// is not misled by "data_7.parquet", so it also tells whether a file is a bucket at all.
std::optional<uint32_t> SparkBucketOf(std::string_view path);

// The number that begins a name of Hive's, "000007_0_copy_1", or one that Spark or Trino made to suit Hive.
// It is the bucket if the table has buckets, which only Hive's catalog knows.
std::optional<uint32_t> HiveBucketOf(std::string_view path);

}  // namespace croupier
