"""Runs examples/run as a user would, and checks its bytes against the same steps in Pillow and numpy."""

import struct
import subprocess
import tempfile
import unittest
import zlib
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL import ExifTags, Image, ImageCms, ImageOps

ROOT = Path(__file__).resolve().parent.parent
FLAGS = ["--mean", "120,-3.5,99", "--std", "58.4,57,60", "--scale", "0.02", "--zero-point", "-7", "--pad-to", "16"]


def prepared(image: Image.Image) -> NDArray[np.int8]:
    pixels = np.asarray(image.convert("RGB"), dtype=np.float32)
    real = (pixels - np.array([120, -3.5, 99], np.float32)) / np.array([58.4, 57, 60], np.float32)
    padded = np.pad(real, [(0, -image.height % 16), (0, -image.width % 16), (0, 0)])
    codes = np.rint(padded.transpose(2, 0, 1)[None] / np.float32(0.02)) - 7
    return np.asarray(codes.clip(-128, 127), dtype=np.int8)


def upright(path: Path) -> Image.Image:
    with path.open("rb") as file, Image.open(file) as image:
        return ImageOps.exif_transpose(image).convert("RGB")


def exif_with(orientation: int, endian: str = ">") -> Image.Exif:
    exif = Image.Exif()
    exif.endian = endian
    exif[ExifTags.Base.Orientation] = orientation
    return exif


def png_of_16_bits(samples: NDArray[np.uint16]) -> bytes:
    """Pillow writes only the grey kind. The samples' axes are rows, columns and channels."""
    height, width, channels = samples.shape
    header = struct.pack(">IIBBBBB", width, height, 16, {1: 0, 2: 4, 3: 2, 4: 6}[channels], 0, 0, 0)
    rows = b"".join(b"\0" + row.astype(">u2").tobytes() for row in samples)
    chunks = [b"IHDR" + header, b"IDAT" + zlib.compress(rows), b"IEND"]
    framed = (struct.pack(">I", len(chunk) - 4) + chunk + struct.pack(">I", zlib.crc32(chunk)) for chunk in chunks)
    return b"\x89PNG\r\n\x1a\n" + b"".join(framed)


def run(*arguments: str | Path, folder: Path | None = None) -> subprocess.CompletedProcess[str]:
    return subprocess.run([ROOT / "examples/run", *arguments], capture_output=True, text=True, check=False, cwd=folder)


class Example(unittest.TestCase):
    def setUp(self) -> None:
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))
        self.out = self.folder / "out.npy"
        self.picture = Image.fromarray(np.random.default_rng(1).integers(0, 256, (37, 50, 3), dtype=np.uint8))

    def saved(self, name: str, mode: str = "RGB", **options: Any) -> Path:
        image = self.picture.convert(mode)
        if "A" in mode:
            image.putalpha(self.picture.getchannel("G"))
        image.save(self.folder / name, **options)
        return self.folder / name

    def written(self, name: str, content: bytes) -> Path:
        (self.folder / name).write_bytes(content)
        return self.folder / name

    def assert_reads_as(self, path: Path, expected: Image.Image) -> None:
        with self.subTest(path.name):
            result = run(path, *FLAGS, "--out", self.out, folder=self.folder)
            self.assertEqual((result.returncode, result.stderr), (0, ""))
            np.testing.assert_array_equal(np.load(self.out), prepared(expected), strict=True)

    def assert_matches_pillow(self, path: Path) -> None:
        self.assert_reads_as(path, upright(path))

    def assert_refused(self, words: str, *arguments: str | Path) -> None:
        self.out.write_text("kept")
        result = run(*arguments, *([] if "--out" in arguments else ["--out", str(self.out)]))
        self.assertEqual((result.returncode, result.stdout, result.stderr.count("\n")), (2, "", 1), result.stderr)
        self.assertIn(words, result.stderr)
        self.assertEqual(self.out.read_text(), "kept")

    def test_formats(self) -> None:
        modes = {
            "png": ["RGB", "RGBA", "L", "LA", "P", "1"],
            "jpg": ["RGB", "L", "CMYK"],
            "tif": ["RGB", "RGBA", "L", "LA", "P", "1", "CMYK"],
            "bmp": ["RGB", "RGBA", "L", "P", "1"],
            "webp": ["RGB", "RGBA"],
            "gif": ["P"],
            "ppm": ["RGB", "L", "1"],
        }
        for extension, names in modes.items():
            for mode in names:
                self.assert_matches_pillow(self.saved(f"{mode}.{extension}", mode))
        self.assert_matches_pillow(self.written("text.ppm", b"P3\r\n# typed\r\n2 1\r\n15\r\n0 5 15  1 2 3\r\n"))

    def test_like_a_model(self) -> None:
        config = b'{"image_processor_type": "SiglipImageProcessor", "size": {"height": 9, "width": 14}}'
        like = ["--like", str(self.written("preprocessor_config.json", config)), "--backend", "pil"]
        path = self.saved("clear.png", "RGBA")
        with Image.open(path) as image:
            rgba = np.asarray(image, np.float64)
        alpha = rgba[..., 3:] / 255
        on_white = Image.fromarray(np.rint(alpha * rgba[..., :3] + (1 - alpha) * 255).astype(np.uint8))
        levels = np.asarray(on_white.resize((14, 9), Image.Resampling.BICUBIC)).transpose(2, 0, 1)[None]
        expected = ((levels * (1 / 255)).astype(np.float32) - np.float32(0.5)) / np.float32(0.5)

        result = run(path, *like, "--check", "--out", self.out)
        self.assertIn("tensor  pixel_values 1x3x9x14 Float32", result.stdout)
        np.testing.assert_array_equal(np.load(self.out), expected, strict=True)
        run(path, *like, "--scale", "0.0078125", "--zero-point", "0", "--out", self.out)
        codes = np.rint(expected * 128).clip(-128, 127).astype(np.int8)
        np.testing.assert_array_equal(np.load(self.out), codes, strict=True)

        self.assert_refused("excludes --mean", path, *like, "--mean", "1,2,3")
        self.assert_refused("both --scale and --zero-point", path, *like, "--scale", "1")
        self.assert_refused("could overwrite a config", path, *like, "--out", like[1])
        self.assert_refused("is not JSON", path, "--like", self.written("cut.json", config[:-1]))

    def test_encodings(self) -> None:
        self.assert_matches_pillow(self.saved("progressive.jpg", progressive=True))
        self.assert_matches_pillow(self.saved("full-chroma.jpg", subsampling=0))
        self.assert_matches_pillow(self.saved("lossless.webp", "RGBA", lossless=True))
        self.assert_matches_pillow(self.saved("transparent.png", "P", transparency=100))
        profile = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes()
        self.assert_matches_pillow(self.saved("profile.jpg", icc_profile=profile))
        for compression in ["tiff_lzw", "tiff_adobe_deflate", "packbits", "jpeg"]:
            self.assert_matches_pillow(self.saved(f"{compression}.tif", compression=compression))

    def test_first_of_several_frames(self) -> None:
        for name in ["frames.tif", "frames.mpo", "frames.gif", "frames.png", "frames.webp"]:
            self.assert_matches_pillow(self.saved(name, save_all=True, append_images=[ImageOps.invert(self.picture)]))

    def test_16_bits(self) -> None:
        samples = np.random.default_rng(2).integers(0, 65536, (37, 50, 4), dtype=np.uint16)
        for channels in [2, 3, 4]:
            self.assert_matches_pillow(self.written(f"{channels}.png", png_of_16_bits(samples[..., :channels])))
        # Pillow keeps the high byte of those, but clips plain grey at 255, which would make this picture white.
        grey = samples[..., 0]
        for name in ["grey.png", "grey.tif", "grey.pgm"]:
            Image.fromarray(grey).save(self.folder / name)
            self.assert_reads_as(self.folder / name, Image.fromarray((grey >> 8).astype(np.uint8)))

    def test_orientations(self) -> None:
        for extension in ["jpg", "tif", "webp", "png"]:
            for orientation in range(1, 9):
                path = self.saved(f"{orientation}.{extension}", exif=exif_with(orientation))
                self.assertEqual(upright(path).size, (37, 50) if orientation > 4 else (50, 37))
                self.assert_matches_pillow(path)
        self.assert_matches_pillow(self.saved("little-endian.jpg", exif=exif_with(6, "<")))
        self.assert_matches_pillow(self.saved("turned-cmyk.jpg", "CMYK", exif=exif_with(8)))
        for meaningless in [0, 9]:
            self.assert_matches_pillow(self.saved(f"{meaningless}.jpg", exif=exif_with(meaningless)))

    def test_sideways_photograph_on_the_simd_path(self) -> None:
        path = self.saved("phone.jpg", exif=exif_with(6))
        result = run(path, *FLAGS, "--check", "--out", self.out)
        self.assertRegex(
            result.stdout, r"37x50\n.*\ntarget  (?!reference).*\ntime .*\ncheck .* agree with the reference"
        )
        with Image.open(path) as stored:
            clockwise = stored.transpose(Image.Transpose.ROTATE_270)
        np.testing.assert_array_equal(np.load(self.out), prepared(clockwise), strict=True)

    def test_reference_runs_only_on_request(self) -> None:
        result = run(self.saved("in.png"))
        self.assertEqual(result.returncode, 0)
        self.assertNotIn("reference", result.stdout)

    def test_stray_bytes_in_a_jpeg(self) -> None:
        for progressive in [False, True]:
            clean = self.saved("clean.jpg", exif=exif_with(6), progressive=progressive)
            whole = clean.read_bytes()
            tables = whole.index(b"\xff\xdb")
            strays = {
                "zeros-before-end": whole[:-2] + bytes(40) + whole[-2:],
                "text-before-end": whole[:-2] + b"stray bytes " * 9 + whole[-2:],
                "after-end": whole + b"a phone's own trailer",
                "between-segments": whole[:tables] + bytes(3) + whole[tables:],
            }
            for name, content in strays.items():
                self.assert_reads_as(self.written(f"{name}-{progressive}.jpg", content), upright(clean))

    def test_odd_file_names(self) -> None:
        content = self.saved("in.png").read_bytes()
        self.written("a.png", self.saved("other.png", "L").read_bytes())  # What some of the names could be taken for.
        names = [
            "png:a.png",
            "12:30.png",
            "a.png[0]",
            "a.png[page=0]",
            "a[0].png",
            "@a.png",
            "%d.png",
            "100%s",
            "*.png",
        ]
        for name in [*names, "a [1] é.png", "wrong.jpg", "wrong.txt", "wrong.csv", "bare"]:
            self.written(name, content)
            self.assert_reads_as(Path(name), self.picture)

    def test_photographs_beside_the_project(self) -> None:
        photographs = [*ROOT.glob("../shared/images/*.png"), *ROOT.glob("../shared/images/*.jpg")]
        if not photographs:
            self.skipTest("there are none")
        for path in photographs:
            self.assert_matches_pillow(path)

    def test_letterbox(self) -> None:
        boxed = Image.new("RGB", (50, 47), (114, 114, 114))
        boxed.paste(self.picture, (0, 5))
        result = run(self.saved("in.png"), *FLAGS, "--letterbox", "50x47", "--check", "--out", self.out)
        self.assertIn("placed  as 50x37, from column 0 and row 5", result.stdout)
        np.testing.assert_array_equal(np.load(self.out), prepared(boxed), strict=True)

    def test_bad_files(self) -> None:
        self.assert_refused("No such file", self.folder / "absent.png")
        self.assert_refused("folder", self.folder)
        self.assert_refused("empty", self.written("empty.png", b""))
        self.assert_refused("not an image", self.written("text.png", b"hello"))
        self.assert_refused("damaged", self.written("hollow.ppm", b"P6 99999 99999 255 " + bytes(99)))
        jpeg = self.saved("in.jpg").read_bytes()
        size = jpeg.index(b"\xff\xc0") + 5
        huge = jpeg[:size] + struct.pack(">HH", 20000, 30000) + jpeg[size + 4 :]
        self.assert_refused("30000x20000, and the limit", self.written("huge.jpg", huge))

    def test_damaged_files(self) -> None:
        paths = [self.saved(f"cut.{extension}") for extension in ["png", "jpg", "ppm", "bmp", "tif", "webp", "gif"]]
        for path in [*paths, self.saved("progressive.jpg", progressive=True)]:
            whole = path.read_bytes()
            for length in [20, len(whole) * 2 // 3, len(whole) - 30]:
                with self.subTest(path.name, length=length):
                    self.assert_refused(f"cannot read {path}: it is damaged", self.written(path.name, whole[:length]))
        jpeg = self.saved("in.jpg").read_bytes()
        self.assert_refused("it is damaged", self.written("gap.jpg", jpeg[: len(jpeg) * 2 // 3] + jpeg[-2:]))

    def test_output_never_replaces_the_image(self) -> None:
        path = self.saved("in.png")
        content = path.read_bytes()
        (self.folder / "soft.npy").symlink_to(path)
        (self.folder / "hard.npy").hardlink_to(path)
        for name in ["in.png", "soft.npy", "hard.npy", f"../{self.folder.name}/in.png"]:
            self.assert_refused("overwrite", path, "--out", self.folder / name)
        for name in ["absent/../in.png", "in.png/", "in.png/."]:
            self.assert_refused("error: ", path, "--out", f"{self.folder}/{name}")
        self.assertEqual(path.read_bytes(), content)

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


if __name__ == "__main__":
    unittest.main()
