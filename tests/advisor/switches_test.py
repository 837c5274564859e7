"""The switches between the NPU and the CPU: against the model that Vela compiles, and against every order there is."""

import itertools
import random
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import operators as o
from models import Operator, Tensor, model_of, operator_types, streaming_model, unpacked
from support import EFFORT, U55, U85, WAKE_WORD_MODELS, AdvisorTest, compiled_file


def changes(places: Sequence[object]) -> int:
    return sum(a != b for a, b in itertools.pairwise(places))


def random_graph(draw: random.Random, size: int) -> list[Operator]:
    """A U55 has ADD, and lacks DIV."""
    tensors, operators = [Tensor(o.IMAGE)], []
    for _ in range(size):
        operators.append(Operator(draw.choice(["ADD", "DIV"]), draw.choices(tensors, k=2), [Tensor(o.IMAGE)]))
        tensors += operators[-1].outputs
    return operators


def fewest_in_any_order(operators: Sequence[Operator]) -> int:
    def is_valid(order: Sequence[Operator]) -> bool:
        return not any(later.outputs[0] in earlier.inputs for earlier, later in itertools.combinations(order, 2))

    return min(changes([op.type for op in order]) for order in itertools.permutations(operators) if is_valid(order))


class SwitchesTest(AdvisorTest):
    def switches(self, model: Path, target: str = U55, vela: bool = False) -> Any:
        return self.report(model, target=target, vela=vela)["compatibility"]["switches"]

    def in_compiled_model(self, model: Path, target: str = U55) -> int:
        """In its first subgraph."""
        compiled = unpacked(compiled_file(self.run_vela(model, target)).read_bytes())
        return changes([name == "ethos-u" for name in operator_types(compiled)[: len(compiled.subgraphs[0].operators)]])

    def test_without_vela_they_are_the_fewest_in_any_order(self) -> None:
        for seed in range(int(20 * EFFORT)):
            operators = random_graph(random.Random(seed), 6)
            with self.subTest(seed=seed):
                self.assertEqual(self.switches(self.save(model_of(operators))), fewest_in_any_order(operators))

    def test_with_vela_they_are_those_of_the_compiled_model(self) -> None:
        has_differed = False
        for seed in range(int(3 * EFFORT)):
            model = self.save(model_of(random_graph(random.Random(seed), 16)))
            compiled, fewest = self.in_compiled_model(model), self.switches(model)
            with self.subTest(seed=seed):
                self.assertEqual(self.switches(model, vela=True), compiled)
                self.assertGreaterEqual(compiled, fewest)
            has_differed |= compiled != fewest
        self.assertTrue(has_differed, "these graphs cannot tell the two counts apart")

    def test_a_streaming_model_is_one_region_between_its_variables(self) -> None:
        for model in [self.save(streaming_model()), *WAKE_WORD_MODELS[: None if EFFORT > 1 else 1]]:
            for target, expected in [(U55, 2), (U85, 1)]:
                with self.subTest(model=model.name, target=target):
                    self.assertEqual(self.in_compiled_model(model, target), expected)
                    self.assertEqual(self.switches(model, target), expected)
        self.assertEqual(self.switches(WAKE_WORD_MODELS[0], vela=True), 2)

    def test_they_are_given_only_where_the_unchecked_cannot_change_them(self) -> None:
        types = {"n": "TANH", "c": "SQRT", "?": "SPACE_TO_BATCH_ND"}
        for chain in ("".join(c) for length in range(1, 5) for c in itertools.product(types, repeat=length)):
            with self.subTest(chain=chain):
                possible = {changes(outcome) for outcome in itertools.product(*(p.replace("?", "nc") for p in chain))}
                tensors = [Tensor(o.IMAGE) for _ in range(len(chain) + 1)]
                links = zip(chain, itertools.pairwise(tensors), strict=True)
                model = self.save(model_of([Operator(types[place], [a], [b]) for place, (a, b) in links]))
                switches = self.report(model)["compatibility"]["switches"]
                if len(possible) == 1:
                    self.assertEqual({switches}, possible)
                else:
                    self.assertRegex(switches["reason"], "depends on [1-4] unchecked operator")
