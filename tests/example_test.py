"""Runs examples/run as a user would, and checks its bytes against the same steps in numpy."""

import subprocess
import tempfile
import unittest
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from PIL import Image

ROOT = Path(__file__).resolve().parent.parent
FLAGS = ["--mean", "120,-3.5,99", "--std", "58.4,57,60", "--scale", "0.02", "--zero-point", "-7", "--pad-to", "16"]


def prepared(image: Image.Image) -> NDArray[np.int8]:
    pixels = np.asarray(image.convert("RGB"), dtype=np.float32)
    real = (pixels - np.array([120, -3.5, 99], np.float32)) / np.array([58.4, 57, 60], np.float32)
    padded = np.pad(real, [(0, -image.height % 16), (0, -image.width % 16), (0, 0)])
    codes = np.rint(padded.transpose(2, 0, 1)[None] / np.float32(0.02)) - 7
    return np.asarray(codes.clip(-128, 127), dtype=np.int8)


def run(*arguments: str | Path) -> subprocess.CompletedProcess[str]:
    return subprocess.run([ROOT / "examples/run", *arguments], capture_output=True, text=True, check=False)


class Example(unittest.TestCase):
    def setUp(self) -> None:
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))
        self.out = self.folder / "out.npy"
        self.picture = Image.fromarray(np.random.default_rng(1).integers(0, 256, (37, 50, 3), dtype=np.uint8))

    def saved(self, name: str, mode: str = "RGB") -> Path:
        self.picture.convert(mode).save(self.folder / name)
        return self.folder / name

    def written(self, name: str, content: bytes) -> Path:
        (self.folder / name).write_bytes(content)
        return self.folder / name

    def assert_matches_numpy(self, path: Path) -> None:
        result = run(path, *FLAGS, "--out", self.out)
        self.assertEqual((result.returncode, result.stderr), (0, ""))
        self.assertIn("agree with the reference", result.stdout)
        with Image.open(path) as image:
            np.testing.assert_array_equal(np.load(self.out), prepared(image), strict=True, err_msg=str(path))

    def assert_refused(self, words: str, *arguments: str | Path) -> None:
        self.out.write_text("kept")
        result = run(*arguments, *([] if "--out" in arguments else ["--out", str(self.out)]))
        self.assertEqual((result.returncode, result.stdout, result.stderr.count("\n")), (2, "", 1), result.stderr)
        self.assertIn(words, result.stderr)
        self.assertEqual(self.out.read_text(), "kept")

    def test_formats(self) -> None:
        for mode in ["RGB", "RGBA", "L", "LA", "P", "1"]:
            self.assert_matches_numpy(self.saved(f"{mode}.png", mode))
        self.assert_matches_numpy(self.saved("a [1] é.ppm"))
        self.assert_matches_numpy(self.saved("colour.jpg"))
        self.assert_matches_numpy(self.saved("grey.jpg", "L"))
        self.assert_matches_numpy(self.written("text.ppm", b"P3\r\n# typed\r\n2 1\r\n15\r\n0 5 15  1 2 3\r\n"))

    def test_photographs_beside_the_project(self) -> None:
        photographs = [*ROOT.glob("../shared/images/*.png"), *ROOT.glob("../shared/images/*.jpg")]
        if not photographs:
            self.skipTest("there are none")
        for path in photographs:
            self.assert_matches_numpy(path)

    def test_letterbox(self) -> None:
        boxed = Image.new("RGB", (50, 47), (114, 114, 114))
        boxed.paste(self.picture, (0, 5))
        result = run(self.saved("in.png"), *FLAGS, "--letterbox", "50x47", "--out", self.out)
        self.assertIn("placed  as 50x37, from column 0 and row 5", result.stdout)
        np.testing.assert_array_equal(np.load(self.out), prepared(boxed), strict=True)

    def test_bad_files(self) -> None:
        self.assert_refused("No such file", self.folder / "absent.png")
        self.assert_refused("folder", self.folder)
        self.assert_refused("empty", self.written("empty.png", b""))
        self.assert_refused("not a PNG, JPEG or PPM", self.written("text.png", b"hello"))
        self.assert_refused("limit", self.written("huge.ppm", b"P6 99999 99999 255 " + bytes(99)))
        for name in ["cut.png", "cut.jpg", "cut.ppm"]:
            whole = self.saved(name).read_bytes()
            self.assert_refused(f"cannot read {self.folder / name}", self.written(name, whole[: len(whole) * 2 // 3]))

    def test_bad_flags(self) -> None:
        bad = {
            "--mean": ["1,2", "1,2,x", "1,2,nan", "1,2,3,4"],
            "--std": ["1,0,1"],
            "--scale": ["0", "1e99", "0,5"],
            "--zero-point": ["128", "1.5"],
            "--pad-to": ["0", "2000000000"],
            "--letterbox": ["640", "0x5", "5x-1", "99999x99999"],
            "--target": ["mmx"],
            "--unknown": ["1"],
        }
        for flag, values in bad.items():
            for value in values:
                self.assert_refused(flag, flag, value)
        self.assert_refused("cannot write", "--out", self.folder / "absent" / "out.npy")
        self.assert_refused("overwrite", self.saved("in.png"), "--out", self.folder / "in.png")


if __name__ == "__main__":
    unittest.main()
