package sacctjson

import (
	"cmp"
	"errors"
	"math/big"
	"strings"

	"corehours/ingest/internal/field"
	"corehours/ingest/internal/runs"
	"corehours/internal/calendar"
	"corehours/internal/event"
	"corehours/scheduler/cluster"
)

type job struct {
	ID, Restarts number

	Cluster, Account, User, Partition, QOS text
	Name, Nodes, Constraints               text

	Association struct{ Cluster, Account, User text }
	Reservation struct {
		ID   number
		Name name
	}
	Group text
	WCKey struct{ WCKey text }
	State struct{ Current state }
	Array struct {
		JobID  number `json:"job_id"`
		TaskID number `json:"task_id"`
		Task   text
	}
	Het struct {
		JobID  number `json:"job_id"`
		Offset number `json:"job_offset"`
	}
	Time struct {
		Submission, Eligible, Start, End number
		Elapsed, Suspended, Limit        number
		Total                            cpuTime
	}
	TRES struct{ Allocated, Requested []resource }
}

// member returns where the value of one of a job's keys goes, or nil.
func (j *job) member(key string) any {
	switch key {
	case "job_id":
		return &j.ID
	case "restart_cnt":
		return &j.Restarts
	case "cluster":
		return &j.Cluster
	case "account":
		return &j.Account
	case "user":
		return &j.User
	case "partition":
		return &j.Partition
	case "group":
		return &j.Group
	case "wckey":
		return &j.WCKey
	case "qos":
		return &j.QOS
	case "name":
		return &j.Name
	case "nodes":
		return &j.Nodes
	case "constraints":
		return &j.Constraints
	case "association":
		return &j.Association
	case "reservation":
		return &j.Reservation
	case "state":
		return &j.State
	case "array":
		return &j.Array
	case "het":
		return &j.Het
	case "time":
		return &j.Time
	case "tres":
		return &j.TRES
	}
	return nil
}

type step struct {
	Time struct {
		Total                 cpuTime
		Start, End, Suspended number
	}
	Tasks struct{ Count number }
	Step  struct{ Name text }
	Nodes struct{ Range text }
	TRES  struct {
		Requested struct{ Max []resource } // what sacct's table calls TRESUsageInMax
		Allocated []resource
	}
}

func (s *step) measured() runs.Step {
	used := runs.Step{CPUMillis: s.Time.Total.millis(), Tasks: s.Tasks.Count.value, Suspended: calendar.Seconds(s.Time.Suspended.value)}
	used.Start, used.End = calendar.Time(s.Time.Start.value), calendar.Time(s.Time.End.value)
	used.Name, used.NodeList, used.Held = string(s.Step.Name), string(s.Nodes.Range), tally(s.TRES.Allocated).Total()
	for _, r := range s.TRES.Requested.Max {
		if r.Type == "mem" {
			used.MaxRSSKiB = (r.Count.value + 512) / 1024
		}
	}
	return used
}

type cpuTime struct{ Seconds, Microseconds number }

func (t cpuTime) millis() int64 { return t.Seconds.value*1000 + t.Microseconds.value/1000 }

type resource struct {
	Type, Name text
	Count      number
}

func tally(list []resource) *field.Tally {
	var t field.Tally
	for _, r := range list {
		name := string(r.Type)
		if r.Name != "" {
			name += "/" + string(r.Name)
		}
		t.Count(name, r.Count.value)
	}
	return &t
}

func (j *job) record() (*runs.Record, error) {
	r := &runs.Record{
		Run: event.Run{
			Cluster: j.Cluster.or(j.Association.Cluster), JobID: j.displayID(), JobIDRaw: j.ID.String(), State: event.State(j.State.Current),
			Account: cmp.Or(j.Account.or(j.Association.Account), string(j.Group)), User: j.User.or(j.Association.User),
			Partition: string(j.Partition), QOS: string(j.QOS), Name: string(j.Name),
			Reservation: string(j.Reservation.Name), Constraints: string(j.Constraints), NodeList: string(j.Nodes),
			WCKey: strings.TrimPrefix(string(j.WCKey.WCKey), "*"), Requested: tally(j.TRES.Requested).Total(), CPUMillis: j.Time.Total.millis(),
		},
		Submit: field.Exactly(j.Time.Submission.value), Eligible: field.Exactly(j.Time.Eligible.value),
		Start: field.Exactly(j.Time.Start.value), End: field.Exactly(j.Time.End.value),
		Elapsed: j.Time.Elapsed.seconds(), Suspended: j.Time.Suspended.seconds(), Restarted: j.Restarts.value > 0,
	}
	tally(j.TRES.Allocated).Allot(&r.Run)
	if minutes := j.Time.Limit.value; minutes < 1<<31/60 {
		r.Run.TimeLimit = calendar.Seconds(minutes * 60)
	}
	if j.ID.value == 0 {
		return r, errors.New("the job has no job_id")
	}
	if r.Started() && len(j.TRES.Allocated) == 0 {
		return r, errors.New("the job ran, but has no tres.allocated")
	}
	return r, nil
}

func (j *job) displayID() string {
	switch array, het := &j.Array, &j.Het; {
	case het.JobID.value != 0 && het.Offset.set:
		return het.JobID.String() + "+" + het.Offset.String()
	case array.JobID.value != 0 && array.TaskID.set:
		return array.JobID.String() + "_" + array.TaskID.String()
	case array.JobID.value != 0 && array.Task != "":
		return array.JobID.String() + "_[" + tasks(string(array.Task)) + "]"
	}
	return j.ID.String()
}

// tasks spells the waiting tasks of an array as a table does. Older versions give them as a mask.
func tasks(list string) string {
	digits, isMask := strings.CutPrefix(list, "0x")
	const longestMask = 1 << 20 // MaxArraySize is at most 4,000,001
	if !isMask || len(digits) > longestMask {
		return list
	}
	mask, ok := new(big.Int).SetString(digits, 16)
	if !ok {
		return list
	}
	var ids cluster.IDs
	for id := range mask.BitLen() {
		if mask.Bit(id) == 1 {
			ids = append(ids, id)
		}
	}
	return ids.String()
}
