"""The matchmakers, which choose who plays next. `interface.py` says what each one provides."""
