"""The exact law of the gap between a world's risk and its observed error."""

from symbound.theory.tags import Error, Of, Refit
from symbound.worlds.finite_laws import ONE, ZERO, Law, mean, merged
from symbound.worlds.samples import Sample, Tallies
from symbound.worlds.world import Unmeasurable, World, cached_on_instance


@cached_on_instance
def gap_law(world: World, error: Error, refit: Refit | None, seed_mean: bool) -> Law:
    """The law of the gap, over the sample and the seed, or of its mean over the seed."""
    if error is Error.HOLDOUT and not ignores_the_sample(world):
        raise Unmeasurable
    refit = world.refit_for(refit)
    if world.solved and error is not Error.OOB:
        return world.solved.gap_law(world, refit is not None, seed_mean)
    law = []
    for sample, chance in world.samples:
        if error is Error.OOB:
            gaps = _out_of_bag(world, sample)
        else:
            gaps = _given_the_sample(world, sample, refit)
        law += [(mean(gaps), chance)] if seed_mean else [(gap, chance * w) for gap, w in gaps]
    return merged(law)


def has_a_family(world: World) -> bool:
    """Whether renaming the points cyclically gives a family of learners with the same facts."""
    plain = world.is_deterministic and world.learner.reads is Tallies and not world.renamable
    return plain and not world.solved and len(set(world.chances)) == 1


@cached_on_instance
def family_gap_law(world: World, error: Error, refit: Refit | None, two_sided: bool) -> Law:
    """The law of the largest gap in that family, or of the largest size of one."""
    if error is Error.OOB or (error is Error.HOLDOUT and not ignores_the_sample(world)):
        raise Unmeasurable
    gaps = {s: mean(_given_the_sample(world, s, world.refit_for(refit))) for s, _ in world.samples}
    gaps = {sample: abs(gap) if two_sided else gap for sample, gap in gaps.items()}
    return merged(
        (max(gaps[sample[turn:] + sample[:turn]] for turn in range(len(sample))), chance)
        for sample, chance in world.samples
    )


@cached_on_instance
def ignores_the_sample(world: World) -> bool:
    if not world.is_deterministic or world.renamable:
        return False
    if world.solved:
        return not world.largest_change(Of.PREDICTION)
    first = world.runs(world.samples[0][0], Of.PREDICTION, None)
    return all(world.runs(sample, Of.PREDICTION, None) == first for sample, _ in world.samples)


def _out_of_bag(world: World, sample: Sample) -> Law:
    """The law of the gap over the seed. A point that no member omits costs the largest loss."""
    loss, law = world.loss.value, []
    for (fit, tests), chance in world.learner.out_of_bag(sample, world.m):
        risk = mean((loss(fit[z], z), w) for z, w in enumerate(world.chances))
        observed = mean(
            (world.largest_loss if rest is None else loss(rest[z], z), share)
            for z, share, rest in tests
        )
        law.append((risk - observed, chance))
    return law


def _given_the_sample(world: World, sample: Sample, refit: Refit | None) -> Law:
    """The law of the gap over the seed. With a ``refit``, the error is leave-one-out."""
    reads, runs = world.learner.reads, world.runs(sample, Of.LOSS, None)
    gaps = [(mean(zip(losses, world.chances, strict=True)), chance) for losses, chance in runs]
    independent = [(ZERO, ONE)]
    for slot in reads.every_slot(sample):
        seen = world.runs(reads.put(sample, slot, None), Of.LOSS, refit) if refit else runs
        terms = [(slot.share * losses[slot.point], chance) for losses, chance in seen]
        if refit is Refit.FRESH_BAGS:
            terms = merged(terms)
            independent = merged((a + b, v * w) for a, v in independent for b, w in terms)
        else:
            gaps = [(gap - term, w) for (gap, w), (term, _) in zip(gaps, terms, strict=True)]
    return [(gap - observed, v * w) for gap, v in merged(gaps) for observed, w in independent]
