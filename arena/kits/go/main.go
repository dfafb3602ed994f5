// This file talks to the referee, with one JSON message on each line. Your ideas go in strategy.go.
package main

import (
	"encoding/json"
	"fmt"
	"io"
	"log"
	"os"
)

func main() {
	// "reusable" tells arena that earlier games do not change how this bot plays, so one process can play many tables.
	// If the bot also remembers nothing between turns, add "parallel":32: `arena compare` is then faster.
	const ready = `{"ready":true,"reusable":true}`

	log.SetFlags(0)
	input := json.NewDecoder(os.Stdin)
	var hello struct{ Rules Rules }
	seeds := map[int]int64{} // Each game number has its own seed.
	for {
		var line json.RawMessage
		if err := input.Decode(&line); err == io.EOF {
			return
		} else if err != nil {
			log.Fatal(err)
		}
		// The type is read first, since a message of an unknown type may use any key in any way.
		var message struct{ Type string }
		decode(line, &message)
		switch message.Type {
		case "hello":
			decode(line, &hello)
			fmt.Println(ready)
		case "game_start":
			var start struct {
				Game int
				Seed int64
			}
			decode(line, &start)
			seeds[start.Game] = start.Seed
		case "game_end":
			var end struct{ Game int }
			decode(line, &end)
			delete(seeds, end.Game)
		case "turn":
			answer(line, &hello.Rules, seeds)
		}
	}
}

func answer(line []byte, rules *Rules, seeds map[int]int64) {
	var turn struct {
		ID     int              `json:"id"`
		Game   int              `json:"game"`
		View   View             `json:"view"`
		Events []map[string]any `json:"events"`
		Legal  []Action         `json:"legal"`
		TimeMs int              `json:"time_ms"`
		BankMs int              `json:"bank_ms"`
	}
	decode(line, &turn)
	view := turn.View
	view.Rules, view.Events, view.Seed = rules, turn.Events, seeds[turn.Game]
	view.TimeMs, view.BankMs = turn.TimeMs, turn.BankMs
	fmt.Printf("{\"id\":%d,\"action\":%d}\n", turn.ID, choose(view, turn.Legal))
}

func decode(line []byte, into any) {
	if err := json.Unmarshal(line, into); err != nil {
		log.Fatal(err)
	}
}
