// Package site reads and checks the site file, corehours.toml.
package site

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"
	_ "time/tzdata" // clusters' login nodes often lack zone files

	"github.com/pelletier/go-toml/v2"

	"corehours/internal/calendar"
	"corehours/internal/textfile"
	"corehours/pricing"
)

// FileName is the site file's usual name.
const FileName = "corehours.toml"

const maxSize = 16 << 20

// Site is a checked site file. Its paths are ready to open.
type Site struct {
	Path     string
	Text     string // as written
	Awards   Awards
	Dir      string // the ledger, the snapshot and relative paths are here
	Name     string // of the centre, for statements; may be empty
	Clusters []Cluster
	Emails   map[string][]string // by group
	Policy   pricing.Policy

	NodeLists []NodeList // of rules and memory sizes
	YearLabel string     // such as FY{end}; empty for the year's number

	SnapshotMode os.FileMode

	Mail    Mail
	Nightly Nightly
	Invoice Invoice
}

// Cluster is one Slurm cluster of the site.
type Cluster struct {
	Name      string
	SlurmConf string // may be empty
	InService calendar.Span
	Collection
}

// Load reads a site file. Its error names every mistake with its line.
func Load(path string) (*Site, error) {
	f, err := os.Open(path)
	if errors.Is(err, os.ErrNotExist) {
		return nil, &MissingError{path}
	} else if err != nil {
		return nil, err
	}
	defer f.Close()
	text, err := io.ReadAll(textfile.Decode(io.LimitReader(f, maxSize+1)))
	if err != nil {
		return nil, err
	}
	if len(text) > maxSize {
		return nil, fmt.Errorf("%s is larger than the limit of %d MiB for a site file", path, maxSize>>20)
	}
	return Parse(path, []byte(pasted.Replace(string(text))))
}

// pasted mends what comes with lines copied from a web page or a mail, and that TOML forbids.
var pasted = strings.NewReplacer("\u00a0", " ", "\r\n", "\n", "\r", "\n")

// MissingError says that there is no site file, and how to get one.
type MissingError struct{ Path string }

func (e *MissingError) Error() string {
	return fmt.Sprintf("there is no site file %s\n"+
		"Write one with `corehours init --slurm-conf /etc/slurm/slurm.conf`, name another with --site FILE, "+
		"or look at an example with `corehours demo`.", e.Path)
}

// NodeList is some nodes that a line names. They should be in some inventory, or the line does nothing.
type NodeList struct {
	Line     int
	Clusters []string // patterns; empty for any
	Nodes    []string
}

// Parse checks the text of the site file at path, and reads the awards file that it names.
func Parse(path string, text []byte) (*Site, error) { return parse(path, text, nil) }

// ParseKept is Parse for a site file that the books have kept, with its awards.
func ParseKept(path, text, awards string) (*Site, error) {
	return parse(path, []byte(text), strings.NewReader(awards))
}

func parse(path string, text []byte, keptAwards io.Reader) (*Site, error) {
	lines, err := keyLines(path, text)
	if err != nil {
		return nil, err
	}
	var f file
	if err := toml.NewDecoder(bytes.NewReader(text)).DisallowUnknownFields().Decode(&f); err != nil {
		return nil, describe(path, text, lines, err)
	}
	s := &Site{Path: path, Text: string(text), Dir: filepath.Dir(path), Emails: map[string][]string{}}
	c := &checker{site: s, lines: lines, keptAwards: keptAwards}
	c.check(&f)
	if len(c.mistakes) > maxMistakes {
		c.mistakes = append(c.mistakes[:maxMistakes], fmt.Errorf("and %d more", len(c.mistakes)-maxMistakes))
	}
	if len(c.mistakes) > 0 {
		return nil, errors.Join(c.mistakes...)
	}
	return s, nil
}

// Year names the year whose quarters begin with a number, as the site's finance office does.
func (s *Site) Year(year int) string {
	ends := year
	if s.Policy.Calendar.FirstMonth > time.January {
		ends++
	}
	return strings.NewReplacer(
		"{start}", strconv.Itoa(year), "{end}", strconv.Itoa(ends),
		"{ss}", fmt.Sprintf("%02d", year%100), "{ee}", fmt.Sprintf("%02d", ends%100),
	).Replace(cmp.Or(s.YearLabel, "{start}"))
}

// Cluster finds a cluster by its name or else Slurm's, in any letter case. No name means the site's only cluster.
func (s *Site) Cluster(name string) (Cluster, error) {
	if name == "" && len(s.Clusters) == 1 {
		return s.Clusters[0], nil
	}
	if i := slices.IndexFunc(s.Clusters, func(c Cluster) bool { return strings.EqualFold(c.Name, name) }); i >= 0 {
		return s.Clusters[i], nil
	}
	var names []string
	for _, c := range s.Clusters {
		if name != "" && strings.EqualFold(c.SlurmName, name) {
			return c, nil
		}
		names = append(names, c.Name)
	}
	if name == "" {
		return Cluster{}, fmt.Errorf("the site has several clusters (%s), and none is named", strings.Join(names, ", "))
	}
	return Cluster{}, fmt.Errorf("cluster %q is not in %s, which has %s", name, s.Path, strings.Join(names, ", "))
}
