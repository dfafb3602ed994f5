"""A league's results as a web site, as private feedback, and as single replays. See docs/report.md."""

from arena.report.feedback import write_feedback
from arena.report.replay import write_replay
from arena.report.site import write_report

__all__ = ["write_feedback", "write_replay", "write_report"]
