package ledger

import (
	"context"
	"errors"
	"fmt"
	"hash/maphash"
	"slices"

	"corehours/internal/calendar"
	"corehours/internal/event"
	"corehours/ledger/internal/merge"
	"corehours/ledger/store"
	"corehours/ledger/store/duck"
)

// runIndex finds a run by either form of its id, since an export may have only one of them.
type runIndex struct {
	cal  calendar.Calendar
	rows []store.RunRow
	at   map[uint64]int32 // by a hash, which a map takes several times as fast as the names themselves
}

var runSeed = maphash.MakeSeed()

// slot returns where in the map a run is, or would go.
func (x *runIndex) slot(cluster, id string, submit calendar.Time) (key uint64, i int, found bool) {
	for key = maphash.String(runSeed, id) + uint64(submit)<<20; ; key++ {
		at, taken := x.at[key]
		if !taken {
			return key, 0, false
		}
		if r := &x.rows[at]; r.Submit == submit && r.Cluster == cluster && (r.JobIDRaw == id || r.JobID == id) {
			return key, int(at), true
		}
	}
}

func (x *runIndex) put(i int) {
	r := &x.rows[i]
	key, _, _ := x.slot(r.Cluster, r.JobIDRaw, r.Submit)
	if x.at[key] = int32(i); r.JobID != r.JobIDRaw {
		key, _, _ = x.slot(r.Cluster, r.JobID, r.Submit)
		x.at[key] = int32(i)
	}
}

func (x *runIndex) findAt(r *event.Run, submit calendar.Time) (int, bool) {
	_, i, ok := x.slot(r.Cluster, r.JobIDRaw, submit)
	if !ok && r.JobID != r.JobIDRaw {
		_, i, ok = x.slot(r.Cluster, r.JobID, submit)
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
		return i, ok && (r.Unsure|x.rows[i].Unsure)&event.HourRepeated != 0
	}
	return 0, false
}

// storeRuns merges a chunk of records with what is stored, and prepares the writing of the runs that are new or changed.
func (l *loader) storeRuns(ctx context.Context, chunk []store.RunRow) error {
	if err := l.writing.Wait(); err != nil {
		return err
	}
	stored, err := l.storedLike(ctx, chunk)
	if err = errors.Join(err, l.recallLabels(ctx)); err != nil {
		return err
	}
	l.startWriting(ctx)
	// The chunk is compacted in place: a record moves down over those that merged into others.
	index := runIndex{l.policy.Calendar, chunk, make(map[uint64]int32, len(chunk))}
	before := map[int]*store.RunRow{} // what the ledger held, by place in the chunk
	kept := 0
	for i := range chunk {
		record := &chunk[i]
		l.latest = max(l.latest, record.Submit)
		var known *store.RunRow
		at, inChunk := index.find(&record.Run)
		// A match by the raw id goes first, so that a double is always the run without one.
		if j, ok := stored.find(&record.Run); inChunk && (!ok || stored.rows[j].JobIDRaw != record.JobIDRaw) {
			known = &chunk[at]
		} else if ok {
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
	l.unwritten = l.prepareWrite(chunk[:kept], before, nil)
	return nil
}

// merge turns a record into all that is known of its run, and counts it.
func (l *loader) merge(record, known *store.RunRow) {
	if known == nil {
		record.ID, l.nextRun = l.nextRun, l.nextRun+1
	} else {
		record.ID, record.Record = known.ID, merge.Records(&known.Record, &record.Record, l.policy.Calendar)
	}
	same := known != nil && sameRun(known.Run, record.Run)
	l.counts.Count(known != nil, same)
	l.clearRejects(&record.Run, same)
}

func sameRun(a, b event.Run) bool {
	a.Unsure = b.Unsure
	return a == b
}

var submitTimes = duck.Table[calendar.Time]{Columns: []duck.Column[calendar.Time]{
	duck.Int("submit", func(t *calendar.Time) *calendar.Time { return t }),
}}

// storedLike returns the runs, stored or about to be, that were submitted in the same second as one of the chunk.
// In an export that goes forward in time there are few to look for.
func (l *loader) storedLike(ctx context.Context, chunk []store.RunRow) (*runIndex, error) {
	index := &runIndex{cal: l.policy.Calendar, at: map[uint64]int32{}}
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
	defer l.Conn.Stage(submitTimes.Batch(times))()
	first, last := slices.Min(times), slices.Max(times)
	rows, err := store.RunsTable.Select(ctx, l.Conn, fmt.Sprintf("%s and submit between %d and %d and submit in (from staged())", store.Live, first, last))
	index.rows = slices.DeleteFunc(rows, func(r store.RunRow) bool { return l.unwritten.superseded[r.ID] })
	for i := range l.unwritten.rows {
		if r := &l.unwritten.rows[i]; r.Submit >= first && r.Submit <= last {
			index.rows = append(index.rows, *r)
		}
	}
	for i := range index.rows {
		index.put(i)
	}
	return index, err
}
