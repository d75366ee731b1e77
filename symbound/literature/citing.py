"""What the papers' modules share when they cite. Each declares its own Source."""

from symbound.theory.source import Source

JMLR = "Journal of Machine Learning Research"
PMLR = "Proceedings of Machine Learning Research"

# What an entry was compared with, for its ``consulted``.
PRINT_SEEN = "Print was seen: the entry was checked against the published pages."
PRINT_NOT_SEEN = "Print was not seen."
OCR_ONLY = "Print was not seen, only an OCR transcription."
OWN_RESULT = "There is no print: the manual proves it."

# For the ``adapted`` of an entry that was proved again without sight of its source.
REDERIVED = "it was derived afresh, and not compared with print"

# The source of the results that docs/proofs.md proves.
SYMBOUND = Source(
    "symbound", (), "Proofs, in the manual of the symbound package", 2026, "Version 0.1.0"
)
