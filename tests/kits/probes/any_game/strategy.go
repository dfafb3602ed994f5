package main

import "log"

func choose(turn Turn) int {
	log.Printf("%v|%v|%v|%v|%v", turn.View["text"], turn.View["share"], turn.View["debt"], turn.Rules["size"], turn.TimeMs)
	return len(turn.Legal) - 1
}
