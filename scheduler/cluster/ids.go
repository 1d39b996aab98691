package cluster

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// IDs are the numbers of some CPUs, cores or GPUs of one node, in rising order.
type IDs []int

// ParseIDs reads a list such as 0-3,12, whose numbers must be below limit.
func ParseIDs(text string, limit int) (IDs, error) {
	var ids IDs
	for part := range strings.SplitSeq(text, ",") {
		from, to, isRange := strings.Cut(part, "-")
		if !isRange {
			to = from
		}
		first, errFirst := strconv.Atoi(from)
		last, errLast := strconv.Atoi(to)
		if errFirst != nil || errLast != nil || first > last {
			return nil, fmt.Errorf("%.40q is not a list of numbers such as 0-3,12", text)
		}
		if last >= limit || len(ids) >= 2*limit {
			return nil, fmt.Errorf("%.40q goes beyond 0-%d", text, limit-1)
		}
		for id := first; id <= last; id++ {
			ids = append(ids, id)
		}
	}
	slices.Sort(ids)
	return slices.Compact(ids), nil
}

// String writes the numbers as Slurm and Linux do: 0-3,12.
func (ids IDs) String() string {
	var parts []string
	for i := 0; i < len(ids); i++ {
		part, first := strconv.Itoa(ids[i]), i
		for i+1 < len(ids) && ids[i+1] == ids[i]+1 {
			i++
		}
		if i > first {
			part += "-" + strconv.Itoa(ids[i])
		}
		parts = append(parts, part)
	}
	return strings.Join(parts, ",")
}
