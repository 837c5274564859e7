"""Checks that tests/conformance/run fails what it should, and says why."""

import json
import struct
import subprocess
import tempfile
import unittest
from pathlib import Path
from typing import Any

RUN = Path(__file__).resolve().parent / "run"
NATIVE = RUN.parents[2] / "build/conformance/tests/conformance/qkern_conformance"
CODES = {"f32": "f", "i32": "i", "i8": "b"}
NAN, INFINITY = float("nan"), float("inf")

Json = dict[str, Any]


def tensor(dtype: str, *values: float) -> Json:
    return {"dtype": dtype, "shape": [len(values)], "hex": struct.pack(f"<{len(values)}{CODES[dtype]}", *values).hex()}


def quantize(**changes: Any) -> Json:
    """Three ties, which go to even."""
    inputs = {"x": tensor("f32", 0.5, 1.5, 2.5), "scale": tensor("f32", 1), "zero_point": tensor("i32", 0)}
    case = {"name": "ties", "op": "quantize", "convention": "onnx", "attrs": {}, "inputs": inputs, "compare": "exact"}
    return case | {"outputs": {"y": tensor("i8", 0, 2, 2)}} | changes


def copy(got: float, want: float, compare: str | Json) -> Json:
    """A case whose result is `got`, and which expects `want`."""
    return quantize(op="cast", inputs={"x": tensor("f32", got)}, outputs={"y": tensor("f32", want)}, compare=compare)


def choice(scale: float, zero_point: int) -> Json:
    """The range from -1 to 254, which gets the scale 1 and the zero point -127."""
    outputs = {"scale": tensor("f32", scale), "zero_point": tensor("i8", zero_point)}
    return quantize(op="choose_quantization", inputs={"x": tensor("f32", -1, 254) | {"shape": [1, 2]}}, outputs=outputs)


def run(content: Any, *arguments: str, program: Path = RUN) -> subprocess.CompletedProcess[str]:
    """Runs cases, or raw text, by a relative path from another folder."""
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "cases.json").write_text(content if isinstance(content, str) else json.dumps(content))
        return subprocess.run([program, *arguments, "cases.json"], cwd=folder, capture_output=True, text=True)


class RunnerTest(unittest.TestCase):
    def expect(self, result: subprocess.CompletedProcess[str], passed: int, failed: int, reason: str = "") -> None:
        self.assertIn(reason, result.stdout)
        self.assertEqual(result.stdout.splitlines()[-1], f"{passed} passed, {failed} failed")
        self.assertEqual(result.returncode, 1 if failed else 0)

    def test_right_cases_pass(self) -> None:
        cases = [quantize(), copy(NAN, -NAN, "exact"), copy(101.5, 100, {"rtol": 0.01, "atol": 0.5}), choice(1, -127)]
        self.expect(run(cases, "--target", "reference"), 4, 0, "target: reference")

    def test_each_bad_case_fails_alone(self) -> None:
        y = tensor("i8", 0, 2, 2)
        loose = {"rtol": 0.01, "atol": 0.5}
        for reason, case in [
            ("cases.json: ties: y[0] is 1, expected 0; 2 of 3 differ", quantize(convention="armnn")),
            ("y[0] is 0 (0x0), expected -0 (0x80000000)", copy(0.0, -0.0, "exact")),
            ("y[0] is 101.75", copy(101.75, 100, loose)),
            ("y[0] is nan", copy(NAN, 1, loose)),
            ("expected nan", copy(1, NAN, loose)),
            ("expected inf", copy(1, INFINITY, loose)),
            ("spare bits", quantize(outputs={"y": {"dtype": "i4", "shape": [3], "hex": "20f2"}})),
            ("scale[0] is 1 (0x3f800000), expected 2", choice(2, -127)),
            ("zero_point[0] is -127, expected -128", choice(1, -128)),
            ("a min and a max in each row", choice(1, -127) | {"inputs": {"x": tensor("f32", -1, 254)}}),
            ("unsupported op 'conv'", quantize(op="conv")),
            ("unsupported convention 'caffe'", quantize(convention="caffe")),
            ("unsupported dtype 'f64'", quantize(outputs={"y": y | {"dtype": "f64"}})),
            ("unsupported output 'z'", quantize(outputs={"y": y, "z": y})),
            ("output 'y' is missing", quantize(outputs={})),
            ("input 'scale' is missing", quantize(inputs={"x": tensor("f32", 0, 2, 2)})),
            ("attribute 'axis' must be", quantize(attrs={"axis": 0.5})),
            ("hex holds 3 bytes, but the shape needs 4", quantize(outputs={"y": y | {"shape": [4]}})),
            ("not hexadecimal", quantize(outputs={"y": y | {"hex": "00020g"}})),
            ("too large", quantize(outputs={"y": y | {"shape": [2**40, 2**40]}})),
            ("quantize: ", quantize(outputs={"y": tensor("i8", 0, 2)})),
            ("case 1: 'name' is missing", 7),
        ]:
            with self.subTest(reason):
                self.expect(run([case, quantize()]), 1, 1, reason)

    def test_a_bad_file_fails(self) -> None:
        self.expect(run([quantize()], "absent.json"), 1, 1, "absent.json: cannot read it")
        self.expect(run([quantize()], "."), 1, 1, "it is a folder")
        self.expect(run("[{"), 0, 1, "cases.json: it is not JSON")
        self.expect(run([]), 0, 1, "one or more cases")

    def test_a_missing_target_does_not_fall_back(self) -> None:
        results = [run([quantize()], "--target", target, program=NATIVE) for target in ["sse2", "neon"]]
        self.expect(max(results, key=lambda result: result.returncode), 0, 1, "is not available")

    def test_a_build_without_opencl_says_so(self) -> None:
        self.expect(run([quantize()], "--target", "opencl", program=NATIVE), 0, 1, "built without OpenCL")

    def test_an_unknown_target_is_refused(self) -> None:
        result = run([quantize()], "--target", "mmx")
        self.assertIn("there is no target 'mmx'", result.stderr)
        self.assertEqual(result.returncode, 2)


if __name__ == "__main__":
    unittest.main()
