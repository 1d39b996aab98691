package runs

import (
	"errors"
	"fmt"
	"time"

	"corehours/internal/calendar"
	"corehours/internal/event"
)

const (
	hour calendar.Seconds = 3600
	// Slurm takes the parts of a record at slightly different moments.
	slack   calendar.Seconds = 2
	longest                  = 20 * 366 * 24 * hour

	otherZone = "the times do not fit the clock changes of the site's time zone, so the export seems made in another; " +
		"runs may land in the wrong quarter, or be counted twice beside other exports. Export with SLURM_TIME_FORMAT=%s"
)

// settle gives the Run its times. It returns why it cannot, and warns where the record disagrees with itself.
func (x *Export) settle(r *Record) error {
	run := &r.Run
	if !r.Submit.Known() {
		return errors.New("it has no Submit time, which tells the runs of one job id apart")
	}
	// Submit is part of a run's identity, so it must not depend on how much of the run an export saw.
	run.Submit, run.Eligible = r.Submit.Early, r.Eligible.Early
	before := &x.current
	r.resized = before.State == event.Resizing && before.JobIDRaw == run.JobIDRaw && (before.End == r.Submit.Early || before.End == r.Submit.Late)
	if r.resized && before.End == r.Submit.Late {
		run.Submit, r.Submit.Early = before.End, before.End // the resize settles a time in the repeated hour
	}
	run.Unfinished = r.waiting() || !r.End.Known() && (r.Started() && x.HasEnd || run.State == "")
	if r.Submit.Skipped || r.Start.Skipped || r.End.Skipped {
		x.src.Warnings.At(r.Line, otherZone)
	}
	if r.Submit.Coarse {
		x.src.Warnings.At(r.Line, "times have lost their seconds, as in a spreadsheet; such runs are counted twice if sacct's own export of them is imported too")
	}
	if !r.Started() {
		if err := r.checkNeverStarted(); err != nil {
			return err
		}
		run.NodeList, run.Allocated, run.Unsure = "", event.Resources{}, 0
		if !run.Unfinished {
			run.End = r.End.Early
		}
		if r.Submit.Early != r.Submit.Late {
			run.Unsure = event.HourRepeated
		}
		return nil
	}
	if r.Elapsed > longest {
		return errors.New("its Elapsed is past the limit of 20 years")
	}
	r.chooseReadings()
	if r.resized && run.Submit < run.Start && run.Start <= r.Submit.Late && r.Start.Early != r.Start.Late {
		run.Submit = r.Submit.Late // a job is not resized before it starts
	}
	if run.Unfinished && r.LimitUnknown {
		run.Unsure |= event.LimitUnknown
	}
	if !r.End.Known() {
		x.extend(r)
		return nil
	}
	return x.reconcile(r)
}

// chooseReadings takes the readings of Start and End that best fit Elapsed and each other. They differ only in the repeated autumn hour.
func (r *Record) chooseReadings() {
	run := &r.Run
	run.Start, run.End = r.Start.Early, r.End.Early
	if r.Start.Early != r.Start.Late || r.End.Early != r.End.Late {
		least := r.misfit(run.Start, run.End)
		for _, other := range [][2]calendar.Time{{r.Start.Early, r.End.Late}, {r.Start.Late, r.End.Early}, {r.Start.Late, r.End.Late}} {
			switch misfit := r.misfit(other[0], other[1]); {
			case misfit < least:
				least, run.Start, run.End = misfit, other[0], other[1]
				run.Unsure &^= event.HourRepeated
			case misfit == least && other[0] != run.Start:
				run.Unsure |= event.HourRepeated
			}
		}
	}
	mayBeResize := r.Submit.Early > run.Start || run.Start != r.Start.Early && (r.Submit.Late <= run.End || !r.End.Known())
	if r.Submit.Early != r.Submit.Late && (r.Submit.Late <= run.Start || mayBeResize) {
		run.Unsure |= event.HourRepeated
	}
}

// misfit scores a reading: by how far it is from Elapsed, then by whether the job starts before it is submitted.
func (r *Record) misfit(start, end calendar.Time) (score calendar.Seconds) {
	if start < r.Submit.Early && !r.resized {
		score++
	}
	if !r.End.Known() {
		return score
	}
	if end < start || end.Add(slack) < r.Submit.Early && !r.Submit.Coarse {
		score += 4 * longest
	}
	if r.Elapsed != Absent {
		excess := end.Sub(start) - r.Elapsed - max(r.Suspended, 0)
		if excess < -slack {
			score += 2 * longest
		}
		score += 2 * max(excess, -excess)
	}
	return score
}

// extend ends a run without an End where the export last saw it.
func (x *Export) extend(r *Record) {
	run := &r.Run
	run.Suspended = min(max(r.Suspended, 0), longest)
	if r.Elapsed == Absent {
		x.src.Warnings.At(r.Line, "without an ElapsedRaw column, a job that is still running is charged only once it ends")
		run.End, run.Suspended = max(run.Start, run.Submit), 0
		return
	}
	if r.Suspended == Absent {
		run.Unsure |= event.SuspensionOutside
	}
	run.End = run.Start.Add(r.Elapsed + run.Suspended)
	if run.End < run.Submit { // resized, with Elapsed counted from then
		run.End = run.Submit.Add(r.Elapsed + run.Suspended)
	}
}

// reconcile holds End - Start against Elapsed and Suspended.
func (x *Export) reconcile(r *Record) error {
	run := &r.Run
	run.Suspended = min(max(r.Suspended, 0), longest)
	span := run.End.Sub(run.Start)
	excess := span - r.Elapsed - run.Suspended
	switch {
	case r.Elapsed == Absent:
		x.checkWithoutElapsed(r)
	case excess == 0:
	case run.Submit > run.Start && run.End.Sub(run.Submit) == r.Elapsed+run.Suspended: // resized, with Elapsed counted from then
	case (r.Start.Coarse || r.End.Coarse) && max(excess, -excess) < hour/4:
		run.End = run.End.Add(-excess)
	case r.Start.Local && (excess == -hour || excess == hour && r.Suspended != Absent) && nearClockChange(run.Start, run.End):
		x.src.Warnings.At(r.Line, otherZone)
		run.End = run.End.Add(-excess)
	case excess > 0 && r.Suspended == Absent:
		run.Suspended = excess
		if excess > slack {
			x.src.Notes.At(r.Line, "Elapsed is shorter than End - Start; the difference is taken as time suspended, and not charged")
		}
	case run.Suspended > span && r.Elapsed <= span:
		run.Suspended = span - r.Elapsed
		x.src.Warnings.At(r.Line, "Suspended is longer than the run; Elapsed is charged")
	case max(excess, -excess) > slack && span >= 0:
		x.src.Warnings.At(r.Line, "Elapsed disagrees with End - Start - Suspended; the latter is charged")
	}
	switch {
	case run.End < run.Start:
		return fmt.Errorf("it ends %d seconds before it starts, and no clock change explains that", -span)
	case run.End.Sub(run.Start) > longest:
		return errors.New("it lasts past the limit of 20 years")
	case run.End.Add(slack) < run.Submit && !r.Submit.Coarse:
		return errors.New("it ends before it was submitted")
	}
	return nil
}

func (x *Export) checkWithoutElapsed(r *Record) {
	if r.Suspended == Absent {
		r.Run.Unsure |= event.SuspensionInside
	}
	if r.Start.Early != r.Start.Late || r.End.Early != r.End.Late {
		x.src.Warnings.At(r.Line, "a run starts or ends in the hour that the clock repeats, and may be charged an hour off; export ElapsedRaw too")
	}
}

// nearClockChange reports whether a run touches a weekend in a month in which some country changes its clocks.
func nearClockChange(start, end calendar.Time) bool {
	const day = 24 * hour
	for t := min(start, end).Add(-day); t <= max(start, end).Add(day); t = t.Add(day) {
		at := t.In(time.UTC)
		if month := at.Month(); at.Weekday() == time.Sunday && (month == 3 || month == 4 || month >= 9 && month <= 11) {
			return true
		}
	}
	return false
}
