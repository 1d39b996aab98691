package records

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"os"

	"corehours/internal/calendar"
	"corehours/internal/event"
	"corehours/ledger/store"
	"corehours/ledger/store/duck"
)

// MailKind says what a message is.
type MailKind string

// The kinds of message.
const (
	MailStatement  MailKind = "statement"
	MailDraft      MailKind = "draft"
	MailLowBalance MailKind = "low-balance"
	MailInvoice    MailKind = "invoice"
)

// MailState says how far a message has come.
type MailState string

// The states of a message.
const (
	MailDue    MailState = "due"
	MailUnsure MailState = "unsure" // handed to the server, whose answer is not known
	MailSent   MailState = "sent"
	MailFailed MailState = "failed"
)

// Delivery is one message to one address.
type Delivery struct {
	Kind      MailKind
	Quarter   calendar.Quarter
	Group     string
	Recipient string
	Invoice   string `json:",omitempty"` // its number

	// Only for a low-balance notice.
	Pool        event.Pool
	Threshold   int64 // percent left
	Funds, Used event.Amount

	Time   calendar.Time
	State  MailState
	Detail string
}

func (d Delivery) String() string {
	what := fmt.Sprintf("%s %s", d.Quarter, d.Kind)
	if d.Kind == MailLowBalance {
		what += fmt.Sprintf(" notice (%s pool, %d%% left)", d.Pool, d.Threshold)
	}
	if d.Invoice != "" {
		what += " " + d.Invoice
	}
	text := fmt.Sprintf("%s of %s to %s: %s", what, d.Group, d.Recipient, d.State)
	if d.Detail != "" {
		text += ": " + d.Detail
	}
	return text
}

// Deliveries returns every attempt, in order.
func Deliveries(ctx context.Context, b *store.DB) ([]Delivery, error) {
	return duck.All(ctx, b.Conn, func(d *Delivery) []any {
		return []any{
			&d.Kind, duck.ScanQuarter(&d.Quarter), &d.Group, &d.Recipient,
			&d.Pool, &d.Threshold, &d.Funds, &d.Used, &d.Time, &d.State, &d.Detail, &d.Invoice,
		}
	}, "select kind, quarter, group_name, recipient, pool, threshold, funds, used, time, state, detail, invoice from books.attempts order by number")
}

// Writer makes a write last at once, outside of any change to the books. *ledger.Ledger is one.
type Writer interface {
	WriteNow(note []byte, write func(*store.DB) error) error
}

// AddDelivery makes a delivery's state last, at once.
func AddDelivery(ctx context.Context, to Writer, d Delivery) error {
	note, err := json.Marshal(d)
	if err != nil {
		return err
	}
	return to.WriteNow(note, func(db *store.DB) error { return addDelivery(ctx, db, d) })
}

func addDelivery(ctx context.Context, b *store.DB, d Delivery) error {
	return b.Conn.Exec(ctx, `insert into books.delivery_rows
		select (select max(since) + 1 from books.batches), (select count(*) from books.deliveries),
			?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?`,
		int64(d.Time), store.Storable(store.Who()), string(d.Kind), d.Quarter.String(), d.Group, d.Recipient,
		string(d.Pool), d.Threshold, int64(d.Funds), int64(d.Used), string(d.State), store.Storable(d.Detail), d.Invoice)
}

// AddMissingDeliveries adds the attempts of other books to restored ones.
func AddMissingDeliveries(ctx context.Context, b *store.DB, others []Delivery) error {
	own, err := Deliveries(ctx, b)
	if err != nil {
		return err
	}
	known := map[Delivery]bool{}
	for _, d := range own {
		known[d] = true
	}
	for _, d := range others {
		if known[d] {
			continue
		}
		if err := addDelivery(ctx, b, d); err != nil {
			return err
		}
	}
	return nil
}

// UnderWay returns the attempts that the snapshot in a site's folder lacks, since their sender is still at work or was killed.
func UnderWay(dir string) []Delivery {
	notes, _ := os.ReadFile(store.Files(dir).UnderWay)
	var all []Delivery
	for note := range bytes.Lines(notes) {
		var d Delivery
		if json.Unmarshal(note, &d) == nil { // the last note may be cut off
			all = append(all, d)
		}
	}
	return all
}
