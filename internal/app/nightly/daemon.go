package nightly

import (
	"context"
	"fmt"
	"runtime/debug"
	"time"
)

// Daemon makes passes on a schedule, one at a time.
type Daemon struct {
	Pass func(context.Context) error
	Next func(after time.Time) time.Time
	Now  func() time.Time
	Log  func(string)

	sleep func(context.Context, time.Duration) // nil for real time
}

// Run makes a pass at once, which catches up on any that were missed, and then one whenever it is due, until ctx ends.
func (d Daemon) Run(ctx context.Context) {
	if d.sleep == nil {
		d.sleep = sleep
	}
	for ctx.Err() == nil {
		outcome := "The pass is done."
		if err := d.guarded(ctx); err != nil {
			outcome = "The pass failed: " + err.Error() + "\n"
		}
		if ctx.Err() != nil {
			break
		}
		next := d.Next(d.Now())
		d.Log(fmt.Sprintf("%s The next is at %s.", outcome, next.Format("2006-01-02 15:04:05 MST")))
		// Short sleeps, since a timer does not follow a clock that is set, or a machine that was suspended.
		for ctx.Err() == nil && d.Now().Before(next) {
			d.sleep(ctx, min(time.Minute, next.Sub(d.Now())))
		}
	}
	d.Log("Stopped.")
}

func (d Daemon) guarded(ctx context.Context) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("a fault in corehours: %v\n%s", cause, debug.Stack())
		}
	}()
	return d.Pass(ctx)
}

func sleep(ctx context.Context, d time.Duration) {
	select {
	case <-ctx.Done():
	case <-time.After(d):
	}
}
