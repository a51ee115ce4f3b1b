"""A bidirectional GRU layer (Cho et al. 2014), and backpropagation through time.

`inputs` is (steps, gates, directions, sequences, units), and `weights` (gates, directions, units, units).
"""

from typing import NamedTuple

import numpy as np

from varkit.arrays import Array

GATES = RESET, UPDATE, CANDIDATE = range(3)
PADDING = 30.0  # as the input of the UPDATE gate, this passes the state on unchanged
_HALF = np.float32(0.5)


class GruActivations(NamedTuple):
    """What the backward pass needs of the forward pass. `states` begin with the zero state."""

    states: Array
    gates: Array
    recurrent: Array


def step(inputs: Array, state: Array, weights: Array, out: Array) -> Array:
    """Leaves the gates in `inputs` and the next state in `out`, and returns the CANDIDATE's recurrent term."""
    recurrent = np.matmul(state, weights)
    gates, candidate = inputs[:CANDIDATE], inputs[CANDIDATE]
    gates += recurrent[:CANDIDATE]
    np.tanh(gates, out=gates)  # NumPy's tanh is much quicker than a sigmoid made of exp
    gates *= _HALF
    gates += _HALF
    candidate += np.multiply(inputs[RESET], recurrent[CANDIDATE], out=recurrent[RESET])
    np.tanh(candidate, out=candidate)
    np.subtract(state, candidate, out=out)
    out *= inputs[UPDATE]
    out += candidate
    return recurrent[CANDIDATE]


def forward(inputs: Array, weights: Array) -> GruActivations:
    states = np.zeros((len(inputs) + 1, *inputs.shape[2:]), np.float32)
    recurrent = [step(now, states[n], weights, states[n + 1]) for n, now in enumerate(inputs)]
    return GruActivations(states, inputs, np.array(recurrent))


def backward(trace: GruActivations, weights: Array, of_states: Array) -> tuple[Array, Array]:
    """The gradients of the inputs and of the weights, from that of each state."""
    before, (reset, update, candidate) = trace.states[:-1], trace.gates.swapaxes(0, 1)
    gradients, taken = np.empty_like(trace.gates), 1 - update
    of_candidate = 1 - candidate * candidate
    of_candidate *= taken
    of_recurrent = np.multiply(of_candidate, reset, out=gradients[:, CANDIDATE])
    for gate, factors in (
        (RESET, (1 - reset, of_recurrent, trace.recurrent)),
        (UPDATE, (before - candidate, update, taken)),
    ):
        product, *others = factors
        for factor in others:  # in place, since fresh arrays of this size cost more than the arithmetic
            product *= factor
        np.add(product, product, out=gradients[:, gate])
    transposed = np.ascontiguousarray(weights.swapaxes(2, 3))
    for n in range(len(of_states) - 1, -1, -1):
        gradients[n] *= of_states[n]
        if n:
            of_states[n - 1] += np.matmul(gradients[n], transposed).sum(axis=0) + of_states[n] * update[n]
    units = weights.shape[-1]
    earlier = before.transpose(1, 3, 0, 2).reshape(2, units, -1)
    of_weights = np.matmul(earlier, gradients.transpose(1, 2, 0, 3, 4).reshape(len(GATES), 2, -1, units))
    gradients[:, CANDIDATE] = of_candidate * of_states
    return gradients, of_weights
