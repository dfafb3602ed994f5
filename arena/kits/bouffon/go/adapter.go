package main

var kitRules Rules

func setKitRules(rules []byte) {
	decode(rules, &kitRules)
}

// kitAdapter turns the referee's JSON into a View, and calls your strategy. Each game has its own.
type kitAdapter struct {
	seed int64
}

func newKitAdapter(seed int64) *kitAdapter {
	return &kitAdapter{seed}
}

func (adapter *kitAdapter) decide(line []byte) int {
	var turn struct {
		View   View             `json:"view"`
		Events []map[string]any `json:"events"`
		Legal  []Action         `json:"legal"`
		TimeMs int              `json:"time_ms"`
		BankMs int              `json:"bank_ms"`
	}
	decode(line, &turn)
	view := turn.View
	view.Rules, view.Events, view.Seed = &kitRules, turn.Events, adapter.seed
	view.TimeMs, view.BankMs = turn.TimeMs, turn.BankMs
	return choose(view, turn.Legal)
}
