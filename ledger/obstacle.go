package ledger

import (
	"fmt"
	"strings"
	"time"

	"corehours/internal/calendar"
	"corehours/internal/words"
)

// ObstacleKind says what stands against closing a quarter. sql/obstacles.sql uses the same words.
type ObstacleKind string

// The kinds of obstacle.
const (
	NotOver       ObstacleKind = "not over"
	NoJobs        ObstacleKind = "no jobs"
	RecordsEnd    ObstacleKind = "records end"
	CollectionGap ObstacleKind = "collection gap"
	Unfinished    ObstacleKind = "unfinished"
	SetAside      ObstacleKind = "set aside"
	Doubtful      ObstacleKind = "doubtful"
	UnknownSize   ObstacleKind = "unknown size"
	UnknownOwned  ObstacleKind = "unknown owned"
	EarlierOpen   ObstacleKind = "earlier open"
	ClosedBefore  ObstacleKind = "closed before"
	NoPayer       ObstacleKind = "no payer"
)

// Dates are a span on the site's clock.
type Dates struct{ From, Until time.Time }

// Obstacle is one thing that stands against closing a quarter. Its kind decides which other fields are set.
type Obstacle struct {
	Kind    ObstacleKind
	Count   int
	Cluster string
	Example string // one of the jobs, nodes, groups or quarters that are counted
	When    Dates
}

func (o Obstacle) String() string {
	from, until := o.When.From.Format(time.DateTime), o.When.Until.Format(time.DateTime)
	switch o.Kind {
	case NotOver:
		return "it is not over until " + until
	case NoJobs:
		return fmt.Sprintf("the ledger has no job of cluster %s in it; load its exports first, "+
			"or give the [[cluster]] its from and until in the site file", o.Cluster)
	case RecordsEnd:
		return fmt.Sprintf("the records of cluster %s stop at %s; load an export that reaches past the end, "+
			"or give a [[cluster]] that is gone its until in the site file", o.Cluster, until)
	case CollectionGap:
		return fmt.Sprintf("collection from %s has a gap from %s to %s; fill it with `corehours nightly --since %.10[2]s`",
			o.Cluster, from, until)
	case Unfinished:
		return fmt.Sprintf("%s, such as %s on %s, had not ended when last seen, before its end; load a newer export",
			words.Count(o.Count, "unfinished job"), o.Example, o.Cluster)
	case SetAside:
		return words.Count(o.Count, "row") + " set aside; see `corehours rejects`, then load good records or dismiss them"
	case Doubtful:
		return o.Example
	case UnknownSize:
		return fmt.Sprintf("%s, such as %s on %s, ran on nodes of unknown size, or held more than the inventory gives them; "+
			"load a slurm.conf or `scontrol show nodes` of that time, with --as-of DATE", words.Count(o.Count, "job"), o.Example, o.Cluster)
	case UnknownOwned:
		return fmt.Sprintf("the size of %s, such as %s on %s, is unknown, so their owners have no allocation for them; "+
			"load an inventory that has them", words.Count(o.Count, "owned node"), o.Example, o.Cluster)
	case EarlierOpen:
		return o.Example + " is still open, and what is left of it would no longer carry over; close that first"
	case ClosedBefore:
		return fmt.Sprintf("it was closed before the books were restored, with other figures for %s, such as %s; "+
			"load the exports and repeat the postings that the backup lacks", words.Count(o.Count, "group"), o.Example)
	case NoPayer:
		return fmt.Sprintf("%s, such as %s, had use on days for which no cost centre holds; "+
			"give a cost centre for that time", words.Count(o.Count, "group"), o.Example)
	}
	return string(o.Kind)
}

// NotReadyError says why a quarter should not be closed yet.
type NotReadyError struct {
	Quarter   calendar.Quarter
	Obstacles []Obstacle
}

func (e *NotReadyError) Error() string {
	return fmt.Sprintf("%s is not ready to close:\n- %s", e.Quarter, describe(e.Obstacles, "\n- "))
}

func describe(obstacles []Obstacle, between string) string {
	texts := make([]string, len(obstacles))
	for i, o := range obstacles {
		texts[i] = o.String()
	}
	return strings.Join(texts, between)
}
