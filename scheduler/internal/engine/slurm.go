package engine

import "corehours/internal/calendar"

// slurm is Slurm's two schedulers. The main one starts jobs in order of priority after each event, up to a depth,
// and goes through the whole queue now and then. Backfill runs on a timer of its own.
type slurm struct {
	*engine
	main     *inOrder
	backfill *backfill

	depth, backfillDepth int
	window               calendar.Seconds

	// Passes that are due. None is while nothing has changed, so that a quiet queue costs nothing.
	afterSubmit, whole, fill alarm
	update                   alarm

	submitDelay     calendar.Seconds
	lastAfterSubmit calendar.Time
}

// alarm goes off at most once after it is set.
type alarm struct {
	every calendar.Time // zero or less for never
	at    calendar.Time // zero while not set
}

func newSlurm(e *engine) *slurm {
	e.priority = newPriority(e)
	option := e.Scheduling.Parameters.Int
	s := &slurm{
		engine: e, main: newInOrder(e),
		backfill:      &backfill{engine: e, wholeNodes: true, resolution: calendar.Time(max(1, option("bf_resolution", 60)))},
		depth:         int(max(1, option("default_queue_depth", 100))),
		backfillDepth: int(max(1, option("bf_max_job_test", 500))),
		window:        calendar.Seconds(60 * option("bf_window", 1440)),
		submitDelay:   calendar.Seconds(max(0, option("batch_sched_delay", 3))),
		whole:         alarm{every: calendar.Time(max(1, option("sched_interval", 60)))},
	}
	s.backfill.perUser = int(option("bf_max_job_user", 0))
	s.backfill.perPartition = int(option("bf_max_job_part", 0))
	if e.Scheduling.Backfill {
		s.fill.every = calendar.Time(option("bf_interval", 30))
	}
	if e.priority != nil {
		s.update.every = e.priority.period
	}
	return s
}

func (s *slurm) schedule(n news) {
	if n.arrived && s.afterSubmit.at == 0 {
		s.setAt(&s.afterSubmit, max(s.now, s.lastAfterSubmit.Add(s.submitDelay)))
	}
	reordered := s.rings(&s.update)
	if s.queue.live > 0 && (n.arrived || n.freed || reordered) {
		s.setNext(&s.whole, s.now)
		s.setNext(&s.fill, s.now)
	}
	depth := 0
	if n.freed {
		depth = s.depth
	}
	if s.rings(&s.afterSubmit) {
		depth, s.lastAfterSubmit = s.depth, s.now
	}
	if s.rings(&s.whole) {
		depth = s.queue.live
	}
	waiting := s.queue.live
	if depth > 0 && waiting > 0 {
		s.priority.order(&s.queue)
		s.main.run(depth)
	}
	if s.rings(&s.fill) && s.queue.live > 0 {
		s.priority.order(&s.queue)
		s.backfill.run(s.backfillDepth, s.now.Add(s.window))
	}
	if s.queue.live > 0 && s.queue.live < waiting {
		// Jobs further down have come within reach.
		s.setNext(&s.fill, s.now+1)
		s.setNext(&s.whole, s.now+1)
	}
	// With nothing running, what still waits is waiting for nodes, and a new order would not help it.
	if s.queue.live > 1 && s.running > 0 {
		s.setNext(&s.update, s.now+1)
	}
}

// setNext sets an alarm for its first beat from a time on, unless it is set already.
func (s *slurm) setNext(a *alarm, from calendar.Time) {
	if a.at == 0 && a.every > 0 {
		s.setAt(a, (from+a.every-1)/a.every*a.every)
	}
}

func (s *slurm) setAt(a *alarm, at calendar.Time) {
	if a.at = at; at > s.now {
		s.set(timer{at: at, kind: policyWakes})
	}
}

func (s *slurm) rings(a *alarm) bool {
	if a.at != s.now {
		return false
	}
	a.at = 0
	return true
}
