package main

import "math/rand"

var kitRules Object

func setKitRules(rules []byte) {
	decode(rules, &kitRules)
}

// kitAdapter turns the referee's JSON into a Turn, and calls your strategy. Each game has its own.
type kitAdapter struct {
	random *rand.Rand
}

func newKitAdapter(seed int64) *kitAdapter {
	return &kitAdapter{rand.New(rand.NewSource(seed))}
}

func (adapter *kitAdapter) decide(line []byte) int {
	turn := Turn{Rules: kitRules, Random: adapter.random}
	decode(line, &turn)
	return choose(turn)
}
