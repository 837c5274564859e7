#pragma once

#include <qkern/engine/checks.hpp>
#include <qkern/kernels/pack/grid.hpp>

#include <cstddef>
#include <cstdint>
#include <span>

namespace qkern::inline QKERN_ISA::detail::weights {

template <class Format>
bool check_settings([[maybe_unused]] Checks& check, [[maybe_unused]] const Format& format) {
  if constexpr (requires { Rule<Format>::check(check, format); }) {
    return Rule<Format>::check(check, format);
  } else {
    return true;
  }
}

/// That weights of a valid shape divide into the scheme's blocks. `name` is theirs.
QKERN_NOINLINE inline bool check_blocks(Checks& check, const char* name, const Shape& shape, const Scheme& scheme) {
  if (scheme.row_end == RowEnd::Ignored) return true;
  const int axes = scheme.block_rows > 1 ? 2 : 1;
  if (shape.rank() < axes) {
    return check.refuse({name, ": shape ", shape, " must have at least ", axes == 1 ? "one axis" : "two axes"});
  }
  const Index columns = shape[shape.rank() - 1];
  if (scheme.row_end == RowEnd::Exact && scheme.block_length != whole_row && columns % scheme.block_length != 0) {
    return check.refuse({name, ": a row of ", columns, " is not whole blocks of ", scheme.block_length});
  }
  return check.shape("data", info_of(scheme, shape).data.shape);  // Padding makes it larger, and adds an axis.
}

inline bool check_weight_type(Checks& check, const char* name, const TensorInfo& info, const TypeFacts& type) {
  return info.type <= DataType::BFloat16 ||
         check.refuse({name, " must be Float32, Float16 or BFloat16, but is ", type.name});
}

/// The arrays of packed weights as a list, for checks that treat them alike.
class ArrayList {
 public:
  ArrayList(const ConstPackedWeights& packed, const PackedInfo& info)
      : arrays_{{"data", packed.data, info.data},
                {"scales", packed.scales, info.scales},
                {"zero_points", packed.zero_points, info.zero_points},
                {"global_scale", packed.global_scale, info.global_scale}} {}

  /// That each is large enough, and that none is given which the format does not have.
  QKERN_NOINLINE bool check_sizes(Checks& check, const Scheme& scheme) const {
    for (const Array& array : arrays_) {
      if (array.given.size() < array.needed) {
        return check.refuse({array.name, ": the buffer holds ", array.given.size(), " bytes, but must hold ",
                             array.needed, " for shape ", array.shape});
      }
      if (array.needed > 0 && array.given.data() == nullptr) return check.refuse({array.name, ": the buffer is null"});
    }
    return check_absent(check, arrays_[2], scheme.has_zero_points) &&
           check_absent(check, arrays_[3], scheme.global_steps != 0);
  }

  /// That writing each harms neither the weights nor another.
  QKERN_NOINLINE bool check_written(Checks& check, const Tensor<const std::byte>& in) const {
    for (const Array& array : arrays_) {
      if (!check.unread(array.name, array.used(), in)) return false;
      for (const Array* other = arrays_; other != &array; ++other) {
        if (AddressRange(array.used()).overlaps(AddressRange(other->used()))) {
          return check.refuse({other->name, " and ", array.name, " overlap"});
        }
      }
    }
    return true;
  }

  /// That each lies outside the output that `check` has seen.
  QKERN_NOINLINE bool check_read(Checks& check) const {
    for (const Array& array : arrays_) {
      if (!check.unwritten(array.name, array.used())) return false;
    }
    return true;
  }

 private:
  struct Array {
    Array(const char* its_name, std::span<const std::byte> bytes, const TensorInfo& info)
        : name(its_name),
          given(bytes),
          shape(info.shape),
          needed(static_cast<std::uint64_t>(bytes_for(info.element_count(), facts_for(info.type)))) {}

    [[nodiscard]] std::span<const std::byte> used() const { return {given.data(), static_cast<std::size_t>(needed)}; }

    const char* name;
    std::span<const std::byte> given;
    Shape shape;
    std::uint64_t needed;
  };

  static bool check_absent(Checks& check, const Array& array, bool is_in_format) {
    return is_in_format || array.given.empty() || check.refuse({array.name, " is given, but the format has none"});
  }

  Array arrays_[4];  // NOLINT(modernize-avoid-c-arrays, modernize-use-default-member-init): see `Tile`.
};

}  // namespace qkern::inline QKERN_ISA::detail::weights
