package main

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/google/renameio/v2"
	"github.com/spf13/cobra"

	"corehours/internal/output"
	"corehours/internal/textfile"
	"corehours/internal/words"
	"corehours/ledger/query"
	"corehours/ledger/store"
)

var (
	textFormats   = []string{"table", "csv", "json"}
	binaryFormats = []string{"xlsx", "parquet", "arrow"}
)

func sqlCommand(a *app) *cobra.Command {
	cmd := &cobra.Command{
		Use:     "sql [QUERY]",
		GroupID: groupAsk,
		Short:   "Ask the books a question in SQL",
		Long: `Runs one SELECT statement, in DuckDB's dialect, on the published snapshot. The query comes from the
argument, from --file or from standard input. It can only read. Times show in the site's zone.`,
		Example: `  corehours sql "select group_name, sum(core_hours) from charges group by 1 order by 2 desc"
  corehours sql --file top-users.sql --out top-users.xlsx
  corehours sql --list
  corehours sql --list charges`,
		Args: cobra.MaximumNArgs(1),
	}
	format := formatFlag(cmd, slices.Concat(textFormats, binaryFormats)...)
	file := cmd.Flags().String("file", "", "read the query from `FILE`")
	out := cmd.Flags().String("out", "", "write to `FILE`, in the format that its name ends in unless --format is given")
	list := cmd.Flags().Bool("list", false, "list the views or, given a view's name, its columns")
	cmd.MarkFlagsMutuallyExclusive("list", "file")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if ending := strings.ToLower(strings.TrimPrefix(filepath.Ext(*out), ".")); !cmd.Flags().Changed("format") {
			_ = cmd.Flags().Set("format", ending) // any other ending gets a table
		}
		if slices.Contains(binaryFormats, *format) && *out == "" && output.IsTerminal(a.stdout) {
			return usageError(fmt.Errorf("%s is not for a terminal; add --out FILE", *format))
		}
		text, err := a.queryText(args, *file, *list)
		if err != nil {
			return err
		}
		return a.answer(cmd.Context(), text, *format, *out)
	}
	return cmd
}

const maxQuery = 1 << 20

func (a *app) queryText(args []string, file string, list bool) (string, error) {
	r := a.stdin
	switch {
	case list:
		return query.List(strings.Join(args, "")), nil
	case len(args) == 1 && file != "":
		return "", usageError(errors.New("give the query as an argument or with --file, not both"))
	case len(args) == 1 && args[0] != "-":
		return args[0], nil
	case file != "" && file != "-":
		f, err := os.Open(file)
		if err != nil {
			return "", err
		}
		defer f.Close()
		r = f
	case len(args) == 0 && file == "" && !output.IsPiped(r):
		return "", usageError(errors.New("give a query as an argument, with --file or on standard input"))
	}
	text, err := io.ReadAll(textfile.Decode(io.LimitReader(r, maxQuery+1)))
	if len(text) > maxQuery {
		return "", fmt.Errorf("the query is longer than the limit of %d MiB", maxQuery>>20)
	}
	return string(text), err
}

// answer writes the result of a query to standard output, or to the file out, whole or not at all.
func (a *app) answer(ctx context.Context, text, format, out string) error {
	snapshot, err := a.snapshot(ctx)
	if err != nil {
		return err
	}
	defer snapshot.Close()
	if out == "" {
		return a.writeResult(ctx, snapshot, text, format, a.stdout)
	}
	if err := a.checkOutputPath(out); err != nil {
		return err
	}
	file, err := renameio.NewPendingFile(out, renameio.WithTempDir(filepath.Dir(out)), renameio.WithPermissions(0o640))
	if err != nil {
		return fmt.Errorf("cannot write %s: %w", out, err)
	}
	defer file.Cleanup() //nolint:errcheck // it only removes the draft after a failure
	if err := a.writeResult(ctx, snapshot, text, format, file); err != nil {
		return err
	}
	return file.CloseAtomicallyReplace()
}

// checkOutputPath keeps a slip of the hand from replacing the books, the site file or a device.
func (a *app) checkOutputPath(path string) error {
	target, err := os.Stat(path)
	if err != nil {
		return nil //nolint:nilerr // there is nothing to replace
	}
	if !target.Mode().IsRegular() {
		return usageError(fmt.Errorf("%s is not a plain file; name a file to write", path))
	}
	files := store.Files(filepath.Dir(a.sitePath))
	for _, own := range []string{files.Ledger, files.Snapshot, a.sitePath} {
		if info, _ := os.Stat(own); os.SameFile(info, target) {
			return usageError(fmt.Errorf("%s is one of the site's own files; name another", path))
		}
	}
	return nil
}

func (a *app) writeResult(ctx context.Context, snapshot *store.Snapshot, text, format string, w io.Writer) error {
	batches := func(visit func(arrow.RecordBatch) error) error { return query.Run(ctx, snapshot, text, visit) }
	switch format {
	case "xlsx":
		return output.BatchWorkbook(w, batches)
	case "arrow":
		return output.BatchArrow(w, batches)
	case "table":
		leftOut, err := output.BatchTable(w, batches)
		if leftOut > 0 {
			a.warn(fmt.Sprintf("the table leaves out the last %s; --format csv gives all", words.Count(leftOut, "row")))
		}
		return err
	}
	encoding := map[string]query.Encoding{"csv": query.CSV, "json": query.JSON, "parquet": query.Parquet}[format]
	if !output.IsTerminal(w) {
		return query.Encode(ctx, snapshot, text, encoding, w)
	}
	var encoded bytes.Buffer
	if err := query.Encode(ctx, snapshot, text, encoding, &encoded); err != nil {
		return err
	}
	_, err := io.WriteString(w, output.Lines(strings.ReplaceAll(encoded.String(), "\n\t", "\n  ")))
	return err
}
