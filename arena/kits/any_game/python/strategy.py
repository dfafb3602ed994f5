"""Your bot's decisions. `print` is safe: it goes to the bot's log."""


def choose(view, legal):
    """Return one of `legal`, or its index. Read the view with `view.KEY` or `view["KEY"]`. The README shows one."""
    return view.rng.choice(legal)
