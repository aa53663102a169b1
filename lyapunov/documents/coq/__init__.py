"""Exports a certificate as one Coq file. Nothing here is trusted: Coq checks the proof, and a reader the statement."""

from .compiler import check_in_coq
from .export import coq_source

__all__ = ["check_in_coq", "coq_source"]
