// Picks each normalization's loops from those of engine/groups.

/// Those that turn totals into constants. A batch has few of those, so a target may borrow these.
template <NormKind Kind>
NormLoops constant_loops(Tag) {
  NormLoops loops;
  loops.factors = &factor_loop<reduction_of<Kind>>;
  if constexpr (Kind == NormKind::Measured) loops.recentre = &recentre_loop<Reduction::Moments>;
  return loops;
}

template <NormKind Kind, bool Across>
NormLoops norm_loops(Tag) {
  constexpr Reduction sums = reduction_of<Kind>;
  constexpr bool has_gamma = Kind != NormKind::L1 && Kind != NormKind::L2;
  constexpr Formula formula = is_centred(Kind) ? Formula::Centred : has_gamma ? Formula::Weighted : Formula::Scaled;
  NormLoops loops = constant_loops<Kind>(lender_to(Tag{}));
  loops.normalize = {normalize_loop<formula, Across, false>, normalize_loop<formula, Across, has_gamma>};
  if constexpr (Kind != NormKind::Given) {
    loops.reduce = Across ? &reduce_across<sums> : &reduce_along<sums>;
    if constexpr (!Tag::is_compact)
      loops.overlapped = {&overlapped_loop<formula, false, sums>, &overlapped_loop<formula, has_gamma, sums>};
  }
  if constexpr (sums == Reduction::Squares)
    loops.magnitudes = Across ? &reduce_across<Reduction::Magnitudes> : &reduce_along<Reduction::Magnitudes>;
  loops.sums_subnormals = !Tag::flushes_subnormals;
  return loops;
}
