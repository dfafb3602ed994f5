from arena.sdk import run


def choose(view, legal):
    print("round", view.round)
    return 0 if view.round < 5 else len(legal)


run(choose)
