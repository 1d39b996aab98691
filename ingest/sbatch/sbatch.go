// Package sbatch reads sbatch's options, from a command line or from the #SBATCH lines of a script, into a request.
package sbatch

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"corehours/scheduler/cluster"
)

// maxScript is how much of a script is read. It is Slurm's own default for max_script_size.
const maxScript = 4 << 20

// Parse reads the words of a command line.
func Parse(words []string) (cluster.Request, error) {
	var p parser
	err := p.words(words)
	return p.finish(err)
}

// ReadScript reads a script's #SBATCH lines and then a command line, whose options override them.
func ReadScript(name string, script io.Reader, words []string) (cluster.Request, error) {
	var p parser
	err := p.script(name, script)
	if err == nil {
		p.memoryOption = ""
		err = p.words(words)
	}
	return p.finish(err)
}

type parser struct {
	cluster.Request
	memoryOption string // the one of --mem, --mem-per-cpu and --mem-per-gpu that this source has used
	hint         string
}

func (p *parser) finish(err error) (cluster.Request, error) {
	switch {
	case err != nil:
		return cluster.Request{}, err
	case p.CPUsPerGPU > 0 && p.CPUsPerTask > 0:
		return cluster.Request{}, errors.New("--cpus-per-gpu and --cpus-per-task exclude each other; keep one")
	case p.hint != "" && (p.TasksPerCore > 0 || p.ThreadsPerCore > 0):
		p.NoMultithread = false
		p.Warnings = append(p.Warnings, "sbatch ignores --hint beside --ntasks-per-core or --threads-per-core")
	}
	return p.Request, nil
}

func (p *parser) script(name string, script io.Reader) error {
	lines := bufio.NewScanner(io.LimitReader(script, maxScript+1))
	lines.Buffer(nil, maxScript+2)
	firstCommand, size := 0, 0
	for number := 1; lines.Scan(); number++ {
		line := strings.TrimPrefix(lines.Text(), "\ufeff")
		options, isDirective := strings.CutPrefix(line, "#SBATCH")
		trimmed := strings.TrimSpace(line)
		size += len(line) + 1
		switch {
		case size > maxScript:
			return fmt.Errorf("%s: the script is larger than the limit of %d MiB", name, maxScript>>20)
		case strings.ContainsRune(line, 0):
			return fmt.Errorf("%s:%d: this is not a text file; give the batch script", name, number)
		case isDirective && firstCommand > 0:
			p.warn("%s:%d: sbatch ignores this #SBATCH line, since it comes after the first command (line %d)", name, number, firstCommand)
		case isDirective && slices.Contains([]string{"hetjob", "packjob"}, strings.ToLower(strings.TrimSpace(options))):
			p.unmodelled("the further components of a heterogeneous job")
			return nil
		case isDirective:
			words, err := Split(options)
			if err == nil {
				err = p.words(words)
			}
			if err != nil {
				return fmt.Errorf("%s:%d: %w", name, number, err)
			}
		case strings.HasPrefix(trimmed, "#SBATCH"):
			p.warn("%s:%d: sbatch ignores this #SBATCH line, since it is indented", name, number)
		case firstCommand == 0 && (strings.HasPrefix(line, "#PBS") || strings.HasPrefix(line, "#BSUB")):
			p.unmodelled("#PBS and #BSUB lines")
		case firstCommand == 0 && trimmed != "" && trimmed[0] != '#':
			firstCommand = number
		}
	}
	if err := lines.Err(); err != nil {
		return fmt.Errorf("%s: %w", name, err)
	}
	return nil
}

func (p *parser) warn(format string, args ...any) {
	if len(p.Warnings) < 20 {
		p.Warnings = append(p.Warnings, fmt.Sprintf(format, args...))
	}
}

func (p *parser) unmodelled(what string) {
	if !slices.Contains(p.Unmodelled, what) && len(p.Unmodelled) < len(options) {
		p.Unmodelled = append(p.Unmodelled, what)
	}
}

// Split cuts a line into words as sbatch does: quotation marks group, a backslash escapes, and # starts a comment.
func Split(line string) (words []string, err error) {
	var word []byte
	var quote byte
	inWord := false
	for i := 0; i < len(line) && (quote != 0 || line[i] != '#'); i++ {
		c := line[i]
		switch {
		case c == '\\' && i+1 < len(line):
			i++
			word, inWord = append(word, line[i]), true
		case quote != 0 && c == quote:
			quote = 0
		case quote == 0 && (c == '"' || c == '\''):
			quote, inWord = c, true
		case quote != 0 || !strings.ContainsRune(" \t\r\n", rune(c)):
			word, inWord = append(word, c), true
		case inWord:
			words, word, inWord = append(words, string(word)), word[:0], false
		}
	}
	if quote != 0 {
		return nil, errors.New("a quotation mark is not closed")
	}
	if inWord {
		words = append(words, string(word))
	}
	return words, nil
}

// words reads options as getopt_long does: --name=value, --name value, a unique start of a name, -n4 and -n 4.
func (p *parser) words(words []string) error {
	for len(words) > 0 {
		word := words[0]
		o, value, given, rest, err := findOption(word)
		if err != nil {
			return err
		}
		words = words[1:]
		if rest != "" {
			words = append([]string{rest}, words...)
		}
		if o.value == required && !given {
			if len(words) == 0 {
				return fmt.Errorf("--%s needs a value", o.name)
			}
			value, words = words[0], words[1:]
		}
		if o.apply == nil {
			continue
		}
		if err := o.apply(p, o.name, value); err != nil {
			return fmt.Errorf("--%s: %w", o.name, err)
		}
	}
	return nil
}

// findOption reads one word. Where short options stand together, as in -vN2, rest is those after the first.
func findOption(word string) (o option, value string, given bool, rest string, err error) {
	long, ok := strings.CutPrefix(word, "--")
	if ok && long != "" {
		long, value, given = strings.Cut(long, "=")
		o, err = longOption(long)
		if err == nil && given && o.value == none {
			err = fmt.Errorf("--%s takes no value", o.name)
		}
		return o, value, given, "", err
	}
	if len(word) < 2 || word[0] != '-' {
		return o, "", false, "", fmt.Errorf("%.60q is not an option; write options as --ntasks=4 or -n 4", word)
	}
	i := slices.IndexFunc(options, func(o option) bool { return o.short == word[1] && o.short != 0 })
	switch {
	case i < 0:
		return o, "", false, "", fmt.Errorf("sbatch has no option %q", word[:2])
	case options[i].value == none && len(word) > 2:
		return options[i], "", false, "-" + word[2:], nil
	}
	return options[i], word[2:], len(word) > 2, "", nil
}

func longOption(name string) (option, error) {
	var found option
	var candidates []string
	for _, o := range options {
		if o.name == name {
			return o, nil
		} else if strings.HasPrefix(o.name, name) {
			found, candidates = o, append(candidates, "--"+o.name)
		}
	}
	switch len(candidates) {
	case 0:
		return found, fmt.Errorf("sbatch has no option %.60q", "--"+name)
	case 1:
		return found, nil
	}
	return found, fmt.Errorf("--%s could be any of %s; write it out", name, strings.Join(candidates, ", "))
}
