"""Runs examples/litert/run as a user would, and checks its bytes against numpy and LiteRT's own quantize."""

import subprocess
import tempfile
import unittest
from pathlib import Path
from typing import Any

import numpy as np
from ai_edge_litert.interpreter import Interpreter
from from_litert import DEFAULT, REFERENCE, Tensor, one_operator_model
from numpy.typing import NDArray
from PIL import ExifTags, Image

ROOT = Path(__file__).resolve().parent.parent
RESNET = ROOT.parent / "shared/models/pretrainedResnet_quant.tflite"
CAT = ROOT.parent / "shared/images/chelsea.png"
KERNELS = {"default": DEFAULT, "reference": REFERENCE}


def run(*arguments: str | Path) -> subprocess.CompletedProcess[str]:
    return subprocess.run([ROOT / "examples/litert/run", *arguments], capture_output=True, text=True, check=False)


def standardized(path: Path, shape: list[int], mean: str, std: str) -> NDArray[np.float32]:
    _, rows, columns, channels = shape
    with Image.open(path) as image:
        pixels = image.convert("RGB" if channels == 3 else "L")
    height = min(pixels.height, pixels.width * rows // columns)
    width = min(pixels.width, pixels.height * columns // rows)
    left, top = (pixels.width - width) // 2, (pixels.height - height) // 2
    centre = pixels.crop((left, top, left + width, top + height))
    resized = np.atleast_3d(np.asarray(centre.resize((columns, rows), Image.Resampling.BILINEAR), np.float32))
    real = (resized - np.array(mean.split(","), np.float32)) / np.array(std.split(","), np.float32)
    return np.ascontiguousarray(real[None], np.float32)


class LiteRt(unittest.TestCase):
    def setUp(self) -> None:
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))
        self.noise = self.folder / "noise.png"
        Image.fromarray(np.random.default_rng(1).integers(0, 256, (61, 50, 3), dtype=np.uint8)).save(self.noise)

    def small_model(self, dtype: Any, shape: list[int]) -> Path:
        """Its input's scale of 0.1 is where multiplying by the reciprocal differs from dividing."""
        codes, lowest = np.zeros(shape, dtype), int(np.iinfo(dtype).min)
        tensors = [Tensor(codes, 0.1, lowest + 121), Tensor(codes, 1 / 256, lowest)]
        path = self.folder / "model.tflite"
        path.write_bytes(one_operator_model("LOGISTIC", tensors, None))
        return path

    def checked_input(self, model: Path, image: Path, kernels: str, mean: str, std: str) -> NDArray[Any]:
        out = self.folder / "out.npz"
        result = run(model, image, "--kernels", kernels, "--mean", mean, "--std", std, "--out", out)
        self.assertEqual(result.returncode, 0, result.stderr)

        litert = KERNELS[kernels]
        interpreter = Interpreter(model_path=str(model), experimental_op_resolver_type=litert.resolver)
        interpreter.allocate_tensors()
        source, sink = interpreter.get_input_details()[0], interpreter.get_output_details()[0]
        real = standardized(image, source["shape"].tolist(), mean, std)
        codes = Tensor(np.zeros(real.shape, source["dtype"]), *source["quantization"])
        expected = litert.run("QUANTIZE", Tensor(real), codes)["y"]
        interpreter.set_tensor(source["index"], expected)
        interpreter.invoke()
        output = Tensor(interpreter.get_tensor(sink["index"]), *sink["quantization"])
        scores = litert.run("DEQUANTIZE", output, Tensor(np.zeros(output.data.shape, np.float32)))["y"]

        with np.load(out) as saved:
            np.testing.assert_array_equal(saved["input"], expected, strict=True)
            np.testing.assert_array_equal(saved["scores"], scores, strict=True)
        self.assertTrue(result.stdout.startswith(f"class {scores.argmax()}: {scores.max():.4f}\n"), result.stdout)
        return expected

    def assert_each_preset_matches(self, model: Path, image: Path, mean: str, std: str) -> None:
        """The values must lie near ties, so that the wrong preset would fail."""
        default, reference = (self.checked_input(model, image, kernels, mean, std) for kernels in KERNELS)
        self.assertFalse(np.array_equal(default, reference))

    def test_int8_colour(self) -> None:
        self.assert_each_preset_matches(self.small_model(np.int8, [1, 18, 24, 3]), self.noise, "128,99,3", "20,4,12")

    def test_uint8_grey(self) -> None:
        self.assert_each_preset_matches(self.small_model(np.uint8, [1, 70, 31, 1]), self.noise, "128", "20")

    def assert_same_input(self, image: Path, twin: Path) -> None:
        model, out = self.small_model(np.int8, [1, 18, 24, 3]), self.folder / "same.npz"
        expected = self.checked_input(model, twin, "default", "128", "20")
        result = run(model, image, "--mean", "128", "--std", "20", "--out", out)
        self.assertEqual(result.returncode, 0, result.stderr)
        with np.load(out) as saved:
            np.testing.assert_array_equal(saved["input"], expected, strict=True)

    def test_sideways_photograph(self) -> None:
        sideways, twin, exif = self.folder / "phone.jpg", self.folder / "twin.png", Image.Exif()
        exif[ExifTags.Base.Orientation] = 6
        with Image.open(self.noise) as image:
            image.save(sideways, exif=exif)
        with Image.open(sideways) as image:
            Image.fromarray(np.rot90(np.asarray(image), -1)).save(twin)
        self.assert_same_input(sideways, twin)

    def test_16_bit_grey(self) -> None:
        grey, twin = np.random.default_rng(2).integers(0, 256, (61, 50), dtype=np.uint8), self.folder / "twin.png"
        Image.fromarray(grey).save(twin)
        for deep in [self.folder / "deep.png", self.folder / "deep.pgm"]:
            Image.fromarray(grey.astype(np.uint16) * 257).save(deep)
            self.assert_same_input(deep, twin)

    @unittest.skipUnless(RESNET.exists() and CAT.exists(), "there is no model beside the project")
    def test_resnet_sees_a_cat(self) -> None:
        self.assertRegex(run(RESNET, CAT).stdout, r"^class 3: ")  # In CIFAR-10's order.
        self.assert_each_preset_matches(RESNET, CAT, "0.5", "1")

    def test_refusals(self) -> None:
        def assert_refused(words: str, *arguments: str | Path) -> None:
            result = run(*arguments)
            self.assertEqual((result.returncode, result.stdout), (2, ""))
            self.assertRegex(result.stderr.splitlines()[-1], f"^error: .*{words}")

        assert_refused(r"but is int8 \[1, 10\]", self.small_model(np.int8, [1, 10]), self.noise)
        model = self.small_model(np.int8, [1, 4, 4, 3])
        assert_refused("absent", self.folder / "absent.tflite", self.noise)
        assert_refused("cannot identify image", model, model)
        assert_refused("--mean has 2 values", model, self.noise, "--mean", "1,2")
        assert_refused("stddev.* must be finite and positive", model, self.noise, "--std", "0")
        content, misnamed = self.noise.read_bytes(), self.folder / "image.npz"
        misnamed.write_bytes(content)
        assert_refused("overwrite", model, misnamed, "--out", self.folder / "image")
        self.assertEqual(misnamed.read_bytes(), content)


if __name__ == "__main__":
    unittest.main()
