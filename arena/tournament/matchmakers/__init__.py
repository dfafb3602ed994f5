"""Choose who plays next. `interface.py` defines what each matchmaker provides."""
