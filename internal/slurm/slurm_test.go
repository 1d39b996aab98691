package slurm

import (
	"context"
	"io"
	"strings"
	"testing"
	"time"

	"corehours/internal/site"
)

// through returns a client whose commands are the arguments of a shell script.
func through(script string) Client {
	how := site.Collection{CommandPrefix: []string{"sh", "-c", script, "sh"}}
	return Client{Cluster: site.Cluster{Name: "KP", Collection: how}, Timeout: time.Minute}
}

func TestAPrefixCarriesTheEnvironment(t *testing.T) {
	got, err := through(`echo "$@"`).Text(t.Context(), Nodes)
	if want := "env SLURM_TIME_FORMAT=%s TZ=UTC scontrol --all --oneliner --clusters=kp show nodes\n"; err != nil || got != want {
		t.Errorf("got %q, %v", got, err)
	}
}

func TestOnlyAWholeAnswerCounts(t *testing.T) {
	for script, want := range map[string]string{
		`echo rows; echo "Welcome to login1" >&2`:                     "",
		`echo rows; echo "sacct: error: Ignoring obsolete Foo=1" >&2`: "",
		`echo rows; echo "sacct: error: slurmdbd: Too many" >&2`:      "may lack records: sacct: error: slurmdbd: Too many",
		`echo "Permission denied" >&2; exit 255`:                      "scontrol (through sh) failed (exit status 255): Permission denied",
		`printf 'rows\nhalf a ro'`:                                    "cut short",
		`true`:                                                        "empty",
	} {
		if err := through(script).Ask(t.Context(), Nodes, io.Discard); (err == nil) != (want == "") || err != nil && !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", script, err, want)
		}
	}
	hung := through("exec sleep 60")
	hung.Timeout = 50 * time.Millisecond
	if err := hung.Ask(t.Context(), Nodes, io.Discard); err == nil || !strings.Contains(err.Error(), "did not finish in 50ms") {
		t.Errorf("a command that hangs: %v", err)
	}
	odd := through("echo rows")
	odd.Cluster.Name = "two words"
	if err := odd.Ask(t.Context(), Nodes, io.Discard); err == nil {
		t.Error("a name that a remote shell would split was passed on")
	}
}

func TestCheckFindsWhatWouldHideJobs(t *testing.T) {
	const private = "PrivateData = none\nSlurmUserId = slurm(64)\nSlurmDBD configuration:\nPrivateData = accounts,jobs\nSlurmUser = slurm(64)\n"
	for _, c := range []struct{ clusters, config, user, level, want string }{
		{"other", "\n", "", "", "only [other]"},
		{"kp", "PrivateData = jobs\nSlurmDBD configuration:\nPrivateData = none\n", "alice", "None", ""},
		{"kp", private, "alice", "None", "hides other users' jobs from alice"},
		{"kp", private, "alice", "Operator", ""},
		{"kp", private, "slurm", "None", ""},
	} {
		client := Client{Cluster: site.Cluster{Name: "KP"}, Timeout: time.Minute}
		client.Exec = func(_ context.Context, words, _ []string, stdout, _ io.Writer) error {
			_, err := io.WriteString(stdout, map[string]string{
				"format=Cluster": "Cluster\n" + c.clusters + "\n", "config": c.config, "-un": c.user + "\n", "name=" + c.user: "Admin\n" + c.level + "\n",
			}[words[len(words)-1]])
			return err
		}
		if err := client.Check(t.Context()); (err == nil) != (c.want == "") || err != nil && !strings.Contains(err.Error(), c.want) {
			t.Errorf("%+v: got %v", c, err)
		}
	}
}
