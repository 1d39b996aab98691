package ledger

import (
	"context"
	"crypto/sha256"
	"embed"
	"errors"
	"fmt"
	"io/fs"
	"regexp"
	"strings"

	"corehours/ledger/internal/duck"
)

// embedded holds the statements, the views and the migrations: sql/schema/N takes a ledger from version N-1 to N.
// A released migration is never edited. Views hold no data, so they are simply made again when their text changes.
//
//go:embed sql
var embedded embed.FS

var sqlFiles fs.FS = embedded // tests put in a further migration

// script returns the files that match a pattern, in order of name.
func script(pattern string) string {
	names, err := fs.Glob(sqlFiles, "sql/"+pattern+".sql")
	var all strings.Builder
	for _, name := range names {
		text, errRead := fs.ReadFile(sqlFiles, name)
		err = errors.Join(err, errRead)
		all.Write(text)
	}
	if err != nil || all.Len() == 0 {
		panic(fmt.Sprintf("no embedded SQL for %s: %v", pattern, err))
	}
	return all.String()
}

func schemaVersion() int {
	steps, _ := fs.ReadDir(sqlFiles, "sql/schema")
	return len(steps)
}

// about is what a database says of itself.
type about struct {
	version   int
	simulated bool
	views     string // a digest of their text
}

func (b *Books) about(ctx context.Context) (a about, err error) {
	err = b.db.QueryRowContext(ctx, "select version, simulated, views from books.about").Scan(&a.version, &a.simulated, &a.views)
	if err != nil {
		return a, fmt.Errorf("this is not a corehours ledger: %w", err)
	}
	if a.version > schemaVersion() {
		return a, fmt.Errorf("it was written by a newer corehours (format %d; this one reads up to %d) and is left untouched; upgrade corehours",
			a.version, schemaVersion())
	}
	return a, nil
}

func viewsDigest() string { return fmt.Sprintf("%x", sha256.Sum256([]byte(script("views/*")))) }

// prepare brings the schema and the views up to date, in one transaction.
func (l *Ledger) prepare(ctx context.Context) error {
	found, err := l.about(ctx)
	switch {
	case err != nil:
		return err
	case found.simulated && !l.opts.Simulated:
		return errors.New("this ledger holds a simulation, which only simulate and replay write")
	case !found.simulated && l.opts.Simulated:
		return errors.New("this is a real ledger, which refuses simulated events; give the simulation a folder of its own")
	case found.current():
		return nil
	}
	if err := l.migrate(ctx, found); err != nil {
		return err
	}
	if err := l.opts.markUnpublished(); err != nil {
		return err
	}
	return l.db.Exec(ctx, "commit")
}

func (a about) current() bool { return a.version == schemaVersion() && a.views == viewsDigest() }

// migrate begins a transaction that brings the schema and the views up to date.
func (b *Books) migrate(ctx context.Context, found about) error {
	statements := "begin;\n"
	for version := found.version + 1; version <= schemaVersion(); version++ {
		statements += script(fmt.Sprintf("schema/%d/*", version))
	}
	err := b.db.Exec(ctx, statements+script("views/*")+"update books.about set version = ?, views = ?", schemaVersion(), viewsDigest())
	if err == nil {
		err = b.comment(ctx)
	}
	if err != nil {
		return fmt.Errorf("cannot bring the ledger from format %d to %d: %w", found.version, schemaVersion(), err)
	}
	return nil
}

// A view's file describes it in lines such as "-- jobs: ..." and "-- jobs.cpus: ...". "-- *.cluster: ..." serves every view.
var description = regexp.MustCompile(`(?m)^-- ((?:\w+|\*)(?:\.\w+)?): (.+)$`)

// comment stores the descriptions in the database, where any SQL client finds them.
func (b *Books) comment(ctx context.Context) error {
	texts := map[string]string{}
	for _, m := range description.FindAllStringSubmatch(script("views/*"), -1) {
		texts[m[1]] = duck.Quote(m[2])
	}
	columns, err := b.columns(ctx)
	if err != nil {
		return err
	}
	var statements strings.Builder
	for i, c := range columns {
		if text, ok := texts[c.View]; ok && (i == 0 || columns[i-1].View != c.View) {
			fmt.Fprintf(&statements, "comment on view %q is %s;\n", c.View, text)
		}
		for _, name := range []string{c.View + "." + c.Name, "*." + c.Name} {
			if text, ok := texts[name]; ok {
				fmt.Fprintf(&statements, "comment on column %q.%q is %s;\n", c.View, c.Name, text)
				break
			}
		}
	}
	return b.db.Exec(ctx, statements.String())
}

// column is one column of a view.
type column struct {
	View, ViewComment   string
	Name, Type, Comment string
}

// columns lists the views and their columns.
func (b *Books) columns(ctx context.Context) ([]column, error) {
	return duck.All(ctx, b.db, func(c *column) []any { return []any{&c.View, &c.ViewComment, &c.Name, &c.Type, &c.Comment} }, script("columns"))
}
