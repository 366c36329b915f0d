"""A whole rating system in one module: each side beaten is worth a fixed step."""

from dataclasses import dataclass

from ratings.engine import odds
from ratings.engine.rules import Rules
from ratings.engine.systems.base import Knob, Preset, System, Text, parameter


@dataclass(frozen=True, slots=True)
class LadderRules(Rules):
    system: str = "ladder"
    step: float = parameter(7, "rung height", (1, 50), "Points for a win.")
    # Glicko-2 has a parameter of this name too.
    tau: int = parameter(3, "tallest rung", (1, 50))


class Ladder(System[LadderRules]):
    label = "Rope ladder"
    rules_class = LadderRules
    presets = {"ladder": Preset("Short ladder", "for climbers.", LadderRules(start=1000))}
    actual_text = expected_text = "Climbed %(actual)s"
    k_label = "Rung"

    def updates(self, sides, ratings, at):
        scores = odds.field_scores([side.place for side in sides]).tolist()
        step = self.rules.step
        for side, score in zip(sides, scores, strict=True):
            for _ in side.members:
                yield step * (2 * score - 1), 0.5, score, step, 0.0, 0.0, 0.0, 0.0

    def describe(self):
        yield Text("A win climbs %(step)s points.", step=self.rules.step)

    def causes(self, k, deviation):
        yield Text("on a rung of %(k)s", k=k)

    def conflicts(self):
        if self.rules.step == 13:
            yield "Thirteen is unlucky."

    def starting_points(self, crowded):
        yield self.rules, [Knob("step", 1, 50)]
