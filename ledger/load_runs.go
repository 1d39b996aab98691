package ledger

import (
	"context"
	"fmt"
	"slices"

	"corehours/ledger/calendar"
	"corehours/ledger/event"
	"corehours/ledger/internal/duck"
	"corehours/ledger/internal/merge"
)

// runIndex finds a run by either form of its id, since an export may have only one of them.
type runIndex struct {
	cal  calendar.Calendar
	rows []runRow
	at   map[runKey]int
}

type runKey struct {
	cluster, id string
	submit      calendar.Time
}

func (x *runIndex) put(i int) {
	r := &x.rows[i]
	if x.at[runKey{r.Cluster, r.JobIDRaw, r.Submit}] = i; r.JobID != r.JobIDRaw {
		x.at[runKey{r.Cluster, r.JobID, r.Submit}] = i
	}
}

func (x *runIndex) findAt(r *event.Run, submit calendar.Time) (int, bool) {
	i, ok := x.at[runKey{r.Cluster, r.JobIDRaw, submit}]
	if !ok && r.JobID != r.JobIDRaw {
		i, ok = x.at[runKey{r.Cluster, r.JobID, submit}]
	}
	return i, ok
}

// find also tries the other reading of a submit time in the repeated autumn hour, if either record is unsure of it.
func (x *runIndex) find(r *event.Run) (int, bool) {
	if i, ok := x.findAt(r, r.Submit); ok {
		return i, true
	}
	if twin, repeated := x.cal.Twin(r.Submit); repeated {
		i, ok := x.findAt(r, twin)
		return i, ok && (r.Doubts|x.rows[i].Doubts)&event.HourRepeated != 0
	}
	return 0, false
}

// storeRuns merges a chunk of records with what is stored, and writes the runs that are new or changed, with their charges.
func (l *loader) storeRuns(ctx context.Context, chunk []runRow) error {
	stored, err := l.storedLike(ctx, chunk)
	if err != nil {
		return err
	}
	// The chunk is compacted in place: a record moves down over those that merged into others.
	index := runIndex{l.policy.Calendar, chunk, make(map[runKey]int, len(chunk))}
	before := map[int]*runRow{} // what the ledger held, by place in the chunk
	kept := 0
	for i := range chunk {
		record := &chunk[i]
		l.widenReach(&record.Run)
		var known *runRow
		at, inChunk := index.find(&record.Run)
		if inChunk {
			known = &chunk[at]
		} else if j, ok := stored.find(&record.Run); ok {
			if at, inChunk = index.find(&stored.rows[j].Run); inChunk {
				known = &chunk[at]
			} else {
				known, before[kept] = &stored.rows[j], &stored.rows[j]
			}
		}
		l.merge(record, known)
		if !inChunk {
			at, kept = kept, kept+1
		}
		chunk[at] = *record
		index.put(at)
	}
	return l.writeRuns(ctx, chunk[:kept], before)
}

// merge turns a record into all that is known of its run, and counts it.
func (l *loader) merge(record, known *runRow) {
	if known == nil {
		record.id, l.nextRun = l.nextRun, l.nextRun+1
	} else {
		record.id, record.Record = known.id, merge.Records(&known.Record, &record.Record, l.policy.Calendar)
	}
	same := known != nil && sameRun(known.Run, record.Run)
	l.counts.count(known != nil, same)
	l.clearRejects(&record.Run, same)
}

func sameRun(a, b event.Run) bool {
	a.Doubts = b.Doubts
	return a == b
}

var submitTimes = duck.Table[calendar.Time]{Columns: []duck.Column[calendar.Time]{
	duck.Int("submit", func(t *calendar.Time) *calendar.Time { return t }),
}}

// storedLike returns the stored runs that were submitted in the same second as one of the chunk.
// In an export that goes forward in time there are few to look for.
func (l *loader) storedLike(ctx context.Context, chunk []runRow) (*runIndex, error) {
	index := &runIndex{cal: l.policy.Calendar, at: map[runKey]int{}}
	var times []calendar.Time
	for i := range chunk {
		if submit := chunk[i].Submit; submit <= l.latest+7200 && (i == 0 || submit != chunk[i-1].Submit) {
			if twin, ok := index.cal.Twin(submit); ok {
				times = append(times, twin)
			}
			times = append(times, submit)
		}
	}
	if len(times) == 0 {
		return index, nil
	}
	defer l.db.Stage(submitTimes.Batch(times))()
	var err error
	index.rows, err = runs.Select(ctx, l.db, fmt.Sprintf("%s and submit between %d and %d and submit in (from staged())", live, slices.Min(times), slices.Max(times)))
	for i := range index.rows {
		index.put(i)
	}
	return index, err
}

func (l *loader) widenReach(run *event.Run) {
	l.latest = max(l.latest, run.Submit)
	l.widen(run.Cluster, calendar.Span{From: run.Submit, Until: max(run.End, run.Submit+1)})
}

func (t *Tx) widen(cluster string, span calendar.Span) {
	known, ok := t.reach[cluster]
	if ok {
		span = calendar.Span{From: min(known.From, span.From), Until: max(known.Until, span.Until)}
	}
	if span != known {
		t.reach[cluster] = span
	}
}

// writeRuns writes the rows that differ from what the ledger held before.
func (l *loader) writeRuns(ctx context.Context, rows []runRow, before map[int]*runRow) error {
	var superseded []RunID
	var bill event.Bill
	kept := 0
	for i := range rows {
		if old := before[i]; old != nil {
			if old.Record == rows[i].Record {
				continue
			}
			superseded = append(superseded, old.id)
			l.pricer.Price(&old.Run, &bill)
			l.addNodeUse(bill.Uses, -1)
		}
		rows[kept], kept = rows[i], kept+1
	}
	rows = rows[:kept]
	if err := l.supersede(ctx, superseded, runRows.Name, chargeRows.Name); err != nil {
		return err
	}
	inserted := make(chan error, 1)
	go func() { inserted <- l.insertRuns(ctx, rows) }()
	l.due = l.due[:0]
	for i := range rows {
		l.pricer.Price(&rows[i].Run, &bill)
		l.addNodeUse(bill.Uses, 1)
		l.noteUnknown(rows[i].Cluster, bill.UnknownNodes)
		l.due = appendCharges(l.due, &rows[i], bill.Charges)
	}
	if err := <-inserted; err != nil {
		return err
	}
	if err := l.insertCharges(ctx, l.due); err != nil {
		return err
	}
	return l.closeCleared(ctx)
}

// supersede ends the current rows of some runs.
func (t *Tx) supersede(ctx context.Context, ids []RunID, tables ...string) error {
	for _, table := range tables {
		if len(ids) == 0 {
			break
		}
		err := runIDs.Exec(ctx, t.db, ids, fmt.Sprintf("update %s set until = %d where %s and run between %d and %d and run in (from staged())",
			table, t.batch, live, slices.Min(ids), slices.Max(ids)))
		if err != nil {
			return err
		}
	}
	return nil
}
