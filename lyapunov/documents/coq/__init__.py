"""Exports a certificate or a theorem to Coq. Nothing here is trusted: Coq checks the proof, and a reader the claim."""

from .compiler import check_in_coq
from .export import coq_source

__all__ = ["check_in_coq", "coq_source"]
