package main

// choose returns an index into turn.Legal. Read the view with turn.View["KEY"].(float64) or turn.View["KEY"].(string).
func choose(turn Turn) int {
	return turn.Random.Intn(len(turn.Legal))
}
