package main

import (
	"context"
	"os"
	"os/signal"
	"sync/atomic"
	"syscall"

	"corehours/internal/wholefile"
)

// signals ends the process without leaving drafts behind.
type signals struct {
	gently atomic.Pointer[context.CancelFunc] // if set, the next signal only calls this
}

func (s *signals) watch() {
	// With this, a write to a closed pipe is an error, on whose way out the drafts are removed.
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE)
	received := make(chan os.Signal, 2)
	for _, sig := range []os.Signal{os.Interrupt, syscall.SIGTERM, syscall.SIGHUP} {
		if !signal.Ignored(sig) { // as under nohup
			signal.Notify(received, sig)
		}
	}
	go func() {
		for sig := range received {
			if cancel := s.gently.Swap(nil); cancel != nil {
				(*cancel)()
				continue
			}
			wholefile.Abandon()
			signal.Reset(sig)
			_ = syscall.Kill(os.Getpid(), sig.(syscall.Signal))
		}
	}()
}

// stopGently makes the first signal end the context. A second one ends the process.
func (s *signals) stopGently(ctx context.Context) context.Context {
	ctx, cancel := context.WithCancel(ctx)
	s.gently.Store(&cancel)
	return ctx
}
