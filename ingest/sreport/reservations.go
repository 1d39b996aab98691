package sreport

import (
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"corehours/ingest/internal/field"
	"corehours/ingest/internal/keyvalue"
	"corehours/internal/hostlist"
)

// reservation reads a row of `sacctmgr show reservation` or `sreport reservation Utilization`.
func (r *reader) reservation() (err error) {
	res := Reservation{Cluster: r.cell("cluster"), Name: r.cell("name"), Associations: names(r.cell("assocs", "associations"))}
	res.Maintenance = slices.Contains(names(strings.ToUpper(r.cell("flags"))), "MAINT")
	if _, err := hostlist.Count(r.cell("nodename")); err == nil {
		res.NodeList = r.cell("nodename")
	}
	if res.Span, err = r.span(r.cell("start", "timestart"), r.cell("end", "timeend")); err != nil || res.Span.Length() == 0 {
		return err
	}
	switch {
	case r.layout.Index("tres") >= 0:
		res.CPUs, err = cpus(r.cell("tres"))
	case r.layout.Index("trescount") >= 0:
		res.CPUs, err = field.Whole(r.cell("trescount"))
	case r.unit() == 0:
		err = errors.New("the report's title names no unit of time; make it with -t seconds")
	default:
		allocated, errAllocated := r.seconds("allocated", r.unit())
		idle, errIdle := r.seconds("idle", r.unit())
		length := int64(res.Span.Length())
		res.CPUs, err = (allocated+idle+length/2)/length, errors.Join(errAllocated, errIdle)
	}
	return r.add(res, err)
}

func (r *reader) add(res Reservation, err error) error {
	const mostCPUs = 100_000_000
	switch {
	case err != nil:
	case res.CPUs > mostCPUs:
		return fmt.Errorf("reservation %.40q is past the limit of %d CPUs", res.Name, mostCPUs)
	case res.CPUs > 0: // else it holds only licences
		r.into.Reservations = append(r.into.Reservations, res)
	}
	return err
}

func (r *reader) scontrol(text io.Reader) error {
	for record, err := range keyvalue.Records(text, "ReservationName") {
		if err != nil {
			return err
		}
		res := Reservation{Name: record.Get("ReservationName"), Accounts: names(record.Get("Accounts")), Users: names(record.Get("Users"))}
		if res.Span, err = r.span(record.Get("StartTime"), record.Get("EndTime")); err == nil {
			res.CPUs, err = cpus(record.Get("TRES"))
		}
		if err := r.add(res, err); err != nil {
			return fmt.Errorf("line %d: %w", record[0].Line, err)
		}
	}
	return nil
}

func cpus(tres string) (int64, error) {
	var tally field.Tally
	err := tally.Add(tres)
	return tally.CPUs, err
}

// names splits a list. One that names who is kept out, as in -bob, says nothing of who is in.
func names(text string) []string {
	if strings.HasPrefix(text, "-") {
		return nil
	}
	return strings.FieldsFunc(text, func(r rune) bool { return r == ',' })
}
