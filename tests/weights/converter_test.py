"""examples/gguf, on small models. model_check.py compares it with llama-quantize on a real one."""

import resource
import signal
import subprocess
import sys
import time
from pathlib import Path

import ggml
import gguf
import numpy as np
import pytest
from samples import real_weights

Type = gguf.GGMLQuantizationType
PROGRAM = [sys.executable, "-B", Path(__file__).parents[2] / "examples/gguf/convert.py"]


def write_model(path, tensors, alignment=None):
    writer = gguf.GGUFWriter(path, "llama")
    writer.add_name("naïve")
    writer.add_token_list(["a", "b c"])
    writer.add_file_type(gguf.LlamaFileType.MOSTLY_BF16)
    if alignment:
        writer.add_custom_alignment(alignment)
    for name, values in tensors.items():
        is_bf16 = values.dtype.name == "bfloat16"
        values = values.copy()
        writer.add_tensor(name, values.view(np.uint8) if is_bf16 else values, raw_dtype=Type.BF16 if is_bf16 else None)
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()
    return path


def convert(*arguments, **settings):
    return subprocess.run([*PROGRAM, *arguments], capture_output=True, text=True, **settings)


def test_each_tensor_gets_its_type_and_ggmls_bytes(tmp_path):
    real = real_weights()
    tensors = {
        "blk.0.ffn_down.weight": (real[:200], "Q4_K"),
        "blk.0.ffn_up_exps.weight": (real[:6, :256].astype(np.float16).reshape(2, 3, 256), "Q4_K"),
        "blk.0.attn_q.weight": (real[:9, :576].astype(np.float32), "Q5_0"),
        "blk.0.attn_k.weight": (real[:9, :50], "F16"),
        "blk.0.attn_norm.weight": (real[0, :256].astype(np.float32), "F32"),
        "scalar.weight": (np.array(2, np.float32), "F32"),
        "blk.0.ffn_gate_inp.weight": (real[:4, :256], "BF16"),
    }
    source = write_model(tmp_path / "in.gguf", {name: values for name, (values, _) in tensors.items()}, alignment=128)
    result = convert(source, tmp_path / "out.gguf", "q4_k")
    assert result.returncode == 0, result.stderr

    model = gguf.GGUFReader(tmp_path / "out.gguf")
    assert model.fields["general.name"].contents() == "naïve"
    assert model.fields["tokenizer.ggml.tokens"].contents() == ["a", "b c"]
    assert model.fields["general.file_type"].contents() == gguf.LlamaFileType.MOSTLY_Q4_K_M
    for tensor, (name, (values, type)) in zip(model.tensors, tensors.items(), strict=True):
        assert (tensor.name, tensor.tensor_type.name, tuple(tensor.shape[::-1])) == (name, type, values.shape)
        if type in ggml.TYPES:
            rows = values.reshape(-1, values.shape[-1]).astype(np.float32)
            expected = ggml.quantize(type, rows)
            error = np.linalg.norm(ggml.dequantize(type, expected) - rows) / np.linalg.norm(rows)
            assert f"error {error:.2%}" in next(line for line in result.stdout.splitlines() if name in line)
        else:
            expected = values.astype(np.float16) if type == "F16" else values
        assert tensor.data.tobytes() == expected.tobytes()
    assert sorted(path.name for path in tmp_path.iterdir()) == ["in.gguf", "out.gguf"]


def test_metadata_keeps_its_bytes(tmp_path):
    source = write_model(tmp_path / "in.gguf", {"a.weight": real_weights()[:2]})
    tokens = b"\x02" + bytes(7) + b"\x01" + bytes(7) + b"a\x03" + bytes(7) + b"b c"
    assert tokens in source.read_bytes()
    spoiled_tokens = tokens.replace(b"b c", b"\xff\xfe\x00")  # Not UTF-8.
    source.write_bytes(source.read_bytes().replace(tokens, spoiled_tokens))
    assert convert(source, tmp_path / "out.gguf", "Q8_0").returncode == 0
    assert spoiled_tokens in (tmp_path / "out.gguf").read_bytes()


@pytest.mark.parametrize("missing", [1, 2000, 100_000])
def test_a_full_disk_leaves_the_earlier_output(tmp_path, missing):
    source, out = write_model(tmp_path / "in.gguf", {"a.weight": real_weights()}), tmp_path / "out.gguf"
    assert convert(source, out, "Q8_0").returncode == 0
    earlier = out.read_bytes()
    room = len(earlier) - missing
    result = convert(source, out, "Q8_0", preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (room, room)))
    assert result.returncode == 1 and "out.gguf: File too large" in result.stderr
    assert out.read_bytes() == earlier and len(list(tmp_path.iterdir())) == 2


def spoiled(value):
    def write(path):
        weights = np.ones((2, 32), np.float32)
        weights[1, 3] = value
        write_model(path, {"a.weight": np.ones((2, 32), np.float32), "b.weight": weights})

    return write


def quantized(path):
    spoiled(1)(path)
    assert convert(path, path.with_name("out.gguf"), "Q8_0").returncode == 0
    path.with_name("out.gguf").replace(path)


def truncated(path):
    spoiled(1)(path)
    path.write_bytes(path.read_bytes()[:-40])


@pytest.mark.parametrize(
    ("write", "message"),
    [
        (spoiled(np.nan), "b.weight, counting rows from 0: quantize: in[1, 3] is NaN"),
        (spoiled(1e9), "b.weight has weights that Q4_0 cannot hold"),
        (quantized, "a.weight is already Q8_0"),
        (truncated, "is not a whole GGUF file"),
        (lambda path: path.write_text("some text"), "is not a whole GGUF file"),
        (lambda path: path.touch(), "is not a whole GGUF file"),
    ],
)
def test_a_refusal_leaves_the_earlier_output(tmp_path, write, message):
    write(tmp_path / "in.gguf")
    (tmp_path / "out.gguf").write_text("earlier")
    result = convert(tmp_path / "in.gguf", tmp_path / "out.gguf", "Q4_0")
    assert result.returncode == 1 and message in result.stderr and "Traceback" not in result.stderr
    assert (tmp_path / "out.gguf").read_text() == "earlier" and len(list(tmp_path.iterdir())) == 2


def test_the_input_is_never_overwritten(tmp_path):
    source = write_model(tmp_path / "in.gguf", {"a.weight": real_weights()[:2]})
    before = source.read_bytes()
    (tmp_path / "link.gguf").symlink_to(source)
    for pair in ((source, source), (tmp_path / "link.gguf", source), (source, tmp_path / "link.gguf")):
        assert "never overwritten" in convert(*pair, "Q4_0").stderr
    assert source.read_bytes() == before


def test_a_stopped_run_leaves_no_file(tmp_path):
    source = write_model(tmp_path / "in.gguf", {f"{k}.weight": real_weights() for k in range(40)})
    process = subprocess.Popen([*PROGRAM, source, tmp_path / "out.gguf", "IQ4_XS", "--threads", "1"])
    while process.poll() is None and not list(tmp_path.glob(".*/partial")):
        time.sleep(0.002)
    process.send_signal(signal.SIGTERM)
    assert process.wait() == 1 and list(tmp_path.iterdir()) == [source]
