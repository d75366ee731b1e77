"""The publications that the catalogue draws on."""

from symbound.theory.source import Source

_JMLR = "Journal of Machine Learning Research"

_PMLR = "Proceedings of Machine Learning Research"

# What an entry was compared with, for its ``consulted``.
PRINT_SEEN = "Print was seen: the entry was checked against the published pages."
PRINT_NOT_SEEN = "Print was not seen."
OCR_ONLY = "Print was not seen, only an OCR transcription."
OWN_RESULT = "There is no print: the manual proves it."

EEP05 = Source(
    "EEP05",
    ("Elisseeff, Andre", "Evgeniou, Theodoros", "Pontil, Massimiliano"),
    "Stability of Randomized Learning Algorithms",
    2005, _JMLR, volume="6", number="3", pages="55--79", kind="article",
)  # fmt: skip
PRMR02 = Source(
    "PRMR02",
    ("Poggio, Tomaso", "Rifkin, Ryan", "Mukherjee, Sayan", "Rakhlin, Alex"),
    "Bagging Regularizes",
    2002, "MIT Artificial Intelligence Laboratory",
    series="AI Memo", number="2002-003", kind="techreport",
)  # fmt: skip
DW79 = Source(
    "DW79",
    ("Devroye, Luc", "Wagner, Terry"),
    "Distribution-free inequalities for the deleted and holdout error estimates",
    1979, "IEEE Transactions on Information Theory",
    volume="25", number="2", pages="202--207", kind="article",
)  # fmt: skip
BE02 = Source(
    "BE02",
    ("Bousquet, Olivier", "Elisseeff, Andre"),
    "Stability and Generalization",
    2002, _JMLR, volume="2", pages="499--526", kind="article",
)  # fmt: skip
L05 = Source(
    "L05",
    ("Langford, John",),
    "Tutorial on Practical Prediction Theory for Classification",
    2005, _JMLR, volume="6", number="10", pages="273--306", kind="article",
)  # fmt: skip
HRS16 = Source(
    "HRS16",
    ("Hardt, Moritz", "Recht, Benjamin", "Singer, Yoram"),
    "Train faster, generalize better: Stability of stochastic gradient descent",
    2016, "Proceedings of the 33rd International Conference on Machine Learning",
    series=_PMLR, volume="48", pages="1225--1234", publisher="PMLR", kind="inproceedings",
)  # fmt: skip
WLF16 = Source(
    "WLF16",
    ("Wang, Yu-Xiang", "Lei, Jing", "Fienberg, Stephen E."),
    "Learning with Differential Privacy: Stability, Learnability and the Sufficiency and "
    "Necessity of ERM Principle",
    2016, _JMLR, volume="17", number="183", pages="1--40", kind="article",
)  # fmt: skip
BFGT20 = Source(
    "BFGT20",
    ("Bassily, Raef", "Feldman, Vitaly", "Guzmán, Cristóbal", "Talwar, Kunal"),
    "Stability of Stochastic Gradient Descent on Nonsmooth Convex Losses",
    2020, "Advances in Neural Information Processing Systems",
    volume="33", pages="4381--4391", publisher="Curran Associates", kind="inproceedings",
)  # fmt: skip
BKZ20 = Source(
    "BKZ20",
    ("Bousquet, Olivier", "Klochkov, Yegor", "Zhivotovskiy, Nikita"),
    "Sharper Bounds for Uniformly Stable Algorithms",
    2020, "Proceedings of the 33rd Conference on Learning Theory",
    series=_PMLR, volume="125", pages="610--626", publisher="PMLR", kind="inproceedings",
)  # fmt: skip
SBW24 = Source(
    "SBW24",
    ("Soloff, Jake A.", "Barber, Rina Foygel", "Willett, Rebecca"),
    "Bagging Provides Assumption-free Stability",
    2024, _JMLR, volume="25", number="131", pages="1--35", kind="article",
)  # fmt: skip
SYMBOUND = Source(
    "symbound", (), "Proofs, in the manual of the symbound package", 2026, "Version 0.1.0"
)
