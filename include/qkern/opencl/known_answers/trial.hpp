// Runs one trial on the device, and describes its tensors to the reference.
#pragma once

#include <qkern/opencl/known_answers/hard_inputs.hpp>
#include <qkern/opencl/launch.hpp>

#include <cstddef>
#include <vector>

namespace qkern::inline QKERN_ISA::detail::ocl {

/// What a kernel wrote.
struct Answer {
  Bytes out;
  std::vector<float> mean{};  // These two are empty unless it keeps statistics.
  std::vector<float> inverse_stddev{};
};

/// Runs a recipe whose output is dense, and waits for it. The caller's queue and the counters are left alone.
inline Result<Answer> answer_of(const Runtime& runtime, const Program& program, const Recipe& recipe, const Bytes& in) {
  const Arguments& arguments = recipe.arguments();
  const std::size_t groups = arguments.groups.keeps_statistics != 0 ? arguments.groups.count : 0;
  // The output starts as a pattern, since new memory may still hold the right answer of an earlier trial.
  Answer answer{Bytes(std::size_t{arguments.count} * arguments.form.out_bytes, std::byte{0xa5}),
                std::vector<float>(groups), std::vector<float>(groups)};
  Result<Launch> launch = Launch::create(runtime, program, recipe);
  if (!launch.ok()) return launch.status();

  const cl::CommandQueue& queue = runtime.test_queue();
  opencl::BufferView from;
  opencl::BufferView to;
  const std::size_t size = answer.out.size();
  Status status = runtime.allocate(from.buffer, in.size(), in.data());
  if (status.ok()) status = runtime.allocate(to.buffer, size, answer.out.data(), CL_MEM_READ_WRITE);
  if (status.ok()) status = launch->enqueue(queue, from, to);
  if (status.ok()) {
    status = outcome_of("running a known-answer test",
                        queue.enqueueReadBuffer(to.buffer, CL_TRUE, 0, size, answer.out.data()));
  }
  if (status.ok()) status = launch->read_statistics(queue, answer.mean, answer.inverse_stddev);
  if (!status.ok()) return status;
  return answer;
}

/// The outcome of several trials. After an error or a wrong answer, there is no need for more.
class Score {
 public:
  [[nodiscard]] bool is_perfect() const { return error_.ok() && is_right_; }
  [[nodiscard]] Result<bool> verdict() const {
    if (!error_.ok()) return error_;
    return is_right_;
  }

  /// `is_right` judges the answer, if there is one.
  template <class Judge>
  void add(const Result<Answer>& answer, const Judge& is_right) {
    if (!is_perfect()) return;
    error_ = answer.status();
    is_right_ = answer.ok() && is_right(*answer);
  }

 private:
  Status error_;
  bool is_right_ = true;
};

template <class Descriptor>
Operation trial_operation(const Descriptor* descriptor, const TensorInfo& in, const TensorInfo& out,
                          Rounding rule = rounding::onnx) {
  return {Descriptor::kernel, descriptor, rule, &in, &out};
}

inline Input reference_input(const Bytes& memory, const TensorInfo& info) {
  Input in{{memory.data(), std::ssize(memory), info, facts_for(info.type)}, nullptr};
  visit_data_type(info.type, [&]<DataType Type>() { in.decode = &decode_one<Codec<Type>>; });
  return in;
}

inline Output reference_output(Bytes& memory, const TensorInfo& info, Rounding rule) {
  Output out{{memory.data(), std::ssize(memory), info, facts_for(info.type)}, nullptr, rule};
  visit_data_type(info.type, [&]<DataType Type>() { out.encode = &encode_one<Codec<Type>>; });
  return out;
}

}  // namespace qkern::inline QKERN_ISA::detail::ocl
