#include <arrow/c/bridge.h>
#include <arrow/c/helpers.h>
#include <arrow/record_batch.h>

#include "api/library/boundary.h"
#include "columns/engine_types.h"
#include "columns/positions.h"

namespace croupier {
namespace {

class UsersPartitioner final : public Partitioner {
 public:
  UsersPartitioner(CustomPartitioner custom, std::vector<int> columns, SchemaPtr declared)
      : custom_(std::move(custom)), columns_(std::move(columns)), declared_(std::move(declared)) {}

  uint32_t num_partitions() const override { return custom_.partitions; }

  Status Assign(const Batch& batch, int64_t /*first_row*/, std::span<uint32_t> ids) const override {
    ARROW_ASSIGN_OR_RAISE(const auto keys, ToRecordBatch(batch.Select(columns_), declared_));
    ArrowSchema schema{};
    ArrowArray rows{};
    ARROW_RETURN_NOT_OK(arrow::ExportRecordBatch(*keys, &rows, &schema));
    // No partition has this id, so a row that the function skips is refused.
    std::ranges::fill(ids, UINT32_MAX);
    Status status;
    try {
      custom_.assign(schema, rows, ids);
    } catch (...) {
      status = StatusOfException(std::current_exception());
    }
    ArrowArrayRelease(&rows);
    ArrowSchemaRelease(&schema);
    return status;
  }

 private:
  const CustomPartitioner custom_;
  const std::vector<int> columns_;
  const SchemaPtr declared_;
};

}  // namespace

Result<PartitionerPtr> AdaptPartitioner(const CustomPartitioner& custom, const arrow::Schema& schema) {
  if (custom.partitions < 1 || custom.partitions > kMaxPartitions) {
    return UsageError("a custom partitioner needs between 1 and " + FormatCount(kMaxPartitions, "partition"));
  }
  if (!custom.assign) return UsageError("a custom partitioner needs a function in `assign`");
  std::vector<int> columns = FirstColumns(custom.columns.empty() ? schema.num_fields() : 0);
  for (const std::string& name : custom.columns) {
    ARROW_ASSIGN_OR_RAISE(columns.emplace_back(), FindColumn(schema, name));
  }
  arrow::FieldVector fields;
  for (const int column : columns) fields.push_back(schema.field(column));
  return std::make_shared<UsersPartitioner>(custom, std::move(columns),
                                            DeclaredSchema(arrow::Schema(std::move(fields))));
}

}  // namespace croupier
