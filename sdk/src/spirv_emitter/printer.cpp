#include "printer.hpp"

#include <spirv/unified1/OpenCL.std.h>

#include "operations.hpp"

namespace weft::sdk::spirv {

void Printer::add_text(std::string_view text) {
  for (const char letter : text) {
    // A 0 would end the format, and Intel's GPU driver reads escapes in it.
    if (letter == '\0' || letter == '\\') {
      format_ += "%c";
      arguments_.push_back(module_.word(letter));
    } else {
      format_.append(letter == '%' ? 2 : 1, letter);
    }
  }
}

// A float stays one, since the device may have no double.
void Printer::add_value(ir::Type type, Word value) {
  if (ir::is_float(type)) {
    format_ += type == ir::Type::f32 ? "%.9g" : "%.17g";
  } else {
    format_ += ir::size_of(type) == 8 ? "%l" : "%";
    format_ += ir::is_signed(type) ? 'd' : 'u';
    value = convert(module_, bits_type(type), type, value);
  }
  arguments_.push_back(value);
}

void Printer::end_line() {
  arguments_.insert(arguments_.begin(), module_.string(format_ + '\n'));
  module_.call(OpenCLLIB::Printf, ir::Type::i32, arguments_);
  format_.clear();
  arguments_.clear();
}

}  // namespace weft::sdk::spirv
