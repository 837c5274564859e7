"""Which type each tensor of a model gets. The rules are those of llama-quantize, without its mixtures."""

import re

from gguf import GGML_QUANT_SIZES, LlamaFileType, ReaderTensor
from gguf import GGMLQuantizationType as Type

# Each type that qkern writes, and what a file of it calls itself.
FILE_TYPES = {
    Type.Q4_0: LlamaFileType.MOSTLY_Q4_0,
    Type.Q4_1: LlamaFileType.MOSTLY_Q4_1,
    Type.Q5_0: LlamaFileType.MOSTLY_Q5_0,
    Type.Q5_1: LlamaFileType.MOSTLY_Q5_1,
    Type.Q8_0: LlamaFileType.MOSTLY_Q8_0,
    Type.Q2_K: LlamaFileType.MOSTLY_Q2_K,
    Type.Q3_K: LlamaFileType.MOSTLY_Q3_K_M,
    Type.Q4_K: LlamaFileType.MOSTLY_Q4_K_M,
    Type.Q5_K: LlamaFileType.MOSTLY_Q5_K_M,
    Type.Q6_K: LlamaFileType.MOSTLY_Q6_K,
    Type.IQ4_NL: LlamaFileType.MOSTLY_IQ4_NL,
    Type.IQ4_XS: LlamaFileType.MOSTLY_IQ4_XS,
    Type.MXFP4: LlamaFileType.MOSTLY_MXFP4_MOE,
}

# A row that is not whole blocks of 256 takes a type with blocks of 32, and at least as many bits.
SMALLER_BLOCKS = {
    Type.Q2_K: Type.Q4_0,
    Type.Q3_K: Type.Q4_0,
    Type.Q4_K: Type.Q5_0,
    Type.Q5_K: Type.Q5_1,
    Type.Q6_K: Type.Q8_0,
    Type.IQ4_XS: Type.IQ4_NL,
}

# Matrices that are too small to matter, too sensitive, or read by an operator that needs floats.
KEPT = re.compile(
    r"""_norm\.weight | ffn_gate_inp\.weight | altup | laurel | per_layer_model_proj
    | ^position_embd\.weight$ | ^token_types\.weight$ | attn_rel_b\.weight | ssm_conv1d | shortconv\.conv\.weight
    | time_mix_(first | [wva][012] | g[12] | decay_w[12] | lerp_fused)\.weight
    | \.position_embd | \.rel_pos | \.patch_embd | \.patch_merger | sam\.(pos_embd | neck\. | net_)""",
    re.VERBOSE,
)


def type_for(tensor: ReaderTensor, wanted: Type) -> Type:
    """The type to store a tensor in, which may be the one that it has."""
    is_matrix = any(extent > 1 for extent in tensor.shape[1:])
    if not is_matrix or not tensor.name.endswith("weight") or KEPT.search(tensor.name):
        return tensor.tensor_type
    for type in (wanted, SMALLER_BLOCKS.get(wanted, wanted)):
        if tensor.shape[0] % GGML_QUANT_SIZES[type][0] == 0:
            return type
    return Type.F16
