"""Builds members of a class from a series of choices, which Hypothesis or the falsifier's own search makes.

The first option and the share 0 are the simplest, and the shares 0 and 1 are edges of the class.
"""

from collections.abc import Callable, Sequence
from dataclasses import replace
from fractions import Fraction
from itertools import combinations_with_replacement
from typing import Any, Protocol, TypeVar

import numpy as np

from ..classes.minimax import MINIMAX
from ..classes.setting import Setting
from .functions import FAMILIES, Loss, Quadratic, Wave
from .matrices import Array, diagonal, fractions, identity, root_below, vector, zeros
from .membership import WAVE, WAVE_GAME, objection

T = TypeVar("T")
# Each entry is pushed to its own limit. Where together they leave the class, all are scaled back by one of these.
RETREATS = fractions([1, "9/10", "7/10", "1/2", "1/4"])
TURNS = fractions([[1, 0], ["3/5", "4/5"], [0, 1], ["12/13", "-5/13"]])
REACHES = fractions([1, 1, 1, 3, "1/10", 10, "1/100", 100])
PATTERNS: dict[int, list[tuple[int, ...]]] = {
    2: [(1, 0), (0, 1)],
    3: [(1, 0, 0), (0, 1, 0), (0, 0, 1), (1, -1, 0), (-1, 1, 0), (0, 0, -1)],
}
FREE_COUNT = 10


class Choices(Protocol):
    def pick(self, name: str, options: Sequence[T]) -> T: ...

    def share(self, name: str) -> Fraction:
        """A number in [0, 1]."""


def between(choices: Choices, name: str, first: Any, last: Any) -> Fraction:
    return first + choices.share(name) * (last - first)


def families_of(setting: Setting) -> list[str]:
    """The families that have members in this class."""
    if setting.problem_class == MINIMAX:
        wavy = "strongly-convex-strongly-concave" not in setting.implied
    else:
        wavy = "convex" not in setting.implied
    least, most = _wave_heights(setting)
    return [
        "quadratic",
        *["huber", "logistic"] * (setting.problem_class != MINIMAX),
        *["nonconvex-pl"] * (wavy and least <= most),
    ]


def draw_member(choices: Choices, setting: Setting, family: str) -> Quadratic | None:
    """A function of that family that has passed the test of membership, or None if these choices give none."""
    sampled = any(setting.problem_class.assumptions[name].role == "sampling" for name in setting.names)
    counts = _counts(choices, setting.constants.get("n"), sampled)
    f = _wave(choices, setting, counts) if family == Wave.family else _alike(choices, setting, counts)
    if objection(f, setting):
        return None
    if len(counts) > 1:
        f = _spread(choices, setting, f)
    kind = FAMILIES[family]
    if issubclass(kind, Loss):
        return _with_loss(choices, setting, f, kind)
    return _turned(choices, f) if len(f.centre) > len(f.blocks) else f


def draw_offset(choices: Choices, name: str, size: int) -> Array:
    """How far a vector is from its place at the optimum."""
    reach = choices.pick(f"reach of {name}", REACHES)
    return vector(
        [reach * choices.pick(f"±{name}{i}", [1, -1]) * between(choices, f"{name}{i}", 1, 0) for i in range(size)]
    )


def _counts(choices: Choices, n: Any, sampled: bool) -> tuple[int, ...]:
    """A few distinct components, repeated so as to number exactly n."""
    kinds = min(choices.pick("kinds", [1, 2, 2, 2, 3]), n or FREE_COUNT) if sampled else 1
    if kinds == 1:
        return (n or 1,)
    rarity = choices.pick("rarity", [0, 0, 1, None])
    n = n or (kinds if rarity == 0 else FREE_COUNT)
    few = round(between(choices, "rare", n // kinds, 1) if rarity is None else (n // kinds, 1)[rarity])
    return (few,) * (kinds - 1) + (n - few * (kinds - 1),)


def _centre(choices: Choices, size: int) -> Array:
    return fractions([choices.pick(f"centre{i}", [0, 0, 1, -2]) for i in range(size)])


def _alike(choices: Choices, setting: Setting, counts: tuple[int, ...]) -> Quadratic:
    """Equal components, whose coordinates (in a game, pairs of coordinates) do not interact."""
    k = setting.constants
    if setting.problem_class == MINIMAX:
        x_size, y_size = choices.pick("sizes", [(1, 1)] * 13 + [(2, 1), (1, 2), (2, 2)])
        pairs = [_pair(choices, setting, i, i < min(x_size, y_size)) for i in range(max(x_size, y_size))]
        hessian = diagonal([a for a, _, _ in pairs[:x_size]] + [-c for _, _, c in pairs[:y_size]])
        for i, (_, b, _) in enumerate(pairs[: min(x_size, y_size)]):
            hessian[i, x_size + i] = hessian[x_size + i, i] = b
    else:
        x_size = choices.pick("sizes", [1, 1, 1, 2])
        least, most = k.get("mu", 0), k.get("L_f", k["L"])
        hessian = diagonal([between(choices, f"curvature{i}", least, most) for i in range(x_size)])
    if not any(name.startswith("strongly") for name in setting.implied):
        for first, end in ((0, x_size), (x_size, len(hessian))):
            if end - first > 1 and choices.pick(f"flat{first}", [False, False, True]):
                hessian[end - 1, :] = hessian[:, end - 1] = Fraction(0)
    size = len(hessian)
    return Quadratic(
        counts, x_size, _centre(choices, size), np.array([hessian] * len(counts)), zeros(len(counts), size)
    )


def _pair(choices: Choices, setting: Setting, i: int, coupled: bool) -> tuple[Fraction, Fraction, Fraction]:
    """(a, b, c) of a game a·x²/2 + b·xy − c·y²/2."""
    k = setting.namespace()
    if not setting.per_block:
        a, c = (between(choices, f"{name}{i}", k.mu, k.L) for name in "ac")
        whole = "strongly-convex-strongly-concave" in setting.implied
        room = (k.L - max(a, c)) * (k.L + (min(a, c) if whole else max(a, c)))
        return a, between(choices, f"b{i}", 0, root_below(room)) * coupled, c
    # The curvature of g is a + b²/c, so where μ_g exceeds L_xx the coupling must make up the difference.
    lack = max(Fraction(0), k.mu_g - k.L_xx)
    c = between(choices, f"c{i}", k.mu_y, min(k.L_yy, k.L_xy**2 / lack) if lack else k.L_yy)
    least = 1 / root_below(1 / (lack * c)) if lack else 0
    b = between(choices, f"b{i}", least, min(k.L_xy, root_below((k.L_g + k.L_xx) * c))) * coupled
    return between(choices, f"a{i}", max(-k.L_xx, k.mu_g - b * b / c), min(k.L_xx, k.L_g - b * b / c)), b, c


def _wave_heights(setting: Setting) -> tuple[Fraction, Fraction]:
    own = WAVE_GAME if (setting.problem_class == MINIMAX) else WAVE | {"L_f": WAVE["L"]}
    limits = {name: Fraction(value) / own[name] for name, value in setting.constants.items() if name in own}
    least = max((limit for name, limit in limits.items() if name.startswith("mu")), default=Fraction(0))
    return least, min(limit for name, limit in limits.items() if name.startswith("L"))


def _wave(choices: Choices, setting: Setting, counts: tuple[int, ...]) -> Wave:
    size, height = 1 + (setting.problem_class == MINIMAX), between(choices, "height", *reversed(_wave_heights(setting)))
    parts = zeros(len(counts), size, size), zeros(len(counts), size)
    return Wave(counts, 1, _centre(choices, size), *parts, fractions([height]))


def _retreat(build: Callable[[Fraction], Quadratic], setting: Setting) -> Quadratic | None:
    return next((f for f in map(build, RETREATS) if not objection(f, setting)), None)


def _spread(choices: Choices, setting: Setting, f: Quadratic) -> Quadratic:
    """Let the components differ, around the same mean."""
    k, size = setting.expanded, len(f.centre)
    hessians, slopes = zeros(*f.hessians.shape), zeros(*f.slopes.shape)
    for i, j in combinations_with_replacement(range(size), 2):
        if share := choices.share(f"noise{i}{j}"):
            pattern = _pattern(choices, f"pattern{i}{j}", f)
            hessians[:, i, j] = hessians[:, j, i] = pattern * (share * _room(setting, f, i, j, pattern))
    for i in range(size):
        if share := choices.share(f"slope{i}"):
            pattern, limit = _pattern(choices, f"pattern{i}", f), k["sigma2" if i < f.x_size else "sigma2_y"]
            room = root_below(limit / (pattern**2).dot(f.shares)) if "variance" in setting.names else 2
            slopes[:, i] = pattern * (share * room)
    return _retreat(lambda t: replace(f, hessians=f.hessians + t * hessians, slopes=t * slopes), setting) or f


def _pattern(choices: Choices, name: str, f: Quadratic) -> Array:
    """One number for each distinct component, with mean zero."""
    raw = fractions(choices.pick(name, PATTERNS[len(f.counts)]))
    return raw - raw.dot(f.shares)


def _room(setting: Setting, f: Quadratic, i: int, j: int, pattern: Array) -> Fraction:
    """About how many times the pattern can be added to the entry (i, j) of the Hessians."""
    k, H, variance = setting.expanded, f.hessian, (pattern**2).dot(f.shares)
    height = f.heights[0] if isinstance(f, Wave) else 0
    if "variance" in setting.names:
        curvatures = [abs(H[w, w]) + 2 * height for w in (i, j)]
        return root_below(min(curvatures) * k["v_B" if i >= f.x_size else "v_A"] / 2 / variance)
    if not f.minimax:
        convex, strongly = (f"{name}-components" in setting.implied for name in ("convex", "strongly-convex"))
        least = k["mu"] if strongly else 0 if convex else -k["L"]
        up, down = k["L"] - WAVE["L"] * height - max(H[i, i], H[j, j]), min(H[i, i], H[j, j]) - least
        return min(up / max(pattern), down / -min(pattern))
    if setting.per_block:
        u, v = ("xy"[w >= f.x_size] for w in (i, j))
        return root_below(min(k[f"v_{u}{v}"], k[f"v_{v}{u}"]) / variance)
    used = max(H[i].dot(H[i]), H[j].dot(H[j])) + (WAVE_GAME["L"] * height) ** 2
    return root_below((k["L"] ** 2 - used) / variance)


def _with_loss(choices: Choices, setting: Setting, f: Quadratic, kind: type[Loss]) -> Quadratic | None:
    """Give each component a loss, as steep as the curvature that the quadratic leaves unused."""
    owners = [0 if "variance" in setting.names else i for i in range(len(f.counts))]
    L, size = setting.constants["L"], f.x_size
    rows = np.array([choices.pick(f"row{i}", list(TURNS)) if size > 1 else TURNS[0, :1] for i in owners])
    offsets = fractions([choices.pick(f"offset{i}", [0, 1, -1, 2, -4]) for i in owners])
    room = [max(0, L - abs(h).sum(axis=1).max()) for h in f.hessians]
    heights = fractions([between(choices, f"height{i}", room[i], 0) for i in owners])
    return _retreat(lambda t: kind(f.counts, size, f.centre, f.hessians, f.slopes, t * heights, rows, offsets), setting)


def _turned(choices: Choices, f: Quadratic) -> Quadratic:
    """Rotate within each block, which changes none of the constants."""
    turn = identity(len(f.centre))
    for block, rows in zip("xy", f.blocks, strict=False):
        if len(f.centre[rows]) == 2:
            cos, sin = choices.pick(f"turn of {block}", list(TURNS))
            turn[rows, rows] = [[cos, -sin], [sin, cos]]
    return replace(f, hessians=np.array([turn.dot(h).dot(turn.T) for h in f.hessians]), slopes=f.slopes.dot(turn.T))
