"""The rules against real Vela, whose verdict is read from the model that it compiles."""

import itertools
import os
import random
from pathlib import Path

import limits
import numpy as np
import operators as o
from models import Operator, Tensor, constant, model_of, operator_types, small_network, streaming_model, unpacked
from support import EFFORT, REAL_MODELS, U55, U65, U85, AdvisorTest, Json


def random_operator(draw: random.Random) -> Operator:
    def pair(most: int) -> o.Pair:
        return draw.randint(1, most), draw.randint(1, most)

    def resize() -> Operator:
        start, factor, corners = pair(4), draw.choice([1, 2, 2, 3, 4, 8]), draw.random() < 0.4
        height, width = (draw.choice([(n - corners) * factor + corners] * 4 + [1, n]) for n in start)
        centers = not corners and draw.random() < 0.5
        return o.resize(draw.choice(["BILINEAR", "NEAREST_NEIGHBOR"]), start, (height, width), corners, centers)

    image = (draw.choice([1, 1, 1, 2]), draw.randint(10, 20), draw.randint(10, 20), draw.choice([1, 2, 4]))
    shape = [draw.randint(1, 4) for _ in range(draw.randint(2, 5))]
    axes = draw.sample(range(len(shape)), len(shape))
    padding = draw.choice([o.SAME, o.VALID])
    operator = draw.choice(
        [
            lambda: o.conv(image, pair(4), pair(5), padding, draw.choice([(1, 1), pair(3)])),
            lambda: o.depthwise(image, pair(5), pair(4), draw.randint(1, 2)),
            lambda: o.transposed((1, *pair(3), 4), pair(3), pair(2), padding),
            lambda: o.pool(draw.choice(["AVERAGE", "MAX"]), image, pair(10), pair(5), padding),
            lambda: o.reduce(draw.choice(["MEAN", "MEAN", "SUM", "REDUCE_MAX"]), shape, axes[: draw.randint(1, 2)]),
            lambda: o.binary(draw.choice(o.BINARY), shape, [draw.choice([1, n]) for n in shape[1:]]),
            lambda: o.strided(shape, [draw.choice([1, 1, 2]) for _ in shape]),
            lambda: o.pad(draw.choice(["PAD", "PADV2", "MIRROR_PAD"]), [n + 1 for n in shape], axes[:2]),
            lambda: o.transpose(shape, axes),
            lambda: draw.choice(o.of_any_rank(shape)),
            lambda: draw.choice(o.only_on_the_u85(shape)),
            lambda: o.gather(shape, axes[0], draw.randint(0, axes[0])),
            lambda: o.lstm(*pair(3), *pair(20), time_major=draw.random() < 0.5),
            resize,
        ]
    )()
    if "CONV" in operator.type and draw.random() < 0.2:
        operator = o.with_input(limits.computed(operator, 1), 1, scales=[0.002])
    operator = o.as_type(operator, draw.choice(["int8"] * 5 + ["int16", "int16", "uint8", "int32"]))
    return o.with_activations(operator, zero_point=draw.choice([0, 0, 0, 3, -128]))


def types_on_cpu(report: Json) -> list[str]:
    return sorted(entry["type"] for entry in report["operators"] if entry["placement"] == "cpu")


class PlacementTest(AdvisorTest):
    def check(self, operator: Operator, target: str = U55) -> Json:
        """That Vela bears out what the advisor says of one operator, which it returns."""
        model = self.save(model_of([operator]))
        report = self.report(model, target=target)
        entry: Json = report["operators"][0]
        self.assertEqual(entry["type"], operator.type)
        self.assertEqual(entry["reasons"] == [], entry["placement"] == "npu")
        if report["compatibility"]["refused_by_vela"]:
            self.assertIsNone(self.left_on_cpu(model, target), entry)
        elif entry["placement"] == "npu":
            self.assertEqual(self.left_on_cpu(model, target), [])
        elif entry["placement"] == "cpu":  # Vela crashes on a few of the constraints that it lists.
            self.assertIn(self.left_on_cpu(model, target), ([operator.type], None), entry)
        return entry

    def test_either_side_of_each_limit(self) -> None:
        for number, (inside, outside, reason) in enumerate(limits.all_limits()):
            for target in (U55, U65) if EFFORT > 1 else ((U55, U65)[number % 2],):
                with self.subTest(type=outside.type, reason=reason, target=target):
                    self.assertEqual(self.check(inside, target)["placement"], "npu")
                    entry = self.check(outside, target)
                    self.assertEqual(entry["placement"], "cpu")
                    self.assertIn(reason, "\n".join(entry["reasons"]))

    def test_the_limits_of_the_u85(self) -> None:
        for inside, outside, reason in limits.u85_limits():
            with self.subTest(type=outside.type, reason=reason):
                self.assertEqual(self.check(inside, U85)["placement"], "npu")
                entry = self.check(outside, U85)
                self.assertEqual(entry["placement"], "cpu")
                self.assertIn(reason, "\n".join(entry["reasons"]))

    def test_the_u85_past_each_limit_of_the_others(self) -> None:
        for inside, outside, reason in limits.all_limits()[:: 1 if EFFORT > 1 else 3]:
            with self.subTest(type=outside.type, reason=reason):
                for operator in [outside, inside] if EFFORT > 1 else [outside]:
                    self.check(operator, U85)

    def test_every_operator_of_the_u85(self) -> None:
        others = ["uint8", "int16", "int32", "int64", "bool"]
        for number, operator in enumerate(o.every_operator() + o.only_on_the_u85()):
            with self.subTest(type=operator.type):
                self.assertEqual(self.check(operator, U85)["placement"], "npu")
                for dtype in others if EFFORT > 1 else [others[number % 5]] * (number % 2):
                    self.check(o.as_type(operator, dtype), U85)

    def test_every_operator_in_every_type(self) -> None:
        others = ["uint8", "int16", "int32"]
        for number, operator in enumerate(o.every_operator()):
            with self.subTest(type=operator.type):
                self.assertEqual(self.check(operator)["placement"], "npu")
                for dtype in others if EFFORT > 1 else [others[number % 3]]:
                    self.check(o.as_type(operator, dtype))

    def test_operators_that_the_npu_lacks(self) -> None:
        for operator in limits.never_on_the_u55():
            with self.subTest(type=operator.type):
                self.assertEqual(self.check(operator)["placement"], "cpu")
                if EFFORT > 1:
                    self.check(operator, U85)

    def test_what_is_beyond_the_rules_is_unchecked(self) -> None:
        for operator in limits.beyond_the_rules():
            with self.subTest(type=operator.type):
                self.assertEqual(self.check(operator)["placement"], "unchecked")

    def test_random_operators(self) -> None:
        first = int(os.environ.get("QKERN_TEST_SEED", "0"))
        for seed in range(first, first + int(30 * EFFORT)):
            draw = random.Random(seed)
            operator = random_operator(draw)
            shapes = [(t.dtype, t.shape) for t in [*operator.inputs, *operator.outputs] if t]
            with self.subTest(QKERN_TEST_SEED=seed, type=operator.type, shapes=shapes, fields=operator.fields):
                self.check(operator, draw.choice([U55, U65, U85, U85]))

    def test_every_failed_constraint_is_given(self) -> None:
        operator = o.with_input(limits.computed(o.depthwise(stride=(4, 5)), 2), 0, dtype="int32")
        reasons = self.check(operator)["reasons"]
        self.assertEqual(len(reasons), 4)
        for reason, part in zip(reasons, ["INT32", "bias is computed", "height is 4", "width is 5"], strict=True):
            self.assertIn(part, reason)

    def mixed_model(self) -> Path:
        """The NPU, the CPU and the NPU, with no names, and then a subgraph that starts on the CPU."""
        a, b, c, d = (Tensor(o.IMAGE, name=b"") for _ in range(4))
        chain = [Operator("TANH", [a], [b]), Operator("SQRT", [b], [c]), Operator("TANH", [c], [d])]
        return self.save(model_of(chain, [o.conv((1, 16, 16, 4), (5, 5), (4, 4)), o.dense()]))

    def test_totals(self) -> None:
        report = self.report(self.mixed_model())
        self.assertEqual([entry["placement"] for entry in report["operators"]], ["npu", "cpu", "npu", "cpu", "npu"])
        self.assertEqual([entry["subgraph"] for entry in report["operators"]], [0, 0, 0, 1, 1])
        totals = report["compatibility"]
        self.assertEqual([totals[key] for key in ("npu", "cpu", "unchecked", "switches")], [3, 2, 0, 3])
        self.assertAlmostEqual(totals["cpu_mac_share"], 6400 / (6400 + 64))

    def totals(self, *operators: Operator) -> Json:
        totals: Json = self.report(self.save(model_of(operators)))["compatibility"]
        return totals

    def test_the_cpu_share_is_given_only_where_nothing_unknown_can_change_it(self) -> None:
        on_npu, on_cpu = o.dense(16, 12), o.with_activations(o.dense(16, 4), dtype="float32", scales=())
        for operators, share in [
            ([on_npu, on_cpu, o.unary("SPACE_TO_BATCH_ND")], 0.25),
            ([on_cpu, o.unary("SVDF")], 1),
            ([on_npu, limits.computed(o.conv(), 1)], "it depends on 1 unchecked operator"),
            ([on_npu, o.lstm()], 0),
            ([on_npu, o.lstm(cells=1)], "it depends on 1 unchecked operator"),
            ([on_npu, o.unary("SVDF")], "it depends on 1 uncounted operator"),
            ([on_npu, on_cpu, o.unary("SVDF"), o.lstm()], "it depends on 2 uncounted operators"),
            ([o.unary("SVDF")], "no operator has counted MACs"),
        ]:
            with self.subTest(types=[operator.type for operator in operators]):
                expected = {"status": "unavailable", "reason": share} if isinstance(share, str) else share
                self.assertEqual(self.totals(*operators)["cpu_mac_share"], expected)

    def sharing_buffers(self, count: int, zero_points: int) -> list[Json]:
        """Dense layers with tensors of their own, but one buffer of weights, all 127, and one of biases."""
        size = 2**18
        operators = [o.dense(1, 1) for _ in range(count)]
        operators[0].inputs = [
            Tensor([1, size]),
            constant(np.full((1, size), 127), "int8", [0.01]),
            constant(np.full(size, 2**40), "int64"),
        ]
        operators[0].outputs = [Tensor([1, size])]
        model = model_of(operators)
        graph = model.subgraphs[0]
        for number, operator in enumerate(graph.operators):
            operator.outputs = graph.operators[0].outputs
            for own, first in zip(operator.inputs, graph.operators[0].inputs, strict=True):
                for field in ("shape", "type", "buffer"):
                    setattr(graph.tensors[own], field, getattr(graph.tensors[first], field))
            graph.tensors[operator.inputs[1]].quantization.zeroPoint = [-(number % zero_points)]
        entries: list[Json] = self.report(self.save(model))["operators"]
        return entries

    def test_a_shared_constant_is_scanned_once(self) -> None:
        """A scan for each operator would pass the bound on all scans, and leave the later ones without these."""
        for number, entry in enumerate(self.sharing_buffers(200, zero_points=2)):
            self.assertIn(f"absolute weights is {(127 + number % 2) * 2**18}, over", entry["reasons"][0])
            self.assertIn(f"largest bias is {2**40}, over", entry["reasons"][1])

    def test_scans_of_one_buffer_in_ever_new_forms_are_bounded(self) -> None:
        size = 2**20
        model = model_of([o.conv((1, 32, 32, 1), (1, 1), filters=1) for _ in range(20)])
        graph = model.subgraphs[0]
        model.buffers[1].data = np.zeros(size + 20 * 64, np.uint8)
        for number, operator in enumerate(graph.operators):
            depth = size // 64 + number
            graph.tensors[operator.inputs[0]].shape = [1, 32, 32, depth]
            graph.tensors[operator.inputs[1]].shape, graph.tensors[operator.inputs[1]].buffer = [1, 8, 8, depth], 1
        path = self.save(model)
        scanned = itertools.accumulate(size + 64 * number for number in range(20))
        expected = ["npu" if total <= path.stat().st_size + 2**24 else "unchecked" for total in scanned]
        entries = self.report(path)["operators"]
        self.assertEqual([entry["placement"] for entry in entries], expected)
        self.assertIn("too many forms", entries[-1]["reasons"][0])

    def test_with_vela_the_reasons_are_still_the_rules(self) -> None:
        operators = [o.depthwise(stride=(4, 5)), limits.beyond_the_rules()[-1], o.conv()]
        model = self.save(model_of(operators))
        by_rules, by_vela = (self.report(model, vela=vela) for vela in (False, True))
        self.assertEqual([entry["placement"] for entry in by_rules["operators"]], ["cpu", "unchecked", "npu"])
        self.assertEqual(
            [entry["reasons"] for entry in by_vela["operators"]],
            [by_rules["operators"][0]["reasons"], ["Vela: Unsupported opType"], []],
        )
        self.assertEqual([report["compatibility"]["source"] for report in (by_rules, by_vela)], ["rules", "vela"])
        self.assertIn("not found", by_rules["compatibility"]["vela_failure"])
        self.assertEqual(by_vela["compatibility"]["vela_version"], "5.2.0")

    def test_a_variable_of_floats_stays_on_the_cpu_of_a_u85(self) -> None:
        model = streaming_model()
        for graph in model.subgraphs:
            for tensor in graph.tensors:
                if list(tensor.shape) == [1, 4, 4, 8]:
                    tensor.type, tensor.quantization = 0, None
        path = self.save(model)
        self.assertEqual(types_on_cpu(self.report(path, target=U85)), sorted(self.left_on_cpu(path, U85) or []))

    def test_whole_models(self) -> None:
        generated = [
            self.save(model_of(small_network()), "small.tflite"),
            self.save(streaming_model(), "stream.tflite"),
        ]
        for number, model in enumerate([*generated, self.mixed_model(), *REAL_MODELS]):
            for target in (U55, U65, U85) if EFFORT > 1 else ((U55, U65)[number % 2], U85):
                with self.subTest(model=model.name, target=target):
                    report = self.report(model, target=target)
                    types = [entry["type"] for entry in report["operators"]]
                    self.assertEqual(types, operator_types(unpacked(model.read_bytes())))
                    self.assertEqual(report["compatibility"]["unchecked"], 0)
                    self.assertEqual(types_on_cpu(report), sorted(self.left_on_cpu(model, target) or []))
                    if EFFORT > 1:
                        self.assertEqual(self.report(model, target=target, vela=True)["operators"], report["operators"])
