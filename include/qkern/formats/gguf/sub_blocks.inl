// What the formats share in walking over their sub-blocks.

/// The weights of one sub-block, and room for how much each one's error counts.
template <int Size>
struct SubBlock {
  static constexpr int n = Size;

  Reals<Size> x;
  Reals<Size> weights;

  template <class Blocks>
  QKERN_INLINE SubBlock(const Blocks& blocks, int sub) {
    blocks.load(sub * n, n, x.items);
  }

  [[nodiscard]] QKERN_INLINE Sample sample() const { return {n, x.items, weights.items}; }

  /// Makes each weight count as `importance * sqrt(spread + x^2)`, so that large ones count for more.
  template <class Blocks>
  void weigh_by_importance(const Blocks& blocks, int sub, const Real& spread) {
    blocks.load_importance(sub * n, n, weights.items);
    for (int i = 0; i < n; ++i) weights[i] = weights[i] * root_of(spread + x[i] * x[i]);
  }
};

template <class Blocks>
SubBlock(const Blocks&, int) -> SubBlock<Blocks::layout.sub_size>;

template <class Blocks>
QKERN_NOINLINE Real block_sum_of_squares(const Blocks& blocks) {
  Real sum = 0.0f;
  for (int sub = 0; sub < Blocks::layout.subs(); ++sub) {
    const SubBlock values(blocks, sub);
    sum = sum_of_squares(values.n, values.x.items, sum);
  }
  return sum;
}

/// What the searches found for all the sub-blocks. A block stores each offset negated, as a *drop*.
struct Fits {
  Reals<most_subs> steps;
  Reals<most_subs> drops;
  Reals<most_subs> weights;  // How much each step counts, when the steps are quantized in turn.
};

/// `found` has the codes to keep where the step is zero, and is null if it nowhere is.
template <class Blocks>
QKERN_NOINLINE void put_nearest_codes_of(Blocks& blocks, int sub, const Scaling& scaling, const I32* found) {
  constexpr int lowest = -Blocks::layout.zero;
  constexpr int highest = lowest + Blocks::layout.highest_code();
  const SubBlock values(blocks, sub);
  blocks.put_codes(sub, [&](int i) {
    const I32 code = nearest_within((values.x[i] - scaling.offset) / scaling.step, lowest, highest) - splat(lowest);
    return found != nullptr ? select(is_zero(scaling.step), found[i], code) : code;
  });
}

/// Keeps a search's arrays out of its caller's frame, since at 16 lanes they would fill a small stack.
template <class Search>
QKERN_NOINLINE auto in_own_frame(const Search& search, int sub, I32* codes) {
  return search(sub, codes);
}

/// Writes the codes of a block whose scales are written. Those are rounded, so the codes are chosen again for them.
/// Where a step has become zero, the search's own codes stay. That is rare, so it is run again to find them, as
/// `search(sub, codes)`.
template <class Blocks, class Search>
QKERN_NOINLINE void put_nearest_codes(Blocks& blocks, const Search& search) {
  Vectors<Scaling, Blocks::layout.subs()> scalings;
  Format<Blocks::type>::decode_scalings(blocks, scalings.items);
  for (int sub = 0; sub < Blocks::layout.subs(); ++sub) {
    const bool has_zero_step = any(is_zero(scalings[sub].step));
    Codes<Blocks::layout.sub_size> found;
    if (has_zero_step) in_own_frame(search, sub, found.items);
    put_nearest_codes_of(blocks, sub, scalings[sub], has_zero_step ? found.items : nullptr);
  }
}

/// Finds the step and the drop of each sub-block, two at a time. `weighed(sub)` gives a `SubBlock` with its weights.
template <class Blocks, class Weighed>
QKERN_NOINLINE void fit_offsets(const Weighed& weighed, const OffsetSearch& search, Fits& found) {
  constexpr GgufLayout layout = Blocks::layout;
  for (int sub = 0; sub < layout.subs(); sub += 2) {
    const Vectors<SubBlock<layout.sub_size>, 2> values{weighed(sub), weighed(sub + 1)};
    Vectors<OffsetFit<>, 2> fits{
        {{values[0].sample(), layout.highest_code()}, {values[1].sample(), layout.highest_code()}}};
    search_offsets(fits.items, 2, search);
    for (int k = 0; k < 2; ++k) {
      found.steps[sub + k] = fits[k].scaling().step;
      found.drops[sub + k] = -fits[k].scaling().offset;
      found.weights[sub + k] = fits[k].total_weight();
    }
  }
}

/// Quantizes the steps or the drops of the sub-blocks to codes from 0 to `highest`, and returns their own scale.
/// Without an importance, the greatest simply gets the highest code.
template <class Blocks>
Real quantize_scales(const Blocks& blocks, const Reals<most_subs>& scales, const Fits& fits, int highest, I32* codes) {
  constexpr int subs = Blocks::layout.subs();
  if (blocks.has_importance()) return fit_unsigned({subs, scales.items, fits.weights.items}, highest, codes);
  const Real greatest = greatest_of(subs, scales.items, 0.0f);
  const Real inverse = pick(greatest > 0.0f, static_cast<float>(highest) / greatest, 0.0f);
  for (int sub = 0; sub < subs; ++sub) codes[sub] = nearest(inverse * scales[sub]) & splat(0xff);
  return greatest / static_cast<float>(highest);
}

/// One code of a field.
template <class Blocks>
QKERN_INLINE I32 read_field(const Blocks& blocks, const BitField& field, int code) {
  const FieldPlace place = field.place_of(code);
  return shift_right_by(blocks.byte(place.byte), place.bit) & splat(field.mask());
}

/// Fills a field with the bits of `count` codes that start at bit `shift`.
template <class Blocks>
QKERN_INLINE void put_field(Blocks& blocks, const BitField& field, int count, const I32* codes, int shift) {
  for (int byte = 0; byte < count / field.per_byte(); ++byte) {
    I32 bits = splat(0);
    for (int part = 0; part < field.per_byte(); ++part) {
      const I32 piece = shift_right_by(codes[field.code_at(byte, part)], shift) & splat(field.mask());
      bits = bits | piece * splat(1 << (part * field.bits));
    }
    blocks.put_byte(field.offset + byte, bits);
  }
}

/// The steps of sub-blocks as signed multiples of one f16, in six bits each.
struct SixBitSteps {
  int unit_offset;
  BitField low;
  BitField high;

  template <class Blocks>
  QKERN_INLINE void decode(const Blocks& blocks, Scaling* scalings) const {
    constexpr int subs = Blocks::layout.subs();
    const Real unit = blocks.half(unit_offset);
    QKERN_UNROLL
    for (int sub = 0; sub < subs; ++sub) {
      const I32 code = read_field(blocks, low, sub) | shift_left<4>(read_field(blocks, high, sub));
      scalings[sub] = Scaling::of(unit * real_of(code - splat(32)));
    }
  }

  template <class Blocks>
  void put(Blocks& blocks, const Real& unit, const I32* codes) const {
    blocks.put_half(unit_offset, unit);
    put_field(blocks, low, Blocks::layout.subs(), codes, 0);
    put_field(blocks, high, Blocks::layout.subs(), codes, 4);
  }
};
