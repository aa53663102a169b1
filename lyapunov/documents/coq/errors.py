from ...language.errors import InputError


def not_covered(what: str, advice: str = "") -> InputError:
    return InputError(f"the export to Coq does not cover {what}" + (f"; {advice}" if advice else ""))
