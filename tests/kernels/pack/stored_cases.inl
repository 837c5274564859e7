// CRC-32s from torchao 0.18.0, onnxruntime 1.32.0, bitsandbytes 0.51.0. tests/weights/scaled_store.py prints this.
// clang-format off
{MxFp8E4M3{Floor}, {3, 736}, {0x9505825e, 0xbd317e94, 0x463decd0}, 0xb11b06bd},
{MxFp8E4M3{Rceil}, {3, 736}, {0xd8d64021, 0x39459b37, 0x707d33d1}, 0xeb569d61},
{MxFp8E5M2{Floor}, {3, 736}, {0xe4c73f60, 0xeccd258b, 0xf9b0417b}, 0x0737d5a7},
{MxFp8E5M2{Rceil}, {3, 736}, {0x349d37e7, 0x7b043995, 0x377f06a5}, 0xb85b208d},
{MxFp4{Floor}, {3, 736}, {0xb4f6395c, 0xe8622037, 0x37017d16}, 0x10b147db},
{MxFp4{Rceil}, {3, 736}, {0x61f47761, 0xb933008c, 0x0839ada1}, 0xdb9f3a96},
{NvFp4{}, {3, 720}, {0x016eaa73, 0x3c6e5471, 0x686d7b60}, 0x9e20dd33},
{Fp8PerRow{}, {9, 150}, {0xa2ab5277, 0x93c7c54f, 0x6dad7d55}, 0x8cf618eb},
{Fp8Block{}, {128, 256}, {0x1ed64280, 0x2b90d537, 0xef56164e}, 0x87acd8fd},
{Int8PerRow{}, {9, 150}, {0x2c213788, 0xcd4a9fda, 0x0e2e8595}, 0x009111aa},
{MatMulNBits{4, 32, false}, {7, 210}, {0xdd986849, 0xf0454689, 0x159ccd3c}, 0xc74bf903},
{MatMulNBits{4, 32, true}, {7, 210}, {0x59800e61, 0x4c6ac411, 0xffb70778}, 0x0359306a},
{MatMulNBits{8, 64, false}, {7, 210}, {0xd66a0ea1, 0xfdb319dc, 0xda03d07b}, 0x19af6f5c},
{MatMulNBits{8, 64, true}, {7, 210}, {0x3a5abb39, 0x3c217a5c, 0x18591370}, 0x16a5658a},
{Nf4{}, {11, 211}, {0xf3e5a068, 0x9c79f29b, 0xda6cede7}, 0xb81c2fc8},
    // clang-format on
