"""What people said of the systems: rankings, errors, effort, agreement and the raters' care."""

from mtgauge.human.error_rates import errors
from mtgauge.human.post_editing import effort
from mtgauge.human.ranking import rank
from mtgauge.human.rater_quality import raters
from mtgauge.human.reliability import agreement
from mtgauge.human.scorecards import scorecard
from mtgauge.human.scores import human_scores

__all__ = ["agreement", "effort", "errors", "human_scores", "rank", "raters", "scorecard"]
