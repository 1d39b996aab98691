package ledger

import (
	"cmp"
	"flag"
	"fmt"
	"maps"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"corehours/internal/calendar"
	"corehours/internal/event"
	"corehours/ledger/figures"
	"corehours/ledger/store"
)

var seeds = flag.Int("seeds", 2, "how many random histories to compare with the model")

// model is a naive second set of books. It shares no code with the product: it works in floating point,
// day by day through 2026, and keeps only sums.
type model struct {
	jobs     map[int]modelJob
	upgraded [3]int // the day on which each node's memory doubled
	owner    [3]string
	ownedOn  [3]int
	moved    int                        // the day from which group a pays for account c
	renames  int                        // of group b
	byHand   map[int64]map[line]float64 // the grants and transfers that stand, by batch
	factor   float64                    // for account b
	refunds  map[int]float64            // +Inf for a whole one
	named    map[int]map[line]float64   // the parts of those that were given to running jobs
	closed   map[int]bool
	first    int // the quarters spanned, 0 to 3 in 2026
	last     int

	posted   map[line]float64
	balances map[line]float64 // kind is the column of the balances view
}

type modelJob struct {
	account         string
	node, day, days int
	cpus, gib       int64
	unfinished      bool
}

type line struct {
	quarter           int
	group, pool, kind string
}

func dayTime(day int) calendar.Time { return year2026 + calendar.Time(day)*86400 }

func quarterOfDay(day int) int {
	t := time.Unix(int64(dayTime(day)), 0).UTC()
	return (t.Year()-2026)*4 + int(t.Month()-1)/3
}

func (m *model) ownerOn(node, day int) string {
	if day < m.ownedOn[node] {
		return ""
	}
	return m.owner[node]
}

func (m *model) cost(j modelJob) map[line]float64 {
	parts := map[line]float64{}
	for day := j.day; day < j.day+j.days; day++ {
		memory, pool := 128.0, "guest"
		if day >= m.upgraded[j.node] {
			memory = 256
		}
		group := j.account
		if group == "c" && day >= m.moved {
			group = "a"
		}
		switch m.ownerOn(j.node, day) {
		case "":
			pool = "general"
		case group:
			pool = "owner"
		}
		cost := 24 * max(float64(j.cpus)/24, float64(j.gib)/memory) * 24
		if j.account == "b" {
			cost *= m.factor
		}
		parts[line{quarterOfDay(day), group, pool, "used"}] += cost
	}
	return parts
}

// refunded returns a job's charges, and how much of each is given back.
func (m *model) refunded(id int) (charged, back map[line]float64) {
	charged, back = m.cost(m.jobs[id]), map[line]float64{}
	asked, rest := m.refunds[id], 0.0
	given := map[line]float64{}
	for _, l := range slices.SortedFunc(maps.Keys(charged), func(a, b line) int { return cmp.Compare(a.group, b.group) }) {
		cost, where := charged[l], line{quarter: l.quarter, pool: l.pool}
		back[l] = min(cost, m.named[id][where]-given[where])
		given[where] += back[l]
		asked, rest = asked-back[l], rest+cost-back[l]
	}
	for l, cost := range charged {
		if rest > 0 {
			back[l] += (cost - back[l]) * min(1, asked/rest)
		}
	}
	return charged, back
}

func (m *model) due() map[line]float64 {
	due := map[line]float64{}
	for _, posting := range m.byHand {
		for l, hours := range posting {
			due[l] += hours
		}
	}
	for id := range m.jobs {
		charged, back := m.refunded(id)
		for l, cost := range charged {
			due[l] -= cost
			due[line{l.quarter, l.group, l.pool, "adjusted"}] += back[l]
		}
	}
	for day := 0; quarterOfDay(day) <= m.last; day++ {
		for node := range m.owner {
			if owner := m.ownerOn(node, day); owner != "" && quarterOfDay(day) >= m.first {
				due[line{quarterOfDay(day), owner, "owner", "allocated"}] += 24 * 24
			}
		}
	}
	return due
}

func (m *model) settle() {
	for last := -1; last != m.last; {
		last = m.last
		due := m.due()
		for _, l := range slices.Concat(slices.Collect(maps.Keys(due)), slices.Collect(maps.Keys(m.posted))) {
			change, to := due[l]-m.posted[l], l
			if m.posted[l] = due[l]; math.Abs(change) < 1e-6 {
				continue
			}
			for m.closed[to.quarter] {
				to.quarter, to.kind = to.quarter+1, "adjusted"
			}
			m.balances[to] += change
			m.last = max(m.last, to.quarter)
		}
	}
}

// name is what a group is called today.
func (m *model) name(group string) string {
	if group == "b" {
		return group + strings.Repeat("+", m.renames)
	}
	return group
}

func (m *model) siteText() string {
	text := fmt.Sprintf("[[rule]]\naccounts = 'b'\nfactor = %g\n", m.factor)
	for _, group := range []string{"a", "b", "c"} {
		text += fmt.Sprintf("[[group]]\nname = '%s'\n", m.name(group))
		switch group {
		case "a":
			text += fmt.Sprintf("account = [{ name = 'a' }, { name = 'c', from = %s }]\n", dateOf(m.moved))
		case "c":
			text += fmt.Sprintf("account = [{ name = 'c', until = %s }]\n", dateOf(m.moved))
		}
		if group == "b" && m.renames > 0 {
			text += "formerly = ["
			for n := range m.renames {
				text += "'b" + strings.Repeat("+", n) + "',"
			}
			text += "]\n"
		}
		for node, owner := range m.owner {
			if owner == group {
				text += fmt.Sprintf("[[group.owns]]\nnodes = 'n%d'\nfrom = %s\n", node, dateOf(m.ownedOn[node]))
			}
		}
	}
	return text
}

// modelHistory applies the same random operations to the model and to a ledger.
type modelHistory struct {
	*fixture
	*rand.Rand
	m *model
}

func (h *modelHistory) group() string { return []string{"a", "b", "c"}[h.IntN(3)] }

func (h *modelHistory) quarter(n int) calendar.Quarter { return calendar.Quarter(2026*4 + n) }

func (h *modelHistory) importJobs() {
	var events []event.Event
	for range 1 + h.IntN(8) {
		id := 1 + h.IntN(25)
		j := modelJob{h.group(), h.IntN(3), id * 11, 1 + id%5*9, 1 + h.Int64N(24), h.Int64N(129), false}
		if h.IntN(3) == 0 {
			j.unfinished, j.days = true, 1+h.IntN(j.days)
		}
		run := testRun(fmt.Sprint(id), j.account, fmt.Sprint("n", j.node), j.cpus, j.gib, dayTime(j.day), calendar.Seconds(24*j.days))
		run.Unfinished, events = j.unfinished, append(events, run)
		if known, ok := h.m.jobs[id]; !ok || !j.unfinished || known.unfinished && j.days >= known.days {
			h.m.jobs[id] = j
		}
	}
	if counts := h.load(events...); counts.Rows() != int64(len(events)) {
		h.t.Fatalf("%d rows were counted as %+v", len(events), counts)
	}
}

func (h *modelHistory) changePolicy() {
	node := h.IntN(3)
	h.m.owner[node], h.m.ownedOn[node], h.m.factor = []string{"", "a", "b"}[h.IntN(3)], h.IntN(300), float64(h.IntN(4))/2
	h.text = h.m.siteText()
	h.load()
}

func (h *modelHistory) upgradeNode() {
	if node, day := h.IntN(3), 1+h.IntN(300); day < h.m.upgraded[node] {
		h.m.upgraded[node] = day
		h.load(testNode(fmt.Sprint("n", node), 256, dayTime(day)))
	}
}

func (h *modelHistory) expect(ok bool, what string, work func(*Tx) error) bool {
	if err := h.change(work); (err == nil) != ok {
		h.t.Fatalf("%s: got %v, but the model says success is %t", what, err, ok)
	}
	return ok
}

func (h *modelHistory) moveOrRename() {
	if h.IntN(2) == 0 {
		h.m.moved = h.IntN(365)
	} else {
		h.m.renames++
	}
	h.text = h.m.siteText()
	h.load()
}

func (h *modelHistory) grantOrTransfer() {
	q, from, to, hours := h.IntN(4), h.group(), h.group(), 1+h.IntN(999)
	var batch int64
	done := h.expect(!h.m.closed[q], "grant or transfer", func(tx *Tx) error {
		batch = tx.Batch()
		if from == to {
			return tx.Grant(h.t.Context(), h.m.name(to), h.quarter(q), event.General, event.Amount(hours)*event.Hour)
		}
		return tx.Transfer(h.t.Context(), h.m.name(from), h.m.name(to), h.quarter(q), event.General, event.Amount(hours)*event.Hour)
	})
	switch {
	case !done:
	case from == to:
		h.m.byHand[batch] = map[line]float64{{q, to, "general", "allocated"}: float64(hours)}
	default:
		h.m.byHand[batch] = map[line]float64{{q, to, "general", "adjusted"}: float64(hours), {q, from, "general", "adjusted"}: -float64(hours)}
	}
}

func (h *modelHistory) undo() {
	batches := slices.Sorted(maps.Keys(h.m.byHand))
	if len(batches) == 0 {
		return
	}
	batch := batches[h.IntN(len(batches))]
	h.expect(true, "undo", func(tx *Tx) error { _, err := tx.Undo(h.t.Context(), batch); return err })
	delete(h.m.byHand, batch)
}

func (h *modelHistory) refund() {
	ids := slices.Sorted(maps.Keys(h.m.jobs))
	id, hours := ids[h.IntN(len(ids))], float64(h.IntN(2)*(1+h.IntN(3000)))
	charged, back := h.m.refunded(id)
	var left float64
	for l := range charged {
		left += charged[l] - back[l]
	}
	if !h.expect(left > 1e-6 && hours <= left, "refund", func(tx *Tx) error {
		runs, err := figures.FindRuns(h.t.Context(), tx.DB, fmt.Sprint(id))
		h.must(err)
		_, err = tx.Refund(h.t.Context(), []store.RunID{runs[0].ID}, Portion{Amount: event.Amount(hours) * event.Hour})
		return err
	}) {
		return
	}
	switch {
	case h.m.jobs[id].unfinished:
		if h.m.refunds[id] += cmp.Or(hours, left); h.m.named[id] == nil {
			h.m.named[id] = map[line]float64{}
		}
		for l := range charged {
			h.m.named[id][line{quarter: l.quarter, pool: l.pool}] += cmp.Or(hours, left) * (charged[l] - back[l]) / left
		}
	case hours > 0:
		h.m.refunds[id] += hours
	default:
		h.m.refunds[id] = math.Inf(1)
	}
}

func (h *modelHistory) closeQuarter() {
	q := h.IntN(3)
	h.expect(!h.m.closed[q], "close", func(tx *Tx) error { _, err := tx.CloseQuarter(h.t.Context(), h.quarter(q), Force); return err })
	h.m.closed[q] = true
}

func (h *modelHistory) compare(step string) {
	h.m.settle()
	want := maps.Clone(h.m.balances)
	balances, err := figures.Balances(h.t.Context(), h.DB)
	h.must(err)
	for _, b := range balances {
		for kind, amount := range map[string]event.Amount{"allocated": b.Allocated, "used": -b.Used, "adjusted": b.Adjusted} {
			want[line{int(b.Quarter - h.quarter(0)), strings.TrimRight(b.Group, "+"), string(b.Pool), kind}] -= amount.Hours()
		}
	}
	for l, off := range want {
		if math.Abs(off) > 1e-4 {
			h.t.Fatalf("after %s, %+v is %g in the model and %g in the ledger", step, l, h.m.balances[l], h.m.balances[l]-off)
		}
	}
}

// TestAgainstAModel runs seeded sequences of every operation. A failure replays from the seed in its name.
func TestAgainstAModel(t *testing.T) {
	smallChunks(t, 5)
	for seed := range uint64(*seeds) {
		t.Run(fmt.Sprint("seed=", seed), func(t *testing.T) {
			m := &model{
				jobs: map[int]modelJob{}, refunds: map[int]float64{}, named: map[int]map[line]float64{}, closed: map[int]bool{},
				posted: map[line]float64{}, balances: map[line]float64{},
				upgraded: [3]int{999, 999, 999}, owner: [3]string{"a", "b"}, factor: 1, last: 3, moved: 999, byHand: map[int64]map[line]float64{},
			}
			h := &modelHistory{newFixture(t, m.siteText()), rand.New(rand.NewPCG(seed, 7)), m}
			// Two jobs at the ends of the year make the books span it.
			m.jobs[98], m.jobs[99] = modelJob{"c", 2, 0, 1, 1, 0, false}, modelJob{"c", 2, 364, 1, 1, 0, false}
			h.load(testNode("n0", 128, 0), testNode("n1", 128, 0), testNode("n2", 128, 0),
				testRun("98", "c", "n2", 1, 0, dayTime(0), 24), testRun("99", "c", "n2", 1, 0, dayTime(364), 24))
			operations := []func(){
				h.importJobs, h.importJobs, h.importJobs, h.changePolicy, h.moveOrRename, h.upgradeNode,
				h.grantOrTransfer, h.grantOrTransfer, h.undo, h.refund, h.refund, h.closeQuarter, h.reopen,
			}
			h.compare("the start")
			const stored = "from books.entry_rows join books.total_rows using (total)"
			for step := range 30 {
				n, before := h.IntN(len(operations)), h.dump(stored)
				operations[n]()
				h.compare(fmt.Sprintf("step %d, operation %d", step, n))
				if after := h.dump(stored); slices.ContainsFunc(before, func(e string) bool { _, kept := slices.BinarySearch(after, e); return !kept }) {
					t.Fatalf("step %d, operation %d, changed an entry", step, n)
				}
			}
			if faults := h.faults(); len(faults) > 0 {
				t.Error(faults)
			}
			held, used := h.dump("select quarter, sum(cores) from books.charges where "+store.Live+" group by 1 having sum(cores) > 0"),
				h.dump("select quarter, sum(used) as \"sum(cores)\" from books.exact_utilisation group by 1 having sum(used) > 0")
			if !slices.Equal(held, used) {
				t.Errorf("jobs held %v, but nodes were used for %v", held, used)
			}
		})
	}
}
