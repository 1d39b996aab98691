// Package figures is the one read model: it gives balances, use and advice as plain values, for all groups in a few queries.
// The terminal, the workbooks and the mail all show these, and none of them works a figure out again.
package figures

import (
	"embed"

	"corehours/ledger/store/duck"
)

//go:embed sql
var sqlFiles embed.FS

func script(pattern string) string { return duck.Script(sqlFiles, pattern) }
