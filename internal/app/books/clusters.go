package books

import (
	"cmp"
	"fmt"
	"strings"

	"corehours/internal/event"
	"corehours/internal/site"
)

// clusterNames gives each event of an input the site's name for its cluster. A cluster that the site does not know
// is refused: under a second name, the same jobs would be charged twice.
type clusterNames struct {
	site *site.Site
	in   Input
	warn func(string)

	named     string // the first name that the input itself gives
	from, to  string // the last answer
	hasAnswer bool
}

func (c *clusterNames) assign(e event.Event) (_ event.Event, err error) {
	switch v := e.(type) {
	case *event.Run:
		v.Cluster, err = c.resolve(v.Cluster)
	case event.Reject:
		// A row that could not be read is no ground to refuse the rest.
		known, _ := c.site.Cluster(cmp.Or(c.in.Cluster, v.Cluster))
		v.Cluster = known.Name
		e = v
	case event.Node:
		v.Cluster, err = c.resolve(v.Cluster)
		e = v
	case event.Outage:
		v.Cluster, err = c.resolve(v.Cluster)
		e = v
	case event.Sample:
		v.Cluster, err = c.resolve(v.Cluster)
		e = v
	case event.JobDetails:
		v.Cluster, err = c.resolve(v.Cluster)
		e = v
	case event.Setting:
		v.Cluster, err = c.resolve(v.Cluster)
		e = v
	case event.Doubt:
		v.Cluster, err = c.resolve(v.Cluster)
		e = v
	case event.Association:
		v.Cluster, err = c.resolve(v.Cluster)
		e = v
	}
	return e, err
}

func (c *clusterNames) resolve(name string) (string, error) {
	if c.hasAnswer && name == c.from {
		return c.to, nil
	}
	if c.in.Cluster != "" && name != "" {
		if c.named != "" && !strings.EqualFold(name, c.named) {
			return "", fmt.Errorf("%s has records of several clusters (%s, %s); give each a [[cluster]] in the site file, and leave --cluster out", c.in.Name, c.named, name)
		}
		asked, _ := c.site.Cluster(c.in.Cluster)
		switch _, unknown := c.site.Cluster(name); {
		case c.named != "" || strings.EqualFold(name, asked.Name) || strings.EqualFold(name, asked.SlurmName):
		case c.in.FromInbox && unknown == nil:
			return "", fmt.Errorf("it is from cluster %s, but lies in the inbox of %s", name, asked.Name)
		case c.in.FromInbox:
			c.warn(fmt.Sprintf("the inbox of %s has records of cluster %s, which are loaded as its own; if that is right, give it slurm_name = %[2]q", asked.Name, name))
		case unknown == nil:
			c.warn(fmt.Sprintf("%s says that it is from cluster %s; it is loaded as %s, as asked", c.in.Name, name, c.in.Cluster))
		}
		c.named = name
	}
	cluster, err := c.site.Cluster(cmp.Or(c.in.Cluster, name))
	switch {
	case err != nil && name == "":
		return "", fmt.Errorf("%s: %w; say which it is from with --cluster NAME", c.in.Name, err)
	case err != nil:
		return "", fmt.Errorf("%s: %w; add a [[cluster]] for it or, if it is one of those, give that one slurm_name = %q, or say which with --cluster NAME", c.in.Name, err, name)
	}
	c.from, c.to, c.hasAnswer = name, cluster.Name, true
	return c.to, nil
}
