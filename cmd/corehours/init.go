package main

import (
	"cmp"
	"fmt"
	"os"
	"time"

	"github.com/spf13/cobra"

	"corehours/ingest"
	"corehours/ingest/slurmconf"
	"corehours/internal/app/propose"
	"corehours/internal/output"
	"corehours/internal/words"
)

func initCommand(a *app) *cobra.Command {
	cmd := &cobra.Command{
		Use:     "init [FILE...]",
		GroupID: groupStart,
		Short:   "Write a commented site file from slurm.conf and the accounts",
		Long: `Writes a site file to edit. Each account in the files (sacct exports, or sacctmgr's associations) becomes
a group, and a partition that only a few accounts may use proposes them as the owners of its nodes.`,
		Example: "  corehours init --slurm-conf /etc/slurm/slurm.conf jobs.txt\n  corehours init --cluster kp --timezone America/Denver",
	}
	var draft propose.Site
	conf := cmd.Flags().String("slurm-conf", "", "the cluster's slurm.conf `FILE` (default: ./slurm.conf, $SLURM_CONF or /etc/slurm/slurm.conf)")
	cmd.Flags().StringVar(&draft.Cluster, "cluster", "", "the cluster's `NAME` (default: as the files give it)")
	cmd.Flags().StringVar(&draft.Timezone, "timezone", "", "the site's time `ZONE` (default: this machine's)")
	columns := addColumnsFlag(cmd)
	force := cmd.Flags().Bool("force", false, "replace an existing site file, and keep a copy of it")
	cmd.RunE = func(_ *cobra.Command, files []string) error {
		if _, err := os.Stat(a.sitePath); err == nil && !*force {
			return fmt.Errorf("%s exists already; edit it, or replace it with --force", a.sitePath)
		}
		if draft.Timezone == "" {
			var err error
			if draft.Timezone, err = propose.LocalZone("/"); err != nil {
				return usageError(err)
			}
		}
		zone, err := time.LoadLocation(draft.Timezone)
		if err != nil {
			return usageError(fmt.Errorf("%q is not a known time zone; give one such as --timezone Europe/Berlin", draft.Timezone))
		}
		for _, name := range files {
			format, err := a.readAccounts(name, ingest.Options{Columns: columns(), Zone: zone}, &draft)
			if err != nil {
				return err
			} else if format == "slurm.conf" && name != "-" {
				*conf = cmp.Or(*conf, name)
			}
		}
		if *conf = cmp.Or(*conf, propose.UsualSlurmConf()); *conf != "" {
			if draft.Conf, err = slurmconf.Load(*conf); err != nil {
				return err
			}
			draft.ConfPath = propose.Beside(a.sitePath, *conf)
		} else {
			a.warn("no slurm.conf was found, so no owners are proposed; name one with --slurm-conf FILE, or load `scontrol show nodes` later")
		}
		return a.writeSite(&draft)
	}
	return cmd
}

func (a *app) readAccounts(name string, opts ingest.Options, draft *propose.Site) (format string, err error) {
	r := a.stdin
	if name != "-" {
		f, err := os.Open(name)
		if err != nil {
			return "", err
		}
		defer f.Close()
		r = f
	}
	summary, err := ingest.Read(name, r, opts, draft.See)
	return summary.Format, err
}

func (a *app) writeSite(draft *propose.Site) error {
	s, kept, err := draft.Write(a.sitePath)
	if err != nil {
		return err
	}
	if kept != "" {
		fmt.Fprintf(a.stdout, "Kept the old site file as %s.\n", kept)
	}
	owners := 0
	for _, g := range s.Policy.Groups {
		owners += min(1, len(g.Owns))
	}
	fmt.Fprintf(a.stdout, "Wrote %s: cluster %s, time zone %s, %s, %s proposed.\n", a.sitePath, output.Text(s.Clusters[0].Name),
		draft.Timezone, words.Count(len(s.Policy.Groups), "group"), words.Count(owners, "owner"))
	_, err = fmt.Fprintln(a.stdout, "Check the time zone and the owners in it. Then load an export with `corehours ingest FILE`, or collect with `corehours nightly`.")
	return err
}
