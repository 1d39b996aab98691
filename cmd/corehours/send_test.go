package main

import (
	"bytes"
	"fmt"
	"os"
	"os/exec"
	"strings"
	"testing"
)

const (
	unencrypted = "security = 'none'\n"
	withLogin   = "ca_file = 'ca.pem'\nuser = 'hpc'\n"
)

func closedSite(t *testing.T) {
	statementSite(t)
	mustRun(t, "close", "2026Q1")
}

// sendFails runs send, which has to fail for some causes. Its status must say whether any mail went.
func sendFails(t *testing.T, causes ...string) {
	t.Helper()
	stdout, stderr, status := runCommand(t, "send")
	want := exitFailed
	if strings.Contains(stdout, "Sent ") {
		want = exitLate
	}
	for _, cause := range causes {
		if status != want || !strings.Contains(stderr, cause) {
			t.Fatalf("exit status %d, want %d and %q in:\n%s", status, want, cause, stderr)
		}
	}
}

func TestSendOnlyWhatIsMissing(t *testing.T) {
	closedSite(t)
	box := newMailbox(t, "starttls")
	box.configure(withLogin)
	t.Setenv("COREHOURS_SMTP_PASSWORD", "open sesame")

	mustRun(t, "send", "--dry-run")
	box.expect()
	mustRun(t, "send", "--to", "me@example.org")
	if trial := box.expect("me", "me", "me")[2]; !strings.HasPrefix(trial.subject, "[trial]") || !strings.Contains(trial.body, "office@example.org and smith@example.org") {
		t.Errorf("trial: %s\n%s", trial.subject, trial.body)
	}

	box.set(func() { box.refuse = "office@example.org" })
	sendFails(t, "smith to office@example.org: failed", "no such user", "no email in corehours.toml: ../up")
	smith := box.expect("jones", "smith")[1]
	mustRun(t, "report", "--quarter", "2026Q1", "--out", "out")
	if written, _ := os.ReadFile("out/smith.xlsx"); len(written) == 0 || !bytes.Equal(written, smith.workbook) {
		t.Error("the attachment is not the statement that report writes")
	}
	if !strings.Contains(smith.body, "Allocated: 55,824") || !strings.Contains(smith.body, "Balance: −24,394") {
		t.Errorf("the body lacks the headline figures:\n%s", smith.body)
	}

	box.set(func() { box.refuse = "" })
	mustRun(t, "send")
	box.expect("office")
	if stdout, stderr, status := runCommand(t, "send"); status != 0 || stderr != "" || !strings.Contains(stdout, "Nothing is due") {
		t.Errorf("exit status %d\n%s%s", status, stdout, stderr)
	}
	mustRun(t, "send", "--again", "jones")
	box.expect("jones")
	if got := fmt.Sprint(queryRows(t, "select state, count(*) from deliveries group by 1 order by 1")); got != "[[failed 1] [sent 4]]" {
		t.Errorf("deliveries: %s", got)
	}
}

func TestSendWhenTheServerFails(t *testing.T) {
	closedSite(t)
	noError(t, os.WriteFile("password", []byte("wrong\n"), 0o600))

	plain := newMailbox(t, "none")
	plain.configure("")
	sendFails(t, "does not support STARTTLS", "likewise 2 other messages")
	plain.expect()
	noError(t, plain.server.Close())
	sendFails(t, "cannot use the mail server 127.0.0.1")

	box := newMailbox(t, "tls")
	box.configure("security = 'tls'")
	sendFails(t, "certificate")
	box.configure("security = 'tls'\npassword_env = 'NOT_SET'\n" + withLogin)
	sendFails(t, "NOT_SET is not set")
	box.configure("security = 'tls'\npassword_file = 'password'\n" + withLogin)
	sendFails(t, "535")
	box.set(func() {
		if box.logins != 1 {
			t.Errorf("a wrong password was tried %d times", box.logins)
		}
	})

	// What failed is still owed once a later quarter is closed.
	rewrite(t, "password", "wrong", "open sesame")
	mustRun(t, "close", "2026Q2", "--force")
	mustRun(t, "send")
	box.expect("jones", "office", "smith", "jones", "office", "smith")
}

func TestSendSpeaksAsTheSiteSays(t *testing.T) {
	closedSite(t)
	box := newMailbox(t, "starttls")
	t.Setenv("COREHOURS_SMTP_PASSWORD", "open sesame")
	box.configure("auth = 'NTLM'\n" + withLogin)
	sendFails(t, "504")

	box.configure("auth = 'plain'\n" + withLogin)
	for address, needsUTF8 := range map[string]bool{"me@example.org": false, "jörg@example.org": true} {
		mustRun(t, "send", "--to", address, "smith")
		box.set(func() {
			if box.askedUTF8 != needsUTF8 {
				t.Errorf("for %s, SMTPUTF8 was asked for: %t", address, box.askedUTF8)
			}
		})
	}
}

func TestSendRepeatsNothingThatMayHaveGone(t *testing.T) {
	closedSite(t)
	box := newMailbox(t, "none")
	box.configure(unencrypted)

	// The server has the first message but hangs up, and corehours dies before it hears of the second.
	process := exec.CommandContext(t.Context(), "corehours", "send")
	box.set(func() {
		box.received = func(l letter) {
			switch l.to {
			case "jones@example.org":
				_ = l.conn.Conn().Close()
			case "office@example.org":
				_ = process.Process.Kill()
			}
		}
		noError(t, process.Start())
	})
	if process.Wait() == nil {
		t.Fatal("corehours was not killed")
	}
	box.expect("jones", "office")

	sendFails(t, "jones@example.org: unsure", "office@example.org: unsure", "`corehours send --quarter 2026Q1 smith` with --arrived or --resend")
	box.expect("smith")
	mustRun(t, "send", "--arrived", "jones")
	box.expect()
	mustRun(t, "send", "--resend")
	box.expect("office")
	mustRun(t, "send")
	box.expect()
}

func TestSendLeavesOutJobsThatAreTooMany(t *testing.T) {
	statementSite(t)
	jobs := []byte("JobID|User|Account|State|Submit|Start|End|NodeList|AllocTRES\n")
	for i := range 3000 {
		jobs = fmt.Appendf(jobs, "%d|ada|smith|COMPLETED|%d|%[2]d|%d|kp006|cpu=1,mem=1G,node=1\n", 10000+i, 1770000000+97*i, 1770000060+131*i)
	}
	noError(t, os.WriteFile("many.txt", jobs, 0o600))
	mustRun(t, "ingest", "many.txt")
	box := newMailbox(t, "none")
	box.configure(unencrypted + "max_size = '100K'")
	box.server.MaxMessageBytes = 100 << 10
	mustRun(t, "send", "--quarter", "2026Q1")
	for i, l := range box.expect("jones", "office", "smith") {
		noError(t, os.WriteFile("got.xlsx", l.workbook, 0o600))
		book := openBook(t, "got.xlsx")
		jobs, _ := book.GetSheetIndex("Jobs")
		for _, leftOut := range []bool{jobs < 0, strings.Contains(l.body, "too large to mail"), strings.Contains(book.text("Summary"), "too large to mail")} {
			if leftOut != (i > 0) {
				t.Errorf("to %s: sheets %q\n%s", l.to, book.GetSheetList(), l.body)
			}
		}
	}
}

func TestLowBalanceNotices(t *testing.T) {
	statementSite(t)
	box := newMailbox(t, "none")
	box.configure(unencrypted)
	id := 0
	// The quarter is that of testNow, and each job is on a whole node of 24 cores.
	use := func(node string, hours int) {
		id++
		noError(t, os.WriteFile("job.txt", fmt.Appendf(nil, "JobID|User|Account|State|Submit|Start|End|NodeList|AllocTRES\n"+
			"%d|jo|jones|COMPLETED|1799000000|1799000000|%d|%s|cpu=24,mem=1G,node=1\n", id, 1799000000+3600*hours, node), 0o600))
		mustRun(t, "ingest", "job.txt")
	}
	notice := func(subject string) {
		t.Helper()
		mustRun(t, "send")
		if subject == "" {
			box.expect()
		} else if got := box.expect("jones")[0].subject; !strings.Contains(got, subject) {
			t.Fatalf("subject %q, want %q", got, subject)
		}
	}
	grant := func(hours string) { mustRun(t, "grant", "jones", hours, "--reason", "top-up") }

	grant("2400")
	use("kp006", 79)
	notice("")
	use("kp006", 6)
	notice("15% of its general allocation left")
	use("kp006", 5)
	grant("200") // too little to lift it over the threshold
	notice("")
	use("kp006", 20)
	notice("has used up its general allocation")
	grant("2200")
	use("kp006", 70)
	notice("10% of its general allocation left")

	for range 8 {
		use("kp002", 250) // together, nearly all of the owner's allocation
	}
	notice("")
	box.configure(unencrypted + "low_balance_pools = ['owner']")
	notice("7% of its owner allocation left")
}
