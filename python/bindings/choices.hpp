// Python gives presets and enums as strings. These are the means to look one up, and the names that files share.
#pragma once

#include <qkern/core/rounding.hpp>
#include <qkern/formats/names.hpp>
#include <qkern/kernels/color/descriptor.hpp>

#include <array>
#include <initializer_list>
#include <stdexcept>
#include <string>
#include <string_view>

namespace qkern::python {

/// A value, and what Python calls it.
template <class T>
struct Choice {
  std::string_view name;
  T value;
};

/// The value that is called `name`. Any other name is refused, with the argument's name and the choices.
template <class T, class Choices = std::initializer_list<Choice<T>>>
T choose(std::string_view argument, std::string_view name, const Choices& choices) {
  for (const Choice<T>& choice : choices) {
    if (choice.name == name) return choice.value;
  }
  std::string message = std::string(argument) + " must be one of ";
  for (const Choice<T>& choice : choices) message.append("'").append(choice.name).append("', ");
  throw std::invalid_argument(message.append("but is '").append(name).append("'"));
}

/// The built-in type with this name, such as "QAsymmS8".
inline DataType data_type_named(std::string_view text) {
  static constexpr auto choices = [] {
    std::array<Choice<DataType>, all_data_types.size() + all_block_types.size()> all{};
    std::size_t next = 0;
    for (const DataType type : all_data_types) all[next++] = {name(type), type};
    for (const DataType type : all_block_types) all[next++] = {name(type), type};
    return all;
  }();
  return choose<DataType>("type", text, choices);
}

/// The preset of `qkern::rounding` with this name.
inline Rounding rounding_named(std::string_view name) {
  return choose<Rounding>("rounding", name,
                          {{"onnx", rounding::onnx},
                           {"tflite_reference", rounding::tflite_reference},
                           {"armnn", rounding::armnn},
                           {"pytorch", rounding::pytorch},
                           {"xnnpack", rounding::xnnpack}});
}

/// The `YuvMatrix` with this name.
inline YuvMatrix matrix_named(std::string_view name) {
  return choose<YuvMatrix>("matrix", name,
                           {{"bt601_limited", YuvMatrix::Bt601Limited},
                            {"bt601_full", YuvMatrix::Bt601Full},
                            {"bt709_limited", YuvMatrix::Bt709Limited},
                            {"bt709_full", YuvMatrix::Bt709Full},
                            {"bt2020_limited", YuvMatrix::Bt2020Limited},
                            {"bt2020_full", YuvMatrix::Bt2020Full}});
}

}  // namespace qkern::python
