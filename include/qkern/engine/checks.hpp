// The argument checks that kernels share. They all run before the first write.
#pragma once

#include <qkern/core/float_mode.hpp>
#include <qkern/core/message.hpp>
#include <qkern/engine/first_outside.hpp>
#include <qkern/engine/target.hpp>
#include <qkern/engine/tensor.hpp>

#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <limits>
#include <span>

namespace qkern::inline QKERN_ISA::detail {

/// The most elements that a tensor can have. Sums of a few such counts cannot overflow, nor can one size in bytes.
inline constexpr Index max_elements = Index{1} << 60;

/// What a real argument must be, besides finite.
enum class Sign : std::uint8_t { Any, NotNegative, Positive };

/// Whether a kernel can write its output exactly over its input.
enum class InPlace : std::uint8_t { Allowed, Refused };

/// Whether a kernel takes tensors of a block type.
enum class BlockTypes : std::uint8_t { Refused, Taken };

struct AddressRange {
  AddressRange() = default;
  AddressRange(const void* data, std::size_t bytes) : start(reinterpret_cast<std::uintptr_t>(data)), size(bytes) {}
  template <class T>
  explicit AddressRange(std::span<const T> values) : AddressRange(values.data(), values.size_bytes()) {}

  [[nodiscard]] bool overlaps(const AddressRange& other) const {
    return size > 0 && other.size > 0 && start < other.start + other.size && other.start < start + size;
  }

  [[nodiscard]] bool overlaps(const Quantization& q) const {
    return q.has_axis && (overlaps(AddressRange(q.scales)) || overlaps(AddressRange(q.scale_bits)) ||
                          overlaps(AddressRange(q.zero_points)));
  }

  std::uintptr_t start = 0;
  std::size_t size = 0;
};

/// Each check returns whether it passed, and keeps the refusal if not. So a kernel chains them with `&&`.
/// A call keeps its checks until it returns, and so they also hold the default floating-point mode for it.
class Checks {
 public:
  explicit Checks(const char* kernel, BlockTypes blocks = BlockTypes::Refused) : kernel_(kernel), blocks_(blocks) {}

  [[nodiscard]] QKERN_NOINLINE Status status() const { return status_; }
  /// The target that `context()` selected.
  [[nodiscard]] Target target() const { return target_; }
  /// The threads that its context lends, if any.
  [[nodiscard]] Executor* executor() const { return executor_; }
  /// Whether the output that `operands()` checked has no elements.
  [[nodiscard]] bool nothing_to_write() const { return written_.size == 0; }

  /// Records a refusal, and returns false.
  QKERN_COLD bool refuse(const std::initializer_list<Phrase>& why, StatusCode code = StatusCode::InvalidArgument) {
    status_ = Message().append({kernel_, ": "}).append(why).status(code);
    return false;
  }

  QKERN_NOINLINE bool context(const Context& context) {
    const Result<Target> selected = cpu_target(context);
    if (!selected.ok()) return refuse({selected.status().message()}, selected.status().code());
    target_ = *selected;
    executor_ = context.executor;
    return true;
  }

  /// Each tensor by itself, and that writing the output harms neither.
  QKERN_NOINLINE bool operands(const Tensor<const std::byte>& in, const Tensor<std::byte>& out, InPlace in_place) {
    AddressRange read;
    if (!tensor("in", in, read) || !output(out)) return false;
    if (read.overlaps(written_)) {
      if (in_place == InPlace::Refused) return refuse({"in and out overlap, and this kernel cannot work in place"});
      if (read.start != written_.start || in.type.bits != out.type.bits || !same_strides(in.info, out.info)) {
        return refuse({"in and out overlap, but differ in address, element size or strides"});
      }
    }
    return unwritten("in", in.info.quantization);
  }

  /// `operands`, for a kernel that keeps the shape.
  QKERN_NOINLINE bool same_shape_operands(const Tensor<const std::byte>& in, const Tensor<std::byte>& out,
                                          InPlace in_place) {
    return operands(in, out, in_place) && output_shape(out.info, in.info.shape);
  }

  /// That a valid tensor says what its codes mean.
  QKERN_NOINLINE bool decodable(const char* name, const TensorInfo& info, const TypeFacts& type) {
    return !type.quantized || is_given(info.quantization) ||
           refuse({name, ": ", type.name, " codes need a scale; give the parameters, or {.scale = 1} for raw values"});
  }

  /// That real values can be stored in a valid output.
  QKERN_NOINLINE bool encodable(const TensorInfo& out, const TypeFacts& type) {
    return decodable("out", out, type) &&
           (out.quantization.has_axis || real("out: scale", single_scale(out.quantization), Sign::Positive));
  }

  /// That values can go from one valid tensor to another by way of their meaning.
  QKERN_NOINLINE bool converts(const Tensor<const std::byte>& in, const Tensor<std::byte>& out) {
    return decodable("in", in.info, in.type) && encodable(out.info, out.type);
  }

  /// The one tensor of a call that has an input or an output, but not both.
  bool input(const char* name, const Tensor<const std::byte>& in) {
    AddressRange read;
    return tensor(name, in, read);
  }
  QKERN_NOINLINE bool output(const Tensor<std::byte>& out) {
    return tensor("out", {out.data, out.capacity, out.info, out.type}, written_) &&
           (written_.size == 0 || distinct_elements(out.info)) && unwritten("out", out.info.quantization);
  }

  /// That an output which is not empty goes forwards, and has no two elements in one place.
  QKERN_NOINLINE bool distinct_elements(const TensorInfo& out) {
    if (first_offset(out) > 0) return refuse({"out: strides ", out.strides, " must not be negative"});
    return !has_strides(out) || has_distinct_elements(out) ||
           refuse({"out: strides ", out.strides, " make elements of shape ", out.shape, " overlap"});
  }

  /// A tensor of a built-in type, apart from its buffer.
  bool description(const char* name, const TensorInfo& info) {
    Index span = 0;
    return description(name, info, facts_for(info.type), span);
  }

  QKERN_COLD bool refuse_block_type(const char* name, const TypeFacts& type) {
    return refuse(
        {name, ": ", type.name, " is a block type, which this call does not take; see quantize and dequantize"});
  }

  /// Takes over the outcome of another call.
  QKERN_NOINLINE bool adopt(const Status& status) {
    status_ = status;
    return status.ok();
  }

  QKERN_NOINLINE bool output_shape(const TensorInfo& out, const Shape& expected) {
    return out.shape == expected || refuse({"out: shape must be ", expected, ", but is ", out.shape});
  }

  QKERN_NOINLINE bool shape(const char* name, const Shape& shape) {
    if (shape.truncated()) return refuse({name, ": shape has more than ", max_rank, " axes"});
    Index count = 1;  // Leaves out zeros, so that no product of some of the extents can overflow either.
    for (const Index extent : shape) {
      if (extent < 0) return refuse({name, ": shape ", shape, " has a negative extent"});
      if (extent > 0 && (QKERN_MULTIPLY_OVERFLOWS(count, extent, count) || count > max_elements)) {
        return refuse({name, ": the size of shape ", shape, " overflows"});
      }
    }
    return true;
  }

  QKERN_NOINLINE bool axis(const char* name, Index axis, int rank) {
    return (-rank <= axis && axis < rank) || refuse({name, " ", axis, " is out of range for rank ", rank});
  }

  QKERN_NOINLINE bool real(const char* name, float value, Sign sign) {
    return is_valid(value, sign) || refuse({name, requirement(sign), describe(value)});
  }

  /// That a borrowed array lies outside the output. Call it after `operands`.
  template <class Array>
  bool unwritten(const char* name, const Array& values) {
    return !AddressRange(values.data(), values.size() * sizeof values[0]).overlaps(written_) ||
           refuse({name, " and out overlap"});
  }

  /// That an array which will be written lies outside a valid input and its parameters.
  bool unread(const char* name, std::span<const std::byte> values, const Tensor<const std::byte>& in) {
    const AddressRange range(values);
    const AddressRange elements(in.data - first_offset(in.info) * in.type.bytes,
                                to_size(bytes_for(span_of(in.info), in.type)));
    return !(range.overlaps(elements) || range.overlaps(in.info.quantization)) || refuse({name, " and in overlap"});
  }

  /// Every value of an array. `owner` starts the message.
  QKERN_NOINLINE bool reals(const char* owner, const char* name, std::span<const float> values, Sign sign) {
    for (std::size_t i = 0; i < values.size(); ++i) {
      if (!is_valid(values[i], sign)) return refuse({owner, name, "[", i, "]", requirement(sign), describe(values[i])});
    }
    return true;
  }

 private:
  static bool is_valid(float value, Sign sign) {
    return is_finite(value) && (sign == Sign::Any || value > 0 || (sign == Sign::NotNegative && value == 0));
  }

  static const char* requirement(Sign sign) {
    if (sign == Sign::Any) return " must be finite, but is ";
    return sign == Sign::Positive ? " must be finite and positive, but is " : " must be finite and at least 0, but is ";
  }

  static const char* describe(float invalid) {
    if (!is_finite(invalid)) return is_nan(invalid) ? "NaN" : "infinite";
    return invalid == 0 ? "zero" : "negative";
  }

  /// True if each axis's stride passes everything that the axes with smaller strides span.
  QKERN_NOINLINE static bool has_distinct_elements(const TensorInfo& info) {
    const TensorInfo sorted = with_axes(info, memory_order(info));
    Index span = 1;
    for (int axis = sorted.shape.rank() - 1; axis >= 0; --axis) {
      if (sorted.shape[axis] > 1 && sorted.strides[axis] < span) return false;
      span += (sorted.shape[axis] - 1) * sorted.strides[axis];
    }
    return true;
  }

  QKERN_NOINLINE static bool same_strides(const TensorInfo& in, const TensorInfo& out) {
    if (in.shape != out.shape) return true;  // That gets its own, clearer refusal.
    const Dims in_strides = strides_of(in);
    const Dims out_strides = strides_of(out);
    for (int axis = 0; axis < in.shape.rank(); ++axis) {
      if (in.shape[axis] > 1 && in_strides[axis] != out_strides[axis]) return false;
    }
    return true;
  }

  QKERN_NOINLINE bool description(const char* name, const TensorInfo& info, const TypeFacts& type, Index& span) {
    if (type.bytes == 0)
      return refuse({name, ": type ", static_cast<int>(info.type), " is not built in, so it needs a typed view"});
    if (!shape(name, info.shape) || !strides(name, info, span)) return false;
    if (type.is_packed() && first_offset(info) > 0) {
      return refuse({name, ": strides ", info.strides, " must not be negative for ", type.name, ", which is packed"});
    }
    return (!type.is_block() || whole_blocks(name, info, type)) && quantization(name, info, type);
  }

  QKERN_COLD bool whole_blocks(const char* name, const TensorInfo& info, const TypeFacts& type) {
    if (blocks_ == BlockTypes::Refused) return refuse_block_type(name, type);
    const Shape& shape = info.shape;
    const Index row = row_length_of(shape);
    if (row % type.block_size != 0) {
      return refuse(
          {name, ": a row of ", row, " is not whole blocks of ", type.block_size, ", as ", type.name, " needs"});
    }
    [[maybe_unused]] Index bytes = 0;
    if (QKERN_MULTIPLY_OVERFLOWS(info.element_count() / type.block_size, type.block_bytes, bytes)) {
      return refuse({name, ": the size of shape ", shape, " overflows"});
    }
    return same_strides(info, {.shape = shape}) ||
           refuse({name, ": ", type.name, " must be dense, but has strides ", info.strides});
  }

  QKERN_NOINLINE bool tensor(const char* name, const Tensor<const std::byte>& tensor, AddressRange& region) {
    Index span = 0;
    if (!description(name, tensor.info, tensor.type, span)) return false;
    if (bytes_for(span, tensor.type) > tensor.capacity) {
      return refuse({name, ": the buffer holds ", elements_in(tensor.capacity, tensor.type),
                     " elements, but the tensor spans ", span});
    }
    if (span > 0 && tensor.data == nullptr) return refuse({name, ": the buffer is null"});
    const Index before = has_strides(tensor.info) ? first_offset(tensor.info) * tensor.type.bytes : 0;
    region = {tensor.data - before, to_size(bytes_for(span, tensor.type))};
    if (span > 0 && (region.start & to_size(tensor.type.bytes - 1)) != 0) {
      return refuse({name, ": the buffer is not aligned to the ", tensor.type.bytes, " bytes of ", tensor.type.name});
    }
    return true;
  }

  /// Also gives the number of elements from the lowest to the highest.
  bool strides(const char* name, const TensorInfo& info, Index& span) {
    span = info.element_count();
    if (!has_strides(info)) return true;
    if (info.strides.rank() != info.shape.rank() || info.strides.truncated()) {
      return refuse({name, ": strides ", info.strides, " must have one value per axis of shape ", info.shape});
    }
    Index last = 0;
    for (int axis = 0; axis < info.shape.rank(); ++axis) {
      const Index stride = absolute(info.strides[axis]);
      Index reach = 0;
      if (stride < 0 || (span > 0 && (QKERN_MULTIPLY_OVERFLOWS(info.shape[axis] - 1, stride, reach) ||
                                      reach > max_elements - last))) {
        return refuse({name, ": the size that strides ", info.strides, " span overflows"});
      }
      last += reach;
    }
    if (span > 0) span = last + 1;
    return true;
  }

  bool quantization(const char* name, const TensorInfo& info, const TypeFacts& type) {
    const Quantization& q = info.quantization;
    if (!q.has_axis && (!q.scales.empty() || !q.scale_bits.empty() || !q.zero_points.empty() || is_blocked(q))) {
      return refuse({name, ": scales or zero_points are given without has_axis; use per_axis()"});
    }
    if (!type.takes_scale) return is_identity(q) || refuse({name, ": ", type.name, " takes no scale or zero point"});
    if (q.scale_type > DataType::BFloat16) return refuse({name, ": scale_type must be Float32, Float16 or BFloat16"});
    if (q.is_narrow && !type.quantized) return refuse({name, ": is_narrow needs integer codes, not ", type.name});
    if (!zero_point(name, q.zero_point, type)) return false;
    if (q.has_axis) return per_axis_parameters(name, info, type);
    const float scale = single_scale(q);
    return is_finite(scale) || refuse({name, ": scale", requirement(Sign::Any), describe(scale)});
  }

  bool per_axis_parameters(const char* name, const TensorInfo& info, const TypeFacts& type) {
    const Quantization& q = info.quantization;
    const int rank = info.shape.rank();
    if (q.axis < -rank || q.axis >= rank) {
      return refuse({name, ": quantization axis ", q.axis, " is out of range for rank ", rank});
    }
    if (q.block_size < 0) return refuse({name, ": block_size must be positive"});
    if (q.scale_type == DataType::Float32 ? !q.scale_bits.empty() : !q.scales.empty()) {
      return refuse({name, ": give scales if scale_type is Float32, and scale_bits if it has 16 bits"});
    }
    const Shape grid = parameter_shape(info);
    if (!has_enough(name, q, grid, " scales", std::ssize(q.scales) + std::ssize(q.scale_bits))) return false;
    if (!q.zero_points.empty() && !has_enough(name, q, grid, " zero points", std::ssize(q.zero_points))) return false;
    const auto lowest = static_cast<std::uint32_t>(type.lowest);
    if (const Index i =
            first_outside(q.zero_points, ~std::uint32_t{0}, lowest, static_cast<std::uint32_t>(type.highest));
        i >= 0) {
      return zero_point(name, q.zero_points[to_size(i)], type);
    }
    const std::uint16_t largest =
        q.scale_type == DataType::Float16 ? detail_formats::Float16::highest : detail_formats::BFloat16::highest;
    const Index i = q.scales.empty() ? first_outside<std::uint16_t>(q.scale_bits, 0x7fff, 0, largest)
                                     : first_outside<std::uint32_t>(q.scales, ~f32_sign, 0, f32_infinity - 1);
    return i < 0 || refuse({name, ": scales[", i, "]", requirement(Sign::Any), describe(affine_at(q, i).scale)});
  }

  QKERN_NOINLINE bool has_enough(const char* name, const Quantization& q, const Shape& grid, const char* what,
                                 Index count) {
    const Index needed = product(grid, 0, grid.rank());
    if (count == needed) return true;
    if (!is_blocked(q)) return refuse({name, ": axis ", q.axis, " needs ", needed, what, ", but has ", count});
    return refuse({name, ": blocks of ", q.block_size, " need ", grid, what, ", but there are ", count});
  }

  QKERN_NOINLINE bool zero_point(const char* name, std::int32_t value, const TypeFacts& type) {
    return (type.lowest <= value && value <= type.highest) ||
           refuse({name, ": zero point ", value, " is outside the range of ", type.name, ", ", type.lowest, " to ",
                   type.highest});
  }

  QKERN_NOINLINE bool unwritten(const char* name, const Quantization& q) {
    return !written_.overlaps(q) || refuse({name, ": its scales or zero points lie inside out"});
  }

  DefaultFloatMode mode_;
  const char* kernel_;
  BlockTypes blocks_;
  Target target_ = Target::Reference;
  Executor* executor_ = nullptr;
  AddressRange written_;
  Status status_;
};

inline bool check_integer_type(Checks& check, const char* name, const TypeFacts& type) {
  return type.quantized || check.refuse({name, " must hold integer codes, but is ", type.name});
}

/// An axis to reduce. A scalar is a group of one, as in numpy.
inline bool check_reduced_axis(Checks& check, int axis, const Shape& shape) {
  return (shape.rank() == 0 && (axis == 0 || axis == -1)) || check.axis("axis", axis, shape.rank());
}

/// An array with one value per channel, one for all, or none. The axis matters only in the first case.
inline bool check_per_channel(Checks& check, const char* name, std::span<const float> values, int axis,
                              const Shape& shape) {
  if (values.size() > 1) {
    if (!check.axis("axis", axis, shape.rank())) return false;
    const Index channels = shape[resolve_axis(axis, shape.rank())];
    if (std::ssize(values) != channels) {
      return check.refuse({name, " has ", values.size(), " values, but axis ", axis, " has extent ", channels});
    }
  }
  return check.unwritten(name, values);
}

}  // namespace qkern::inline QKERN_ISA::detail
