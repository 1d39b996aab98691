package sacct

import (
	"cmp"
	"fmt"
	"strings"

	"corehours/ingest/internal/field"
	"corehours/ingest/internal/table"
	"corehours/internal/event"
	"corehours/internal/hostlist"
)

func (r *reader) decodeResources(row *table.Row) error {
	run := &r.record.Run
	allocated, requested := row.Cell(r.at.allocTRES), row.Cell(r.at.reqTRES)
	var got field.Tally
	if err := got.Add(allocated); err != nil {
		return fmt.Errorf("AllocTRES: %w", err)
	}
	got.Allot(run)
	if got.Unnamed {
		r.src.Warnings.At(row.Line, "AllocTRES gives a resource by its number; if that is a GPU, it is not charged. Export with sacct, which prints names")
	}
	if requested == allocated && requested != "" {
		run.Requested = run.Allocated
	} else {
		run.Requested = r.request(row, requested)
	}
	if !r.record.Started() {
		return nil
	}
	if gres := row.Cell(r.at.allocGRES); gres != "" && run.Allocated.GPUs == 0 {
		for _, gpus := range field.GPUs(gres) {
			run.Allocated.GPUs += int64(gpus.Count)
			run.GPUType = cmp.Or(run.GPUType, gpus.Type)
		}
	}
	if run.Allocated.CPUs == 0 {
		if err := r.countCPUs(row); err != nil {
			return err
		}
	}
	if allocated == "" {
		return r.takeRequestedMemory(row)
	}
	return nil
}

// request reads what was asked for. Without ReqTRES it takes what it can from the older columns.
func (r *reader) request(row *table.Row, list string) (asked event.Resources) {
	if list != "" {
		var tally field.Tally
		if tally.Add(list) == nil {
			return tally.Total()
		}
		r.ignore(row, "ReqTRES")
	}
	asked.CPUs, _ = field.Digits(row.Cell(r.at.reqCPUs))
	asked.Nodes, _ = field.Digits(row.Cell(r.at.reqNodes))
	asked.MemMiB, _, _ = requestedMemory(row.Cell(r.at.reqMem), asked.CPUs, asked.Nodes)
	return asked
}

// countCPUs takes the CPUs from AllocCPUS or, where sacct has rounded that, from CPUTimeRAW.
func (r *reader) countCPUs(row *table.Row) (err error) {
	rec, text := &r.record, row.Cell(r.at.allocCPUs)
	if text == "" {
		return nil
	}
	if rec.Run.Allocated.CPUs, err = field.Whole(text); err == nil && !strings.HasSuffix(text, "K") {
		return nil
	}
	if seconds, ok := field.Digits(row.Cell(r.at.cpuTimeRaw)); ok && rec.Elapsed > 0 && seconds%int64(rec.Elapsed) == 0 {
		rec.Run.Allocated.CPUs = seconds / int64(rec.Elapsed)
	} else if err != nil {
		return fmt.Errorf("AllocCPUS: %w", err)
	}
	return nil
}

// takeRequestedMemory lets the request stand in for an allocation that the record lacks.
func (r *reader) takeRequestedMemory(row *table.Row) error {
	run := &r.record.Run
	run.Unsure |= event.MemRequested
	text := row.Cell(r.at.reqMem)
	if text == "" {
		run.Allocated.MemMiB = run.Requested.MemMiB
		return nil
	}
	nodes, _ := hostlist.Count(run.NodeList)
	mib, rounded, err := requestedMemory(text, run.Allocated.CPUs, int64(nodes))
	if err != nil {
		return fmt.Errorf("ReqMem: %w", err)
	}
	if run.Allocated.MemMiB = mib; rounded {
		run.Unsure |= event.MemRounded
	}
	if run.Requested.MemMiB == 0 {
		run.Requested.MemMiB = mib
	}
	return nil
}

// requestedMemory reads ReqMem as a total. Before Slurm 21.08 it was per CPU (c) or per node (n), and some versions
// printed memory per CPU as per node, with the flag 2^31 added.
func requestedMemory(text string, cpus, nodes int64) (mib int64, rounded bool, err error) {
	const perCPUFlag, most = 1 << 31, 1 << 40
	if text == "" || text == "0?" {
		return 0, false, nil
	}
	size, times := text, int64(1)
	switch last := len(text) - 1; text[last] {
	case 'c':
		size, times = text[:last], cpus
	case 'n':
		size, times = text[:last], nodes
	}
	if mib, rounded, err = field.Memory(size); err != nil {
		return 0, false, err
	}
	if mib >= perCPUFlag {
		if rounded {
			return 0, false, fmt.Errorf("%.40q has lost the memory per CPU in rounding; export with --noconvert", text)
		}
		mib, times = mib-perCPUFlag, cpus
	}
	if times > 0 && mib > most/times {
		return 0, false, fmt.Errorf("%.40q is more memory than any cluster has", text)
	}
	return mib * times, rounded, nil
}
