// Hides the macros of <windows.h> that are also ordinary names, such as `max` in `larger(a, b)`.
//
// Each public header includes this first and restore_macros.inl last, so the headers behind it need no care. The pairs
// nest. A header of Windows needs these macros, so it must not be included between them.

#pragma push_macro("min")
#pragma push_macro("max")
#pragma push_macro("near")
#pragma push_macro("far")
#pragma push_macro("small")
#undef min
#undef max
#undef near
#undef far
#undef small
