package main

import "math/rand"

// Object is a JSON object. Its numbers are float64, its texts are string, and its lists are []any.
type Object = map[string]any

// Turn holds all that you can see, as JSON. The README shows a real one.
type Turn struct {
	View   Object     `json:"view"`    // What you can see now.
	Legal  []Object   `json:"legal"`   // Your actions.
	Events []Object   `json:"events"`  // What you saw happen since your last turn.
	TimeMs int        `json:"time_ms"` // The time allowed for this move.
	BankMs int        `json:"bank_ms"` // The extra time left in this game, for moves that take longer.
	Rules  Object     `json:"-"`
	Random *rand.Rand `json:"-"` // It is seeded for each game, so that a game can be repeated.
}
