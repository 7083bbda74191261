// The engine's rows as Arrow data for another library, with their types spelled as the input had them.
#pragma once

#include <arrow/type_fwd.h>

#include <memory>

#include "api/engine.h"
#include "columns/batch_stream.h"

namespace croupier {

// Reads one batch at a time, on the consumer's thread and outside Engine::Run. It keeps the engine alive.
// REQUIRES: `rows` come from Materialize, a shuffle or Session::Collect.
std::shared_ptr<arrow::RecordBatchReader> StreamRows(EnginePtr engine, SourcePtr rows);

// Runs `rows` as a stage and gives all of them, in order. They need no engine, and count against no limit.
Result<std::shared_ptr<arrow::Table>> CollectTable(Job& job, const SourcePtr& rows);

}  // namespace croupier
