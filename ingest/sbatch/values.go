package sbatch

import (
	"cmp"
	"errors"
	"fmt"
	"strconv"
	"strings"

	"corehours/internal/hostlist"
	"corehours/internal/slurmvalue"
	"corehours/scheduler/cluster"
)

// maxCount and maxMiB keep products of a request's numbers within 64 bits.
const (
	maxCount = 1 << 24
	maxMiB   = 1 << 32
)

type applier = func(p *parser, name, value string) error

// nameIt records an option that bears on placement and is not modelled.
func nameIt(p *parser, name, value string) error {
	if value != "" {
		name += "=" + value
	}
	p.unmodelled(fmt.Sprintf("--%.80s", name))
	return nil
}

func text(field func(*parser) *string) applier {
	return func(p *parser, _, value string) error { *field(p) = value; return nil }
}

func flag(field func(*parser) *bool) applier {
	return func(p *parser, _, _ string) error { *field(p) = true; return nil }
}

func number(field func(*parser) *int) applier {
	return func(p *parser, _, value string) (err error) {
		*field(p), err = count(value, 1)
		return err
	}
}

// count reads a whole number, where a final k multiplies by 1024.
func count(value string, least int) (int, error) {
	digits, thousands := strings.CutSuffix(strings.ToLower(value), "k")
	n, err := strconv.ParseUint(digits, 10, 32)
	if thousands {
		n *= 1024
	}
	if err != nil || int(n) < least || n > maxCount {
		return 0, fmt.Errorf("%.40q is not a whole number from %d to %d", value, least, maxCount)
	}
	return int(n), nil
}

func nodes(p *parser, name, value string) (err error) {
	if strings.ContainsAny(value, ",:") {
		return nameIt(p, name, value)
	}
	least, most, isRange := strings.Cut(value, "-")
	if !isRange {
		most = least
	}
	p.MinNodes, err = count(least, 1)
	if err == nil {
		p.MaxNodes, err = count(most, p.MinNodes)
	}
	return err
}

// timeLimit rounds up to whole minutes, as Slurm does.
func timeLimit(p *parser, _, value string) error {
	if strings.EqualFold(value, "unlimited") || strings.EqualFold(value, "infinite") || value == "-1" {
		value = "0"
	}
	seconds, err := slurmvalue.Seconds(value)
	p.Seconds = cmp.Or(min((seconds+59)/60*60, cluster.Unlimited), cluster.Unlimited)
	return err
}

func nice(p *parser, _, value string) error {
	n, err := strconv.ParseInt(cmp.Or(value, "100"), 10, 32)
	p.Nice = int(n)
	if err != nil {
		return fmt.Errorf("%.40q is not a whole number", value)
	}
	return nil
}

// array counts the jobs of a list such as 1,3,10-20:2%4.
func array(p *parser, _, value string) error {
	list, atOnce, throttled := strings.Cut(value, "%")
	if throttled {
		p.unmodelled(fmt.Sprintf("the %%%.10s of --array", atOnce))
	}
	p.ArrayTasks = 0
	for part := range strings.SplitSeq(strings.Trim(list, "[]"), ",") {
		span, stepText, _ := strings.Cut(part, ":")
		from, to, _ := strings.Cut(span, "-")
		first, errFirst := count(from, 0)
		last, errLast := count(cmp.Or(to, from), first)
		step, errStep := count(cmp.Or(stepText, "1"), 1)
		if errors.Join(errFirst, errLast, errStep) != nil {
			return fmt.Errorf("%.40q is not a list such as 1-100, 1,3,5 or 0-20:4%%2", value)
		}
		p.ArrayTasks += (last-first)/step + 1
	}
	return nil
}

func hint(p *parser, name, value string) error {
	p.hint = strings.ToLower(value)
	switch p.hint {
	case "nomultithread", "compute_bound", "memory_bound":
		p.NoMultithread = true
	case "multithread":
		p.NoMultithread = false
	default:
		return fmt.Errorf("%.40q is none of nomultithread, multithread, compute_bound and memory_bound", value)
	}
	if p.hint == "memory_bound" {
		return nameIt(p, name, value)
	}
	return nil
}

func exclusive(p *parser, name, value string) error {
	switch strings.ToLower(value) {
	case "", "exclusive":
		p.Exclusive = true
		return nil
	case "user", "mcs", "topo":
		return nameIt(p, name, value)
	}
	return fmt.Errorf("%.40q is none of user, mcs and topo", value)
}

func memory(p *parser, name, value string) error {
	if p.memoryOption != "" && p.memoryOption != name {
		return fmt.Errorf("it cannot stand beside --%s; keep one", p.memoryOption)
	}
	kib, err := slurmvalue.KiB(value, 1024)
	mib := (kib + 1023) / 1024
	switch {
	case err != nil:
		return err
	case mib > maxMiB:
		return fmt.Errorf("%.40q is more than the limit of %s", value, slurmvalue.Size(maxMiB))
	case strings.Contains(value, "."):
		return fmt.Errorf("sbatch takes no fractions; write %s", slurmvalue.Size(mib))
	}
	p.memoryOption, p.AllMemory = name, mib == 0
	p.MemPerNodeMiB, p.MemPerCPUMiB, p.MemPerGPUMiB = 0, 0, 0
	switch name {
	case "mem":
		p.MemPerNodeMiB = mib
	case "mem-per-cpu":
		p.MemPerCPUMiB = mib
	default:
		p.MemPerGPUMiB = mib
	}
	return nil
}

// gres reads the GPUs from a list of name[:type][:count], and names the other resources.
func gres(p *parser, name, value string) error {
	var wanted []string
	for item := range strings.SplitSeq(value, ",") {
		item = strings.TrimPrefix(strings.TrimPrefix(item, "gres:"), "gres/")
		resource, rest, _ := strings.Cut(item, ":")
		if resource == "gpu" {
			wanted = append(wanted, cmp.Or(rest, "1"))
		} else if !strings.EqualFold(item, "none") && item != "" {
			p.unmodelled(fmt.Sprintf("--gres=%.80s", item))
		}
	}
	return gpus(func(p *parser) *int { return &p.GPUsPerNode })(p, name, cmp.Or(strings.Join(wanted, ","), "0"))
}

// gpus reads [type:]count. Of several types it keeps only the total.
func gpus(field func(*parser) *int) applier {
	return func(p *parser, name, value string) error {
		*field(p) = 0
		for item := range strings.SplitSeq(value, ",") {
			gpuType, countText, typed := strings.Cut(item, ":")
			_, err := strconv.Atoi(item)
			if err == nil {
				gpuType, countText = "", item
			} else if !typed {
				countText = "1"
			}
			n, err := count(countText, 0)
			*field(p) += n
			if err != nil || item == "" || *field(p) > maxCount {
				return fmt.Errorf("%.40q is not a number of GPUs such as 2 or a100:2", value)
			}
			if n > 0 {
				p.GPUType = gpuType
			}
		}
		if strings.Contains(value, ",") {
			p.GPUType = ""
			p.unmodelled("the several types of GPU in --" + name)
		}
		return nil
	}
}

func constraint(p *parser, name, value string) (err error) {
	p.Constraint, err = cluster.ParseConstraint(value)
	if errors.Is(err, cluster.ErrFeatureCounts) {
		return nameIt(p, name, value)
	}
	return err
}

func hosts(field func(*parser) *[]string) applier {
	return func(p *parser, name, value string) (err error) {
		*field(p) = nil
		if strings.Contains(value, "/") {
			return nameIt(p, name, value) // a file of names
		} else if value != "" {
			*field(p), err = hostlist.Expand(value)
		}
		return err
	}
}

// distribution reads nodes[:sockets[:cores]][,Pack|NoPack]. Only the second level changes which cores a job gets.
func distribution(p *parser, name, value string) error {
	levels, _, _ := strings.Cut(strings.ToLower(value), ",")
	if strings.HasPrefix(levels, "plane") || strings.HasPrefix(levels, "arbitrary") {
		return nameIt(p, name, value)
	}
	p.SocketDistribution = cluster.DefaultDistribution
	for level, word := range strings.Split(levels, ":") {
		d := cluster.DefaultDistribution
		switch word {
		case "block":
			d = cluster.Block
		case "cyclic", "fcyclic":
			d = cluster.Cyclic
		case "*", "pack", "nopack":
		default:
			return fmt.Errorf("%.40q is not a distribution such as block or block:cyclic", value)
		}
		if level == 1 {
			p.SocketDistribution = d
		}
	}
	return nil
}

func switches(p *parser, _, value string) (err error) {
	most, wait, hasWait := strings.Cut(value, "@")
	p.Switches, err = count(most, 0)
	if err == nil && hasWait {
		p.SwitchWaitSeconds, err = slurmvalue.Seconds(wait)
		if p.SwitchWaitSeconds == 0 {
			p.SwitchWaitSeconds = -1
		}
	}
	return err
}
