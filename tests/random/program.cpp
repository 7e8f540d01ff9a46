#include "random/program.hpp"

#include <sstream>

namespace weft::test {
namespace {

constexpr const char* kind_names[] = {
    "constant",       "scalar",         "item",        "lane",       "variable",
    "operation",      "lazy_select",    "lazy_and",    "lazy_or",    "load",
    "atomic",         "block",          "declare",     "assign",     "observe",
    "store",          "approximate",    "print",       "when",       "range",
    "while_loop",     "with_local",     "else_when",   "exit",       "group_block",
    "for_items",      "for_all_items",  "single",      "reduce",     "reduce_lanes",
    "inclusive_scan", "exclusive_scan", "read_shared", "group_when", "group_range"};
static_assert(std::size(kind_names) == static_cast<int>(Kind::group_range) + 1);

}  // namespace

std::string number_text(ir::Type type, std::uint64_t bits) {
  std::ostringstream text;
  text.precision(17);
  with_plain_type(type, [&]<class T>(T) { text << +from_bits<T>(bits); });
  return text.str();
}

std::string to_text(const Node& node, int depth) {
  if (node.kind == Kind::constant) return number_text(node.type, node.number);
  if (node.kind == Kind::variable) return 'v' + std::to_string(node.number);
  if (node.kind == Kind::block || node.kind == Kind::group_block) {
    std::string text = "{\n";
    for (const Node& statement : node.children) {
      text += std::string(2 * depth + 2, ' ') + to_text(statement, depth + 1) + '\n';
    }
    return text + std::string(2 * static_cast<std::size_t>(depth), ' ') + '}';
  }
  const bool has_op = node.kind == Kind::operation || node.kind == Kind::atomic;
  std::string text = has_op ? ir::name_of(node.op) : kind_names[static_cast<int>(node.kind)];
  if (node.type != ir::Type::none) (text += '.') += ir::name_of(node.type);
  if (node.number != 0) text += '#' + std::to_string(node.number);
  const char* before = "(";
  for (const Node& child : node.children) {
    (text += before) += to_text(child, depth);
    before = ", ";
  }
  return node.children.empty() ? text : text + ')';
}

}  // namespace weft::test
