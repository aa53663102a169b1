EXAMPLE = ""


def command() -> int:
    raise NotImplementedError
