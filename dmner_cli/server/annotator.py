"""The steps, loaded once and shared among threads."""

from collections.abc import Sequence
from threading import Lock

from dmner_cli.detection.step import Detector
from dmner_cli.matching.step import Matcher
from dmner_cli.pipeline import Pipeline, Step, StepOptions
from dmner_cli.records import Record


class _OneAtATime(Step):
    """A step that is not promised to be safe in threads."""

    def __init__(self, step: Step, options: StepOptions) -> None:
        super().__init__(options)
        self.step, self.lock = step, Lock()

    def process(self, record: Record) -> Record:
        with self.lock:
            return self.step.process(record)


class Annotator:
    def __init__(self, steps: Sequence[StepOptions]) -> None:
        shared: list[Step] = []
        for options in steps:
            step = options.load()
            shared.append(step if isinstance(step, Detector) else _OneAtATime(step, options))
        self._pipeline = Pipeline(*shared)
        self._matcher, self._matching = next(
            (each.step, each.lock)
            for each in shared
            if isinstance(each, _OneAtATime) and isinstance(each.step, Matcher)
        )

    def annotate(self, record: Record) -> Record:
        return next(self._pipeline.run([record], 1))

    def match_name(self, record: Record) -> Record:
        with self._matching:
            return next(self._matcher.run_names([record]))
