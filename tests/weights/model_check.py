"""Converts a real model to each GGUF type with examples/gguf and with llama-quantize, compares them, and runs ours."""

import json
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import ggml
import gguf
import huggingface_hub
import ml_dtypes
import numpy as np
import safetensors
from converter_test import PROGRAM
from samples import MODEL

PROMPT = "The capital of France is"


def add_settings(writer, config, tokenizer):
    writer.add_block_count(config["num_hidden_layers"])
    writer.add_context_length(config["max_position_embeddings"])
    writer.add_embedding_length(config["hidden_size"])
    writer.add_feed_forward_length(config["intermediate_size"])
    writer.add_head_count(config["num_attention_heads"])
    writer.add_head_count_kv(config["num_key_value_heads"])
    writer.add_rope_freq_base(config["rope_theta"])
    writer.add_layer_norm_rms_eps(config["rms_norm_eps"])
    writer.add_file_type(gguf.LlamaFileType.MOSTLY_BF16)
    writer.add_tokenizer_model("gpt2")
    writer.add_tokenizer_pre("smollm")
    writer.add_token_list(sorted(tokenizer["vocab"], key=tokenizer["vocab"].get))
    writer.add_token_merges([merge if isinstance(merge, str) else " ".join(merge) for merge in tokenizer["merges"]])
    writer.add_bos_token_id(config["bos_token_id"])
    writer.add_eos_token_id(config["eos_token_id"])


def write_bf16_model(path):
    """conda-forge's llama.cpp has no converter from safetensors, so this is one for the Llama architecture."""
    config, tokenizer = (
        json.loads(Path(huggingface_hub.hf_hub_download(MODEL, name)).read_text())
        for name in ("config.json", "tokenizer.json")
    )
    writer = gguf.GGUFWriter(path, "llama")
    add_settings(writer, config, tokenizer["model"])
    names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.LLAMA, config["num_hidden_layers"])
    head_size = config["hidden_size"] // config["num_attention_heads"]
    with safetensors.safe_open(huggingface_hub.hf_hub_download(MODEL, "model.safetensors"), "numpy") as file:
        for name in file.keys():  # noqa: SIM118 (it is not a dict)
            values = file.get_tensor(name).astype(ml_dtypes.bfloat16)
            if name.endswith(("q_proj.weight", "k_proj.weight")):  # llama.cpp rotates neighbouring pairs, not halves.
                values = values.reshape(-1, 2, head_size // 2, values.shape[1]).swapaxes(1, 2).reshape(values.shape)
            name = names.get_name(name, try_suffixes=(".weight",))
            if values.ndim == 1:
                writer.add_tensor(name, values.astype(np.float32))
            else:
                writer.add_tensor(name, values.view(np.uint8), raw_dtype=gguf.GGMLQuantizationType.BF16)
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()


def timed(*command):
    start = time.perf_counter()
    result = subprocess.run(command, capture_output=True, text=True, errors="replace", stdin=subprocess.DEVNULL)
    assert result.returncode == 0, result.stderr
    return time.perf_counter() - start, result.stdout


def contents(path):
    model = gguf.GGUFReader(path)
    tensors = {tensor.name: (tensor.tensor_type, tensor.data.shape, tensor.data.tobytes()) for tensor in model.tensors}
    return tensors, model.fields["general.file_type"].contents()


def options_for(type):
    """Most of the model's rows are not whole blocks of 256, on which `--pure` stops. Naming each tensor's type has it
    fall back to smaller blocks, except for the embedding."""
    embeddings = {"Q2_K": "q4_0", "Q3_K": "q4_0", "Q4_K": "q5_0", "Q5_K": "q5_1", "Q6_K": "q8_0", "IQ4_XS": "iq4_nl"}
    return (
        ["--tensor-type", f".*={type}", "--token-embedding-type", embeddings[type]]
        if type in embeddings
        else ["--pure"]
    )


def continuation(model):
    _, text = timed("llama-completion", "-m", model, "-p", PROMPT, "-n", "8", "--temp", "0", "-no-cnv", "-c", "64")
    return " ".join(text.split()).removeprefix(PROMPT).strip()


def main(folder):
    source, ours, theirs = (Path(folder, f"{name}.gguf") for name in ("bf16", "ours", "theirs"))
    write_bf16_model(source)
    assert "Paris" in continuation(source)
    print(f"| Type | examples/gguf, s | llama-quantize, s | {PROMPT} |\n|---|---|---|---|")
    for type in sys.argv[1:] or ggml.TYPES:
        our_time, _ = timed(*PROGRAM, source, ours, type)
        their_time, _ = timed("llama-quantize", *options_for(type), source, theirs, type.replace("MXFP4", "MXFP4_MOE"))
        assert contents(ours) == contents(theirs), f"the {type} tensors differ"
        text = continuation(ours)
        print(f"| {type} | {our_time:.1f} | {their_time:.1f} | {text} |", flush=True)
        assert text and text == continuation(theirs)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(scratch)
