#include <qkern/kernels/resize/weight_loops.inl>

#include <qkern/kernels/resize/element_loops.inl>
#include <qkern/kernels/resize/filter_loops.inl>
#include <qkern/kernels/resize/sample_loops.inl>
