package output

import (
	"io"
	"os"
	"time"

	"github.com/schollz/progressbar/v3"
	"golang.org/x/term"
)

// IsTerminal reports whether a person is watching w.
func IsTerminal(w io.Writer) bool {
	f, ok := w.(*os.File)
	return ok && term.IsTerminal(int(f.Fd()))
}

// IsPiped reports whether r is a pipe or a file, not a keyboard or /dev/null.
func IsPiped(r io.Reader) bool {
	if f, ok := r.(*os.File); ok {
		info, err := f.Stat()
		return err == nil && info.Mode()&os.ModeCharDevice == 0
	}
	return r != nil
}

// Bar shows how far long work has come. It counts what is written to it, or added.
type Bar struct {
	bar   *progressbar.ProgressBar
	start func() *progressbar.ProgressBar // nil where nobody watches
	began time.Time
	done  int64
}

// Progress returns a bar for total bytes or items, or -1 if that is unknown.
// It appears only on a terminal, and only once the work has taken a moment.
func Progress(w io.Writer, label string, total int64, bytes bool) *Bar {
	b := &Bar{began: time.Now()}
	if IsTerminal(w) {
		b.start = func() *progressbar.ProgressBar {
			return progressbar.NewOptions64(total, progressbar.OptionSetWriter(w), progressbar.OptionSetDescription(Text(label)),
				progressbar.OptionShowBytes(bytes), progressbar.OptionSetWidth(20), progressbar.OptionThrottle(100*time.Millisecond),
				progressbar.OptionClearOnFinish())
		}
	}
	return b
}

// Add counts more work as done. A bar that cannot be drawn never stops the work.
func (b *Bar) Add(n int64) {
	if b.done += n; b.bar == nil && b.start != nil && time.Since(b.began) > 500*time.Millisecond {
		b.bar = b.start()
	}
	if b.bar != nil {
		_ = b.bar.Set64(b.done)
	}
}

func (b *Bar) Write(p []byte) (int, error) {
	b.Add(int64(len(p)))
	return len(p), nil
}

// Close takes the bar off the screen.
func (b *Bar) Close() {
	if b.bar != nil {
		_ = b.bar.Finish()
	}
}

// Steps returns a function that shows a bar from the first step of some work to its last.
func Steps(w io.Writer, label string) func(done, total int) {
	var bar *Bar
	return func(done, total int) {
		if bar == nil {
			bar = Progress(w, label, int64(total), false)
		}
		if bar.Add(int64(done) - bar.done); done == total {
			bar.Close()
			bar = nil
		}
	}
}
