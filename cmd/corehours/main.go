// Command corehours does usage accounting and chargeback for Slurm clusters.
package main

import (
	"context"
	"os"
	"time"
)

func main() {
	a := &app{stdin: os.Stdin, stdout: os.Stdout, stderr: os.Stderr, now: time.Now}
	a.signals.watch()
	os.Exit(a.run(context.Background(), os.Args[1:]))
}
