package site

import (
	"errors"
	"fmt"
	"regexp"
	"strings"

	"corehours/internal/event"
)

// Limit says what Slurm is to do with a group that has used up a pool.
type Limit struct {
	Pool      event.Pool
	Overdraft event.Amount // how far below zero is still free
	Groups    []string     // patterns; empty for all
	Accounts  []string     // likewise
	QOS       string       // the one that is left to the group; empty to hold its jobs
}

type limitSection struct {
	Pool      scalar `toml:"pool"`
	Overdraft scalar `toml:"overdraft"`
	Groups    list   `toml:"groups"`
	Accounts  list   `toml:"accounts"`
	Action    scalar `toml:"action"`
	QOS       scalar `toml:"qos"`
}

var qosName = regexp.MustCompile(`^\w[\w.-]*$`)

func (c *checker) limits(sections []limitSection) {
	for i, s := range sections {
		at := place("limit").item(i)
		c.need(at.key("pool"), s.Pool, `"general"`)
		limit := Limit{
			Pool:      parsed(c, at.key("pool"), s.Pool, c.site.Pool),
			Overdraft: parsed(c, at.key("overdraft"), s.Overdraft, ParseHours),
			Groups:    c.globs(at.key("groups"), s.Groups),
			Accounts:  c.globs(at.key("accounts"), s.Accounts),
			QOS:       strings.ToLower(s.QOS.text),
		}
		switch action := strings.ToLower(c.need(at.key("action"), s.Action, `"hold"`)); {
		case action == "qos" && !qosName.MatchString(limit.QOS):
			c.fail(at.key("qos"), errors.New(`action = "qos" needs the name of one QOS, such as qos = "freecycle"`))
		case action == "hold" && limit.QOS != "":
			c.fail(at.key("qos"), errors.New(`a hold uses no QOS; leave qos out, or write action = "qos"`))
		case action != "hold" && action != "qos" && action != "":
			c.fail(at.key("action"), fmt.Errorf(`action is "hold" or "qos", not %q`, action))
		}
		c.site.Limits = append(c.site.Limits, limit)
	}
}
