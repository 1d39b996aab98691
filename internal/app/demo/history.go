package demo

import (
	"cmp"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"time"

	"corehours/ingest/sbatch"
	"corehours/internal/calendar"
	"corehours/internal/event"
	"corehours/internal/hostlist"
	"corehours/scheduler/cluster"
)

const day = 86400

// job is a submission with the options that it was typed with.
type job struct {
	cluster.Submission
	options     string
	task, tasks int // in its array
}

// workload draws a quarter of jobs from the habits, in order of submission.
func workload(quarter calendar.Span, zone *time.Location) ([]job, error) {
	var jobs []job
	for i, h := range habits {
		request, err := sbatch.Parse(strings.Fields(h.options))
		if err != nil {
			return nil, fmt.Errorf("%s: %w", h.name, err)
		}
		// Each habit has its own seed, so that changing one leaves the others' jobs as they were.
		random := rand.New(rand.NewPCG(2026, uint64(i)))
		// The last jobs come early enough to end within the quarter, which keeps the example to one.
		last := int64(quarter.Until) - request.Seconds - day
		pause := func() int64 { return 1 + int64(random.ExpFloat64()*day/h.perDay/busiest) }
		for at := int64(quarter.From) + pause(); at < last; at += pause() {
			if random.Float64()*busiest < activity(calendar.Time(at).In(zone)) {
				jobs = append(jobs, h.submit(random, at, &request)...)
			}
		}
	}
	slices.SortStableFunc(jobs, func(a, b job) int { return cmp.Compare(a.Submit, b.Submit) })
	for i := range jobs {
		j := &jobs[i]
		if j.ID = strconv.Itoa(firstID + i - j.task); j.tasks > 1 {
			j.ID += "_" + strconv.Itoa(j.task)
		}
	}
	return jobs, nil
}

const (
	firstID = 100001
	busiest = 1.9
)

// activity is the rate of submission at a time of the week. It averages about 1.
func activity(t time.Time) float64 {
	switch {
	case t.Weekday() == time.Saturday || t.Weekday() == time.Sunday:
		return 0.6
	case t.Hour() >= 8 && t.Hour() < 18:
		return busiest
	default:
		return 0.65
	}
}

func (h habit) submit(random *rand.Rand, at int64, request *cluster.Request) []job {
	users := strings.Fields(h.users)
	// The first users named are the keenest.
	user := users[min(random.IntN(len(users)), random.IntN(len(users)+1))]
	cpus := float64(h.tasks) * float64(max(1, request.CPUsPerTask))
	if request.Exclusive {
		cpus = 24
	}
	around := func(spread float64) float64 { return math.Exp(spread * random.NormFloat64()) }
	jobs := make([]job, max(1, h.batch/2+random.IntN(h.batch+1)))
	if h.batch == 1 {
		jobs = jobs[:1]
	}
	for i := range jobs {
		s := cluster.Submission{
			Name: h.name, User: user, Account: h.account, QOS: "normal", Submit: at, Request: request,
			RunSeconds: 1 + int64(3600*h.hours*around(0.4)), Tasks: h.tasks,
			MaxRSSKiB: int64(h.rssGiB * (1 << 20) * min(1.12, around(0.08))),
		}
		switch luck := random.Float64(); {
		case luck < 0.04:
			s.EndState, s.RunSeconds = string(event.Failed), 2+s.RunSeconds*random.Int64N(20)/100
		case luck < 0.06:
			s.EndState, s.RunSeconds = string(event.Cancelled), 2+s.RunSeconds*random.Int64N(80)/100
		}
		s.CPUMillis = int64(1000 * float64(s.RunSeconds) * cpus * min(0.995, h.cpu*around(0.04)))
		jobs[i] = job{s, h.options, i, len(jobs)}
	}
	return jobs
}

func outages(quarter calendar.Span) (list []event.Outage, err error) {
	for _, m := range mishaps {
		nodes, err := hostlist.Expand(m.nodes)
		if err != nil {
			return nil, err
		}
		o := event.Outage{
			Kind: event.Drain, Reason: m.reason,
			Start: quarter.From.Add(calendar.Seconds(m.from * day)), End: quarter.From.Add(calendar.Seconds(m.until * day)),
		}
		if m.down {
			o.Kind = event.Down
		}
		for _, o.Node = range nodes {
			list = append(list, o)
		}
	}
	return list, nil
}
