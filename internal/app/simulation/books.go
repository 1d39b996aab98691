// Package simulation is what simulate and replay share: books of their own for simulated history, and the printing of results.
package simulation

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/pelletier/go-toml/v2"

	"corehours/ingest/inventory"
	"corehours/internal/app/books"
	"corehours/internal/event"
	"corehours/internal/site"
	"corehours/internal/wholefile"
	"corehours/ledger"
	"corehours/ledger/store"
	"corehours/scheduler"
)

// Books is a folder for one simulation, in which sql, balance, explain and report work as in a real site's.
type Books struct {
	Dir       string
	Site      *site.Site // whose charging applies; nil for the default, with each account its own group
	SlurmConf string     // empty for a flat pool
	Change    ledger.Change
	Warn      func(string)
}

const mark = "# The site file of a simulation. The next simulation into this folder replaces it, and the books beside it.\n"

// Write replaces the books with the cluster's nodes and accounts, and the events that run gives.
func (b Books) Write(ctx context.Context, s scheduler.Simulation, run func(event.Sink) error) error {
	text, err := b.siteText(s.Cluster.Name)
	if err != nil {
		return err
	}
	if err := checkSimulated(ctx, b.Dir); err != nil {
		return err
	}
	if err := wholefile.MakeFolder(b.Dir); err != nil {
		return err
	}
	// The earlier simulation stays until the new one is whole.
	draft, remove, err := wholefile.Scratch(b.Dir)
	if err != nil {
		return err
	}
	defer remove()
	w := books.Writer{Simulated: true, Warn: b.Warn}
	if w.Site, err = site.Parse(filepath.Join(b.Dir, site.FileName), text); err != nil {
		return err
	}
	w.Site.Dir = draft
	_, err = w.Update(ctx, b.Change, func(session *books.Session) error {
		in := books.Input{Name: "simulation", Cluster: s.Cluster.Name}
		if _, err := session.Emit(ctx, in, "inventory", func(to event.Sink) error {
			return errors.Join(emitAll(to, inventory.Nodes(s.Cluster)), emitAll(to, s.Associations))
		}); err != nil {
			return err
		}
		_, err := session.Emit(ctx, in, "simulation", run)
		return err
	})
	if err != nil {
		return err
	}
	if err := wholefile.WriteBytes(w.Site.Path, wholefile.Private(w.Site.Path), text); err != nil {
		return err
	}
	w.Site.Dir = b.Dir
	return ledger.ReplaceSimulation(ctx, w.Options(), draft)
}

func emitAll[E event.Event](to event.Sink, events []E) error {
	for _, e := range events {
		if err := to(e); err != nil {
			return err
		}
	}
	return nil
}

// checkSimulated accepts a folder without a site, or one whose site file and ledger both say that it is a simulation.
func checkSimulated(ctx context.Context, dir string) error {
	refusal := fmt.Errorf("%s belongs to a real site, whose ledger refuses simulated events; give the simulation a folder of its own", dir)
	text, err := os.ReadFile(filepath.Join(dir, site.FileName))
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	marked := bytes.HasPrefix(text, []byte(mark))
	if err == nil && !marked {
		return refusal
	}
	for _, path := range []string{store.Files(dir).Ledger, store.Files(dir).Snapshot} {
		if !store.Exists(path) {
			continue
		}
		if !marked {
			return refusal
		}
		earlier, _, err := store.OpenCopy(ctx, path, "")
		if err != nil {
			return err
		}
		if err := earlier.Close(); err != nil || !earlier.Simulated {
			return cmp.Or(err, refusal)
		}
	}
	return nil
}

// siteText keeps the site's charging and leaves out how it collects and mails, so that no simulated statement is ever sent.
func (b Books) siteText(simulated string) (_ []byte, err error) {
	type clusterKeys struct {
		Name      string `toml:"name"`
		SlurmConf string `toml:"slurm_conf,omitempty"`
	}
	keys, clusters := map[string]any{"timezone": "UTC"}, []clusterKeys{{Name: simulated}}
	if b.SlurmConf != "" {
		if clusters[0].SlurmConf, err = filepath.Abs(b.SlurmConf); err != nil {
			return nil, err
		}
	}
	if b.Site != nil {
		if err := toml.Unmarshal([]byte(b.Site.Text), &keys); err != nil {
			return nil, err
		}
		for _, c := range b.Site.Clusters {
			if c.Name != simulated {
				clusters = append(clusters, clusterKeys{Name: c.Name})
			}
		}
	}
	delete(keys, "mail")
	delete(keys, "nightly")
	keys["cluster"] = clusters
	text, err := toml.Marshal(keys)
	return append([]byte(mark), text...), err
}
