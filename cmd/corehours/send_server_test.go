package main

import (
	"bytes"
	"crypto/tls"
	"encoding/base64"
	"encoding/pem"
	"errors"
	"fmt"
	"io"
	"log"
	"mime"
	"mime/multipart"
	"mime/quotedprintable"
	"net"
	"net/http/httptest"
	"net/mail"
	"os"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/emersion/go-sasl"
	"github.com/emersion/go-smtp"
)

// mailbox is an SMTP server on loopback that can be told to fail.
type mailbox struct {
	t      *testing.T
	server *smtp.Server
	port   int

	mu        sync.Mutex
	letters   []letter
	logins    int
	askedUTF8 bool         // for the last message
	refuse    string       // a recipient
	received  func(letter) // runs before the server answers
}

type letter struct {
	to, subject, body string
	workbook          []byte
	conn              *smtp.Conn
}

// newMailbox starts a server, and writes its certificate to ca.pem.
func newMailbox(t *testing.T, security string) *mailbox {
	web := httptest.NewTLSServer(nil) // for its certificate, which is for 127.0.0.1
	web.Close()
	noError(t, os.WriteFile("ca.pem", pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: web.Certificate().Raw}), 0o600))
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	noError(t, err)
	m := &mailbox{t: t, port: listener.Addr().(*net.TCPAddr).Port}
	m.server = smtp.NewServer(smtp.BackendFunc(func(c *smtp.Conn) (smtp.Session, error) { return &mailSession{mailbox: m, conn: c}, nil }))
	m.server.EnableSMTPUTF8 = true
	m.server.ErrorLog = log.New(io.Discard, "", 0)
	switch config := (&tls.Config{Certificates: web.TLS.Certificates}); security {
	case "starttls":
		m.server.TLSConfig = config
	case "tls":
		listener = tls.NewListener(listener, config)
	}
	go m.server.Serve(listener) //nolint:errcheck // it ends when the test closes it
	t.Cleanup(func() { _ = listener.Close() })
	return m
}

// configure gives the site file a [mail] for this server, in place of any before.
func (m *mailbox) configure(keys string) {
	text, err := os.ReadFile("corehours.toml")
	noError(m.t, err)
	text, _, _ = bytes.Cut(text, []byte("[mail]"))
	noError(m.t, os.WriteFile("corehours.toml", fmt.Appendf(text, "[mail]\nhost = '127.0.0.1'\nport = %d\nfrom = 'Centre <hpc@example.org>'\n%s\n", m.port, keys), 0o600))
}

func (m *mailbox) set(change func()) {
	m.mu.Lock()
	defer m.mu.Unlock()
	change()
}

// expect empties the mailbox, and checks who the letters were to.
func (m *mailbox) expect(to ...string) (letters []letter) {
	m.t.Helper()
	m.set(func() { letters, m.letters = m.letters, nil })
	var got []string
	for _, l := range letters {
		got = append(got, strings.TrimSuffix(l.to, "@example.org"))
	}
	if !slices.Equal(got, to) {
		m.t.Fatalf("mail went to %q, want %q", got, to)
	}
	return letters
}

type mailSession struct {
	*mailbox
	conn *smtp.Conn
	to   string
}

func (*mailSession) AuthMechanisms() []string { return []string{"NTLM", sasl.Plain} }
func (*mailSession) Reset()                   {}
func (*mailSession) Logout() error            { return nil }

func (s *mailSession) Mail(_ string, options *smtp.MailOptions) error {
	s.set(func() { s.askedUTF8 = options.UTF8 })
	return nil
}

func (s *mailSession) Auth(mechanism string) (sasl.Server, error) {
	if mechanism != sasl.Plain {
		return nil, smtp.ErrAuthUnknownMechanism
	}
	return sasl.NewPlainServer(func(_, user, password string) error {
		if s.set(func() { s.logins++ }); user != "hpc" || password != "open sesame" {
			return smtp.ErrAuthFailed
		}
		return nil
	}), nil
}

func (s *mailSession) Rcpt(to string, _ *smtp.RcptOptions) (err error) {
	s.set(func() {
		if s.to = to; to == s.refuse {
			err = &smtp.SMTPError{Code: 550, Message: "no such user"}
		}
	})
	return err
}

func (s *mailSession) Data(r io.Reader) error {
	message, err := mail.ReadMessage(r)
	if err != nil {
		return err
	}
	l := letter{to: s.to, subject: message.Header.Get("Subject"), conn: s.conn}
	var body []byte
	if _, params, _ := mime.ParseMediaType(message.Header.Get("Content-Type")); params["boundary"] == "" {
		body, err = io.ReadAll(quotedprintable.NewReader(message.Body))
	} else {
		body, l.workbook, err = readParts(multipart.NewReader(message.Body, params["boundary"]))
	}
	l.body = string(body)
	s.set(func() {
		if s.letters = append(s.letters, l); s.received != nil {
			s.received(l)
		}
	})
	return err
}

func readParts(parts *multipart.Reader) (body, attachment []byte, err error) {
	part, err := parts.NextPart()
	if err != nil {
		return nil, nil, err
	}
	body, errBody := io.ReadAll(part)
	if part, err = parts.NextPart(); err == nil {
		attachment, err = io.ReadAll(base64.NewDecoder(base64.StdEncoding, part))
	}
	return body, attachment, errors.Join(errBody, err)
}
