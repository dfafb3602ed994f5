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
	const gameName = "$game"

	// "reusable" tells arena that earlier games do not change how this bot plays, so one process can play many tables.
	// If the bot also remembers nothing between turns, add "parallel":32: `arena compare` is then faster.
	const ready = `{"ready":true,"reusable":true}`

	log.SetFlags(0)
	input := json.NewDecoder(os.Stdin)
	games := map[string]*kitAdapter{} // Without "parallel" there is only one game, which has no number.
	for {
		var line json.RawMessage
		if err := input.Decode(&line); err == io.EOF {
			return
		} else if err != nil {
			log.Fatal(err)
		}
		// These keys are kept as they are, since a message of an unknown type may use any key in any way.
		var message struct {
			Type     string
			ID, Game json.RawMessage
		}
		decode(line, &message)
		switch message.Type {
		case "hello":
			var hello struct {
				Game  string
				Rules json.RawMessage
			}
			decode(line, &hello)
			if hello.Game != gameName {
				log.Fatalf("This bot plays %s, but it was asked to play %s.", gameName, hello.Game)
			}
			setKitRules(hello.Rules)
			fmt.Println(ready)
		case "game_start":
			var start struct{ Seed int64 }
			decode(line, &start)
			games[string(message.Game)] = newKitAdapter(start.Seed)
		case "game_end":
			delete(games, string(message.Game))
		case "turn":
			fmt.Printf("{\"id\":%s,\"action\":%d}\n", message.ID, games[string(message.Game)].decide(line))
		}
	}
}

func decode(line []byte, into any) {
	if err := json.Unmarshal(line, into); err != nil {
		log.Fatal(err)
	}
}
