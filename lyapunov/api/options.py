"""The options that commands share. Flags, keyword arguments and reserved names all follow from this table."""

from dataclasses import dataclass
from enum import Enum, auto

from ..classes.catalogue import OWN_CONSTANTS


class Group(Enum):
    CONSTANT = auto()
    ASSUME = auto()
    PIN = auto()
    CHOICE = auto()  # of the proof and the guarantee
    TARGET = auto()
    PROBLEM = auto()
    READING = auto()


@dataclass(frozen=True)
class Option:
    """`kind` is what the flag gives: text, which is read exactly later, a list of texts, a number or a switch.

    A switch with `off` has a `--no-` flag, and with `on` false only that one. With no `help` there is no flag. A
    method's own parameter may share the name of an option that `yields`, and then the name means the parameter.
    """

    name: str
    group: Group
    help: str = ""
    metavar: str | None = "X"
    kind: type = str
    on: bool = True
    off: bool = False
    yields: bool = False


def _numbers(group: Group, *, yields: bool = False, **texts: str) -> list[Option]:
    return [Option(name, group, text, yields=yields) for name, text in texts.items()]


def _switch(name: str, group: Group, text: str, **details: bool) -> Option:
    return Option(name, group, text, None, bool, **details)


_TABLE = [
    *_numbers(
        Group.CONSTANT,
        L="Smoothness; of each component, for a method that samples, and in a game in mean square.",
        mu="Strong convexity, or the Polyak–Łojasiewicz (PL) constant. Without it, the rate is 1/K.",
        n="Number of components.",
        L_f="Smoothness of the mean of the components, if less than L.",
        mu_g="Per block: PL constant of g = max_y f.",
        mu_y="Per block: PL constant of −f in y.",
        L_g="Per block: smoothness of g.",
        L_xx="Per block: Lipschitz constant of ∇x f in x.",
        L_xy="Per block: Lipschitz constant of ∇x f in y.",
        L_yy="Per block: Lipschitz constant of ∇y f in y.",
        v_xx="Per block: variance in x, per squared distance in x.",
        v_xy="Per block: variance in x, per squared distance in y.",
        v_yx="Per block: variance in y, per squared distance in x.",
        v_yy="Per block: variance in y, per squared distance in y.",
        sigma2="A sampled gradient has variance at most sigma2 + v_A·A + v_B·B; with noise-at-optimum, at x*.",
        v_A="See --sigma2; 0 unless given.",
        v_B="See --sigma2; 0 unless given.",
        sigma2_y="The same bound in y, where it differs.",
        v_A_y="See --sigma2-y.",
        v_B_y="See --sigma2-y.",
    ),
    *_numbers(Group.CONSTANT, yields=True, **OWN_CONSTANTS),
    Option(
        "assume", Group.ASSUME, "An assumption, such as pl, nonconvex or composite. Repeat it for more.", "NAME", list
    ),
    Option(
        "quantity",
        Group.ASSUME,
        "What is bounded: gap, distance, gradient, residual, primal-gradient or gradient-mapping.",
        "Q",
        yields=True,
    ),
    *_numbers(
        Group.PIN,
        yields=True,
        alpha="Pin the step in x.",
        beta="Pin the step in y.",
        k1="Pin α as k1·μ²/L³.",
        k2="Pin β as k2/L.",
        lam="Pin λ in V = A + λB.",
        lam1="Pin λ1 of the recursion.",
        lam2="Pin λ2 of the recursion.",
        N="Pin the steps in an epoch.",
        T="Pin the epochs in a restart.",
        eta="Pin the step of a method that has one.",
        growth="Pin the growth of the epochs; 2 unless given.",
        momentum="Pin the momentum.",
        p="Pin the probability of a full gradient.",
        horizon="Bound the worst case after exactly this many steps. A parameter may then be a list, as in 1.5,2,1.5.",
        batch="Components drawn for each sampled gradient, which with a table are distinct; 1 unless given.",
    ),
    Option("m0", Group.PIN, yields=True),
    Option("pin", Group.CHOICE, "Pin a parameter of your own method. Repeat it for more.", "NAME=X", list, yields=True),
    Option("proof", Group.CHOICE, "recursion (the hand proof), sdp or spectral; the best unless given.", "P"),
    Option(
        "variant",
        Group.CHOICE,
        "last-iterate, restart or average; with noise, constant or diminishing; with --horizon, best-iterate.",
        "V",
    ),
    Option(
        "initial",
        Group.CHOICE,
        "For every k or a horizon: the quantity of which the bound is a multiple.",
        "Q",
        yields=True,
    ),
    Option(
        "cost", Group.CHOICE, "What is counted, and tuned for: gradients, communication or prox.", "UNIT", yields=True
    ),
    _switch("fixed_lambdas", Group.CHOICE, "Use the recursion with λ1 = 1/α and λ2 = 1/β."),
    _switch("short", Group.CHOICE, "Give up some of the rate for a proof that a person can follow.", yields=True),
    *_numbers(
        Group.TARGET,
        eps="Plan the work that shrinks the quantity by this factor; with --delta0 or --Theta, to this value.",
        delta0="A bound on the gap at the start, or on the gradient where that is what shrinks.",
        Theta="A bound on the squared distance from the start to a solution.",
    ),
    Option(
        "problem",
        Group.PROBLEM,
        "least-squares, logistic, multinomial, huber, robust-least-squares or nonconvex-pl.",
        "NAME",
    ),
    *_numbers(
        Group.PROBLEM,
        yields=True,
        ridge="The ridge of a minimisation problem; 1/n unless given.",
        l1="Add X·‖x‖₁, for the lasso or the elastic net.",
        lower="A lower bound on each coefficient.",
        upper="An upper bound on each coefficient.",
        delta="Where the Huber loss turns from quadratic to linear.",
        nodes="Deal the rows out to this many nodes, in blocks; 10 unless given, for a method with nodes.",
        rho="The weight ρ of robust least squares; 2 unless given.",
    ),
    Option("sampling", Group.PROBLEM, "How rows are drawn: uniform, unless given, or importance.", "HOW", yields=True),
    _switch(
        "intercept", Group.PROBLEM, "A constant column; on for logistic regression on a table.", off=True, yields=True
    ),
    Option("weights", Group.PROBLEM),
    Option("start", Group.PROBLEM),
    Option("target", Group.READING, "The target column, by name or number; the last unless given.", "COLUMN"),
    Option("drop", Group.READING, "Leave out a column. Repeat it for more.", "COLUMN", list),
    _switch("drop_missing", Group.READING, "Leave out rows with a missing cell."),
    _switch("one_hot", Group.READING, "Turn each text column into 0/1 columns."),
    Option("delimiter", Group.READING, "One character, or tab, semicolon, comma or space.", "D"),
    Option("decimal", Group.READING, "The decimal mark.", "MARK"),
    Option("header", Group.READING, "The line number of the header, or 0 for none.", "LINE", int),
    Option("encoding", Group.READING, "The encoding of the file; UTF-8 unless given.", "NAME"),
    _switch("standardise", Group.READING, "Use the columns unscaled.", on=False, off=True),
]
OPTIONS = {option.name: option for option in _TABLE}
# The commands' own arguments. Pins are keyword arguments too, so no parameter may be named like one of these.
COMMAND_ARGUMENTS = frozenset(
    """bound budget cases claim data k_steps method minimax misprint only out over per per_block plot points progress
    report seed seeds source span workers worst_case""".split()  # noqa: SIM905
)
RESERVED = COMMAND_ARGUMENTS | {name for name, option in OPTIONS.items() if not option.yields}
