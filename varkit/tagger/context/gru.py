"""A gated recurrent layer (Cho et al. 2014) that reads in both directions at once, and its gradient.

`inputs` have the axes step, gate, direction, sequence and unit, and `weights` gate, direction, unit and unit.
"""

from typing import NamedTuple

import numpy as np

from varkit.arrays import Array

GATES = RESET, KEEP, NEW = range(3)
FROZEN = 30.0  # as the input of the KEEP gate, this passes the state on unchanged
_HALF = np.float32(0.5)


class Trace(NamedTuple):
    """`states` begin with the empty one."""

    states: Array
    gates: Array
    recalled: Array


def step(inputs: Array, state: Array, weights: Array, out: Array) -> Array:
    """Leaves the gates in `inputs` and the next state in `out`, and returns what the state offered the NEW gate."""
    recalled = np.matmul(state, weights)
    switches, new = inputs[:NEW], inputs[NEW]
    switches += recalled[:NEW]
    np.tanh(switches, out=switches)  # NumPy's tanh is much quicker than a sigmoid made of exp
    switches *= _HALF
    switches += _HALF
    new += np.multiply(inputs[RESET], recalled[NEW], out=recalled[RESET])
    np.tanh(new, out=new)
    np.subtract(state, new, out=out)
    out *= inputs[KEEP]
    out += new
    return recalled[NEW]


def forwards(inputs: Array, weights: Array) -> Trace:
    states = np.zeros((len(inputs) + 1, *inputs.shape[2:]), np.float32)
    recalled = [step(now, states[n], weights, states[n + 1]) for n, now in enumerate(inputs)]
    return Trace(states, inputs, np.array(recalled))


def backwards(trace: Trace, weights: Array, errors: Array) -> tuple[Array, Array]:
    """The gradients of the inputs and of the weights, from that of each state."""
    before, (reset, keep, new) = trace.states[:-1], trace.gates.swapaxes(0, 1)
    slopes, taken = np.empty_like(trace.gates), 1 - keep
    of_new = 1 - new * new
    of_new *= taken
    of_recalled = np.multiply(of_new, reset, out=slopes[:, NEW])
    for gate, factors in ((RESET, (1 - reset, of_recalled, trace.recalled)), (KEEP, (before - new, keep, taken))):
        product, *others = factors
        for factor in others:  # in place, since fresh arrays of this size cost more than the arithmetic
            product *= factor
        np.add(product, product, out=slopes[:, gate])
    turned = np.ascontiguousarray(weights.swapaxes(2, 3))
    for n in range(len(errors) - 1, -1, -1):
        slopes[n] *= errors[n]
        if n:
            errors[n - 1] += np.matmul(slopes[n], turned).sum(axis=0) + errors[n] * keep[n]
    units = weights.shape[-1]
    earlier = before.transpose(1, 3, 0, 2).reshape(2, units, -1)
    of_weights = np.matmul(earlier, slopes.transpose(1, 2, 0, 3, 4).reshape(len(GATES), 2, -1, units))
    slopes[:, NEW] = of_new * errors
    return slopes, of_weights
