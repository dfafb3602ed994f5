package main

// choose returns an index into legal. Plays come first, lowest value first; then pass; then draw.
func choose(view View, legal []Action) int {
	best := 0
	for index, action := range legal {
		if appeal(view, action) > appeal(view, legal[best]) {
			best = index
		}
	}
	return best
}

// appeal favours swapping with whoever is furthest ahead, and shedding as many cards as possible.
func appeal(view View, action Action) int {
	if action.Type == "swap" {
		return view.Tokens[action.Target]
	}
	return len(action.Cards)
}
