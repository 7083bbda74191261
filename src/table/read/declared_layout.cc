#include "table/read/declared_layout.h"

#include <arrow/type.h>
#include <arrow/util/key_value_metadata.h>
#include <fnmatch.h>

#include "base/storage_path.h"
#include "table/read/listing.h"

namespace croupier {

Result<DeclaredLayout> DeclaredLayoutOf(const arrow::Schema& schema) {
  const int index = schema.metadata() ? schema.metadata()->FindKey(kLayoutMetadataKey) : -1;
  return index < 0 ? DeclaredLayout() : ParseDeclaredLayout(schema.metadata()->value(index));
}

std::optional<uint32_t> SparkBucketOf(std::string_view path) {
  const bool is_bucket =
      fnmatch("part-*_[0-9][0-9][0-9][0-9][0-9]*.c[0-9][0-9][0-9]*", LastName(path).c_str(), 0) == 0;
  return is_bucket ? BucketIdOf(path) : std::nullopt;
}

std::optional<uint32_t> HiveBucketOf(std::string_view path) {
  const std::string name = LastName(path);
  const bool is_bucket = fnmatch("0[0-9][0-9][0-9][0-9][0-9]_[0-9]*", name.c_str(), 0) == 0 ||
                         fnmatch("[0-9][0-9][0-9][0-9][0-9]_0_part-*", name.c_str(), 0) == 0;
  return is_bucket ? std::optional<uint32_t>(std::stoul(name)) : std::nullopt;
}

}  // namespace croupier
