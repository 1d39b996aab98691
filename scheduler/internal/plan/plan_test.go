package plan

import (
	"math/rand/v2"
	"slices"
	"testing"

	"corehours/internal/calendar"
	"corehours/scheduler/internal/bitset"
)

const (
	testNodes = 5
	testCores = 4
	testEnd   = 200
)

// model books cores second by second.
type model [testNodes][testEnd]int64

func (m *model) book(part Part, span calendar.Span) {
	for t := span.From; t < span.Until; t++ {
		m[part.Node][t] += part.Cores
	}
}

func (m *model) room(node int, span calendar.Span) int {
	return max(0, int(testCores-slices.Max(m[node][span.From:span.Until])))
}

func (m *model) fits(d Demand, span calendar.Span) bool {
	var offers []int
	for node := range d.Candidates.All() {
		if room := m.room(node, span); room > 0 {
			offers = append(offers, -room)
		}
	}
	slices.Sort(offers)
	units := 0
	for _, offer := range offers[:min(len(offers), d.MaxNodes)] {
		units -= offer
	}
	return len(offers) >= d.MinNodes && units >= d.Units
}

func randomDemand(random *rand.Rand) Demand {
	d := Demand{
		Candidates: bitset.Set{1 + random.Uint64N(1<<testNodes-1) | 3}, MinNodes: 1 + random.IntN(2),
		Offer: func(_ int, free Amount) int { return int(free.Cores) },
		Cost:  func(_, units int) Amount { return Amount{Cores: int64(units)} },
	}
	d.MaxNodes = d.MinNodes + random.IntN(3)
	d.Units = d.MinNodes + random.IntN(d.MaxNodes*testCores-d.MinNodes+1)
	return d
}

// Views that live through many changes must answer as a model that looks at every second.
func TestViewsAgreeWithAModel(t *testing.T) {
	const now = 1
	for seed := range uint64(300) {
		random := rand.New(rand.NewPCG(seed, 2))
		p, m := New(slices.Repeat([]Amount{{Cores: testCores}}, testNodes)), &model{}
		views := []*View{p.View(randomDemand(random)), p.View(randomDemand(random)), p.View(randomDemand(random))}
		for step := range 14 {
			running := Part{random.IntN(testNodes), Amount{Cores: 1 + random.Int64N(testCores)}}
			if span := (calendar.Span{From: now, Until: now + 1 + calendar.Time(random.IntN(20))}); m.room(running.Node, span) >= int(running.Cores) {
				p.Occupy(running, span.Until)
				m.book(running, span)
			}
			v, length := views[random.IntN(len(views))], calendar.Seconds(1+random.IntN(10))
			want := calendar.Time(now)
			for want.Add(length) < testEnd && !m.fits(v.Demand, calendar.Span{From: want, Until: want.Add(length)}) {
				want++
			}
			hold, found := v.Earliest(now, length, calendar.Forever)
			if found != (want.Add(length) < testEnd) || found && hold.From != want || v.FitsUntil(now+calendar.Time(length), bitset.New(testNodes)) != (want == now) {
				t.Fatalf("seed %d, step %d: got %+v, want a start at %d", seed, step, hold, want)
			}
			units := 0
			for _, part := range hold.Parts {
				if units += int(part.Cores); m.room(part.Node, hold.Span) < int(part.Cores) {
					t.Fatalf("seed %d, step %d: %+v overbooks a node", seed, step, hold)
				}
				m.book(part, hold.Span)
			}
			if found && (units < v.Units || len(hold.Parts) < v.MinNodes || len(hold.Parts) > v.MaxNodes) {
				t.Fatalf("seed %d, step %d: %+v is not what was asked for", seed, step, hold)
			}
			p.Add(hold)
		}
	}
}
