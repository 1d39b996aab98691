package centre

import (
	"cmp"
	"fmt"
	"slices"

	"corehours/internal/event"
	"corehours/internal/hostlist"
	"corehours/internal/words"
	"corehours/ledger/figures"
	wb "corehours/reports/internal/workbook"
)

// class is the nodes of a cluster that are alike, summed. With no hardware it is the whole cluster.
type class struct {
	figures.NodeUse
	names []string
}

func (r Report) classes(byHardware bool) []*class {
	type key struct {
		cluster string
		event.Hardware
	}
	var all []*class
	found := map[key]*class{}
	for _, n := range r.Figures.Nodes {
		k := key{cluster: n.Cluster}
		if byHardware {
			k.Hardware = n.Hardware
			k.MemMiB = (n.MemMiB + 512) / 1024 * 1024 // nodes of one make differ by a few MiB
		}
		c := found[k]
		if c == nil {
			c = &class{NodeUse: figures.NodeUse{Cluster: k.cluster, Hardware: k.Hardware}}
			found[k], all = c, append(all, c)
		}
		c.names = append(c.names, n.Node)
		c.Capacity, c.Used, c.GuestUsed, c.Idle, c.Down = c.Capacity+n.Capacity, c.Used+n.Used, c.GuestUsed+n.GuestUsed, c.Idle+n.Idle, c.Down+n.Down
	}
	for _, c := range all { // a node that changed hands came twice
		slices.SortFunc(c.names, hostlist.Compare)
		c.names = slices.Compact(c.names)
	}
	slices.SortStableFunc(all, func(a, b *class) int {
		return cmp.Or(cmp.Compare(a.Cluster, b.Cluster), cmp.Compare(b.Capacity, a.Capacity))
	})
	return all
}

func (r Report) className(c *class) string {
	name := words.Count(c.Cores, "core")
	if c.CPUs > c.Cores {
		name += fmt.Sprintf(" (%d threads)", c.CPUs)
	}
	if c.TracksMemory() {
		name += ", " + words.Exact(float64(c.MemMiB)/1024, 0) + " GiB"
	}
	if c.GPUs > 0 {
		name += ", " + words.Count(c.GPUs, "GPU")
	}
	if r.SeveralClusters() {
		name = c.Cluster + ": " + name
	}
	return name
}

const utilisationName = "Utilisation"

func (r Report) utilisationSheet(b *wb.Book) {
	amount := func(name string) wb.Column { return wb.Column{Name: name, Width: 12, Format: r.scale(), Sum: true} }
	t := b.Table(wb.Layout{
		Name: utilisationName, Title: "Utilisation by node class", SumBy: "Cluster", Empty: "No node of known size has records in this quarter.",
		Note: "Physical core-hours that jobs held, busy or not, over the time that the data cover: used + idle + down = capacity. " +
			"Guests' use is the part of “Used” that ran on another group's nodes.",
		Columns: []wb.Column{
			{Name: "Node class", Width: 36}, {Name: "Cluster", Width: 12}, {Name: "Nodes", Width: 8, Format: wb.Whole, Sum: true},
			amount("Capacity"), amount("Used"), amount("Idle"), amount("Down"), {Name: "In use", Width: 8, Format: wb.Percent}, amount("Guests' use"),
			{Name: "Names", Width: 36, Wrap: true},
		},
	})
	for _, c := range r.classes(true) {
		t.Row(wb.Text(r.className(c)), wb.Text(c.Cluster), wb.Count(len(c.names)), wb.Hours(c.Capacity), wb.Hours(c.Used), wb.Hours(c.Idle), wb.Hours(c.Down),
			wb.Ratio(c.Used, c.Capacity).Bold(), wb.Hours(c.GuestUsed), wb.Text(hostlist.Compress(c.names)).In(wb.Muted))
	}
}

// utilisation is the first page's part: a line for each cluster, and a bar for each class.
func (r Report) utilisation(page *wb.Sheet) {
	classes := len(r.classes(true))
	if classes == 0 {
		return
	}
	page.Heading("Utilisation")
	page.Head("Cluster, in core-hours", "Nodes", "Capacity", "Used", "Idle", "Down", "In use")
	format := r.scale()
	for _, c := range r.classes(false) {
		page.Row(wb.Text(c.Cluster), wb.Count(len(c.names)).As(wb.Whole), wb.Hours(c.Capacity).As(format).From(fmt.Sprintf("SUM(D%d:F%[1]d)", page.Next())),
			wb.Hours(c.Used).As(format), wb.Hours(c.Idle).As(format), wb.Hours(c.Down).As(format), wb.Ratio(c.Used, c.Capacity).As(wb.Percent).Bold())
	}
	const mostBars, usedColumn = 16, 4
	chart := wb.Chart{Kind: wb.StackedBars, Title: "By node class", Format: wb.Percent}
	if classes > mostBars {
		chart.Title, classes = fmt.Sprintf("The first %d of %d node classes", mostBars, classes), mostBars
	}
	cells := func(column int) string { return wb.Cells(utilisationName, column, wb.HeadRow+1, wb.HeadRow+classes) }
	chart.Categories = cells(0)
	for i, tone := range []wb.Tone{wb.Accent, wb.Faint, wb.Warning} {
		chart.Series = append(chart.Series, wb.Series{Name: wb.Cells(utilisationName, usedColumn+i, wb.HeadRow, wb.HeadRow), Values: cells(usedColumn + i), Tone: tone})
	}
	page.Gap(6)
	page.Charts(5+classes, chart)
}
