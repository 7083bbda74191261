// Measuring, cutting, padding and joining strings.
#include "expression/function.h"
#include "expression/functions/utf8.h"
#include "expression/kernels/nested.h"

namespace croupier {
namespace {

using arrow::Type;

const TypePtr& StringOrBinary(const ExprPtr& arg) {
  return TypeId(arg) == Type::BINARY ? arrow::binary() : arrow::utf8();
}

// Whether each byte of the column is a character.
bool CountsBytes(const arrow::ArrayData& column) {
  return column.type->id() == Type::BINARY || IsAscii(AllCharacters(column));
}

Result<Column> OctetLength(const KernelCall& call) {
  return RunRows(call, [](Text text) { return static_cast<int32_t>(text.size()); });
}

Result<Column> Length(const KernelCall& call) {
  return CountsBytes(*call.args[0]) ? OctetLength(call)
                                    : RunRows(call, [](Text text) { return CountCharacters(text); });
}

Result<ExprPtr> BindLength(const Function& function, Args args) {
  ARROW_RETURN_NOT_OK(CastEach(args, {StringOrBinary(args[0])}));
  return function.Of(std::move(args), arrow::int32());
}

// Positions count from 1, or back from the end; what lies before the start uses up length.
Text Substring(Text text, int64_t position, int64_t length, bool bytes) {
  const int64_t start = position >= 0 ? std::max<int64_t>(position - 1, 0)
                                      : position + (bytes ? std::ssize(text) : CountCharacters(text));
  const auto first = [bytes](Text from, int64_t count) {
    return bytes ? from.substr(0, std::max<int64_t>(count, 0)) : FirstCharacters(from, count);
  };
  text.remove_prefix(first(text, start).size());
  return first(text, length + std::min<int64_t>(start, 0));
}

template <typename Cut>
Kernel CuttingKernel(Cut cut) {
  return [cut](const KernelCall& call) {
    return RunRows(
        call, [cut, bytes = CountsBytes(*call.args[0])](BytesBuilder& out, Text text, int32_t a, int32_t b) {
          out.Append(cut(text, a, b, bytes));
        });
  };
}

Result<ExprPtr> BindCut(const Function& function, Args args) {
  if (args.size() == 2) args.push_back(IntLiteral(INT32_MAX));
  ARROW_RETURN_NOT_OK(CastEach(args, {StringOrBinary(args[0]), arrow::int32(), arrow::int32()}));
  return function.Of(args, args[0]->type());
}

void AddTrim(FunctionCatalog& catalog, std::string_view names, bool left, bool right) {
  const Binder bind = [text_first = Takes({arrow::utf8(), arrow::utf8()}, arrow::utf8(),
                                          {StringLiteral(" ")})](const Function& function, Args args) {
    if (function.name != "btrim") std::ranges::reverse(args);
    return text_first.bind(function, std::move(args));
  };
  catalog.Add(names, {1, 2, bind}, RowKernel([=](BytesBuilder& out, Text text, Text unwanted) {
                const auto is_unwanted = [&](Text character) {
                  return unwanted.size() == 1 ? character.size() == 1 && character[0] == unwanted[0]
                                              : unwanted.find(character) != Text::npos;
                };
                while (left && !text.empty() && is_unwanted(FirstCharacters(text, 1))) TakeCharacter(text);
                while (right && !text.empty() && is_unwanted(LastCharacter(text)))
                  text.remove_suffix(LastCharacter(text).size());
                out.Append(text);
              }),
              kNoBinary);
}

Fault AppendRepeated(BytesBuilder& out, Text text, int64_t times, const KernelCall& call) {
  if (text.empty() || times <= 0) return Fault::kNone;
  if (out.bytes() + times * std::ssize(text) > call.max_bytes) return Fault::kTooLarge;
  const size_t size = times * text.size();
  char* copies = out.Reserve(size);
  for (size_t done = text.copy(copies, text.size()); done < size; done *= 2)
    std::memcpy(copies + done, copies, std::min(done, size - done));
  out.Commit(copies + size);
  return Fault::kNone;
}

Kernel PadKernel(bool left) {
  return [left](const KernelCall& call) {
    return RunRows(call, [&](BytesBuilder& out, Text text, int32_t length, Text pad) {
      text = FirstCharacters(text, length);
      const int64_t missing = int64_t{length} - CountCharacters(text);
      const int64_t pad_length = std::max(1, CountCharacters(pad));
      if (!left) out.Append(text);
      const Fault fault = AppendRepeated(out, pad, missing / pad_length, call);
      out.Append(FirstCharacters(pad, missing % pad_length));
      if (left) out.Append(text);
      return fault;
    });
  };
}

std::vector<RowReader<Text>> TextReaders(std::span<const Column> columns) {
  std::vector<RowReader<Text>> readers;
  for (const Column& column : columns)
    readers.emplace_back(ShapeOf(*column->type) == Shape::kList ? *column->child_data[0] : *column);
  return readers;
}

Result<Column> Concat(const KernelCall& call) {
  const std::vector<RowReader<Text>> parts = TextReaders(call.args);
  ResultRows valid(call);
  BytesBuilder out(call.rows);
  for (int64_t row = 0; row < call.rows; ++row) {
    for (size_t i = 0; i < parts.size() && valid[row]; ++i) out.Append(parts[i][row]);
    out.EndRow();
  }
  return out.Finish(call.type, valid.Finish());
}

Result<ExprPtr> BindConcat(const Function& function, Args args) {
  const auto has_type = [](Type::type id) { return [id](const ExprPtr& arg) { return TypeId(arg) == id; }; };
  if (args.empty()) return StringLiteral("");
  if (std::ranges::any_of(args, has_type(Type::LIST))) {
    ARROW_ASSIGN_OR_RAISE(TypePtr type, Unify(args));
    return ApplyUnchecked("array_concat", std::move(args), std::move(type));
  }
  const TypePtr type = std::ranges::all_of(args, has_type(Type::BINARY)) ? arrow::binary() : arrow::utf8();
  ARROW_RETURN_NOT_OK(CastEach(args, std::vector(args.size(), type)));
  return function.Of(std::move(args), type);
}

// Joins the strings, and the items of the arrays, of `parts`. Null items become `for_null`, if that is given.
Result<Column> Join(const KernelCall& call, std::span<const Column> parts, const Column& separator,
                    const Column* for_null, Bits valid) {
  const std::vector<RowReader<Text>> texts = TextReaders(parts);
  const RowReader<Text> separators(*separator);
  BytesBuilder out(call.rows);
  for (int64_t row = 0; row < call.rows; ++row) {
    bool first = true;
    for (size_t i = 0; i < parts.size() && valid[row]; ++i) {
      const arrow::ArrayData& part = *parts[i];
      const int64_t at = RowMask(part)(row);
      if (!Validity(part)[at]) continue;
      const bool is_list = part.type->id() == Type::LIST;
      const int32_t* offsets = part.GetValues<int32_t>(1) + at;
      for (int64_t item = is_list ? offsets[0] : at; item < (is_list ? offsets[1] : at + 1); ++item) {
        const bool is_null = is_list && !Validity(*part.child_data[0])[item];
        if (is_null && for_null == nullptr) continue;
        if (!std::exchange(first, false)) out.Append(separators[row]);
        out.Append(is_null ? RowReader<Text>(**for_null)[row] : texts[i][item]);
      }
    }
    out.EndRow();
  }
  return out.Finish(call.type, valid.FinishValidity());
}

Result<ExprPtr> BindConcatWithSeparator(const Function& function, Args args) {
  std::vector<TypePtr> types = {arrow::utf8()};
  for (size_t i = 1; i < args.size(); ++i)
    types.push_back(TypeId(args[i]) == Type::LIST ? arrow::list(arrow::utf8()) : arrow::utf8());
  ARROW_RETURN_NOT_OK(CastEach(args, types));
  return function.Of(std::move(args), arrow::utf8());
}

Result<ExprPtr> BindArrayJoin(const Function& function, Args args) {
  ARROW_RETURN_NOT_OK(CastEach(args, {arrow::list(arrow::utf8()), arrow::utf8(), arrow::utf8()}));
  return function.Of(std::move(args), arrow::utf8());
}

Result<Column> ArrayJoin(const KernelCall& call) {
  Bits valid(call.rows, true);
  for (const Column& arg : call.args) valid &= Bits::Valid(*arg, call.rows);
  return Join(call, call.args.first(1), call.args[1], call.args.size() > 2 ? &call.args[2] : nullptr,
              std::move(valid));
}

void Overlay(BytesBuilder& out, Text text, Text replacement, int32_t position, int32_t length) {
  out.Append(Substring(text, 1, position - int64_t{1}, false));
  out.Append(replacement);
  out.Append(Substring(text, int64_t{position} + (length >= 0 ? length : CountCharacters(replacement)),
                       INT32_MAX, false));
}

}  // namespace

void AddStrings(FunctionCatalog& catalog) {
  const TypePtr& text = arrow::utf8();
  const TypePtr& integer = arrow::int32();
  catalog.Add("length len char_length character_length", {1, 1, BindLength}, Length);
  catalog.Add("octet_length", {1, 1, BindLength}, OctetLength);
  catalog.Add("bit_length", {1, 1, [](const Function&, const Args& args) {
                               return Apply("*", {Apply("octet_length", {args[0]}), IntLiteral(8)});
                             }});

  catalog.Add("substring substr", {2, 3, BindCut},
              CuttingKernel([](Text from, int32_t position, int32_t length, bool bytes) {
                return Substring(from, position, length, bytes);
              }));
  catalog.Add("left", {2, 2, [](const Function&, const Args& args) {
                         return Apply("substring", {args[0], IntLiteral(1), args[1]});
                       }});
  catalog.Add("right", {2, 2, BindCut}, CuttingKernel([](Text from, int32_t length, int32_t, bool bytes) {
                return length > 0 ? Substring(from, -length, length, bytes) : Text();
              }),
              kNoBinary);
  catalog.Add("overlay", Takes({text, text, integer, integer}, text, {IntLiteral(-1)}),
              RowKernel([](BytesBuilder& out, Text from, Text replacement, int32_t position, int32_t length) {
                Overlay(out, from, replacement, position, length);
              }),
              kNoBinary);

  AddTrim(catalog, "btrim", true, true);
  AddTrim(catalog, "trim", true, true);
  AddTrim(catalog, "ltrim", true, false);
  AddTrim(catalog, "rtrim", false, true);

  const Signature pads = Takes({text, integer, text}, text, {StringLiteral(" ")});
  catalog.Add("lpad", pads, PadKernel(true), kNoBinary);
  catalog.Add("rpad", pads, PadKernel(false), kNoBinary);
  catalog.Add("repeat", Takes({text, integer}, text), [](const KernelCall& call) {
    return RunRows(call, [&](BytesBuilder& out, Text part, int32_t times) {
      return AppendRepeated(out, part, times, call);
    });
  });
  catalog.Add("space", {1, 1, [](const Function&, const Args& args) {
                          return Apply("repeat", {StringLiteral(" "), args[0]});
                        }});
  catalog.Add("reverse",
              {1, 1,
               [of_text = Takes({text}, text)](const Function& function, const Args& args) {
                 return TypeId(args[0]) == Type::LIST ? Apply("array_reverse", {args[0]})
                                                      : of_text.bind(function, args);
               }},
              RowKernel([](BytesBuilder& out, Text rest) {
                for (; !rest.empty(); rest.remove_suffix(LastCharacter(rest).size()))
                  out.Append(LastCharacter(rest));
              }));

  catalog.Add("concat ||", {0, kAnyCount, BindConcat}, Concat, kCopiesArguments);
  catalog.Add(
      "concat_ws", {1, kAnyCount, BindConcatWithSeparator},
      [](const KernelCall& call) {
        return Join(call, call.args.subspan(1), call.args[0], nullptr, Bits::Valid(*call.args[0], call.rows));
      },
      kCopiesArguments | kSeesNulls);
  catalog.Add("array_join", {2, 3, BindArrayJoin}, ArrayJoin);
}

}  // namespace croupier
