package store

import (
	"context"
	"crypto/sha256"
	"embed"
	"fmt"
	"io/fs"
	"regexp"
	"strings"

	"corehours/ledger/store/duck"
)

// embedded holds the views and the migrations: sql/schema/N takes a ledger from version N-1 to N.
// A released migration is never edited. Views hold no data, so they are simply made again when their text changes.
//
//go:embed sql
var embedded embed.FS

// Scripts is the embedded SQL. Tests put in a further migration.
var Scripts fs.FS = embedded

func script(pattern string) string { return duck.Script(Scripts, pattern) }

// Format is the version of the schema that this program writes.
func Format() int {
	steps, _ := fs.ReadDir(Scripts, "sql/schema")
	return len(steps)
}

// About is what a database says of itself.
type About struct {
	Format    int
	Simulated bool
	views     string // a digest of their text
}

func (b *DB) About(ctx context.Context) (a About, err error) {
	err = b.Conn.QueryRowContext(ctx, "select version, simulated, views from books.about").Scan(&a.Format, &a.Simulated, &a.views)
	if err != nil {
		return a, fmt.Errorf("this is not a corehours ledger: %w", err)
	}
	if a.Format > Format() {
		return a, fmt.Errorf("it was written by a newer corehours (format %d; this one reads up to %d) and is left untouched; upgrade corehours",
			a.Format, Format())
	}
	return a, nil
}

func viewsDigest() string { return fmt.Sprintf("%x", sha256.Sum256([]byte(script("views/*")))) }

func (a About) Current() bool { return a.Format == Format() && a.views == viewsDigest() }

// Migrate begins a transaction that brings the schema and the views up to date.
func (b *DB) Migrate(ctx context.Context, found About) error {
	statements := "begin;\n"
	for version := found.Format + 1; version <= Format(); version++ {
		statements += script(fmt.Sprintf("schema/%d/*", version))
	}
	err := b.Conn.Exec(ctx, statements+script("views/*")+"update books.about set version = ?, views = ?", Format(), viewsDigest())
	if err == nil {
		err = b.comment(ctx)
	}
	if err == nil {
		err = b.ExpandHostLists(ctx, 0)
	}
	if err != nil {
		return fmt.Errorf("cannot bring the ledger from format %d to %d: %w", found.Format, Format(), err)
	}
	return nil
}

// A view's file describes it in lines such as "-- jobs: ..." and "-- jobs.cpus: ...". "-- *.cluster: ..." serves every view.
var description = regexp.MustCompile(`(?m)^-- ((?:\w+|\*)(?:\.\w+)?): (.+)$`)

// comment stores the descriptions in the database, where any SQL client finds them.
func (b *DB) comment(ctx context.Context) error {
	texts := map[string]string{}
	for _, m := range description.FindAllStringSubmatch(script("views/*"), -1) {
		texts[m[1]] = duck.Quote(m[2])
	}
	columns, err := b.Columns(ctx)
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
	return b.Conn.Exec(ctx, statements.String())
}

// Column is one column of a view.
type Column struct {
	View, ViewComment   string
	Name, Type, Comment string
}

// Columns lists the views and their columns.
func (b *DB) Columns(ctx context.Context) ([]Column, error) {
	return duck.All(ctx, b.Conn, func(c *Column) []any { return []any{&c.View, &c.ViewComment, &c.Name, &c.Type, &c.Comment} }, script("columns"))
}

// ColumnsQuery is the query behind Columns.
func ColumnsQuery() string { return script("columns") }
