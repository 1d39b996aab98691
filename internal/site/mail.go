package site

import (
	"cmp"
	"errors"
	"fmt"
	"net/mail"
	"slices"
	"strconv"
	"strings"

	"corehours/internal/event"
	"corehours/internal/slurmvalue"
)

// Mail says how statements are sent. Host is empty when the site file has no [mail].
type Mail struct {
	Host     string
	Port     int
	Security string // starttls, tls or none
	Auth     string // plain, login and so on; empty for the first of the usual ones that the server offers
	CAFile   string // trusted in place of the system's authorities

	// The password itself is never in the site file, which the books keep and publish.
	User, PasswordFile, PasswordEnv string

	From, ReplyTo string
	MaxBytes      int64

	LowBalance      []int64      // percentages left
	LowBalancePools []event.Pool // nil for all but owner
}

type mailSection struct {
	Host            scalar `toml:"host"`
	Port            scalar `toml:"port"`
	Security        scalar `toml:"security"`
	CAFile          scalar `toml:"ca_file"`
	Auth            scalar `toml:"auth"`
	User            scalar `toml:"user"`
	PasswordFile    scalar `toml:"password_file"`
	PasswordEnv     scalar `toml:"password_env"`
	From            scalar `toml:"from"`
	ReplyTo         scalar `toml:"reply_to"`
	MaxSize         scalar `toml:"max_size"`
	LowBalance      list   `toml:"low_balance"`
	LowBalancePools list   `toml:"low_balance_pools"`
}

var authMethods = []string{"plain", "login", "cram-md5", "scram-sha-1", "scram-sha-256", "xoauth2", "ntlm"}

var usualPorts = map[string]int{"starttls": 587, "tls": 465, "none": 25}

func (c *checker) mail(at place, keys *mailSection) Mail {
	m := Mail{MaxBytes: 10 << 20, LowBalance: []int64{20, 0}}
	if keys == nil {
		return m
	}
	m.Host = c.need(at.key("host"), keys.Host, `"smtp.example.org"`)
	if strings.ContainsAny(m.Host, "/ ") || strings.Count(m.Host, ":") == 1 {
		c.fail(at.key("host"), fmt.Errorf("%q is not a host's name alone; the port goes in a line of its own, such as port = 587", m.Host))
	}
	port := parsed(c, at.key("port"), keys.Port, parsePort)
	if m.Security = strings.ToLower(cmp.Or(keys.Security.text, "starttls")); port == usualPorts["tls"] && keys.Security.text == "" {
		m.Security = "tls"
	}
	if m.Port = cmp.Or(port, usualPorts[m.Security]); usualPorts[m.Security] == 0 {
		c.fail(at.key("security"), fmt.Errorf(`%q is not "starttls", "tls" or "none"`, keys.Security.text))
	}
	m.CAFile, m.User, m.PasswordFile = c.path(keys.CAFile), keys.User.text, c.path(keys.PasswordFile)
	if m.Auth = strings.ToLower(keys.Auth.text); m.Auth != "" && !slices.Contains(authMethods, m.Auth) {
		c.fail(at.key("auth"), fmt.Errorf("%q is not one of %s", keys.Auth.text, strings.Join(authMethods, ", ")))
	}
	m.PasswordEnv = cmp.Or(keys.PasswordEnv.text, "COREHOURS_SMTP_PASSWORD")
	switch {
	case m.User != "" && m.Security == "none":
		c.fail(at.key("user"), errors.New(`with security = "none" the password would travel unencrypted; use "starttls" or "tls", or leave user out`))
	case m.User == "" && (m.PasswordFile != "" || keys.PasswordEnv.text != ""):
		c.need(at.key("user"), keys.User, `"corehours"`)
	}
	c.need(at.key("from"), keys.From, `"Computing Centre <hpc@example.org>"`)
	m.From, m.ReplyTo = parsed(c, at.key("from"), keys.From, parseSender), parsed(c, at.key("reply_to"), keys.ReplyTo, parseSender)
	m.MaxBytes = cmp.Or(parsed(c, at.key("max_size"), keys.MaxSize, parseMailSize), m.MaxBytes)
	if keys.LowBalance != nil {
		m.LowBalance = nil
	}
	for _, word := range keys.LowBalance.words() {
		m.LowBalance = append(m.LowBalance, parsed(c, at.key("low_balance"), scalar{word}, parseThreshold))
	}
	if keys.LowBalancePools != nil {
		m.LowBalancePools = []event.Pool{}
	}
	for _, word := range keys.LowBalancePools.words() {
		m.LowBalancePools = append(m.LowBalancePools, parsed(c, at.key("low_balance_pools"), scalar{word}, c.site.Pool))
	}
	return m
}

func parsePort(text string) (int, error) {
	port, err := strconv.ParseUint(text, 10, 16)
	if err != nil || port == 0 {
		return 0, fmt.Errorf("%q is not a port from 1 to 65535", text)
	}
	return int(port), nil
}

func parseSender(text string) (string, error) {
	address, err := mail.ParseAddress(text)
	if err != nil {
		return "", fmt.Errorf("%q is not one address, such as hpc@example.org or Computing Centre <hpc@example.org>", text)
	}
	return address.String(), nil
}

func parseMailSize(text string) (int64, error) {
	kib, err := slurmvalue.KiB(strings.TrimRight(strings.ToUpper(strings.ReplaceAll(text, " ", "")), "IB"), 1024)
	if err != nil || kib < 100 || kib > 1<<20 {
		return 0, fmt.Errorf(`%q is not a size from 100K to 1G, such as "10M"`, text)
	}
	return kib << 10, nil
}

func parseThreshold(text string) (int64, error) {
	percent, err := strconv.ParseInt(strings.TrimRight(text, " %"), 10, 64)
	if err != nil || percent < 0 || percent > 99 {
		return 0, fmt.Errorf("%q is not a whole percentage left, from 0 to 99; write low_balance = [20, 0], or [] for no notices", text)
	}
	return percent, nil
}
