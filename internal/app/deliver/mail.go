package deliver

import (
	"cmp"
	"context"
	"crypto/x509"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"time"

	"corehours/internal/app/books"
	"corehours/internal/calendar"
	"corehours/internal/site"
	"corehours/internal/words"
	"corehours/ledger"
	"corehours/ledger/records"
	"corehours/ledger/store"
	"corehours/reports"
)

// ErrNoMail says that the site file configures none.
var ErrNoMail = errors.New("nothing was sent, since the site file has no [mail]; add one with host and from, or see the messages with --dry-run")

// Mailer sends one site's mail.
type Mailer struct {
	Site *site.Site
	Now  func() time.Time
	Wait time.Duration // for another writer
	Warn func(string)

	Unsure records.MailState // what staff take unsure messages for: sent, or due again; empty to leave them

	// Either makes a trial, which is not recorded.
	To     string // gets all messages, also those that have gone before
	Folder string // gets the messages as files
}

func audience(s *site.Site) reports.Audience {
	return reports.Audience{Addresses: s.Emails, Thresholds: s.Mail.LowBalance, Pools: s.Mail.LowBalancePools}
}

func noAddress(d records.Delivery) bool { return d.Recipient == "" }

// Unsent returns the mail that is due and not known to have gone. Without [mail] none is due.
func Unsent(ctx context.Context, snap *store.Snapshot, s *site.Site, now time.Time) ([]records.Delivery, error) {
	if s.Mail.Host == "" {
		return nil, nil
	}
	due, err := Mailer{Site: s, Now: func() time.Time { return now }}.due(ctx, snap, snap.DB, reports.Order{Invoices: s.Nightly.SendInvoices})
	return slices.DeleteFunc(due, noAddress), err
}

// due takes the attempts so far from record, which is the ledger itself when mail is really to go.
func (m Mailer) due(ctx context.Context, snap *store.Snapshot, record *store.DB, order reports.Order) ([]records.Delivery, error) {
	past, err := records.Deliveries(ctx, record)
	if err != nil {
		return nil, err
	}
	if record == snap.DB {
		past = append(past, records.UnderWay(m.Site.Dir)...)
	}
	if m.To != "" {
		past = nil
	}
	if order.Earlier, err = ClosedTogether(ctx, snap.DB); err != nil {
		return nil, err
	}
	due, err := audience(m.Site).Due(ctx, snap, order, past, m.Now())
	if err != nil || !order.Invoices {
		return due, err
	}
	invoices, err := records.Invoices(ctx, snap.DB)
	return append(due, reports.InvoicesDue(invoices, m.payerEmails, order, past)...), err
}

// Send sends what an order leaves to do, and returns what went. If some messages did not, the error names the causes.
// It opens the books itself, and takes the writer's lock only when there is something to record.
func (m Mailer) Send(ctx context.Context, order reports.Order) (sent []records.Delivery, err error) {
	if m.Site.Mail.Host == "" && m.Folder == "" {
		return nil, ErrNoMail
	}
	snap, err := store.OpenSnapshot(ctx, m.Site.Dir)
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, snap.Close()) }()
	due, err := m.due(ctx, snap, snap.DB, order)
	if err != nil {
		return nil, err
	}
	if m.To == "" && !slices.ContainsFunc(due, func(d records.Delivery) bool { return !noAddress(d) }) {
		m.warnOfNoAddress(due, len(order.Groups) > 0 || m.Folder != "")
		return nil, nil
	}
	sender, err := m.sender()
	if err != nil {
		return nil, err
	}
	if m.To == "" && m.Folder == "" {
		l, errOpen := ledger.Open(ctx, books.Writer{Site: m.Site, Wait: m.Wait, Warn: m.Warn}.Options())
		if errOpen != nil {
			return nil, errOpen
		}
		defer func() {
			if errClose := l.Close(); errClose != nil {
				err = errors.Join(err, &books.LateError{Cause: errClose})
			}
		}()
		// Another run may have sent some meanwhile, or died before it could publish that it had.
		if due, err = m.due(ctx, snap, l.DB, order); err != nil {
			return nil, err
		}
		sender.Record = func(d records.Delivery) error { return records.AddDelivery(context.WithoutCancel(ctx), l, d) }
	}
	return m.send(ctx, snap, sender, due)
}

func (m Mailer) send(ctx context.Context, snap *store.Snapshot, sender reports.Sender, due []records.Delivery) (sent []records.Delivery, err error) {
	var toSend, missed []records.Delivery
	for _, d := range due {
		switch unsure := d.State == records.MailUnsure; {
		case unsure && m.Unsure == "":
			missed = append(missed, d)
		case unsure && m.Unsure == records.MailSent:
			d.State, d.Detail, d.Time = records.MailSent, "staff say that it arrived", calendar.At(m.Now())
			if err := sender.Record(d); err != nil {
				return nil, err
			}
			m.Warn("recorded: " + d.String())
		case !noAddress(d) || m.To != "":
			toSend = append(toSend, d)
		}
	}
	if sender.Bills, err = m.billsOf(ctx, snap, toSend); err != nil {
		return nil, err
	}
	done, err := sender.Send(ctx, snap, toSend)
	for _, d := range done {
		if d.State == records.MailFailed || d.State == records.MailUnsure {
			missed = append(missed, d)
		} else {
			sent = append(sent, d)
		}
	}
	m.warnOfNoAddress(due, m.To == "" && len(sent) > 0)
	return sent, errors.Join(err, describe(missed))
}

// warnOfNoAddress speaks only beside other news, or cron would mail the same warning every night.
func (m Mailer) warnOfNoAddress(due []records.Delivery, speak bool) {
	var groups []string
	for _, d := range due {
		if noAddress(d) && !slices.Contains(groups, d.Group) {
			groups = append(groups, d.Group)
		}
	}
	if speak && len(groups) > 0 {
		m.Warn(fmt.Sprintf("no mail goes to %s with no email in %s: %.300s", words.Count(len(groups), "group"), m.Site.Path, strings.Join(groups, ", ")))
	}
}

// describe names each cause once, since a server that is down fails every message alike.
func describe(missed []records.Delivery) error {
	var lines []error
	for len(missed) > 0 {
		first, before := missed[0], len(missed)
		missed = slices.DeleteFunc(missed, func(d records.Delivery) bool {
			return d.State == records.MailFailed && d.Detail == first.Detail || d == first
		})
		text := first.String()
		if others := before - len(missed) - 1; others > 0 {
			text += fmt.Sprintf(" (and likewise %s)", words.Count(others, "other message"))
		}
		if first.State == records.MailUnsure && first.Kind != records.MailLowBalance {
			command := map[bool]string{false: "send", true: "send --invoices"}[first.Kind == records.MailInvoice]
			text += fmt.Sprintf("; ask, then run `corehours %s --quarter %s %s` with --arrived or --resend", command, first.Quarter, first.Group)
		}
		lines = append(lines, errors.New(text))
	}
	if len(lines) == 0 {
		return nil
	}
	return fmt.Errorf("some mail has not gone; the next run tries again what failed:\n%w", errors.Join(lines...))
}

func (m Mailer) sender() (s reports.Sender, err error) {
	mail := m.Site.Mail
	s = reports.Sender{
		Server: reports.Server{Host: mail.Host, Port: mail.Port, Security: mail.Security, User: mail.User, Auth: mail.Auth},
		From:   cmp.Or(mail.From, "corehours@example.invalid"), ReplyTo: mail.ReplyTo, MaxBytes: mail.MaxBytes,
		Centre: centreName, Now: m.Now, To: m.To, Folder: m.Folder,
	}
	if m.Folder != "" {
		return s, nil
	}
	if mail.CAFile != "" {
		text, err := os.ReadFile(mail.CAFile)
		if s.Server.Authorities = x509.NewCertPool(); err != nil || !s.Server.Authorities.AppendCertsFromPEM(text) {
			return s, fmt.Errorf("the ca_file of [mail]: %w", cmp.Or(err, fmt.Errorf("%s holds no PEM certificate", mail.CAFile)))
		}
	}
	if mail.User != "" {
		s.Server.Password, err = password(mail)
	}
	return s, err
}

func password(mail site.Mail) (string, error) {
	if mail.PasswordFile == "" {
		if password := os.Getenv(mail.PasswordEnv); password != "" {
			return password, nil
		}
		return "", fmt.Errorf("[mail] has a user, but %s is not set; set it to the password, or name a password_file", mail.PasswordEnv)
	}
	if info, err := os.Stat(mail.PasswordFile); err == nil && info.Mode()&0o044 != 0 {
		return "", fmt.Errorf("others can read the password_file of [mail]; run `chmod 600 %s`", mail.PasswordFile)
	}
	text, err := os.ReadFile(mail.PasswordFile)
	if err != nil {
		return "", fmt.Errorf("the password_file of [mail]: %w", err)
	}
	return strings.TrimRight(string(text), "\r\n"), nil
}
