package main

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"unicode"

	"github.com/spf13/cobra"

	"corehours/internal/app/books"
	"corehours/internal/app/clerk"
	"corehours/internal/output"
	"corehours/internal/site"
)

func ingestCommand(a *app) *cobra.Command {
	cmd := &cobra.Command{
		Use:     "ingest FILE...",
		GroupID: groupStart,
		Short:   "Load exports from Slurm, price them and publish the books",
		Long: `Loads sacct exports, slurm.conf, and the output of scontrol and sacctmgr. A file is known by its
content, plain or compressed; - is standard input. All files load together or not at all, and
loading one again changes nothing.`,
		Example: `  SLURM_TIME_FORMAT=%s sacct -aPD --noconvert -S 2026-01-01 -E now -o ALL > jobs.txt
  corehours ingest jobs.txt
  corehours ingest --as-of 2026-03-01 slurm.conf
  scontrol show nodes | corehours ingest --cluster kp -`,
	}
	var in books.Input
	cmd.Flags().StringVar(&in.Cluster, "cluster", "", "the cluster that the files are from, by its `NAME` in the site file")
	columns := addColumnsFlag(cmd)
	asOf := cmd.Flags().String("as-of", "", "the `DATE` from which an inventory holds (default: a node's first for all time, a change from now)")
	cmd.Args = func(_ *cobra.Command, files []string) error {
		if len(files) == 0 && !output.IsPiped(a.stdin) {
			return errors.New("name the files to load, or - for standard input")
		}
		return nil
	}
	return a.writing(cmd, func(ctx context.Context, c clerk.Clerk, files []string) (err error) {
		in.Columns = columns()
		if in.Cluster != "" {
			if _, err := c.Site.Cluster(in.Cluster); err != nil {
				return usageError(err)
			}
		}
		if *asOf != "" {
			if in.AsOf, err = site.ParseTime(*asOf, c.Site.Policy.Calendar); err != nil {
				return usageError(fmt.Errorf("--as-of: %w", err))
			}
		}
		if len(files) == 0 {
			files = []string{"-"}
		}
		return c.Ingest(ctx, in, files, a.stdin)
	})
}

func addColumnsFlag(cmd *cobra.Command) func() []string {
	list := cmd.Flags().String("columns", "", "the `LIST` given to sacct -o, for an export without a header")
	return func() []string {
		return strings.FieldsFunc(*list, func(r rune) bool { return r == ',' || r == '|' || unicode.IsSpace(r) })
	}
}
