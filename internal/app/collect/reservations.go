package collect

import (
	"context"
	"errors"
	"fmt"
	"os"
	"strings"

	"corehours/ingest/sreport"
	"corehours/internal/app/books"
	"corehours/internal/calendar"
	"corehours/internal/event"
	"corehours/internal/slurm"
)

// reservations asks for those that touch a span, where the site charges their idle time.
func (v *visit) reservations(ctx context.Context, span calendar.Span) ([]event.Reservation, error) {
	if !v.cluster.ChargeIdle {
		return nil, nil
	}
	if v.accounts == "" {
		return nil, errors.New("without the list of accounts, it is not known whom reservations were for")
	}
	reservations, err := v.fetch(ctx, slurm.Reservations(span))
	if err != nil {
		return nil, err
	}
	var listed sreport.Rollup
	for _, path := range []string{reservations, v.accounts} {
		if err := v.list(path, &listed); err != nil {
			return nil, err
		}
	}
	accountOf := map[string]string{}
	for _, a := range listed.Associations {
		accountOf[a.ID] = strings.ToLower(a.Account)
	}
	var held []event.Reservation
	for _, r := range listed.Reservations {
		var accounts []string
		for _, id := range r.Associations {
			if accountOf[id] != "" {
				accounts = append(accounts, accountOf[id])
			}
		}
		switch past := r.Span.Clip(calendar.Span{Until: v.now}); {
		case r.Maintenance || past.Length() == 0:
		case len(accounts) == 0:
			v.Writer.Warn(fmt.Sprintf("reservation %s on %s is for no account that Slurm still has, so its idle time is not charged", r.Name, v.cluster.Name))
		default:
			held = append(held, event.Reservation{
				Cluster: v.cluster.Name, Name: r.Name, Span: past, CPUs: r.CPUs, NodeList: r.NodeList, Accounts: strings.Join(accounts, ","),
			})
		}
	}
	return held, nil
}

func (v *visit) list(path string, into *sreport.Rollup) error {
	f, err := os.Open(path)
	if err != nil {
		return err
	}
	defer f.Close()
	return sreport.Read(path, f, v.Writer.Site.Policy.Calendar.Zone, into)
}

func (v *visit) loadReservations(ctx context.Context, s *books.Session, all []event.Reservation) error {
	if len(all) == 0 {
		return nil
	}
	in := books.Input{Name: "reservations of " + v.cluster.Name, Cluster: v.cluster.Name}
	_, err := s.Emit(ctx, in, "sacctmgr reservations", func(to event.Sink) error {
		for _, r := range all {
			if err := to(r); err != nil {
				return err
			}
		}
		return nil
	})
	return err
}
