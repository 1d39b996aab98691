package statement

import (
	"iter"
	"slices"
	"strings"

	"corehours/internal/calendar"
	"corehours/internal/event"
	"corehours/ledger/figures"
	wb "corehours/reports/internal/workbook"
)

// The columns that make up a charge come first, in the order of its arithmetic.
var jobColumns = []wb.Column{
	{Name: "Job", Width: 13}, {Name: "User", Width: 12}, {Name: "Name", Width: 18}, {Name: "Pool", Width: 9},
	{Name: "Node cores", Width: 7.5, Format: "#,##0"}, {Name: "CPU fraction", Width: 9.5, Format: wb.FinePercent}, {Name: "Memory fraction", Width: 9.5, Format: wb.FinePercent},
	{Name: "Hours", Width: 10, Format: wb.Fine}, {Name: "Charge", Width: 13, Format: "#,##0.00", Sum: true}, {Name: "Driver", Width: 10},
	{Name: "From", Width: 16.5, Format: wb.DateTime}, {Name: "Until", Width: 16.5, Format: wb.DateTime}, {Name: "State", Width: 16.5}, {Name: "Note", Width: 30},
	{Name: "CPUs", Width: 7, Format: wb.Whole}, {Name: "Memory (GiB)", Width: 9.5, Format: wb.Tenths}, {Name: "GPUs", Width: 6.5, Format: wb.Whole},
	{Name: "Nodes", Width: 18}, {Name: "Partition", Width: 14}, {Name: "Account", Width: 14},
}

func (s *Statement) jobsSheet(b *wb.Book, jobs iter.Seq[[]figures.ChargedRun]) {
	layout := wb.Layout{
		Name: "Jobs", Title: "Jobs", Columns: slices.Clone(jobColumns), SumBy: "Pool", PrintTo: "Note", Empty: "The group ran no jobs in this quarter.",
		Note: "Charge = node cores × the larger fraction × hours, unless the note says otherwise. Node cores are all the cores of the job's nodes, and the fractions " +
			"are the job's share of those nodes. A job has a line for each pool, and for each time that it was requeued or resized. Times are " + s.Zone() + ".",
	}
	layout.Columns[1].Width, layout.Columns[3].Width = s.userWidth(12), s.poolWidth()
	if s.SeveralClusters() {
		layout.Columns = slices.Insert(layout.Columns, 1, wb.Column{Name: "Cluster", Width: 11})
	}
	t := b.Table(layout)
	var row []wb.Cell
	for page := range jobs {
		for i := range page {
			r := &page[i]
			if row = append(row[:0], wb.Text(r.JobID)); s.SeveralClusters() {
				row = append(row, wb.Text(r.Cluster))
			}
			row = append(row, wb.Text(r.User), wb.Text(r.Name), wb.Text(r.Pool),
				wb.Ratio(r.NodeCores, r.Millis), wb.Ratio(r.Cores, r.NodeCores), wb.Ratio(r.Memory, r.NodeCores),
				wb.Hours(event.Amount(r.Millis)), wb.Hours(event.Amount(r.Amount)).Bold(), wb.Text(r.Driver),
				wb.Time(s.Local(calendar.Time(r.From))), wb.Time(s.Local(calendar.Time(r.Until))), wb.Text(r.State), wb.Text(jobNote(r)),
				wb.Count(r.Allocated.CPUs), Memory(r.Allocated.MemMiB), wb.Count(r.Allocated.GPUs),
				wb.Text(r.NodeList), wb.Text(r.Partition), wb.Text(r.Account))
			t.Row(row...)
		}
	}
}

// jobNote says why a line does not follow the plain arithmetic, or is not the whole job.
func jobNote(r *figures.ChargedRun) string {
	const rounding = 1000 // a core-second
	var notes []string
	switch off := r.Amount - max(r.Cores, r.Memory); {
	case -rounding <= off && off <= rounding:
	case r.Rule != "":
		notes = append(notes, "priced by "+r.Rule)
	default:
		notes = append(notes, "nodes differ; each is priced alone")
	}
	if r.UnknownSize {
		notes = append(notes, "node size unknown; charged by CPUs")
	}
	if r.Split {
		notes = append(notes, "this quarter's part")
	}
	return strings.Join(notes, "; ")
}

func (s *Statement) rulesSheet(b *wb.Book) {
	t := b.Table(wb.Layout{
		Name: "Rules", Title: "Rules that changed a price",
		Note: "The centre's rules that the notes on the Jobs sheet name. Cores, CPUs, GPUs and memory are what the job held. " +
			"Where a job's nodes fall under several rules, its note names the one for the largest part.",
		Columns: []wb.Column{{Name: "Rule", Width: 22, Wrap: true}, {Name: "Jobs", Width: 9, Format: wb.Whole}, {Name: "How it prices", Width: 70, Wrap: true}},
	})
	for _, r := range s.rules {
		t.Row(wb.Text(r.Rule).Bold(), wb.Count(r.Jobs), wb.Text(r.Text))
	}
}
