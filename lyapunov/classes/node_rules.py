"""What can be assumed of nodes that each hold one f_i, and the rules that follow.

A point may be a family here, and a norm or an inner product is then the mean over the nodes.
"""

from functools import partial
from types import SimpleNamespace
from typing import cast

from ..kernel.algebra import Form, Vector, squared
from ..kernel.views import Analysis, Component
from ..language.oracle import (
    AT_EACH_NODE,
    CHOSEN_NODES,
    COMPRESSOR,
    CONTRACTOR,
    COORDINATES,
    GOSSIP,
    MEAN,
    NODE_NOISE,
    NODES,
    TOSSED_NODES,
    Operator,
)
from .minimisation_rules import cocoercive
from .rules import Constants, Sides, both_ways, rule
from .setting import Assumption

NODE_COMPRESSOR, NODE_CONTRACTOR = AT_EACH_NODE[COMPRESSOR], AT_EACH_NODE[CONTRACTOR]
_of_components = partial(rule, needs=("nonconvex-components",))


@_of_components
def node_interpolation(f: Analysis, k: Constants, x1: Vector, x2: Vector) -> Sides:
    """Less its least curvature, each f_i has a cocoercive gradient; take the mean over the nodes."""
    each = cast(Analysis, SimpleNamespace(grad=f.grads, smooth_value=f.node_value))
    return cocoercive(each, k.least_curvature_i, k.L, x1, x2)


@_of_components
def node_monotonicity(f: Analysis, k: Constants, x1: Vector, x2: Vector) -> Sides:
    """This is cocoercivity at each node, both ways round, which leaves no values."""
    change, move = f.grads(x1) - f.grads(x2), x1 - x2
    return squared(change) + k.least_curvature_i * k.L * squared(move), (k.least_curvature_i + k.L) * (change @ move)


def _heterogeneity(f: Analysis, k: Constants) -> Sides:
    return squared(f.grads(f.optima[0]) - f.grad(f.optima[0])), k.sigma2 * f.one


@partial(rule, needs=("noise-at-optimum",))
def nodes_at_optimum(f: Analysis, k: Constants) -> Sides:
    """The variance of a sampled gradient is the mean over the nodes."""
    return _heterogeneity(f, k)


@partial(rule, needs=("interpolation",))
def nodes_interpolate(f: Analysis, k: Constants) -> Sides:
    """All nodes have the same gradient at the optimum."""
    return _heterogeneity(f, k)[0], f.one * 0


def _error(operator: Operator, fi: Component, x: Vector) -> Vector:
    return fi.apply(operator, "x", (x,)) - x


def _independent(f: Analysis, k: Constants, error: Vector) -> Sides:
    return k.n * squared(f.mean(error)), squared(error)


@rule
def node_compression(f: Analysis, k: Constants, fi: Component, x: Vector) -> Sides:
    """This is the assumed bound on the variance of the compressor, at each node."""
    return squared(_error(NODE_COMPRESSOR, fi, x)), k.omega * squared(x)


@rule
def independent_compression(f: Analysis, k: Constants, fi: Component, x: Vector) -> Sides:
    """The nodes' errors are independent and have mean zero, so their mean has the nth part of their variance."""
    return _independent(f, k, _error(NODE_COMPRESSOR, fi, x))


@rule
def node_contraction(f: Analysis, k: Constants, fi: Component, x: Vector) -> Sides:
    """This is the assumed bound on the error of the contractive compressor, at each node."""
    return squared(_error(NODE_CONTRACTOR, fi, x)), (1 - k.contraction) * squared(x)


@rule
def node_noise(f: Analysis, k: Constants, fi: Component, x: Vector) -> Sides:
    """This is the assumed bound on the variance of the noise at each node."""
    return squared(_error(NODE_NOISE, fi, x)), k.sigma2 * f.one


@rule
def independent_noise(f: Analysis, k: Constants, fi: Component, x: Vector) -> Sides:
    """The nodes' noises are independent and have mean zero, so their mean has the nth part of their variance."""
    return _independent(f, k, _error(NODE_NOISE, fi, x))


def _mask_errors(f: Analysis, fi: Component, *at: Vector) -> list[Vector]:
    operator, share = f.mask_of(fi)
    return [fi.masked(operator, x, share) - x * share for x in at]


def _mask_variance(f: Analysis, fi: Component, product: Form) -> Form:
    _, share = f.mask_of(fi)
    return product * (share * (1 - share))


@rule
def mask(f: Analysis, k: Constants, fi: Component, x1: Vector, x2: Vector) -> Sides:
    """The two sides are equal, since a mask is a projection whose mean is its share."""
    first, second = _mask_errors(f, fi, x1, x2)
    return first @ second, _mask_variance(f, fi, x1 @ x2)


@rule
def mask_mean(f: Analysis, k: Constants, fi: Component, x1: Vector, x2: Vector) -> Sides:
    """The two sides are equal, by the covariance of the mask at two nodes. For coordinates that is its variance, for
    coins it is zero, and where the number of nodes is fixed the covariances of a node sum to zero.
    """
    (operator, _), (first, second) = f.mask_of(fi), map(f.mean, _mask_errors(f, fi, x1, x2))
    of_means = f.mean(x1) @ f.mean(x2)
    if operator == COORDINATES:
        return first @ second, _mask_variance(f, fi, of_means)
    if operator == TOSSED_NODES:
        return k.n * (first @ second), _mask_variance(f, fi, x1 @ x2)
    return (k.n - 1) * (first @ second), _mask_variance(f, fi, x1 @ x2 - of_means)


@rule
def gossip_symmetry(f: Analysis, k: Constants, x1: Vector, x2: Vector) -> Sides:
    """The two sides are equal, since W is symmetric."""
    return f.mix(x1) @ x2, x1 @ f.mix(x2)


@rule
def gossip(f: Analysis, k: Constants, x1: Vector, x2: Vector) -> Sides:
    """The two sides are equal: on deviations from the mean, W has a defect D, for which W² + D² = λ²·I."""
    mixed = (f.mix(x1) - f.mean(x1)) @ (f.mix(x2) - f.mean(x2))
    return mixed + f.gossip_defect(x1) @ f.gossip_defect(x2), k.mixing**2 * ((x1 - f.mean(x1)) @ (x2 - f.mean(x2)))


_MASK = (*both_ways(mask), *both_ways(mask_mean))
ASSUMPTIONS = {
    "nodes": Assumption(
        "extra",
        "each component f_i has a node of its own, and the norm of one vector for each node is a root mean square",
        (node_interpolation, node_monotonicity, nodes_at_optimum, nodes_interpolate),
        operators=(NODES, MEAN),
    ),
    "node-compression": Assumption(
        "extra",
        "each node has such a compressor C of its own, and the nodes draw independently of each other",
        (node_compression, independent_compression),
        implies=("nodes", "compression"),
        needs=("n",),
        operators=(NODE_COMPRESSOR,),
    ),
    "node-contraction": Assumption(
        "extra",
        "each node applies such a compressor T to its own vector",
        (node_contraction,),
        implies=("nodes", "contraction"),
        operators=(NODE_CONTRACTOR,),
    ),
    "node-noise": Assumption(
        "extra",
        "N adds noise of mean zero and variance at most σ² at each node, and the nodes draw independently",
        (node_noise, independent_noise),
        implies=("nodes",),
        needs=("n", "sigma2"),
        operators=(NODE_NOISE,),
    ),
    "node-masks": Assumption(
        "extra",
        "a mask S of nodes is drawn afresh: uniformly among the sets with its share of them, or by a coin at each",
        _MASK,
        implies=("nodes",),
        needs=("n",),
        operators=(CHOSEN_NODES, TOSSED_NODES),
    ),
    "coordinate-masks": Assumption(
        "extra",
        "a mask S of coordinates is drawn afresh, keeps each by the chance of its share, and is alike at all nodes",
        _MASK,
        operators=(COORDINATES,),
    ),
    "gossip": Assumption(
        "extra",
        "the gossip matrix W is fixed and symmetric, its rows sum to 1, and on vectors that sum to zero its norm is at "
        "most λ = mixing",
        (*both_ways(gossip), *both_ways(gossip_symmetry)),
        implies=("nodes",),
        operators=(GOSSIP,),
        own={"mixing": "f.mix shrinks the deviation of the nodes from their mean by this factor, or more."},
    ),
}
