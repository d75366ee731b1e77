from . import symbols as symbols
from .algorithms.black_boxes import arbitrary as arbitrary, private as private
from .algorithms.fixed_subsets import (
    balanced_bagging as balanced_bagging,
    disjoint_bagging as disjoint_bagging,
    fixed_bagging as fixed_bagging,
    weighted_bagging as weighted_bagging,
)
from .algorithms.given_stability import stable as stable
from .algorithms.gradient_descent import sgd as sgd
from .algorithms.nearest_neighbours import knn as knn
from .algorithms.random_bags import (
    bagging as bagging,
    bernoulli_bagging as bernoulli_bagging,
    poisson_bagging as poisson_bagging,
    subbagging as subbagging,
)
from .algorithms.regularised import (
    least_squares as least_squares,
    relative_entropy as relative_entropy,
    svm as svm,
    svr as svr,
    tikhonov as tikhonov,
)
from .analysis.asymptotics.rates import Rate as Rate
from .analysis.solving.crossings import Crossovers as Crossovers, crossovers as crossovers
from .analysis.solving.optima import Optimum as Optimum
from .api import (
    bagging_sum as bagging_sum,
    catalogue as catalogue,
    derive as derive,
    theorem as theorem,
)
from .bootstrap.law.distribution import Occupancy as Occupancy, occupancy as occupancy
from .errors import (
    AssumptionError as AssumptionError,
    DerivationError as DerivationError,
    EvaluationError as EvaluationError,
    InfeasibleError as InfeasibleError,
    InputError as InputError,
    LimitError as LimitError,
    ParseError as ParseError,
    SymboundError as SymboundError,
    UndecidedError as UndecidedError,
)
from .losses import (
    absolute as absolute,
    gibbs as gibbs,
    lipschitz as lipschitz,
    ramp as ramp,
    square as square,
    zero_one as zero_one,
)
from .notation import Notation as Notation
from .render.comparison import Comparison as Comparison, compare as compare
from .render.documents.report import report as report
from .render.documents.snippets import bibtex as bibtex, latex as latex
from .render.markup import Tex as Tex
from .render.plots.plot import plot as plot
from .render.styles import Style as Style
from .render.tables.table import Table as Table, table as table
from .theory.assumption import Assumption as Assumption
from .theory.bounds import Bound as Bound, TailBound as TailBound
from .theory.description import Algorithm as Algorithm, Loss as Loss
from .theory.facts.claims import Gap as Gap, SecondMoment as SecondMoment, Tail as Tail
from .theory.facts.fact import Base as Base
from .theory.facts.properties import (
    BoundedLoss as BoundedLoss,
    Lipschitz as Lipschitz,
    PredictionRange as PredictionRange,
    SecondRemoval as SecondRemoval,
    SeedInfluence as SeedInfluence,
    Symmetric as Symmetric,
)
from .theory.facts.stability import Stability as Stability
from .theory.formulas.formula import Formula as Formula
from .theory.search.derivation import Derivation as Derivation
from .theory.search.theorem import Theorem as Theorem
from .theory.source import Erratum as Erratum, Source as Source
from .worlds.checking import check as check

__version__: str
