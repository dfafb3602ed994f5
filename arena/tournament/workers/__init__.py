"""Run jobs in supervised worker processes, on this host or on a cluster."""
