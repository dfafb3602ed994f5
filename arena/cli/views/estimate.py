"""Print the grade that `arena estimate` has worked out, with its parts."""

from arena.classroom.estimate import GradeEstimate
from arena.cli.terminal import print_lines, show_table
from arena.common.text import format_count, format_list


def show_estimate(estimate: GradeEstimate) -> None:
    grading, marks = estimate.grading, estimate.marks
    rows: list[list[object]] = []
    if grading.base:
        rows.append(["a bot that plays", None, None, None, f"{marks.base:g} of {grading.base:g}"])
    for staff_bot, benchmark in grading.beat.items():
        needed = (
            f"{benchmark.share:.0%}" if benchmark.start is None else f"{benchmark.start:.0%} to {benchmark.share:.0%}"
        )
        result = marks.results.get(staff_bot)
        figures = [f"{result.games:,}", f"{result.share:.1%}"] if result else [0, None]
        points = f"{result.points if result else 0:g} of {benchmark.points:g}"
        rows.append([f"against {staff_bot}", *figures, needed, points])
    show_table(["for", "games", "ahead in", "points rise at", "points"], rows, text_columns=("for",))
    value, low, high = map(grading.rounded, (marks.points, marks.low, marks.high))
    print_lines("", f"Grade: {value:g} out of {grading.max_points:g} (95% interval {low:g} to {high:g})")
    if marks.repeated_against:
        print_lines(f"Against {format_list(list(marks.repeated_against))} it only repeated the same games.")
    if marks.forfeits:
        print_lines(f"It forfeited {marks.forfeits:,} of {format_count(marks.games, 'game')}. `arena check` says why.")
    print_lines(
        "Your teacher's run plays other games, on another computer. It also counts lateness and any rank bonus."
    )
