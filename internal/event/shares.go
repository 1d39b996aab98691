package event

import (
	"fmt"
	"iter"
	"strconv"
	"strings"

	"corehours/internal/calendar"
)

// Share is what a run held on each of some nodes.
type Share struct {
	NodeList           string
	CPUs, MemMiB, GPUs int64
}

// Shares is a list of them as ledgers keep it: text, so that runs stay comparable.
type Shares string

// With returns the list with one more share.
func (s Shares) With(share Share) Shares {
	return s + Shares(fmt.Sprintf("%s %d %d %d;", share.NodeList, share.CPUs, share.MemMiB, share.GPUs))
}

// All yields the shares in order.
func (s Shares) All() iter.Seq[Share] {
	return func(yield func(Share) bool) {
		rest := string(s)
		next := func(end string) (word string) {
			word, rest, _ = strings.Cut(rest, end)
			return word
		}
		number := func(end string) int64 {
			n, _ := strconv.ParseInt(next(end), 10, 64)
			return n
		}
		for rest != "" {
			if !yield(Share{next(" "), number(" "), number(" "), number(";")}) {
				return
			}
		}
	}
}

// JobDetails is what `scontrol -d show job` says of one run. It may come before or after the run's record.
type JobDetails struct {
	Cluster, JobID, JobIDRaw string
	Submit                   calendar.Time // after a resize, the time of that
	Shares                   Shares
}

// Evidence says how a run's totals were shared over its nodes. Ledgers keep these words.
type Evidence string

// The kinds of evidence. Only the last two leave a charge in doubt.
const (
	OneNode       Evidence = ""
	WholeNodes    Evidence = "whole nodes"
	FromDetails   Evidence = "job details"
	FromBatchStep Evidence = "batch step"
	BatchThenEven Evidence = "batch step and even share"
	EvenShare     Evidence = "even share"
)
