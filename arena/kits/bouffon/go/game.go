package main

// Joker is the card that can stand for another.
const Joker = 0

// View is what you can see. Players are numbered from 0, and cards are sorted.
type View struct {
	You       int    `json:"you"`
	Phase     string `json:"phase"` // "cards", or "board" when you must choose a swap.
	Round     int    `json:"round"`
	Hand      []int  `json:"hand"`
	HandSizes []int  `json:"hand_sizes"` // The number of cards in each player's hand.
	Pile      int    `json:"pile"`
	Drawn     bool   `json:"drawn"`    // Whether you have just drawn.
	Top       *Top   `json:"top"`      // Nil if you lead.
	Trick     *Trick `json:"trick"`    // Nil at a swap.
	Order     []int  `json:"order"`    // The players by position. The last is the Bouffon.
	Finished  []int  `json:"finished"` // The players who have a macaron, in the order of their macarons.
	Tokens    []int  `json:"tokens"`   // Each player's square.
	Moves     *Moves `json:"moves"`    // Nil except at a swap.

	Rules  *Rules           `json:"-"`
	Events []map[string]any `json:"-"` // What you saw happen since your last turn.
	TimeMs int              `json:"-"` // The time allowed for this move.
	BankMs int              `json:"-"` // The extra time left in this game, for moves that take longer.
	Seed   int64            `json:"-"` // A seed for your own random numbers. It stays the same all game.
}

// Top is the play to beat.
type Top struct {
	Player int `json:"player"`
	Size   int `json:"size"`
	Value  int `json:"value"`
}

// Trick is the trick under way.
type Trick struct {
	Number   int   `json:"number"`
	Leader   int   `json:"leader"`
	Cards    []int `json:"cards"`    // The cards played in this trick so far.
	ToAct    []int `json:"to_act"`   // The players who act after you, if all of them pass.
	Sequence []int `json:"sequence"` // The cards in the order played, under `returned_cards: bottom`.
}

// Moves is how far the round's moves on the board have got.
type Moves struct {
	ToMove    []int `json:"to_move"`
	Triggered []int `json:"triggered"`
	Crossed   []int `json:"crossed"`
	NextOrder []int `json:"next_order"`
}

// Action is one thing that you may do.
type Action struct {
	Type   string `json:"type"`  // "play", "pass", "draw" or "swap".
	Cards  []int  `json:"cards"` // Empty unless it is a play.
	Value  int    `json:"value"` // The value that the cards count as.
	Target int    `json:"with"`  // The other player, if it is a swap.
}

// Jokers counts the jokers that an action uses.
func (action Action) Jokers() int {
	count := 0
	for _, card := range action.Cards {
		if card == Joker {
			count++
		}
	}
	return count
}

// Rules are the league's rules.
type Rules struct {
	Deck          Deck   `json:"deck"`
	HandSize      int    `json:"hand_size"`
	JokerMax      int    `json:"joker_max"`
	MustBeat      bool   `json:"must_beat"`
	Trick         string `json:"trick"`          // "one_lap" or "until_all_pass".
	ReturnedCards string `json:"returned_cards"` // "shuffled" or "bottom".
	OrphanLead    string `json:"orphan_lead"`    // "first_position" or "last_position".
	Board         Board  `json:"board"`
	MaxTricks     int    `json:"max_tricks"`
	MaxRounds     int    `json:"max_rounds"`
}

// Deck has Copies cards of each value from 1 to Values, and the jokers.
type Deck struct {
	Values int `json:"values"`
	Copies int `json:"copies"`
	Jokers int `json:"jokers"`
}

// Board is the track. The first token to get beyond the star wins.
type Board struct {
	Star    int      `json:"star"`
	Squares []Square `json:"squares"`
}

// Square is a square with an effect.
type Square struct {
	Square int    `json:"square"`
	Effect string `json:"effect"`
	To     int    `json:"to"` // Where it leads, if it is green or purple.
}
