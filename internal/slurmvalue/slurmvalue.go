// Package slurmvalue reads and writes the lengths of time and the sizes that all of Slurm's formats share.
package slurmvalue

import (
	"fmt"
	"math"
	"strconv"
	"strings"
)

// Seconds reads a length of time in any of Slurm's spellings: M, M:S, H:M:S, D-H, D-H:M and D-H:M:S.
func Seconds(text string) (int64, error) {
	var parts [3]int64
	var days int64
	dayText, clock, hasDays := strings.Cut(text, "-")
	ok, n := true, 0
	if hasDays {
		days, ok = whole(dayText)
	} else {
		clock = text
	}
	for more := true; more && ok; n++ {
		var part string
		if part, clock, more = strings.Cut(clock, ":"); n == len(parts) {
			ok = false
		} else {
			parts[n], ok = whole(part)
		}
	}
	switch {
	case !ok:
		return 0, fmt.Errorf("%.40q is not a length of time such as 90, 1:30:00 or 2-12:00:00", text)
	case hasDays || n == 3:
		return days*86400 + parts[0]*3600 + parts[1]*60 + parts[2], nil
	default:
		return parts[0]*60 + parts[1], nil
	}
}

func whole(text string) (int64, bool) {
	n, err := strconv.ParseUint(text, 10, 32)
	return int64(n), err == nil
}

// Clock writes a length of time as sacct does: [D-]HH:MM:SS.
func Clock(seconds int64) string {
	clock := fmt.Sprintf("%02d:%02d:%02d", seconds/3600%24, seconds/60%60, seconds%60)
	if seconds >= 86400 {
		return fmt.Sprintf("%d-%s", seconds/86400, clock)
	}
	return clock
}

// MiB reads a size such as 4000, 4000M, 62.50G or 1tb, to the nearest MiB. A bare number is MiB.
func MiB(text string) (int64, error) {
	kib, err := KiB(text, 1024)
	return (kib + 512) / 1024, err
}

// KiB reads a size to the nearest KiB. A bare number counts in units of bareKiB.
func KiB(text string, bareKiB float64) (int64, error) {
	number, unit := strings.TrimRight(text, "Bb"), bareKiB
	if last := len(number) - 1; last > 0 {
		if power := strings.IndexByte("KMGTPkmgtp", number[last]); power >= 0 {
			number, unit = number[:last], float64(int64(1)<<(10*(power%5)))
		}
	}
	// Sizes are far below 2^53, where scaling a float by a power of two is exact.
	value, err := strconv.ParseFloat(number, 64)
	if err != nil || strings.ContainsFunc(number, notDecimal) || value*unit >= 1<<52 {
		return 0, fmt.Errorf("%.40q is not a size such as 4000M or 96G", text)
	}
	return int64(math.Round(value * unit)), nil
}

func notDecimal(r rune) bool { return r != '.' && (r < '0' || r > '9') }

// Size writes MiB as sbatch takes it, in the largest unit that is exact.
func Size(mib int64) string {
	switch {
	case mib > 0 && mib%(1<<20) == 0:
		return fmt.Sprintf("%dT", mib>>20)
	case mib > 0 && mib%1024 == 0:
		return fmt.Sprintf("%dG", mib>>10)
	}
	return fmt.Sprintf("%dM", mib)
}
