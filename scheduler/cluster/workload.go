package cluster

import "cmp"

// Workload is a list of jobs to be scheduled.
type Workload struct {
	Jobs       []Submission
	Processors int   // the size of the machine that a trace came from; zero if it does not say
	Origin     int64 // the Unix time from which the file counts seconds; zero if it gives dates

	Unusable   map[string]int // jobs that the file lists but that cannot be run, such as those with no run time, by cause
	Unreadable []string       // rows that could not be read, each with its place and cause
	Warnings   []string
}

// DefaultOrigin is the Origin of a workload that names no date: the start of 2001, UTC.
const DefaultOrigin = 978307200

// MaxSeconds bounds the times in a workload, at some 270 years.
const MaxSeconds = 1 << 33

// Submission is one job: what it asks for, and what will happen once it runs, which no scheduler may look at.
type Submission struct {
	ID                       string
	Name, User, Account, QOS string
	Submit                   int64 // Unix seconds
	LimitSeconds             int64 // zero for the partition's default

	// Request gives the partition and the size. Jobs of one shape should share it, since it is resolved once.
	// Its name, user, account, QOS and time limit give way to those above.
	Request *Request

	// AccountAdmitted says that the partition accepts the account even though slurm.conf does not list it, as for a child of a listed one.
	AccountAdmitted bool
	// LimitAdmitted says that staff raised its time limit past the partition's MaxTime.
	LimitAdmitted bool

	RunSeconds int64
	EndState   string // how it ends if nothing stops it; empty for COMPLETED

	// After ShrinkAfterSeconds the job gives up all but ShrinkToNodes of its nodes. Zero means that it keeps them.
	ShrinkAfterSeconds int64
	ShrinkToNodes      int

	// What accounting would measure over the whole of RunSeconds. Zero means not measured.
	CPUMillis, MaxRSSKiB, Tasks int64
}

// UserName is the job's user, wherever it was given.
func (s *Submission) UserName() string { return cmp.Or(s.User, s.Request.User, "unknown") }

// AccountName is the job's account, wherever it was given.
func (s *Submission) AccountName() string { return cmp.Or(s.Account, s.Request.Account, "unknown") }
