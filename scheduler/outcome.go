package scheduler

import (
	"slices"

	"corehours/internal/calendar"
	"corehours/internal/event"
)

// Outcome is what became of one job, over all its runs.
type Outcome struct {
	Submit      calendar.Time
	Start, End  calendar.Time    // of its last attempt; zero if it never started
	Wait        calendar.Seconds // in the queue, before every attempt
	State       event.State
	Partition   string
	NodeList    string // at the start of its last attempt
	Nodes, CPUs int32
	Preemptions int32
	Backfilled  bool
	Refused     error // why it can never run
}

// add takes in a job's next run.
func (o *Outcome) add(run *event.Run) {
	held := run.Held()
	if o.State != event.Resizing {
		o.Start, o.Wait = held.From, o.Wait+held.From.Sub(max(o.Submit, o.End))
		o.Partition, o.NodeList = run.Partition, run.NodeList
		o.Nodes, o.CPUs = int32(run.Allocated.Nodes), int32(run.Allocated.CPUs)
	}
	if o.End, o.State = held.Until, run.State; o.State == event.Preempted {
		o.Preemptions++
	}
}

// Summary describes the service that some jobs had. Its zero value is ready for Add.
type Summary struct {
	Jobs        int // that started
	Refused     int
	Backfilled  int
	TimedOut    int
	NodeFailed  int // and did not run again
	Preemptions int

	waits           []calendar.Seconds
	sorted          bool
	wait            calendar.Seconds
	slowdown, nodes float64
}

// Summarise adds up outcomes.
func Summarise(outcomes []Outcome) *Summary {
	s := &Summary{waits: make([]calendar.Seconds, 0, len(outcomes))}
	for i := range outcomes {
		s.Add(&outcomes[i])
	}
	return s
}

// Add counts one more job.
func (s *Summary) Add(o *Outcome) {
	s.Preemptions += int(o.Preemptions)
	if o.Refused != nil {
		s.Refused++
		return
	}
	s.Jobs++
	s.waits, s.sorted, s.wait = append(s.waits, o.Wait), false, s.wait+o.Wait
	s.slowdown += max(1, float64(o.End.Sub(o.Submit))/float64(max(10, o.End.Sub(o.Start))))
	s.nodes += float64(o.Nodes)
	if o.Backfilled {
		s.Backfilled++
	}
	switch o.State {
	case event.Timeout:
		s.TimedOut++
	case event.NodeFail:
		s.NodeFailed++
	}
}

func (s *Summary) mean(sum float64) float64 { return sum / float64(max(1, s.Jobs)) }

// MeanWait is in seconds.
func (s *Summary) MeanWait() float64 { return s.mean(float64(s.wait)) }

// Slowdown is the mean bounded slowdown: max(1, (wait + run) / max(10 s, run)).
func (s *Summary) Slowdown() float64 { return s.mean(s.slowdown) }

// NodesPerJob is the mean.
func (s *Summary) NodesPerJob() float64 { return s.mean(s.nodes) }

// WaitPercentile is the least wait that so many percent of the jobs did not exceed.
func (s *Summary) WaitPercentile(percent int) calendar.Seconds {
	if s.Jobs == 0 {
		return 0
	}
	if !s.sorted {
		slices.Sort(s.waits)
		s.sorted = true
	}
	return s.waits[max(1, (s.Jobs*percent+99)/100)-1]
}

// Load says what the cores did, in core-seconds. The four add up to the machine's capacity.
type Load struct {
	Busy     float64
	Stranded float64 // idle beyond what the node's free memory could serve, at its own memory per core
	Idle     float64
	Down     float64 // free on a node that is down or drained
}

// Share is one of the four as a fraction of the capacity.
func (l Load) Share(part float64) float64 {
	if part == 0 {
		return 0
	}
	return part / (l.Busy + l.Stranded + l.Idle + l.Down)
}

// Drift says how far apart two schedules of the same jobs put their starts.
type Drift struct {
	Jobs        int // that started in both
	Mean        float64
	Median, P90 calendar.Seconds
}

// CompareStarts measures the drift between two lists of outcomes of the same jobs, in the same order.
func CompareStarts(a, b []Outcome) Drift {
	var gaps Summary
	for i := range a {
		if a[i].Refused == nil && b[i].Refused == nil {
			gap := a[i].Start.Sub(b[i].Start)
			gaps.Add(&Outcome{Wait: max(gap, -gap)})
		}
	}
	return Drift{Jobs: gaps.Jobs, Mean: gaps.MeanWait(), Median: gaps.WaitPercentile(50), P90: gaps.WaitPercentile(90)}
}
