"""Who plays whom, in which seats. The schedule is data, fixed before play, so workers cannot change it."""
