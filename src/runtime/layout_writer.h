// Chooses and runs the stages that bring rows into a layout, from the sizes that each stage measures.
#pragma once

#include "columns/batch_stream.h"
#include "plan/write_plan.h"
#include "table/write/file_sequence.h"

namespace croupier {

// With `keep_splits`, and a plan that does not partition, split i becomes partition i.
Status WriteLayout(const WritePlan& plan, SourcePtr source, bool keep_splits, OutputFiles& output);

}  // namespace croupier
