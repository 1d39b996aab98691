package sbatch

import (
	"slices"
	"strings"
)

// option is one of sbatch's options. One with no apply has no bearing on placement or price.
type option struct {
	name  string
	short byte
	value valueKind
	apply func(p *parser, name, value string) error
}

type valueKind uint8

const (
	none valueKind = iota
	required
	optional // only ever joined to the name
)

var options []option

// The table is filled at start-up because some of its functions refer to it.
func init() {
	options = slices.Concat(modelled,
		family(nameIt, required, "batch cluster-constraint clusters/M core-spec/S cores-per-socket extra-node-info/B gpus-per-socket "+
			"gres-flags licenses/L nodefile/F ntasks-per-gpu ntasks-per-socket prefer reservation segment sockets-per-node "+
			"thread-spec tmp tres-per-task resources begin/b deadline dependency/d time-min"),
		family(nameIt, none, "overcommit/O oversubscribe/s use-min-nodes consolidate-segments spread-segments hold/H"),
		family(nil, required, "acctg-freq bb bbf chdir/D comment container container-id cpu-freq delay-boot "+
			"error/e export export-file extra gid gpu-bind gpu-freq input/i kill-on-invalid-dep mail-type mail-user "+
			"mcs-label mem-bind network open-mode output/o power priority profile signal tres-bind tres-freq uid "+
			"wait-all-nodes wckey workdir wrap"),
		family(nil, optional, "get-user-env no-kill/k oom-kill-step propagate"),
		family(nil, none, "ignore-pbs parsable quiet/Q reboot stepmgr test-only verbose/v wait/W"),
	)
}

// family makes options that are treated alike from a list of name or name/letter.
func family(apply func(*parser, string, string) error, value valueKind, list string) (family []option) {
	for word := range strings.FieldsSeq(list) {
		name, short, _ := strings.Cut(word, "/")
		family = append(family, option{name, (short + "\x00")[0], value, apply})
	}
	return family
}

var modelled = []option{
	{"account", 'A', required, text(func(p *parser) *string { return &p.Account })},
	{"job-name", 'J', required, text(func(p *parser) *string { return &p.Name })},
	{"partition", 'p', required, text(func(p *parser) *string { return &p.Partition })},
	{"qos", 'q', required, text(func(p *parser) *string { return &p.QOS })},
	{"time", 't', required, timeLimit},
	{"nice", 0, optional, nice},
	{"array", 'a', required, array},
	{"requeue", 0, optional, func(p *parser, _, _ string) error { p.NoRequeue = false; return nil }},
	{"no-requeue", 0, none, flag(func(p *parser) *bool { return &p.NoRequeue })},

	{"nodes", 'N', required, nodes},
	{"ntasks", 'n', required, number(func(p *parser) *int { return &p.Tasks })},
	{"ntasks-per-node", 0, required, number(func(p *parser) *int { return &p.TasksPerNode })},
	{"tasks-per-node", 0, required, number(func(p *parser) *int { return &p.TasksPerNode })},
	{"ntasks-per-core", 0, required, number(func(p *parser) *int { return &p.TasksPerCore })},
	{"cpus-per-task", 'c', required, number(func(p *parser) *int { return &p.CPUsPerTask })},
	{"mincpus", 0, required, number(func(p *parser) *int { return &p.MinCPUsPerNode })},
	{"threads-per-core", 0, required, number(func(p *parser) *int { return &p.ThreadsPerCore })},
	{"hint", 0, required, hint},
	{"exclusive", 0, optional, exclusive},

	{"mem", 0, required, memory},
	{"mem-per-cpu", 0, required, memory},
	{"mem-per-gpu", 0, required, memory},

	{"gres", 0, required, gres},
	{"gpus", 'G', required, gpus(func(p *parser) *int { return &p.GPUs })},
	{"gpus-per-node", 0, required, gpus(func(p *parser) *int { return &p.GPUsPerNode })},
	{"gpus-per-task", 0, required, gpus(func(p *parser) *int { return &p.GPUsPerTask })},
	{"cpus-per-gpu", 0, required, number(func(p *parser) *int { return &p.CPUsPerGPU })},

	{"constraint", 'C', required, constraint},
	{"nodelist", 'w', required, hosts(func(p *parser) *[]string { return &p.NodeList })},
	{"exclude", 'x', required, hosts(func(p *parser) *[]string { return &p.Exclude })},
	{"contiguous", 0, none, flag(func(p *parser) *bool { return &p.Contiguous })},
	{"spread-job", 0, none, flag(func(p *parser) *bool { return &p.Spread })},
	{"distribution", 'm', required, distribution},
	{"switches", 0, required, switches},
}
