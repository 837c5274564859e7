// Opt-in: cursors that read and write a tensor as real values, when its type is known only at run time.
#pragma once

#include <qkern/core/hide_macros.inl>

#include <qkern/engine/block_operands.hpp>
#include <qkern/engine/checks.hpp>
#include <qkern/engine/element.hpp>
#include <qkern/engine/layout.hpp>

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>
#include <utility>

namespace qkern::detail_abi::inline QKERN_HOME {

/// For a target that has loops, or to read a block type.
QKERN_ENTRY void read_reals(const AnyConstView& in, Target target, Index position, std::span<float> values);
QKERN_ENTRY void write_reals(const AnyView& out, Rounding rule, Target target, Index position,
                             std::span<const float> values);
/// One element of a block type.
QKERN_ENTRY float read_block_element(const AnyConstView& in, Index position);

}  // namespace qkern::detail_abi::inline QKERN_HOME

namespace qkern::inline QKERN_ISA::detail {

/// What a decoder and an encoder share: a checked tensor, a position in it, and reading one element.
template <class Derived, class Byte>
class Cursor {
 public:
  /// The tensor's description.
  [[nodiscard]] const TensorInfo& info() const noexcept { return view_.info(); }
  /// The number of elements.
  [[nodiscard]] Index size() const noexcept { return size_; }
  /// The current element's place in row-major order, whatever the strides are. It may lie outside the tensor.
  [[nodiscard]] Index position() const noexcept { return static_cast<Index>(position_); }

  /// Moves to a position.
  Derived& seek(Index position) noexcept { return move_to(static_cast<std::uint64_t>(position)); }
  /// Moves forward or back.
  Derived& operator++() noexcept { return move_to(position_ + 1); }
  Derived& operator--() noexcept { return move_to(position_ - 1); }
  Derived& operator+=(Index n) noexcept { return move_to(position_ + static_cast<std::uint64_t>(n)); }
  Derived& operator-=(Index n) noexcept { return move_to(position_ - static_cast<std::uint64_t>(n)); }

  /// The real value of the current element, or NaN outside the tensor.
  [[nodiscard]] float get() const noexcept {
    if (!is_inside()) return float_of(f32_quiet_nan);
    if (is_flat()) return decode(flat_address(), affine_of_all());
    if (holds_blocks(view_)) return read_block_element(view_, position());
    const auto at = reference::coordinates_of(info().shape, position());
    return decode(reference::load_bytes(erase<const std::byte>(view_), at).data(), reference::parameters(info(), at));
  }

 protected:
  [[nodiscard]] bool is_inside() const { return position_ < static_cast<std::uint64_t>(size_); }

  /// Whether the tensor is a plain array with one scale, so that an element needs no coordinates.
  [[nodiscard]] bool is_flat() const { return flat_size_ > 0; }
  [[nodiscard]] Byte* flat_address() const { return view_.buffer().data() + position() * flat_size_; }
  [[nodiscard]] Affine affine_of_all() const { return affine_at(info().quantization, 0); }

  /// That as many elements are left as there are values, and that those lie outside the buffer.
  Status check_bulk(const char* call, std::span<const float> values) const {
    Checks check(call);
    if (position() < 0 || std::ssize(values) > size_ - position()) {
      check.refuse({values.size(), " values from position ", position(), " leave a tensor of ", size_, " elements"});
    } else if (AddressRange(values).overlaps(AddressRange(view_.buffer().data(), view_.buffer().size()))) {
      check.refuse({"values and the buffer overlap"});
    }
    return check.status();
  }

  [[nodiscard]] const BasicAnyView<Byte>& tensor() const { return view_; }
  [[nodiscard]] Target target() const { return target_; }

 private:
  friend Derived;

  Cursor(const BasicAnyView<Byte>& view, Target target) : view_(view), size_(info().element_count()), target_(target) {
    const TypeFacts& type = facts_for(info().type);
    const bool is_plain_array = !type.is_packed() && !type.is_block() && (size_ == 0 || Layout(info()).is_dense());
    if (is_plain_array && !info().quantization.has_axis) flat_size_ = static_cast<std::uint8_t>(type.bytes);
  }

  Derived& move_to(std::uint64_t position) {
    position_ = position;
    return static_cast<Derived&>(*this);
  }

  /// A branch on the type, which is always predicted, in place of an indirect call.
  float decode(const std::byte* element, Affine affine) const {
    float value = 0;
    visit_data_type(info().type, [&]<DataType Type>() { value = decode_one<Codec<Type>>(element, affine); });
    return value;
  }

  BasicAnyView<Byte> view_;
  Index size_;
  std::uint64_t position_ = 0;  // Unsigned, so that no move overflows.
  Target target_;
  std::uint8_t flat_size_ = 0;
};

}  // namespace qkern::inline QKERN_ISA::detail

namespace qkern::inline QKERN_ISA {

class Decoder;
class Encoder;

/// Checks a tensor, and gives a cursor at its first element. The buffer and the scale arrays stay borrowed.
inline Result<Decoder> make_decoder(const AnyConstView& in, const Context& context = {}) noexcept;

/// Checks a tensor, and gives a cursor at its first element. The buffer and the scale arrays stay borrowed.
inline Result<Encoder> make_encoder(const AnyView& out, Rounding rule = rounding::onnx,
                                    const Context& context = {}) noexcept;

/// Reads real values from a tensor of any built-in type. It is trivially copyable, and each copy moves by itself.
class Decoder : public detail::Cursor<Decoder, const std::byte> {
 public:
  /// Fills `values` from the current position on, with the context's target, and moves past them.
  Status read(std::span<float> values) noexcept {
    const Status status = check_bulk("Decoder::read", values);
    if (!status.ok() || values.empty()) return status;
    if (detail::is_simd(target()) || detail::holds_blocks(tensor())) {
      detail_abi::read_reals(tensor(), target(), position(), values);
      *this += std::ssize(values);
    } else {
      for (float& value : values) {
        value = get();
        ++*this;
      }
    }
    return {};
  }

 private:
  friend Result<Decoder> make_decoder(const AnyConstView& in, const Context& context) noexcept;

  Decoder(const AnyConstView& in, Target target) : Cursor(in, target) {}
};

/// Writes real values into a tensor of any built-in type but a block type, whose elements cannot be set one by one.
/// It is trivially copyable, and each copy moves by itself.
class Encoder : public detail::Cursor<Encoder, std::byte> {
 public:
  /// Encodes the current element, and returns true. Outside the tensor it writes nothing, and returns false.
  bool set(float value) const noexcept {
    using namespace detail;
    if (!is_inside()) return false;
    if (is_flat()) {
      encode(value, flat_address(), affine_of_all());
    } else {
      const auto at = reference::coordinates_of(info().shape, position());
      ElementBytes element{};
      encode(value, element.data(), reference::parameters(info(), at));
      reference::store_bytes(erase<std::byte>(tensor()), at, element.data());
    }
    return true;
  }

  /// Encodes `values` from the current position on, with the context's target, and moves past them.
  Status write(std::span<const float> values) noexcept {
    const Status status = check_bulk("Encoder::write", values);
    if (!status.ok() || values.empty()) return status;
    if (detail::is_simd(target())) {
      detail_abi::write_reals(tensor(), rule_, target(), position(), values);
      *this += std::ssize(values);
    } else {
      for (const float value : values) {
        set(value);
        ++*this;
      }
    }
    return {};
  }

 private:
  friend Result<Encoder> make_encoder(const AnyView& out, Rounding rule, const Context& context) noexcept;

  Encoder(const AnyView& out, Rounding rule, Target target) : Cursor(out, target), rule_(rule) {}

  void encode(float value, std::byte* element, Affine affine) const {
    detail::visit_data_type(info().type,
                            [&]<DataType Type>() { detail::encode_one<Codec<Type>>(value, element, affine, rule_); });
  }

  Rounding rule_;
};

inline Result<Decoder> make_decoder(const AnyConstView& in, const Context& context) noexcept {
  detail::Checks check("make_decoder", detail::BlockTypes::Taken);
  if (!check.context(context) || !check.input("in", detail::erase<const std::byte>(in)) ||
      !check.decodable("in", in.info(), detail::facts_for(in.info().type))) {
    return check.status();
  }
  return Decoder(in, check.target());
}

inline Result<Encoder> make_encoder(const AnyView& out, Rounding rule, const Context& context) noexcept {
  detail::Checks check("make_encoder");
  if (!check.context(context) || !check.output(detail::erase<std::byte>(out)) ||
      !check.encodable(out.info(), detail::facts_for(out.info().type))) {
    return check.status();
  }
  return Encoder(out, rule, check.target());
}

/// `make_decoder(view(buffer, info))`.
template <detail::SizedBuffer Range>
Result<Decoder> make_decoder(Range&& buffer, const TensorInfo& info, const Context& context = {}) noexcept {
  return make_decoder(view(std::forward<Range>(buffer), info), context);
}

/// `make_encoder(view(buffer, info))`.
template <detail::SizedBuffer Range>
Result<Encoder> make_encoder(Range&& buffer, const TensorInfo& info, Rounding rule = rounding::onnx,
                             const Context& context = {}) noexcept {
  return make_encoder(view(std::forward<Range>(buffer), info), rule, context);
}

}  // namespace qkern::inline QKERN_ISA

#if QKERN_DEFINES_ENTRIES
#include <qkern/engine/access/block_reader.hpp>
#include <qkern/engine/access/reader_writer.hpp>

namespace qkern::detail_abi::inline QKERN_HOME {

QKERN_ENTRY void read_reals(const AnyConstView& in, Target target, Index position, std::span<float> values) {
  const DefaultFloatMode mode;
  if (holds_blocks(in)) return read_blocks(block_source(in), position, std::ssize(values), values.data(), target);
  WithScratch<Reader>(source(in), target).read_into(position, std::ssize(values), values.data());
}

QKERN_ENTRY float read_block_element(const AnyConstView& in, Index position) {
  const DefaultFloatMode mode;
  const GgufDecoding* none = nullptr;
  const GgufDecoding& format =
      *entry_for<first_block_type>(in.info().type, none, []<DataType Type>() { return &gguf_decoding<Type>; });
  const auto* blocks = reinterpret_cast<const std::uint8_t*>(in.buffer().data());
  float value = 0;
  format.decode(blocks + position / format.layout.size * format.layout.bytes,
                static_cast<int>(position % format.layout.size), 1, &value);
  return value;
}

QKERN_ENTRY void write_reals(const AnyView& out, Rounding rule, Target target, Index position,
                             std::span<const float> values) {
  const DefaultFloatMode mode;
  WithScratch<Writer>(sink(out, rule), target).write(position, std::ssize(values), values.data());
}

}  // namespace qkern::detail_abi::inline QKERN_HOME
#endif

#include <qkern/core/restore_macros.inl>
