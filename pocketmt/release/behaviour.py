"""The gate's rule on behaviour checks: no rate may clearly fall."""

from collections.abc import Iterator, Mapping

from pocketmt.evaluation.results import CheckCounts

# There are a dozen checks, and a schedule runs often.
_SIGNIFICANCE = 0.001
_SMALLEST_FALL = 0.05


def behaviour_falls(
    candidate: Mapping[str, CheckCounts], current: Mapping[str, CheckCounts], version: int
) -> Iterator[str]:
    """Describe each check that passes clearly less often than for the current release."""
    from scipy.stats import fisher_exact

    for name in sorted(candidate.keys() & current):
        now, then = candidate[name], current[name]
        if not (now["cases"] and then["cases"]):
            continue
        table = [[each["passed"], each["cases"] - each["passed"]] for each in (now, then)]
        fall = then["passed"] / then["cases"] - now["passed"] / now["cases"]
        if fall >= _SMALLEST_FALL and fisher_exact(table, "less").pvalue < _SIGNIFICANCE:
            yield (
                f"The behaviour check `{name}` holds in {now['passed']:,} of {now['cases']:,} "
                f"cases, against {then['passed']:,} of {then['cases']:,} for release {version}."
            )
