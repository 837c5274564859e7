"""Ray Data ships a processor to its workers."""

import os

import numpy as np
import qkern
import ray


def test_map_batches():
    processor = qkern.ImageProcessor({}, family="CLIP")
    images = np.random.default_rng(1).integers(0, 256, (6, 120, 160, 3), np.uint8)

    def prepare(batch):
        return {**batch, **processor(batch["data"]), "worker": np.full(len(batch["data"]), os.getpid())}

    ray.init(address="local", num_cpus=2, include_dashboard=False, _node_ip_address="127.0.0.1")
    try:
        rows = ray.data.from_numpy([images[:3], images[3:]]).map_batches(prepare).take_all()
    finally:
        ray.shutdown()
    assert len(rows) == len(images)
    for row in rows:
        assert row["worker"] != os.getpid()
        np.testing.assert_array_equal(row["pixel_values"], processor(row["data"])["pixel_values"][0], strict=True)
