// Package slurm calls a cluster's sacct, sacctmgr, scontrol and sreport: without a shell, under a time-out,
// and with the flags that lose nothing.
package slurm

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"regexp"
	"slices"
	"strings"
	"time"

	"corehours/internal/site"
)

// Exec runs a command line with some variables added to its environment.
type Exec func(ctx context.Context, words, env []string, stdout, stderr io.Writer) error

// Client asks one cluster.
type Client struct {
	Cluster site.Cluster
	Timeout time.Duration
	Exec    Exec // nil for the system's
}

func (c Client) name() string { return strings.ToLower(cmp.Or(c.Cluster.SlurmName, c.Cluster.Name)) }

func system(ctx context.Context, words, env []string, stdout, stderr io.Writer) error {
	cmd := exec.CommandContext(ctx, words[0], words[1:]...)
	cmd.Env, cmd.Stdout, cmd.Stderr = append(os.Environ(), env...), stdout, stderr
	// A prefix's own children may hold the pipes open after it has gone, as ssh's shared connections do.
	cmd.WaitDelay = 3 * time.Second
	if err := cmd.Run(); !errors.Is(err, exec.ErrWaitDelay) {
		return err
	}
	return nil
}

// A prefix such as ssh hands the words to a shell, so none may hold what a shell would act on.
var plainName = regexp.MustCompile(`^\w[\w.+-]*$`)

// Ask writes Slurm's answer to a query. After an error, what was written is not to be trusted.
func (c Client) Ask(ctx context.Context, q Query, to io.Writer) error {
	if !plainName.MatchString(c.name()) {
		return fmt.Errorf("%q cannot be a cluster's name in Slurm; give its ClusterName as slurm_name, or give it an inbox", c.name())
	}
	words, env := q.words(c.name()), []string{"SLURM_TIME_FORMAT=%s", "TZ=" + q.zone.String()}
	command := words[0]
	if prefix := c.Cluster.CommandPrefix; len(prefix) > 0 {
		command += " (through " + prefix[0] + ")"
		words = slices.Concat(prefix, []string{"env"}, env, words)
	}
	run := c.Exec
	if run == nil {
		run = system
	}
	limited, cancel := context.WithTimeout(ctx, c.Timeout)
	defer cancel()
	out, said := &lastByte{to: to}, &opening{}
	err := run(limited, words, env, out, said)
	switch {
	case ctx.Err() != nil:
		return context.Cause(ctx)
	case out.err != nil:
		return fmt.Errorf("cannot store the output of %s: %w", command, out.err)
	case err != nil && limited.Err() != nil:
		return fmt.Errorf("%s did not finish in %s; if Slurm is only slow, raise timeout or lower window_days under [nightly]", command, c.Timeout)
	case errors.Is(err, exec.ErrNotFound):
		return fmt.Errorf("%s is not in PATH (%s); set PATH for this job, as cron's is short, or give the cluster a command_prefix or an inbox", words[0], os.Getenv("PATH"))
	case err != nil:
		return fmt.Errorf("%s failed (%w): %s", command, err, said.cause())
	case said.failed():
		return fmt.Errorf("%s reported an error, so its output may lack records: %s", command, said.cause())
	case out.last != '\n':
		return fmt.Errorf("the output of %s is empty or cut short: %s", command, said.cause())
	}
	return nil
}

// Text returns a short answer whole.
func (c Client) Text(ctx context.Context, q Query) (string, error) {
	var text strings.Builder
	err := c.Ask(ctx, q, &text)
	return text.String(), err
}

// Check fails where sacct would exit with 0 and leave jobs out: for a cluster that slurmdbd does not know,
// and for a user from whom it hides other people's jobs. Where it hides only their accounts, the error is ErrHiddenTree.
func (c Client) Check(ctx context.Context) error {
	known, err := c.Text(ctx, clusters)
	if err != nil {
		return err
	}
	if names := strings.Fields(known)[min(1, len(strings.Fields(known))):]; !slices.Contains(names, c.name()) {
		return fmt.Errorf("slurmdbd knows no cluster of this name, only [%s]; give the right one as its slurm_name in the site file", strings.Join(names, ", "))
	}
	config, err := c.Text(ctx, configuration)
	if err != nil || !privateJobs.MatchString(config) && !privateUsers.MatchString(config) {
		return err
	}
	user, err := c.Text(ctx, whoAmI)
	if user = strings.TrimSpace(user); err != nil || user == "root" || !plainName.MatchString(user) ||
		regexp.MustCompile(`(?m)^SlurmUser\w* *= `+regexp.QuoteMeta(user)+`\(`).MatchString(config) {
		return err
	}
	level, err := c.Text(ctx, adminLevel(user))
	if err != nil || strings.Contains(level, "\nOperator") || strings.Contains(level, "\nAdministrator") {
		return err
	}
	cure := fmt.Sprintf("from %s; allow it with `sacctmgr modify user %[1]s set AdminLevel=Operator`", user)
	if privateJobs.MatchString(config) {
		return errors.New("PrivateData hides other users' jobs " + cure)
	}
	return fmt.Errorf("%w %s", ErrHiddenTree, cure)
}

// ErrHiddenTree says that jobs can be collected, but not which account lies under which.
var ErrHiddenTree = errors.New("PrivateData hides the account tree")

// The second PrivateData is slurmdbd's own, which governs sacct.
var (
	privateJobs  = regexp.MustCompile(`(?is)SlurmDBD configuration.*\nPrivateData *= [\w,]*jobs`)
	privateUsers = regexp.MustCompile(`(?is)SlurmDBD configuration.*\nPrivateData *= [\w,]*users`)
)

// lastByte passes output on, and remembers how it ends.
type lastByte struct {
	to   io.Writer
	last byte
	err  error
}

func (w *lastByte) Write(p []byte) (n int, err error) {
	if len(p) > 0 {
		w.last = p[len(p)-1]
	}
	n, w.err = w.to.Write(p)
	return n, w.err
}

// opening keeps the start of what a command says on standard error.
type opening struct{ text bytes.Buffer }

func (o *opening) Write(p []byte) (int, error) {
	const most = 64 << 10
	o.text.Write(p[:min(len(p), most-o.text.Len())])
	return len(p), nil
}

var (
	slurmError = regexp.MustCompile(`^(sacct|sacctmgr|scontrol|sreport): (error|fatal)|^slurm_\w+ error`)
	// Slurm also says "error" of old lines in slurm.conf, at every call.
	harmless = regexp.MustCompile(`(?i)obsolete|deprecated|defunct|ignoring|is ignored`)
)

func (o *opening) lines() []string {
	var lines []string
	for line := range strings.Lines(o.text.String()) {
		if line = strings.TrimSpace(line); line != "" && !harmless.MatchString(line) {
			lines = append(lines, line)
		}
	}
	return lines
}

func (o *opening) failed() bool { return slices.ContainsFunc(o.lines(), slurmError.MatchString) }

// cause gives the last lines, since a login's banner comes first.
func (o *opening) cause() string {
	lines := o.lines()
	if len(lines) == 0 {
		return "it gave no cause"
	}
	cause := fmt.Sprintf("%.600s", strings.Join(lines[max(0, len(lines)-3):], "; "))
	if strings.Contains(cause, "PersistInit") || strings.Contains(cause, "talking to the database") {
		cause += "; is slurmdbd running?"
	}
	if strings.Contains(cause, "Too wide of a date range") {
		cause += "; set window_days under [nightly] to no more than slurmdbd's MaxQueryTimeRange, or make this user a Slurm operator"
	}
	return cause
}
