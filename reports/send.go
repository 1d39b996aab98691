package reports

import (
	"bytes"
	"cmp"
	"context"
	"crypto/x509"
	"errors"
	"fmt"
	"io"
	"iter"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"corehours/internal/calendar"
	"corehours/internal/wholefile"
	"corehours/internal/words"
	"corehours/ledger/figures"
	"corehours/ledger/records"
	"corehours/ledger/store"
	"corehours/reports/internal/post"
	"corehours/reports/internal/statement"
	"corehours/reports/invoice"
)

// Server is an SMTP server, and how to speak to it.
type Server struct {
	Host           string
	Port           int
	Security       string         // starttls, tls or none
	Authorities    *x509.CertPool // nil for the system's
	User, Password string
	Auth           string // a mechanism, such as plain; empty to choose among those that the server offers
}

// Sender turns deliveries into messages.
type Sender struct {
	Server        Server
	From, ReplyTo string
	MaxBytes      int64                       // of a message; a larger statement goes without its jobs
	Centre        func(store.SiteFile) string // as in Options
	Bills         []invoice.Bill              // the invoices that are due
	Now           func() time.Time

	To     string                       // gets every message in its recipient's place, marked as a trial
	Folder string                       // gets the messages as .eml files, and the server none
	Record func(records.Delivery) error // if not nil, is told of each attempt as it starts and as it ends
}

// sending is one round of messages.
type sending struct {
	Sender
	done []records.Delivery
	down error // once the server has failed, so that a dead one is awaited, and a wrong password tried, only once
}

// Send sends messages in the order that Due gives, and returns each with its outcome. One that fails stops no other,
// and is no error. A message written to a folder stays due, with its path as the detail.
func (s Sender) Send(ctx context.Context, snap *store.Snapshot, due []records.Delivery) ([]records.Delivery, error) {
	round := &sending{Sender: s}
	for _, ofQuarter := range runsOf(due, func(d records.Delivery) calendar.Quarter { return d.Quarter }) {
		err := withQuarter(ctx, snap, ofQuarter[0].Quarter, Options{Centre: s.Centre}, false, func(q *quarter) error {
			for _, alike := range runsOf(ofQuarter, func(d records.Delivery) address { d.Recipient = ""; return addressOf(d) }) {
				if err := round.send(ctx, q, alike); err != nil {
					return err
				}
			}
			return nil
		})
		if err != nil {
			return round.done, err
		}
	}
	return round.done, nil
}

// runsOf cuts a list wherever the key changes.
func runsOf[K comparable](all []records.Delivery, key func(records.Delivery) K) (runs [][]records.Delivery) {
	for len(all) > 0 {
		n := 1
		for n < len(all) && key(all[n]) == key(all[0]) {
			n++
		}
		runs, all = append(runs, all[:n]), all[n:]
	}
	return runs
}

// send gives one letter to each of its recipients.
func (s *sending) send(ctx context.Context, q *quarter, alike []records.Delivery) error {
	var letter post.Letter
	var note string
	if s.down == nil {
		var err error
		if letter, note, err = s.letter(ctx, q, alike[0]); err != nil {
			return err
		}
	}
	if s.To != "" {
		letter, alike = trial(letter, alike), slices.Clone(alike[:1])
		alike[0].Recipient = s.To
	}
	for _, d := range alike {
		if err := ctx.Err(); err != nil {
			return err
		}
		d.Time, d.Detail = calendar.At(s.Now()), note
		d, err := s.attempt(ctx, letter, d)
		if s.done = append(s.done, d); err != nil {
			return err
		}
	}
	return nil
}

// attempt returns an error only if the round cannot go on.
func (s *sending) attempt(ctx context.Context, letter post.Letter, d records.Delivery) (records.Delivery, error) {
	message, failure := post.Compose(letter, post.Envelope{From: s.From, ReplyTo: s.ReplyTo, To: d.Recipient, Date: s.Now()})
	var errRecord error
	switch {
	case failure != nil:
	case s.Folder != "":
		return s.keep(message, d)
	case s.down != nil:
		failure = s.down
	default:
		// Recorded first: after a crash, a message that may have gone must not look as if it had not.
		failure = post.Server(s.Server).Send(ctx, message, func() error {
			unsure := d
			unsure.State, unsure.Detail = records.MailUnsure, "the attempt was cut off before the server answered"
			errRecord = s.record(unsure)
			return errRecord
		})
	}
	switch d.State = records.MailSent; {
	case errors.Is(failure, post.ErrUnsure):
		d.State, d.Detail = records.MailUnsure, failure.Error()
		return d, nil // as recorded
	case errors.Is(failure, post.ErrUnreachable):
		s.down = failure
		fallthrough
	case failure != nil:
		d.State, d.Detail = records.MailFailed, failure.Error()
	}
	if errRecord != nil {
		return d, errRecord
	}
	return d, s.record(d)
}

func (s *sending) record(d records.Delivery) error {
	if s.Record == nil {
		return nil
	}
	if err := s.Record(d); err != nil {
		return fmt.Errorf("mail has stopped, since a delivery could not be recorded: %w", err)
	}
	return nil
}

// keep writes a message into the folder.
func (s *sending) keep(message io.WriterTo, d records.Delivery) (records.Delivery, error) {
	name := fmt.Sprintf("%s %s %s %s", d.Group, d.Quarter, strings.TrimSpace(string(d.Pool)+d.Invoice+" "+string(d.Kind)), d.Recipient)
	d.State, d.Detail = records.MailDue, filepath.Join(s.Folder, stem(strings.ReplaceAll(name, " ", "_"), false)+".eml")
	var text bytes.Buffer
	_, err := message.WriteTo(&text)
	if err = cmp.Or(err, wholefile.MakeFolder(s.Folder)); err != nil {
		return d, err
	}
	return d, wholefile.WriteBytes(d.Detail, wholefile.Private(d.Detail), text.Bytes())
}

// letter also returns a note for the record, if something was left out.
func (s *sending) letter(ctx context.Context, q *quarter, d records.Delivery) (l post.Letter, note string, err error) {
	if d.Kind == records.MailInvoice {
		l, err = invoiceLetter(s.Bills[slices.IndexFunc(s.Bills, func(b invoice.Bill) bool { return b.Number == d.Invoice })])
		return l, "", err
	}
	st := q.statement(q.namesThen(d.Group)[0])
	if d.Kind == records.MailLowBalance {
		l.Subject, l.Body = st.Notice(d.Pool)
		return l, "", nil
	}
	l.FileName = fmt.Sprintf("%s-%s.xlsx", strings.TrimSuffix(q.files[st.Group], ".xlsx"), d.Quarter)
	l.Subject, l.Body = st.Letter(true)
	if l.File, err = q.workbook(ctx, st, true); err != nil || l.Size() <= s.MaxBytes {
		return l, "", err
	}
	l.Subject, l.Body = st.Letter(false)
	l.File, err = q.workbook(ctx, st, false)
	return l, "without its job sheets, being too large", err
}

func (q *quarter) workbook(ctx context.Context, s *statement.Statement, withJobs bool) ([]byte, error) {
	var jobs iter.Seq[[]figures.ChargedRun]
	var errJobs error
	if withJobs {
		jobs = func(yield func([]figures.ChargedRun) bool) {
			// A statement takes all of its jobs, and never stops early.
			errJobs = figures.EachChargedRun(ctx, q.snap.DB, s.Quarter, []string{s.Group}, func(runs []figures.ChargedRun) error { yield(runs); return nil })
		}
	}
	var file bytes.Buffer
	err := s.Book(jobs).Write(&file)
	return file.Bytes(), errors.Join(errJobs, err)
}

func trial(l post.Letter, alike []records.Delivery) post.Letter {
	var meant []string
	for _, d := range alike {
		meant = append(meant, cmp.Or(d.Recipient, "nobody, since the group has no address"))
	}
	l.Subject, l.Body = "[trial] "+l.Subject, fmt.Sprintf("This is a trial. The real message goes to %s.\n\n%s", words.List(meant), l.Body)
	return l
}
