package statement

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"corehours/internal/event"
	"corehours/internal/hostlist"
	"corehours/ledger/figures"
	"corehours/reports/internal/period"
	wb "corehours/reports/internal/workbook"
)

// Memory is a node's or a job's memory in GiB. It is empty where Slurm does not track it.
func Memory(mib int64) wb.Cell {
	if mib <= 1 {
		return wb.Cell{}
	}
	return wb.Number(float64(mib) / 1024)
}

func (s *Statement) nodesSheet(b *wb.Book) {
	amount := func(name string) wb.Column { return wb.Column{Name: name, Width: 11.5, Format: s.scale(), Sum: true} }
	t := b.Table(wb.Layout{
		Name: "Nodes", Title: "Your nodes",
		Note: "Core-hours that jobs held, over the time that the data cover: your use + guests' use + idle + down = capacity. " +
			"This counts cores alone, in any pool, so your use differs from your charge. Guests never count against your allocation.",
		Columns: []wb.Column{
			{Name: "Node", Width: 16}, {Name: "Cores", Width: 8, Format: wb.Whole, Sum: true}, {Name: "Memory (GiB)", Width: 10, Format: wb.Whole},
			amount("Capacity"), amount("Your use"), amount("Guests' use"), amount("Idle"), amount("Down"), {Name: "In use", Width: 8, Format: wb.Percent},
		},
	})
	nodes := slices.SortedFunc(slices.Values(s.nodes), func(a, b figures.NodeUse) int {
		return cmp.Or(cmp.Compare(a.Cluster, b.Cluster), hostlist.Compare(a.Node, b.Node))
	})
	for _, n := range nodes {
		t.Row(wb.Text(s.On(n.Cluster, n.Node)), wb.Count(n.Cores), Memory(n.MemMiB), wb.Hours(n.Capacity),
			wb.Hours(n.Used-n.GuestUsed), wb.Hours(n.GuestUsed), wb.Hours(n.Idle), wb.Hours(n.Down), wb.Ratio(n.Used, n.Capacity))
	}
}

func (s *Statement) adjustmentsSheet(b *wb.Book) {
	t := b.Table(wb.Layout{
		Name: "Adjustments", Title: "Allocations and adjustments", SumBy: "Pool", Empty: "Nothing was allocated or adjusted in this quarter.",
		Note: "All that moved a balance, other than this quarter's jobs. A positive amount is in your favour. " +
			"A closed quarter never changes, so corrections to it appear here.",
		Columns: []wb.Column{
			{Name: "What", Width: 21, Wrap: true}, {Name: "Pool", Width: s.poolWidth()},
			{Name: "Allocated", Width: 13, Format: wb.Hundredths, Sum: true}, {Name: "Adjusted", Width: 13, Format: wb.Hundredths, Sum: true},
			{Name: "Job", Width: 14}, {Name: "Reason", Width: 44, Wrap: true}, {Name: "For", Width: 9}, {Name: "Posted", Width: 12, Format: wb.Date},
		},
	})
	for _, p := range s.postings {
		allocated, adjusted := wb.Cell{}, wb.Hours(p.Amount)
		if p.Allocation {
			allocated, adjusted = adjusted, allocated
		}
		t.Row(wb.Text(s.what(p)), wb.Text(p.Pool), allocated, adjusted, wb.Text(s.On(p.Cluster, p.JobID)), wb.Text(reason(p)),
			wb.Text(p.Quarter.String()), wb.Time(s.Local(p.Time)))
	}
}

func (s *Statement) poolWidth() float64 {
	return wb.Fit(9, s.Pools, func(p *Pool) string { return string(p.Pool) })
}

// reason spares the reader the staff's terms, where the ledger gave the reason.
func reason(p figures.Posting) string {
	switch p.Kind {
	case event.KindAward:
		return "awarded by the centre"
	case event.KindOwnership:
		return "cores owned × hours owned"
	}
	return p.Reason
}

// scattered is the one kind of finding for groups whose stake is not a saving.
const scattered = "scattered"

// Problem names a kind of finding for a reader.
func Problem(kind string) string {
	return cmp.Or(map[string]string{
		"idle-cores": "Idle cores", "idle-nodes": "Idle nodes", scattered: "Scattered over nodes", "smt-memory": "Memory doubled by hyperthreads",
		"unused-memory": "Unused memory", "heavy-node": "Scarce node taken", "runaway": "Runaway job", "untracked-memory": "Memory not tracked",
	}[kind], kind)
}

// AdviceColumns are those of a table of advice, and AdviceRow fills them.
func AdviceColumns() []wb.Column {
	return []wb.Column{
		{Name: "Problem", Width: 19, Wrap: true}, {Name: "Core-hours at stake", Width: 11.5, Format: wb.Whole},
		{Name: "User", Width: 13, Wrap: true}, {Name: "Job name", Width: 15, Wrap: true}, {Name: "Jobs", Width: 7, Format: wb.Whole},
		{Name: "Evidence, from the largest job", Width: 40, Wrap: true}, {Name: "What to do", Width: 42, Wrap: true}, {Name: "Fix for that job", Width: 36, Wrap: true},
	}
}

// AdviceRow is one line under AdviceColumns.
func AdviceRow(p *period.Period, a figures.Advice) []wb.Cell {
	evidence := a.Evidence
	if a.JobID != "" {
		evidence = fmt.Sprintf("Job %s %s", p.On(a.Cluster, a.JobID), strings.TrimPrefix(evidence, "It "))
	} else if p.SeveralClusters() {
		evidence = a.Cluster + ": " + evidence
	}
	return []wb.Cell{
		wb.Text(Problem(a.Kind)).Bold(), wb.Hours(a.AtStake).Bold(), wb.Text(a.User), wb.Text(a.JobName), wb.Count(a.Runs),
		wb.Text(evidence), wb.Text(a.Advice), wb.Text(a.Fix).In(wb.Accent),
	}
}

func (s *Statement) adviceSheet(b *wb.Book) {
	t := b.Table(wb.Layout{
		Name: "Advice", Title: "What you could save", Columns: AdviceColumns(), Empty: "Nothing to suggest: what Slurm measured shows no waste worth your time.",
		Note: "From what Slurm measured, the largest first. A user's jobs of one name share a line. A job can be on several lines, so they do not add up. " +
			"Core-hours are this quarter's, before any rule's factor.",
	})
	for _, a := range s.advice {
		if !a.Saves && a.Kind != scattered {
			a.Advice += " That would free the nodes for others, but not lower this charge."
		}
		t.Row(AdviceRow(s.Period, a)...)
	}
}
