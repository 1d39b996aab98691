package duck

import (
	"errors"
	"fmt"
	"io/fs"
	"strings"
)

// Script returns the files under sql/ that match a pattern, in order of name.
func Script(files fs.FS, pattern string) string {
	names, err := fs.Glob(files, "sql/"+pattern+".sql")
	var all strings.Builder
	for _, name := range names {
		text, errRead := fs.ReadFile(files, name)
		err = errors.Join(err, errRead)
		all.Write(text)
	}
	if err != nil || all.Len() == 0 {
		panic(fmt.Sprintf("no embedded SQL for %s: %v", pattern, err))
	}
	return all.String()
}
