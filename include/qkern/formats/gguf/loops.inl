#include <qkern/formats/gguf/decode.inl>
#include <qkern/formats/gguf/lanes.inl>
