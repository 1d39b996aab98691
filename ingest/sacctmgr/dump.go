package sacctmgr

import (
	"regexp"
	"strings"

	"corehours/ingest/internal/field"
	"corehours/ingest/internal/source"
	"corehours/ingest/internal/table"
	"corehours/internal/event"
)

var (
	dumpLine  = regexp.MustCompile(`(?i)^(cluster|parent|account|user|qos)\s*-\s*(?:'([^']+)'|"([^"]+)"|([^\s:'"]+))\s*(:.*)?$`)
	quoted    = regexp.MustCompile(`'[^']*'|"[^"]*"`)
	fairshare = regexp.MustCompile(`(?i):\s*(?:fair)?shares?=(\d+)`)
)

// IsDump reports whether a file opens as one that `sacctmgr dump` wrote.
func IsDump(opening []string) bool {
	for _, line := range opening {
		if line = strings.TrimSpace(line); line != "" && line[0] != '#' && !isMessage(line) {
			return dumpLine.MatchString(line)
		}
	}
	return false
}

func isMessage(line string) bool {
	message, _ := source.Message(line)
	return message
}

type dump struct {
	src             *source.Source
	cluster, parent string
}

// ReadDump emits an Association for each account and user.
func ReadDump(src *source.Source, lines *source.Lines) error {
	d := dump{src: src}
	for ; lines.Peek(0) != nil; lines.Skip(1) {
		line := *lines.Peek(0)
		if line.Text = strings.TrimSpace(source.Clean(line.Text)); line.Text != "" && line.Text[0] != '#' {
			if err := d.line(line); err != nil {
				return err
			}
		}
	}
	return lines.Err()
}

func (d *dump) line(line source.Line) error {
	reject := func(reason string) error { return d.src.Reject(line.Number, line.Text, reason, source.About{}) }
	m := dumpLine.FindStringSubmatch(line.Text)
	switch message, failure := source.Message(line.Text); {
	case failure:
		return reject(source.FailureReason)
	case message:
		return nil
	case m == nil:
		// If this was meant as a Parent line, those below must not land under the one before.
		if lower := strings.ToLower(line.Text); !strings.HasPrefix(lower, "user") && !strings.HasPrefix(lower, "account") {
			d.parent = ""
		}
		return reject("expected a line such as Parent - 'root' or Account - 'chem'")
	case line.Open && m[4] != "" && m[5] == "":
		return reject(table.MayBeCutShort)
	}
	name := m[2] + m[3] + m[4]
	link := event.Association{Cluster: d.cluster, Account: name, Parent: d.parent}
	if shares := fairshare.FindStringSubmatch(quoted.ReplaceAllString(m[5], "")); shares != nil {
		link.Shares, _ = field.Digits(shares[1])
	}
	switch strings.ToLower(m[1]) {
	case "qos":
		return nil
	case "parent":
		d.parent = name
		return nil
	case "cluster":
		d.cluster, d.parent = name, "root"
		return d.src.Emit(event.Association{Cluster: name, Account: "root", Shares: link.Shares})
	case "user":
		link.Account, link.User, link.Parent = d.parent, name, ""
	}
	if d.parent == "" {
		return reject("no readable Parent line above says where this belongs")
	}
	return d.src.Emit(link)
}
