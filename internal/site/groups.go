package site

import (
	"cmp"
	"fmt"
	"net/mail"
	"slices"
	"strings"

	"corehours/internal/calendar"
	"corehours/internal/event"
	"corehours/internal/hostlist"
	"corehours/pricing"
)

// claim is a group's hold on a node.
type claim struct {
	group string
	at    place
	span  calendar.Span
}

type nodeName struct{ cluster, name string }

func (c *checker) groups(sections []groupSection) {
	names, owners := map[string]place{}, map[nodeName][]claim{}
	for i, section := range sections {
		at := place("group").item(i)
		g := pricing.Group{
			Name:     c.need(at.key("name"), section.Name, `"smith"`),
			Formerly: section.Formerly.words(),
			Leaders:  section.Leaders.words(),
			Labels:   map[string]string{},
			Splits:   c.splits(at.key("cost_centre"), section.Name.text, section.CostCentres),
		}
		c.once(names, at.key("name"), "group", g.Name)
		for _, former := range g.Formerly {
			if !strings.EqualFold(former, g.Name) {
				c.once(names, at.key("formerly"), "group", former)
			}
		}
		for name, value := range section.Labels {
			g.Labels[name] = value.text
		}
		for j, keys := range section.Owns {
			set := c.nodeSet(at.key("owns").item(j), keys)
			set.Nodes = slices.Compact(slices.SortedFunc(slices.Values(set.Nodes), hostlist.Compare))
			c.claimNodes(owners, set, claim{g.Name, at.key("owns").item(j).key("nodes"), set.Span})
			g.Owns = append(g.Owns, set)
		}
		for j, award := range section.Awards {
			g.Awards = append(g.Awards, c.award(at.key("award").item(j), award))
		}
		c.site.Emails[g.Name] = c.addresses(at.key("email"), section.Email)
		c.site.Policy.Groups = append(c.site.Policy.Groups, g)
	}
	c.accounts(sections)
}

func (c *checker) claimNodes(owners map[nodeName][]claim, set pricing.NodeSet, mine claim) {
	var shared []string
	var other claim
	for _, name := range set.Nodes {
		key := nodeName{set.Cluster, name}
		if i := slices.IndexFunc(owners[key], func(o claim) bool { return o.span.Clip(mine.span).Length() > 0 }); i >= 0 {
			if other = cmp.Or(other, owners[key][i]); other == owners[key][i] {
				shared = append(shared, name)
			}
		}
		owners[key] = append(owners[key], mine)
	}
	if len(shared) > 0 && mine.group == other.group {
		c.fail(mine.at, fmt.Errorf("%q owns %s twice at one time (also line %d); leave them out of one list", mine.group, hostlist.Compress(shared), c.line(other.at)))
	} else if len(shared) > 0 {
		c.fail(mine.at, fmt.Errorf("%s would have two owners at one time, %q and %q (line %d); end one with until, or start the other with from",
			hostlist.Compress(shared), mine.group, other.group, c.line(other.at)))
	}
}

// Pool finds a pool by name, in any letter case.
func (s *Site) Pool(name string) (event.Pool, error) {
	pool, known := event.Pool(strings.ToLower(name)), s.Policy.PoolNames()
	if !slices.Contains(known, pool) {
		return "", fmt.Errorf("there is no pool %q, only %v; a rule makes another by naming it, and a [[pool]] by giving its unit", name, known)
	}
	return pool, nil
}

// splits checks that, whenever a group has cost centres, they take all of its costs.
func (c *checker) splits(at place, group string, sections []costCentreSection) []pricing.Split {
	var splits []pricing.Split
	for i, section := range sections {
		at := at.item(i)
		c.need(at.key("percent"), section.Percent, "100")
		c.payer(at, group, section)
		splits = append(splits, pricing.Split{
			CostCentre: c.need(at.key("name"), section.Name, `"grant 1234"`),
			Millionths: parsed(c, at.key("percent"), section.Percent, parsePercent),
			Span:       c.span(at, section.dateKeys),
		})
	}
	for i, split := range splits {
		for _, t := range []calendar.Time{split.Span.From, split.Span.Until} {
			sum, count := int64(0), 0
			for _, other := range splits {
				if other.Span.Holds(t) {
					sum, count = sum+other.Millionths, count+1
				}
			}
			if count > 0 && sum != 1_000_000 {
				c.fail(at.item(i).key("percent"), fmt.Errorf("the group's cost centres add up to %g percent; make it 100 at all times", float64(sum)/10_000))
				return nil
			}
		}
	}
	return splits
}

func (c *checker) addresses(at place, l list) []string {
	var all []string
	for _, item := range l {
		addresses, err := mail.ParseAddressList(strings.ReplaceAll(item.text, ";", ","))
		if err != nil && item.text != "" {
			c.fail(at, fmt.Errorf("%q is not an address such as name@example.org", item.text))
		}
		for _, address := range addresses {
			all = append(all, address.Address)
		}
	}
	return all
}
