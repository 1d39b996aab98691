package sacctjson

import (
	"encoding/json"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"corehours/ingest/internal/runs"
	"corehours/ingest/internal/source"
	"corehours/internal/calendar"
)

// number is a plain number or null before Slurm 23.02, and later often {"set": true, "infinite": false, "number": 7}.
// Slurm's marks for "no value" and "infinite" leave it unset.
type number struct {
	value int64
	set   bool
}

func (n *number) UnmarshalJSON(data []byte) error {
	if data[0] == '{' {
		var wrapped struct {
			Set, Infinite bool
			Number        json.RawMessage
		}
		if err := json.Unmarshal(data, &wrapped); err != nil || !wrapped.Set || wrapped.Infinite {
			return err
		}
		data = wrapped.Number
	}
	spelled := strings.Trim(string(data), `"`)
	if spelled == "null" || spelled == "Infinity" || spelled == "NaN" {
		return nil
	}
	value, err := strconv.ParseFloat(spelled, 64)
	const noValue, infinite = 1<<32 - 2, 1<<32 - 1
	if err != nil || strings.ContainsAny(spelled, "nN") {
		return fmt.Errorf("%.40s is not a number", data)
	}
	if value >= 0 && value < 1<<52 && value != noValue && value != infinite {
		n.value, n.set = int64(value), true
	}
	return nil
}

func (n number) String() string { return strconv.FormatInt(n.value, 10) }

func (n number) seconds() calendar.Seconds {
	if !n.set {
		return runs.Absent
	}
	return calendar.Seconds(n.value)
}

// state is a word or, from Slurm 23.11, a base word and flags. A run that was requeued or resized is stored
// with the flag alone, which reads as PENDING with that flag; sacct's table lets the flag win.
type state text

func (s *state) UnmarshalJSON(data []byte) error {
	var words []state
	if data[0] != '[' {
		return (*text)(s).UnmarshalJSON(data)
	}
	if err := json.Unmarshal(data, &words); err != nil || len(words) == 0 {
		return err
	}
	*s = words[0]
	for _, flag := range words[1:] {
		if slices.Contains([]state{"REQUEUED", "RESIZING", "REVOKED", "SPECIAL_EXIT", "REQUEUE_HOLD", "REQUEUE_FED"}, flag) {
			*s = flag
		}
	}
	return nil
}

// text is a string, or the first of a list of them.
type text string

func (t *text) UnmarshalJSON(data []byte) error {
	words := make([]string, 1)
	var into any = &words[0]
	if data[0] == '[' {
		into = &words
	}
	if err := json.Unmarshal(data, into); err != nil {
		return fmt.Errorf("%.40s is not text", data)
	}
	if len(words) == 0 {
		return nil
	}
	*t = text(source.Clean(words[0]))
	return nil
}

// name is a reservation's name. Up to 22.05 Slurm writes a meaningless number in its place.
type name text

func (n *name) UnmarshalJSON(data []byte) error {
	if data[0] != '"' {
		return nil
	}
	return (*text)(n).UnmarshalJSON(data)
}

func (t text) or(other text) string {
	if t == "" {
		return string(other)
	}
	return string(t)
}
