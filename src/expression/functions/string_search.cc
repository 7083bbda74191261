// Finding one string in another, without patterns.
#include "expression/function.h"
#include "expression/functions/utf8.h"
#include "expression/kernels/row_kernel.h"

namespace croupier {
namespace {

// Counts characters from 1; 0 if the part is not there.
int32_t Locate(Text part, Text text, int32_t start) {
  if (start < 1) return 0;
  if (part.empty()) return 1;
  const size_t found = text.find(part, FirstCharacters(text, start - 1).size());
  return found == Text::npos ? 0 : CountCharacters(text.substr(0, found)) + 1;
}

Result<ExprPtr> BindLocate(const Function& function, Args args) {
  if (args.size() == 2) args.push_back(IntLiteral(1));
  ARROW_RETURN_NOT_OK(CastEach(args, {arrow::utf8(), arrow::utf8(), arrow::int32()}));
  ExprPtr position = function.Of(args, arrow::int32());
  return args[2]->nullable() ? Apply("if", {Apply("isnull", {args[2]}), IntLiteral(0), position}) : position;
}

Text SubstringIndex(Text text, Text delimiter, int64_t count) {
  if (delimiter.empty() || count == 0) return {};
  size_t found = count > 0 ? Text::npos : text.size();
  for (int64_t left = std::abs(count); left > 0; --left) {
    found = count > 0    ? text.find(delimiter, found + 1)
            : found == 0 ? Text::npos
                         : text.rfind(delimiter, found - 1);
    if (found == Text::npos) return text;
  }
  return count > 0 ? text.substr(0, found) : text.substr(found + delimiter.size());
}

Fault SplitPart(BytesBuilder& out, Text text, Text delimiter, int64_t number) {
  if (number == 0) return Fault::kBadIndex;
  const auto next = [&](size_t from) { return delimiter.empty() ? Text::npos : text.find(delimiter, from); };
  if (number < 0) {
    number += 2;
    for (size_t at = next(0); at != Text::npos; at = next(at + delimiter.size())) ++number;
  }
  size_t begin = 0;
  for (; number > 1 && next(begin) != Text::npos; --number) begin = next(begin) + delimiter.size();
  if (number == 1) out.Append(text.substr(begin, next(begin) - begin));
  return Fault::kNone;
}

void Replace(BytesBuilder& out, Text text, Text from, Text to) {
  for (size_t found = 0; !from.empty() && (found = text.find(from)) != Text::npos;
       text.remove_prefix(found + from.size())) {
    out.Append(text.substr(0, found));
    out.Append(to);
  }
  out.Append(text);
}

void Translate(BytesBuilder& out, Text text, Text from, Text to) {
  while (!text.empty()) {
    const Text character = TakeCharacter(text);
    const size_t found = from.find(character);
    const size_t skipped =
        found == Text::npos ? 0 : FirstCharacters(to, CountCharacters(from.substr(0, found))).size();
    out.Append(found == Text::npos ? character : FirstCharacters(to.substr(skipped), 1));
  }
}

}  // namespace

void AddStringSearch(FunctionCatalog& catalog) {
  const TypePtr& string = arrow::utf8();
  const TypePtr& integer = arrow::int32();
  const Signature test = Takes({string, string}, arrow::boolean());
  catalog.Add("contains", test,
              RowKernel([](Text text, Text part) { return text.find(part) != Text::npos; }));
  catalog.Add("startswith", test, RowKernel([](Text text, Text part) { return text.starts_with(part); }));
  catalog.Add("endswith", test, RowKernel([](Text text, Text part) { return text.ends_with(part); }));
  catalog.Add("locate position", {2, 3, BindLocate},
              RowKernel([](Text part, Text text, int32_t start) { return Locate(part, text, start); }));
  catalog.Add("instr",
              {2, 2, [](const Function&, const Args& args) { return Apply("locate", {args[1], args[0]}); }});
  catalog.Add("substring_index", Takes({string, string, integer}, string),
              RowKernel([](BytesBuilder& out, Text text, Text delimiter, int32_t count) {
                out.Append(SubstringIndex(text, delimiter, count));
              }));
  catalog.Add("split_part", Takes({string, string, integer}, string),
              RowKernel([](BytesBuilder& out, Text text, Text delimiter, int32_t number) {
                return SplitPart(out, text, delimiter, number);
              }),
              kMayFail);
  catalog.Add(
      "replace", Takes({string, string, string}, string, {StringLiteral("")}),
      RowKernel([](BytesBuilder& out, Text text, Text from, Text to) { Replace(out, text, from, to); }));
  catalog.Add(
      "translate", Takes({string, string, string}, string),
      RowKernel([](BytesBuilder& out, Text text, Text from, Text to) { Translate(out, text, from, to); }));
}

}  // namespace croupier
