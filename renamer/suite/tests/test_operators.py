"""The reference against worked examples; and, where there is a GPU, each kernel against the reference."""

import random
import sys
import unittest

import quantlib
from quantlib import CUDA, REFERENCE, DataType, Observed, QuantizationInfo

GPU = quantlib.gpu_name()
QUARTERS = QuantizationInfo([0.25], [10])


class Reference(unittest.TestCase):
    def test_rounds_halves_to_even_and_saturates(self):
        stored = quantlib.quantize(REFERENCE, [-9, 0.125, 0.375, 99], DataType.QuantisedAsymm8, QUARTERS)
        self.assertEqual(quantlib.int_repr(REFERENCE, stored), [0, 10, 12, 255])
        self.assertEqual(quantlib.dequantize(REFERENCE, stored).values, [-2.5, 0, 0.5, 61.25])

    def test_each_channel_has_its_own_scale(self):
        info = QuantizationInfo([1, 0.5], [0, 0], inner=2)
        stored = quantlib.quantize(REFERENCE, [1, -2, 1, -1e9, 3], DataType.QuantisedSymm16, info)
        self.assertEqual(stored.values, [1, -2, 2, -32767, 3])

    def test_clamped_values_pass_no_gradient(self):
        rounded, mask = quantlib.fake_quantize(REFERENCE, [-9, 0.3], DataType.QuantisedAsymm8, QUARTERS)
        self.assertEqual((rounded.values, mask), ([-2.5, 0.25], [False, True]))

    def test_observer_averages_the_extremes(self):
        observed = Observed()
        self.assertEqual(quantlib.observe(REFERENCE, [-55, 0.4, 200], observed).values, [-55, 0, 200])
        quantlib.observe(REFERENCE, [-15, 100], observed, momentum=0.5)
        self.assertEqual((observed.low, observed.high), (-35, 150))

    def test_bags_sum_their_rows(self):
        info = QuantizationInfo([1, 0.5], [0, 4], inner=2)
        table = quantlib.quantize(REFERENCE, [1, 2, -1.5, 4], DataType.QuantisedAsymm8, info)
        sums = quantlib.embedding_bag(REFERENCE, table, [[0, 1, 1], [], [0]])
        self.assertEqual(sums.values, [-2, 10, 0, 0, 1, 2])

    def test_unique_sorts(self):
        self.assertEqual(quantlib.unique(REFERENCE, [7, 2, 7, 0, 2], limit=8), [0, 2, 7])

    def test_bad_arguments_are_refused(self):
        with self.assertRaisesRegex(ValueError, "symmetric"):
            quantlib.quantize(REFERENCE, [1], DataType.QuantisedSymm16, QUARTERS)
        with self.assertRaisesRegex(ValueError, "outside the store"):
            quantlib.unique(REFERENCE, [8], limit=8)

    def test_model_files_keep_their_type_names(self):
        saved = quantlib.quantize(REFERENCE, [0], DataType.QuantisedAsymm8, QUARTERS, name="bias").serialize()
        self.assertEqual(saved, {"kind": "tensor", "name": "bias", "type": "QuantisedAsymm8", "values": [10]})


@unittest.skipUnless(GPU, "there is no GPU")
class Kernels(unittest.TestCase):
    def setUp(self):
        self.random = random.Random(1)
        # More than one grid holds, so that threads stride.
        self.values = [self.random.gauss(1, 8) for _ in range(300_007)]
        self.formats = [
            (DataType.QuantisedAsymm8, QuantizationInfo([0.1], [120])),
            (DataType.QuantisedAsymm8, QuantizationInfo([0.1, 0.03, 2], [120, 0, 255], inner=7)),
            (DataType.QuantisedSymm16, QuantizationInfo([0.0005, 0.01], [0, 0], inner=33)),
        ]

    def assert_same(self, operation):
        self.assertTrue(operation(CUDA) == operation(REFERENCE), "the kernel and the reference disagree")

    def test_quantize_and_back(self):
        def round_trip(backend):
            tensors = [quantlib.quantize(backend, self.values, to, info) for to, info in self.formats]
            return [
                (quantlib.int_repr(backend, each), quantlib.dequantize(backend, each)) for each in tensors
            ]

        self.assert_same(round_trip)

    def test_fake_quantize(self):
        self.assert_same(lambda on: [quantlib.fake_quantize(on, self.values, *each) for each in self.formats])

    def test_observer(self):
        def three_batches(backend):
            observed = Observed()
            batches = zip((self.values[:5], self.values, self.values[:700]), self.formats, strict=True)
            rounded = [quantlib.observe(backend, batch, observed, to) for batch, (to, _) in batches]
            return rounded, observed.low, observed.high

        self.assert_same(three_batches)

    def test_embedding_bag(self):
        rows, width = 100, 48
        info = QuantizationInfo([0.05 + row / 500 for row in range(rows)], range(70, 70 + rows), inner=width)
        table = quantlib.quantize(REFERENCE, self.values[: rows * width], DataType.QuantisedAsymm8, info)
        bags = [self.random.choices(range(rows), k=size) for size in range(40)]
        self.assert_same(lambda backend: quantlib.embedding_bag(backend, table, bags))

    def test_unique(self):
        keys = self.random.choices(range(50_001), k=30_000)
        self.assert_same(lambda backend: quantlib.unique(backend, keys, limit=50_001))


if __name__ == "__main__":
    if not unittest.main(exit=False, verbosity=0).result.wasSuccessful():
        sys.exit(1)
    if GPU:
        print(f"The CPU tests passed. The kernels ran on {GPU} and gave exactly the reference's results.")
    else:
        print("The CPU tests passed. There is no GPU, so the kernels were not run.")
