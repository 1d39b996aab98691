package site

import (
	"errors"
	"fmt"
	"os"
	"strconv"
	"strings"
	"time"

	"corehours/internal/calendar"
	"corehours/internal/money"
)

func (c *checker) check(f *file) {
	s := c.site
	s.Name = f.Name.text
	s.Policy.Calendar = calendar.Calendar{Zone: c.zone(f.Timezone), FirstMonth: parsed(c, "first_month", f.FirstMonth, parseMonth)}
	s.SnapshotMode = parsed(c, "snapshot_mode", f.SnapshotMode, parseMode)
	s.Policy.Currency = parsed(c, "currency", f.Currency, money.ParseCurrency)
	s.YearLabel = f.YearLabel.text
	c.clusters(f.Clusters)
	c.rules(f.Rules)
	c.memory(f.Memory)
	c.pools(f.Pools)
	s.Invoice = c.invoice("invoice", f.Invoice)
	c.groups(f.Groups)
	c.awardsFile("awards", f.Awards)
	s.Mail = c.mail("mail", f.Mail)
	s.Nightly = c.nightly("nightly", f.Nightly)
}

func (c *checker) zone(s scalar) *time.Location {
	name := c.need("timezone", s, `"Europe/Berlin"`)
	if strings.EqualFold(name, "utc") {
		return time.UTC
	}
	zone, err := time.LoadLocation(name)
	if err != nil || name == "Local" || name == "localtime" || name == "posixrules" { // the books must not depend on the machine that reads them
		c.fail("timezone", fmt.Errorf("timezone %q is not a known time zone; use a name such as Europe/Berlin, America/Denver or UTC", name))
		return time.UTC
	}
	return zone
}

func parseMonth(text string) (time.Month, error) {
	for _, layout := range []string{"1", "January", "Jan"} {
		if t, err := time.Parse(layout, text); err == nil {
			return t.Month(), nil
		}
	}
	return 0, fmt.Errorf("%q is not a month; write a number from 1 to 12, or its English name", text)
}

func parseMode(text string) (os.FileMode, error) {
	mode, err := strconv.ParseUint(strings.TrimPrefix(text, "0o"), 8, 9)
	if err != nil || mode&0o400 == 0 || mode&^0o444 != 0 {
		return 0, fmt.Errorf(`%q is not one of the read-only modes "0400", "0440" and "0444"`, text)
	}
	return os.FileMode(mode), nil
}

func (c *checker) clusters(sections []clusterSection) {
	if len(sections) == 0 {
		c.fail("cluster", errors.New(`the site has no cluster; add [[cluster]] with name = "NAME", as ClusterName in slurm.conf`))
	}
	seen := map[string]place{}
	for i, section := range sections {
		at := place("cluster").item(i)
		name := c.need(at.key("name"), section.Name, `"mycluster"`)
		c.once(seen, at.key("name"), "cluster", name)
		c.site.Clusters = append(c.site.Clusters, Cluster{
			Name:       name,
			SlurmConf:  c.path(section.SlurmConf),
			InService:  c.span(at, section.dateKeys),
			Collection: c.collection(at, section.collectionKeys),
		})
	}
}

// once refuses a name that stands twice, in any letter case.
func (c *checker) once(seen map[string]place, at place, what, name string) {
	if first, ok := seen[strings.ToLower(name)]; ok && name != "" {
		c.fail(at, fmt.Errorf("%s %q is already on line %d; merge the two, or rename one", what, name, c.line(first)))
	}
	seen[strings.ToLower(name)] = at
}
