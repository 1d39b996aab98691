package site

import (
	"fmt"
	"strings"
	"time"
)

// file is the site file as written. Values stay text until they are checked, so that every mistake
// gets its line and numbers never pass through floating point.
type file struct {
	Name         scalar           `toml:"name"`
	Timezone     scalar           `toml:"timezone"`
	FirstMonth   scalar           `toml:"first_month"`
	Currency     scalar           `toml:"currency"`
	SnapshotMode scalar           `toml:"snapshot_mode"`
	Awards       scalar           `toml:"awards"`
	YearLabel    scalar           `toml:"year_label"`
	Clusters     []clusterSection `toml:"cluster"`
	Groups       []groupSection   `toml:"group"`
	Rules        []ruleSection    `toml:"rule"`
	Memory       []memorySection  `toml:"memory"`
	Pools        []poolSection    `toml:"pool"`
	Mail         *mailSection     `toml:"mail"`
	Invoice      invoiceSection   `toml:"invoice"`
	Nightly      nightlySection   `toml:"nightly"`
}

type clusterSection struct {
	Name      scalar `toml:"name"`
	SlurmConf scalar `toml:"slurm_conf"`
	dateKeys
	collectionKeys
}

// dateKeys are untyped because the TOML library hands a bare date to no type but its own.
type dateKeys struct {
	From  any `toml:"from"`
	Until any `toml:"until"`
}

func dateText(value any) scalar {
	switch v := value.(type) {
	case nil:
		return scalar{}
	case time.Time:
		return scalar{v.Format(time.RFC3339)}
	}
	return scalar{strings.TrimSpace(fmt.Sprint(value))}
}

type nodeKeys struct {
	Nodes   list   `toml:"nodes"`
	Cluster scalar `toml:"cluster"`
	dateKeys
}

type groupSection struct {
	Name        scalar              `toml:"name"`
	Formerly    list                `toml:"formerly"`
	Accounts    list                `toml:"accounts"`
	Email       list                `toml:"email"`
	Leaders     list                `toml:"leaders"`
	Labels      map[string]scalar   `toml:"labels"`
	Claims      []accountSection    `toml:"account"`
	Owns        []nodeKeys          `toml:"owns"`
	Awards      []awardSection      `toml:"award"`
	CostCentres []costCentreSection `toml:"cost_centre"`
}

type accountSection struct {
	Name    scalar `toml:"name"`
	Cluster scalar `toml:"cluster"`
	Users   list   `toml:"users"`
	dateKeys
}

type awardSection struct {
	Name scalar `toml:"name"`
	dateKeys
	Quarter   scalar `toml:"quarter"`
	CoreHours scalar `toml:"core_hours"`
	Pool      scalar `toml:"pool"`
}

type costCentreSection struct {
	Name    scalar `toml:"name"`
	Percent scalar `toml:"percent"`
	Email   list   `toml:"email"`
	Address scalar `toml:"address"`
	Account scalar `toml:"account"`
	dateKeys
}

type ruleSection struct {
	Name scalar `toml:"name"`
	dateKeys
	Clusters     list `toml:"clusters"`
	Partitions   list `toml:"partitions"`
	QOS          list `toml:"qos"`
	Accounts     list `toml:"accounts"`
	States       list `toml:"states"`
	Nodes        list `toml:"nodes"`
	Users        list `toml:"users"`
	Groups       list `toml:"groups"`
	Reservations list `toml:"reservations"`
	GPUTypes     list `toml:"gpu_types"`
	Features     list `toml:"features"`

	Pool        scalar `toml:"pool"`
	OwnerPool   scalar `toml:"owner_pool"`
	Factor      scalar `toml:"factor"`
	WholeNode   scalar `toml:"whole_node"`
	GPUs        scalar `toml:"gpus"`
	Formula     scalar `toml:"formula"`
	Per         scalar `toml:"per"`
	Unit        scalar `toml:"unit"`
	Minimum     scalar `toml:"minimum"`
	MinimumTime scalar `toml:"minimum_time"`
}

type memorySection struct {
	nodeKeys
	Size scalar `toml:"size"`
}

type poolSection struct {
	Name scalar `toml:"name"`
	dateKeys
	Groups         list   `toml:"groups"`
	Unit           scalar `toml:"unit"`
	Price          scalar `toml:"price"`
	Bill           scalar `toml:"bill"`
	YearlyCost     scalar `toml:"yearly_cost"`
	CarryOver      scalar `toml:"carry_over"`
	CarryOverCap   scalar `toml:"carry_over_cap"`
	CreditDowntime scalar `toml:"credit_downtime"`
}

// scalar is any single value, quoted or not. It is empty when the key is absent.
type scalar struct{ text string }

func (s *scalar) UnmarshalText(text []byte) error {
	s.text = strings.TrimSpace(string(text))
	return nil
}

// list is a list of values, or one value without the brackets.
type list []scalar

func (l *list) UnmarshalText(text []byte) error {
	*l = list{{strings.TrimSpace(string(text))}}
	return nil
}

// words parts the items further at commas, as in accounts = "a, b".
func (l list) words() []string {
	var words []string
	for _, item := range l {
		for word := range strings.SplitSeq(item.text, ",") {
			if word = strings.TrimSpace(word); word != "" {
				words = append(words, word)
			}
		}
	}
	return words
}
