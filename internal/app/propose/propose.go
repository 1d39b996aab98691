// Package propose drafts a site file from a slurm.conf and the accounts that exports show.
package propose

import (
	"cmp"
	_ "embed"
	"encoding/json"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"text/template"

	"corehours/internal/event"
	"corehours/internal/hostlist"
	"corehours/internal/output"
	"corehours/scheduler/cluster"
)

// Site is what is known before there is a site file.
type Site struct {
	Timezone string
	Cluster  string           // empty to take it from Conf or the events
	Conf     *cluster.Cluster // may be nil
	ConfPath string

	clusters, accounts map[string]bool
	parents            map[string]string
}

// See notes the cluster and the account of an event.
func (s *Site) See(e event.Event) error {
	if s.accounts == nil {
		s.clusters, s.accounts, s.parents = map[string]bool{}, map[string]bool{}, map[string]string{}
	}
	switch e := e.(type) {
	case *event.Run:
		s.clusters[strings.ToLower(e.Cluster)], s.accounts[strings.ToLower(e.Account)] = true, true
	case event.Association:
		s.clusters[strings.ToLower(e.Cluster)] = true
		if account := strings.ToLower(e.Account); e.User == "" {
			s.parents[account] = strings.ToLower(e.Parent)
		} else if account != "root" {
			s.accounts[account] = true
		}
	}
	return nil
}

type group struct {
	Name     string
	Accounts []string
	Owns     []holding
}

type holding struct{ Partition, Nodes string }

type page struct {
	*Site
	Others    []string // clusters
	Groups    []*group
	Undecided []string
	Guests    []string            // partitions
	Weighted  []cluster.Partition // those with TRESBillingWeights
}

// WeightedNames is for the template.
func (p page) WeightedNames() (names []string) {
	for _, partition := range p.Weighted {
		names = append(names, partition.Name)
	}
	return names
}

// BillsMax is for the template.
func (p page) BillsMax() bool {
	return p.Conf.Scheduling.Priority.Flags.Has("MAX_TRES")
}

//go:embed site.toml.tmpl
var layout string

// Text returns the site file.
func (s *Site) Text() (string, error) {
	p := page{Site: s}
	delete(s.clusters, "")
	seen := slices.Sorted(maps.Keys(s.clusters))
	if s.Conf != nil {
		s.Cluster = cmp.Or(s.Cluster, s.Conf.Name)
		p.proposeOwners()
		p.Weighted = slices.DeleteFunc(slices.Clone(s.Conf.Partitions), func(p cluster.Partition) bool { return p.BillingWeights == "" })
	}
	if s.Cluster = cmp.Or(s.Cluster, cmp.Or(seen...), "cluster"); len(seen) > 1 {
		p.Others = slices.DeleteFunc(seen, func(name string) bool { return strings.EqualFold(name, s.Cluster) })
	}
	for _, account := range slices.Sorted(maps.Keys(s.accounts)) {
		if account != "" && !strings.Contains(account, ",") && !p.belowOwner(account) {
			p.Groups = append(p.Groups, &group{Name: account, Accounts: []string{account}})
		}
	}
	var text strings.Builder
	err := template.Must(template.New("").Funcs(template.FuncMap{"value": value, "text": output.Text}).Parse(layout)).Execute(&text, p)
	return text.String(), err
}

// value writes text or a list of it for TOML, whose syntax for those includes JSON's.
func value(v any) (string, error) {
	text, err := json.Marshal(v)
	return strings.NewReplacer(`","`, `", "`, "\x7f", `\u007f`).Replace(string(text)), err
}

func (p *page) groupOf(account string) *group {
	if i := slices.IndexFunc(p.Groups, func(g *group) bool { return slices.Contains(g.Accounts, account) }); i >= 0 {
		return p.Groups[i]
	}
	return nil
}

func (p *page) belowOwner(account string) bool {
	for range len(p.parents) + 1 {
		if g := p.groupOf(account); g != nil && len(g.Owns) > 0 {
			return true
		}
		account = p.parents[account]
	}
	return false
}

var guestName = regexp.MustCompile(`(?i)guest|scaveng|preempt|freecycle`)

// mostAccounts is more than one research group has; a longer list is a partition for approved users.
const mostAccounts = 5

// proposeOwners takes small partitions first: a large one over several owners' nodes is for guests or staff.
func (p *page) proposeOwners() {
	owners := map[string]*group{}
	bySize := func(a, b cluster.Partition) int { return cmp.Compare(len(a.Nodes), len(b.Nodes)) }
	for _, partition := range slices.SortedStableFunc(slices.Values(p.Conf.Partitions), bySize) {
		accounts := strings.Fields(strings.ToLower(strings.Join(partition.AllowAccounts, " ")))
		accounts = slices.DeleteFunc(accounts, func(a string) bool { return a == "root" })
		if guestName.MatchString(partition.Name) {
			p.Guests = append(p.Guests, partition.Name)
		} else if len(accounts) > 0 && len(partition.Nodes) > 0 {
			if doubt := p.claim(partition, accounts, owners); doubt != "" {
				p.Undecided = append(p.Undecided, fmt.Sprintf("Partition %s (%s) is kept for %s, but %s.",
					partition.Name, hostlist.Compress(partition.Nodes), strings.Join(accounts, ", "), doubt))
			}
		}
	}
	slices.SortFunc(p.Groups, func(a, b *group) int { return cmp.Compare(a.Name, b.Name) })
}

// claim gives a partition's nodes to its accounts, or says what speaks against that.
func (p *page) claim(partition cluster.Partition, accounts []string, owners map[string]*group) (doubt string) {
	if len(accounts) > mostAccounts {
		return "that is too many accounts for one owner"
	} else if len(partition.Nodes) == len(p.Conf.Nodes) {
		return "it has every node of the cluster"
	}
	var owner *group
	for _, account := range accounts {
		other := p.groupOf(account)
		if owner = cmp.Or(owner, other); other != nil && other != owner {
			return fmt.Sprintf("those are in two groups, %s and %s", owner.Name, other.Name)
		}
	}
	var free []string
	for _, node := range partition.Nodes {
		if other := owners[node]; other == nil {
			free = append(free, node)
		} else if other != owner {
			return fmt.Sprintf("%s is already proposed as the owner of %s", other.Name, node)
		}
	}
	if owner == nil {
		owner = &group{Name: slices.MinFunc(accounts, func(a, b string) int { return cmp.Compare(len(a), len(b)) })}
		p.Groups = append(p.Groups, owner)
	}
	owner.Accounts = slices.Compact(slices.Sorted(slices.Values(append(owner.Accounts, accounts...))))
	for _, node := range free {
		owners[node] = owner
	}
	if len(free) > 0 {
		owner.Owns = append(owner.Owns, holding{partition.Name, hostlist.Compress(free)})
	}
	return ""
}
