// Writes a plan as a table for people.
#pragma once

#include <qkern/pipeline/fused_pass.hpp>
#include <qkern/pipeline/schedule.hpp>

#include <cstddef>
#include <initializer_list>
#include <ostream>
#include <string_view>

namespace qkern::inline QKERN_ISA::detail {

/// Writes the phrases, and then spaces up to the width. With a width, at least one space follows.
QKERN_COLD inline void print_cell(std::ostream& stream, const std::initializer_list<Phrase>& phrases, Index width = 0) {
  const Status holder = Message().append(phrases).status(StatusCode::Ok);
  const std::string_view text = holder.message();
  stream.write(holder.message(), std::ssize(text));
  for (Index i = lesser(std::ssize(text), width - 1); width > 0 && i < width; ++i) stream.put(' ');
}

/// The heading of the stages from `first` on that share a number.
QKERN_COLD inline void print_heading(std::ostream& stream, const Schedule& schedule, const Pass& pass,
                                     std::size_t first) {
  const int number = schedule.planned[first].pass;
  if (const auto* fused = static_cast<const FusedPass*>(pass.fused)) {
    return print_cell(
        stream, {"pass ", number, ", fused: ", fused->chain().empty() ? "" : "row by row; ", fused->method(), "\n"});
  }
  const bool shares_kernel = first < pass.last && schedule.planned[first + 1].pass == number;
  print_cell(stream, {"pass ", number, shares_kernel ? ", fused: one kernel\n" : "\n"});
}

}  // namespace qkern::inline QKERN_ISA::detail

namespace qkern::detail_abi::inline QKERN_HOME {

QKERN_ENTRY void print_schedule(std::ostream& stream, const Schedule& schedule) {
  print_cell(stream, {"input"}, 27);
  print_cell(stream, {facts_for(schedule.input.type).name, " ", schedule.input.shape, "\n"});
  for (const Pass& pass : schedule.passes) {
    if (pass.section != nullptr) print_cell(stream, {"copy to the device\n"});
    for (std::size_t i = pass.first; i <= pass.last; ++i) {
      const PlannedStage& stage = schedule.planned[i];
      if (i == pass.first || stage.pass != schedule.planned[i - 1].pass) print_heading(stream, schedule, pass, i);
      print_cell(stream, {"  ", i + 1}, 6);
      print_cell(stream, {stage.name}, 21);
      print_cell(stream, {facts_for(stage.output.type).name, " ", stage.output.shape}, 32);
      print_cell(stream, {name(stage.target)});
      if (*stage.fallback_reason != '\0') print_cell(stream, {", not ", name(stage.hint), ": ", stage.fallback_reason});
      stream.put('\n');
    }
    if (pass.section != nullptr) print_cell(stream, {"copy from the device\n"});
  }
  print_cell(stream, {"workspace"}, 27);
  print_cell(stream, {schedule.most_workspace_bytes(), " bytes\n"});
}

}  // namespace qkern::detail_abi::inline QKERN_HOME
