// Package showjob reads what running jobs hold from the output of `scontrol -d show job`.
package showjob

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"regexp"
	"strconv"
	"strings"

	"corehours/ingest/internal/keyvalue"
	"corehours/internal/hostlist"
	"corehours/scheduler/cluster"
)

// Limits on the numbers of one node, and on all of them together.
const (
	maxID    = 1 << 16
	maxTotal = 20_000_000
)

const howToSave = "save the output of `scontrol -d show job`"

// Read returns what each job holds on each node. A suspended job keeps its memory and GPUs, but not its cores.
func Read(name string, text io.Reader) ([]cluster.Holding, error) {
	buffered := bufio.NewReader(text)
	head, _ := buffered.Peek(256) // a read that fails here fails again below
	noJobs := strings.Contains(string(head), "No jobs in the system")
	r := reader{}
	for record, err := range keyvalue.Records(buffered, "JobId") {
		if err != nil {
			return nil, fmt.Errorf("%s: %w", name, err)
		}
		if line, err := r.job(record); err != nil {
			return nil, fmt.Errorf("%s:%d: job %.20q: %w", name, line, record[0].Value, err)
		}
	}
	if r.jobs == 0 && !noJobs {
		return nil, fmt.Errorf("%s: there is no job in it, nor scontrol's word that there are none; %s", name, howToSave)
	}
	return r.holdings, nil
}

type reader struct {
	holdings    []cluster.Holding
	jobs, total int
}

func (r *reader) job(record keyvalue.Record) (line int, err error) {
	r.jobs++
	state := stateOf(record)
	switch state {
	case "":
		return record[0].Line, errors.New("its record is cut short; " + howToSave)
	case "RUNNING", "CONFIGURING", "SUSPENDED", "STOPPED", "SIGNALING", "RESIZING":
	default:
		return 0, nil
	}
	before := len(r.holdings)
	for i := 0; i+2 < len(record) && record[i].Key != "MinCPUsNode"; i++ {
		if record[i].Key == "Nodes" && record[i+1].Key == "CPU_IDs" {
			h := cluster.Holding{Job: record[0].Value, Partition: record.Get("Partition")}
			if err := r.share(h, record[i:], state == "SUSPENDED"); err != nil {
				return record[i].Line, err
			}
		}
	}
	if len(r.holdings) == before {
		return record[0].Line, errNoDetail
	}
	return 0, nil
}

// gpuPattern matches gpu:2(IDX:0-1), gpu:a100:2(IDX:0,2), and the older gpu(IDX:0) and gpu(CNT:2).
var gpuPattern = regexp.MustCompile(`(?:^|,)gpu(?::[^:(,]+)*?(?::(\d+))?(?:\((IDX|CNT):([^)]*)\))`)

// share reads the pairs Nodes, CPU_IDs, Mem and GRES.
func (r *reader) share(h cluster.Holding, pairs keyvalue.Record, suspended bool) error {
	nodes, err := hostlist.Expand(pairs[0].Value)
	if err != nil {
		return err
	}
	if !suspended {
		if h.CPUIDs, err = cluster.ParseIDs(pairs[1].Value, maxID); err != nil {
			return err
		}
	}
	if h.MemMiB, err = strconv.ParseInt(pairs[2].Value, 10, 48); err != nil || pairs[2].Key != "Mem" || h.MemMiB < 0 {
		return errors.New("the memory does not follow its CPU_IDs; " + howToSave)
	}
	if len(pairs) > 3 && strings.HasPrefix(pairs[3].Key, "GRES") {
		if err := addGPUs(&h, pairs[3].Value); err != nil {
			return err
		}
	}
	if r.total += len(h.CPUIDs) + len(h.GPUIDs) + 10*len(nodes); r.total > maxTotal {
		return fmt.Errorf("the jobs hold more than the limit of %d CPUs or %d shares of nodes", maxTotal, maxTotal/10)
	}
	for _, h.Node = range nodes {
		r.holdings = append(r.holdings, h)
	}
	return nil
}

func addGPUs(h *cluster.Holding, gres string) error {
	for _, match := range gpuPattern.FindAllStringSubmatch(gres, 64) {
		if list := strings.Trim(match[3], ","); match[2] == "IDX" && list != "" && list != "N/A" {
			ids, err := cluster.ParseIDs(list, 1024)
			if err != nil {
				return err
			}
			h.GPUIDs, h.GPUs = append(h.GPUIDs, ids...), h.GPUs+len(ids)
		} else if match[2] == "CNT" {
			n, err := strconv.ParseUint(match[3], 10, 16)
			if err != nil {
				return fmt.Errorf("%.40q is not a count of GPUs", match[0])
			}
			h.GPUs += int(n)
		}
	}
	return nil
}

func stateOf(record keyvalue.Record) string {
	state := ""
	for i, pair := range record {
		// A job's name comes before its state and may imitate it, so take the state that a Reason follows.
		if pair.Key == "JobState" && (state == "" || i+1 < len(record) && record[i+1].Key == "Reason") {
			state = pair.Value
		} else if pair.Key == "NodeList" && state != "" {
			break
		}
	}
	return state
}

var errNoDetail = errors.New("it has no CPU_IDs, which scontrol prints only with -d; " + howToSave)
