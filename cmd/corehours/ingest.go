package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"
	"unicode"

	"github.com/spf13/cobra"

	"corehours/internal/app/books"
	"corehours/internal/calendar"
	"corehours/internal/output"
	"corehours/internal/site"
	"corehours/internal/words"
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
	flags := addWriteFlags(cmd)
	cmd.Args = func(_ *cobra.Command, files []string) error {
		if len(files) == 0 && !output.IsPiped(a.stdin) {
			return errors.New("name the files to load, or - for standard input")
		}
		return nil
	}
	cmd.RunE = func(cmd *cobra.Command, files []string) error {
		s, err := a.site()
		if err != nil {
			return err
		}
		in.Columns = columns()
		if in.Cluster != "" {
			if _, err := s.Cluster(in.Cluster); err != nil {
				return usageError(err)
			}
		}
		if *asOf != "" {
			if in.AsOf, err = site.ParseTime(*asOf, s.Policy.Calendar); err != nil {
				return usageError(fmt.Errorf("--as-of: %w", err))
			}
		}
		if len(files) == 0 {
			files = []string{"-"}
		}
		return a.ingest(cmd, s, flags, in, files)
	}
	return cmd
}

func addColumnsFlag(cmd *cobra.Command) func() []string {
	list := cmd.Flags().String("columns", "", "the `LIST` given to sacct -o, for an export without a header")
	return func() []string {
		return strings.FieldsFunc(*list, func(r rune) bool { return r == ',' || r == '|' || unicode.IsSpace(r) })
	}
}

func (a *app) ingest(cmd *cobra.Command, s *site.Site, flags *writeFlags, in books.Input, files []string) error {
	var loaded []books.Loaded
	flags.inventoryDate = siteInventoryDate(s, in, files)
	outcome, err := a.update(cmd, s, flags, func(session *books.Session) error {
		for _, in.Name = range files {
			if err := a.loadFile(cmd.Context(), session, in); err != nil {
				return err
			}
		}
		if loaded = session.Loaded; in.AsOf != 0 {
			return session.CheckInventories(cmd.Context())
		}
		return nil
	})
	if err != nil {
		return err
	}
	var setAside int64
	for _, l := range loaded {
		fmt.Fprintln(a.stdout, l)
		setAside += l.SetAside
	}
	if outcome.Cleared > 0 {
		fmt.Fprintf(a.stdout, "Good records cleared %s that had been set aside.\n", words.Count(outcome.Cleared, "row"))
	}
	if setAside > 0 {
		return statusError{exitSetAside, fmt.Errorf("%s set aside, and the others loaded; `corehours rejects` lists them, unless they were dismissed before", words.Count(setAside, "row"))}
	}
	return nil
}

// siteInventoryDate applies --as-of to the site's own slurm.conf only when that is one of the files named.
func siteInventoryDate(s *site.Site, in books.Input, files []string) calendar.Time {
	for _, c := range s.Clusters {
		conf, _ := os.Stat(c.SlurmConf)
		for _, name := range files {
			if info, _ := os.Stat(name); os.SameFile(conf, info) {
				return in.AsOf
			}
		}
	}
	return 0
}

func (a *app) loadFile(ctx context.Context, session *books.Session, in books.Input) error {
	r, size := a.stdin, int64(-1)
	if in.Name == "-" {
		in.Name = "standard input"
	} else {
		f, err := os.Open(in.Name)
		if err != nil {
			return err
		}
		defer f.Close()
		info, err := f.Stat()
		if err != nil {
			return err
		} else if info.IsDir() {
			return fmt.Errorf("%s is a folder; name the files in it, as in %[1]s/*", in.Name)
		} else if r = f; info.Mode().IsRegular() {
			size, in.Taken = info.Size(), calendar.At(info.ModTime())
		}
	}
	progress := output.Progress(a.stderr, in.Name, size, true)
	defer progress.Close()
	_, err := session.Read(ctx, in, io.TeeReader(r, progress))
	return err
}
