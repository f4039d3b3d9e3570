"""Draw a refinement's progress, as in the paper's Figure 3."""

from collections.abc import Sequence
from pathlib import Path

from dmner_cli.ensemble.refinement import Iteration
from dmner_cli.errors import UsageError, needs_extra
from dmner_cli.storage import atomically

with needs_extra("plot", "--plot"):
    from matplotlib.figure import Figure
    from matplotlib.ticker import MaxNLocator

_FORMATS = (".png", ".svg", ".pdf")


def check_plot_name(path: Path) -> None:
    if path.suffix.lower() not in _FORMATS:
        raise UsageError(f"--plot {path} names no picture format; end it in one of {', '.join(_FORMATS)}")


def plot_refinement(history: Sequence[Iteration], path: Path) -> None:
    figure = Figure(figsize=(7, 5), layout="constrained")
    above, below = figure.subplots(2, sharex=True)
    numbers = [step.iteration for step in history]
    above.plot(numbers, [100 * step.accuracy for step in history], marker="o")
    above.set(title="Dictionary refinement", ylabel="Accuracy on the dev spans (%)")
    below.bar([n - 0.2 for n in numbers], [step.added for step in history], 0.4, label="Added")
    below.bar([n + 0.2 for n in numbers], [step.removed for step in history], 0.4, label="Removed")
    below.set(xlabel="Iteration", ylabel="Entries")
    below.xaxis.set_major_locator(MaxNLocator(integer=True))
    below.yaxis.set_major_locator(MaxNLocator(integer=True))
    below.legend()
    with atomically(path) as draft:
        figure.savefig(draft, format=path.suffix[1:].lower())
