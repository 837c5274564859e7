/// The part of `Rows` that choosing parameters and fixed-point requantization use.
struct ArithmeticRows {};
