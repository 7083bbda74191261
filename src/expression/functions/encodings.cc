// Characters as numbers, and bytes as text.
#include <arrow/util/base64.h>
#include <arrow/util/crc32.h>
#include <arrow/util/string.h>

#include <charconv>

#include "expression/function.h"
#include "expression/functions/utf8.h"
#include "expression/kernels/row_kernel.h"

namespace croupier {
namespace {

using arrow::Type;

// Spark breaks lines as MIME does.
constexpr size_t kBase64BytesPerLine = 57;

Kernel DigitsKernel(int base) {
  return RowKernel([base](BytesBuilder& out, int64_t value) {
    char digits[64];
    out.Append(arrow::internal::AsciiToUpper(
        {digits, std::to_chars(digits, std::end(digits), static_cast<uint64_t>(value), base).ptr}));
  });
}

Result<ExprPtr> BindHex(const Function& function, Args args) {
  const bool bytes = TypeId(args[0]) == Type::STRING || TypeId(args[0]) == Type::BINARY;
  if (!bytes) ARROW_RETURN_NOT_OK(CastEach(args, {arrow::int64()}));
  return function.Of(std::move(args), arrow::utf8());
}

Result<Kernel> HexKernel(const Expr& call, const EvalContext&) {
  if (TypeId(call.args()[0]) == Type::INT64) return DigitsKernel(16);
  return RowKernel([](BytesBuilder& out, Text bytes) { out.Append(arrow::HexEncode(bytes)); });
}

Fault Unhex(BytesBuilder& out, Text digits) {
  char* end = out.Reserve(digits.size());
  // With an odd count, the first digit stands alone.
  for (size_t size = 2 - digits.size() % 2; !digits.empty(); digits.remove_prefix(std::exchange(size, 2))) {
    uint8_t byte = 0;
    const Text pair = digits.substr(0, size);
    if (std::from_chars(pair.data(), pair.data() + pair.size(), byte, 16).ptr != pair.end())
      return Fault::kNull;
    *end++ = static_cast<char>(byte);
  }
  out.Commit(end);
  return Fault::kNone;
}

void Base64(BytesBuilder& out, Text bytes) {
  for (size_t done = 0; done < bytes.size(); done += kBase64BytesPerLine) {
    if (done > 0) out.Append("\r\n");
    out.Append(arrow::util::base64_encode(bytes.substr(done, kBase64BytesPerLine)));
  }
}

}  // namespace

void AddEncodings(FunctionCatalog& catalog) {
  const TypePtr& text = arrow::utf8();
  const TypePtr& bytes = arrow::binary();
  catalog.Add("ascii", Takes({text}, arrow::int32()), RowKernel([](Text value) {
                return static_cast<int32_t>(value.empty() ? 0 : CodePoint(TakeCharacter(value)));
              }));
  catalog.Add("chr char", Takes({arrow::int64()}, text), RowKernel([](BytesBuilder& out, int64_t code) {
                if (code >= 0) out.Commit(WriteCodePoint(code & 0xff, out.Reserve(2)));
              }));
  catalog.Add("bin", Takes({arrow::int64()}, text), DigitsKernel(2));
  catalog.Add("hex", {1, 1, BindHex}, HexKernel);
  catalog.Add("unhex", Takes({text}, bytes),
              RowKernel([](BytesBuilder& out, Text digits) { return Unhex(out, digits); }), kMakesNulls);
  catalog.Add("base64", Takes({bytes}, text),
              RowKernel([](BytesBuilder& out, Text value) { Base64(out, value); }));
  catalog.Add("crc32", Takes({bytes}, arrow::int64()), RowKernel([](Text value) -> int64_t {
                return arrow::internal::crc32(0, value.data(), value.size());
              }));
}

}  // namespace croupier
