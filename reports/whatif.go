package reports

// WhatIf compares two simulations of the same recorded jobs: one of the site as it is, and one with a change.
type WhatIf struct {
	Cluster  string   `json:"cluster"`
	Period   string   `json:"period"`
	Quarters string   `json:"quarters"` // that the charges and balances are of
	Jobs     int      `json:"jobs"`
	Changes  []string `json:"changes"`

	Overall []WhatIfMeasure `json:"overall"`
	Groups  []WhatIfGroup   `json:"groups"`
	Pools   []WhatIfPool    `json:"pools"`

	// Trust says how far the unchanged simulation is from history, and what the records leave out.
	Trust []string `json:"trust"`
}

// WhatIfFigures is one quantity in history and in each simulation.
type WhatIfFigures struct {
	Recorded  *float64 `json:"recorded"` // nil where the records do not give it
	Unchanged float64  `json:"unchanged"`
	Changed   float64  `json:"changed"`
}

// Effect is what the change does. It compares like with like, so the simulator's own error largely cancels.
func (f WhatIfFigures) Effect() float64 { return f.Changed - f.Unchanged }

// WhatIfUnit says how a measure is shown.
type WhatIfUnit string

// The units of measures.
const (
	WhatIfSeconds  WhatIfUnit = "seconds"
	WhatIfFraction WhatIfUnit = "fraction"
	WhatIfRatio    WhatIfUnit = "ratio"
	WhatIfCount    WhatIfUnit = "count"
)

// WhatIfMeasure is a figure for the whole cluster.
type WhatIfMeasure struct {
	Name string     `json:"name"`
	Unit WhatIfUnit `json:"unit"`
	WhatIfFigures
}

// WhatIfGroup is the service that a group gets.
type WhatIfGroup struct {
	Group       string        `json:"group"`
	Jobs        int           `json:"jobs"`
	MeanWait    WhatIfFigures `json:"mean_wait_seconds"`
	Preemptions WhatIfFigures `json:"preemptions"`
}

// WhatIfPool is a group's bill in one pool.
type WhatIfPool struct {
	Group   string        `json:"group"`
	Pool    string        `json:"pool"`
	Unit    string        `json:"unit"`
	Charge  WhatIfFigures `json:"charge"`
	Balance WhatIfFigures `json:"balance"`
}
