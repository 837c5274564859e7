// DLPack tensors as views, and back. Opt-in: needs dlpack.h, of version 0.6 or later, on the include path.
#pragma once

#include <qkern/core/hide_macros.inl>

#include <qkern/engine/checks.hpp>
#include <qkern/engine/operands.hpp>
#include <qkern/formats/names.hpp>
#include <qkern/interop/strides.hpp>

#include <dlpack/dlpack.h>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <new>
#include <optional>
#include <span>
#include <type_traits>
#include <utility>

namespace qkern::inline QKERN_ISA::detail {

/// DLPack's code for a type. The later ones are numbers, which are part of its ABI, since older headers lack the names.
constexpr std::optional<std::uint8_t> dlpack_code(DataType type, const TypeFacts& facts) {
  if (facts.quantized) return facts.lowest < 0 ? kDLInt : kDLUInt;
  switch (type) {
    case DataType::Float32:
    case DataType::Float16: return kDLFloat;
    case DataType::BFloat16: return kDLBfloat;
    case DataType::Boolean: return 6;
    case DataType::Float8E4M3FN: return 10;
    case DataType::Float8E4M3FNUZ: return 11;
    case DataType::Float8E5M2: return 12;
    case DataType::Float8E5M2FNUZ: return 13;
    case DataType::Float8E8M0: return 14;
    case DataType::Float4E2M1: return 17;
    default: return std::nullopt;
  }
}

constexpr bool is_stored_as(DLDataType dtype, DataType type, const TypeFacts& facts) {
  const bool lanes_fit = dtype.lanes == 1 || (dtype.lanes == 2 && type == DataType::Float4E2M1);
  return lanes_fit && dtype.bits == facts.bits && dtype.code == dlpack_code(type, facts);
}

/// Turns a valid shape and strides that count pairs, as those of torch's float4_e2m1fn_x2 do, into ones that count
/// elements. The two of a pair are neighbours on the last axis, so no one stride fits that axis unless it is dense.
inline bool unpair(Checks& check, TensorInfo& info) {
  if (info.shape.rank() == 0) info.shape = {1};
  const int last = info.shape.rank() - 1;
  if (has_strides(info)) {
    if (info.strides[last] != 1) {
      return check.refuse({"tensor: pairs of 4-bit floats need a last stride of 1, but strides are ", info.strides});
    }
    for (int axis = 0; axis < last; ++axis) info.strides[axis] *= 2;
  }
  info.shape[last] *= 2;
  return check.description("tensor", info);
}

/// The inverse of `unpair`, for a valid tensor. It gives nothing unless every row is a run of whole bytes.
constexpr std::optional<TensorInfo> paired(TensorInfo info) {
  const int last = info.shape.rank() - 1;
  if (info.type != DataType::Float4E2M1 || last < 0) return std::nullopt;
  info.strides = strides_of(info);
  if (info.shape[last] % 2 != 0 || info.strides[last] != 1) return std::nullopt;
  info.shape[last] /= 2;
  for (int axis = 0; axis < last; ++axis) {
    if (info.strides[axis] % 2 != 0) return std::nullopt;
    info.strides[axis] /= 2;
  }
  return info;
}

/// Describes a tensor that kernels can read, as the first built-in type that is stored like its elements.
inline bool describe_dlpack(Checks& check, const DLTensor& tensor, TensorInfo& info) {
  const DLDeviceType device = tensor.device.device_type;
  if (device != kDLCPU && device != kDLCUDAHost && device != kDLROCMHost) {
    return check.refuse({"tensor: device type ", static_cast<int>(device), " is not host memory"});
  }
  const DLDataType dtype = tensor.dtype;
  const auto type = std::find_if(all_data_types.begin(), all_data_types.end(), [&](DataType candidate) {
    return is_stored_as(dtype, candidate, facts_for(candidate));
  });
  if (type == all_data_types.end()) {
    return check.refuse(
        {"tensor: no DataType has code ", dtype.code, ", bits ", dtype.bits, " and lanes ", dtype.lanes});
  }
  if (tensor.ndim < 0 || tensor.ndim > max_rank) {
    return check.refuse({"tensor: ndim must be from 0 to ", max_rank, ", but is ", tensor.ndim});
  }
  if (tensor.ndim > 0 && tensor.shape == nullptr) return check.refuse({"tensor: shape is null"});

  info.type = *type;
  info.shape = std::span(tensor.shape, to_size(tensor.ndim));
  if (tensor.strides != nullptr) info.strides = std::span(tensor.strides, to_size(tensor.ndim));
  info = with_unused_strides_reset(info);
  return check.description("tensor", info) && (dtype.lanes == 1 || unpair(check, info)) &&
         (std::in_range<std::ptrdiff_t>(bytes_for(span_of(info), facts_for(info.type))) ||
          check.refuse({"tensor: the size of shape ", info.shape, " overflows"}));
}

template <class View>
using ElementOf = std::remove_pointer_t<decltype(std::declval<View>().buffer().data())>;

/// A managed tensor, with all that it points to.
template <class Managed>
struct DlpackExport {
  Managed managed;
  Shape shape;
  Dims strides;
  std::shared_ptr<const void> owner;

  static void release(Managed* self) { delete static_cast<DlpackExport*>(self->manager_ctx); }
};

}  // namespace qkern::inline QKERN_ISA::detail

namespace qkern::inline QKERN_ISA {

/// Views a tensor in host memory, which stays its owner's. `Out` is `AnyView`, `AnyConstView`, `View<Type>` or
/// `ConstView<Type>`. DLPack carries no quantization. Erased, integers take the first `DataType` that stores them.
/// A tensor of 4-bit floats in pairs, such as torch's, gives a view whose last axis is twice as long.
template <TensorView Out = AnyView>
Result<Out> from_dlpack(const DLTensor& tensor, const Quantization& quantization = {}) noexcept {
  using Element = detail::ElementOf<Out>;
  detail::Checks check("from_dlpack");
  TensorInfo info{.quantization = quantization};
  if (!detail::describe_dlpack(check, tensor, info)) return check.status();

  std::span<Element> buffer;
  if (tensor.data != nullptr) {
    std::byte* first = static_cast<std::byte*>(tensor.data) + tensor.byte_offset;
    std::byte* lowest = first - detail::first_offset(info) * detail::facts_for(info.type).bytes;
    buffer = {reinterpret_cast<Element*>(lowest), storage_bytes(info) / sizeof(Element)};
  } else if (info.element_count() > 0) {
    check.refuse({"tensor: data is null"});
    return check.status();
  }
  const Out view = [&] {
    if constexpr (detail::is_typed_view<Out>) {
      return Out(buffer, info.shape, quantization).with_strides(info.strides);
    } else {
      return Out(buffer, info);
    }
  }();

  const auto erased = detail::erase<const std::byte>(view);
  if (!detail::is_stored_as(tensor.dtype, view.info().type, erased.type)) {
    check.refuse({"tensor: its elements are stored as ", name(info.type), ", and not as ", erased.type.name});
    return check.status();
  }
  return check.input("tensor", erased) ? Result<Out>(view) : check.status();
}

#if defined(DLPACK_MAJOR_VERSION)
/// `from_dlpack` that also honours the version and the flags: a read-only tensor needs a read-only `Out`.
template <TensorView Out = AnyView>
Result<Out> from_dlpack(const DLManagedTensorVersioned& managed, const Quantization& quantization = {}) noexcept {
  constexpr std::uint64_t padded = 4;  // DLPACK_FLAG_BITMASK_IS_SUBBYTE_TYPE_PADDED, which 1.0 lacks.
  detail::Checks check("from_dlpack");
  if (managed.version.major != DLPACK_MAJOR_VERSION) {
    check.refuse({"tensor: major version must be ", DLPACK_MAJOR_VERSION, ", but is ", managed.version.major});
  } else if ((managed.flags & DLPACK_FLAG_BITMASK_READ_ONLY) != 0 && !std::is_const_v<detail::ElementOf<Out>>) {
    check.refuse({"tensor: it is read-only; ask for an AnyConstView or a ConstView"});
  } else if ((managed.flags & padded) != 0 && managed.dl_tensor.dtype.bits < 8) {
    check.refuse({"tensor: its ", managed.dl_tensor.dtype.bits, "-bit elements are padded, and must be packed"});
  }
  return check.status().ok() ? from_dlpack<Out>(managed.dl_tensor, quantization) : check.status();
}
#endif

/// Describes a view as a `DLManagedTensor` or a `DLManagedTensorVersioned`, and allocates only that description. To
/// hand it to a consumer, `release()` it. It holds `owner`, which can keep the buffer alive, until it is deleted.
/// The quantization is left behind. A read-only view needs the versioned type, since only that can tell the consumer.
/// `Float4E2M1` goes out in pairs, as torch needs it, if every row is a run of whole bytes, and otherwise singly.
template <class Managed = DLManagedTensor, TensorView In>
Result<std::unique_ptr<Managed, void (*)(Managed*)>> to_dlpack(const In& view,
                                                               std::shared_ptr<const void> owner = {}) noexcept {
  using Export = detail::DlpackExport<Managed>;
  const TensorInfo info = detail::with_unused_strides_reset(view.info());
  const auto erased = detail::erase<const std::byte>(view).seen_as(info);
  const std::optional<std::uint8_t> code = detail::dlpack_code(info.type, erased.type);
  detail::Checks check("to_dlpack");
  if (!check.input("view", erased)) return check.status();
  if (!code) {
    check.refuse({"view: DLPack has no type for ", erased.type.name});
    return check.status();
  }
  const std::optional<TensorInfo> pairs = detail::paired(info);
  const TensorInfo& layout = pairs ? *pairs : info;
  const std::uint16_t lanes = pairs ? 2 : 1;
  auto* exported = new (std::nothrow) Export{{}, layout.shape, detail::strides_of(layout), std::move(owner)};
  if (exported == nullptr) return Status(StatusCode::Unavailable, "to_dlpack: out of memory");

  Managed& managed = exported->managed;
  managed.manager_ctx = exported;
  managed.deleter = &Export::release;
  managed.dl_tensor = {.data = info.element_count() > 0 ? const_cast<std::byte*>(erased.data) : nullptr,
                       .device = {kDLCPU, 0},
                       .ndim = info.shape.rank(),
                       .dtype = {*code, static_cast<std::uint8_t>(erased.type.bits), lanes},
                       .shape = &exported->shape[0],
                       .strides = &exported->strides[0],
                       .byte_offset = 0};
#if defined(DLPACK_MAJOR_VERSION)
  if constexpr (std::is_same_v<Managed, DLManagedTensorVersioned>) {
    managed.version = {DLPACK_MAJOR_VERSION, DLPACK_MINOR_VERSION};
    managed.flags = std::is_const_v<detail::ElementOf<In>> ? DLPACK_FLAG_BITMASK_READ_ONLY : 0;
  }
#endif
  return std::unique_ptr<Managed, void (*)(Managed*)>(&managed, managed.deleter);
}

}  // namespace qkern::inline QKERN_ISA

#include <qkern/core/restore_macros.inl>
