package ledger

import (
	"embed"

	"corehours/ledger/store/duck"
)

//go:embed sql
var sqlFiles embed.FS

func script(pattern string) string { return duck.Script(sqlFiles, pattern) }
