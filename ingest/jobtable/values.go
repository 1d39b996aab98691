package jobtable

import (
	"errors"
	"fmt"
	"math"
	"strconv"
	"strings"

	"corehours/ingest/internal/field"
	"corehours/internal/slurmvalue"
	"corehours/scheduler/cluster"
)

// whole reads a count, also as a spreadsheet writes it: 90.0, 90,00 or 9.0E+01. Three decimals could be thousands, and are refused.
func whole(text string) (int64, bool) {
	if i := strings.IndexAny(text, ".,"); i >= 0 && len(text)-i == len(".000") || strings.Contains(text, "_") {
		return 0, false
	}
	n, err := strconv.ParseFloat(strings.Replace(text, ",", ".", 1), 64)
	return int64(n), err == nil && n >= 0 && n <= cluster.MaxSeconds && n == math.Trunc(n)
}

// length reads seconds, or [D-]H:MM:SS. A bare 1:30 is minutes to Slurm and hours to a spreadsheet, so it is refused.
func length(text string) (int64, error) {
	seconds, ok := whole(text)
	if !ok && strings.Count(text, ":") == 2 {
		var err error
		seconds, err = slurmvalue.Seconds(text)
		ok = err == nil && seconds <= cluster.MaxSeconds
	}
	if !ok {
		return 0, fmt.Errorf("%.40q is neither whole seconds nor a length of time such as 1:30:00 or 2-12:00:00", text)
	}
	return seconds, nil
}

// instant reads a date and time as Unix seconds, or else the seconds from the start of the workload.
func instant(text string, clock *field.Clock) (seconds int64, dated bool, err error) {
	if seconds, err := length(text); err == nil {
		// No workload lasts thirty years, so this is Unix time.
		return seconds, seconds >= cluster.DefaultOrigin, nil
	}
	if !strings.Contains(text, ":") && !field.LooksLikeTime(text) {
		text += " 00:00"
	}
	stamp, err := clock.Read(text)
	if _, ambiguous := errors.AsType[*field.AmbiguousDate](err); ambiguous || stamp.Known() {
		return int64(stamp.Early), true, err
	}
	return 0, false, fmt.Errorf("%.40q is neither whole seconds from the start nor a time such as 2026-01-31 14:05:00", strings.TrimSuffix(text, " 00:00"))
}
