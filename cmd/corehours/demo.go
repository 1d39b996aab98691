package main

import (
	"context"
	"fmt"
	"io"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"corehours/internal/app/demo"
	"corehours/internal/output"
	"corehours/internal/site"
	"corehours/internal/words"
)

func demoCommand(a *app) *cobra.Command {
	return &cobra.Command{
		Use:     "demo [DIR]",
		GroupID: groupStart,
		Short:   "Build an example site and run the whole pipeline on it",
		Long: `Writes an example site into DIR (default corehours-demo), schedules a quarter of seeded jobs on it,
loads the export that Slurm would give, and writes statements and invoices. It needs no Slurm and no network.
It overwrites no file that it did not write, and can be run again.`,
		Example: "  corehours demo\n  corehours demo /tmp/example",
		Args:    cobra.MaximumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			dir := "corehours-demo"
			if len(args) > 0 {
				dir = args[0]
			}
			return a.demo(cmd.Context(), dir)
		},
	}
}

func (a *app) demo(ctx context.Context, dir string) error {
	example, err := demo.Write(ctx, dir)
	if err != nil {
		return err
	}
	fmt.Fprintf(a.stdout, "An example site is in %s: %s of %s, as the scheduler ran them.\n\n", output.Text(dir), words.Count(example.Jobs, "job"), demo.Quarter)
	in := func(name string) string { return filepath.Join(dir, name) }
	// The stages are the commands that a site would run.
	for _, stage := range []struct {
		stdout io.Writer
		args   []string
	}{
		{io.Discard, []string{"ingest", "--", in(demo.JobsFile), in(demo.OutagesFile)}},
		{io.Discard, []string{"report", "--quarter", demo.Quarter, "--out=" + in("statements")}},
		{io.Discard, []string{"invoice", "--month", demo.FirstMonth, "--out=" + in("invoices")}},
		{a.stdout, []string{"balance", "--quarter", demo.Quarter}},
	} {
		inner := &app{stdin: a.stdin, stdout: stage.stdout, stderr: a.stderr, now: a.now}
		if inner.run(ctx, append([]string{"--site=" + in(site.FileName)}, stage.args...)) != 0 {
			return fmt.Errorf("the demo stopped at `corehours %s`", strings.Join(stage.args, " "))
		}
	}
	_, err = fmt.Fprintf(a.stdout, demoNext, output.Text(in("statements")), output.Text(in("invoices")), output.Text(dir), example.MemoryJob)
	return err
}

const demoNext = `
genomics is overdrawn, which is no error: it pairs jobs that take a node's memory with jobs that take its cores,
and each pays for the larger fraction.

Each group's workbook is in %s, and January's invoices are in %s.
Next, in %s, try:

  corehours explain %s
  corehours sql "select user_name, round(sum(core_hours)) as used from charges group by all order by used desc limit 5"
  corehours quote -- -A genomics -p genomics -c1 --mem=96G -t 60
  corehours replay --at "2026-02-10 09:00"
  corehours replay --policy fcfs --out what-if.xlsx
`
