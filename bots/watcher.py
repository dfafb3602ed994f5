"""Remembers which plays its rivals could not beat this round, and leads the same again."""

from typing import Any

from arena.sdk import Action, Bot, View, run


class Watcher(Bot):
    def __init__(self) -> None:
        self.top: dict[str, Any] = {}
        self.stuck_at: dict[tuple[int, int], int] = {}
        """(player, number of cards) -> a value that the player could not beat."""

    def remember(self, event: dict[str, Any]) -> None:
        if event["type"] == "deal":
            self.stuck_at.clear()
        elif event["type"] == "play":
            self.top = event
        elif event["type"] == "pass":
            self.stuck_at[event["player"], len(self.top["cards"])] = self.top["value"]

    def choose(self, view: View, legal: list[Action]) -> Action:
        for event in view.events:
            self.remember(event)
        if view.trick is None:
            return max(legal, key=lambda swap: view.tokens[swap.target])
        rivals = view.trick.to_act

        def appeal(action: Action) -> tuple[bool, int, bool]:
            unbeatable = all(
                self.stuck_at.get((rival, action.size), action.value + 1) <= action.value for rival in rivals
            )
            return action.size == len(view.hand), action.size - action.jokers, unbeatable

        return max(legal, key=appeal)


if __name__ == "__main__":
    run(Watcher)
