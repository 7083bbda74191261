// The functions that take a regular expression.
#include "expression/function.h"
#include "expression/functions/regex.h"
#include "expression/kernels/row_kernel.h"

namespace croupier {
namespace {

// The pattern is the second argument. A literal one is checked before any row is read.
void AddRegexFunction(FunctionCatalog& catalog, std::string_view names, Signature signature,
                      Result<Column> (*run)(const KernelCall&, Regex&)) {
  signature.bind = [bind = signature.bind](const Function& function, const Args& args) -> Result<ExprPtr> {
    Regex regex;
    regex.Reset(StringValue(*args[1]).value_or(""), "");
    ARROW_RETURN_NOT_OK(regex.TakeStatus());
    return bind(function, args);
  };
  catalog.Add(
      names, std::move(signature),
      [run](const Expr&, const EvalContext&) -> Result<Kernel> {
        return [run, regex = std::make_shared<Regex>()](const KernelCall& call) -> Result<Column> {
          Result<Column> result = run(call, *regex);
          ARROW_RETURN_NOT_OK(regex->TakeStatus());
          return result;
        };
      },
      kMayFail);
}

Result<Column> Matches(const KernelCall& call, Regex& regex) {
  return RunRows(call, [&](Text text, Text pattern) {
    regex.Reset(pattern, text);
    return regex.Find();
  });
}

Result<Column> Count(const KernelCall& call, Regex& regex) {
  return RunRows(call, [&](Text text, Text pattern) {
    int32_t count = 0;
    for (regex.Reset(pattern, text); regex.Find();) ++count;
    return count;
  });
}

Fault AppendGroup(BytesBuilder& out, const Regex& regex, int group) {
  if (group < 0 || group > regex.num_groups()) return Fault::kOutOfRange;
  out.Append(regex.Group(group));
  return Fault::kNone;
}

Result<Column> Extract(const KernelCall& call, Regex& regex) {
  return RunRows(call, [&](BytesBuilder& out, Text text, Text pattern, int32_t group) {
    regex.Reset(pattern, text);
    return regex.Find() ? AppendGroup(out, regex, group) : Fault::kNone;
  });
}

// $n is a group, with as many digits as name one, and a backslash quotes what follows it.
Fault AppendReplacement(BytesBuilder& out, const Regex& regex, Text replacement) {
  const auto digit = [&] {
    return replacement.empty() || replacement[0] < '0' || replacement[0] > '9' ? -1 : replacement[0] - '0';
  };
  while (!replacement.empty()) {
    Text character = TakeCharacter(replacement);
    if (character == "$") {
      int group = digit();
      if (group < 0 || group > regex.num_groups()) return Fault::kMalformed;
      for (replacement.remove_prefix(1); digit() >= 0 && group * 10 + digit() <= regex.num_groups();
           replacement.remove_prefix(1)) {
        group = group * 10 + digit();
      }
      character = regex.Group(group);
    } else if (character == "\\") {
      if (replacement.empty()) return Fault::kMalformed;
      character = TakeCharacter(replacement);
    }
    out.Append(character);
  }
  return Fault::kNone;
}

Result<Column> Replace(const KernelCall& call, Regex& regex) {
  return RunRows(call, [&](BytesBuilder& out, Text text, Text pattern, Text replacement) {
    size_t done = 0;
    for (regex.Reset(pattern, text); regex.Find(); done = regex.end()) {
      out.Append(text.substr(done, regex.begin() - done));
      if (const Fault fault = AppendReplacement(out, regex, replacement); fault != Fault::kNone) return fault;
    }
    out.Append(text.substr(done));
    return Fault::kNone;
  });
}

// For (text, pattern, number) -> ARRAY<STRING>. add_items(items, text, pattern, number) returns how many it
// added.
template <typename AddItems>
Result<Column> MakeStringArrays(const KernelCall& call, Regex& regex, AddItems add_items) {
  return WithReaders<Text, Text, int32_t>(
      call, [&](auto texts, auto patterns, auto numbers) -> Result<Column> {
        ResultRows valid(call);
        BytesBuilder items(call.rows);
        PoolArray<int32_t> offsets(call.rows + 1, 0);
        for (int64_t row = 0; row < call.rows; ++row) {
          if (valid[row]) regex.Reset(patterns[row], texts[row]);
          const Checked<int32_t> added =
              valid[row] ? add_items(items, texts[row], patterns[row], numbers[row]) : Checked(0);
          if (added.fault != Fault::kNone) return RowError(call, row, added.fault);
          offsets[row + 1] = offsets[row] + added.value;
        }
        return MakeColumn(call.type, call.rows, {valid.Finish(), offsets.Finish()},
                          {items.Finish(arrow::utf8(), nullptr)});
      });
}

Result<Column> ExtractAll(const KernelCall& call, Regex& regex) {
  return MakeStringArrays(call, regex,
                          [&](BytesBuilder& items, Text, Text, int32_t group) -> Checked<int32_t> {
                            int32_t count = 0;
                            for (; regex.Find(); ++count, items.EndRow()) {
                              if (const Fault fault = AppendGroup(items, regex, group); fault != Fault::kNone)
                                return fault;
                            }
                            return count;
                          });
}

Result<Column> Split(const KernelCall& call, Regex& regex) {
  return MakeStringArrays(
      call, regex, [&](BytesBuilder& items, Text text, Text pattern, int32_t limit) -> Checked<int32_t> {
        int32_t count = 1;
        size_t done = 0;
        while (count != limit && regex.Find()) {
          // An empty match makes no empty first item, nor does the empty pattern make an empty last one.
          if (regex.end() == 0 || (pattern.empty() && regex.end() == text.size())) continue;
          items.Append(text.substr(done, regex.begin() - done));
          items.EndRow();
          done = regex.end();
          ++count;
        }
        items.Append(text.substr(done));
        items.EndRow();
        return count;
      });
}

}  // namespace

void AddRegexes(FunctionCatalog& catalog) {
  const TypePtr& text = arrow::utf8();
  const TypePtr& integer = arrow::int32();
  AddRegexFunction(catalog, "rlike regexp regexp_like", Takes({text, text}, arrow::boolean()), Matches);
  AddRegexFunction(catalog, "regexp_count", Takes({text, text}, integer), Count);
  AddRegexFunction(catalog, "regexp_extract", Takes({text, text, integer}, text, {IntLiteral(1)}), Extract);
  AddRegexFunction(catalog, "regexp_extract_all",
                   Takes({text, text, integer}, arrow::list(text), {IntLiteral(1)}), ExtractAll);
  AddRegexFunction(catalog, "regexp_replace", Takes({text, text, text}, text), Replace);
  AddRegexFunction(catalog, "split", Takes({text, text, integer}, arrow::list(text), {IntLiteral(-1)}),
                   Split);
  catalog.Add("regexp_substr", {2, 2, [](const Function&, const Args& args) {
                                  return Apply("nullif",
                                               {Apply("regexp_extract", {args[0], args[1], IntLiteral(0)}),
                                                StringLiteral("")});
                                }});
}

}  // namespace croupier
