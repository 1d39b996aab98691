package jobtable

import (
	"fmt"
	"math"
	"strconv"
	"strings"
	"time"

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

// Only the orders that cannot be misread: 01/02/2026 is January to some and February to others.
var dateLayouts = []string{"2006-1-2", "2006/1/2", "2006.1.2", "2.1.2006", "2 Jan 2006", "2-Jan-2006", "Jan 2, 2006", "2 January 2006", "January 2, 2006"}

var clockLayouts = []string{"T15:04:05", " 15:04:05", "T15:04:05Z07:00", " 15:04:05Z07:00", "T15:04", " 15:04", " 3:04:05 PM", " 3:04 PM", ""}

// instant reads a date and time as Unix seconds, or else the seconds from the start of the workload.
func instant(text string, zone *time.Location) (seconds int64, dated bool, err error) {
	if seconds, err := length(text); err == nil {
		// No workload lasts thirty years, so this is Unix time.
		return seconds, seconds >= cluster.DefaultOrigin, nil
	}
	for _, date := range dateLayouts {
		for _, clock := range clockLayouts {
			if t, err := time.ParseInLocation(date+clock, text, zone); err == nil && t.Unix() > 0 && t.Unix() <= cluster.MaxSeconds {
				return t.Unix(), true, nil
			}
		}
	}
	return 0, false, fmt.Errorf("%.40q is neither whole seconds from the start nor a time such as 2026-01-31 14:05:00", text)
}
