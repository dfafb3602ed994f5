"""The positions on which `arena check-model` tries an author's simulator."""
