package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"corehours/internal/app/ask"
	"corehours/internal/output"
	"corehours/ledger/query"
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
	markOutputs(cmd, "out")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if !cmd.Flags().Changed("format") {
			ending := strings.TrimPrefix(filepath.Ext(*out), ".")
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

func (a *app) queryText(args []string, file string, list bool) (string, error) {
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
		return ask.ReadQuery(f)
	case len(args) == 0 && file == "" && !output.IsPiped(a.stdin):
		return "", usageError(errors.New("give a query as an argument, with --file or on standard input"))
	}
	return ask.ReadQuery(a.stdin)
}

// answer writes the result of a query to standard output, or to the file out.
func (a *app) answer(ctx context.Context, text, format, out string) error {
	snapshot, err := a.snapshot(ctx)
	if err != nil {
		return err
	}
	defer snapshot.Close()
	question := ask.SQL{Text: text, Format: ask.Format(format), Warn: a.warn}
	if out == "" {
		return question.Answer(ctx, snapshot, a.stdout)
	}
	return question.Save(ctx, snapshot, out)
}
