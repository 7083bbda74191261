#include "native/arrow_data.h"

#include <arrow/c/bridge.h>
#include <arrow/record_batch.h>
#include <arrow/table.h>
#include <nanobind/stl/shared_ptr.h>

#include "api/arrow_input.h"
#include "api/partition_table.h"
#include "native/options.h"
#include "native/to_python.h"

namespace croupier::python {
namespace {

using RecordBatchPtr = std::shared_ptr<arrow::RecordBatch>;

constexpr const char* kStreamCapsule = "arrow_array_stream";
constexpr const char* kSchemaCapsule = "arrow_schema";
constexpr const char* kArrayCapsule = "arrow_array";

template <typename T>
T* Inside(nb::handle capsule, const char* name) {
  void* pointer = PyCapsule_GetPointer(capsule.ptr(), name);
  if (pointer == nullptr) throw nb::python_error();
  return static_cast<T*>(pointer);
}

// It releases what it holds, unless a consumer has taken that.
template <typename T>
nb::capsule NewCapsule(const char* name) {
  return nb::capsule(new T{}, name, [](void* pointer) noexcept {
    const std::unique_ptr<T> held(static_cast<T*>(pointer));
    if (held->release != nullptr) held->release(held.get());
  });
}

// Takes batches from a Python iterator. Through a C stream, its exceptions would become mere text.
class IteratorReader final : public arrow::RecordBatchReader {
 public:
  IteratorReader(SchemaPtr schema, nb::object batches)
      : schema_(std::move(schema)), batches_(std::move(batches)) {}

  SchemaPtr schema() const override { return schema_; }

  Status ReadNext(RecordBatchPtr* next) override {
    const nb::gil_scoped_acquire gil;
    *next = nullptr;
    try {
      const nb::object batch = nb::steal(PyIter_Next(batches_.ptr()));
      if (PyErr_Occurred() != nullptr) throw nb::python_error();
      if (!batch) return Status::OK();
      const nb::object capsules = batch.attr("__arrow_c_array__")();
      return arrow::ImportRecordBatch(Inside<ArrowArray>(capsules[1], kArrayCapsule),
                                      Inside<ArrowSchema>(capsules[0], kSchemaCapsule))
          .Value(next);
    } catch (nb::python_error& error) {
      return StatusOf(std::move(error));
    }
  }

 private:
  const SchemaPtr schema_;
  const nb::object batches_;
};

// It can be read once.
struct InputStream {
  std::shared_ptr<arrow::RecordBatchReader> reader;
};

InputTable Read(const InputStream& stream, const EnginePtr& engine, bool is_resident) {
  InputTable input{engine};
  Watch(*engine, [&](const Engine::Watcher& watcher) {
    return ReadArrowStream(*engine, *stream.reader, {.is_resident = is_resident, .watcher = watcher})
        .Value(&input.table);
  });
  return input;
}

// The tables, and their keys or None.
nb::tuple Partition(const InputStream& stream, const EnginePtr& engine, const nb::dict& options) {
  const WriteOptions write = WriteOptionsIn(options);
  const SchemaPtr schema = stream.reader->schema();
  ArrowPartitions partitions;
  Watch(*engine, [&](const Engine::Watcher& watcher) -> Status {
    arrow::RecordBatchVector batches;
    const auto divide = [&]() -> Status {
      ARROW_ASSIGN_OR_RAISE(const auto table, arrow::Table::FromRecordBatches(schema, batches));
      return PartitionTable(engine->job(), *table, write).Value(&partitions);
    };
    // First without rows, so that a wrong option does not use the stream up.
    ARROW_RETURN_NOT_OK(engine->Run(divide));
    for (Result<RecordBatchPtr> batch : *stream.reader) {
      ARROW_ASSIGN_OR_RAISE(batches.emplace_back(), std::move(batch));
      if (!watcher()) return Status::Cancelled("cancelled");
    }
    return engine->Run(divide, watcher);
  });
  nb::list tables;
  for (const auto& table : partitions.tables) tables.append(ArrowData{table});
  const bool has_keys = partitions.keys.num_rows > 0;
  return nb::make_tuple(
      tables, has_keys ? nb::object(RowsToPython(partitions.keys, *partitions.key_schema)) : nb::none());
}

void Bind(nb::module_& module) {
  const nb::class_<InputTable> tables(module, "Table");
  nb::class_<InputStream>(module, "Stream")
      .def_static("of_capsule",
                  [](nb::handle capsule) {
                    return InputStream{Check(
                        arrow::ImportRecordBatchReader(Inside<ArrowArrayStream>(capsule, kStreamCapsule)))};
                  })
      .def_static(
          "of_batches",
          [](nb::handle schema, nb::handle batches) {
            return InputStream{std::make_shared<IteratorReader>(
                Check(arrow::ImportSchema(Inside<ArrowSchema>(schema, kSchemaCapsule))), nb::iter(batches))};
          })
      .def("without_rows",
           [](const InputStream& stream) {
             return InputTable{nullptr, Check(EmptyArrowTable(*stream.reader->schema()))};
           })
      .def("read", Read)
      .def("partition", Partition);
  nb::class_<ArrowData>(module, "ArrowData")
      .def_prop_ro("num_rows", [](const ArrowData& data) { return data.table->num_rows(); })
      .def("export_schema", [](const ArrowData& data) { return ExportSchema(*data.table->schema()); })
      .def("export_stream", [](const ArrowData& data) {
        return ExportStream(std::make_shared<arrow::TableBatchReader>(data.table));
      });
}

const bool kRegistered = RegisterBindings(Bind);

}  // namespace

nb::capsule ExportStream(std::shared_ptr<arrow::RecordBatchReader> stream) {
  nb::capsule capsule = NewCapsule<ArrowArrayStream>(kStreamCapsule);
  Check(arrow::ExportRecordBatchReader(std::move(stream), Inside<ArrowArrayStream>(capsule, kStreamCapsule)));
  return capsule;
}

nb::capsule ExportSchema(const arrow::Schema& schema) {
  nb::capsule capsule = NewCapsule<ArrowSchema>(kSchemaCapsule);
  Check(arrow::ExportSchema(schema, Inside<ArrowSchema>(capsule, kSchemaCapsule)));
  return capsule;
}

}  // namespace croupier::python
