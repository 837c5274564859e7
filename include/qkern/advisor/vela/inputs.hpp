// The models that Vela is given.
#pragma once

#include <qkern/advisor/model.hpp>

#include <flatbuffers/flatbuffers.h>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace qkern::inline QKERN_ISA::advisor::detail {

/// Vela does not escape the names that it prints, so it is given only names that need no escaping.
constexpr char plain(char c) {
  const bool is_alphanumeric = (c >= '0' && c <= '9') || (c >= 'A' && c <= 'Z') || (c >= 'a' && c <= 'z');
  return is_alphanumeric || c == '/' || c == ':' || c == ';' || c == '.' ? c : '_';
}

inline std::string plain_name(std::string_view name) {
  std::string text(name);
  std::transform(text.begin(), text.end(), text.begin(), plain);
  return text;
}

inline std::vector<std::byte> with_plain_names(const Model& model) {
  std::vector<std::byte> copy(model.bytes().begin(), model.bytes().end());
  for (const Subgraph& graph : data_of(model).graph.subgraphs) {
    for (const Tensor& tensor : graph.tensors) {
      for (std::byte& byte : in_copy(copy, model, std::as_bytes(std::span(tensor.name)))) {
        byte = static_cast<std::byte>(plain(static_cast<char>(byte)));
      }
    }
  }
  return copy;
}

/// The same, with no subgraph but the first. Vela leaves a call of another to the CPU, and does not follow it.
inline std::vector<std::byte> first_subgraph_alone(const Model& model) {
  std::vector<std::byte> copy = with_plain_names(model);
  const std::span<std::byte> count = in_copy(copy, model, data_of(model).graph.subgraph_count_field);
  std::fill(count.begin(), count.end(), std::byte{0});
  count[0] = std::byte{1};
  return copy;
}

/// A model with no operator, which Vela compiles with any valid settings.
inline std::vector<std::byte> empty_model() {
  using Link = flatbuffers::Offset<void>;
  const auto field = [](int id) { return static_cast<flatbuffers::voffset_t>(4 + 2 * id); };
  flatbuffers::FlatBufferBuilder builder;
  const auto none = builder.CreateVector(std::vector<Link>());
  const auto buffers = builder.CreateVector(std::vector{Link(builder.EndTable(builder.StartTable()))});

  const auto subgraph = builder.StartTable();
  for (const int list : {0, 1, 2, 3}) builder.AddOffset(field(list), none);  // Tensors, inputs, outputs and operators.
  const auto subgraphs = builder.CreateVector(std::vector{Link(builder.EndTable(subgraph))});

  const auto model = builder.StartTable();
  builder.AddElement<std::uint32_t>(field(0), 3, 0);  // The version.
  builder.AddOffset(field(1), none);                  // The operator codes.
  builder.AddOffset(field(2), subgraphs);
  builder.AddOffset(field(4), buffers);
  builder.Finish(Link(builder.EndTable(model)), "TFL3");
  const Bytes bytes = std::as_bytes(std::span(builder.GetBufferPointer(), builder.GetSize()));
  return {bytes.begin(), bytes.end()};
}

}  // namespace qkern::inline QKERN_ISA::advisor::detail
