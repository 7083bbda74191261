// What DataFrames stand on. Each step and action is one call.
#include "api/frame.h"

#include <nanobind/stl/optional.h>
#include <nanobind/stl/shared_ptr.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/vector.h>

#include "api/arrow_output.h"
#include "columns/engine_types.h"
#include "native/arrow_data.h"
#include "native/options.h"
#include "native/to_python.h"
#include "sql/parser/parser.h"

namespace croupier::python {
namespace {

// Binds a method that must run inside the engine.
template <typename Value, typename... Args>
auto Running(Value (Frame::*method)(Args...) const) {
  return [method](const Frame& frame, Args... args) {
    return Run(*frame.engine(), [&] { return (frame.*method)(args...); });
  };
}

SparkFiles SparkFilesIn(const nb::dict& given) {
  const auto texts = [&](const char* key) { return TextsOf(given.get(key, nb::tuple())); };
  SparkFiles files{.format = TextIn(given, "format"),
                   .paths = texts("paths"),
                   .schema = TextIn(given, "schema"),
                   .mode = TextIn(given, "mode")};
  for (const auto [key, value] : nb::cast<nb::dict>(given["options"]))
    files.options[ToText(key)] = ToText(value);
  files.layout = {.partition_by = texts("partition_by"),
                  .bucket_by = texts("bucket_by"),
                  .buckets = nb::cast<uint32_t>(given.get("buckets", nb::int_(0)))};
  for (const std::string& name : texts("sort_by")) files.layout.sort_by.push_back({name});
  return files;
}

// A frame's rows, in memory or spilled.
struct KeptRows {
  EnginePtr engine;
  SourcePtr source;
};

// Reads one partition of them, a batch at a time.
class PartitionReader {
 public:
  PartitionReader(KeptRows rows, int64_t partition)
      : rows_(std::move(rows)),
        task_{rows_.engine->job()},
        batches_(Check(rows_.source->Open(partition, task_))) {}

  // Empty at the end.
  nb::list Next() {
    const std::optional<Batch> batch = Check(batches_->Next());
    return batch ? RowsToPython(*batch, *rows_.source->schema()) : nb::list();
  }

 private:
  const KeptRows rows_;
  TaskContext task_;
  StreamPtr batches_;
};

// Calls `use` with the frame's last stage, inside the engine.
template <typename Use>
auto WithRows(const Frame& frame, Use use) {
  return Run(*frame.engine(), [&]() -> decltype(use(frame.engine()->job(), nullptr)) {
    ARROW_ASSIGN_OR_RAISE(const QueryResult result, frame.Run());
    return use(frame.engine()->job(), result.source);
  });
}

nb::list Collect(const Frame& frame) {
  const SchemaPtr schema = frame.schema();
  nb::list rows;
  for (Batch& batch : WithRows(frame, CollectRows))
    rows.extend(RowsToPython(std::exchange(batch, {}), *schema));
  return rows;
}

// An item of a select list, as its expression and its aliases.
nb::tuple SplitItem(const std::string& text) {
  const ScriptPtr script = Check(About("'" + text + "'", ParseSelectList(text)));
  if (script->root[0].children.size() != 1)
    Check(Status::Invalid("'", text, "' is more than one expression"));
  const Syntax& item = script->root[0][0];
  const Syntax* alias = item.Find(Tag::kAlias);
  if (alias == nullptr) return nb::make_tuple(text, nb::list());
  return nb::make_tuple(FromText(std::string_view(item.script_start, std::to_address(alias->text.begin()))),
                        NamesIn(alias->Has(Tag::kNames) ? (*alias)[0] : *alias));
}

void BindSteps(nb::class_<Frame>& frames) {
  using Kind = RepartitionNode::Kind;
  nb::enum_<Kind>(frames, "Partitioning")
      .value("HASH", Kind::kHash)
      .value("RANGE", Kind::kRange)
      .value("COALESCE", Kind::kCoalesce);
  frames.def("select", Running(&Frame::Select))
      .def("with_columns", Running(&Frame::WithColumns))
      .def("drop", Running(&Frame::Drop))
      .def("rename", Running(&Frame::Rename))
      .def("alias", Running(&Frame::Alias))
      .def("filter", Running(&Frame::Filter))
      .def("aggregate", Running(&Frame::Aggregate))
      .def("join", Running(&Frame::Join))
      .def("combine", Running(&Frame::Combine))
      .def("drop_duplicates", Running(&Frame::DropDuplicates), nb::arg().none())
      .def("sort", Running(&Frame::Sort))
      .def("repartition", Running(&Frame::Repartition), nb::arg(), nb::arg().none(), nb::arg())
      .def("hint", Running(&Frame::Hint), nb::arg(), nb::arg().none(), nb::arg())
      .def(
          "limit",
          [](const Frame& frame, std::optional<int64_t> limit, int64_t offset) {
            return Running(&Frame::Limit)(frame, {limit, offset});
          },
          nb::arg().none(), nb::arg());
}

void BindActions(nb::class_<Frame>& frames) {
  frames.def("collect", Collect)
      .def("to_arrow", [](const Frame& frame) { return ArrowData{WithRows(frame, CollectTable)}; })
      .def("keep", [](const Frame& frame) { return KeptRows{frame.engine(), Running(&Frame::Keep)(frame)}; })
      .def("count_partitions",
           [](const Frame& frame) {
             return WithRows(
                 frame, [](Job&, const SourcePtr& rows) -> Result<int64_t> { return rows->num_splits(); });
           })
      .def("explain", [](const Frame& frame,
                         bool analyze) { return FromText(Running(&Frame::Explain)(frame, analyze)); })
      .def("save", [](const Frame& frame,
                      const nb::dict& files) { Running (&Frame::Save)(frame, SparkFilesIn(files)); })
      .def("save_as_table",
           [](const Frame& frame, const std::string& name, const nb::dict& files) {
             Running (&Frame::SaveAsTable)(frame, name, SparkFilesIn(files));
           })
      .def("insert_into", Running(&Frame::InsertInto))
      .def("create_view", Running(&Frame::CreateView))
      .def_prop_rw("cached", &Frame::is_cached, [](const Frame& frame, bool cached) {
        Run(*frame.engine(), [&] {
          frame.SetCached(cached);
          return Status::OK();
        });
      });
}

void Bind(nb::module_& module) {
  nb::class_<Frame> frames(module, "Frame");
  frames
      .def_static("read",
                  [](const EnginePtr& engine, const nb::dict& given) {
                    return Run(*engine,
                               [&, files = SparkFilesIn(given)] { return Frame::Read(engine, files); });
                  })
      .def_static("of_table",
                  [](const EnginePtr& engine, const InputTable& input) {
                    return Run(*engine,
                               [&] { return Frame::Read(engine, TableInput{.table = input.table}); });
                  })
      .def_static("sql",
                  [](const EnginePtr& engine, const std::string& text) {
                    return Run(*engine, [&] { return Frame::Sql(engine, text); });
                  })
      .def("describe", [](const Frame& frame) { return DescribeFields(frame.schema()->fields()); })
      .def("export_schema", [](const Frame& frame) { return ExportSchema(*DeclaredSchema(*frame.schema())); })
      .def("references", &Frame::References)
      .def("reference",
           [](const Frame& frame, const Frame::Texts& path) { return Check(frame.Reference(path)); });
  BindSteps(frames);
  BindActions(frames);

  nb::class_<KeptRows>(module, "KeptRows")
      .def_prop_ro("partitions", [](const KeptRows& rows) { return rows.source->num_splits(); })
      .def("export_stream",
           [](const KeptRows& rows) { return ExportStream(StreamRows(rows.engine, rows.source)); })
      .def("open",
           [](const KeptRows& rows, int64_t partition) { return new PartitionReader(rows, partition); });
  nb::class_<PartitionReader>(module, "PartitionReader").def("next", &PartitionReader::Next);
  module.def("split_item", SplitItem);
}

const bool kRegistered = RegisterBindings(Bind);

}  // namespace
}  // namespace croupier::python
