"""The catalogue: one module per paper, oldest source first."""

from symbound.literature import (
    be02,
    bkz20,
    conversions,
    dw79,
    eep05,
    eep05_bagging,
    eep05_bagging_bounds,
    eep05_randomised,
    gradient_methods,
    l05,
    prmr02,
    proved_bagging,
    proved_general,
    sbw24,
    wlf16,
)

# The order breaks ties between chains, so new sources go last.
THEOREMS = (
    *eep05.THEOREMS,
    *eep05_randomised.THEOREMS,
    *eep05_bagging.THEOREMS,
    *eep05_bagging_bounds.THEOREMS,
    *prmr02.THEOREMS,
    *dw79.THEOREMS,
    *be02.THEOREMS,
    *l05.THEOREMS,
    *gradient_methods.THEOREMS,
    *wlf16.THEOREMS,
    *bkz20.THEOREMS,
    *sbw24.THEOREMS,
    *conversions.THEOREMS,
    *proved_general.THEOREMS,
    *proved_bagging.THEOREMS,
)
