def choose(view, legal):
    print(view.text, view.share, view.debt, view.rules["size"], view.time_ms, sep="|")
    return legal[2]
