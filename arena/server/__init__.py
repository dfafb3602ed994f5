"""Run a live competition: its accounts, its uploads, and the processes that check, play and publish."""
