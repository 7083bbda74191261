#include "operators/join/join_spec.h"

namespace croupier {

JoinSpec JoinSpec::Swapped() const {
  const auto moved = [&](int column) {
    return column < probe_width() ? column + build.schema->num_fields() : column - probe_width();
  };
  JoinSpec swapped = *this;
  std::swap(swapped.probe, swapped.build);
  for (ExprPtr& condition : swapped.conditions) condition = RemapColumns(condition, moved);
  for (int& column : swapped.output) column = moved(column);
  return swapped;
}

}  // namespace croupier
