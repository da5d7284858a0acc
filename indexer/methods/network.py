"""A small neural network that turns evidence into the log-odds that a category is right.

It is a logistic regression with two hidden layers beside it. Their weights are pulled towards 0,
so with few records the caller's first guess prevails, and with many the data do.
"""

from dataclasses import dataclass

import numpy as np

from analyzers.sparse import Array

_ROWS_AT_ONCE = 4096
_PENALTY = 20
_FEW_RIGHT = 400
"""With fewer right candidates than this, the hidden layers are held back harder."""
_RATE = 0.005
_STEP_ROWS = 512
_STEPS_AN_EPOCH = 40


def sigmoid(log_odds: Array) -> Array:
    probabilities: Array = 0.5 + 0.5 * np.tanh(0.5 * log_odds)
    return probabilities


@dataclass(frozen=True)
class Network:
    """f(x) = x·direct + relu(relu(x·first + b₁)·second + b₂)·last + bias."""

    first: Array
    first_bias: Array
    second: Array
    second_bias: Array
    last: Array
    direct: Array
    bias: Array

    def layers(self, inputs: Array) -> tuple[Array, Array, Array]:
        """Both hidden layers and the output, for (rows, features)."""
        one = inputs @ self.first
        one += self.first_bias
        np.maximum(one, 0, out=one)
        two = one @ self.second
        two += self.second_bias
        np.maximum(two, 0, out=two)
        return one, two, two @ self.last + inputs @ self.direct + self.bias

    def __call__(self, inputs: Array) -> Array:
        starts = range(0, max(len(inputs), 1), _ROWS_AT_ONCE)
        return np.concatenate([self.layers(inputs[at : at + _ROWS_AT_ONCE])[2] for at in starts])

    def gradient(self, inputs: Array, guesses: Array, right: Array, weights: Array, into: "Network") -> None:
        """Of the weighted log loss of sigmoid(guess + f(x))."""
        one, two, output = self.layers(inputs)
        error = (sigmoid(guesses + output) - right) * weights
        at_two = error[:, None] * self.last
        at_two *= two > 0
        at_one = at_two @ self.second.T
        at_one *= one > 0
        ones = np.ones_like(error)
        into.first[:], into.first_bias[:] = inputs.T @ at_one, ones @ at_one
        into.second[:], into.second_bias[:] = one.T @ at_two, ones @ at_two
        into.last[:], into.direct[:], into.bias[:] = error @ two, error @ inputs, error.sum()


def _size(features: int, width: int) -> int:
    return (features + 1) * (width + 1) + (width + 2) * (width // 2)


def _views(parameters: Array, features: int, width: int) -> Network:
    shapes = [
        (features, width),
        (width,),
        (width, width // 2),
        (width // 2,),
        (width // 2,),
        (features,),
        (1,),
    ]
    ends = np.cumsum([np.prod(shape) for shape in shapes])
    return Network(
        *(part.reshape(shape) for part, shape in zip(np.split(parameters, ends), shapes, strict=False))
    )


def fit_network(
    inputs: Array,
    guesses: Array,
    right: Array,
    weights: Array,
    width: int,
    epochs: int,
    pace: float,
    seed: int,
) -> Network:
    """Minimize Σ weight × log loss + penalty × |parameters|² / 2, by Adam with a falling rate."""
    rows, features = inputs.shape
    if not rows:
        return _views(np.zeros(_size(features, width), np.float32), features, width)
    centre, spread = inputs.mean(0), inputs.std(0) + np.float32(0.02)
    inputs = np.ascontiguousarray((inputs - centre) / spread)
    random = np.random.default_rng(seed)
    parameters, slope, mean, square, pull = np.zeros((5, _size(features, width)), np.float32)
    network, gradient, pulls = (_views(each, features, width) for each in (parameters, slope, pull))
    network.first[:] = random.normal(0, features**-0.5, network.first.shape)
    network.second[:] = random.normal(0, width**-0.5, network.second.shape)
    size = min(_STEP_ROWS, rows)
    for held_back in (pulls.first, pulls.second, pulls.last, pulls.direct):
        held_back[:] = _PENALTY * size / rows
    pulls.last[:] *= 1 + _FEW_RIGHT / (1 + right.sum())
    steps = max(_STEPS_AN_EPOCH * epochs, epochs * rows // size)
    order = np.concatenate([random.permutation(rows) for _ in range(steps * size // rows + 1)])
    for step in range(1, steps + 1):
        at = order[(step - 1) * size : step * size]
        network.gradient(inputs[at], guesses[at], right[at], weights[at], gradient)
        slope += pull * parameters
        mean += 0.1 * (slope - mean)
        square += 0.01 * (slope * slope - square)
        rate = pace * _RATE * (1 - step / (steps + 1)) * (1 - 0.99**step) ** 0.5 / (1 - 0.9**step)
        parameters -= np.float32(rate) * mean / (np.sqrt(square) + 1e-6)
        parameters[np.abs(parameters) < 1e-8] = 0  # denormal numbers are very slow
    # The standardization moves into the weights, so that the network takes the evidence as it is.
    network.first[:] /= spread[:, None]
    network.direct[:] /= spread
    network.first_bias[:] -= centre @ network.first
    network.bias[:] -= centre @ network.direct
    return network
