"""Generate the positions on which `arena check-model` tests an author's simulator."""
