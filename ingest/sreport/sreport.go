// Package sreport reads Slurm's own totals of CPU time by account, and the listings of reservations that explain them.
// A bad row refuses its file: a total with a part missing would only mislead.
package sreport

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"
	"time"

	"corehours/ingest/internal/field"
	"corehours/ingest/internal/source"
	"corehours/ingest/internal/table"
	"corehours/internal/calendar"
)

// Rollup gathers what some files say.
type Rollup struct {
	Reports      []Report
	Reservations []Reservation
	Associations []Association
}

// Report is one cluster's part of an AccountUtilizationByUser.
type Report struct {
	Cluster  string
	Span     calendar.Span
	Unit     calendar.Seconds // that its figures were rounded to
	Accounts []Account        // each before those under it
}

// Account is an account's row, and the sum of its users' rows, in CPU seconds.
type Account struct {
	Name     string
	Total    int64 // with the accounts under it
	Users    int64
	Repeated int64 // of Users, in a user's further rows. Slurm 24.11 may count those in the first row too.
	Indent   int   // blanks before its name: with `tree`, none for the first account and one more for each level
}

// Reservation is a number of CPUs set aside for a time. Most listings leave out whom it was for.
type Reservation struct {
	Cluster, Name   string
	Span            calendar.Span
	CPUs            int64
	Associations    []string // their ids
	Accounts, Users []string
	NodeList        string
	Maintenance     bool
}

// Association gives an id its account, and an account its parent.
type Association struct{ Cluster, ID, Account, User, Parent string }

// ErrUnknown says that a file is of none of the kinds that Read knows.
var ErrUnknown = errors.New("it is neither `sreport cluster AccountUtilizationByUser` with its header, nor a list of reservations")

const command = "sreport --parsable2 -t seconds cluster AccountUtilizationByUser start=START end=END"

var (
	list = &table.Kind{Fits: table.IsWord, Holds: ",", Pieces: 64}

	schema table.Schema = func(name string) (*table.Kind, bool) {
		switch name {
		case "cluster", "account", "login", "user", "name", "tresname", "trescount", "trestime", "used", "energy", "allocated", "idle",
			"start", "end", "timestart", "timeend", "unusedwall", "id", "parentid", "parid", "parentname", "parname", "partition", "share":
			return table.Word, false
		case "tres", "assocs", "associations", "flags", "nodename":
			return list, false
		case "propername":
			return table.Text, false
		}
		return nil, false
	}

	scontrolListing = regexp.MustCompile(`(?m)^\s*ReservationName=`)
	unitOfAny       = regexp.MustCompile(`(?i)^\W*(Usage|Time) reported in `)
	emptyListing    = regexp.MustCompile(`^\s*No reservations in the system`)
)

// Read adds one file to a Rollup: `sreport cluster AccountUtilizationByUser`, the reservations as sreport, sacctmgr
// or scontrol show them, or sacctmgr's associations with their ids. Times without an offset are in zone.
func Read(name string, r io.Reader, zone *time.Location, into *Rollup) error {
	plain, err := source.Unpack(r)
	if err == nil {
		err = read(&source.Source{Name: name, Zone: zone}, source.Decode(plain), into)
	}
	if err != nil {
		return fmt.Errorf("%s: %w", name, err)
	}
	return nil
}

func read(src *source.Source, text *bufio.Reader, into *Rollup) error {
	r := &reader{into: into, clock: field.NewClock(src.Zone), places: map[[2]string]int{}}
	if head := source.Head(text); scontrolListing.Match(head) || emptyListing.Match(head) {
		return r.scontrol(text)
	}
	lines := source.Split(text)
	opening := lines.Opening(table.MostTitleLines)
	// The title, Cluster/Account/User, would pass for a header.
	titled := 1 + slices.IndexFunc(opening, unitOfAny.MatchString)
	layout, above := schema.Find(opening[titled:])
	above += titled
	if err := lines.Err(); err != nil {
		return err
	}
	for _, line := range opening {
		if strings.HasPrefix(line, "sreport: error") || strings.HasPrefix(line, "sacctmgr: error") {
			return fmt.Errorf("the command failed: %.200q", line)
		}
	}
	if layout == nil || layout.Index("jobid", "jobidraw") >= 0 {
		return ErrUnknown
	}
	r.title = strings.Join(opening[:above], "\n")
	if lines.Skip(above + 1); layout.Fixed() {
		lines.Skip(1) // the rule under the header
	}
	if err := table.Read(src, lines, schema, layout, 0, r); err != nil {
		return err
	}
	if r.otherTRES && r.rows == 0 {
		return fmt.Errorf("the report has no rows for cpu. Make it with:\n  %s", command)
	}
	return nil
}

type reader struct {
	into   *Rollup
	clock  *field.Clock
	title  string
	layout *table.Layout
	row    *table.Row
	take   func() error

	report    Report            // its span and unit
	places    map[[2]string]int // of each cluster's accounts, in its report
	lastUser  [2]string         // an account and a login
	rows      int
	otherTRES bool
}

// Begin tells the tables apart.
func (r *reader) Begin(l *table.Layout) error {
	has := func(names ...string) bool { return l.Index(names...) >= 0 }
	switch r.layout = l; {
	case has("account") && has("login") && has("used"):
		r.take = r.usage
		return r.readTitle()
	case has("name") && has("start", "timestart") && has("end", "timeend") && has("tres", "trescount", "idle"):
		r.take = r.reservation
	case has("account") && has("id", "parentname", "parname"):
		r.take = r.association
	default:
		return ErrUnknown
	}
	return nil
}

// Row takes one row.
func (r *reader) Row(row *table.Row) error {
	r.row = row
	err := errors.New(row.Fault)
	if row.Fault == "" {
		err = r.checkWidths()
	}
	if tres := r.cell("tresname"); err == nil && tres != "" && !strings.EqualFold(tres, "cpu") {
		r.otherTRES = true
	} else if err == nil {
		r.rows++
		err = r.take()
	}
	if err != nil {
		return fmt.Errorf("line %d: %w", row.Line, err)
	}
	return nil
}

func (r *reader) cell(names ...string) string { return r.row.Cell(r.layout.Index(names...)) }

func (r *reader) checkWidths() error {
	for _, name := range []string{"cluster", "account", "name", "used", "tres", "assocs", "associations"} {
		if i := r.layout.Index(name); i >= 0 && r.layout.Cut(i, r.row.Cells[i]) {
			return fmt.Errorf("fixed-width output has cut %q short; make it with --parsable2", r.row.Cells[i])
		}
	}
	return nil
}

func (r *reader) association() error {
	r.into.Associations = append(r.into.Associations,
		Association{r.cell("cluster"), r.cell("id"), r.cell("account"), r.cell("user"), r.cell("parentname", "parname")})
	return nil
}

func (r *reader) span(from, until string) (calendar.Span, error) {
	start, errStart := r.clock.Read(from)
	end, errEnd := r.clock.Read(until)
	if errStart != nil || errEnd != nil || !start.Known() || !end.Known() {
		return calendar.Span{}, fmt.Errorf("%.40q to %.40q is not a period", from, until)
	}
	return calendar.Span{From: start.Early, Until: end.Early}, nil
}
