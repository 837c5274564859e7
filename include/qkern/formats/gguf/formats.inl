// The GGUF formats. Each lane works on a block of its own, so every sum keeps the order that ggml gives it. A target
// includes this after its ops, and so does the reference, whose vectors have one lane.
//
// A format has a `layout` and two functions:
//   decode_scalings(blocks, scalings)  reads the step and the offset of each sub-block;
//   encode(blocks)                     chooses and writes the scales and the codes.
// `blocks` is a `BlockAccess` of reference.hpp or of lanes.inl.

template <DataType Type>
struct Format;

#include <qkern/formats/gguf/real.inl>

#include <qkern/formats/gguf/fit_offset.inl>
#include <qkern/formats/gguf/fit_scale.inl>

#include <qkern/formats/gguf/fit_levels.inl>
#include <qkern/formats/gguf/sub_blocks.inl>

#include <qkern/formats/gguf/iq4.inl>
#include <qkern/formats/gguf/mxfp4.inl>
#include <qkern/formats/gguf/q2_k.inl>
#include <qkern/formats/gguf/q3_k.inl>
#include <qkern/formats/gguf/q4_k_q5_k.inl>
#include <qkern/formats/gguf/q4_q5.inl>
#include <qkern/formats/gguf/q6_k.inl>
#include <qkern/formats/gguf/q8_0.inl>
