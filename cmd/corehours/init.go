package main

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"corehours/ingest"
	"corehours/ingest/slurmconf"
	"corehours/internal/app/propose"
	"corehours/internal/output"
	"corehours/internal/site"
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
	force := cmd.Flags().Bool("force", false, "replace an existing site file")
	cmd.RunE = func(_ *cobra.Command, files []string) error {
		if _, err := os.Stat(a.sitePath); err == nil && !*force {
			return fmt.Errorf("%s exists already; edit it, or replace it with --force", a.sitePath)
		}
		draft.Timezone = cmp.Or(draft.Timezone, localZone())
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
		if *conf = cmp.Or(*conf, usualSlurmConf()); *conf != "" {
			if draft.Conf, err = slurmconf.Load(*conf); err != nil {
				return err
			}
			draft.ConfPath = a.besideSite(*conf)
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
	text, err := draft.Text()
	if err != nil {
		return err
	}
	s, err := site.Parse(a.sitePath, []byte(text))
	if err != nil {
		return errors.Join(errors.New("these files do not make a valid site file; run init without them, and add the groups by hand"), err)
	}
	if err := errors.Join(os.MkdirAll(s.Dir, 0o750), os.WriteFile(a.sitePath, []byte(text), 0o640)); err != nil {
		return err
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

// besideSite writes a path as the site file must, relative to itself unless it is absolute.
func (a *app) besideSite(path string) string {
	dir, errDir := filepath.Abs(filepath.Dir(a.sitePath))
	absolute, errPath := filepath.Abs(path)
	if relative, err := filepath.Rel(dir, absolute); errors.Join(errDir, errPath, err) == nil && !filepath.IsAbs(path) {
		return relative
	}
	return path
}

func usualSlurmConf() string {
	for _, path := range []string{"slurm.conf", os.Getenv("SLURM_CONF"), "/etc/slurm/slurm.conf"} {
		if _, err := os.Stat(path); err == nil {
			return path
		}
	}
	return ""
}

// localZone names the machine's zone, which the standard library only calls Local.
func localZone() string {
	link, _ := os.Readlink("/etc/localtime")
	_, name, _ := strings.Cut(link, "zoneinfo/")
	return cmp.Or(strings.TrimPrefix(os.Getenv("TZ"), ":"), strings.TrimPrefix(name, "Etc/"), "UTC")
}
