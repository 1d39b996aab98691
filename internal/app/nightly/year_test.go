package nightly

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"net"
	"net/mail"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/emersion/go-smtp"

	"corehours/internal/app/books"
	"corehours/internal/app/health"
	"corehours/internal/calendar"
	"corehours/internal/event"
	"corehours/ledger"
	"corehours/ledger/figures"
	"corehours/ledger/records"
)

const yearSite = `
timezone = "Europe/Berlin"
[[cluster]]
name = "lab"
[[group]]
name = "science"
accounts = ["science"]
email = "pi@science.example"
[[group]]
name = "bio"
accounts = ["bio"]
email = "pi@bio.example"
[mail]
host = "127.0.0.1"
port = %d
security = "none"
from = "hpc@example.org"
[nightly]
schedule = "30 2 * * *"
window_days = 100
keep_days = 30
close = true
send_statements = true
`

// nights says what happens on the nights on which the job runs, and so what its failure must name. It misses all others,
// unless COREHOURS_EVERY_NIGHT is set.
var nights = map[string]string{
	"2026-01-02": "",
	"2026-03-29": "", // the clock skips 02:30
	"2026-04-01": "",
	"2026-04-07": "",
	"2026-04-08": "", // the grace days have passed
	"2026-04-09": "",
	"2026-07-01": "",
	"2026-07-08": "is slurmdbd running?",
	"2026-07-09": "",
	"2026-10-08": "mail has not gone",
	"2026-10-09": "",
	"2026-10-25": "", // the clock repeats 02:30
	"2027-01-08": "",
	"2027-01-09": "",
}

// postbox counts the messages that it takes, by recipient and the quarter in their subject.
type postbox struct {
	sync.Mutex
	refusing bool
	to       string
	got      map[string]int
}

func (p *postbox) NewSession(*smtp.Conn) (smtp.Session, error) { return p, nil }
func (p *postbox) Reset()                                      {}
func (p *postbox) Logout() error                               { return nil }
func (p *postbox) Mail(string, *smtp.MailOptions) error        { return nil }

func (p *postbox) Rcpt(to string, _ *smtp.RcptOptions) error {
	p.Lock()
	defer p.Unlock()
	if p.to = to; p.refusing {
		return &smtp.SMTPError{Code: 451, Message: "try later"}
	}
	return nil
}

func (p *postbox) Data(r io.Reader) error {
	message, err := mail.ReadMessage(r)
	if err == nil {
		p.Lock()
		defer p.Unlock()
		p.got[p.to+" "+regexp.MustCompile(`\d{4}Q\d`).FindString(message.Header.Get("Subject"))]++
	}
	return err
}

func newPostbox(t *testing.T) (*postbox, int) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	must(t, err)
	box := &postbox{got: map[string]int{}}
	server := smtp.NewServer(box)
	go server.Serve(listener) //nolint:errcheck // it ends with Close
	t.Cleanup(func() { must(t, server.Close()) })
	return box, listener.Addr().(*net.TCPAddr).Port
}

func TestAYearOfNights(t *testing.T) {
	t.Parallel()
	box, port := newPostbox(t)
	c := newCentre(t, fmt.Sprintf(yearSite, port))
	for _, date := range []string{"2026-01-01", "2026-03-28", "2026-03-31", "2026-05-15", "2026-06-30", "2026-09-30", "2026-10-24", "2026-12-31"} {
		c.replay(t, c.at(date))
	}
	c.add(90001, "chem", c.at("2026-03-20"), 200*24*time.Hour)                                   // runs through two closings
	c.add(90002, "bio", c.at("2026-02-10"), time.Hour).arrives = calendar.At(c.at("2026-04-05")) // only the last sweep of its quarter finds it
	purged := c.add(90003, "gone", c.at("2026-06-20"), 1000*24*time.Hour)
	purged.purged = calendar.At(c.at("2026-07-01T12:00"))

	var due []string
	ctx, stop := context.WithCancel(t.Context())
	c.now = c.at("2026-01-02T02:30")
	Daemon{
		Now: func() time.Time { return c.now }, Next: c.site.Nightly.Schedule.Next, Log: func(string) {},
		sleep: func(_ context.Context, d time.Duration) { c.now = c.now.Add(d) },
		Pass: func(ctx context.Context) error {
			date := c.now.Format(time.DateOnly)
			if due = append(due, date); date == "2027-01-09" {
				defer stop()
			}
			if trouble, runs := nights[date]; runs || os.Getenv("COREHOURS_EVERY_NIGHT") != "" {
				return c.night(ctx, t, box, trouble)
			}
			return nil
		},
	}.Run(ctx)

	if len(due) != 373 || len(slices.Compact(due)) != 373 {
		t.Errorf("the daemon did not make one pass each night: %v", due)
	}
	// The purged job's account has no address, which each mailing mentions.
	if warned := slices.DeleteFunc(c.warned, func(w string) bool { return strings.HasPrefix(w, "no mail goes") }); len(warned) != 1 || !strings.Contains(warned[0], "90003") {
		t.Errorf("warnings: %q", warned)
	}
	want := map[string]int{}
	for _, q := range []string{"2026Q1", "2026Q2", "2026Q3", "2026Q4"} {
		want["pi@science.example "+q], want["pi@bio.example "+q] = 1, 1
		_, err := os.Stat(filepath.Join(c.site.Dir, "statements", q+"-final", "science.xlsx"))
		must(t, err)
	}
	if !maps.Equal(box.got, want) {
		t.Errorf("mail: %v", box.got)
	}
	if drafts, _ := filepath.Glob(filepath.Join(c.site.Dir, "statements", "*-draft")); len(drafts) != 1 || filepath.Base(drafts[0]) != "2027Q1-draft" {
		t.Errorf("drafts: %v", drafts)
	}
	if kept, _ := filepath.Glob(filepath.Join(c.site.Dir, "books", "exports", "*")); len(kept) == 0 || filepath.Base(kept[0]) < "2026-12-11" {
		t.Errorf("exports kept: %v", kept)
	}
	c.checkClosings(t)
	c.checkAgainstOneExport(t)
}

// night makes one pass, and holds it and the status to what should happen.
func (c *centre) night(ctx context.Context, t *testing.T, box *postbox, trouble string) error {
	box.Lock()
	box.refusing, c.before = strings.Contains(trouble, "mail"), nil
	box.Unlock()
	if strings.Contains(trouble, "slurmdbd") {
		c.before = func(_ []string, stderr io.Writer) error {
			fmt.Fprintln(stderr, "sacct: error: Problem talking to the database: Connection refused")
			return errors.New("exit status 1")
		}
	}
	_, err := c.job().Run(ctx)
	if (err != nil) != (trouble != "") || err != nil && !strings.Contains(err.Error(), trouble) {
		t.Errorf("%s: want failure %q, got %v", c.now, trouble, err)
	}
	if trouble != "" || c.now.Day() == 9 {
		report, err := health.Check(ctx, c.site, c.now)
		// The account "gone" is in no group, so it has no address for as long as its charges are recent.
		homeless := slices.IndexFunc(report.Problems, func(p string) bool { return strings.HasSuffix(p, ": gone") })
		if homeless >= 0 {
			report.Problems = slices.Delete(report.Problems, homeless, homeless+1)
		} else if c.now.Format(time.DateOnly) == "2026-07-09" {
			t.Errorf("%s: status does not miss an address: %q", c.now, report.Problems)
		}
		if err != nil || (len(report.Problems) > 0) != (trouble != "") || (report.Unsent == 2) != box.refusing {
			t.Errorf("%s: status is %+v, %v", c.now, report, err)
		}
	}
	return err
}

func (c *centre) checkClosings(t *testing.T) {
	snap := c.snapshot(t)
	passes, err := records.Passes(t.Context(), snap.DB)
	must(t, err)
	var closings []string
	for _, p := range passes {
		if p.Closed != "" {
			closings = append(closings, p.Closed+" "+p.Started.In(snap.Calendar.Zone).Format(time.DateOnly))
		}
	}
	if want := []string{"2026Q1 2026-04-08", "2026Q2 2026-07-09", "2026Q3 2026-10-08", "2026Q4 2027-01-08"}; !slices.Equal(closings, want) {
		t.Errorf("closings: %v", closings)
	}
	lost, err := figures.FindRuns(t.Context(), snap.DB, "90003")
	if must(t, err); len(lost) != 1 || lost[0].State != "LOST" || lost[0].End != calendar.At(c.at("2026-07-01T02:30")) {
		t.Errorf("the purged job: %+v", lost)
	}
}

// ingest loads exports as staff would by hand.
func (c *centre) ingest(t *testing.T, at time.Time, exports ...string) {
	t.Helper()
	_, err := books.Writer{Site: c.site, Warn: func(string) {}}.Update(t.Context(), ledger.Change{Time: at}, func(s *books.Session) error {
		for _, text := range exports {
			if _, err := s.Read(t.Context(), books.Input{Name: "export"}, strings.NewReader(text)); err != nil {
				return err
			}
		}
		return nil
	})
	must(t, err)
}

// checkAgainstOneExport holds the year's books to those that one export at its end would give, with nothing corrected after a closing.
func (c *centre) checkAgainstOneExport(t *testing.T) {
	once := newCentre(t, c.site.Text)
	var jobs bytes.Buffer
	c.export(&jobs, func(record) bool { return true })
	once.ingest(t, c.now, c.listing["assoc"], c.listing["nodes"], jobs.String())
	use := func(c *centre) map[string][2]event.Amount {
		balances, err := figures.Balances(t.Context(), c.snapshot(t).DB)
		must(t, err)
		all := map[string][2]event.Amount{}
		for _, b := range balances {
			if b.Group != "gone" {
				all[fmt.Sprint(b.Quarter, " ", b.Group, " ", b.Pool)] = [2]event.Amount{b.Used, b.Adjusted}
			}
		}
		return all
	}
	if got, want := use(c), use(once); len(want) < 9 || !maps.Equal(got, want) {
		t.Errorf("night by night:\n%v\nat once:\n%v", got, want)
	}
}
