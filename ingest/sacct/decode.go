package sacct

import (
	"cmp"
	"fmt"
	"strings"

	"corehours/ingest/internal/field"
	"corehours/ingest/internal/runs"
	"corehours/ingest/internal/table"
	"corehours/internal/calendar"
	"corehours/internal/slurmvalue"
)

// decode fills r.record from a job's row, or says why it cannot.
func (r *reader) decode(row *table.Row) error {
	r.record = runs.Record{Line: row.Line}
	run, at := &r.record.Run, &r.at
	run.Cluster, run.User, run.Account = row.Cell(at.cluster), row.Cell(at.user), row.Cell(at.account)
	run.Partition, run.QOS, run.NodeList = row.Cell(at.partition), row.Cell(at.qos), row.Cell(at.nodeList)
	run.Reservation, run.Constraints = row.Cell(at.reservation), row.Cell(at.constraints)
	run.Account = cmp.Or(run.Account, row.Cell(at.unixGroup))
	run.WCKey = strings.TrimPrefix(row.Cell(at.wckey), "*") // the star marks a key that was given by default
	if at.name >= 0 {
		run.Name = row.Cells[at.name]
	}
	if err := r.decodeIDs(row); err != nil {
		return err
	}
	if at.state >= 0 {
		if run.State, _ = stateOf(row.Cell(at.state)); run.State == "" {
			return fmt.Errorf("%s: %.40q is not a job state such as COMPLETED", "State", row.Cell(at.state))
		}
	}
	if err := r.decodeTimes(row); err != nil {
		return err
	}
	if err := r.decodeLengths(row); err != nil {
		return err
	}
	used := r.measured(row)
	if run.CPUMillis = used.CPUMillis; used.MaxRSSKiB > 0 {
		run.MaxRSSKiB, run.Tasks = used.MaxRSSKiB, used.Tasks
	}
	restarts, _ := field.Digits(row.Cell(at.restarts))
	r.record.Restarted = restarts > 0
	return r.decodeResources(row)
}

func (r *reader) decodeIDs(row *table.Row) error {
	run := &r.record.Run
	run.JobID, run.JobIDRaw = row.Cell(r.at.id), row.Cell(r.at.rawID)
	if !isJobID(run.JobID) {
		return fmt.Errorf("JobID: %.40q is not a job id such as 7, 7_1 or 7+1", run.JobID)
	}
	if run.JobIDRaw == run.JobID {
		return nil
	}
	_, plain := field.Digits(run.JobID)
	if run.JobIDRaw == "" && (plain || r.at.rawID < 0) {
		run.JobIDRaw = run.JobID
		return nil
	}
	if _, ok := field.Digits(run.JobIDRaw); !ok {
		n, err := field.Whole(run.JobIDRaw)
		if err != nil {
			return fmt.Errorf("JobIDRaw: %w", err)
		}
		run.JobIDRaw = fmt.Sprint(n)
	}
	return nil
}

func (r *reader) decodeTimes(row *table.Row) (err error) {
	rec := &r.record
	submit, eligible := row.Cell(r.at.submit), row.Cell(r.at.eligible)
	if rec.Submit, err = r.clock.Read(submit); err != nil {
		return fmt.Errorf("%s: %w", "Submit", err)
	}
	if rec.Start, err = r.clock.Read(row.Cell(r.at.start)); err != nil {
		return fmt.Errorf("%s: %w", "Start", err)
	}
	if rec.End, err = r.clock.Read(row.Cell(r.at.end)); err != nil {
		return fmt.Errorf("%s: %w", "End", err)
	}
	if eligible == submit {
		rec.Eligible = rec.Submit
	} else if rec.Eligible, err = r.clock.Read(eligible); err != nil {
		r.ignore(row, "Eligible")
	}
	return nil
}

func (r *reader) decodeLengths(row *table.Row) (err error) {
	rec := &r.record
	if rec.Elapsed, err = length(row, r.at.elapsedRaw, 1, r.at.elapsed); err != nil {
		return fmt.Errorf("%s: %w", "Elapsed", err)
	}
	if rec.Suspended, err = length(row, -1, 1, r.at.suspended); err != nil {
		return fmt.Errorf("%s: %w", "Suspended", err)
	}
	limit, err := length(row, r.at.limitRaw, 60, r.at.limit)
	if err != nil && !rec.End.Known() && rec.Started() {
		return fmt.Errorf("%s: %w", "Timelimit", err) // it caps the charge of an unfinished run
	} else if err != nil {
		r.ignore(row, "Timelimit")
	}
	const noValue = 1 << 31
	if limit > 0 && limit < noValue {
		rec.Run.TimeLimit = limit
	}
	rec.LimitUnknown = row.Cell(r.at.limitRaw) == "" && row.Cell(r.at.limit) == ""
	return nil
}

// length reads a length of time from a column that counts units of so many seconds, or else from one that spells it as a clock.
func length(row *table.Row, counted int, unit int64, spelled int) (calendar.Seconds, error) {
	var err error
	if text := row.Cell(counted); text != "" {
		var n int64
		if n, err = field.Whole(text); err == nil {
			return calendar.Seconds(n * unit), nil
		} else if noLimit(text) {
			err = nil
		}
	}
	if text := row.Cell(spelled); text != "" && (text[0] <= '9' || !noLimit(text)) {
		return field.Duration(text)
	}
	return runs.Absent, err
}

// measured reads what a row says was used. No charge depends on it, so a bad value is only warned of.
func (r *reader) measured(row *table.Row) (used runs.Step) {
	if total := row.Cell(r.at.totalCPU); total != "" {
		used.CPUMillis = r.cpuMillis(row, total)
	} else if r.at.userCPU >= 0 {
		used.CPUMillis = r.cpuMillis(row, row.Cell(r.at.userCPU)) + r.cpuMillis(row, row.Cell(r.at.systemCPU))
	}
	if rss := row.Cell(r.at.maxRSS); rss != "" {
		var err error
		if used.MaxRSSKiB, err = slurmvalue.KiB(rss, 1.0/1024); err != nil && !strings.HasSuffix(rss, "?") {
			r.ignore(row, "MaxRSS")
		}
		if tasks := row.Cell(r.at.tasks); tasks != "" {
			used.Tasks, _ = field.Whole(tasks)
		}
	}
	return used
}

func (r *reader) cpuMillis(row *table.Row, text string) int64 {
	if text == "" || noLimit(text) {
		return 0
	}
	millis, err := field.Millis(text)
	if err != nil {
		r.ignore(row, "TotalCPU")
	}
	return millis
}

func (r *reader) ignore(row *table.Row, column string) {
	r.src.Warnings.At(row.Line, column+" cannot be read and is left out; no charge depends on it")
}
