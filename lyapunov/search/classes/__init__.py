"""What the search knows of each class of problems. It is only advice: a poor choice can lose a proof, and no more."""

from ...classes.minimax import Minimax
from ...classes.minimisation import Minimisation
from ...classes.setting import ProblemClass, Setting
from ...classes.splitting import Splitting
from .advice import Advice
from .envelope import EnvelopeAdvice
from .minimax import MinimaxAdvice
from .minimisation import MinimisationAdvice
from .splitting import SplittingAdvice

ADVICE: dict[type[ProblemClass], type[Advice]] = {
    Minimisation: MinimisationAdvice,
    Minimax: MinimaxAdvice,
    Splitting: SplittingAdvice,
}


def advice_for(setting: Setting) -> Advice:
    return (EnvelopeAdvice if "envelope" in setting.names else ADVICE[type(setting.problem_class)])(setting)
