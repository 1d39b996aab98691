package ledger

import (
	"testing"
	"time"

	"corehours/internal/calendar"
	"corehours/internal/event"
	"corehours/internal/site"
	"corehours/ledger/records"
	"corehours/ledger/store"
	"corehours/ledger/store/duck"
	"corehours/pricing"
)

var year2026 = calendar.At(time.Date(2026, 1, 1, 0, 0, 0, 0, time.UTC))

// fixture is an open ledger with a site of one cluster, c.
type fixture struct {
	*Ledger
	t    *testing.T
	dir  string
	text string // of the site file, after its cluster
}

func newFixture(t *testing.T, text string) *fixture {
	f := &fixture{t: t, dir: t.TempDir(), text: text}
	f.reopen()
	t.Cleanup(func() {
		if f.Ledger != nil {
			f.must(f.Close())
		}
	})
	return f
}

func (f *fixture) must(err error) {
	f.t.Helper()
	if err != nil {
		f.t.Fatal(err)
	}
}

func (f *fixture) shut() {
	l := f.Ledger
	if f.Ledger = nil; l != nil {
		f.must(l.Close())
	}
}

func (f *fixture) reopen() {
	f.shut()
	var err error
	f.Ledger, err = Open(f.t.Context(), Options{Dir: f.dir})
	f.must(err)
}

func (f *fixture) policy() Policy {
	s, err := site.Parse("site", []byte("timezone = 'UTC'\ncurrency = 'EUR'\n[[cluster]]\nname = 'c'\n"+f.text))
	f.must(err)
	formerly := map[string][]string{}
	for _, g := range s.Policy.Groups {
		formerly[g.Name] = g.Formerly
	}
	return Policy{
		Clusters: []Cluster{{Name: "c", InService: calendar.Always, ChargeIdle: s.Clusters[0].ChargeIdle}},
		Formerly: formerly,
		Calendar: s.Policy.Calendar,
		File:     store.SiteFile{Text: s.Text},
		Pricer:   func(facts event.Facts) (Pricer, error) { return pricing.New(&s.Policy, facts) },
	}
}

// change commits work, unless that fails.
func (f *fixture) change(work func(*Tx) error) error {
	tx, err := f.Begin(f.t.Context(), f.policy(), Change{Time: time.Date(2028, 1, 1, 0, 0, 0, 0, time.UTC), Command: "test", ReachBack: true})
	f.must(err)
	defer tx.Rollback()
	if err = work(tx); err == nil {
		_, err = tx.Commit(f.t.Context())
		f.must(err)
	}
	return err
}

func (f *fixture) load(events ...event.Event) (counts records.Counts) {
	f.t.Helper()
	f.must(f.change(func(tx *Tx) (err error) {
		counts, err = tx.Load(f.t.Context(), Source{Name: "test", Read: func(to event.Sink) (records.Reading, error) {
			for _, e := range events {
				if err := to(e); err != nil {
					return records.Reading{}, err
				}
			}
			return records.Reading{}, nil
		}})
		return err
	}))
	return counts
}

// dump returns the rows of a query as text, sorted.
func (f *fixture) dump(query string) []string {
	f.t.Helper()
	rows, err := duck.Values[string](f.t.Context(), f.Conn, "select row::text from ("+query+") row order by 1")
	f.must(err)
	return rows
}

func (f *fixture) faults() []string {
	f.t.Helper()
	verdict, err := f.Verify(f.t.Context(), f.policy())
	f.must(err)
	return verdict.Faults
}

func testNode(name string, gib int64, since calendar.Time) event.Node {
	return event.Node{Cluster: "c", Name: name, Since: since, Hardware: event.Hardware{Cores: 24, CPUs: 24, MemMiB: gib << 10}}
}

func testRun(id, account, nodes string, cpus, gib int64, start calendar.Time, hours calendar.Seconds) *event.Run {
	return &event.Run{
		Cluster: "c", JobID: id, JobIDRaw: id, State: event.Completed, Account: account, User: "u", NodeList: nodes,
		Submit: start, Start: start, End: start.Add(hours * 3600), Allocated: event.Resources{Nodes: 1, CPUs: cpus, MemMiB: gib << 10},
	}
}

// smallChunks makes a few runs fill several chunks.
func smallChunks(t *testing.T, runs int) {
	usual := chunkRuns
	chunkRuns = runs
	t.Cleanup(func() { chunkRuns = usual })
}
