// What the one-call functions and the session's settings stand on.
#include <nanobind/stl/shared_ptr.h>

#include "api/frame.h"
#include "api/script.h"
#include "native/options.h"
#include "report/job_report.h"
#include "sql/session.h"

namespace croupier::python {
namespace {

nb::dict ToDict(const WriteOutcome& outcome) {
  nb::list files;
  for (const WrittenFile& file : outcome.files)
    files.append(nb::make_tuple(FromText(file.path), file.rows, file.bytes));
  nb::dict fields;
  fields["files"] = files;
  fields["summary"] = FromText(outcome.summary);
  fields["plan"] = FromText(outcome.plan);
  fields["create_table"] = FromText(outcome.create_table);
  fields["files_replaced"] = outcome.compaction ? outcome.compaction->files_replaced : 0;
  fields["files_kept"] = outcome.compaction ? outcome.compaction->files_kept : 0;
  return fields;
}

nb::dict RunRepartition(Engine& engine, const nb::dict& given, bool dry_run) {
  const RepartitionOptions options{TableInputIn(given), TextIn(given, "where"), TextIn(given, "select"),
                                   WriteOptionsIn(given)};
  return ToDict(Run(engine, [&] { return Repartition(engine.job(), options, dry_run); }));
}

nb::dict RunCompact(Engine& engine, const nb::dict& given, bool dry_run) {
  const CompactOptions options{TextIn(given, "output"), TextIn(given, "target_file_size"),
                               TextIn(given, "sort_by")};
  return ToDict(Run(engine, [&] { return Compact(engine.job(), options, dry_run); }));
}

// The JSON and the text.
nb::tuple RunInspect(Engine& engine, const nb::dict& given) {
  const InspectOptions options{TableInputIn(given), TextIn(given, "key"), TextIn(given, "partitions"),
                               TextIn(given, "cores"), TextIn(given, "cluster_memory")};
  const Inspection inspection = Run(engine, [&] { return Inspect(engine.job(), options); });
  return nb::make_tuple(FromText(InspectionToJson(inspection)), FromText(FormatInspection(inspection)));
}

// A frame of the last result or None, and the outcomes of the writes and plans.
nb::tuple RunSql(const EnginePtr& engine, nb::handle query, const nb::dict& tables, const nb::dict& given) {
  std::vector<std::pair<std::string, TableInput>> inputs;
  for (const auto [name, table] : tables)
    inputs.emplace_back(ToText(name), TableInputIn(nb::cast<nb::dict>(table)));
  const WriteOptions write = WriteOptionsIn(given);
  std::vector<WriteOutcome> outcomes;
  std::optional<Frame> rows;
  const ScriptListener listener{
      [&](const WriteOutcome& outcome) { outcomes.push_back(outcome); },
      [&](const SourcePtr& source) { return Frame::Of(engine, source).Value(&rows); }, true};
  Run(*engine, [&, text = ToText(query)]() -> Status {
    for (const auto& [name, input] : inputs)
      ARROW_RETURN_NOT_OK(engine->session().AddTable(
          name, {.inputs = input.paths, .read = input.read, .opened = input.table}));
    return RunScript(engine->session(), text, write, listener);
  });
  nb::list described;
  for (const WriteOutcome& outcome : outcomes) described.append(ToDict(outcome));
  return nb::make_tuple(rows ? nb::cast(*rows) : nb::none(), described);
}

ReportPaths ReportPathsIn(const nb::dict& given) {
  return {TextIn(given, "metrics"), TextIn(given, "report")};
}

// All settings with their values, and those that were set since the start with the text that set them.
nb::tuple ListSettings(Engine& engine) {
  std::vector<SettingText> all;
  std::map<std::string, std::string> changed;
  Run(engine, [&] {
    all = engine.job().settings().List();
    changed = engine.session().changed_settings();
    return Status::OK();
  });
  nb::dict values;
  nb::dict texts;
  for (const SettingText& setting : all) values[FromText(setting.key)] = FromText(setting.value);
  for (const auto& [key, value] : changed) texts[FromText(key)] = FromText(value);
  return nb::make_tuple(values, texts);
}

// For each table and view: its name, whether it is temporary, and whether it is cached.
nb::list ListTables(Engine& engine) {
  std::vector<std::tuple<std::string, bool, bool>> tables;
  Run(engine, [&] {
    for (const auto& [key, entry] : engine.session().catalog().entries())
      tables.emplace_back(entry->name, entry->temporary, entry->cache->wanted);
    return Status::OK();
  });
  nb::list list;
  for (const auto& [name, temporary, cached] : tables)
    list.append(nb::make_tuple(FromText(name), temporary, cached));
  return list;
}

void Bind(nb::module_& module) {
  module.def("repartition", RunRepartition);
  module.def("compact", RunCompact);
  module.def("inspect", RunInspect);
  module.def("sql", RunSql);
  module.def("check_reports", [](const nb::dict& given) { Check(CheckReportPaths(ReportPathsIn(given))); });
  module.def("write_reports", [](Engine& engine, nb::handle title, bool finished, const nb::dict& given) {
    Run(engine, [&, text = ToText(title), paths = ReportPathsIn(given)] {
      return WriteJobReports(engine.job(), text, finished, paths);
    });
  });
  module.def("metrics", [](Engine& engine) {
    return FromText(Run(engine, [&]() -> Result<std::string> { return JobMetricsJson(engine.job(), true); }));
  });
  module.def("list_settings", ListSettings);
  module.def("set_setting", [](Engine& engine, nb::handle key, nb::handle value) {
    Run(engine, [&, name = ToText(key), text = ToText(value)] { return engine.session().Set(name, text); });
  });
  module.def("reset_setting", [](Engine& engine, nb::handle key) {
    Run(engine, [&, name = ToText(key)] { return engine.session().Reset(name); });
  });
  module.def("set_warehouse",
             [](Engine& engine, nb::handle path) { engine.session().catalog().warehouse = ToText(path); });
  module.def("list_tables", ListTables);
}

const bool kRegistered = RegisterBindings(Bind);

}  // namespace
}  // namespace croupier::python
