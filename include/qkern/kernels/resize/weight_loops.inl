// The loop that finds weights. Each lane has an output index, so each total is summed in the reference's order.

#include <qkern/kernels/resize/curves.inl>

QKERN_LAZY void weigh_loop(const PlainCurve& given, const WeighedGroup& group, Index count, double* weights) {
  const PlainCurve curve = given;  // A copy, which the stores cannot alias.
  for (Index lane = 0; lane < weighed_at_once; lane += double_lanes) {
    const F64 first = load_doubles(group.firsts.values + lane);
    const F64 end = load_doubles(group.ends.values + lane);
    const F64 centre = load_doubles(group.centres.values + lane);
    F64 x = load_doubles(group.starts.values + lane);
    F64 total{};
    for (Index k = 0; k < count; ++k, x += 1.0) {
      const F64 offset = curve_offset(x, centre, curve.squeeze);
      const F64 height = curve.is_cubic ? cubic_curve(offset, curve.cubic_a) : triangle_curve(offset);
      const F64 weight = x < first ? F64{} : x < end ? height : F64{};
      store_doubles(weights + k * weighed_at_once + lane, weight);
      total += weight;
    }
    for (Index at = lane; at < count * weighed_at_once; at += weighed_at_once)
      store_doubles(weights + at, load_doubles(weights + at) / total);
  }
}
